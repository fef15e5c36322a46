/* Operations on numbers and conditions. */
#include "codegen/spirv/emitter.h"
#include "ir/evaluate.h"

#include <math.h>
#include <spirv/unified1/OpenCL.std.h>

static const SpvOp instructions[IR_OP_COUNT] = {
    [IR_SELECT] = SpvOpSelect,
    [IR_ADD] = SpvOpIAdd,
    [IR_SUB] = SpvOpISub,
    [IR_MUL] = SpvOpIMul,
    [IR_SDIV] = SpvOpSDiv,
    [IR_UDIV] = SpvOpUDiv,
    [IR_SREM] = SpvOpSRem,
    [IR_UREM] = SpvOpUMod,
    [IR_AND] = SpvOpBitwiseAnd,
    [IR_OR] = SpvOpBitwiseOr,
    [IR_XOR] = SpvOpBitwiseXor,
    [IR_SHL] = SpvOpShiftLeftLogical,
    [IR_LSHR] = SpvOpShiftRightLogical,
    [IR_ASHR] = SpvOpShiftRightArithmetic,
    [IR_FADD] = SpvOpFAdd,
    [IR_FSUB] = SpvOpFSub,
    [IR_FMUL] = SpvOpFMul,
    [IR_FDIV] = SpvOpFDiv,
    [IR_FNEG] = SpvOpFNegate,
    [IR_EQ] = SpvOpIEqual,
    [IR_NE] = SpvOpINotEqual,
    [IR_SLT] = SpvOpSLessThan,
    [IR_SLE] = SpvOpSLessThanEqual,
    [IR_ULT] = SpvOpULessThan,
    [IR_ULE] = SpvOpULessThanEqual,
    [IR_FEQ] = SpvOpFOrdEqual,
    [IR_FLT] = SpvOpFOrdLessThan,
    [IR_FLE] = SpvOpFOrdLessThanEqual,
    [IR_TRUNCATE] = SpvOpUConvert,
    [IR_SEXT] = SpvOpSConvert,
    [IR_ZEXT] = SpvOpUConvert,
    [IR_SITOF] = SpvOpConvertSToF,
    [IR_UITOF] = SpvOpConvertUToF,
    [IR_FCONVERT] = SpvOpFConvert,
    [IR_BITCAST] = SpvOpBitcast,
};

static const SpvOp logical_instructions[IR_OP_COUNT] = {
    [IR_AND] = SpvOpLogicalAnd,  [IR_OR] = SpvOpLogicalOr,       [IR_XOR] = SpvOpLogicalNotEqual,
    [IR_EQ] = SpvOpLogicalEqual, [IR_NE] = SpvOpLogicalNotEqual,
};

static const enum OpenCLstd_Entrypoints integer_functions[IR_OP_COUNT] = {
    [IR_SMULHIGH] = OpenCLstd_SMul_hi,  [IR_UMULHIGH] = OpenCLstd_UMul_hi,
    [IR_SMIN] = OpenCLstd_SMin,         [IR_SMAX] = OpenCLstd_SMax,
    [IR_UMIN] = OpenCLstd_UMin,         [IR_UMAX] = OpenCLstd_UMax,
    [IR_POPCOUNT] = OpenCLstd_Popcount, [IR_LEADING_ZEROS] = OpenCLstd_Clz,
};

static const enum OpenCLstd_Entrypoints math_functions[IR_MATH_COUNT] = {
    [IR_MATH_FABS] = OpenCLstd_Fabs,         [IR_MATH_SQRT] = OpenCLstd_Sqrt,
    [IR_MATH_FLOOR] = OpenCLstd_Floor,       [IR_MATH_CEIL] = OpenCLstd_Ceil,
    [IR_MATH_TRUNC] = OpenCLstd_Trunc,       [IR_MATH_RINT] = OpenCLstd_Rint,
    [IR_MATH_COPYSIGN] = OpenCLstd_Copysign, [IR_MATH_FMOD] = OpenCLstd_Fmod,
    [IR_MATH_FMA] = OpenCLstd_Fma,           [IR_MATH_CBRT] = OpenCLstd_Cbrt,
    [IR_MATH_EXP] = OpenCLstd_Exp,           [IR_MATH_LOG] = OpenCLstd_Log,
    [IR_MATH_LOG2] = OpenCLstd_Log2,         [IR_MATH_LOG10] = OpenCLstd_Log10,
    [IR_MATH_POW] = OpenCLstd_Pow,           [IR_MATH_SIN] = OpenCLstd_Sin,
    [IR_MATH_COS] = OpenCLstd_Cos,           [IR_MATH_TAN] = OpenCLstd_Tan,
    [IR_MATH_ASIN] = OpenCLstd_Asin,         [IR_MATH_ACOS] = OpenCLstd_Acos,
    [IR_MATH_ATAN] = OpenCLstd_Atan,         [IR_MATH_ATAN2] = OpenCLstd_Atan2,
    [IR_MATH_SINH] = OpenCLstd_Sinh,         [IR_MATH_COSH] = OpenCLstd_Cosh,
    [IR_MATH_TANH] = OpenCLstd_Tanh,         [IR_MATH_ASINH] = OpenCLstd_Asinh,
    [IR_MATH_ACOSH] = OpenCLstd_Acosh,       [IR_MATH_ATANH] = OpenCLstd_Atanh,
};

