# shellcheck shell=bash
# What the tests of the Windows engine share. They run it on Microsoft's .NET under Wine.
# The first argument of each script is the build folder.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "$1")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cilgpu

if [[ ! -e $build/windows/bin/cilgpu.dll ]]; then
    echo "SKIP 1 tests: LLVM for Windows has not been built; ./run windows does that"
    echo "0 passed, 0 failed, 1 skipped"
    exit 0
fi
source "$root/tests/runner/check.sh"

export LC_ALL=C.UTF-8 WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES=winedbg.exe=d
export DOTNET_EnableWriteXorExecute=0 # with it, .NET crashes under Wine
export CILGPU_CACHE_DIR="Z:$PWD/kernels é" CILGPU_DUMP=''

# Wine's services outlive the program, and would hold a pipe open.
on_windows() {
    local output status=0
    output=$(mktemp -p "$scratch")
    wine "$@" >"$output" 2>&1 || status=$?
    cat "$output"
    return "$status"
}

run_dotnet() {
    on_windows "$cache/dotnet-windows/dotnet/dotnet.exe" "$@" | tr -d '\r'
    return "${PIPESTATUS[0]}"
}

# copy_with_engine FOLDER: copies a program of the Linux build here, with the Windows engine.
copy_with_engine() {
    cp --dereference "$build/$1"/*.{exe,dll,pdb,json} "$build"/windows/bin/*.dll .
}
