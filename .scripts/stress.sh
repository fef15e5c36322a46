# shellcheck shell=bash disable=SC2154 # ./run sets root and build
# The commands that need a build with sanitizers, each in a folder of its own under build/.

# build_sanitized FOLDER SANITIZERS TARGET...
build_sanitized() {
    install_build_tools
    install_debian_packages libclang-rt-22-dev
    [[ -f $build/$1/build.ninja ]] ||
        cmake -S "$root" -B "$build/$1" -G Ninja -DCMAKE_BUILD_TYPE=Debug "-DCILGPU_SANITIZE=$2" \
            ${DOTNET:+"-DCILGPU_DOTNET:FILEPATH=$DOTNET"}
    build=$build/$1 build_targets "${@:3}"
}

# check_memory UNIT...
# Criterion passes a test whose process reports a leak as it exits, so reports go to files.
check_memory() {
    local unit status=0 reports=$build/address/reports ignored=$root/tests/stress
    build_sanitized address address,undefined "${@/#/test_}"
    rm -rf "$reports"
    mkdir "$reports"
    local options="log_path='$reports/report':print_suppressions=0"
    for unit; do
        # Mono scans and copies the real stack, so locals must stay on it.
        ASAN_OPTIONS="$options:detect_stack_use_after_return=0:suppressions='$ignored/accesses.txt'" \
            LSAN_OPTIONS="suppressions='$ignored/leaks.txt'" UBSAN_OPTIONS=$options:print_stacktrace=1 \
            "$root/tests/runner/suite.sh" "$build/address" unit "$unit" || status=1
    done
    ! grep -rh '' "$reports" && return "$status"
}

check_races() {
    local files=$build/thread/files
    build_sanitized thread thread races
    rm -rf "$files"
    # The second run finds its kernels in the cache.
    for _ in cold warm; do
        CILGPU_CACHE_DIR=$files/cache CILGPU_DUMP=$files/dump TSAN_OPTIONS=halt_on_error=1 \
            timeout --foreground --verbose 15m "$build/thread/tests/stress/races"
    done
}

# run_fuzzers [il|ir] [SECONDS [LIBFUZZER-OPTION...]]
run_fuzzers() {
    local target targets=(il ir) fuzzer fuzzers=() status=0
    [[ ${1:-} != i[lr] ]] || { targets=("$1") && shift; }
    build_sanitized address address,undefined "${targets[@]/#/fuzz_}"
    for target in "${targets[@]}"; do
        "$root/tests/fuzz/run.sh" "$build/address" "$target" "${1:-1200}" "${@:2}" &
        fuzzers+=($!)
    done
    for fuzzer in "${fuzzers[@]}"; do wait "$fuzzer" || status=1; done
    return "$status"
}

run_stress() {
    install_dotnet
    install_test_tools
    use_pocl
    use_ptxas
    case ${1:-} in
        "")
            run_stress hosts
            run_stress address
            run_stress thread
            "$root/run" test fresh
            ;;
        quick)
            check_memory cil
            check_races
            run_fuzzers 20 -seed=1
            ;;
        address)
            shift
            (($#)) || set -- ir cil codegen runtime hostglue ptxsim
            check_memory "$@"
            ;;
        thread) check_races ;;
        hosts)
            build_targets cilgpu_cli ptxsim stress-mono ${DOTNET:+stress-dotnet}
            export PTXSIM_MEMORY=${PTXSIM_MEMORY:-$((16 << 30))} # for the arrays over 4 GiB
            CILGPU_STRESS=full "$root/tests/runner/suite.sh" "$build" stress "${@:2}"
            ;;
        *)
            usage >&2
            return 2
            ;;
    esac
}
