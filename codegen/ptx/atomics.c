/* The card's atomic addition of floats in global memory flushes subnormals to zero. That cannot
 * show if the addend is large: a subnormal is then below half of its last digit, and no sum with it
 * is subnormal. Any other addend takes a compare-and-exchange loop. */
#include "codegen/ptx/ptx.h"

#define FUNCTION_NAME "cilgpu_add_float"
#define LEAST_SAFE_ADDEND 0x1p-100

enum { ADD_TARGET, ADD_ADDEND, ADD_ARGUMENT_COUNT };

/* Writes nothing if the sum is what was there, so that adding zero never contends. */
static void add_by_exchange(Lowering *lowering, LLVMValueRef target, LLVMValueRef addend)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef again = lower_add_block(lowering), done = lower_add_block(lowering);
    LLVMBuildBr(builder, again);

    LLVMPositionBuilderAtEnd(builder, again);
    LLVMValueRef seen = LLVMBuildLoad2(builder, lower_type(lowering, IR_I32), target, "");
    LLVMSetVolatile(seen, true);
    LLVMValueRef old = LLVMBuildBitCast(builder, seen, LLVMTypeOf(addend), "");
    LLVMValueRef sum =
        LLVMBuildBitCast(builder, LLVMBuildFAdd(builder, old, addend, ""), LLVMTypeOf(seen), "");
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntNE, sum, seen, ""), done);
    LLVMValueRef outcome = lower_compare_exchange(lowering, target, seen, sum);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, outcome, 1, ""), done, again);

    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRet(builder, old);
}

static LLVMValueRef define_addition(Lowering lowering)
{
    LLVMTypeRef arguments[] = {lower_type(&lowering, IR_POINTER), lower_type(&lowering, IR_F32)};
    LLVMValueRef function = ptx_begin_inlined(
        &lowering, FUNCTION_NAME,
        LLVMFunctionType(arguments[ADD_ADDEND], arguments, ADD_ARGUMENT_COUNT, false));
    LLVMValueRef target = LLVMGetParam(function, ADD_TARGET),
                 addend = LLVMGetParam(function, ADD_ADDEND);
    LLVMBasicBlockRef small = lower_add_block(&lowering);
    LLVMValueRef magnitude = lower_simple_intrinsic(&lowering, "llvm.fabs", &addend, 1);
    lower_expect(&lowering,
                 lower_compare_real(&lowering, LLVMRealUGE, magnitude, LEAST_SAFE_ADDEND), small);
    LLVMBuildRet(lowering.builder, lower_plain_atomic(&lowering, IR_ATOMIC_FADD, target, addend));

    LLVMPositionBuilderAtEnd(lowering.builder, small);
    add_by_exchange(&lowering, target, addend);
    return function;
}

LLVMValueRef ptx_add_float(Lowering *lowering, LLVMValueRef target, LLVMValueRef addend)
{
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(lowering->builder);
    LLVMValueRef function = LLVMGetNamedFunction(lowering->module, FUNCTION_NAME);
    if (!function)
        function = define_addition(*lowering);
    LLVMPositionBuilderAtEnd(lowering->builder, resume);
    return LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(function), function,
                          (LLVMValueRef[]){target, addend}, ADD_ARGUMENT_COUNT, "");
}
