#!/usr/bin/env bash
# usage: counts.sh BUILD-FOLDER HOST [--test] [NAME...]
# Prints the simulator's counts for a card with the multiprocessors of an H100. Then it checks that
# ptxas finds registers for all that the kernels hold.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$here/../../runner/hosts.sh"
source "$here/../../runner/cuda.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PTXSIM_SM=90 PTXSIM_MULTIPROCESSORS=132 PTXSIM_COUNTS=1 PTXSIM_RACES=0 CILGPU_DUMP=$scratch
use_simulator "$1"
run_on_host "$2" "$1/tests/bench/$2/Bench.exe" --counts "${@:3}"

command -v ptxas >/dev/null || { echo "spills are not checked: ptxas is not installed" && exit; }
for ptx in "$scratch"/*.ptx; do
    ptxas -arch=sm_90 --warn-on-spills --warning-as-error -o /dev/null "$ptx" ||
        { echo "FAIL $(basename "$ptx") does not assemble without spills" && exit 1; }
done
