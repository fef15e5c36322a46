# shellcheck shell=bash
# The harness of the tests that are written in bash. Sourcing it moves to an empty folder with a
# space and an accent in its name, which is removed at the end.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/café crème"
cd "$scratch/café crème" || exit
passed=0 failed=0 skipped=0

# check COMMAND...: a test, which fails at the first command in it that fails, or if the simulator complains.
check() {
    (
        set -euo pipefail
        "$@"
    ) >"$scratch/output" 2>&1
    local status=$?
    if ((status == 0)) && ! grep -aq 'ptxsim:' "$scratch/output"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL $*"
        tail -n 40 "$scratch/output"
    fi
}

# check_on_dotnet COMMAND...: a test that is skipped where there is no .NET.
check_on_dotnet() {
    if [[ -n ${DOTNET:-} ]]; then
        check "$@"
    else
        skipped=$((skipped + 1))
        echo "SKIP $*: there is no .NET here"
    fi
}

# expect STATUS TEXT COMMAND...: the command exits with STATUS and prints TEXT, on either stream.
expect() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    printf '%s\n' "$output"
    [[ $status == "$1" && $output == *"$2"* ]] && return
    printf 'expected status %s and "%s", but got status %s and the above, from: %s\n' \
        "$1" "$2" "$status" "${*:3}"
    return 1
}

# The last command of a script: it gives the counts and the exit status.
finish() {
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
