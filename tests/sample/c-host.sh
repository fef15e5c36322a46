#!/usr/bin/env bash
source "$(dirname "$0")/samples.sh"
sample=$build/samples/c-host

check expect 0 ": 2 4 6" "$sample/host" "$sample/Kernels.dll"
check expect 1 "not an assembly" "$sample/host" missing.dll
finish
