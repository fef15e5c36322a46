/* Finds the accesses that have unit stride in an inner loop but are scattered across the lanes, so
 * that they can go through tiles. Also hoists invariant code out of loop headers. */
#include "ir/build.h"
#include "ir/simd/facts.h"

#define IRREGULAR INT64_MIN

static bool loop_may_change(const SimdGraph *graph, uint32_t loop, IrRef load, bool distinct)
{
    SIMD_EACH_LOOP_VALUE (graph, loop, ref) {
        if (ir_has(graph->function, ref, IR_WRITES) &&
            simd_may_share_memory(graph->function, load, ref, distinct))
            return true;
    }
    return false;
}

static bool is_inside(const SimdGraph *graph, uint32_t loop, IrRef ref)
{
    IrBlockRef block = ir_value(graph->function, ref)->block;
    return block && simd_loop_holds(graph, loop, block);
}

static bool has_operand_inside(const SimdGraph *graph, uint32_t loop, IrRef ref)
{
    for (uint32_t position = 0; position < ir_value(graph->function, ref)->operand_count;
         position++)
        if (is_inside(graph, loop, ir_operand(graph->function, ref, position)))
            return true;
    return false;
}

/* The header runs at least once, so nothing that is moved would not have run. */
static void hoist_from_header(SimdGraph *graph, uint32_t number, bool distinct)
{
    IrFunction *function = graph->function;
    const SimdLoop *loop = &graph->loops.items[number];
    IrBuilder before = ir_builder_before(function, ir_block(function, loop->preheader)->last);
    IR_EACH_VALUE (function, loop->header, ref) {
        IrOp op = ir_value(function, ref)->op;
        bool may_move = op == IR_LOAD ? !loop_may_change(graph, number, ref, distinct)
                                      : op == IR_CHECK || (op != IR_PHI && ir_op_has(op, IR_PURE));
        if (may_move && !has_operand_inside(graph, number, ref))
            ir_move(&before, ref);
        else if (ir_op_has(op, IR_WRITES | IR_FAULTS))
            return;
    }
}

void simd_hoist_loop_tests(SimdGraph *graph, bool distinct)
{
    for (uint32_t number = graph->loops.count; number-- > 1;)
        hoist_from_header(graph, number, distinct);
}

typedef struct Steps {
    const SimdGraph *graph;
    uint32_t loop;
    bool distinct;
    int64_t *steps; /* by value of the loop itself: what each iteration adds to it, or IRREGULAR */
} Steps;

static int64_t operand_step(const Steps *known, IrRef ref, uint32_t position)
{
    const SimdGraph *graph = known->graph;
    IrRef operand = ir_operand(graph->function, ref, position);
    if (!is_inside(graph, known->loop, operand))
        return 0;
    bool is_nested = graph->loop_of[ir_value(graph->function, operand)->block] != known->loop;
    return is_nested ? IRREGULAR : known->steps[operand];
}

/* Small enough that no sum or product of two overflows. */
static int64_t if_small(int64_t step)
{
    return step >= INT16_MIN && step <= INT16_MAX ? step : IRREGULAR;
}

static int64_t phi_step(const Steps *known, IrRef phi)
{
    const IrFunction *function = known->graph->function;
    if (ir_value(function, phi)->block != known->graph->loops.items[known->loop].header)
        return IRREGULAR;
    IrRef next = ir_operand(function, phi, 1);
    const IrValue *value = ir_value(function, next);
    int64_t step = value->immediate;
    bool adds =
        value->op == IR_OFFSET ||
        (value->op == IR_ADD && ir_is_constant(function, ir_operand(function, next, 1), &step));
    return adds && ir_operand(function, next, 0) == phi ? if_small(step) : IRREGULAR;
}

/* Then adding 1 never wraps. */
static bool is_bounded_above(const Steps *known, IrRef counter)
{
    IrRef test = simd_loop_test(known->graph, known->loop);
    return test && ir_operand(known->graph->function, test, 0) == counter;
}

/* An i32 index that wrapped would be near -2^31, where there is nothing to load. */
static int64_t moving_step(const Steps *known, IrRef ref, const int64_t *steps)
{
    const IrFunction *function = known->graph->function;
    const IrValue *value = ir_value(function, ref);
    switch (value->op) {
    case IR_ADD:
    case IR_OFFSET:
        return steps[0] + steps[1];
    case IR_SUB:
        return steps[0] - steps[1];
    case IR_ELEMENT:
        return if_small(value->immediate) == IRREGULAR ? IRREGULAR
                                                       : steps[0] + steps[1] * value->immediate;
    case IR_SEXT:
        return steps[0] == 1 && is_bounded_above(known, ir_operand(function, ref, 0)) ? 1
                                                                                      : IRREGULAR;
    default:
        return IRREGULAR;
    }
}

