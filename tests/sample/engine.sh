#!/usr/bin/env bash
# Where the shim looks for the native engine, and what it says when that is not usable.
source "$(dirname "$0")/samples.sh"

copy_program_without_engine() {
    cd "$(mktemp -d -p .)" || return
    cp -L "$build/samples/quickstart/$1"/{quickstart.*,ParallelGpu.dll} .
}

fails_saying() {
    local output
    output=$(run_on_host "$1" quickstart.exe 2>&1) && return 1
    grep -F "$2" <<<"$output"
}

is_found_on_the_library_path() {
    copy_program_without_engine "$1"
    LD_LIBRARY_PATH=$build/lib expect 0 "2, 4, 6" run_on_host "$1" quickstart.exe
}

is_missing() {
    copy_program_without_engine "$1"
    LD_LIBRARY_PATH='' fails_saying "$1" "beside ParallelGpu.dll"
}

is_of_another_version() {
    copy_program_without_engine "$1"
    clang-22 -shared -o libcilgpu.so -x c - <<<'const char *cilgpu_shim_version(void) { return "0.0.0"; }'
    fails_saying "$1" "native engine is 0.0.0"
}

# PublishAot sets this switch, which is what the shim tests.
has_no_il_to_read() {
    copy_program_without_engine dotnet
    sed -i 's/"configProperties": {/&"System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported": false,/' \
        quickstart.runtimeconfig.json
    fails_saying dotnet "Take PublishAot out"
}

ulimit -c 0
check_on_hosts is_found_on_the_library_path
check_on_hosts is_missing
check_on_hosts is_of_another_version
check_on_dotnet has_no_il_to_read
finish
