/* Scalar calls of the library's vector functions. Each goes through a function of its own, which
 * has variants for several lanes that LLVM's loop vectoriser is told of. All give the same bits. */
#include "codegen/llvm/lower.h"

#include <string.h>

/* A loop's widest type and the processor decide which variant it needs. */
enum { VARIANT_COUNT = 3, OPERAND_LIMIT = 2 };

/* The variant for one lane takes and gives scalars. */
static LLVMValueRef define_variant(Lowering *lowering, const char *name, IrMath math,
                                   LLVMTypeRef element, unsigned lanes)
{
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    LLVMBuilderRef builder = lowering->builder;
    unsigned count = ir_math_info[math].operand_count;
    LLVMTypeRef vector = LLVMVectorType(element, lanes), type = lanes > 1 ? vector : element;
    LLVMValueRef function = LLVMAddFunction(
        lowering->module, name, LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, count, false));
    for (size_t index = 0; index < sizeof attributes / sizeof *attributes; index++)
        lower_attribute(lowering, function, LLVMAttributeFunctionIndex, attributes[index], 0);

    LowerFrame caller = lowering->frame;
    LLVMBasicBlockRef resumed = LLVMGetInsertBlock(builder);
    lowering->frame = (LowerFrame){&(IrFunction){.lanes = lanes}, function};
    LLVMPositionBuilderAtEnd(builder, lower_add_block(lowering));
    LLVMValueRef operands[OPERAND_LIMIT];
    for (unsigned position = 0; position < count; position++)
        operands[position] =
            LLVMBuildBitCast(builder, LLVMGetParam(function, position), vector, "");
    LLVMValueRef result = lowering->target->library_math(lowering, math, operands);
    LLVMBuildRet(builder, LLVMBuildBitCast(builder, result, type, ""));
    lowering->frame = caller;
    LLVMPositionBuilderAtEnd(builder, resumed);

    /* Not internal, or a variant would be deleted before the vectoriser has called it. */
    LLVMSetVisibility(function, LLVMHiddenVisibility);
    return function;
}

LLVMValueRef lower_lane_math(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    Arena *arena = lowering->arena;
    LLVMTypeRef element = LLVMTypeOf(operands[0]);
    unsigned count = ir_math_info[math].operand_count;
    unsigned size_bytes = lower_is_single(operands[0]) ? sizeof(float) : sizeof(double);
    const char *name = arena_format(arena, "cilgpu_%s%u", ir_math_info[math].text, 8 * size_bytes);
    bool is_new = !LLVMGetNamedFunction(lowering->module, name);
    if (is_new)
        define_variant(lowering, name, math, element, 1);

    const char *variants = "";
    unsigned lanes = lowering->target->machine->vector_bytes / size_bytes;
    for (unsigned index = 0; index < VARIANT_COUNT && lanes > 1; index++, lanes /= 2) {
        const char *variant = arena_format(arena, "%s_%u", name, lanes);
        if (is_new)
            define_variant(lowering, variant, math, element, lanes);
        variants = arena_format(arena, "%s%s_ZGV_LLVM_N%u%.*s_%s(%s)", variants, index ? "," : "",
                                lanes, (int)count, "vv", name, variant);
    }
    static const char key[] = "vector-function-abi-variant";
    LLVMValueRef call = lower_pure_call(lowering, name, operands, count);
    LLVMAddCallSiteAttribute(
        call, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(lowering->context, key, strlen(key), variants, strlen(variants)));
    return call;
}
