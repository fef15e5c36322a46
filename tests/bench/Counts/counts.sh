#!/usr/bin/env bash
# usage: counts.sh BUILD-FOLDER HOST [--test] [NAME...]
# Prints the simulator's counts for a card with the multiprocessors of an H100.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
source "$here/../../runner/hosts.sh"
source "$here/../../runner/cuda.sh"

export PTXSIM_SM=90 PTXSIM_MULTIPROCESSORS=132 PTXSIM_COUNTS=1 PTXSIM_RACES=0
use_simulator "$1"
run_on_host "$2" "$1/tests/bench/$2/Bench.exe" --counts "${@:3}"
