/* Full unrolling, of short counted loops whose counter indexes a slot. The indices become
 * constants, so the slot can be promoted: a small local array, or the lanes of a framework vector,
 * ends up in registers. Other loops are left to the back ends, but for the tiny ones of a
 * kernel that is collapsed or adds to the undo log. */
#include "ir/analysis/slice.h"
#include "ir/analysis/trip_count.h"
#include "ir/opt/passes.h"

enum {
    TRIP_COUNT_LIMIT = 64,
    COPIED_VALUE_LIMIT = 4096,

    TINY_TRIP_COUNT = 4
};

/* Nothing more is unrolled in a function that has had this many values. */
enum { FUNCTION_VALUE_LIMIT = 250000 };

/* An innermost loop that is entered by one edge, repeats by one, and is left only by its header. */
typedef struct Candidate {
    IrBlockList blocks; /* in reverse postorder, so the header is first */
    uint32_t value_count;
    bool has_inner_loop;
    uint32_t exit_side;
    const IrLoop *natural;
} Candidate;

typedef struct Unroller {
    IrFunction *function;
    IrRef *copies;            /* by value, for the iteration being copied */
    IrBlockRef *block_copies; /* by block */
    uint32_t value_count;     /* that `copies` covers */
    IrSlice *indices;         /* NULL if tiny loops are wanted, whatever they index */
} Unroller;

static bool is_arithmetic(const IrFunction *function, IrRef ref)
{
    return ir_has(function, ref, IR_PURE) && ir_value(function, ref)->op != IR_PHI;
}

static bool indexes_slot(IrSlice *indices, const Candidate *loop, IrRef counter)
{
    const IrFunction *function = indices->function;
    ir_slice_clear(indices);
    for (uint32_t k = 0; k < loop->blocks.count; k++)
        IR_EACH_VALUE (function, loop->blocks.items[k], ref)
            if (ir_value(function, ref)->op == IR_ELEMENT &&
                ir_value(function, ir_base(function, ref))->op == IR_SLOT)
                ir_slice_add(indices, ir_operand(function, ref, 1));
    return indices->has[counter];
}

static IrRef copy_of(const Unroller *unroller, IrRef ref)
{
    return ref < unroller->value_count && unroller->copies[ref] ? unroller->copies[ref] : ref;
}

static void copy_values(const Unroller *unroller, IrBuilder *builder, IrBlockRef block)
{
    IrFunction *function = unroller->function;
    IR_EACH_VALUE (function, block, ref) {
        IrValue value = *ir_value(function, ref);
        if (value.op == IR_PHI || ir_has(function, ref, IR_ENDS_BLOCK))
            continue;
        IrRef *operands = ARENA_NEW(ir_scratch(function), IrRef, value.operand_count);
        for (uint32_t k = 0; k < value.operand_count; k++)
            operands[k] = copy_of(unroller, ir_operand(function, ref, k));
        builder->site = value.site;
        unroller->copies[ref] = ir_insert(builder, value.op, value.type, value.immediate,
                                          value.operand_count, operands);
    }
}

/* All the predecessors have been copied, each adding its edge. */
static void copy_phis(const Unroller *unroller, IrBlockRef block)
{
    IrFunction *function = unroller->function;
    IrBlockRef block_copy = unroller->block_copies[block];
    IR_EACH_PHI (function, block, phi) {
        IrRef copy = ir_phi(function, block_copy, ir_type_of(function, phi));
        for (uint32_t k = 0; k < ir_value(function, phi)->operand_count; k++) {
            IrBlockRef from =
                unroller->block_copies[ir_block(function, block)->predecessors.items[k]];
            ir_value(function, copy)
                ->operands[ir_predecessor_position(function, block_copy, from)] =
                copy_of(unroller, ir_operand(function, phi, k));
        }
        unroller->copies[phi] = copy;
    }
}

static void copy_exits(const Unroller *unroller, IrBuilder *builder, IrBlockRef block)
{
    IrFunction *function = unroller->function;
    IrBlock original = *ir_block(function, block);
    IrBlockRef first = unroller->block_copies[original.successors[0]];
    if (original.successor_count == 1) {
        ir_jump(builder, first);
        return;
    }
    /* Built on the original condition, which is no constant, so that both edges are there. */
    IrRef condition = ir_operand(function, original.last, 0);
    ir_branch(builder, condition, first, unroller->block_copies[original.successors[1]]);
    ir_value(function, ir_block(function, builder->block)->last)->operands[0] =
        copy_of(unroller, condition);
}

/* Gives the header's phis, all at once, what comes in from `predecessor`. */
static void advance_phis(const Unroller *unroller, IrBlockRef header, IrBlockRef predecessor)
{
    IrFunction *function = unroller->function;
    IrRefList values = {0};
    IR_EACH_PHI (function, header, phi)
        LIST_PUSH(ir_scratch(function), values,
                  copy_of(unroller, ir_incoming(function, phi, predecessor)));
    uint32_t position = 0;
    IR_EACH_PHI (function, header, phi)
        unroller->copies[phi] = values.items[position++];
}

