#!/usr/bin/env bash
# usage: modules.sh spirv|ptx FOLDER
# Passes each distinct module under FOLDER through the vendor's own checker.
set -euo pipefail

case $1 in
    spirv) pattern='*.spv' checker=(spirv-val) ;;
    ptx) pattern='*.ptx' checker=(ptxas -arch=sm_90 -O0 -o /dev/null) ;;
esac

mapfile -d '' modules < <(find "$2" -name "$pattern" -type f -exec md5sum --zero {} + |
    sort -z | uniq -z -w 32 | cut -z -c 35-)

if ((${#modules[@]} == 0)); then
    echo "0 passed, 0 failed, 0 skipped"
    exit
fi
if ! command -v "${checker[0]}" >/dev/null; then
    echo "skipped: ${checker[0]} is not installed"
    echo "0 passed, 0 failed, ${#modules[@]} skipped"
    exit 77
fi

# shellcheck disable=SC2016 # expanded by the inner shell
printf '%s\0' "${modules[@]}" |
    xargs -0 -n 1 -P "$(nproc)" bash -c '"$@" 2>&1 || echo "FAIL $(basename "${!#}")"' - "${checker[@]}" |
    awk -v total=${#modules[@]} '{ print } /^FAIL / { failed++ }
        END { printf "%d passed, %d failed, 0 skipped\n", total - failed, failed; exit failed > 0 }'
