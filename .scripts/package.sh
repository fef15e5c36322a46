# shellcheck shell=bash
# Makes the packages for users. hostglue/packaging says what they hold.

packaging=${build:?}/hostglue/packaging
packages=$build/packages

make_deb() {
    rm -rf "$packaging/deb"
    LC_ALL=C.UTF-8 cpack --config "$build/CPackConfig.cmake" # in other locales an accent in the path stops it
    mkdir -p "$packages"
    rm -f "$packages"/cilgpu_*.deb
    mv "$packaging"/deb/*.deb "$packages"
}

# add_runtime RUNTIME-ID ENGINE COMMAND: adds another system's files to the NuGet package.
add_runtime() {
    local others=$packaging/stage/others
    mkdir -p "$others/runtimes/$1/native" "$others/tools/$1"
    llvm-strip-22 --strip-unneeded "$2" -o "$others/runtimes/$1/native/${2##*/}"
    llvm-strip-22 --strip-unneeded "$3" -o "$others/tools/$1/${3##*/}"
}

# make_nuget_package [SYSTEM...]
make_nuget_package() {
    if [[ -z ${DOTNET:-} ]]; then
        echo "The NuGet package is left out: it needs the .NET SDK." >&2
        return
    fi
    rm -rf "$packaging/stage" "$packages"/CilGpu.*.nupkg
    cmake --install "$build" --strip --prefix "$packaging/stage" >/dev/null
    mkdir "$packaging/stage/others"
    local system
    for system; do
        "stage_$system"
    done
    "$DOTNET" pack "$packaging/CilGpu.nuspec" --output "$packages"
}

# make_packages [SYSTEM...]: for Linux on x86-64, and for those other systems.
make_packages() {
    local system
    for system; do
        declare -F "stage_$system" >/dev/null && continue
        echo "There is no package for \"$system\"; choose windows." >&2
        return 2
    done
    install_packaging_tools
    install_dotnet_8
    build_targets engine
    make_deb
    make_nuget_package "$@"
    ls -sh "$packages"
}
