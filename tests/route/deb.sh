#!/usr/bin/env bash
# The .deb, installed on this machine, used with nothing set, and removed again.
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/check.sh"
source "$root/tests/route/installed.sh"

if ((EUID != 0)) || dpkg --status cilgpu &>/dev/null; then
    echo "skipped: this needs root, on a machine where cilgpu is not installed"
    exit 77
fi

leaves_nothing_behind() {
    dpkg --purge cilgpu
    [[ ! -e /usr/lib/cilgpu ]]
}

check dpkg --install "$1"/packages/cilgpu_*.deb
check run_quick_start -pkg:cilgpu
check_installation
check ls /usr/share/man/man1/cilgpu.1 /usr/share/doc/cilgpu/{NOTICE,licenses/llvm-22-dev.txt}
check leaves_nothing_behind
finish
