#include "ir/analysis/chains.h"

#include "ir/analysis/affine.h"

static bool is_own_to_each_iteration(const IrNest *nest, IrRef position)
{
    IrRecurrence moves = ir_recurrence(nest, ir_form_of(nest, position), IR_PARALLEL_LOOP);
    int64_t step = 0;
    return ir_form_is_constant(moves.step, &step) && (step == 1 || step == -1) &&
           ir_form_is_invariant(nest, moves.start, IR_PARALLEL_LOOP);
}

static bool is_scaled(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    return op == IR_MUL || op == IR_SHL || ir_is_fixed(function, ref);
}

IrChain ir_chain(const IrNest *nest, IrRef pointer)
{
    const IrFunction *function = nest->function;
    IrChain chain = {.is_field = true};
    bool is_in_last = true;
    for (IrRef ref = pointer; !chain.position;) {
        const IrValue *value = ir_value(function, ref);
        uint32_t onward = 0;
        int64_t added_bytes = 0;
        bool is_constant = true;
        if (value->op == IR_LOOKUP) {
            chain.position = ir_operand(function, ref, 1);
        } else if (value->op == IR_LOAD) {
            is_in_last = false;
        } else if (value->op == IR_OFFSET) {
            added_bytes = value->immediate;
        } else if (value->op == IR_ELEMENT) {
            onward = ir_is_fixed(function, ir_operand(function, ref, 0));
            is_constant = onward && value->immediate == 1;
        } else if (value->op == IR_ADD && ir_is_fixed(function, ir_operand(function, ref, 1))) {
            is_constant = ir_is_constant(function, ir_operand(function, ref, 1), &added_bytes);
        } else if (value->op == IR_ADD) { /* of an array's address and a multiple of an index */
            onward = is_scaled(function, ir_operand(function, ref, 0));
            is_constant = false;
        } else if (value->op == IR_SELECT && ir_is_fixed(function, ir_operand(function, ref, 1))) {
            onward = 2; /* the other stands in for null */
        } else {
            return (IrChain){0};
        }
        chain.is_field &= is_constant || !is_in_last;
        chain.offset_bytes += is_in_last ? added_bytes : 0;
        ref = ir_operand(function, ref, onward);
    }
    chain.is_own = is_own_to_each_iteration(nest, chain.position);
    return chain;
}
