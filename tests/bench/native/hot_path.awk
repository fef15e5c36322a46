# Reads nvdisasm's listing and prints the instructions per element of the function `name`.
#
# An element is one instruction whose opcode starts with `marker` or, if `bytes` is set, that many
# bytes moved by such instructions. The hot path is the way through an innermost loop with the most
# elements, or through the whole function if no loop has any. Of several such ways the shortest
# counts, which leaves out the slow paths of division and of library functions.

function elements_of(opcode) {
    if (index(opcode, marker) != 1) return 0
    if (!bytes) return 1
    return (opcode ~ /\.128/ ? 16 : opcode ~ /\.64/ ? 8 : opcode ~ /\.[US]16/ ? 2 : opcode ~ /\.[US]8/ ? 1 : 4) / bytes
}

function is_better(elements, steps, other_elements, other_steps) {
    return elements > other_elements || (elements == other_elements && steps < other_steps)
}

function reach(at, elements, steps) {
    if (at in most && !is_better(elements, steps, most[at], fewest[at])) return
    most[at] = elements
    fewest[at] = steps
}

# Follows forward edges from `first`, up to the instruction `last` or, if that is 0, to an exit.
function walk(first, last,    at, elements, steps) {
    split("", most)
    reach(first, 0, 0)
    for (at = first; at <= (last ? last : count); at++) {
        if (!(at in most)) continue
        elements = most[at] + elements_of(opcodes[at])
        steps = fewest[at] + 1
        if ((last ? at == last : opcodes[at] == "EXIT") && is_better(elements, steps, best_elements, best_steps)) {
            best_elements = elements
            best_steps = steps
        }
        if (at in targets && labels[targets[at]] > at) reach(labels[targets[at]], elements, steps)
        if (conditional[at] || opcodes[at] !~ /^(BRA|EXIT|RET)/) reach(at + 1, elements, steps)
    }
}

/^\.text\./ { inside = $1 == ".text." name ":" }
!inside { next }
/^\.L_x_[0-9]+:/ { labels[substr($1, 1, length($1) - 1)] = count + 1 }
$1 ~ /^\/\*[0-9a-f]+\*\/$/ {
    conditional[++count] = $2 ~ /^@/ || $0 ~ /BRA[.A-Z]* !?U?[PR][0-9]/
    opcodes[count] = $2 ~ /^@/ ? $3 : $2
    sub(/;$/, "", opcodes[count])
    if (opcodes[count] ~ /^BRA/ && match($0, /\.L_x_[0-9]+/)) targets[count] = substr($0, RSTART, RLENGTH)
}

END {
    for (branch = 1; branch <= count; branch++) {
        if (!(branch in targets) || labels[targets[branch]] > branch) continue
        if (labels[targets[branch]] > last_loop_end) walk(labels[targets[branch]], branch)
        last_loop_end = branch
    }
    if (!best_elements) walk(1, 0)
    if (best_elements) printf "%.2f\n", best_steps / best_elements
}
