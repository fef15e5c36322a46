#!/usr/bin/env bash
# The disk cache, dumps and the command, in a folder whose name has a space and accents.
source "$(dirname "$0")/wine.sh"

copy_with_engine samples/quickstart/dotnet
mkdir net10.0 fixtures
cp "$build/windows/bin/cilgpu.exe" .
cp ParallelGpu.dll net10.0
cp "$build"/tests/cli/dotnet/* fixtures
export DOTNET_ROOT=Z:$cache/dotnet-windows/dotnet

quick_start() {
    expect 0 "2, 4, 6 on " run_dotnet quickstart.exe
}

list_entries() {
    find "$1" -name '*.kernel' -printf '%i %p\n' | sort
}

keeps_and_finds_kernels() {
    quick_start
    list_entries "kernels é" | grep . >first
    quick_start
    list_entries "kernels é" | diff first -
}

replaces_a_damaged_entry() {
    find "kernels é" -name '*.kernel' -exec truncate --size 100 {} +
    quick_start
    [[ -z $(find "kernels é" -name '*.kernel' -size 100c) ]]
}

keeps_nothing_where_others_can_write() {
    mkdir --mode 777 shared shared/{0,1,2,3}{{0..9},{a..f}}
    CILGPU_CACHE_DIR=shared quick_start
    [[ -z $(list_entries shared) ]]
}

dumps_to_a_long_path() {
    local folder
    folder=$(printf 'répertoire 日本語 %s/' {1..20})
    CILGPU_DUMP=${folder//\//\\} quick_start
    ls "$folder"/*.ptx
}

writes_what_linux_writes() {
    DOTNET_ROOT='' DOTNET_HOST_PATH=$DOTNET "$build/bin/cilgpu" dump fixtures/Release.dll Simple.Double --emit "$1" >linux
    on_windows cilgpu.exe dump 'fixtures\Release.dll' Simple.Double --emit "$1" | cmp linux -
    on_windows cilgpu.exe dump "Z:$PWD/fixtures/Release.dll" Simple.Double --emit "$1" -o "noyau é"
    cmp linux "noyau é"
}

# Wine runs a large frame without them, where Windows would not.
probes_the_stack() {
    expect 0 __chkstk on_windows cilgpu.exe dump fixtures/Frames.dll --emit asm
}

reports_failures() {
    expect 1 "cannot read absent é.dll: No such file" on_windows cilgpu.exe check "absent é.dll"
    expect 1 "error CG" on_windows cilgpu.exe check fixtures/Mixed.dll
    expect 1 "will not write over" on_windows cilgpu.exe dump fixtures/Release.dll -o 'FIXTURES\release.dll'
    expect 2 "name a command" on_windows cilgpu.exe
}

check keeps_and_finds_kernels
check replaces_a_damaged_entry
check keeps_nothing_where_others_can_write
check dumps_to_a_long_path
for format in ptx spirv il; do
    check writes_what_linux_writes "$format"
done
check probes_the_stack
check reports_failures
check expect 0 "nvcuda.dll was not found" on_windows cilgpu.exe devices
finish
