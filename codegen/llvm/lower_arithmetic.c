/* Pure operations on numbers, alike for scalars and vectors. */
#include "codegen/llvm/lower.h"

#include <math.h>

typedef enum Form {
    SPECIAL,
    BINARY,
    DIVISION,
    SHIFT,
    CAST,
    COMPARE,
    FLOAT_COMPARE,
    INTRINSIC
} Form;

static const struct {
    Form form;
    int code; /* an opcode or a predicate */
    const char *intrinsic;
} translations[IR_OP_COUNT] = {
    [IR_ADD] = {BINARY, LLVMAdd},
    [IR_SUB] = {BINARY, LLVMSub},
    [IR_MUL] = {BINARY, LLVMMul},
    [IR_SDIV] = {DIVISION, LLVMSDiv},
    [IR_UDIV] = {DIVISION, LLVMUDiv},
    [IR_SREM] = {DIVISION, LLVMSRem},
    [IR_UREM] = {DIVISION, LLVMURem},
    [IR_AND] = {BINARY, LLVMAnd},
    [IR_OR] = {BINARY, LLVMOr},
    [IR_XOR] = {BINARY, LLVMXor},
    [IR_SHL] = {SHIFT, LLVMShl},
    [IR_LSHR] = {SHIFT, LLVMLShr},
    [IR_ASHR] = {SHIFT, LLVMAShr},
    [IR_SMIN] = {INTRINSIC, .intrinsic = "llvm.smin"},
    [IR_SMAX] = {INTRINSIC, .intrinsic = "llvm.smax"},
    [IR_UMIN] = {INTRINSIC, .intrinsic = "llvm.umin"},
    [IR_UMAX] = {INTRINSIC, .intrinsic = "llvm.umax"},
    [IR_POPCOUNT] = {INTRINSIC, .intrinsic = "llvm.ctpop"},
    [IR_FADD] = {BINARY, LLVMFAdd},
    [IR_FSUB] = {BINARY, LLVMFSub},
    [IR_FMUL] = {BINARY, LLVMFMul},
    [IR_FDIV] = {BINARY, LLVMFDiv},
    [IR_EQ] = {COMPARE, LLVMIntEQ},
    [IR_NE] = {COMPARE, LLVMIntNE},
    [IR_SLT] = {COMPARE, LLVMIntSLT},
    [IR_SLE] = {COMPARE, LLVMIntSLE},
    [IR_ULT] = {COMPARE, LLVMIntULT},
    [IR_ULE] = {COMPARE, LLVMIntULE},
    [IR_FEQ] = {FLOAT_COMPARE, LLVMRealOEQ},
    [IR_FLT] = {FLOAT_COMPARE, LLVMRealOLT},
    [IR_FLE] = {FLOAT_COMPARE, LLVMRealOLE},
    [IR_TRUNCATE] = {CAST, LLVMTrunc},
    [IR_SEXT] = {CAST, LLVMSExt},
    [IR_ZEXT] = {CAST, LLVMZExt},
    [IR_SITOF] = {CAST, LLVMSIToFP},
    [IR_UITOF] = {CAST, LLVMUIToFP},
    [IR_BITCAST] = {CAST, LLVMBitCast},
    [IR_ADDRESS] = {CAST, LLVMPtrToInt},
};

/* The rest come from a library; so does fmod, as `frem` is inexact on NVPTX. */
static const char *const math_intrinsics[IR_MATH_COUNT] = {
    [IR_MATH_FABS] = "llvm.fabs",         [IR_MATH_SQRT] = "llvm.sqrt",
    [IR_MATH_FLOOR] = "llvm.floor",       [IR_MATH_CEIL] = "llvm.ceil",
    [IR_MATH_TRUNC] = "llvm.trunc",       [IR_MATH_RINT] = "llvm.rint",
    [IR_MATH_COPYSIGN] = "llvm.copysign", [IR_MATH_FMA] = "llvm.fma",
};

/* A division is not regrouped: LLVM would turn x / y * z into x * z / y, and so move it into the
 * loop that reads z. */
