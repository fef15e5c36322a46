#!/usr/bin/env bash
source "$(dirname "$0")/fixtures.sh"

refuses_what_is_no_assembly() {
    echo "class Text {}" >"é a.cs"
    : >empty.dll
    fails_once "cannot read absent.dll: No such file" cilgpu "$1" absent.dll
    fails_once "cannot read .: Is a directory" cilgpu "$1" .
    fails_once "é a.cs is not a .NET assembly" cilgpu "$1" "é a.cs"
    fails_once "empty.dll is not a .NET assembly" cilgpu "$1" empty.dll
    fails_once "is not a .NET assembly" cilgpu "$1" "$build/bin/cilgpu"
}

manual_has_every_option() {
    local option
    for option in $(cilgpu --help | grep -o -- '--[a-z]*' | sort -u); do
        grep -F -- "${option//-/\\-}" "$sources/../../hostglue/cli/cilgpu.1"
        grep -F -- "$option" "$sources/../../docs/command-line.md"
    done
}

check expect 0 "usage: cilgpu dump" cilgpu --help
check expect 0 "usage: cilgpu dump" cilgpu dump -h
check expect 0 "cilgpu 0." cilgpu --version
check expect 0 "Cpu    0  " cilgpu devices
check expect 2 "name a command" cilgpu
check expect 2 "unknown command 'run'" cilgpu run
check expect 2 "dump needs an ASSEMBLY" cilgpu dump
check expect 2 "unexpected argument 'b'" cilgpu check a b
check expect 2 "unrecognized option '--fast'" cilgpu dump a --fast
check expect 2 "unknown format 'wasm'" cilgpu dump a --emit wasm
check expect 2 "unknown architecture '90'" cilgpu dump a --arch 90
check expect 2 "belong to dump" cilgpu check a --emit il
check refuses_what_is_no_assembly dump
check refuses_what_is_no_assembly check
check manual_has_every_option
finish
