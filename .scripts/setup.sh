# shellcheck shell=bash
# Installs what a command needs and this machine lacks, and says so.

environments=${XDG_CACHE_HOME:-$HOME/.cache}/cilgpu

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_debian_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian: make sure that the equivalents of these are installed: $*" >&2
        return
    fi
    local installed
    installed=$(dpkg-query --show --showformat '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
    for package; do
        grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt-get: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# install_environment NAME PACKAGES FILE: makes a conda-forge environment, unless it holds FILE.
# Fails where there is nothing to make it with.
install_environment() {
    local folder=$environments/$1 installer packages
    [[ -e $folder/$3 ]] && return
    installer=$(command -v micromamba || command -v conda) || return
    echo "Installing $2 from conda-forge into $folder"
    read -ra packages <<<"$2"
    "$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${packages[@]}"
}

install_build_tools() {
    install_debian_packages cmake ninja-build pkgconf clang-22 lld-22 llvm-22-dev libclc-22 \
        libstdc++-12-dev zlib1g-dev libzstd-dev libxxhash-dev spirv-headers opencl-c-headers \
        mono-devel libmono-2.0-dev libcriterion-dev libstb0
}

install_test_tools() {
    install_debian_packages spirv-tools ocl-icd-libopencl1
}

# Compilers for AMD's and Intel's GPUs. Intel's package is only unpacked, since installing it would
# add an OpenCL driver to the machine.
use_gpu_compilers() {
    local folder=$environments/ocloc
    install_debian_packages rocm-device-libs libigc1 libigdfcl1
    if [[ ! -e $folder/usr/bin/ocloc ]]; then
        mkdir -p "$folder"
        (cd "$folder" && apt-get download -qq intel-opencl-icd && dpkg-deb -x ./*.deb . && rm ./*.deb) || return
    fi
    export CILGPU_OCLOC=$folder
}

install_packaging_tools() {
    install_debian_packages dpkg-dev file xz-utils git gcc
}

install_lint_tools() {
    install_debian_packages git clang-format-22 clang-tidy-22 shellcheck
}

# Exports DOTNET, the command of a .NET 10 SDK, or fails.
find_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
    for DOTNET in "$(command -v dotnet)" "$environments/dotnet/lib/dotnet/dotnet"; do
        if [[ -x $DOTNET && $'\n'$("$DOTNET" --list-sdks) == *$'\n'10.* ]]; then
            export DOTNET
            return 0
        fi
    done
    unset DOTNET
    return 1
}

install_dotnet() {
    find_dotnet || { install_environment dotnet dotnet-sdk=10 lib/dotnet/dotnet && find_dotnet; } ||
        echo "No .NET 10 SDK, and none could be installed with micromamba or conda: Mono only." >&2
}

# The package's second assembly is compiled against this SDK, and tested on its runtime.
install_dotnet_8() {
    [[ -z ${DOTNET:-} ]] || install_environment dotnet-8 dotnet-sdk=8 lib/dotnet/dotnet ||
        echo "No .NET 8 SDK could be installed with micromamba or conda: there may be no net8.0 assembly." >&2
}

install_dotnet_9() {
    [[ -z ${DOTNET:-} ]] || install_environment dotnet-9 dotnet-runtime=9 lib/dotnet/dotnet || true
}

# Lets SPIR-V run on the CPU, through PoCL, unless the caller chose the OpenCL drivers.
use_pocl() {
    [[ -v OCL_ICD_VENDORS ]] && return
    if install_environment pocl pocl-cpu=7.1 etc/OpenCL/vendors/pocl.icd; then
        export OCL_ICD_VENDORS=$environments/pocl/etc/OpenCL/vendors CILGPU_OPENCL_CPU=1
    else
        echo "PoCL 7.1 could not be installed with micromamba or conda: OpenCL tests need a GPU." >&2
    fi
}

install_intel_opencl() {
    install_environment intel-opencl intel-opencl-rt lib/intel-ocl-cpu/libintelocl.so
}

use_only_intel_opencl() {
    install_intel_opencl || return
    export OCL_ICD_VENDORS=$environments/intel-opencl/etc/OpenCL/vendors
    # Its platform vanishes if an older libstdc++ is loaded first.
    export LD_PRELOAD=$environments/intel-opencl/lib/libstdc++.so.6${LD_PRELOAD:+:$LD_PRELOAD}
}

# Adds Intel's CPU runtime to the machine's OpenCL drivers, unless the caller chose them.
use_intel_opencl() {
    [[ -v OCL_ICD_VENDORS ]] && return
    use_only_intel_opencl || return 0
    local vendors=${build:?}/opencl-vendors
    rm -rf "$vendors" && mkdir "$vendors"
    find -L /etc/OpenCL/vendors "$OCL_ICD_VENDORS" -name '*.icd' -exec cp {} "$vendors" \; 2>/dev/null || true
    OCL_ICD_VENDORS=$vendors
}

# Debian's libomp packages displace one another, and its OpenBLAS does not know recent processors.
use_benchmark_peers() {
    install_environment openmp llvm-openmp=22 lib/libomp.so || true
    install_environment openblas 'libopenblas=*=*pthreads*' lib/libopenblas.so.0 || true
    mkdir -p "${build:?}/tests/bench/peers"
    ln --symbolic --force "$environments"/{openmp,openblas} "$build/tests/bench/peers"
}

# use_cuda_tool TOOL PACKAGE: takes it from the CUDA toolkit or, failing that, from conda-forge.
use_cuda_tool() {
    PATH+=:/usr/local/cuda/bin
    command -v "$1" >/dev/null && return
    install_environment "$1" "$2" "bin/$1" || return 0
    # Only the tool itself: the nvcc beside it has no headers, and a build must not find it.
    mkdir -p "$environments/bin"
    ln --symbolic --force "$environments/$1/bin/$1" "$environments/bin"
    PATH+=:$environments/bin
}

use_ptxas() {
    use_cuda_tool ptxas cuda-nvcc-tools
}
