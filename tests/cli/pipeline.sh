#!/usr/bin/env bash
# The command and a run share one pipeline.
source "$(dirname "$0")/fixtures.sh"
source "$sources/../runner/hosts.sh"
source "$sources/../runner/cuda.sh"

# run_kernel HOST BACKEND METHOD: dumps into the new folder "ran".
run_kernel() {
    cd "$(mktemp -d "$PWD/XXXXXX")"
    program=$build/tests/cli/runs-$1/Runs.exe
    use_simulator "$build"
    CILGPU_CACHE_DIR='' CILGPU_DUMP=ran run_on_host "$1" "$program" "$2" "$3"
}

# shows_what_a_card_gets HOST METHOD CAPABILITY TEXT: both have TEXT, which shows that the pass ran.
shows_what_a_card_gets() {
    PTXSIM_SM=$3 run_kernel "$1" Cuda "$2"
    cilgpu dump "$program" "$2" --no-checks --arch "sm_$3" | tail -n +2 | diff - ran/*.ptx
    grep -F "$4" ran/*.ptx
}

# The PTX that a run on another device leaves is a card's too.
shows_what_the_cpu_gets() {
    run_kernel "$1" Cpu Divide
    cilgpu dump "$program" Divide --no-checks --emit asm | tail -n +2 | diff - ran/*.s
    cilgpu dump "$program" Divide --no-checks --arch sm_90 | tail -n +2 | diff - ran/*.ptx
}

# shows_the_same_stage HOST PASS
shows_the_same_stage() {
    CILGPU_DUMP_AFTER=$2 PTXSIM_SM=90 run_kernel "$1" Cuda Divide
    cilgpu dump "$program" Divide --no-checks --after "$2" >printed
    [[ $(head -n 1 printed) == "; "*" after $2" ]]
    tail -n +2 printed | diff - ran/*-"$2".ir
}

shows_every_stage() {
    local pass
    cilgpu dump Groups.dll Transpose --emit asm --after all >printed
    for pass in gvn dce promote_slots_once assign_spaces optimize cut_phases legalise vectorise; do
        grep -q "^; .* after $pass$" printed
    done
    cilgpu dump Release.dll Simple.Double --after optimize -o stages/ | grep -E '\.00001\.optimize\.ir$'
    fails_once "no pass named 'nothing'" cilgpu dump Release.dll Simple.Double --after nothing
}

keeps_the_checks_unless_asked() {
    cilgpu dump Release.dll Simple.Double --after legalise | grep ' check\['
    cilgpu dump Release.dll Simple.Double --after legalise --no-checks >printed
    [[ $(grep -c fmul printed) == 1 && $(grep -c ' check\[' printed) == 0 ]]
}

# joins_kernels ASSEMBLY: some have variables of the same names.
joins_kernels() {
    mkdir joined
    cilgpu dump "$1" --arch sm_90 -o joined/all.ptx || [[ $1 == Groups.dll ]] # where one is unknown
    [[ $(grep -c '^\.version' joined/all.ptx) == 1 ]]
    grep -F '.entry cilgpu_kernel(' joined/all.ptx
    grep -F '.entry cilgpu_kernel_2(' joined/all.ptx
    [[ -z $(grep -E '\.entry|^\.const' joined/all.ptx | sed 's/_[0-9]*\[.*//' | sort | uniq -d) ]]
    # The suite assembles what is in that folder.
    cp joined/all.ptx "${CILGPU_DUMP:-.}/$(basename "$PWD").ptx"
}

check shows_what_a_card_gets mono Divide 90 mul.hi.s32
check shows_what_a_card_gets mono Scale 90 .v4.
check shows_what_a_card_gets mono Publish 90 fence
check shows_what_a_card_gets mono Lock 61 st.volatile.shared
check shows_what_a_card_gets mono Mirror 90 st.shared
check_on_dotnet shows_what_a_card_gets dotnet Divide 75 mul.hi.s32
check_on_dotnet shows_what_a_card_gets dotnet Lock 61 st.volatile.shared
check shows_what_the_cpu_gets mono
check shows_the_same_stage mono optimize
check shows_the_same_stage mono use_reciprocals
check_on_both shows_every_stage
check_on_both keeps_the_checks_unless_asked
check_on_both joins_kernels Release.dll
check_on_both joins_kernels Groups.dll
check in_fresh_copy joins_kernels runs-mono Runs.exe
finish
