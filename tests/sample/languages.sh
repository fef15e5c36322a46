#!/usr/bin/env bash
# Loops in F# and Visual Basic, built with the SDK's own compilers.
source "$(dirname "$0")/samples.sh"
sources=$root/tests/sample

# Sets `sdk` and `references`, and puts here what a program needs beside it.
prepare() {
    local compilers=("$(dirname "$(realpath "$DOTNET")")"/sdk/10.*/Roslyn)
    sdk=$(dirname "${compilers[-1]}")
    mapfile -t references < <(tr -d '"' <"$build/net10.0.rsp")
    references+=(-r:ParallelGpu.dll)
    ln -sf "$build"/lib/net10.0/* "$sdk/FSharp/FSharp.Core.dll" .
    cp "$build/samples/quickstart/dotnet/quickstart.runtimeconfig.json" Languages.runtimeconfig.json
}

agree() {
    expect 0 "loops agree" "$DOTNET" Languages.exe Cpu
    expect 0 "loops agree" "$DOTNET" Languages.exe OpenCL
}

f_sharp() {
    prepare
    "$DOTNET" "$sdk/FSharp/fsc.dll" --nologo --noframework --targetprofile:netcore --nowin32manifest \
        "$1" "${references[@]}" -r:FSharp.Core.dll -o:Languages.exe "$sources/Languages.fs"
    agree
}

visual_basic() {
    prepare
    "$DOTNET" "$sdk/Roslyn/bincore/vbc.dll" -nologo -noconfig -nostdlib -define:'_MYTYPE="Empty"' "$1" \
        -vbruntime:"$(grep -o '/[^"]*VisualBasic.Core.dll' "$build/net10.0.rsp")" \
        "${references[@]}" -out:Languages.exe "$sources/Languages.vb"
    agree
}

check_on_dotnet f_sharp --optimize+
check_on_dotnet f_sharp --optimize-
check_on_dotnet visual_basic -optimize+
check_on_dotnet visual_basic -optimize-
finish
