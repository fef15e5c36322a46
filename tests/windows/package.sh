#!/usr/bin/env bash
# The samples, built against the NuGet package outside the checkout, and run on Windows as they are.
source "$(dirname "$0")/wine.sh"

export NUGET_PACKAGES=$PWD/packages DOTNET_CLI_HOME=$PWD/home DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
echo '<configuration><packageSources><clear /></packageSources></configuration>' >nuget.config
"$DOTNET" nuget add source "$build/packages" --configfile nuget.config >/dev/null

# runs SAMPLE TEXT. Its sources get Windows's line ends.
runs() {
    "$DOTNET" new console --output "$1"
    cp "$root/samples/$1"/*.cs "$1"
    sed -i 's/$/\r/' "$1"/*.cs
    "$DOTNET" add "$1" package CilGpu
    "$DOTNET" build "$1" --output "$1/bin" -p:Nullable=disable
    expect 0 "$2" run_dotnet "$1/bin/$1.dll"
}

needs_only_the_system() {
    llvm-objdump-22 -p packages/cilgpu/*/runtimes/win-x64/native/cilgpu.dll | sed -n 's/.*DLL Name: //p' >imports
    [[ -s imports ]] && ! grep -viE '^(api-ms-win-.*|kernel32|advapi32|ntdll|ole32|shell32|psapi|ws2_32)\.dll$' imports
}

check runs quickstart "2, 4, 6 on "
check runs groups "group scan, 256: right"
check needs_only_the_system
finish
