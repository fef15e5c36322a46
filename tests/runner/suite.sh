#!/usr/bin/env bash
# usage: suite.sh BUILD-FOLDER [WORD...]
# Runs the jobs that the words select, one per core, then checks the modules they emitted.
# The words are a group, a back end or the start of a name; those past its end go to the job.
set -euo pipefail
shopt -s nullglob

runner=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export CILGPU_BUILD=$1
shift

# list_scripts GROUP FOLDER
list_scripts() {
    local script
    for script in "$runner/../$2"/*.sh; do
        [[ ! -x $script ]] || echo "$1 $2 $(basename "$script" .sh)"
    done
}

# Each line is a group, then a job. Long jobs come first, so that no core waits at the end. Builds
# mostly give the same kernels, so those of one back end stand apart: the later find them cached.
list_jobs() {
    printf '%s\n' \
        "usual conformance mcs-release OpenCL" \
        "usual conformance mcs-release Cuda" \
        "usual conformance mcs-release Cpu" \
        "usual conformance roslyn-release Cuda" \
        "extra conformance mcs-debug Cuda" \
        "extra conformance mcs-debug OpenCL" \
        "usual unit "{runtime,codegen,hostglue,ir,cil,ptxsim} \
        "extra huge "{Barriers,Checks} \
        "extra conformance roslyn-debug "{OpenCL,Cuda} \
        "usual conformance roslyn-debug Cpu" \
        "extra conformance roslyn-release "{OpenCL,Cpu} \
        "extra conformance mcs-debug Cpu" \
        "extra conformance net"{8,9}" Cpu" \
        "extra lanes "{1,4,8,16}" conformance" \
        "extra following "{mcs,roslyn}"-release conformance" \
        "extra source roslyn-release conformance Operators Atomic Group Math Helper Volatile FaultTests" \
        "extra collapsing roslyn-release conformance"
    # These need a checkout, which the bundle is not.
    [[ ! -d $runner/../random ]] || printf '%s\n' "unseeded fresh" "usual counts" "extra everyday" "extra intel "{conformance,unit}
    printf '%s\n' \
        "usual stress mono "{OpenCL,Cuda} \
        "extra stress dotnet "{OpenCL,Cuda} \
        "usual stress "{mono,dotnet}" Cpu" \
        "usual random "{mcs,roslyn}"-release "{OpenCL,Cuda,Cpu} \
        "extra random "{mcs,roslyn}"-debug "{OpenCL,Cuda,Cpu} \
        "extra lanes "{1,4,8,16}" random" \
        "usual following roslyn-release random" \
        "extra following mcs-release random" \
        "extra source mcs-release random" \
        "usual collapsing mcs-release random"
    list_scripts usual sample
    list_scripts usual cli
    # These make and install packages, which the other jobs must not find.
    list_scripts route route
    list_scripts windows windows
}

select_jobs() {
    local group job words="${*:-usual} "
    while read -r group job; do
        if [[ $words == "$group " || $words == "all " && $group == @(usual|extra) ]] ||
            [[ "$job " == "$words"* || $words == @(Cpu|OpenCL|Cuda)" " && "$job " == *" $words" ]]; then
            echo "$job"
        elif [[ $words == "$job "* ]]; then
            echo "$*"
        fi
    done < <(list_jobs)
}

jobs=$(select_jobs "$@")
if [[ -z $jobs ]]; then
    printf 'There is no job "%s". The groups and their jobs are:\n%s\n' "$*" "$(list_jobs | sort)" >&2
    exit 2
fi

CILGPU_SCRATCH=$(mktemp -d)
export CILGPU_SCRATCH
trap 'rm -rf "$CILGPU_SCRATCH"' EXIT

xargs -L 1 -P "$(nproc)" "$runner/job.sh" <<<"$jobs"
for format in spv ptx; do
    [[ -z $(find "$CILGPU_SCRATCH" -name "*.$format" -print -quit) ]] || "$runner/job.sh" modules "$format"
done
for pair in amd:cl intel:spv; do
    [[ ! -v CILGPU_OCLOC || -z $(find "$CILGPU_SCRATCH" -name "*.${pair#*:}" -print -quit) ]] ||
        "$runner/job.sh" modules "${pair%:*}"
done

awk '{ passed += $1; failed += $2; skipped += $3 }
     END { print passed " passed, " failed " failed, " skipped " skipped"; exit failed > 0 }' \
    "$CILGPU_SCRATCH/counts"
