/* The device's own operation gives an estimate of the result's digits. Its remainder is small, so
 * 32-bit integers hold that exactly, and it corrects the estimate. Zeros, infinities and NaNs are
 * left to the device, which gets those right. */
#include "ir/lower/rounding.h"

enum {
    FRACTION_BITS = 23,
    BIAS = 127,
    INFINITY_BITS = 0x7f800000,
    GUARD_BITS = 3, /* below the last place, until rounding */
    TOP_BIT = FRACTION_BITS + GUARD_BITS
};

#define WITH(op, left, constant) ir_with_constant(builder, op, left, constant)
#define BOTH(op, left, right) ir_binary(builder, op, left, right)

/* The magnitude is `digits * 2^(exponent - BIAS - FRACTION_BITS)`, and the digits are normalised.
 */
typedef struct Unpacked {
    IrRef bits, digits, exponent;
    IrRef is_ordinary; /* finite, and not zero */
} Unpacked;

static Unpacked unpack(IrBuilder *builder, IrRef number)
{
    Unpacked parts = {ir_unary(builder, IR_BITCAST, IR_I32, number)};
    IrRef magnitude = WITH(IR_AND, parts.bits, INT32_MAX);
    parts.is_ordinary = WITH(IR_ULT, WITH(IR_ADD, magnitude, -1), INFINITY_BITS - 1);
    IrRef exponent = WITH(IR_SMAX, WITH(IR_LSHR, magnitude, FRACTION_BITS), 1);
    IrRef digits = BOTH(IR_SUB, magnitude, WITH(IR_SHL, WITH(IR_ADD, exponent, -1), FRACTION_BITS));
    IrRef shift =
        WITH(IR_ADD, ir_unary(builder, IR_LEADING_ZEROS, IR_I32, digits), FRACTION_BITS - 31);
    parts.digits = BOTH(IR_SHL, digits, shift);
    parts.exponent = BOTH(IR_SUB, exponent, shift);
    return parts;
}

static IrRef count_if(IrBuilder *builder, IrRef condition)
{
    return ir_unary(builder, IR_ZEXT, IR_I32, condition);
}

/* The digits end at TOP_BIT, and were cut short unless the remainder is zero. Ties go to even. */
static IrRef round_to_bits(IrBuilder *builder, IrRef digits, IrRef remainder, IrRef exponent)
{
    digits = BOTH(IR_OR, digits, count_if(builder, WITH(IR_NE, remainder, 0)));
    IrRef normal = WITH(IR_SMAX, exponent, 1);
    IrRef shift = WITH(IR_SMIN, WITH(IR_ADD, BOTH(IR_SUB, normal, exponent), GUARD_BITS), 31);
    IrRef half = BOTH(IR_SHL, ir_constant_like(builder, digits, 1), WITH(IR_ADD, shift, -1));
    IrRef odd = WITH(IR_AND, BOTH(IR_LSHR, digits, shift), 1);
    IrRef raised = BOTH(IR_ADD, BOTH(IR_ADD, digits, odd), WITH(IR_ADD, half, -1));
    IrRef field = WITH(IR_SHL, WITH(IR_SMIN, WITH(IR_ADD, normal, -1), 2 * BIAS), FRACTION_BITS);
    return WITH(IR_UMIN, BOTH(IR_ADD, field, BOTH(IR_LSHR, raised, shift)), INFINITY_BITS);
}

static IrRef to_float(IrBuilder *builder, IrRef integer)
{
    return ir_unary(builder, IR_SITOF, IR_F32, integer);
}

static IrRef apply(IrBuilder *builder, IrMath math, IrRef number)
{
    return ir_emit(builder, IR_MATH, IR_F32, math, 1, &number);
}

/* Of `dividend * scale / divisor`, rounded down, or nearly. */
static IrRef estimate_quotient(IrBuilder *builder, IrRef dividend, double scale, IrRef divisor)
{
    IrRef scaled = BOTH(IR_FMUL, to_float(builder, dividend),
                        ir_float_constant(builder->function, IR_F32, scale));
    IrRef quotient = BOTH(IR_FDIV, scaled, to_float(builder, divisor));
    return ir_unary(builder, IR_FTOSI, IR_I32, apply(builder, IR_MATH_FLOOR, quotient));
}

