#!/usr/bin/env bash
# usage: ptx.sh BUILD-FOLDER HOST
# Compares the machine code of the nine kernels for sm_90 with that of expert CUDA C. It needs no
# card: the engine compiles for the simulator.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$here/../../runner/hosts.sh"
source "$here/../../runner/cuda.sh"
build=$1 host=$2
PTXSIM_SM=90
use_simulator "$build"

for tool in nvcc ptxas nvdisasm; do
    command -v "$tool" >/dev/null || { echo "skipped: $tool is not on the PATH" && exit 77; }
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each kernel, and what marks one element in it: an opcode, or so many bytes loaded or stored.
kernels=("saxpy STG 4" "rgba_invert STG 4" "mandelbrot FSETP" "black_scholes STG 4" "nbody MUFU.RSQ"
    "matmul FMUL" "blur5x5 STG 4" "sum LDG 4" "histogram LDG 1")

# count CUBIN FUNCTION OPCODE [BYTES]
count() {
    nvdisasm --print-code "$1" | awk -v name="$2" -v marker="$3" -v bytes="${4:-0}" -f "$here/hot_path.awk"
}

# compare NAME OPCODE [BYTES]: a reduction has several passes, and the first does the work.
compare() {
    local folder=$scratch/$1 ptx registers stack spill generic
    CILGPU_CACHE_DIR='' CILGPU_DUMP=$folder \
        run_on_host "$host" "$build/tests/bench/$host/Bench.exe" --card-compile "$1" >"$scratch/log" ||
        { cat "$scratch/log" >&2 && return 1; }
    ptx=$(find "$folder" -name '*.ptx' -printf '%T@ %p\n' | sort -n | sed -n '1s/[^ ]* //p')
    ptxas -arch=sm_90 --verbose "$ptx" -o "$folder/cubin" 2>"$scratch/log"
    registers=$(grep -oPm1 'Used \K\d+' "$scratch/log")
    stack=$(grep -oPm1 '\d+(?= bytes stack frame)' "$scratch/log")
    spill=$(grep -oPm1 '\d+(?= bytes spill stores)' "$scratch/log")
    generic=$(nvdisasm --print-code "$folder/cubin" | grep -cE '\s(LD|ST|ATOM)[. ]' || true)
    echo "$1 $registers $stack $spill $generic $(count "$folder/cubin" cilgpu_kernel "${@:2}")" \
        "$(count "$scratch/expert.cubin" "$@")"
}

nvcc -cubin -arch=sm_90 -fmad=false -DEXPERT "$here/kernels.cu" -o "$scratch/expert.cubin"
for kernel in "${kernels[@]}"; do
    read -ra words <<<"$kernel"
    compare "${words[@]}"
done | awk '
    BEGIN { format = "%-14s %9s %6s %6s %8s %8s %8s %6s%s\n"
            print "Machine instructions for each element in the hot path, on sm_90"
            printf format, "", "registers", "stack", "spill", "generic", "cilgpu", "CUDA C", "ratio", "" }
    { met = NF == 7 && $3 + $4 + $5 == 0 && $6 <= 1.15 * $7; missed += !met
      printf format, $1, $2, $3, $4, $5, $6, $7, NF == 7 ? sprintf("%.2f", $6 / $7) : "", met ? "" : "  MISSED" }
    END { exit missed > 0 }'
