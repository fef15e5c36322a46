#!/usr/bin/env bash
# usage: modules.sh spv|ptx|amd|intel FOLDER
# Passes each distinct module under FOLDER through the vendor's own checker. With amd or intel, compiles
# a sample of the OpenCL C or of the SPIR-V for that maker's GPUs.
set -euo pipefail

# check_module FILE
check_module() {
    local target rocm=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode
    if [[ $checker == clang-22 ]]; then
        for target in gfx906 gfx1030; do
            clang-22 -x cl -cl-std=CL2.0 -w -O2 -target amdgcn-amd-amdhsa -mcpu=$target -mcode-object-version=4 \
                --rocm-device-lib-path="$rocm" -Xclang -mlink-builtin-bitcode -Xclang "$rocm/oclc_daz_opt_off.bc" \
                "$1" -o "$1.hsaco" || return
        done
    elif [[ $checker == */ocloc ]]; then
        LD_LIBRARY_PATH=$CILGPU_OCLOC/usr/lib/x86_64-linux-gnu \
            "$checker" compile -q -spirv_input -file "$1" -device skl -out_dir "$1.intel"
    elif [[ $1 == *.spv ]]; then
        spirv-val "$1"
    elif (($(stat -c %s "$1") > 2 << 20)); then
        echo "SKIP $(basename "$1"): ptxas takes minutes and gigabytes over so much PTX"
    else
        # Newer assemblers drop the oldest cards, and none takes PTX written for a newer one.
        local level=3
        (($(stat -c %s "$1") <= 512 << 10)) || level=0 # it still checks every instruction
        target=$(sed -n '/^\.target sm_/ { s/[^0-9]//g; p; q }' "$1")
        ptxas "-O$level" "-arch=sm_$((target > 90 ? target : 90))" -o /dev/null "$1"
    fi
}
export -f check_module

extension=$1 most=0 largest=1000G
case $1 in
    spv) checker=spirv-val ;;
    ptx) checker=ptxas ;;
    amd) checker=clang-22 extension=cl most=60 largest=64k ;;
    intel) checker=$CILGPU_OCLOC/usr/bin/ocloc extension=spv most=100 largest=32k ;;
esac
export checker

mapfile -d '' -n "$most" modules < <(find "$2" -name "*.$extension" -type f -size "-$largest" -exec md5sum --zero {} + |
    sort -z | uniq -z -w 32 | cut -z -c 35-)

if ((${#modules[@]} == 0)); then
    echo "FAIL no .$extension file was dumped"
    echo "0 passed, 1 failed, 0 skipped"
    exit 1
fi
if ! command -v "$checker" >/dev/null; then
    echo "skipped: $checker is not installed"
    echo "0 passed, 0 failed, ${#modules[@]} skipped"
    exit 77
fi

# shellcheck disable=SC2016 # expanded by the inner shell
printf '%s\0' "${modules[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'check_module "$1" 2>&1 || echo "FAIL $(basename "$1")"' - |
    awk -v total=${#modules[@]} '{ print } /^FAIL / { failed++ } /^SKIP / { skipped++ }
        END { printf "%d passed, %d failed, %d skipped\n", total - failed - skipped, failed, skipped; exit failed > 0 }'
