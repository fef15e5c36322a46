#!/usr/bin/env bash
# usage: run.sh SANITIZED-BUILD-FOLDER TARGET SECONDS [LIBFUZZER-OPTION...]
# Fuzzes from the seeds and from the corpus that earlier runs left in the build folder.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
folder=$1/tests/fuzz target=$2 seconds=$3
corpus=$folder/corpus-$target
mkdir -p "$corpus"

seed_il() {
    local line count=0
    while read -r line; do
        count=$((count + 1))
        printf '%b' "$line" >"$corpus/seed-$count"
    done < <(sed -E 's/#.*//; /^$/d; s/ //g; s/../\\x&/g' "$here/il.seeds")
    options=(-max_len=256)
}

seed_ir() {
    awk -v corpus="$corpus" '/^module / { count++ } count { print > (corpus "/seed-" count) }' "$here/ir.seeds"
    grep -oE '"[a-z0-9_]+"' "$here/../../ir/ops.h" >"$folder/ir.dictionary"
    options=(-max_len=2048 -dict="$folder/ir.dictionary")
}

# Recording a stack for each allocation would take most of the time.
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16
"seed_$target"
seed=$((SRANDOM >> 1))
[[ ${*:4} == *-seed=* ]] || echo "to repeat from the same corpus: ./run fuzz $target $seconds -seed=$seed"
"$folder/fuzz_$target" "${options[@]}" -seed="$seed" -max_total_time="$seconds" -timeout=30 -rss_limit_mb=4096 \
    -artifact_prefix="$folder/$target-" -verbosity=0 -print_funcs=0 -print_final_stats=1 "${@:4}" "$corpus" 2>&1 |
    sed -u "/^###### Recommended dictionary/,/^###### End/d; s/^/$target: /"
