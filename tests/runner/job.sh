#!/usr/bin/env bash
# Runs one job of suite.sh and adds its counts to $CILGPU_SCRATCH/counts.
# A job ends with the line "N passed, N failed, N skipped", and exits with 77 if it cannot run here.
# It gives the reason for each skip on a line that starts with SKIP.
set -uo pipefail

runner=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$runner/hosts.sh"
source "$runner/cuda.sh"

readonly skip_status=77 count_line='^([0-9]+) passed, ([0-9]+) failed, ([0-9]+) skipped$'
name=$* label=$*
folder=$(mktemp -d "$CILGPU_SCRATCH/job.XXXXXX")
export CILGPU_CACHE_DIR=$folder/cache CILGPU_DUMP=$folder/dump CILGPU_VERIFY=1
mkdir "$CILGPU_DUMP"

if [[ " $name " == *" Cuda "* ]] && ! has_card "$CILGPU_BUILD"; then
    use_simulator "$CILGPU_BUILD" "$2"
    label+=" (simulated sm_$PTXSIM_SM)"
fi

# Mono has no such collector, and .NET does not start it on one core.
collector=()
if [[ $name == "conformance roslyn-debug "* ]] && (($(nproc) > 1)); then
    export DOTNET_gcServer=1 DOTNET_gcConcurrent=1
    collector=(--expect-server-gc)
    label+=" (server GC)"
fi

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
    # The builds often give the same IR, which need be compiled only once.
    [[ $1 != conformance ]] || export CILGPU_CACHE_DIR=$CILGPU_SCRATCH/cache
    # A dump on the CPU compiles each kernel twice more, for nothing that a GPU's job lacks.
    [[ $3 != Cpu ]] || export CILGPU_DUMP=''
    run_on_host "$2" "$CILGPU_BUILD/tests/$1/${2/net9/net8}/${1^}.exe" "${@:3}" "${collector[@]}"
}

# Kernels that no run has seen before, from one of the builds.
run_fresh() {
    local builds=(mcs-{debug,release} ${DOTNET:+roslyn-debug roslyn-release})
    local words=($((SRANDOM >> 1)) 100 "Cpu,OpenCL,Cuda" "${builds[RANDOM % ${#builds[@]}]}")
    echo "to repeat: tests/random/run.sh ${words[*]}"
    "$runner/../random/run.sh" "${words[@]}"
}

# Of the runtimes here only Intel's takes warps as sub-groups, and leaves garbage in fresh memory.
run_on_intel() {
    source "$runner/../../.scripts/setup.sh"
    use_only_intel_opencl || { echo "skipped: Intel's OpenCL runtime is not installed" && return "$skip_status"; }
    export CILGPU_OPENCL_CPU=1
    case $1 in
        unit) run_unit runtime 'spirv_kernels/*' ;;
        *) run_program "$1" mcs-release OpenCL GroupWarp GroupFault FreshMemory TileTests ValuesDelayed GotoIntoACycle ;;
    esac
}

run_job() {
    case $1 in
        unit) run_unit "${@:2}" ;;
        conformance | random | stress) run_program "$@" ;;
        lanes) CILGPU_SIMD_LANES=$2 run_program "$3" mcs-release Cpu "${@:4}" ;;
        following) CILGPU_FOLLOW=1 run_program "$3" "$2" Cpu "${@:4}" ;;
        collapsing) CILGPU_COLLAPSE=1 run_program "$3" "$2" Cpu "${@:4}" ;;
        source) CILGPU_OPENCL_SOURCE=1 run_program "$3" "$2" OpenCL "${@:4}" ;;
        intel) run_on_intel "$2" ;;
        counts) "$runner/../bench/Counts/counts.sh" "$CILGPU_BUILD" mono --test "${@:2}" ;;
        everyday) run_job counts Everyday ;;
        fresh) run_fresh ;;
        huge) CILGPU_STRESS=full run_program stress dotnet Cpu "Huge$2" ;;
        modules) "$runner/modules.sh" "$2" "$CILGPU_SCRATCH" ;;
        *) "$runner/../$1/$2.sh" "$CILGPU_BUILD" "${@:3}" ;;
    esac
}

# Fails the job, unless a test of its own has, and says why.
condemn() {
    ((failed > 0)) || failed=1
    verdict+=" ($1)"
}

skips_are_allowed() {
    local reasons
    reasons=$(grep -a '^SKIP ' "$folder/log") &&
        ! grep -qvFf <(grep '^[^#]' "$runner/skips.txt") <<<"$reasons"
}

dumped() {
    compgen -G "$CILGPU_DUMP/*.$1" >/dev/null
}

# A stuck runtime cannot run a timer of its own. The job's processes are found by their environment,
# since some may have lost their parent.
log_until_time_is_up() {
    local limit=15m file
    [[ ${CILGPU_STRESS:-} != full ]] || limit=4h
    timeout --foreground "$limit" tee "$folder/log" && return
    touch "$folder/late"
    grep -slzxF "CILGPU_JOB=$folder" /proc/[0-9]*/environ |
        while read -r file; do kill -KILL "${file//[^0-9]/}"; done
}

TIMEFORMAT='%0U %0S'
{ time CILGPU_JOB=$folder run_job "$@" 2>&1 </dev/null; } 2>"$folder/time" | log_until_time_is_up |
    while IFS= read -r line; do [[ $line =~ $count_line ]] || echo "$name: $line"; done
status=${PIPESTATUS[0]}
read -r user_seconds system_seconds <"$folder/time"

passed=0 failed=0 skipped=0 verdict=
if [[ $(grep -aE "$count_line" "$folder/log" | tail -n 1) =~ $count_line ]]; then
    passed=${BASH_REMATCH[1]} failed=${BASH_REMATCH[2]} skipped=${BASH_REMATCH[3]}
elif ((status == 0)); then
    condemn "it gave no counts"
fi
[[ ! -e $folder/late ]] || condemn "it did not end in time"
if ((status == skip_status)); then
    ((skipped > 0)) || skipped=1
    [[ -z ${CI:-} ]] || condemn "CI must run this"
elif ((status != 0)); then
    ((failed > 0)) || condemn "exit status $status"
elif [[ $name == *" Cuda" ]]; then
    dumped ptx || condemn "it dumped no PTX"
elif [[ $1 == source ]]; then
    dumped cl || condemn "it dumped no OpenCL C"
elif [[ $name == *" OpenCL" ]]; then
    dumped spv || condemn "it dumped no SPIR-V"
fi
if [[ -n ${CI:-} ]] && ((skipped > 0 && status != skip_status)); then
    skips_are_allowed || condemn "CI allows only the skips in tests/runner/skips.txt"
fi
! grep -aq 'ptxsim:' "$folder/log" || condemn "the simulator complained"
# The Cuda jobs have the same PTX as an OpenCL job.
[[ " $name " != *" OpenCL "* && $1 != @(intel|source) ]] || find "$CILGPU_DUMP" -name '*.ptx' -delete

echo "$passed $failed $skipped" >>"$CILGPU_SCRATCH/counts"
printf '%-58s %5d ok %4d bad %4d skip %4d s %4d s of CPU%s\n' "$label" "$passed" "$failed" "$skipped" \
    "$SECONDS" $((user_seconds + system_seconds)) "$verdict"
