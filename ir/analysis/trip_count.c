#include "ir/analysis/trip_count.h"

#include "ir/evaluate.h"

enum { EVALUATION_DEPTH = 4 };

IrComparison ir_comparison(const IrFunction *function, IrRef condition, bool truth)
{
    IrOp op = ir_value(function, condition)->op;
    if (!ir_is_integer_comparison(op) ||
        ir_is_pointer(ir_type_of(function, ir_operand(function, condition, 0))))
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

/* Computes `ref` from constants and the phi's value. */
static bool compute(const IrFunction *function, IrRef ref, IrRef phi, int64_t current, int depth,
                    int64_t *result)
{
    *result = current;
    if (ref == phi || ir_is_constant(function, ref, result))
        return true;
    const IrValue *value = ir_value(function, ref);
    int64_t operands[3] = {0};
    if (depth == EVALUATION_DEPTH || value->op == IR_PHI || !value->operand_count ||
        value->operand_count > 2)
        return false;
    for (uint32_t k = 0; k < value->operand_count; k++)
        if (!compute(function, ir_operand(function, ref, k), phi, current, depth + 1, &operands[k]))
            return false;
    return ir_evaluate(value->op, value->type, value->immediate,
                       ir_type_of(function, ir_operand(function, ref, 0)), operands, result);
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
        if (!compute(function, condition, phi, current, 0, &holds))
            break;
        if ((holds != 0) != stays_if)
            return count;
        known =
            compute(function, ir_incoming(function, phi, loop->latch), phi, current, 0, &current);
    }
    return limit + 1;
}