/* Moves the digits by one if their remainder is negative, or has reached `next`. */
static IrRef settle(IrBuilder *builder, IrRef digits, IrRef remainder, IrRef next)
{
    digits = BOTH(IR_ADD, digits, count_if(builder, BOTH(IR_SLE, next, remainder)));
    return BOTH(IR_SUB, digits, count_if(builder, WITH(IR_SLT, remainder, 0)));
}

static IrRef left_over(IrBuilder *builder, IrRef whole, IrRef left, IrRef right)
{
    return BOTH(IR_SUB, whole, BOTH(IR_MUL, left, right));
}

IrRef ir_build_exact_quotient(IrBuilder *builder, IrRef dividend, IrRef divisor)
{
    Unpacked above = unpack(builder, dividend), below = unpack(builder, divisor);
    IrRef is_less = count_if(builder, BOTH(IR_SLT, above.digits, below.digits));
    IrRef top = BOTH(IR_SHL, above.digits, is_less), by = below.digits;
    IrRef whole = WITH(IR_SHL, top, TOP_BIT);
    IrRef digits = estimate_quotient(builder, top, 1 << TOP_BIT, by);
    digits = BOTH(IR_ADD, digits,
                  estimate_quotient(builder, left_over(builder, whole, digits, by), 1, by));
    digits = settle(builder, digits, left_over(builder, whole, digits, by), by);

    IrRef exponent =
        BOTH(IR_SUB, WITH(IR_ADD, above.exponent, BIAS), BOTH(IR_ADD, below.exponent, is_less));
    IrRef bits = round_to_bits(builder, digits, left_over(builder, whole, digits, by), exponent);
    bits = BOTH(IR_OR, bits, WITH(IR_AND, BOTH(IR_XOR, above.bits, below.bits), INT32_MIN));
    IrRef exact = ir_unary(builder, IR_BITCAST, IR_F32, bits);
    IrRef is_ordinary = BOTH(IR_AND, above.is_ordinary, below.is_ordinary);
    return ir_select(builder, is_ordinary, exact, BOTH(IR_FDIV, dividend, divisor));
}

/* The root is found to one guard bit only, or its remainder would not fit. */
IrRef ir_build_exact_root(IrBuilder *builder, IrRef number)
{
    enum { SHIFT = FRACTION_BITS + 2 };
    Unpacked parts = unpack(builder, number);
    IrRef twice_exponent = WITH(IR_ADD, parts.exponent, BIAS);
    IrRef top = BOTH(IR_SHL, parts.digits, WITH(IR_AND, twice_exponent, 1));
    IrRef whole = WITH(IR_SHL, top, SHIFT);
    IrRef scaled = BOTH(IR_FMUL, to_float(builder, top),
                        ir_float_constant(builder->function, IR_F32, 1 << SHIFT));
    IrRef digits = ir_unary(builder, IR_FTOSI, IR_I32, apply(builder, IR_MATH_SQRT, scaled));
    digits =
        BOTH(IR_ADD, digits,
             estimate_quotient(builder, left_over(builder, whole, digits, digits), 0.5, digits));
    IrRef next = WITH(IR_ADD, WITH(IR_SHL, digits, 1), 1);
    digits = settle(builder, digits, left_over(builder, whole, digits, digits), next);

    IrRef remainder = left_over(builder, whole, digits, digits);
    IrRef widened = WITH(IR_SHL, digits, GUARD_BITS - 1);
    IrRef bits = round_to_bits(builder, widened, remainder, WITH(IR_ASHR, twice_exponent, 1));
    IrRef exact = ir_unary(builder, IR_BITCAST, IR_F32, bits);
    IrRef is_positive = WITH(IR_ULT, WITH(IR_ADD, parts.bits, -1), INFINITY_BITS - 1);
    return ir_select(builder, is_positive, exact, apply(builder, IR_MATH_SQRT, number));
}
