#!/usr/bin/env bash
# usage: modules.sh spv|ptx FOLDER
# Passes each distinct module under FOLDER through the vendor's own checker.
set -euo pipefail

# check_module FILE
check_module() {
    if [[ $1 == *.spv ]]; then
        spirv-val "$1"
    elif (($(stat -c %s "$1") > 2 << 20)); then
        echo "SKIP $(basename "$1"): ptxas takes minutes and gigabytes over so much PTX"
    else
        # Newer assemblers drop the oldest cards, and none takes PTX written for a newer one.
        local target level=3
        (($(stat -c %s "$1") <= 512 << 10)) || level=0 # it still checks every instruction
        target=$(sed -n '/^\.target sm_/ { s/[^0-9]//g; p; q }' "$1")
        ptxas "-O$level" "-arch=sm_$((target > 90 ? target : 90))" -o /dev/null "$1"
    fi 2>&1 || echo "FAIL $(basename "$1")"
}
export -f check_module

case $1 in
    spv) checker=spirv-val ;;
    ptx) checker=ptxas ;;
esac

mapfile -d '' modules < <(find "$2" -name "*.$1" -type f -exec md5sum --zero {} + |
    sort -z | uniq -z -w 32 | cut -z -c 35-)

if ((${#modules[@]} == 0)); then
    echo "FAIL no .$1 file was dumped"
    echo "0 passed, 1 failed, 0 skipped"
    exit 1
fi
if ! command -v "$checker" >/dev/null; then
    echo "skipped: $checker is not installed"
    echo "0 passed, 0 failed, ${#modules[@]} skipped"
    exit 77
fi

# shellcheck disable=SC2016 # expanded by the inner shell
printf '%s\0' "${modules[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'check_module "$1"' - |
    awk -v total=${#modules[@]} '{ print } /^FAIL / { failed++ } /^SKIP / { skipped++ }
        END { printf "%d passed, %d failed, %d skipped\n", total - failed - skipped, failed, skipped; exit failed > 0 }'
