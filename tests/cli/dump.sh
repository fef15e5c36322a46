#!/usr/bin/env bash
source "$(dirname "$0")/fixtures.sh"

# The source lines in the headings of a dump.
lines_of() {
    cilgpu dump "$@" --emit il | sed -n 's|^// .*(Kernels.cs:\([0-9]*\))$|\1|p' | sort -n
}

line_of() {
    grep -nF -- "$1" "$sources/Kernels.cs" | cut -d: -f1
}

finds_every_kernel_and_no_other() {
    local expected
    expected=$(line_of '// kernel')
    [[ ! -e $1.mdb ]] || expected=$(grep -vx "$(line_of ', Step)')" <<<"$expected")
    diff <(echo "$expected") <(lines_of "$1")
}

# selects METHOD TEXT...: the name gives the kernels on the lines that hold each TEXT.
selects() {
    local text
    diff <(for text in "${@:2}"; do line_of "$text"; done) <(lines_of Release.dll "$1")
}

selects_a_lambda_by_its_own_name() {
    local name
    name=$(cilgpu dump Release.dll Twice --emit il | sed -n 's|^// \([^ ]*\) .*|\1|p' | tail -n 1)
    selects "$name" 'data[i] += 2'
}

refuses_names() {
    fails_once "Release.dll has no method Nowhere" cilgpu dump Release.dll Nowhere
    fails_once "has no method ouble" cilgpu dump Release.dll ouble
    fails_once "Fixtures.Simple.Square is no kernel" cilgpu dump Release.dll Square
    expect 1 "Double is ambiguous" cilgpu dump Release.dll Double
    expect 1 "  Fixtures.Indirect.Double" cilgpu dump Release.dll Double
    fails_once "passes no lambda to a loop" cilgpu dump Library.dll
}

emits_each_format() {
    local kernel=(dump Release.dll Simple.Double)
    expect 0 ".entry cilgpu_kernel" cilgpu "${kernel[@]}"
    expect 0 ".target sm_90" cilgpu "${kernel[@]}" --arch sm_90
    expect 0 'target triple = "nvptx64' cilgpu "${kernel[@]}" --emit llvm
    expect 0 "fmul" cilgpu "${kernel[@]}" --emit=ir
    expect 0 "cilgpu_kernel:" cilgpu "${kernel[@]}" --emit asm
    expect 0 "ldc.r4 2" cilgpu "${kernel[@]}" --emit il
    expect 0 "System.Int32 Fixtures.Simple.Square(System.Int32)" cilgpu dump Release.dll Square --emit il
    cilgpu "${kernel[@]}" --emit opencl -o kernel.cl
    grep -qF "__kernel void cilgpu_kernel(" kernel.cl
    cilgpu "${kernel[@]}" --emit spirv -o "noyau é.spv"
    spirv-val "noyau é.spv"
    cilgpu "${kernel[@]}" --emit spirv | cmp - "noyau é.spv"
    fails_once "sm_11 is not a supported architecture" cilgpu dump Release.dll --arch sm_11
}

runs_none_of_the_assembly() {
    cilgpu dump Debug.dll >output 2>errors
    [[ ! -s errors && $(<output) != *"the assembly ran"* ]]
    [[ $(grep -c '\.entry' output) == $(lines_of Debug.dll | wc -l) ]]
}

writes_a_file_for_each_kernel() {
    expect 1 "give a folder" cilgpu dump Release.dll Twice --emit spirv -o both.spv
    [[ ! -e both.spv ]]
    cilgpu dump Release.dll --emit spirv -o kernels/ >listed
    diff <(sort listed) <(printf '%s\n' kernels/*)
    [[ $(wc -l <listed) == $(lines_of Release.dll | wc -l) ]]
    xargs -n 1 spirv-val <listed
}

loses_no_file() {
    echo precious >old.ptx
    expect 1 "error CG1001" cilgpu dump Mixed.dll Boxes -o old.ptx
    [[ $(<old.ptx) == precious ]]
    cp Release.dll copy
    fails_once "will not write over" cilgpu dump Release.dll Twice -o ./Release.dll
    cmp Release.dll copy
    fails_once "cannot write absent/k.ptx" cilgpu dump Release.dll Twice -o absent/k.ptx
    fails_once "No space left" cilgpu dump Release.dll Twice -o /dev/full
}

dumps_the_rest_beside_a_refusal() {
    expect 1 ".entry cilgpu_kernel" cilgpu dump Mixed.dll
    expect 1 "CILGPU_DUMP" cilgpu dump Mixed.dll Filter
    expect 0 "<System.Single>" cilgpu dump Mixed.dll Undecided.Copy
}

compiles_grouped_kernels() {
    expect 0 ".reqntid 256" cilgpu dump Groups.dll Totals
    expect 0 "shfl.sync.idx" cilgpu dump Groups.dll Totals
    expect 0 "bar.sync" cilgpu dump Groups.dll Transpose
    expect 0 "st.shared" cilgpu dump Groups.dll Transpose
    expect 0 "// Phase 1" cilgpu dump Groups.dll Transpose --emit asm
    expect 0 "barrier" cilgpu dump Groups.dll Sized --emit ir
    expect 1 "CG2001: The length of a shared array depends on" cilgpu dump Groups.dll Sized
    local method
    for method in Totals Transpose; do
        cilgpu dump Groups.dll "$method" --emit spirv -o "$method.spv"
        spirv-val "$method.spv"
        # The suite assembles what is in that folder.
        cilgpu dump Groups.dll "$method" -o "${CILGPU_DUMP:-.}/"
    done
}

compiles_the_code_inside_other_loops() {
    expect 0 12345 cilgpu dump Loops.dll Grid --emit ir
    expect 0 "ldc.i4 12345" cilgpu dump Loops.dll Grid --emit il
    expect 0 54321 cilgpu dump Loops.dll Explicit --emit ir
    expect 0 fadd cilgpu dump Loops.dll Total --emit ir
}

check_on_both finds_every_kernel_and_no_other Release.dll
check_on_both finds_every_kernel_and_no_other Debug.dll
check_on_both selects Fixtures.Simple.Double 'input[i] * 2'
check_on_both selects Indirect::Double 'data[i] *= 2'
check_on_both selects Twice 'data[i] += 1)' 'data[i] += 2'
check_on_both selects Größe 'données[i] = 3'
check_on_both selects Cached 'table[i] = 4'
check_on_both selects Group '0, 8, Fill'
check_on_both selects Fill '0, 8, Fill'
check_on_both selects Later 'values[i] = 15'
check_on_both selects Unused 'table[i] = 6'
check_on_both selects Unpassed 'data[i] = 7'
check_on_dotnet in_fresh_copy selects dotnet WithLocalFunction.Step ', Step)'
check_on_both selects_a_lambda_by_its_own_name
check_on_both refuses_names
check_on_both emits_each_format
check_on_both runs_none_of_the_assembly
check_on_both writes_a_file_for_each_kernel
check_on_both loses_no_file
check_on_both dumps_the_rest_beside_a_refusal
check_on_both compiles_the_code_inside_other_loops
check_on_both compiles_grouped_kernels
finish
