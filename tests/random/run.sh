#!/usr/bin/env bash
# usage: tests/random/run.sh SEED COUNT [BACKENDS [BUILDS]]
# Compares COUNT random kernels, from SEED up, with the host, and validates their PTX and SPIR-V.
# Seeds from 1000000000 up give loop nests.
# BACKENDS and BUILDS are lists with commas: by default Cpu, and the four builds in turn.
# Cuda runs on the simulator unless there is a card.
# To repeat one mismatch: tests/random/run.sh 4711 1 OpenCL roslyn-release
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
if (($# < 2)) || [[ ! $1$2 =~ ^[0-9]+$ ]]; then
    sed -n '2,7s/^# //p' "$0" >&2
    exit 2
fi
readonly first=$1 end=$(($1 + $2)) batch_size=250 build_folder=${CILGPU_BUILD:-$root/build}
readonly built=$build_folder/tests/random
IFS=, read -ra backends <<<"${3:-Cpu}"
IFS=, read -ra builds <<<"${4:-mcs-debug,mcs-release,roslyn-debug,roslyn-release}"

source "$root/.scripts/setup.sh"
source "$root/tests/runner/hosts.sh"
source "$root/tests/runner/cuda.sh"

# The suite has done this for its jobs.
if [[ ! -v CILGPU_BUILD ]]; then
    "$root/run" build cilgpu_cli ptxsim "${builds[@]/#/random-}" >&2
    find_dotnet || true
    use_pocl
    use_ptxas
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CILGPU_CACHE_DIR='' CILGPU_DUMP=$scratch/dump

# compile BUILD SEED COUNT
compile() {
    local command optimize=-optimize+
    [[ $1 == *-release ]] || optimize=-optimize-
    mapfile -t command <"$built/${1%-*}.command"
    rm -rf "$scratch/program"
    cp -rL "$built/$1" "$scratch/program"
    rm -f "$scratch"/program/Random.{exe.mdb,pdb}
    mono "$built/Generator.exe" "$2" "$3" "$scratch/Kernels.cs"
    "${command[@]}" "$optimize" "-out:$scratch/program/Random.exe" "$scratch/Kernels.cs"
}

# compare BUILD BACKEND SEED COUNT
compare() (
    local label="seeds $3 to $(($3 + $4 - 1)), $1, $2" format=ptx
    if [[ $2 == Cuda ]] && ! has_card "$build_folder"; then
        use_simulator "$build_folder" "$1"
        label+=" (simulated sm_$PTXSIM_SM)"
    fi
    [[ $2 != OpenCL ]] || format=spv
    echo "$label"
    rm -rf "$CILGPU_DUMP"
    run_on_host "$1" "$scratch/program/Random.exe" "$2" || exit
    "$root/tests/runner/modules.sh" "$format" "$CILGPU_DUMP" || (($? == 77))
)

status=0
for ((seed = first, turn = 0; seed < end; seed += batch_size, turn++)); do
    build=${builds[turn % ${#builds[@]}]}
    count=$((end - seed < batch_size ? end - seed : batch_size))
    compile "$build" "$seed" "$count"
    for backend in "${backends[@]}"; do
        compare "$build" "$backend" "$seed" "$count" 2>&1 | tee -a "$scratch/log" || status=1
    done
done
! grep -aq 'ptxsim:' "$scratch/log" || status=1

echo "In all, with the modules:"
awk '/^[0-9]+ passed, / { passed += $1; failed += $3; skipped += $5 }
     END { print passed + 0 " passed, " failed + 0 " failed, " skipped + 0 " skipped" }' "$scratch/log"
exit "$status"
