#!/usr/bin/env bash
# usage: card.sh BUILD-FOLDER
# Checks every target that needs an NVIDIA card: the tests, the samples, the sanitizer and the timings.
set -uo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$here/../../runner/cuda.sh"
runner=$here/../../runner
build=$1
bench=(mono "$build/tests/bench/mono/Bench.exe")
verdicts=()

# judge NAME COMMAND...
judge() {
    if "${@:2}"; then verdicts+=("$1: met"); else verdicts+=("$1: MISSED"); fi
}

# The tests provoke failed allocations on purpose, so errors that a call returns are not findings.
sanitize() {
    local tool
    for tool in memcheck racecheck synccheck; do
        CILGPU_CACHE_DIR='' compute-sanitizer --tool "$tool" --target-processes all \
            --report-api-errors no --error-exitcode 1 \
            mono "$build/tests/conformance/mcs-release/Conformance.exe" Cuda || return
    done
}

if ! has_card "$build"; then
    echo "skipped: there is no NVIDIA card here, and the simulator is never timed"
    exit 77
fi
"${bench[@]}" --card-name || exit
judge "unit tests" "$runner/suite.sh" "$build" unit
judge "Cuda tests and samples" "$runner/suite.sh" "$build" Cuda
if command -v compute-sanitizer >/dev/null; then
    judge compute-sanitizer sanitize
else
    verdicts+=("compute-sanitizer: skipped, as it is not on the PATH")
fi
judge timings "${bench[@]}" --card-targets

printf '%s\n' "" "${verdicts[@]}"
[[ ${verdicts[*]} != *MISSED* ]]
