#include "codegen/libclc.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

/* A function called from more places than this stays a function. */
enum { INLINED_CALL_LIMIT = 8 };

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "libclc_bitcode: .incbin \"" CILGPU_LIBCLC_BITCODE "\"\n"
        "libclc_bitcode_end:\n"
        ".popsection");
extern const char libclc_bitcode[] __attribute__((visibility("hidden")));
extern const char libclc_bitcode_end[] __attribute__((visibility("hidden")));

static bool is_single(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMFloatTypeKind;
}

static LLVMValueRef call(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    const IrMathInfo *info = &ir_math_info[math];
    const char *name = arena_format(lowering->arena, "_Z%zu%s%.*s", strlen(info->text), info->text,
                                    info->operand_count, is_single(operands[0]) ? "ff" : "dd");
    return lower_pure_call(lowering, name, operands, info->operand_count);
}

LLVMValueRef libclc_call(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    /* libclc's fmod of floats is wrong for subnormals. That of doubles is exact. */
    if (math == IR_MATH_FMOD && is_single(operands[0]))
        return lower_in_double(lowering, math, operands);
    return call(lowering, math, operands);
}

static bool is_library_function(LLVMValueRef function)
{
    size_t length;
    return strncmp(LLVMGetValueName2(function, &length), "_Z", 2) == 0;
}

static bool calls_library(const Lowering *lowering)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function))
        if (is_library_function(function))
            return true;
    return false;
}

/* Reads no function's body, and marks each to be linked only if it is called. */
static LLVMModuleRef open_library(const Lowering *lowering)
{
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        libclc_bitcode, (uintptr_t)libclc_bitcode_end - (uintptr_t)libclc_bitcode, "libclc", false);
    LLVMModuleRef library;
    if (LLVMGetBitcodeModuleInContext2(lowering->context, bitcode, &library)) {
        LLVMDisposeMemoryBuffer(bitcode);
        return NULL;
    }
    LLVMSetTarget(library, LLVMGetTarget(lowering->module));
    for (LLVMValueRef function = LLVMGetFirstFunction(library); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    return library;
}

static bool has_few_calls(LLVMValueRef function)
{
    int count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        count++;
    return count <= INLINED_CALL_LIMIT;
}

static void adopt_definitions(const Lowering *lowering)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(lowering->module); global;
         global = LLVMGetNextGlobal(global))
        LLVMSetLinkage(global, LLVMInternalLinkage);

    for (LLVMValueRef function = LLVMGetFirstFunction(lowering->module); function;
         function = LLVMGetNextFunction(function)) {
        if (!is_library_function(function))
            continue;
        LLVMSetLinkage(function, LLVMInternalLinkage);
        if (has_few_calls(function))
            lower_attribute(lowering, function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
}

bool libclc_link(Lowering *lowering, Diag *diag)
{
    if (!calls_library(lowering))
        return true;
    LLVMModuleRef library = open_library(lowering);
    if (!library || LLVMLinkModules2(lowering->module, library))
        return diag_fail(diag, DIAG_INTERNAL, NULL, "cannot link the math library for CUDA");
    adopt_definitions(lowering);
    return true;
}
