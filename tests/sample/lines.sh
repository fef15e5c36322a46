#!/usr/bin/env bash
# CILGPU_LINE_INFO puts the source lines of a loop in its PTX.
source "$(dirname "$0")/samples.sh"

# dump_ptx HOST SWITCH
dump_ptx() {
    local folder
    folder=$(mktemp -d -p .)
    CILGPU_LINE_INFO=$2 CILGPU_DUMP=$folder run_sample quickstart "$1" >&2
    cat "$folder"/*.ptx
}

names_lines_only_on_request() {
    local line
    line=$(grep -n 'i =>' "$root/samples/quickstart/Program.cs" | cut -d: -f1)
    dump_ptx "$1" 0 >plain.ptx
    dump_ptx "$1" 1 >lines.ptx
    [[ $(grep -c '\.loc\s' plain.ptx) == 0 ]]
    grep '\.file.*quickstart/Program\.cs' lines.ptx
    grep -E "\.loc\s+1 $line " lines.ptx
}

# The quick start again, from a folder whose name could end a string in PTX.
keeps_a_path_as_text() {
    local folder='café "a" b\c'
    mkdir "$folder"
    cp -L "$root/samples/quickstart/Program.cs" "$build/samples/quickstart/mono"/{ParallelGpu.dll,libcilgpu.so} "$folder"
    cd "$folder" || return
    mcs -debug -r:ParallelGpu.dll Program.cs
    CILGPU_LINE_INFO=1 CILGPU_DUMP=. run_on_host mono Program.exe
    grep -E '\.file\s+1 "[^"]* \?a\? [^"]*"$' ./*.ptx
}

check keeps_a_path_as_text
check_on_hosts names_lines_only_on_request
finish