/* Copies the body to the open end of `start`. Returns the open block in which the next iteration
 * starts. */
static IrBlockRef copy_iteration(const Unroller *unroller, const Candidate *loop, IrBlockRef start)
{
    IrFunction *function = unroller->function;
    IrBlockRef header = loop->blocks.items[0];
    for (uint32_t k = 0; k < loop->blocks.count; k++)
        unroller->block_copies[loop->blocks.items[k]] = ir_add_block(function);
    IrBlockRef next = unroller->block_copies[header];
    IrBlockRef body = ir_block(function, header)->successors[1 - loop->exit_side];
    IrBuilder builder = {.function = function, .block = start};
    copy_values(unroller, &builder, header);
    ir_jump(&builder, unroller->block_copies[body]);

    for (uint32_t k = 1; k < loop->blocks.count; k++) {
        IrBlockRef block = loop->blocks.items[k];
        builder.block = unroller->block_copies[block];
        unroller->block_copies[header] = start;
        copy_phis(unroller, block);
        unroller->block_copies[header] = next;
        copy_values(unroller, &builder, block);
        copy_exits(unroller, &builder, block);
    }
    advance_phis(unroller, header, loop->natural->latch);
    return next;
}

/* The header stays, for its last test, so what follows the loop still finds its values. */
static void unroll(const Unroller *unroller, Candidate *loop, uint32_t trip_count)
{
    IrFunction *function = unroller->function;
    IrBlockRef header = loop->natural->header, preheader = loop->natural->preheader;
    IrBlockRef block =
        ir_split_edge(function, preheader, ir_side_toward(function, preheader, header));
    advance_phis(unroller, header, block);
    ir_remove(function, ir_block(function, block)->last);
    for (uint32_t done = 0; done < trip_count; done++)
        block = copy_iteration(unroller, loop, block);
    ir_jump(&(IrBuilder){.function = function, .block = block}, header);
    IR_EACH_PHI (function, header, phi)
        ir_value(function, phi)->operands[ir_predecessor_position(function, header, block)] =
            unroller->copies[phi];
    ir_decide_branch(function, header, loop->exit_side);

    for (uint32_t k = 0; k < loop->blocks.count; k++)
        IR_EACH_VALUE (function, loop->blocks.items[k], ref)
            unroller->copies[ref] = IR_NONE;
}

static bool try_to_unroll(const Unroller *unroller, const IrNest *nest, const IrLoop *found,
                          Candidate *loop)
{
    if (loop->has_inner_loop || found->exits.count != 1)
        return false;
    loop->natural = found;
    loop->exit_side = ir_side_toward(unroller->function, found->header, found->exits.items[0].to);
    IR_EACH_PHI (unroller->function, found->header, phi) {
        uint32_t count = ir_constant_trip_count(nest, phi, TRIP_COUNT_LIMIT);
        if (count > TRIP_COUNT_LIMIT || (uint64_t)count * loop->value_count > COPIED_VALUE_LIMIT ||
            !(unroller->indices ? indexes_slot(unroller->indices, loop, phi)
                                : count <= TINY_TRIP_COUNT))
            continue;
        unroll(unroller, loop, count);
        return true;
    }
    return false;
}

static bool unroll_loops(IrFunction *function, bool takes_tiny)
{
    Arena *scratch = ir_scratch(function);
    IrNest nest = ir_nest(function, NULL, scratch);
    const IrLoops *loops = &nest.loops;
    if (loops->irreducible)
        return false;
    Candidate *candidates = ARENA_NEW(scratch, Candidate, loops->count);
    for (uint32_t k = 0; k < nest.cfg.count; k++) {
        Candidate *loop = &candidates[loops->innermost[nest.cfg.order[k]]];
        LIST_PUSH(scratch, loop->blocks, nest.cfg.order[k]);
        IR_EACH_VALUE (function, nest.cfg.order[k], ref)
            loop->value_count++;
    }
    for (uint32_t number = 1; number < loops->count; number++)
        candidates[loops->loops[number].parent].has_inner_loop = true;

    IrSlice indices = ir_slice(function, is_arithmetic, scratch);
    Unroller unroller = {function, IR_BY_VALUE(function, IrRef), IR_BY_BLOCK(function, IrBlockRef),
                         function->values.count, takes_tiny ? NULL : &indices};
    bool changed = false;
    for (uint32_t number = 1;
         number < loops->count && function->values.count < FUNCTION_VALUE_LIMIT; number++)
        changed |= try_to_unroll(&unroller, &nest, &loops->loops[number], &candidates[number]);
    return changed;
}

bool ir_unroll_loops(IrFunction *function)
{
    return unroll_loops(function, false);
}

bool ir_unroll_tiny_loops(IrFunction *function)
{
    return unroll_loops(function, true);
}
