/* The scalar tests under which a LIKELY value is regular. Each looks at the first and the last lane
 * alone, and may fail needlessly: then the slow way gives the same result. */
#include "ir/simd/widen.h"

/* The least and the greatest lane of a strided value, unless it wraps. */
typedef struct Span {
    IrRef low, high;
} Span;

static bool is_signed(IrOp op)
{
    return op == IR_SDIV || op == IR_SREM || op == IR_SMIN || op == IR_SMAX || op == IR_SLT ||
           op == IR_SLE || op == IR_SEXT;
}

static int64_t greatest_signed(IrBuilder *builder, IrRef like)
{
    return INT64_MAX >> (64 - 8 * ir_type_info[ir_type_of(builder->function, like)].size_bytes);
}

static IrRef equals(IrBuilder *builder, IrRef integer, int64_t constant)
{
    return ir_binary(builder, IR_EQ, integer, simd_constant_like(builder, integer, constant));
}

static IrRef plus(IrBuilder *builder, IrRef integer, int64_t constant)
{
    return ir_binary(builder, IR_ADD, integer, simd_constant_like(builder, integer, constant));
}

IrRef simd_safe_divisor(IrBuilder *builder, IrOp op, const IrRef *bases)
{
    IrRef traps = equals(builder, bases[1], 0);
    if (is_signed(op)) {
        IrRef least = equals(builder, bases[0], -greatest_signed(builder, bases[0]) - 1);
        IrRef overflows = ir_binary(builder, IR_AND, least, equals(builder, bases[1], -1));
        traps = ir_binary(builder, IR_OR, traps, overflows);
    }
    return ir_select(builder, traps, simd_constant_like(builder, bases[1], 1), bases[1]);
}

static IrRef rest_of_divided_row(IrBuilder *builder, IrOp op, const IrRef *bases)
{
    IrRef number = bases[0], divisor = simd_safe_divisor(builder, op, bases);
    IrRef zero = simd_constant_like(builder, number, 0);
    IrRef remainder = ir_binary(builder, is_signed(op) ? IR_SREM : IR_UREM, number, divisor);
    IrRef greatest =
        simd_constant_like(builder, number, is_signed(op) ? greatest_signed(builder, number) : -1);
    IrRef rest = ir_binary(builder, IR_UMIN,
                           ir_binary(builder, IR_SUB, plus(builder, divisor, -1), remainder),
                           ir_binary(builder, IR_SUB, greatest, number));
    if (!is_signed(op))
        return rest;

    /* Below zero, remainders count up to 0. */
    rest = ir_select(builder, ir_binary(builder, IR_SLT, number, zero),
                     ir_binary(builder, IR_SUB, zero, remainder), rest);
    return ir_select(builder, ir_binary(builder, IR_SLT, zero, bases[1]), rest, zero);
}

IrRef simd_rest_of_row(IrBuilder *builder, IrOp op, const IrRef *bases)
{
    if (simd_is_division(op))
        return rest_of_divided_row(builder, op, bases);

    IrRef bits = bases[1];
    if (op != IR_AND)
        bits = plus(builder, ir_binary(builder, IR_SHL, simd_constant_like(builder, bits, 1), bits),
                    -1);
    IrRef rest = ir_binary(builder, IR_SUB, bits, ir_binary(builder, IR_AND, bases[0], bits));
    IrRef are_low_bits =
        equals(builder, ir_binary(builder, IR_AND, bits, plus(builder, bits, 1)), 0);
    return ir_select(builder, are_low_bits, rest, simd_constant_like(builder, rest, 0));
}

static Span span_of(SimdWidener *widener, IrRef base, int64_t stride)
{
    IrRef last = plus(&widener->builder, base, stride * (widener->lanes - 1));
    return stride > 0 ? (Span){base, last} : (Span){last, base};
}

static IrRef at_most(IrBuilder *builder, IrOp op, IrRef left, IrRef right)
{
    return ir_binary(builder, is_signed(op) ? IR_SLE : IR_ULE, left, right);
}

/* Every lane is on the same side of `bound`; of a minimum or maximum, the side where it is kept. */
static IrRef side_test(IrBuilder *builder, IrOp op, Span span, IrRef bound, bool bound_is_first)
{
    if (op == IR_SMIN || op == IR_UMIN)
        return at_most(builder, op, span.high, bound);
    if (op == IR_SMAX || op == IR_UMAX)
        return at_most(builder, op, bound, span.low);
    IrRef ends[] = {span.low, span.high};
    for (int end = 0; end < 2; end++)
        ends[end] = bound_is_first ? ir_binary(builder, op, bound, ends[end])
                                   : ir_binary(builder, op, ends[end], bound);
    return ir_binary(builder, IR_EQ, ends[0], ends[1]);
}

static IrRef threshold_test(SimdWidener *widener, IrRef ref, const IrRef *bases)
{
    IrBuilder *builder = &widener->builder;
    IrOp op = ir_value(widener->source, ref)->op;
    uint32_t strided = simd_operand_shape(widener->facts, ref, 0).stride ? 0 : 1;
    Span span =
        span_of(widener, bases[strided], simd_operand_shape(widener->facts, ref, strided).stride);
    IrRef bound = bases[1 - strided];
    if (op == IR_EQ || op == IR_NE)
        return ir_binary(builder, IR_ULT, ir_binary(builder, IR_SUB, span.high, span.low),
                         ir_binary(builder, IR_SUB, bound, span.low));

    IrRef in_order = at_most(builder, op, span.low, span.high);
    if (op == IR_SEXT || op == IR_ZEXT)
        return in_order;
    return ir_binary(builder, IR_AND, in_order, side_test(builder, op, span, bound, strided == 1));
}

/* Of a select between a strided value and a uniform one, the strided one is the likely. */
static IrRef select_test(SimdWidener *widener, IrRef ref, IrRef condition)
{
    int64_t if_true = simd_operand_shape(widener->facts, ref, 1).stride;
    if (if_true == simd_operand_shape(widener->facts, ref, 2).stride)
        return ir_constant(widener->builder.function, IR_BOOL, true);
    return if_true ? condition : ir_not(&widener->builder, condition);
}

IrRef simd_regularity_test(SimdWidener *widener, IrRef ref, const IrRef *bases)
{
    IrBuilder *builder = &widener->builder;
    const IrValue *value = ir_value(widener->source, ref);
    bool has_stride = false;
    for (uint32_t position = 0; position < value->operand_count; position++)
        has_stride |= simd_operand_shape(widener->facts, ref, position).stride != 0;

    switch (has_stride ? value->op : IR_ADD) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_TRUNCATE:
    case IR_OFFSET:
    case IR_ELEMENT:
        return ir_constant(builder->function, IR_BOOL, true);
    case IR_SELECT:
        return select_test(widener, ref, bases[0]);
    default:
        if (!simd_is_row_operation(value->op))
            return threshold_test(widener, ref, bases);
        return ir_binary(builder, IR_ULE, simd_constant_like(builder, bases[0], widener->lanes - 1),
                         simd_rest_of_row(builder, value->op, bases));
    }
}
