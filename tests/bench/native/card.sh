#!/usr/bin/env bash
# usage: card.sh BUILD-FOLDER [PART...]
# Checks every target that needs an NVIDIA card: the timings, the tests and the sanitizer's tools.
set -uo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$here/../../runner/cuda.sh"
runner=$here/../../runner
build=$1
bench=(mono "$build/tests/bench/mono/Bench.exe")
readonly timed_parts=(nests kernels algorithms calls)
readonly all_parts=("${timed_parts[@]}" tests memcheck racecheck synccheck)
parts=("${@:2}")
((${#parts[@]})) || parts=("${all_parts[@]}")
verdicts=()

# judge NAME COMMAND...
judge() {
    if "${@:2}"; then verdicts+=("$1: met"); else verdicts+=("$1: MISSED"); fi
}

# The tests provoke failed allocations on purpose, so errors that a call returns are not findings.
sanitize() {
    local shards
    shards=$(nproc)
    seq "$shards" | xargs -P "$shards" -I @ compute-sanitizer --tool "$1" --target-processes all \
        --report-api-errors no --error-exitcode 1 \
        mono "$build/tests/conformance/mcs-release/Conformance.exe" Cuda "--shard=@/$shards"
}

run_part() {
    if [[ " ${timed_parts[*]} " == *" $1 "* ]]; then
        judge "$1" "${bench[@]}" --card-targets "$1"
    elif [[ $1 == tests ]]; then
        judge "unit tests" "$runner/suite.sh" "$build" unit
        judge "Cuda tests and samples" "$runner/suite.sh" "$build" Cuda
    elif command -v compute-sanitizer >/dev/null; then
        judge "$1" sanitize "$1"
    else
        verdicts+=("$1: skipped, as compute-sanitizer is not on the PATH")
    fi
}

for part in "${parts[@]}"; do
    [[ " ${all_parts[*]} " == *" $part "* ]] && continue
    echo "There is no part \"$part\". The parts are: ${all_parts[*]}" >&2
    exit 2
done
if ! has_card "$build"; then
    echo "skipped: there is no NVIDIA card here, and the simulator is never timed"
    exit 77
fi
"${bench[@]}" --card-name || exit

# The sanitizer's tools share their kernels, and leave none in the user's cache.
CILGPU_CACHE_DIR=$(mktemp -d)
export CILGPU_CACHE_DIR
trap 'rm -rf "$CILGPU_CACHE_DIR"' EXIT
for part in "${parts[@]}"; do run_part "$part"; done

printf '%s\n' "" "${verdicts[@]}"
[[ ${verdicts[*]} != *MISSED* ]]
