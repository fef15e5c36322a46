#include "ir/analysis/trip_count.h"

#include "ir/evaluate.h"

enum { EVALUATION_DEPTH = 4 };

IrComparison ir_comparison(const IrFunction *function, IrRef condition, bool truth)
{
    IrOp op = ir_value(function, condition)->op;
    if (!ir_is_integer_comparison(op) || ir_is_pointer(ir_operand_type(function, condition, 0)))
        return (IrComparison){0};
    return (IrComparison){truth ? op : ir_opposite(op), ir_operand(function, condition, !truth),
                          ir_operand(function, condition, truth)};
}

/* The condition of the header's branch, if one side leaves the loop; else none. */
static IrRef exit_condition(const IrNest *nest, uint32_t loop, bool *stays_if)
{
    const IrBlock *header = ir_block(nest->function, nest->loops.loops[loop].header);
    if (header->successor_count != 2)
        return IR_NONE;
    *stays_if = ir_loop_contains(&nest->loops, loop, header->successors[0]);
    return *stays_if == ir_loop_contains(&nest->loops, loop, header->successors[1])
               ? IR_NONE
               : ir_operand(nest->function, header->last, 0);
}

IrComparison ir_loop_test(const IrNest *nest, uint32_t loop)
{
    bool stays_if = false;
    IrRef condition = exit_condition(nest, loop, &stays_if);
    return condition ? ir_comparison(nest->function, condition, stays_if) : (IrComparison){0};
}

bool ir_has_one_exit(const IrNest *nest, uint32_t loop)
{
    const IrLoop *own = &nest->loops.loops[loop];
    for (uint32_t at = 0; at < own->exits.count; at++) {
        IrEdge exit = own->exits.items[at];
        if (exit.from != own->header && ir_terminator_op(nest->function, exit.to) != IR_FAULT)
            return false;
    }
    return true;
}

IrForm ir_trip_count(const IrNest *nest, uint32_t loop)
{
    IrComparison test = ir_loop_test(nest, loop);
    bool is_inclusive = test.op == IR_SLE || test.op == IR_ULE;
    if (!is_inclusive && test.op != IR_SLT && test.op != IR_ULT)
        return (IrForm){0};
    IrRecurrence left = ir_recurrence(nest, ir_form_of(nest, test.left), loop);
    IrRecurrence right = ir_recurrence(nest, ir_form_of(nest, test.right), loop);
    IrForm gap = ir_form_add(nest->arena, right.start, -1, left.start);
    gap = ir_form_add(nest->arena, gap, 1, ir_form_term(nest->arena, is_inclusive, IR_NONE));
    int64_t closing = 0;
    bool is_counted =
        ir_form_is_constant(ir_form_add(nest->arena, left.step, -1, right.step), &closing) &&
        closing == 1 && (!left.step.count || !right.step.count) &&
        gap.bits >= ir_width(ir_type_of(nest->function, test.left));
    return is_counted ? gap : (IrForm){0};
}

IrRef ir_build_trip_count(const IrNest *nest, uint32_t loop, IrBuilder *builder, IrRef left,
                          IrRef right)
{
    IrComparison test = ir_loop_test(nest, loop);
    IrRef gap = ir_resize(builder, ir_binary(builder, IR_SUB, right, left), IR_I64, false);
    if (test.op == IR_SLT || test.op == IR_ULT)
        return gap;
    bool descends = ir_recurrence(nest, ir_form_of(nest, test.right), loop).step.count;
    IrRef wraps =
        descends ? ir_binary(builder, test.op, left, ir_with_constant(builder, IR_ADD, left, -1))
                 : ir_binary(builder, test.op, ir_with_constant(builder, IR_ADD, right, 1), right);
    return ir_select(builder, wraps, ir_constant_like(builder, gap, -1),
                     ir_with_constant(builder, IR_ADD, gap, 1));
}

/* An i32 index that wrapped would be near -2^31, where there is nothing to access. An extension
 * that wrapped could give any address, so the loop's test must rule that out. */
static bool extension_may_wrap(const IrNest *nest, IrSymbol symbol, uint32_t loop)
{
    IrRef ref = ir_symbol_value(symbol);
    IrOp op = ir_value(nest->function, ref)->op;
    if ((op != IR_SEXT && op != IR_ZEXT) || !ir_varies_in(nest, ref, loop))
        return false;
    IrComparison test = ir_loop_test(nest, loop);
    return test.op != (op == IR_SEXT ? IR_SLT : IR_ULT) ||
           test.left != ir_operand(nest->function, ref, 0) || !ir_trip_count(nest, loop).bits;
}

int64_t ir_step_bytes(const IrNest *nest, IrRef access)
{
    uint32_t loop = nest->loops.innermost[ir_value(nest->function, access)->block];
    IrForm address = ir_form_of(nest, ir_operand(nest->function, access, 0));
    IR_EACH_TERM (address, term)
        IR_EACH_FACTOR (term, factor)
            if (extension_may_wrap(nest, *factor, loop))
                return 0;
    IrRecurrence moves = ir_recurrence(nest, address, loop);
    int64_t step_bytes = 0;
    bool is_constant = ir_form_is_invariant(nest, moves.start, loop) &&
                       ir_form_is_constant(moves.step, &step_bytes);
    return is_constant ? step_bytes : 0;
}

/* A phi, and its value in one iteration. */
typedef struct Counter {
    const IrValue *phi;
    int64_t bits;
} Counter;

static bool read_counter(const void *context, const IrValue *leaf, int64_t *bits)
{
    const Counter *counter = context;
    *bits = counter->bits;
    return leaf == counter->phi;
}

uint32_t ir_constant_trip_count(const IrNest *nest, IrRef phi, uint32_t limit)
{
    const IrFunction *function = nest->function;
    uint32_t number = nest->loops.innermost[ir_value(function, phi)->block];
    const IrLoop *loop = &nest->loops.loops[number];
    bool stays_if = false;
    IrRef condition = exit_condition(nest, number, &stays_if);
    int64_t current = 0, holds = 0;
    bool known = condition && loop->preheader && loop->latch &&
                 ir_is_constant(function, ir_incoming(function, phi, loop->preheader), &current);
    for (uint32_t count = 0; known && count <= limit; count++) {
        Counter now = {ir_value(function, phi), current};
        if (!ir_compute(function, condition, EVALUATION_DEPTH, read_counter, &now, &holds))
            break;
        if ((holds != 0) != stays_if)
            return count;
        known = ir_compute(function, ir_incoming(function, phi, loop->latch), EVALUATION_DEPTH,
                           read_counter, &now, &current);
    }
    return limit + 1;
}
