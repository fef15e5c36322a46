#!/usr/bin/env bash
# Every sample takes the best device, which here is the card or the simulator, and checks its own result.
source "$(dirname "$0")/samples.sh"
device=$("$build/bin/cilgpu" devices | sed -nE 's/^Cuda +0 +(.*), [0-9]+ compute units.*/\1/p')

# runs_on_cuda COMMAND...
runs_on_cuda() {
    expect 0 "${device:?there is no CUDA device}" "$@"
}

# Any bytes will do as pixels. The demo's own picture would take the simulator several seconds.
demo_runs_on_cuda() {
    { echo "P6 301 200 255" && head -c $((301 * 200 * 3)) "$build/lib/libcilgpu.so"; } >noise.ppm
    runs_on_cuda run_sample demo "$1" blurred.png noise.ppm
}

check_on_hosts runs_on_cuda run_sample quickstart
check_on_hosts demo_runs_on_cuda
check_on_hosts runs_on_cuda run_sample groups
check_on_hosts runs_on_cuda run_sample programs
check runs_on_cuda "$build/samples/c-host/host" "$build/samples/c-host/Kernels.dll"
finish
