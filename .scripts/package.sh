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

make_nuget_package() {
    if [[ -z ${DOTNET:-} ]]; then
        echo "The NuGet package is left out: it needs the .NET SDK." >&2
        return
    fi
    rm -rf "$packaging/stage" "$packages"/CilGpu.*.nupkg
    cmake --install "$build" --strip --prefix "$packaging/stage" >/dev/null
    "$DOTNET" pack "$packaging/CilGpu.nuspec" --output "$packages"
}

make_packages() {
    install_packaging_tools
    build_targets engine
    make_deb
    make_nuget_package
    ls -sh "$packages"
}
