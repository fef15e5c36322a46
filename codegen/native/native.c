/* Code for this machine's processor: one call runs a range of iterations. */
#include "codegen/native/native.h"
#include "codegen/llvm/compile.h"
#include "codegen/native/host_cpu.h"
#include "codegen/targets.h"
#include "ir/analysis/cfg.h"
#include "ir/os/system.h"

enum {
    ENTRY_FIRST,
    ENTRY_COUNT,
    ENTRY_FAULT_RECORD,
    ENTRY_BLOCK,
    ENTRY_LAUNCH_COUNT,
    ENTRY_ARGUMENT_COUNT
};

enum { SMALL_OPERATION_COUNT = 300 };

static LLVMValueRef *read_arguments(Lowering *lowering, LLVMValueRef entry)
{
    uint32_t count = lowering->source->parameters.count;
    LLVMValueRef *arguments =
        ARENA_NEW(lowering->arena, LLVMValueRef, LOWER_FIRST_PARAMETER + count + 2);
    arguments[LOWER_ITERATION] =
        LLVMBuildTrunc(lowering->builder, LLVMGetParam(entry, ENTRY_FIRST),
                       lower_type(lowering, lowering->source->index_type), "");
    arguments[LOWER_FAULT_RECORD] = LLVMGetParam(entry, ENTRY_FAULT_RECORD);
    arguments[LOWER_FIRST_PARAMETER + count] = LLVMGetParam(entry, ENTRY_COUNT);
    arguments[LOWER_FIRST_PARAMETER + count + 1] = LLVMGetParam(entry, ENTRY_LAUNCH_COUNT);
    for (uint32_t index = 0; index < count; index++) {
        LLVMValueRef address = lower_offset(lowering, LLVMGetParam(entry, ENTRY_BLOCK),
                                            (int64_t)sizeof(uint64_t) * index);
        LLVMValueRef word =
            LLVMBuildLoad2(lowering->builder, lower_word_type(lowering, index), address, "");
        arguments[LOWER_FIRST_PARAMETER + index] = lower_parameter(lowering, index, word);
    }
    return arguments;
}

static void build_entry(Lowering *lowering)
{
    LLVMTypeRef word = lower_type(lowering, IR_I64), pointer = lower_type(lowering, IR_POINTER);
    LLVMValueRef entry = codegen_begin_entry(
        lowering, (LLVMTypeRef[]){word, word, pointer, pointer, word}, ENTRY_ARGUMENT_COUNT);
    lower_call(lowering, 0, read_arguments(lowering, entry));
    /* Stores that bypass the cache are not ordered by the locks that end the launch. */
    if (lowering->streams && processor_host()->is_x86)
        lower_intrinsic(lowering, "llvm.x86.sse.sfence", NULL, 0, NULL, 0);
    LLVMBuildRetVoid(lowering->builder);
}

/* A large frame must not step over the stack's guard page. */
static void probe_stacks(const Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            lower_text_attribute(lowering, function, "probe-stack", "inline-asm");
}

static bool build(Lowering *lowering, Diag *diag)
{
    (void)diag;
    lower_functions(lowering);
    codegen_skip_in_searches(lowering);
    build_entry(lowering);
    if (!OS_PROBES_STACK_BY_CALL)
        probe_stacks(lowering);
    return true;
}

static void finish(const Lowering *lowering)
{
    if (!lowering->target->machine->has_masks)
        codegen_widen_masks(lowering);
    codegen_cut_long_blocks(lowering);
}

static bool has_loop(void *state, Arena *arena)
{
    const IrModule *module = state;
    for (uint32_t index = 1; index < module->functions.count; index++)
        if (ir_has_loop(module->functions.items[index], arena))
            return true;
    return false;
}

/* Scalar code is left to LLVM, which can vectorise a kernel's own loops or unroll the range's. */
static const char *scalar_passes(const IrModule *module, Diag *diag)
{
    if (arena_lend(has_loop, (void *)module, diag))
        return COMPILE_PASSES("loop-vectorize," COMPILE_COMBINE ",simplifycfg,div-rem-pairs");
    /* Without threading, a check that fails rejoins the range, which then tests it again. */
    if (ir_operation_count(module) < SMALL_OPERATION_COUNT)
        return COMPILE_PASSES("jump-threading,loop-unroll<O2>," COMPILE_COMBINE ",div-rem-pairs");
    return COMPILE_PASSES("loop-unroll<O2>," COMPILE_COMBINE ",div-rem-pairs");
}

IrSimdOptions native_simd_options(const CodegenOptions *options)
{
    IrSimdMachine machine = processor_host()->machine;
    machine.regroups_floats = options->fast_math;
    return (IrSimdOptions){machine, options->lanes, options->distinct, options->few_iterations};
}

static bool compile_for_host(CompileOutput output, const IrModule *module,
                             const CodegenOptions *options, CodegenImage *image, Diag *diag)
{
    const Processor *host = processor_host();
    bool is_scalar = module->functions.items[1]->lanes <= 1;
    CompileTarget target = {
        .lower = {.atomic_scope = "", .machine = &host->machine, .library_math = libm_call},
        .triple = host->triple,
        .processor = host->name,
        .finish = finish,
        .features = is_scalar ? host->scalar_features : host->features,
        .passes = is_scalar ? scalar_passes(module, diag) : COMPILE_PASSES("div-rem-pairs"),
        .build = build,
    };
    return codegen_compile(&target, output, module, options, image, diag);
}

bool codegen_candidate_lanes(const IrModule *module, const CodegenOptions *options, uint32_t *lanes,
                             Diag *diag)
{
    IrSimdOptions simd = native_simd_options(options);
    return ir_simd_find_candidate(module, &simd, lanes, diag);
}

bool codegen_estimate(const IrModule *module, const CodegenOptions *options, double *cost,
                      Diag *diag)
{
    IrSimdOptions simd = native_simd_options(options);
    simd.distinct = true;
    return ir_simd_estimate(module, &simd, cost, diag);
}

uint64_t codegen_spill_bytes(const IrModule *module)
{
    enum { USUAL_OPERATIONS = 8192 };
    uint64_t count = ir_operation_count(module);
    return count > USUAL_OPERATIONS ? count * sizeof(uint64_t) : 0;
}

bool native_write_object(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                         Diag *diag)
{
    return compile_for_host(COMPILE_OBJECT, module, options, image, diag);
}

bool native_write_assembly(const IrModule *module, const CodegenOptions *options,
                           CodegenImage *image, Diag *diag)
{
    return compile_for_host(COMPILE_ASSEMBLY, module, options, image, diag);
}
