#!/usr/bin/env bash
# The bundle, unpacked elsewhere and run with an empty environment.
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/check.sh"

# Packing keeps one core busy for minutes, so it is done here, beside the other jobs.
check "$root/run" bundle
archive=$(echo "$1"/packages/cilgpu-*-bundle.tar.xz)

fits_in_40_mib() {
    (($(stat --format %s "$archive") < 40 * 1024 * 1024))
}

# The loader's trace shows that nothing was borrowed from this machine's Mono or Criterion.
passes_on_its_own() {
    rm -f trace.*
    env -i LD_DEBUG=files LD_DEBUG_OUTPUT="$PWD/trace" ./run test "$@"
    grep -h "calling init" trace.* >loaded
    expect 1 "" grep -E "init: (/usr)?/lib/.*(libmono|criterion|cilgpu|libstb)" loaded
}

check fits_in_40_mib
check tar --extract --strip-components 1 --file "$archive"
for unit in ir cil hostglue ptxsim; do check passes_on_its_own unit "$unit"; done
# Of the two long ones, the parts that need other files.
check passes_on_its_own unit codegen 'native/*'
check passes_on_its_own unit runtime '@(baselines|cuda|spirv_modules)/*'
check passes_on_its_own conformance mcs-release Cpu
check passes_on_its_own sample Cuda
check env -i ./run bench saxpy
check expect 77 skipped env -i CUDA_VISIBLE_DEVICES= ./run bench card
check expect 77 "never timed" env -i LD_LIBRARY_PATH="$PWD/build/tests/ptxsim" ./run bench card
finish
