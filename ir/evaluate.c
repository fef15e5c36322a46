#include "ir/evaluate.h"

#include <math.h>
#include <string.h>

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

uint64_t ir_mask(IrType type)
{
    uint32_t width = ir_width(type);
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

int64_t ir_cut_to_type(IrType type, uint64_t bits)
{
    uint64_t mask = ir_mask(type);
    bool is_negative = ir_is_integer(type) && (bits & mask) > mask / 2;
    return (int64_t)(is_negative ? bits | ~mask : bits & mask);
}

static int64_t single_to_bits(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float single_from_bits(int64_t bits)
{
    uint32_t low = (uint32_t)bits;
    float value = 0;
    memcpy(&value, &low, sizeof value);
    return value;
}

int64_t ir_float_to_bits(IrType type, double value)
{
    if (type == IR_F32)
        return single_to_bits((float)value);
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double ir_float_from_bits(IrType type, int64_t bits)
{
    if (type == IR_F32)
        return single_from_bits(bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define GIVE(expression)              \
    *result = (uint64_t)(expression); \
    return true

static bool evaluate_integer(IrOp op, IrType type, int64_t left, int64_t right, uint64_t *result)
{
    uint32_t width = ir_width(type);
    uint64_t first = (uint64_t)left & ir_mask(type);
    uint64_t second = (uint64_t)right & ir_mask(type);
    bool overflows = right == -1 && left == ~(int64_t)(ir_mask(type) / 2);
    if (((op == IR_SDIV || op == IR_SREM) && (!right || overflows)) ||
        ((op == IR_UDIV || op == IR_UREM) && !second) ||
        (ir_op_has(op, IR_SHIFT) && second >= width))
        return false;
    /* clang-format off */
    switch (op) {
    case IR_ADD: GIVE(first + second);
    case IR_SUB: GIVE(first - second);
    case IR_MUL: GIVE(first * second);
    case IR_SMULHIGH: GIVE(((Wide)left * right) >> width);
    case IR_UMULHIGH: GIVE(((UnsignedWide)first * second) >> width);
    case IR_SDIV: GIVE(left / right);
    case IR_UDIV: GIVE(first / second);
    case IR_SREM: GIVE(left % right);
    case IR_UREM: GIVE(first % second);
    case IR_AND: GIVE(first & second);
    case IR_OR: GIVE(first | second);
    case IR_XOR: GIVE(first ^ second);
    case IR_SHL: GIVE(first << second);
    case IR_LSHR: GIVE(first >> second);
    case IR_ASHR: GIVE(left >> second);
    case IR_SMIN: GIVE(left < right ? left : right);
    case IR_SMAX: GIVE(left > right ? left : right);
    case IR_UMIN: GIVE(first < second ? first : second);
    case IR_UMAX: GIVE(first > second ? first : second);
    case IR_POPCOUNT: GIVE(__builtin_popcountll(first));
    case IR_LEADING_ZEROS: GIVE(first ? (uint32_t)__builtin_clzll(first) + width - 64 : width);
    case IR_EQ: GIVE(first == second);
    case IR_NE: GIVE(first != second);
    case IR_SLT: GIVE(left < right);
    case IR_SLE: GIVE(left <= right);
    case IR_ULT: GIVE(first < second);
    case IR_ULE: GIVE(first <= second);
    case IR_TRUNCATE: case IR_ZEXT: case IR_BITCAST: GIVE(first);
    case IR_SEXT: GIVE(left);
    default: return false;
    }
    /* clang-format on */
}

/* Rounds once: by way of double, a long would be rounded twice on its way to f32. */
static int64_t integer_to_float(IrOp op, IrType type, IrType from, int64_t bits)
{
    uint64_t magnitude = (uint64_t)bits & ir_mask(from);
    if (type == IR_F32)
        return single_to_bits(op == IR_SITOF ? (float)bits : (float)magnitude);
    return ir_float_to_bits(type, op == IR_SITOF ? (double)bits : (double)magnitude);
}

static uint64_t saturate(IrType type, bool is_signed, double value)
{
    uint64_t greatest = is_signed ? ir_mask(type) / 2 : ir_mask(type);
    double bound = ldexp(1, (int)ir_width(type) - is_signed);
    if (isnan(value))
        return 0;
    if (value >= bound)
        return greatest;
    if (is_signed)
        return value <= -bound ? ~greatest : (uint64_t)(int64_t)value;
    return value <= 0 ? 0 : (uint64_t)value;
}

static uint64_t sign_bit(IrType type)
{
    return (ir_mask(type) / 2) + 1;
}

static bool evaluate_math(IrMath math, IrType type, const int64_t *operands, uint64_t *result)
{
    double x = ir_float_from_bits(type, operands[0]);
    double y = ir_float_from_bits(type, operands[1]);
    double z = ir_float_from_bits(type, operands[2]);
    uint64_t magnitude = (uint64_t)operands[0] & ~sign_bit(type);
    /* clang-format off */
    switch (math) {
    case IR_MATH_FABS: GIVE(magnitude);
    case IR_MATH_COPYSIGN: GIVE(magnitude | ((uint64_t)operands[1] & sign_bit(type)));
    case IR_MATH_SQRT: GIVE(ir_float_to_bits(type, sqrt(x)));
    case IR_MATH_FLOOR: GIVE(ir_float_to_bits(type, floor(x)));
    case IR_MATH_CEIL: GIVE(ir_float_to_bits(type, ceil(x)));
    case IR_MATH_TRUNC: GIVE(ir_float_to_bits(type, trunc(x)));
    case IR_MATH_RINT: GIVE(ir_float_to_bits(type, rint(x)));
    case IR_MATH_FMOD: GIVE(ir_float_to_bits(type, fmod(x, y)));
    case IR_MATH_FMA:
        GIVE(type == IR_F32 ? single_to_bits(fmaf((float)x, (float)y, (float)z))
                            : ir_float_to_bits(type, fma(x, y, z)));
    default: return false;
    }
    /* clang-format on */
}

/* A double has over twice the digits of an f32, so rounding + - * / and sqrt first to double and
 * then to f32 gives the correctly rounded f32. */
static bool evaluate_float(IrOp op, IrType type, IrType from, const int64_t *operands,
                           uint64_t *result)
{
    double x = ir_float_from_bits(from, operands[0]);
    double y = ir_float_from_bits(from, operands[1]);
    /* clang-format off */
    switch (op) {
    case IR_FADD: GIVE(ir_float_to_bits(type, x + y));
    case IR_FSUB: GIVE(ir_float_to_bits(type, x - y));
    case IR_FMUL: GIVE(ir_float_to_bits(type, x * y));
    case IR_FDIV: GIVE(ir_float_to_bits(type, x / y));
    case IR_FNEG: GIVE((uint64_t)operands[0] ^ sign_bit(type));
    case IR_FEQ: GIVE(x == y);
    case IR_FLT: GIVE(x < y);
    case IR_FLE: GIVE(x <= y);
    case IR_FTOSI: GIVE(saturate(type, true, x));
    case IR_FTOUI: GIVE(saturate(type, false, x));
    case IR_FCONVERT: GIVE(ir_float_to_bits(type, x));
    case IR_BITCAST: GIVE(operands[0]);
    default: return false;
    }
    /* clang-format on */
}

bool ir_evaluate(IrOp op, IrType type, int64_t immediate, IrType from, const int64_t *operands,
                 int64_t *result)
{
    uint64_t bits = 0;
    bool is_known = true;
    if (op == IR_MATH)
        is_known = evaluate_math((IrMath)immediate, type, operands, &bits);
    else if (op == IR_SITOF || op == IR_UITOF)
        bits = (uint64_t)integer_to_float(op, type, from, operands[0]);
    else if (ir_is_float(from))
        is_known = evaluate_float(op, type, from, operands, &bits);
    else
        is_known = evaluate_integer(op, from, operands[0], operands[1], &bits);
    *result = ir_cut_to_type(type, bits);
    return is_known;
}

bool ir_compute(const IrFunction *function, IrRef ref, uint32_t depth, IrLeaf *leaf,
                const void *context, int64_t *result)
{
    const IrValue *value = ir_value(function, ref);
    *result = value->immediate;
    if (value->op == IR_PHI || !value->operand_count)
        return value->op == IR_CONSTANT || leaf(context, value, result);
    if (!depth || value->operand_count > 2)
        return false;
    int64_t operands[3] = {0};
    for (uint32_t k = 0; k < value->operand_count; k++)
        if (!ir_compute(function, ir_operand(function, ref, k), depth - 1, leaf, context,
                        &operands[k]))
            return false;
    return ir_evaluate(value->op, value->type, value->immediate, ir_operand_type(function, ref, 0),
                       operands, result);
}
