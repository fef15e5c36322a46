#include "codegen/llvm/compile.h"

#include "codegen/llvm/opt_level.h"
#include "codegen/llvm/sandbox.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

typedef struct Compilation {
    const CompileTarget *target;
    CompileOutput output;
    CodegenImage *image;
    Diag *diag;
    CodegenOptLevel opt_level;
    bool llvm_complained;
    Arena arena;
    Lowering lowering;
    LLVMTargetMachineRef machine;
} Compilation;

/* Without a handler, LLVM prints its warnings and exits on an error. */
static void note_diagnostic(LLVMDiagnosticInfoRef info, void *state)
{
    Compilation *compilation = state;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError || compilation->llvm_complained)
        return;
    char *description = LLVMGetDiagInfoDescription(info);
    diag_fail(compilation->diag, DIAG_INTERNAL, NULL, "LLVM reports: %s", description);
    LLVMDisposeMessage(description);
    compilation->llvm_complained = true;
}

static bool fail_with(Compilation *compilation, const char *action, char *message)
{
    diag_fail(compilation->diag, DIAG_INTERNAL, NULL, "cannot %s: %s", action, message);
    LLVMDisposeMessage(message);
    return false;
}

static bool create_machine(Compilation *compilation)
{
    const CompileTarget *target = compilation->target;
    LLVMTargetRef architecture;
    char *message;
    if (LLVMGetTargetFromTriple(target->triple, &architecture, &message))
        return fail_with(compilation, "find the target", message);
    bool optimizes = compilation->opt_level == OPT_LEVEL_FULL ||
                     (compilation->opt_level == OPT_LEVEL_LIGHT && !target->is_virtual);
    LLVMCodeGenOptLevel level = optimizes ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
    compilation->machine =
        LLVMCreateTargetMachine(architecture, target->triple, target->processor, target->features,
                                level, LLVMRelocPIC, LLVMCodeModelDefault);
    return true;
}

static void create_module(Compilation *compilation)
{
    Lowering *lowering = &compilation->lowering;
    lowering->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(lowering->context, note_diagnostic, compilation);
    lowering->builder = LLVMCreateBuilderInContext(lowering->context);
    lowering->module = LLVMModuleCreateWithNameInContext("cilgpu", lowering->context);
    LLVMSetTarget(lowering->module, compilation->target->triple);

    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(compilation->machine);
    LLVMSetModuleDataLayout(lowering->module, layout);
    LLVMDisposeTargetData(layout);
}

/* LLVM's passes crash on a malformed module. */
static bool verify(Compilation *compilation)
{
    char *message;
    if (LLVMVerifyModule(compilation->lowering.module, LLVMReturnStatusAction, &message))
        return fail_with(compilation, "translate the kernel", message);
    LLVMDisposeMessage(message);
    return true;
}

static const char *passes_of(const Compilation *compilation)
{
    switch (compilation->opt_level) {
    case OPT_LEVEL_FULL:
        return compilation->target->passes;
    case OPT_LEVEL_LIGHT:
        return "always-inline,globaldce,function(lower-expect,early-cse,simplifycfg)";
    default:
        return "always-inline,globaldce";
    }
}

static bool optimize(Compilation *compilation)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(compilation->lowering.module, passes_of(compilation),
                                       compilation->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error && compilation->target->finish)
        compilation->target->finish(&compilation->lowering);
    return codegen_succeeded(error, "optimise the kernel", compilation->diag);
}

static bool keep(Compilation *compilation, const char *bytes, size_t size_bytes)
{
    if (compilation->llvm_complained)
        return false;
    uint8_t *copy = malloc(size_bytes + 1);
    if (!copy)
        return diag_fail(compilation->diag, DIAG_OUT_OF_MEMORY, NULL,
                         "out of memory for the compiled kernel");
    memcpy(copy, bytes, size_bytes);
    copy[size_bytes] = 0;
    *compilation->image = (CodegenImage){copy, size_bytes};
    return true;
}

static bool write_llvm_text(Compilation *compilation)
{
    char *text = LLVMPrintModuleToString(compilation->lowering.module);
    bool kept = keep(compilation, text, strlen(text));
    LLVMDisposeMessage(text);
    return kept;
}

static bool write_code(Compilation *compilation)
{
    LLVMCodeGenFileType type =
        compilation->output == COMPILE_OBJECT ? LLVMObjectFile : LLVMAssemblyFile;
    LLVMMemoryBufferRef code;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(compilation->machine, compilation->lowering.module,
                                            type, &message, &code))
        return fail_with(compilation, "generate code", message);
    bool kept = keep(compilation, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
    LLVMDisposeMemoryBuffer(code);
    return kept;
}

static bool translate(void *state)
{
    Compilation *compilation = state;
    return compilation->target->build(&compilation->lowering, compilation->diag) &&
           verify(compilation) && optimize(compilation) &&
           (compilation->output == COMPILE_LLVM_TEXT ? write_llvm_text(compilation)
                                                     : write_code(compilation));
}

static bool compile(void *state)
{
    Compilation *compilation = state;
    CodegenBudget budget = codegen_budget(compilation->lowering.source, &compilation->arena);
    compilation->opt_level = budget.opt_level;
    if (!codegen_start(budget.memory_bytes, compilation->diag) || !create_machine(compilation))
        return false;
    create_module(compilation);

    /* Protected again, so that running out of memory comes back here and frees LLVM's objects. */
    bool done = arena_protect(translate, compilation, compilation->diag);

    LLVMDisposeBuilder(compilation->lowering.builder);
    LLVMContextDispose(compilation->lowering.context); /* and its modules */
    LLVMDisposeTargetMachine(compilation->machine);
    return done;
}

bool codegen_compile(const CompileTarget *target, CompileOutput output, const IrModule *module,
                     const CodegenOptions *options, CodegenImage *image, Diag *diag)
{
    Compilation compilation = {.target = target, .output = output, .image = image, .diag = diag};
    compilation.lowering = (Lowering){.source = module,
                                      .options = options,
                                      .target = &target->lower,
                                      .arena = &compilation.arena};
    bool done = codegen_sandbox(compile, &compilation, diag);
    arena_release(&compilation.arena);
    return done;
}

LLVMValueRef codegen_begin_entry(Lowering *lowering, LLVMTypeRef *arguments, unsigned count)
{
    LLVMTypeRef type = LLVMFunctionType(lower_type(lowering, IR_VOID), arguments, count, false);
    LLVMValueRef entry = LLVMAddFunction(lowering->module, CODEGEN_ENTRY, type);
    lower_attribute(lowering, entry, LLVMAttributeFunctionIndex, "nounwind", 0);
    lowering->frame = (LowerFrame){.function = entry};
    LLVMPositionBuilderAtEnd(lowering->builder, lower_add_block(lowering));
    return entry;
}
