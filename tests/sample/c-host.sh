#!/usr/bin/env bash
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/check.sh"
sample=$1/samples/c-host

check expect 0 ": 2 4 6" "$sample/host" "$sample/Kernels.dll"
check expect 1 "not an assembly" "$sample/host" missing.dll
finish
