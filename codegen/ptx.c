/* PTX: one thread for each iteration. */
#include "codegen/compile.h"
#include "codegen/libclc.h"

#include <stdio.h>

enum { GLOBAL_SPACE = 1, LOCAL_SPACE = 5 };
enum { ENTRY_FIRST, ENTRY_COUNT, ENTRY_FAULT_RECORD, ENTRY_FIRST_PARAMETER };

static const uint32_t architectures[] = {60, 61, 62, 70,  72,  75,  80,  86,  87,
                                         88, 89, 90, 100, 101, 103, 110, 120, 121};
enum { ARCHITECTURE_COUNT = sizeof architectures / sizeof *architectures };

static LLVMValueRef read_register(Lowering *lowering, const char *name, LLVMTypeRef type)
{
    const char *intrinsic = arena_format(lowering->arena, "llvm.nvvm.read.ptx.sreg.%s.x", name);
    LLVMValueRef value = lower_intrinsic(lowering, intrinsic, NULL, 0, NULL, 0);
    return LLVMBuildZExt(lowering->builder, value, type, "");
}

/* Leaves the builder where only the threads that have an iteration arrive. */
static LLVMValueRef find_iteration(Lowering *lowering, LLVMValueRef entry, LLVMBasicBlockRef done)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = lower_type(lowering, lowering->source->index_type);
    LLVMValueRef block = read_register(lowering, "ctaid", type);
    LLVMValueRef start = LLVMBuildMul(builder, block, read_register(lowering, "ntid", type), "");
    LLVMValueRef thread = LLVMBuildAdd(builder, start, read_register(lowering, "tid", type), "");
    LLVMValueRef count = LLVMBuildTrunc(builder, LLVMGetParam(entry, ENTRY_COUNT), type, "");
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntULT, thread, count, ""), done);

    LLVMValueRef first = LLVMBuildTrunc(builder, LLVMGetParam(entry, ENTRY_FIRST), type, "");
    return LLVMBuildAdd(builder, first, thread, "");
}

static LLVMValueRef begin_entry(Lowering *lowering)
{
    uint32_t count = lowering->source->parameters.count;
    LLVMTypeRef *types = ARENA_NEW(lowering->arena, LLVMTypeRef, ENTRY_FIRST_PARAMETER + count);
    types[ENTRY_FIRST] = types[ENTRY_COUNT] = lower_type(lowering, IR_I64);
    types[ENTRY_FAULT_RECORD] = lower_type(lowering, IR_POINTER);
    for (uint32_t index = 0; index < count; index++)
        types[ENTRY_FIRST_PARAMETER + index] = lower_word_type(lowering, index);

    LLVMValueRef entry = codegen_begin_entry(lowering, types, ENTRY_FIRST_PARAMETER + count);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    for (uint32_t index = 0; lowering->options->aligned && index < count; index++)
        if (lowering->source->parameters.items[index].kind == IR_PARAMETER_BUFFER)
            lower_attribute(lowering, entry, 1 + ENTRY_FIRST_PARAMETER + index, "align",
                            CODEGEN_ALIGNMENT);
    return entry;
}

static bool build(Lowering *lowering, Diag *diag)
{
    lower_functions(lowering);

    uint32_t count = lowering->source->parameters.count;
    LLVMValueRef entry = begin_entry(lowering);
    LLVMBasicBlockRef done = lower_add_block(lowering);
    LLVMValueRef *arguments =
        ARENA_NEW(lowering->arena, LLVMValueRef, LOWER_FIRST_PARAMETER + count);
    arguments[LOWER_ITERATION] = find_iteration(lowering, entry, done);
    arguments[LOWER_FAULT_RECORD] = LLVMGetParam(entry, ENTRY_FAULT_RECORD);
    for (uint32_t index = 0; index < count; index++)
        arguments[LOWER_FIRST_PARAMETER + index] =
            lower_parameter(lowering, index, LLVMGetParam(entry, ENTRY_FIRST_PARAMETER + index));
    lower_call(lowering, 0, arguments);
    LLVMBuildBr(lowering->builder, done);
    LLVMPositionBuilderAtEnd(lowering->builder, done);
    LLVMBuildRetVoid(lowering->builder);

    return libclc_link(lowering, diag);
}

/* LLVM would print a warning for an unknown one, and carry on. */
static bool check_architecture(uint32_t sm, Diag *diag)
{
    char known[ARCHITECTURE_COUNT * sizeof ", sm_000"];
    int length = 0;
    for (size_t index = 0; index < ARCHITECTURE_COUNT; index++) {
        if (architectures[index] == sm)
            return true;
        length += snprintf(known + length, sizeof known - length, "%ssm_%u", index ? ", " : "",
                           architectures[index]);
    }
    return diag_fail(diag, DIAG_ARGUMENT, NULL,
                     "sm_%u is not a supported architecture; use one of %s", sm, known);
}

uint32_t codegen_nearest_sm(uint32_t sm)
{
    uint32_t nearest = 0;
    for (size_t index = 0; index < ARCHITECTURE_COUNT && architectures[index] <= sm; index++)
        nearest = architectures[index];
    return nearest;
}

static bool compile_for_cuda(CompileOutput output, const IrModule *module,
                             const CodegenOptions *options, CodegenImage *image, Diag *diag)
{
    if (!check_architecture(options->sm, diag))
        return false;
    char processor[sizeof "sm_4294967295"];
    (void)snprintf(processor, sizeof processor, "sm_%u", options->sm);

    CompileTarget target = {
        .lower = {GLOBAL_SPACE, LOCAL_SPACE, "device", .library_math = libclc_call},
        .triple = "nvptx64-nvidia-cuda",
        .processor = processor,
        .features = "",
        .passes = COMPILE_PASSES("infer-alignment,loop-unroll<O2>," COMPILE_COMBINE),
        .build = build,
    };
    return codegen_compile(&target, output, module, options, image, diag);
}

bool codegen_ptx(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                 Diag *diag)
{
    return compile_for_cuda(COMPILE_ASSEMBLY, module, options, image, diag);
}

bool codegen_llvm(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                  Diag *diag)
{
    return compile_for_cuda(COMPILE_LLVM_TEXT, module, options, image, diag);
}
