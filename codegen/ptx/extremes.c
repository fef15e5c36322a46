/* The atomic minimum and maximum of floats, as in ir/lower/extremes.c. They stay whole until here,
 * so that they can be privatised. */
#include "ir/lower/extremes.h"
#include "codegen/ptx/ptx.h"

enum { EXTREME_TARGET, EXTREME_OPERAND, EXTREME_ARGUMENT_COUNT };

static IrType float_type(LLVMValueRef bits)
{
    return LLVMGetIntTypeWidth(LLVMTypeOf(bits)) == 32 ? IR_F32 : IR_F64;
}

/* It is its own inverse. */
static LLVMValueRef flip_negative(Lowering *lowering, LLVMValueRef bits)
{
    LLVMValueRef signs = lower_with(lowering, LLVMAShr, bits, ir_width(float_type(bits)) - 1);
    return LLVMBuildXor(lowering->builder, bits, lower_with(lowering, LLVMLShr, signs, 1), "");
}

LLVMValueRef ptx_rank_of(Lowering *lowering, IrAtomic kind, LLVMValueRef bits)
{
    return lower_with(lowering, LLVMAdd, flip_negative(lowering, bits),
                      ir_extreme_bias(kind, float_type(bits)));
}

LLVMValueRef ptx_bits_of_rank(Lowering *lowering, IrAtomic kind, LLVMValueRef rank)
{
    return flip_negative(
        lowering, lower_with(lowering, LLVMAdd, rank, -ir_extreme_bias(kind, float_type(rank))));
}

static LLVMValueRef define_extreme(Lowering lowering, const char *name, IrAtomic kind, IrType type,
                                   LLVMTypeRef pointer)
{
    LLVMBuilderRef builder = lowering.builder;
    LLVMTypeRef arguments[] = {pointer, lower_type(&lowering, type)};
    LLVMTypeRef bits = lower_type(&lowering, ir_bits_type(type));
    LLVMValueRef function = ptx_begin_inlined(
        &lowering, name,
        LLVMFunctionType(arguments[EXTREME_OPERAND], arguments, EXTREME_ARGUMENT_COUNT, false));
    LLVMValueRef target = LLVMGetParam(function, EXTREME_TARGET);
    LLVMValueRef given =
        LLVMBuildBitCast(builder, LLVMGetParam(function, EXTREME_OPERAND), bits, "");
    LLVMBasicBlockRef again = lower_add_block(&lowering), done = lower_add_block(&lowering);
    LLVMBuildBr(builder, again);

    LLVMPositionBuilderAtEnd(builder, again);
    LLVMValueRef held = lower_make_atomic(&lowering, LLVMBuildLoad2(builder, bits, target, ""));
    LLVMValueRef beats =
        LLVMBuildICmp(builder, kind == IR_ATOMIC_FMIN ? LLVMIntSLT : LLVMIntSGT,
                      ptx_rank_of(&lowering, kind, given), ptx_rank_of(&lowering, kind, held), "");
    LLVMBasicBlockRef swap = lower_add_block(&lowering);
    LLVMBuildCondBr(builder, beats, swap, done);

    LLVMPositionBuilderAtEnd(builder, swap);
    LLVMValueRef outcome = lower_compare_exchange(&lowering, target, held, given);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, outcome, 1, ""), done, again);

    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRet(builder, LLVMBuildBitCast(builder, held, arguments[EXTREME_OPERAND], ""));
    return function;
}

LLVMValueRef ptx_float_extreme(Lowering *lowering, IrAtomic kind, LLVMValueRef target,
                               LLVMValueRef operand)
{
    IrType type = lower_is_single(operand) ? IR_F32 : IR_F64;
    const char *name =
        arena_format(lowering->arena, "cilgpu_%s_%s_%u", ir_atomic_text[kind],
                     ir_type_info[type].text, LLVMGetPointerAddressSpace(LLVMTypeOf(target)));
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(lowering->builder);
    LLVMValueRef function = LLVMGetNamedFunction(lowering->module, name);
    if (!function)
        function = define_extreme(*lowering, name, kind, type, LLVMTypeOf(target));
    LLVMPositionBuilderAtEnd(lowering->builder, resume);
    return LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(function), function,
                          (LLVMValueRef[]){target, operand}, EXTREME_ARGUMENT_COUNT, "");
}