static LLVMValueRef relax(const Lowering *lowering, LLVMValueRef value)
{
    if (!lowering->options->fast_math || !LLVMIsAInstruction(value) ||
        !LLVMCanValueUseFastMathFlags(value))
        return value;
    LLVMFastMathFlags flags =
        LLVMFastMathAllowReciprocal | LLVMFastMathAllowContract | LLVMFastMathApproxFunc;
    if (LLVMGetInstructionOpcode(value) != LLVMFDiv)
        flags |= LLVMFastMathAllowReassoc;
    LLVMSetFastMathFlags(value, flags);
    return value;
}

static unsigned width_of(LLVMValueRef integer)
{
    return LLVMGetIntTypeWidth(lower_element_type(integer));
}

/* A count may be out of range where the result is not used, and must not poison what is. */
static LLVMValueRef shift(Lowering *lowering, LLVMOpcode opcode, LLVMValueRef *operands)
{
    LLVMValueRef largest =
        LLVMConstInt(lower_element_type(operands[0]), width_of(operands[0]) - 1, false);
    LLVMValueRef count = LLVMBuildAnd(lowering->builder, operands[1],
                                      lower_constant_like(lowering, largest, operands[0]), "");
    return LLVMBuildBinOp(lowering->builder, opcode, operands[0], count, "");
}

/* Vector units cannot divide integers, but doubles do it exactly for 32 bits: (a + 1/2) / b is at
 * least 1 / 2b from any integer, and two roundings move it by less than 2^-19 / b. The reciprocal
 * of a uniform divisor is computed once. */
static LLVMValueRef divide_in_doubles(Lowering *lowering, LLVMValueRef *operands, bool is_signed)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef reals = lower_type_like(lower_type(lowering, IR_F64), operands[0]);
    LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef dividend = LLVMBuildCast(builder, widen, operands[0], reals, "");
    LLVMValueRef reciprocal =
        LLVMBuildFDiv(builder, lower_real_like(lowering, 1, dividend),
                      LLVMBuildCast(builder, widen, operands[1], reals, ""), "");
    LLVMValueRef half = lower_real_like(lowering, 0.5, dividend);
    if (is_signed)
        half =
            lower_simple_intrinsic(lowering, "llvm.copysign", (LLVMValueRef[]){half, dividend}, 2);
    LLVMValueRef quotient =
        LLVMBuildFMul(builder, LLVMBuildFAdd(builder, dividend, half, ""), reciprocal, "");
    return LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient,
                         LLVMTypeOf(operands[0]), "");
}

static LLVMValueRef divide(Lowering *lowering, LLVMOpcode opcode, LLVMValueRef *operands)
{
    LLVMBuilderRef builder = lowering->builder;
    if (!lower_lanes_of(operands[0]) || width_of(operands[0]) > 32 || LLVMIsConstant(operands[1]))
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    LLVMValueRef quotient =
        divide_in_doubles(lowering, operands, opcode == LLVMSDiv || opcode == LLVMSRem);
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, operands[0], LLVMBuildMul(builder, quotient, operands[1], ""), "");
}

static LLVMValueRef multiply_high(Lowering *lowering, LLVMValueRef *operands, bool is_signed)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned width = width_of(operands[0]);
    LLVMTypeRef element = LLVMIntTypeInContext(lowering->context, 2 * width);
    LLVMTypeRef wide = lower_type_like(element, operands[0]);
    LLVMValueRef product =
        LLVMBuildMul(builder, LLVMBuildIntCast2(builder, operands[0], wide, is_signed, ""),
                     LLVMBuildIntCast2(builder, operands[1], wide, is_signed, ""), "");
    LLVMValueRef count =
        lower_constant_like(lowering, LLVMConstInt(element, width, false), product);
    return LLVMBuildTrunc(builder, LLVMBuildLShr(builder, product, count, ""),
                          LLVMTypeOf(operands[0]), "");
}

/* Spelled out, as LLVM takes its saturating intrinsics apart lane by lane. */
static LLVMValueRef saturate(Lowering *lowering, LLVMValueRef real, IrType type, bool is_signed)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef element = lower_type(lowering, type), target = lower_type_like(element, real);
    unsigned magnitude_bits = LLVMGetIntTypeWidth(element) - is_signed;
    uint64_t greatest = UINT64_MAX >> (64 - magnitude_bits);
    double beyond = ldexp(1, (int)magnitude_bits);
    LLVMValueRef high = lower_real_like(lowering, beyond, real);
    LLVMValueRef low = lower_real_like(lowering, is_signed ? -beyond : 0, real);

    LLVMValueRef raised =
        LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOGT, real, low, ""), real, low, "");
    LLVMValueRef result =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, target, "");
    result = LLVMBuildSelect(
        builder, LLVMBuildFCmp(builder, LLVMRealOGE, real, high, ""),
        lower_constant_like(lowering, LLVMConstInt(element, greatest, false), real), result, "");
    if (!is_signed)
        return result;
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealUNO, real, real, ""),
                           LLVMConstNull(target), result, "");
}

