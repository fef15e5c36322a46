/* Unrolls short counted loops whose counter indexes a slot. The indices become constants, so the
 * slot can be promoted: a small local array, or the lanes of a framework vector, ends up in
 * registers. Every other loop is left to the back ends. */
#include "ir/evaluate.h"
#include "ir/opt/passes.h"

enum { TRIP_LIMIT = 64, COPIED_VALUE_LIMIT = 4096, INDEX_DEPTH_LIMIT = 4 };

/* Nothing more is unrolled in a function that has had this many values. */
enum { FUNCTION_VALUE_LIMIT = 250000 };

/* An innermost loop that is entered by one edge, repeats by one, and is left only by its header. */
typedef struct Candidate {
    IrBlockList blocks; /* in reverse postorder, so the header is first */
    uint32_t value_count;
    bool is_complex;
    uint32_t exit_side;
    IrBlockRef entry, latch;
    IrRef counter;
} Candidate;

typedef struct Unroller {
    IrFunction *function;
    IrRef *copies;            /* by value, for the trip being copied */
    IrBlockRef *block_copies; /* by block */
    uint32_t value_count;     /* that `copies` covers */
} Unroller;

static IrRef incoming(const IrFunction *function, IrRef phi, IrBlockRef predecessor)
{
    return ir_operand(
        function, phi,
        ir_predecessor_position(function, ir_value(function, phi)->block, predecessor));
}

/* Computes `ref` from constants and the counter's value. */
static bool compute(const IrFunction *function, IrRef ref, IrRef counter, int64_t count, int depth,
                    int64_t *result)
{
    *result = count;
    if (ref == counter || ir_is_constant(function, ref, result))
        return true;
    const IrValue *value = ir_value(function, ref);
    int64_t operands[3] = {0};
    if (depth == INDEX_DEPTH_LIMIT || value->op == IR_PHI || !value->operand_count ||
        value->operand_count > 2)
        return false;
    for (uint32_t k = 0; k < value->operand_count; k++)
        if (!compute(function, ir_operand(function, ref, k), counter, count, depth + 1,
                     &operands[k]))
            return false;
    return ir_evaluate(value->op, value->type, value->immediate,
                       ir_type_of(function, ir_operand(function, ref, 0)), operands, result);
}

/* Above TRIP_LIMIT where it is not known. */
static uint32_t trip_count(const IrFunction *function, const Candidate *loop)
{
    IrRef counter = loop->counter;
    IrRef condition = ir_operand(function, ir_block(function, loop->blocks.items[0])->last, 0);
    int64_t count = 0;
    int64_t holds = 0;
    bool known = ir_is_constant(function, incoming(function, counter, loop->entry), &count);
    for (uint32_t trips = 0; known && trips <= TRIP_LIMIT; trips++) {
        if (!compute(function, condition, counter, count, 0, &holds))
            break;
        if ((uint32_t)!holds == loop->exit_side)
            return trips;
        known =
            compute(function, incoming(function, counter, loop->latch), counter, count, 0, &count);
    }
    return TRIP_LIMIT + 1;
}

static bool follows_counter(const IrFunction *function, IrRef ref, IrRef counter, int depth)
{
    const IrValue *value = ir_value(function, ref);
    if (ref == counter || depth == INDEX_DEPTH_LIMIT || value->op == IR_PHI ||
        !ir_has(function, ref, IR_PURE))
        return ref == counter;
    for (uint32_t k = 0; k < value->operand_count; k++)
        if (follows_counter(function, ir_operand(function, ref, k), counter, depth + 1))
            return true;
    return false;
}

static bool indexes_slot(const IrFunction *function, const Candidate *loop)
{
    for (uint32_t k = 0; k < loop->blocks.count; k++)
        IR_EACH_VALUE (function, loop->blocks.items[k], ref) {
            IrRef base = ref;
            while (ir_value(function, base)->op == IR_ELEMENT ||
                   ir_value(function, base)->op == IR_OFFSET)
                base = ir_operand(function, base, 0);
            if (ir_value(function, ref)->op == IR_ELEMENT &&
                ir_value(function, base)->op == IR_SLOT &&
                follows_counter(function, ir_operand(function, ref, 1), loop->counter, 0))
                return true;
        }
    return false;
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
                  copy_of(unroller, incoming(function, phi, predecessor)));
    uint32_t position = 0;
    IR_EACH_PHI (function, header, phi)
        unroller->copies[phi] = values.items[position++];
}

