#!/usr/bin/env bash
# Runs one of LLVM's compiler commands with precompiled headers, which it makes on first use.
# A file whose own names clash with those headers is compiled again without them.
set -uo pipefail

case ${!#} in
    */llvm/lib/CodeGen/* | */llvm/lib/Target/*) level=2 ;;
    */llvm/lib/Analysis/* | */llvm/lib/Frontend/* | */llvm/lib/IR/* | */llvm/lib/Passes/* | \
        */llvm/lib/SandboxIR/* | */llvm/lib/Transforms/*) level=1 ;;
    */llvm/lib/Support/* | */llvm/lib/Demangle/*) exec "$@" ;;
    *) level=0 ;;
esac

headers=precompiled-$level.pch
flags=("${@:1:$#-9}") # all but -MD -MT OBJECT -MF LIST -o OBJECT -c SOURCE
(
    flock 9
    [[ -e $headers ]] || "${flags[@]}" -DPRECOMPILED_LEVEL="$level" -fpch-instantiate-templates \
        -Xclang -fno-pch-timestamp -x c++-header precompiled.hpp -o "$headers"
) 9>"$headers.lock"
"$@" -include-pch "$headers" 2>/dev/null && exit
echo "Without precompiled headers: ${!#}"
exec "$@"