static LLVMValueRef math_function(Lowering *lowering, const IrValue *value, LLVMValueRef *operands)
{
    const char *intrinsic = math_intrinsics[value->immediate];
    if (!intrinsic)
        return lowering->target->library_math(lowering, (IrMath)value->immediate, operands);
    return relax(lowering,
                 lower_simple_intrinsic(lowering, intrinsic, operands, value->operand_count));
}

static LLVMValueRef special(Lowering *lowering, const IrValue *value, LLVMValueRef *operands)
{
    LLVMBuilderRef builder = lowering->builder;
    switch (value->op) {
    case IR_SELECT:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case IR_SMULHIGH:
    case IR_UMULHIGH:
        return multiply_high(lowering, operands, value->op == IR_SMULHIGH);
    case IR_LEADING_ZEROS:
        operands[1] = lower_integer(lowering, IR_BOOL, false);
        return lower_simple_intrinsic(lowering, "llvm.ctlz", operands, 2);
    case IR_ANY:
        return lower_any(lowering, operands[0]);
    case IR_EXPECT:
        operands[1] = lower_integer(lowering, IR_BOOL, true);
        return lower_simple_intrinsic(lowering, "llvm.expect", operands, 2);
    case IR_LANE_MATH:
        return lower_lane_math(lowering, (IrMath)value->immediate, operands);
    case IR_FNEG:
        return LLVMBuildFNeg(builder, operands[0], "");
    case IR_FTOSI:
    case IR_FTOUI:
        return saturate(lowering, operands[0], value->type, value->op == IR_FTOSI);
    case IR_FCONVERT:
        return LLVMBuildFPCast(builder, operands[0],
                               lower_type_like(lower_type(lowering, value->type), operands[0]), "");
    case IR_MATH:
        return math_function(lowering, value, operands);
    default: {
        Diag diag;
        diag_fail(&diag, DIAG_INTERNAL, NULL, "the operation %s has no lowering to LLVM",
                  ir_op_info[value->op].text);
        arena_unwind(&diag);
    }
    }
}

LLVMValueRef lower_arithmetic(Lowering *lowering, const IrValue *value, LLVMValueRef *operands)
{
    LLVMBuilderRef builder = lowering->builder;
    int code = translations[value->op].code;
    switch (translations[value->op].form) {
    case BINARY:
        return relax(lowering,
                     LLVMBuildBinOp(builder, (LLVMOpcode)code, operands[0], operands[1], ""));
    case DIVISION:
        return divide(lowering, (LLVMOpcode)code, operands);
    case SHIFT:
        return shift(lowering, (LLVMOpcode)code, operands);
    case CAST:
        return LLVMBuildCast(builder, (LLVMOpcode)code, operands[0],
                             lower_type_like(lower_type(lowering, value->type), operands[0]), "");
    case COMPARE:
        return LLVMBuildICmp(builder, (LLVMIntPredicate)code, operands[0], operands[1], "");
    case FLOAT_COMPARE:
        return LLVMBuildFCmp(builder, (LLVMRealPredicate)code, operands[0], operands[1], "");
    case INTRINSIC:
        return lower_simple_intrinsic(lowering, translations[value->op].intrinsic, operands,
                                      value->operand_count);
    default:
        return special(lowering, value, operands);
    }
}

LLVMValueRef lower_in_double(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    LLVMTypeRef type = lower_type_like(lower_type(lowering, IR_F64), operands[0]);
    LLVMValueRef doubles[3];
    for (int position = 0; position < ir_math_info[math].operand_count; position++)
        doubles[position] = LLVMBuildFPExt(lowering->builder, operands[position], type, "");
    LLVMValueRef result = lowering->target->library_math(lowering, math, doubles);
    return LLVMBuildFPTrunc(lowering->builder, result, LLVMTypeOf(operands[0]), "");
}
