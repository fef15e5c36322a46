# shellcheck shell=bash
# Cross-builds the engine for Windows x64, in build/windows.

windows_build=${build:?}/windows

install_mingw() {
    install_environment mingw 'm2w64-sysroot_win-64=12 libstdcxx-devel_win-64=15 libgcc-devel_win-64=15' lib/gcc ||
        { echo "MinGW-w64 could not be installed with micromamba or conda." >&2 && return 1; }
}

# configure_windows [CMAKE-ARGUMENT...]
configure_windows() {
    install_build_tools
    install_mingw || return
    [[ -f $windows_build/build.ninja ]] && (($# == 0)) && return
    cmake -S "${root:?}" -B "$windows_build" -G Ninja --toolchain "$root/.cmake/windows/toolchain.cmake" \
        --log-level WARNING -DCMAKE_BUILD_TYPE=Release '-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG' "$@"
}

build_windows_targets() {
    cmake --build "$windows_build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# Needs no LLVM for Windows.
compile_for_windows() {
    configure_windows
    build_windows_targets cilgpu_{ir,cil,codegen,runtime,hostglue}
}

link_for_windows() {
    build_windows_llvm
    install_debian_packages libz-mingw-w64-dev
    unpack_debian_source sleef "${windows_cache:?}/sleef-source"
    configure_windows "-DCILGPU_LLVM_FOLDER=${windows_llvm:?}/lib" "-DCILGPU_SLEEF_FOLDER=$windows_cache/sleef-source"
    build_windows_targets cilgpu cilgpu_cli
}

stage_windows() {
    link_for_windows
    add_runtime win-x64 "$windows_build"/bin/cilgpu.{dll,exe}
    local licences=${packaging:?}/stage/others/licenses
    mkdir -p "$licences"
    cp "$windows_cache/sleef-source/LICENSE.txt" "$licences/sleef.txt"
    cp /usr/share/doc/libz-mingw-w64-dev/copyright "$licences/zlib.txt"
}

# Without LLVM for Windows this builds nothing, and the jobs say that they are skipped.
prepare_windows_tests() {
    has_windows_llvm || return 0
    install_debian_packages wine wine64
    CONDA_SUBDIR=win-64 install_environment dotnet-windows dotnet-runtime=10 dotnet/dotnet.exe
    make_wine_prefix
    build_targets conformance-roslyn-release sample-quickstart-dotnet cli-fixtures
    make_packages windows
}

make_wine_prefix() (
    export WINEPREFIX=${environments:?}/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
    [[ -e $WINEPREFIX/complete ]] && return
    echo "Making a Wine prefix in $WINEPREFIX"
    wine wineboot --init
    wine winecfg -v win10
    touch "$WINEPREFIX/complete"
)
