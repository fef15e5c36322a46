#!/usr/bin/env bash
# usage: suite.sh BUILD-FOLDER [WORD...]
# Runs the jobs whose names start with the words, one per core, then checks the modules they
# emitted. Words past the end of a job's name go to its program.
set -euo pipefail
shopt -s nullglob

runner=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export CILGPU_BUILD=$1
shift
PATH+=:/usr/local/cuda/bin # where the toolkit puts ptxas

list_scripts() {
    local script
    for script in "$runner/../$1"/*.sh; do
        [[ ! -x $script ]] || echo "$1 $(basename "$script" .sh)"
    done
}

list_programs() {
    local build
    for build; do printf '%s\n' {conformance,random}" $build "{OpenCL,Cuda,Cpu}; done
}

# The four builds mostly emit the same SPIR-V. The first fills the OpenCL driver's cache while
# other work runs beside it, and the rest then find their kernels there.
list_jobs() {
    local name
    list_programs mcs-debug
    for name in ir cil codegen runtime hostglue; do echo "unit $name"; done
    printf '%s\n' stress\ {mono,dotnet}\ {OpenCL,Cuda,Cpu}
    list_scripts cli
    list_scripts sample
    list_programs roslyn-release mcs-release roslyn-debug
    # These repeat the CPU's tests at forced widths, so they run only when named.
    [[ ${1:-} != lanes ]] || printf '%s\n' lanes\ {1,4,8,16}\ {conformance,random}
    # These make and install packages, so they run only when named.
    [[ ${1:-} != route ]] || list_scripts route
}

select_jobs() {
    local job words="${*:+$* }"
    while read -r job; do
        if [[ "$job " == "$words"* ]]; then
            echo "$job"
        elif [[ $words == "$job "* ]]; then
            echo "$*"
        fi
    done < <(list_jobs "$@")
}

jobs=$(select_jobs "$@")
if [[ -z $jobs ]]; then
    printf 'There is no job "%s". The jobs are:\n%s\n' "$*" "$(list_jobs route)" >&2
    exit 2
fi

CILGPU_SCRATCH=$(mktemp -d)
export CILGPU_SCRATCH
trap 'rm -rf "$CILGPU_SCRATCH"' EXIT

xargs -L 1 -P "$(nproc)" "$runner/job.sh" <<<"$jobs"
"$runner/job.sh" modules spirv
"$runner/job.sh" modules ptx

awk '{ passed += $1; failed += $2; skipped += $3 }
     END { print passed " passed, " failed " failed, " skipped " skipped"; exit failed > 0 }' \
    "$CILGPU_SCRATCH/counts"
