#!/usr/bin/env bash
# The last commit, cloned, built and installed; the clone is gone by the time it is used.
root=$(realpath "$(dirname "$(realpath "$0")")/../..")
source "$root/tests/runner/check.sh"
source "$root/tests/route/installed.sh"
prefix=$PWD/prefix

builds_and_installs() {
    git clone --quiet "file://$root" clone
    LC_ALL=C clone/run package # builds the engine, and shows that packaging bears this path too
    cmake --install clone/build --prefix "$prefix"
    rm -rf clone
}

check builds_and_installs
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig CMAKE_PREFIX_PATH=$prefix
export MONO_PATH=$prefix/lib LD_LIBRARY_PATH=$prefix/lib
# mcs splits what pkg-config prints at every space, so -pkg: cannot serve this prefix.
check run_quick_start "-r:$prefix/lib/ParallelGpu.dll"
check_installation
finish
