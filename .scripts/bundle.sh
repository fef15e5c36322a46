# shellcheck shell=bash
# Packs the engine, Mono, the tests, the samples and the benchmark for a machine that has only a GPU driver.
# The archive keeps the checkout's layout, so the same test runner serves both. .NET does not fit.

readonly mono_assemblies=(mscorlib System System.Core System.Drawing System.Numerics System.Numerics.Vectors)
# These belong to the machine: its GPU driver may need newer ones than ours.
readonly machine_libraries='/(ld-linux|libc\.|libm\.|libmvec\.|libresolv\.|libstdc\+\+|libgcc_s)'

# copy_system_files FOLDER FILE...: copies them with the notices of the packages that own them.
copy_system_files() {
    local file package
    mkdir -p "$1" licenses
    for file in "${@:2}"; do
        cp --dereference "$file" "$1"
        package=$(dpkg-query --search "*$(realpath "$file" | sed 's|^/usr||')")
        cp "/usr/share/doc/${package%%:*}/copyright" "licenses/${package%%:*}.txt"
    done
}

copy_mono() {
    local assemblies=("${mono_assemblies[@]/%/.dll}")
    copy_system_files system/bin /usr/bin/mono
    copy_system_files system/etc/mono /etc/mono/config
    copy_system_files system/lib /usr/lib/{libmono-native.so,libmonosgen-2.0.so.1} /usr/lib/*/libstb.so.0
    copy_system_files system/lib/mono/4.5 "${assemblies[@]/#//usr/lib/mono/4.5/}"
    # shellcheck disable=SC2016 # Mono's own variable, which names the folder it was installed in
    sed -i 's|$mono_libdir/||' system/etc/mono/config
}

copy_build() {
    local bundle=$PWD
    mkdir build
    (cd "${build:?}" && cp --archive --parents --target-directory "$bundle/build" \
        bin/cilgpu lib/{libcilgpu.so,ParallelGpu.dll} tests/unit/{test_*,Embedded.dll} tests/ptxsim/libcuda.so.1 \
        samples/{quickstart,demo,groups,programs}/mono samples/c-host/{host,Kernels.dll} \
        tests/{conformance,random}/mcs-{debug,release} tests/stress/mono tests/bench/{mono,native/lib})
    [[ ! -e $build/tests/unit/compiled.ptx ]] || cp "$build/tests/unit/compiled.ptx" build/tests/unit # only nvcc makes it
    llvm-strip-22 build/bin/cilgpu build/lib/libcilgpu.so build/tests/{unit/test_*,ptxsim/libcuda.so.1}
}

copy_libraries_of() {
    local libraries
    mapfile -t libraries < <(ldd "$@" | sed -nE 's|.* => ((/usr)?/lib/.*) \(0x.*|\1|p' |
        grep -vE "$machine_libraries" | sort -u)
    copy_system_files system/lib "${libraries[@]}"
}

fill_bundle() {
    local program programs
    copy_mono
    copy_system_files system/bin /usr/bin/spirv-val
    copy_build
    mkdir tests
    cp --recursive "${root:?}/tests/runner" tests
    (cd "$root" && cp --parents --target-directory "$OLDPWD" tests/bench/native/card.sh tests/sample/{Cuda,samples}.sh)
    mv tests/runner/bundle/* . && rmdir tests/runner/bundle
    cp "$root/NOTICE" .

    programs=(system/bin/mono build/bin/cilgpu build/tests/unit/test_* build/samples/c-host/host)
    copy_libraries_of "${programs[@]}" system/lib/*.so*
    for program in "${programs[@]}"; do
        mv "$program" "$program.bin"
        ln --symbolic --relative launch "$program"
    done
}

make_bundle() {
    local name stage=$build/bundle
    install_packaging_tools
    install_test_tools
    build_targets
    name=cilgpu-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")-bundle
    rm -rf "$stage" "$build"/packages/*-bundle.tar.xz
    mkdir -p "$stage/$name" "$build/packages"
    (cd "$stage/$name" && fill_bundle)
    # Four programs each hold LLVM; a window wider than one of them stores it about once.
    tar --create --sort=name --owner=0 --group=0 --directory "$stage" "$name" |
        xz --x86 --lzma2=preset=3,dict=192MiB >"$build/packages/$name.tar.xz"
    rm -r "$stage"
    ls -sh "$build/packages/$name.tar.xz"
}
