# shellcheck shell=bash
# Builds LLVM for Windows, of which Debian has only the source. It takes hours, so it is kept in the
# cache, and goes on from where it was stopped.

windows_cache=${environments:?}/windows
windows_llvm=$windows_cache/llvm

has_windows_llvm() {
    [[ -e $windows_llvm/complete ]]
}

configure_windows_llvm() {
    local source=$windows_cache/llvm-source tools
    unpack_debian_source llvm-toolchain-22 "$source" --wildcards --no-wildcards-match-slash \
        --exclude '*/llvm/test' --exclude '*/llvm/unittests' '*/llvm' '*/cmake' '*/third-party' '*/libc'
    # Copies, so that any checkout can go on with the build.
    cp "${root:?}"/.cmake/windows/{toolchain.cmake,precompile.sh,precompiled.hpp} "$windows_llvm"
    tools=$(llvm-config-22 --bindir)
    cmake -S "$source/llvm" -B "$windows_llvm" -G Ninja --toolchain "$windows_llvm/toolchain.cmake" \
        --log-level WARNING -DCMAKE_BUILD_TYPE=Release '-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG' \
        "-DCMAKE_CXX_COMPILER_LAUNCHER=$windows_llvm/precompile.sh" \
        -DLLVM_HOST_TRIPLE=x86_64-w64-windows-gnu '-DLLVM_TARGETS_TO_BUILD=X86;NVPTX' \
        "-DLLVM_NATIVE_TOOL_DIR=$tools" "-DLLVM_TABLEGEN=$tools/llvm-tblgen" -DLLVM_APPEND_VC_REV=OFF \
        -DLLVM_INCLUDE_{TESTS,DOCS,EXAMPLES,BENCHMARKS,TOOLS,UTILS}=OFF \
        -DLLVM_ENABLE_{ZLIB,ZSTD,LIBXML2,BINDINGS,WARNINGS,PEDANTIC}=OFF
}

build_windows_llvm() {
    has_windows_llvm && return
    install_build_tools
    install_mingw
    echo "Building LLVM for Windows in $windows_llvm. This takes hours; if stopped, it goes on next time."
    mkdir -p "$windows_llvm"
    (
        flock 9
        [[ -e $windows_llvm/build.ninja ]] || configure_windows_llvm
        local libraries jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
        mapfile -t libraries < <(xargs llvm-config-22 --link-static --libnames x86 <"$root/codegen/llvm/components.txt" |
            grep -oP 'LLVM\w+')
        # The precompiled headers include these generated ones.
        ninja -C "$windows_llvm" -j "$jobs" intrinsics_gen vt_gen analysis_gen target_parser_gen
        ninja -C "$windows_llvm" -j "$jobs" -k 0 "${libraries[@]}"
        touch "$windows_llvm/complete"
    ) 9>"$windows_llvm/lock"
}
