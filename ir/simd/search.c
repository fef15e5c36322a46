#include "ir/simd/search.h"

#include "ir/analysis/trip_count.h"

/* The work grows with the square of this. */
enum { TEST_LIMIT = 64 };

static bool is_listed(const IrRefList *tests, IrRef ref)
{
    for (uint32_t at = 0; at < tests->count; at++)
        if (tests->items[at] == ref)
            return true;
    return false;
}

static bool is_cheap_in_lanes(const IrValue *value)
{
    if (value->op == IR_MATH || value->op == IR_LANE_MATH)
        return value->immediate == IR_MATH_FABS;
    return ir_op_has(value->op, IR_PURE) && !ir_op_has(value->op, IR_NOT_SPECULATABLE) &&
           !ir_is_pointer(value->type);
}

/* False if the value makes the loop no search. */
static bool admit(const IrNest *nest, uint32_t loop, IrRef ref, IrSearch *search)
{
    const IrFunction *function = nest->function;
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_LOAD) {
        IrForm address = ir_form_of(nest, ir_operand(function, ref, 0));
        int64_t step_bytes = 0;
        LIST_PUSH(nest->arena, search->tests, ref);
        return ir_form_is_constant(ir_recurrence(nest, address, loop).step, &step_bytes) &&
               (search->descends ? -step_bytes : step_bytes) ==
                   ir_type_info[value->type].size_bytes &&
               !ir_is_pointer(value->type);
    }
    if (value->op == IR_CHECK) {
        IrRef condition = ir_operand(function, ref, 0);
        if (!is_listed(&search->tests, condition))
            return !ir_varies_in(nest, condition, loop);
        LIST_PUSH(nest->arena, search->tests, ref);
        return true;
    }
    if (value->op == IR_PHI || value->op == IR_JUMP)
        return ref == search->index || value->op == IR_JUMP;
    bool has_element = false, has_index = false;
    IR_EACH_OPERAND (function, ref, operand) {
        if (is_listed(&search->tests, operand))
            has_element = true;
        else
            has_index |= ir_varies_in(nest, operand, loop);
    }
    if (has_element)
        LIST_PUSH(nest->arena, search->tests, ref);
    if (value->op == IR_BRANCH)
        return !has_index || value->block == nest->loops.loops[loop].header;
    return has_element ? !has_index && is_cheap_in_lanes(value) : ir_op_has(value->op, IR_PURE);
}

/* None if the block has two successors in the loop. */
static IrBlockRef next_in_loop(const IrNest *nest, uint32_t loop, IrBlockRef block)
{
    const IrBlock *own = ir_block(nest->function, block);
    if (!ir_loop_contains(&nest->loops, loop, own->successors[0]))
        return own->successors[1];
    bool forks =
        own->successor_count == 2 && ir_loop_contains(&nest->loops, loop, own->successors[1]);
    return forks ? IR_NONE : own->successors[0];
}

IrSearch ir_find_search(const IrNest *nest, uint32_t loop)
{
    const IrFunction *function = nest->function;
    IrBlockRef header = nest->loops.loops[loop].header, block = header;
    IrComparison test = ir_loop_test(nest, loop);
    IrRef index = ir_block(function, header)->first;
    bool descends = test.right == index;
    IrSearch search = {index, descends, test.op == IR_SLE || test.op == IR_ULE};
    int64_t step = 0;
    if ((test.op != IR_SLT && test.op != IR_ULT && !search.reaches_limit) ||
        (test.left != index && !descends) || ir_value(function, index)->op != IR_PHI ||
        ir_width(ir_type_of(function, index)) < 32 ||
        ir_varies_in(nest, descends ? test.left : test.right, loop) ||
        !ir_form_is_constant(ir_induction_step(nest, index), &step) || step != (descends ? -1 : 1))
        return (IrSearch){0};
    do {
        IR_EACH_VALUE (function, block, ref)
            if (!admit(nest, loop, ref, &search) || search.tests.count > TEST_LIMIT)
                return (IrSearch){0};
        block = next_in_loop(nest, loop, block);
    } while (block && block != header);
    return block ? search : (IrSearch){0};
}
