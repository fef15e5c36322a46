/* Widens one value of the kernel: into a scalar base if it is affine, a vector if it is varying,
 * and both if it is speculatively affine. */
#include "ir/simd/widen/widen.h"

static IrRef emit_like(SimdWidener *widener, const IrValue *value, const IrRef *operands)
{
    /* With the lanes interleaved, a lane's next piece of private memory is that much further. */
    bool is_scaled = value->type == IR_PRIVATE && widener->facts->interleave_bytes;
    return ir_emit(&widener->builder, value->op, value->type,
                   is_scaled ? value->immediate * widener->lanes : value->immediate,
                   value->operand_count, operands);
}

/* Counts from the lane with the least index: lane 0 may be inactive, and its index have wrapped. */
static IrRef descending_element(SimdWidener *widener, const IrValue *value, const IrRef *bases,
                                int64_t stride)
{
    IrBuilder *builder = &widener->builder;
    int64_t descent = stride * (widener->lanes - 1);
    IrRef least = ir_with_constant(builder, IR_ADD, bases[1], descent);
    return ir_offset(builder, ir_element(builder, bases[0], least, value->immediate),
                     -descent * value->immediate);
}

IrRef simd_compute_base(SimdWidener *widener, IrRef ref, IrRef *bases)
{
    const IrValue *value = ir_value(widener->source, ref);
    if (ir_op_has(value->op, IR_DIVISION))
        bases[1] = simd_safe_divisor(&widener->builder, value->op, bases);
    if (value->op == IR_ELEMENT) {
        int64_t stride = simd_operand_shape(widener->facts, ref, 1).stride;
        if (stride < 0)
            return descending_element(widener, value, bases, stride);
    }
    return emit_like(widener, value, bases);
}

static IrRef only_active(SimdWidener *widener, IrRef lanes, IrRef otherwise)
{
    return ir_select(&widener->builder, widener->mask, lanes, otherwise);
}

/* What inactive lanes hold must not trap a division, or send a library function down its slow path.
 */
static void mask_operands(SimdWidener *widener, IrRef ref, IrRef *operands)
{
    const IrValue *value = ir_value(widener->source, ref);
    IrFunction *function = widener->builder.function;
    if (ir_op_has(value->op, IR_DIVISION)) {
        operands[0] = only_active(widener, operands[0], ir_constant(function, value->type, 0));
        if (!simd_is_uniform(simd_operand_shape(widener->facts, ref, 1)))
            operands[1] = only_active(widener, operands[1], ir_constant(function, value->type, 1));
    } else if (ir_is_approximate(value)) {
        double harmless = ir_harmless_operand((IrMath)value->immediate);
        operands[0] =
            only_active(widener, operands[0], ir_float_constant(function, value->type, harmless));
    }
}

static IrRef compute_lanes(SimdWidener *widener, IrRef ref)
{
    const IrValue *value = ir_value(widener->source, ref);
    IrRef operands[3] = {0};
    for (uint32_t position = 0; position < value->operand_count; position++)
        operands[position] = simd_operand_lanes(widener, ref, position);
    if (value->op == IR_EXPECT)
        return operands[0];
    mask_operands(widener, ref, operands);
    return emit_like(widener, value, operands);
}

static IrRef compute_test(SimdWidener *widener, IrRef ref, const IrRef *bases)
{
    IrRef test = simd_speculation_test(widener, ref, bases);
    IR_EACH_OPERAND (widener->source, ref, operand)
        test = ir_binary(&widener->builder, IR_AND, test, simd_test(widener, operand));
    return test;
}

/* Returns its first variable's value. */
static IrRef widen_pure(SimdWidener *widener, IrRef ref)
{
    SimdKind kind = widener->facts->shapes[ref].kind;
    if (kind == SIMD_VARYING)
        return compute_lanes(widener, ref);
    if (widener->on_entry[ref])
        return widener->on_entry[ref];

    const IrValue *value = ir_value(widener->source, ref);
    IrRef bases[3] = {0};
    for (uint32_t position = 0; position < value->operand_count; position++)
        bases[position] = simd_base(widener, ir_operand(widener->source, ref, position));
    if (kind == SIMD_SPECULATIVE) {
        IrRef *parts = &widener->state[widener->variable_of[ref]];
        parts[SIMD_PART_TEST] = compute_test(widener, ref, bases);
        parts[SIMD_PART_LANES] = compute_lanes(widener, ref);
        if (ir_op_has(value->op, IR_MIN_MAX) && widener->facts->shapes[ref].stride)
            return bases[simd_operand_shape(widener->facts, ref, 0).stride ? 0 : 1];
    } else if (ir_op_has(value->op, IR_DIVISION)) {
        return emit_like(widener, value, bases); /* an active lane divides just these */
    }
    return simd_compute_base(widener, ref, bases);
}

IrRef simd_private_slot(SimdWidener *widener, uint32_t size_bytes)
{
    IrFunction *function = widener->builder.function;
    IrRef slot = ir_slot(function, size_bytes);
    ir_value(function, slot)->type = IR_PRIVATE;
    return slot;
}

static IrRef widen_update(SimdWidener *widener, IrRef ref, IrOp op)
{
    const IrValue *value = ir_value(widener->source, ref);
    IrRef operands[] = {simd_operand_lanes(widener, ref, 0), simd_operand_lanes(widener, ref, 1),
                        widener->mask};
    return ir_emit(&widener->builder, op, value->type, value->immediate, 3, operands);
}

static IrRef widen(SimdWidener *widener, IrRef ref)
{
    const IrValue *value = ir_value(widener->source, ref);
    switch (value->op) {
    case IR_PHI:
        return widener->state[widener->variable_of[ref]];
    case IR_SLOT:
        return simd_private_slot(widener, (int64_t)ir_slot_bytes(value) * widener->lanes);
    case IR_LOAD:
    case IR_STORE:
        return simd_widen_access(widener, ref);
    case IR_CLEAR:
        simd_widen_clear(widener, ref);
        return IR_NONE;
    case IR_CHECK:
        simd_widen_check(widener, ref);
        return IR_NONE;
    case IR_ATOMIC:
        return widen_update(widener, ref, IR_ATOMIC_LANES);
    case IR_ACCUMULATE:
    case IR_SAVE:
        return widen_update(widener, ref, value->op);
    default:
        return widen_pure(widener, ref);
    }
}

void simd_widen_value(SimdWidener *widener, IrRef ref)
{
    IrRef result = widen(widener, ref);
    if (ir_type_of(widener->source, ref) != IR_VOID)
        widener->state[widener->variable_of[ref]] = result;
    if (widener->kept_loop[ref])
        simd_blend(widener, widener->kept_variable[ref], widener->mask, simd_lanes(widener, ref));
}
