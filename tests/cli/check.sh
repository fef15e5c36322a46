#!/usr/bin/env bash
source "$(dirname "$0")/fixtures.sh"

accepts() {
    cilgpu check "$1" >report 2>&1
    grep -x '[1-9][0-9]* accepted, 0 refused, 0 known only at run time' report
    [[ $(wc -l <report) == 1 ]]
}

reports_each_marked_line() {
    expect 1 "$2" cilgpu check "$1.dll"
    cilgpu check "$1.dll" >report || true
    diff <(grep -n ' // .* CG' "$sources/$1.cs" | sed 's|:.*// |): |' | sort) \
        <(sed -n 's|^/.*/cli/[A-Za-z]*.cs(\([0-9]*): [a-z]* CG[0-9]*\): .*|\1|p' report | sort)
    [[ $(grep -c 'note CG2001: .*CILGPU_DUMP' report) == $(grep -c '// note' "$sources/$1.cs") ]]
}

only_warns_when_asked() {
    expect 0 "): warning CG1001: " cilgpu check --warn Mixed.dll
    expect 2 "--warn belongs to check" cilgpu dump --warn Mixed.dll
}

names_the_assembly_without_symbols() {
    rm ./*.?db
    expect 1 "Mixed.dll: error CG1001: " cilgpu check Mixed.dll
}

ignores_the_symbols_of_another_build() {
    local symbols
    for symbols in Release.*db; do
        cp "$symbols" "Mixed${symbols#Release}"
    done
    expect 1 "Mixed.dll: error CG1001: " cilgpu check Mixed.dll
}

survives_cut_symbols() {
    local symbols=(Mixed.*db) size
    for size in 600 300 100 0; do
        truncate -s "$size" "${symbols[0]}"
        expect 1 ": error CG1001: " cilgpu check Mixed.dll
    done
}

names_a_missing_reference() {
    local method
    rm Library.dll
    for method in Calls Reads Holds; do
        expect 1 "error CG1013: " cilgpu dump Mixed.dll "$method"
        expect 1 "'Library, Version" cilgpu dump Mixed.dll "$method"
    done
    expect 0 ".entry" cilgpu dump Mixed.dll Alone
    expect 1 "'Library, Version" cilgpu check Mixed.dll
}

refuses_a_truncated_assembly() {
    local size
    for size in $(($(wc -c <Release.dll) - 1)) 2000 400 100; do
        truncate -s "$size" Release.dll
        fails_once "Release.dll is truncated" cilgpu check Release.dll
    done
}

# Whether or not the damage matters, the command ends by itself, and says why if it fails.
survives_damage() {
    local size round status
    size=$(wc -c <Release.dll)
    RANDOM=1
    for ((round = 0; round < 12; round++)); do
        cp Release.dll Damaged.dll
        printf '\377\177\377\377' | dd of=Damaged.dll bs=1 seek=$((RANDOM % size)) conv=notrunc status=none
        status=0
        cilgpu check Damaged.dll >report 2>&1 || status=$?
        ((status == 0)) || { ((status == 1)) && grep -E '^cilgpu: |: error CG' report; }
    done
}

says_when_there_is_no_dotnet() {
    fails_once "no .NET 8 or later was found" env -i HOME="$PWD" "$build/bin/cilgpu" check Release.dll
    expect 0 accepted env -i DOTNET_ROOT="$(dirname "$(realpath "$DOTNET")")" "$build/bin/cilgpu" check Release.dll
    expect 0 accepted env -i PATH="$(dirname "$DOTNET")" "$build/bin/cilgpu" check Release.dll
}

check_on_both accepts Release.dll
check_on_both accepts Debug.dll
check_on_both reports_each_marked_line Mixed "6 accepted, 2 refused, 3 known only at run time"
check_on_both reports_each_marked_line Groups "accepted, 2 refused"
check_on_both reports_each_marked_line Loops "accepted, 3 refused, 1 known only at run time"
check_on_both reports_each_marked_line Indirect "accepted, 3 refused, 0 known only at run time, 5 left to Parallel"
check_on_both only_warns_when_asked
check_on_both names_the_assembly_without_symbols
check_on_both ignores_the_symbols_of_another_build
check_on_both survives_cut_symbols
check_on_both names_a_missing_reference
check_on_both refuses_a_truncated_assembly
check_on_both survives_damage
check_on_dotnet in_fresh_copy says_when_there_is_no_dotnet dotnet
finish
