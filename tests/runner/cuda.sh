# shellcheck shell=bash
# Chooses what runs PTX: an NVIDIA card where there is one, and the simulator elsewhere.

# has_card BUILD-FOLDER
has_card() {
    "$1/bin/cilgpu" devices | grep '^Cuda  *[0-9]' | grep -qv simulator
}

# use_simulator BUILD-FOLDER [BUILD]: the builds differ in capability, so that together they cover
# each generation for which the engine writes other PTX.
use_simulator() {
    local capability
    case ${2:-} in
        mcs-debug) capability=61 ;;
        roslyn-debug | dotnet) capability=75 ;;
        roslyn-release) capability=120 ;;
        *) capability=90 ;;
    esac
    export PTXSIM_SM=${PTXSIM_SM:-$capability} PTXSIM_RACES=${PTXSIM_RACES:-1}
    export LD_LIBRARY_PATH=$1/tests/ptxsim${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