/* From the open end of `start`; returns the open block in which the next trip starts. */
static IrBlockRef copy_trip(const Unroller *unroller, const Candidate *loop, IrBlockRef start)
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
    advance_phis(unroller, header, loop->latch);
    return next;
}

/* The header stays, for its last test, so what follows the loop still finds its values. */
static void unroll(const Unroller *unroller, Candidate *loop, uint32_t trips)
{
    IrFunction *function = unroller->function;
    IrBlockRef header = loop->blocks.items[0];
    IrBlockRef block =
        ir_split_edge(function, loop->entry, ir_side_toward(function, loop->entry, header));
    advance_phis(unroller, header, block);
    ir_remove(function, ir_block(function, block)->last);
    for (uint32_t trip = 0; trip < trips; trip++)
        block = copy_trip(unroller, loop, block);
    ir_jump(&(IrBuilder){.function = function, .block = block}, header);
    IR_EACH_PHI (function, header, phi)
        ir_value(function, phi)->operands[ir_predecessor_position(function, header, block)] =
            unroller->copies[phi];
    ir_decide_branch(function, header, loop->exit_side);

    for (uint32_t k = 0; k < loop->blocks.count; k++)
        IR_EACH_VALUE (function, loop->blocks.items[k], ref)
            unroller->copies[ref] = IR_NONE;
}

static void survey_block(const IrFunction *function, const IrLoops *loops, IrBlockRef block,
                         Candidate *loop)
{
    uint32_t number = loops->innermost[block];
    bool is_header = block == loops->loops[number].header;
    const IrBlock *links = ir_block(function, block);
    LIST_PUSH(ir_scratch(function), loop->blocks, block);
    IR_EACH_VALUE (function, block, ref)
        loop->value_count++;

    uint32_t exit_count = 0;
    for (uint32_t side = 0; side < links->successor_count; side++)
        if (loops->innermost[links->successors[side]] != number) {
            loop->exit_side = side;
            exit_count++;
        }
    loop->is_complex |= exit_count != is_header || (is_header && links->predecessors.count != 2);
    if (is_header && !loop->is_complex) {
        bool latch_is_first = loops->innermost[links->predecessors.items[0]] == number;
        loop->latch = links->predecessors.items[!latch_is_first];
        loop->entry = links->predecessors.items[latch_is_first];
    }
}

static bool try_to_unroll(const Unroller *unroller, Candidate *loop)
{
    IR_EACH_PHI (unroller->function, loop->blocks.items[0], phi) {
        loop->counter = phi;
        uint32_t trips = trip_count(unroller->function, loop);
        if (trips > TRIP_LIMIT || (uint64_t)trips * loop->value_count > COPIED_VALUE_LIMIT ||
            !indexes_slot(unroller->function, loop))
            continue;
        unroll(unroller, loop, trips);
        return true;
    }
    return false;
}

bool ir_unroll_loops(IrFunction *function)
{
    Arena *scratch = ir_scratch(function);
    IrCfg cfg = ir_cfg(function, scratch);
    IrLoops loops = ir_loops(function, &cfg, scratch);
    if (loops.irreducible)
        return false;
    Candidate *candidates = ARENA_NEW(scratch, Candidate, loops.count);
    for (uint32_t k = 0; k < cfg.count; k++)
        if (loops.innermost[cfg.order[k]])
            survey_block(function, &loops, cfg.order[k],
                         &candidates[loops.innermost[cfg.order[k]]]);
    for (uint32_t number = 1; number < loops.count; number++)
        candidates[loops.loops[number].parent].is_complex = true;

    Unroller unroller = {function, IR_BY_VALUE(function, IrRef), IR_BY_BLOCK(function, IrBlockRef),
                         function->values.count};
    bool changed = false;
    for (uint32_t number = 1; number < loops.count && function->values.count < FUNCTION_VALUE_LIMIT;
         number++)
        changed |= !candidates[number].is_complex && try_to_unroll(&unroller, &candidates[number]);
    return changed;
}
