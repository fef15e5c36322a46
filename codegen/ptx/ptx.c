/* PTX, for the cards that LLVM knows. */
#include "codegen/ptx/ptx.h"
#include "codegen/llvm/compile.h"
#include "codegen/targets.h"

#include <stdio.h>
#include <string.h>

static const uint32_t architectures[] = {60, 61, 62, 70,  72,  75,  80,  86,  87,
                                         88, 89, 90, 100, 101, 103, 110, 120, 121};
enum { ARCHITECTURE_COUNT = sizeof architectures / sizeof *architectures };

enum { POPULAR_CALL_COUNT = 1000 };

static bool build(Lowering *lowering, Diag *diag)
{
    lower_functions(lowering);
    ptx_build_entry(lowering);
    ptx_add_lines(lowering);
    return libclc_link(lowering, diag);
}

/* At each call of an internal function, LLVM goes through all its other calls. */
static void export_popular_functions(const Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        if (lower_use_count(function) > POPULAR_CALL_COUNT)
            LLVMSetLinkage(function, LLVMExternalLinkage);
}

static void number_symbol(const Lowering *lowering, LLVMValueRef symbol)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(symbol, &length);
    name = arena_format(lowering->arena, "%.*s_%u", (int)length, name,
                        lowering->options->symbol_suffix);
    if (!LLVMIsDeclaration(symbol) || LLVMIsAGlobalVariable(symbol))
        LLVMSetValueName2(symbol, name, strlen(name));
}

/* The only other variables are libclc's constant tables, which kernels can share. */
static void number_symbols(const Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        number_symbol(lowering, function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(lowering->module); global;
         global = LLVMGetNextGlobal(global))
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == PTX_SHARED_SPACE)
            number_symbol(lowering, global);
}

static void finish(const Lowering *lowering)
{
    export_popular_functions(lowering);
    Lowering own = *lowering;
    if (!lowering->options->fast_math)
        ptx_keep_nans(&own);
    if (lowering->options->symbol_suffix)
        number_symbols(lowering);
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
        .lower = {PTX_GLOBAL_SPACE, PTX_LOCAL_SPACE, "device", .library_math = ptx_math,
                  .group = ptx_group, .shared_space = PTX_SHARED_SPACE, .add_float = ptx_add_float,
                  .float_extreme = ptx_float_extreme,
                  .private_memory = codegen_ptx_frame_bytes(module) ? ptx_use_frame : NULL},
        .triple = "nvptx64-nvidia-cuda",
        .processor = processor,
        /* Warp operations came with PTX 6.0, which is newer than the first targets. */
        .features = options->sm < 70 ? "+ptx60" : "",
        /* The last pass finds the buffers that are only read, through moving pointers too. */
        .passes = COMPILE_PASSES("infer-alignment,loop-unroll<O3>," COMPILE_COMBINE
                                 ",load-store-vectorizer") ",cgscc(function-attrs)",
        .finish = finish,
        .build = build,
        .is_virtual = true,
    };
    return codegen_compile(&target, output, module, options, image, diag);
}

bool ptx_write_assembly(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                        Diag *diag)
{
    return compile_for_cuda(COMPILE_ASSEMBLY, module, options, image, diag);
}

bool ptx_write_llvm(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                    Diag *diag)
{
    return compile_for_cuda(COMPILE_LLVM_TEXT, module, options, image, diag);
}
