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

# install_environment NAME PACKAGE FILE: makes a conda-forge environment, unless it holds FILE.
# Fails where there is nothing to make it with.
install_environment() {
    local folder=$environments/$1 installer
    [[ -e $folder/$3 ]] && return
    installer=$(command -v micromamba || command -v conda) || return
    echo "Installing $2 from conda-forge into $folder"
    "$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$2"
}

install_build_tools() {
    install_debian_packages cmake ninja-build pkgconf clang-22 lld-22 llvm-22-dev libclc-22 \
        libstdc++-12-dev zlib1g-dev libzstd-dev libxxhash-dev spirv-headers opencl-c-headers \
        mono-devel libmono-2.0-dev libcriterion-dev libstb0
}

install_test_tools() {
    install_debian_packages spirv-tools ocl-icd-libopencl1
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

# Lets SPIR-V run on the CPU, through PoCL, unless the caller chose the OpenCL drivers.
use_pocl() {
    [[ -v OCL_ICD_VENDORS ]] && return
    if install_environment pocl pocl-cpu=7.1 etc/OpenCL/vendors/pocl.icd; then
        export OCL_ICD_VENDORS=$environments/pocl/etc/OpenCL/vendors CILGPU_OPENCL_CPU=1
    else
        echo "PoCL 7.1 could not be installed with micromamba or conda: OpenCL tests need a GPU." >&2
    fi
}

# Adds Intel's CPU runtime to the machine's OpenCL drivers, unless the caller chose them.
use_intel_opencl() {
    [[ -v OCL_ICD_VENDORS ]] && return
    install_environment intel-opencl intel-opencl-rt lib/intel-ocl-cpu/libintelocl.so || return 0
    export OCL_ICD_VENDORS=${build:?}/opencl-vendors
    rm -rf "$OCL_ICD_VENDORS" && mkdir "$OCL_ICD_VENDORS"
    find -L {,"$environments/intel-opencl"}/etc/OpenCL/vendors -name '*.icd' \
        -exec cp {} "$OCL_ICD_VENDORS" \; 2>/dev/null || true
    # Its platform vanishes if an older libstdc++ is loaded first.
    export LD_PRELOAD=$environments/intel-opencl/lib/libstdc++.so.6${LD_PRELOAD:+:$LD_PRELOAD}
}

# The CUDA toolkit is the user's to install, but some copies lack the disassembler.
use_cuda_tools() {
    PATH+=:/usr/local/cuda/bin:$environments/nvdisasm/bin
    command -v nvdisasm >/dev/null || install_environment nvdisasm cuda-nvdisasm bin/nvdisasm || true
}