static int64_t find_step(const Steps *known, IrRef ref)
{
    const IrValue *value = ir_value(known->graph->function, ref);
    if (value->op == IR_PHI)
        return phi_step(known, ref);
    if (value->op != IR_LOAD && !ir_op_has(value->op, IR_PURE))
        return IRREGULAR;
    int64_t steps[3] = {0};
    bool moves = false;
    for (uint32_t position = 0; position < value->operand_count; position++) {
        steps[position] = operand_step(known, ref, position);
        if (steps[position] == IRREGULAR)
            return IRREGULAR;
        moves |= steps[position] != 0;
    }
    if (moves)
        return if_small(moving_step(known, ref, steps));
    return value->op == IR_LOAD && loop_may_change(known->graph, known->loop, ref, known->distinct)
               ? IRREGULAR
               : 0;
}

/* Then each iteration knows how many are left. */
static bool has_uniform_trip_count(const SimdFacts *facts, const Steps *known)
{
    IrRef test = simd_loop_test(facts->graph, known->loop);
    return test && !facts->divergent[known->loop] &&
           facts->graph->loops.items[known->loop].exits.count == 1 &&
           is_inside(facts->graph, known->loop, test) && operand_step(known, test, 0) == 1 &&
           operand_step(known, test, 1) == 0;
}

static bool comes_before(const SimdGraph *graph, IrRef first, IrRef second)
{
    const IrFunction *function = graph->function;
    IrBlockRef from = ir_value(function, first)->block, to = ir_value(function, second)->block;
    if (from != to)
        return graph->position[from] < graph->position[to];
    while (first && first != second)
        first = ir_value(function, first)->next;
    return first == second;
}

/* As in `row[k] *= 2`: moving the load earlier or the store later changes nothing. */
static bool updates_in_place(const SimdGraph *graph, IrRef load, IrRef store)
{
    const IrFunction *function = graph->function;
    return ir_value(function, load)->op == IR_LOAD && ir_value(function, store)->op == IR_STORE &&
           ir_operand(function, load, 0) == ir_operand(function, store, 0) &&
           ir_type_of(function, load) == simd_accessed_type(function, store) &&
           graph->loop_of[ir_value(function, load)->block] ==
               graph->loop_of[ir_value(function, store)->block] &&
           comes_before(graph, load, store);
}

/* Whether it may be moved past everything else in its loop. A fault would lose a delayed store. */
static bool is_undisturbed(const Steps *known, IrRef access)
{
    const SimdGraph *graph = known->graph;
    const IrFunction *function = graph->function;
    bool loads = ir_value(function, access)->op == IR_LOAD;
    unsigned disturbing = loads ? IR_WRITES : IR_READS | IR_WRITES;
    SIMD_EACH_LOOP_VALUE (graph, known->loop, ref) {
        if (!loads && ir_has(function, ref, IR_FAULTS))
            return false;
        if (ref != access && ir_has(function, ref, disturbing) &&
            simd_may_share_memory(function, access, ref, known->distinct) &&
            !updates_in_place(graph, access, ref) && !updates_in_place(graph, ref, access))
            return false;
    }
    return true;
}

/* The access must run in every iteration, since each takes the next vector of the tile. */
static bool has_unit_stride(const SimdFacts *facts, const Steps *known, IrRef ref)
{
    const SimdGraph *graph = facts->graph;
    const SimdLoop *loop = &graph->loops.items[known->loop];
    const IrValue *value = ir_value(graph->function, ref);
    if (!facts->accesses[ref].first || facts->accesses[ref].pattern != SIMD_SCATTERED ||
        ir_type_of(graph->function, ir_operand(graph->function, ref, 0)) != IR_POINTER)
        return false;
    return operand_step(known, ref, 0) ==
               ir_type_info[simd_accessed_type(graph->function, ref)].size_bytes &&
           ir_dominates(&graph->cfg, value->block, loop->latch) &&
           (value->op == IR_LOAD ||
            (value->block != loop->header && has_uniform_trip_count(facts, known))) &&
           is_undisturbed(known, ref);
}

void simd_find_unit_strides(SimdFacts *facts, bool distinct)
{
    const SimdGraph *graph = facts->graph;
    Steps known = {.graph = graph,
                   .distinct = distinct,
                   .steps = ARENA_NEW(facts->arena, int64_t, graph->function->values.count)};
    for (uint32_t position = 0; position < graph->count; position++) {
        known.loop = graph->loop_of[graph->order[position]];
        if (!known.loop)
            continue;
        IR_EACH_VALUE (graph->function, graph->order[position], ref) {
            known.steps[ref] = find_step(&known, ref);
            if (facts->tile_count < SIMD_TILE_LIMIT && has_unit_stride(facts, &known, ref)) {
                facts->tile_count++;
                facts->accesses[ref].pattern = SIMD_UNIT_STRIDE;
                LIST_PUSH(facts->arena, facts->unit_strides, ref);
            }
        }
    }
}