uint32_t spirv_math_function(IrMath math)
{
    return math_functions[math];
}

/* Spelled out, because drivers differ on what a saturating conversion makes of NaN. */
static uint32_t saturate(SpirvWriter *writer, bool is_signed, IrType to, IrType from, uint32_t x)
{
    uint32_t type = spirv_type(writer, to);
    uint32_t boolean = spirv_type(writer, IR_BOOL);
    int magnitude_bits = (int)(ir_type_info[to].size_bytes * 8) - is_signed;
    int64_t greatest = (int64_t)(UINT64_MAX >> (64 - magnitude_bits));
    double ceiling = ldexp(1, magnitude_bits);
    uint32_t top = spirv_constant(writer, from, ir_float_to_bits(from, ceiling));
    uint32_t bottom =
        spirv_constant(writer, from, ir_float_to_bits(from, is_signed ? -ceiling : 0));

    uint32_t result = SPIRV_VALUE(writer, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, type, x);
    uint32_t above_bottom = SPIRV_VALUE(writer, SpvOpFOrdLessThan, boolean, bottom, x);
    result =
        SPIRV_VALUE(writer, SpvOpSelect, type, above_bottom, result, spirv_constant(writer, to, 0));
    uint32_t too_large = SPIRV_VALUE(writer, SpvOpFOrdLessThanEqual, boolean, top, x);
    result = SPIRV_VALUE(writer, SpvOpSelect, type, too_large, spirv_constant(writer, to, greatest),
                         result);
    if (!is_signed)
        return result;
    uint32_t too_small = SPIRV_VALUE(writer, SpvOpFOrdLessThanEqual, boolean, x, bottom);
    return SPIRV_VALUE(writer, SpvOpSelect, type, too_small, spirv_constant(writer, to, ~greatest),
                       result);
}

/* PoCL's tanh stops one step short of 1, even at infinity. */
static uint32_t hyperbolic_tangent(SpirvWriter *writer, IrType type, uint32_t x)
{
    enum { FLAT_FROM = 20 }; /* from here on the result rounds to 1, in either precision */
    uint32_t number = spirv_type(writer, type);
    uint32_t library = writer->library;
    uint32_t curved = SPIRV_VALUE(writer, SpvOpExtInst, number, library, OpenCLstd_Tanh, x);
    uint32_t one = spirv_constant(writer, type, ir_float_to_bits(type, 1));
    uint32_t flat = SPIRV_VALUE(writer, SpvOpExtInst, number, library, OpenCLstd_Copysign, one, x);
    uint32_t size = SPIRV_VALUE(writer, SpvOpExtInst, number, library, OpenCLstd_Fabs, x);
    uint32_t edge = spirv_constant(writer, type, ir_float_to_bits(type, FLAT_FROM));
    uint32_t is_flat =
        SPIRV_VALUE(writer, SpvOpFOrdLessThan, spirv_type(writer, IR_BOOL), edge, size);
    return SPIRV_VALUE(writer, SpvOpSelect, number, is_flat, flat, curved);
}

uint32_t spirv_arithmetic(SpirvEmitter *emitter, IrRef ref)
{
    SpirvWriter *writer = emitter->writer;
    const IrValue *value = ir_value(emitter->function, ref);
    IrOp op = value->op;
    IrType from = ir_operand_type(emitter->function, ref, 0);
    uint32_t type = spirv_type(writer, value->type);
    uint32_t call[5] = {writer->library,
                        op == IR_MATH ? math_functions[value->immediate] : integer_functions[op]};
    uint32_t *operands = call + 2;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        operands[i] = spirv_operand(emitter, ref, i);
        if (ir_is_pointer(from))
            operands[i] =
                SPIRV_VALUE(writer, SpvOpConvertPtrToU, spirv_type(writer, IR_I64), operands[i]);
    }
    if (op == IR_ADDRESS)
        return operands[0];
    if (op == IR_MATH && value->immediate == IR_MATH_TANH)
        return hyperbolic_tangent(writer, from, operands[0]);
    if (op == IR_MATH || integer_functions[op])
        return spirv_value(writer, SpvOpExtInst, type, value->operand_count + 2, call);
    if (op == IR_FTOSI || op == IR_FTOUI)
        return saturate(writer, op == IR_FTOSI, value->type, from, operands[0]);
    if (op == IR_ZEXT && from == IR_BOOL)
        return SPIRV_VALUE(writer, SpvOpSelect, type, operands[0],
                           spirv_constant(writer, value->type, 1),
                           spirv_constant(writer, value->type, 0));
    bool is_logical = from == IR_BOOL && op != IR_SELECT;
    uint32_t result = spirv_value(writer, is_logical ? logical_instructions[op] : instructions[op],
                                  type, value->operand_count, operands);
    if (op == IR_FDIV && emitter->options->fast_math)
        SPIRV_DECORATE(writer, result, SpvDecorationFPFastMathMode,
                       SpvFPFastMathModeAllowRecipMask);
    return result;
}
