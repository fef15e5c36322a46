/* The scalar tests under which a speculatively affine value is affine. Each looks only at the first
 * and last lanes. It may fail needlessly, and the varying form then gives the same result. */
#include "ir/simd/widen/widen.h"

/* The least and the greatest lane of a strided value, unless it wraps. */
typedef struct Span {
    IrRef low, high;
} Span;

static bool is_signed(IrOp op)
{
    return op == IR_SMIN || op == IR_SMAX || op == IR_SLT || op == IR_SLE || op == IR_SEXT;
}

static Span span_of(SimdWidener *widener, IrRef base, int64_t stride)
{
    IrRef last = ir_with_constant(&widener->builder, IR_ADD, base, stride * (widener->lanes - 1));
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

/* A select between a strided value and a uniform one is assumed to take the strided one. */
static IrRef select_test(SimdWidener *widener, IrRef ref, IrRef condition)
{
    int64_t if_true = simd_operand_shape(widener->facts, ref, 1).stride;
    if (if_true == simd_operand_shape(widener->facts, ref, 2).stride)
        return ir_constant(widener->builder.function, IR_BOOL, true);
    return if_true ? condition : ir_not(&widener->builder, condition);
}

IrRef simd_speculation_test(SimdWidener *widener, IrRef ref, const IrRef *bases)
{
    IrBuilder *builder = &widener->builder;
    const IrValue *value = ir_value(widener->source, ref);
    bool has_stride = false;
    for (uint32_t position = 0; position < value->operand_count; position++)
        has_stride |= simd_operand_shape(widener->facts, ref, position).stride != 0;

    if (!has_stride || ir_is_polynomial(value->op))
        return ir_constant(builder->function, IR_BOOL, true);
    if (value->op == IR_SELECT)
        return select_test(widener, ref, bases[0]);
    if (!simd_is_row_operation(value->op))
        return threshold_test(widener, ref, bases);
    return ir_binary(builder, IR_ULE, ir_constant_like(builder, bases[0], widener->lanes - 1),
                     simd_rest_of_row(builder, widener->facts, ref, bases));
}
