/* Lowers math for PTX to calls of libclc, and links the functions that were called from its
 * bitcode, which the engine embeds. */
#include "codegen/ptx/ptx.h"

#include "ir/os/system.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

/* A function called from more places than this stays a function. */
enum { INLINED_CALL_LIMIT = 8 };

__asm__(".pushsection " OS_READ_ONLY_SECTION "\n"
        ".balign 8\n"
        "libclc_bitcode: .incbin \"" CILGPU_LIBCLC_BITCODE "\"\n"
        "libclc_bitcode_end:\n"
        ".popsection");
extern const char libclc_bitcode[] __attribute__((visibility("hidden")));
extern const char libclc_bitcode_end[] __attribute__((visibility("hidden")));

static LLVMValueRef call(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    const IrMathInfo *info = &ir_math_info[math];
    const char *name =
        arena_format(lowering->arena, "_Z%zu%s%.*s", strlen(info->text), info->text,
                     info->operand_count, lower_is_single(operands[0]) ? "ff" : "dd");
    return lower_pure_call(lowering, name, operands, info->operand_count);
}

/* Clamps to a greatest magnitude, and lets NaN through. */
static LLVMValueRef clamp_magnitude(Lowering *lowering, LLVMValueRef real, double limit)
{
    LLVMValueRef magnitude = lower_simple_intrinsic(lowering, "llvm.fabs", &real, 1);
    LLVMValueRef clamped =
        lower_simple_intrinsic(lowering, "llvm.copysign",
                               (LLVMValueRef[]){lower_real_like(lowering, limit, real), real}, 2);
    return LLVMBuildSelect(lowering->builder,
                           lower_compare_real(lowering, LLVMRealOGT, magnitude, limit), clamped,
                           real, "");
}

/* Clamps the argument first, because libclc indexes a table by its integer part unchecked. */
static LLVMValueRef hyperbolic_of_double(Lowering *lowering, IrMath math, LLVMValueRef real)
{
    LLVMValueRef is_nan = lower_compare_real(lowering, LLVMRealUNO, real, 0);
    LLVMValueRef argument =
        LLVMBuildSelect(lowering->builder, is_nan, LLVMConstNull(LLVMTypeOf(real)),
                        clamp_magnitude(lowering, real, 1000), "");
    return LLVMBuildSelect(lowering->builder, is_nan, real, call(lowering, math, &argument), "");
}

static LLVMValueRef call_double(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    switch (math) {
    case IR_MATH_SIN:
    case IR_MATH_TAN:
    case IR_MATH_ASIN:
    case IR_MATH_ATAN: /* libclc loses the sign of zero */
        return LLVMBuildSelect(lowering->builder,
                               lower_compare_real(lowering, LLVMRealOEQ, operands[0], 0),
                               operands[0], call(lowering, math, operands), "");
    case IR_MATH_SINH:
    case IR_MATH_COSH:
        return hyperbolic_of_double(lowering, math, operands[0]);
    case IR_MATH_POW: /* past 2^63 the result no longer changes, but libclc's does */
        return call(lowering, math,
                    (LLVMValueRef[]){operands[0], clamp_magnitude(lowering, operands[1], 0x1p63)});
    default:
        return call(lowering, math, operands);
    }
}

LLVMValueRef libclc_call(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    if (!lower_is_single(operands[0]))
        return call_double(lowering, math, operands);
    if (math == IR_MATH_FMOD) /* wrong for subnormals; that of doubles is exact */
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
        if (lower_use_count(function) <= INLINED_CALL_LIMIT)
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
