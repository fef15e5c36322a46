#!/usr/bin/env bash
# Runs one job of suite.sh and adds its counts to $CILGPU_SCRATCH/counts.
# A job ends with the line "N passed, N failed, N skipped", and exits with 77 if it cannot run here.
set -uo pipefail

runner=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$runner/hosts.sh"

readonly skip_status=77 count_line='^([0-9]+) passed, ([0-9]+) failed, ([0-9]+) skipped$'
name=$*
folder=$(mktemp -d "$CILGPU_SCRATCH/job.XXXXXX")
export CILGPU_CACHE_DIR=$folder/cache CILGPU_DUMP=$folder/dump
mkdir "$CILGPU_DUMP"

run_unit() {
    local report=$folder/report.tap status
    "$CILGPU_BUILD/tests/unit/test_$1" --jobs 1 --tap="$report" ${2:+--filter "$2"} 2>&1 |
        sed -u '/] Synthesis: /d'
    status=${PIPESTATUS[0]}
    # "test was skipped" marks those that the filter left out.
    awk '/# SKIP test was skipped/ { next }
         /^ok.* # SKIP/ { skipped++; sub(/.* # SKIP /, ""); reasons[$0]++; next }
         /^ok/ { passed++ }
         /^not ok/ { failed++ }
         END { for (reason in reasons) print "SKIP " reasons[reason] " tests: " reason
               printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
               exit passed + failed + skipped == 0 }' "$report" && return "$status"
}

# run_program FOLDER BUILD BACKEND [FILTER...]
run_program() {
    # PoCL works in the host's memory; half of the builds copy instead, as a graphics card must.
    [[ $2 == *-debug ]] || export CILGPU_OPENCL_COPY=${CILGPU_OPENCL_COPY-1}
    run_on_host "$2" "$CILGPU_BUILD/tests/$1/$2/${1^}.exe" "${@:3}"
}

# The builds often give the same IR, which need be compiled only once. The CPU's PTX differs little
# from that of the OpenCL jobs, so one build of it is checked.
run_conformance() {
    export CILGPU_CACHE_DIR=$CILGPU_SCRATCH/cache
    [[ $2 != Cpu || $1 == mcs-release ]] || export CILGPU_DUMP=''
    run_program conformance "$@"
}

run_job() {
    case $1 in
        unit) run_unit "${@:2}" ;;
        conformance) run_conformance "${@:2}" ;;
        random | stress) run_program "$@" ;;
        lanes) CILGPU_SIMD_LANES=$2 CILGPU_DUMP='' run_program "$3" mcs-release Cpu "${@:4}" ;;
        modules) "$runner/modules.sh" "$2" "$CILGPU_SCRATCH" ;;
        *) "$runner/../$1/$2.sh" "$CILGPU_BUILD" "${@:3}" ;;
    esac
}

# CI has everything but NVIDIA's hardware and tools.
may_skip() {
    [[ -z ${CI:-} || $name == *Cuda* || $name == "modules ptx" ]]
}

run_job "$@" 2>&1 </dev/null | tee "$folder/log" |
    while IFS= read -r line; do [[ $line =~ $count_line ]] || echo "$name: $line"; done
status=${PIPESTATUS[0]}

passed=0 failed=0 skipped=0 verdict=
if [[ $(grep -aE "$count_line" "$folder/log" | tail -n 1) =~ $count_line ]]; then
    passed=${BASH_REMATCH[1]} failed=${BASH_REMATCH[2]} skipped=${BASH_REMATCH[3]}
elif ((status == 0)); then
    failed=1 verdict=" (it gave no counts)"
fi
if ((status == skip_status)); then
    ((skipped > 0)) || skipped=1
    may_skip || failed=1 verdict=" (CI must run this)"
elif ((status != 0 && failed == 0)); then
    failed=1 verdict=" (exit status $status)"
fi

echo "$passed $failed $skipped" >>"$CILGPU_SCRATCH/counts"
printf '%-34s %5d ok %4d bad %5d skip %4d s%s\n' "$name" "$passed" "$failed" "$skipped" "$SECONDS" "$verdict"
