/* Finds the accesses that have unit stride in an inner loop but are scattered across the lanes, so
 * that they can go through tiles. */
#include "ir/analysis/trip_count.h"
#include "ir/simd/facts.h"

/* With a uniform trip count, each iteration knows how many are left. */
static bool has_uniform_trip_count(const SimdFacts *facts, uint32_t loop)
{
    const IrNest *nest = &facts->graph->nest;
    return !facts->divergent[loop] && ir_has_one_exit(nest, loop) && ir_trip_count(nest, loop).bits;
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
           ir_type_of(function, load) == ir_accessed_type(function, store) &&
           simd_loop_of(graph, ir_value(function, load)->block) ==
               simd_loop_of(graph, ir_value(function, store)->block) &&
           comes_before(graph, load, store);
}

/* Whether it may be moved past everything else in its loop. A fault would lose a delayed store. */
static bool is_undisturbed(const SimdGraph *graph, IrRef access, uint32_t loop)
{
    const IrFunction *function = graph->function;
    bool loads = ir_value(function, access)->op == IR_LOAD;
    unsigned disturbing = loads ? IR_WRITES : IR_READS | IR_WRITES;
    SIMD_EACH_LOOP_VALUE (graph, loop, ref) {
        if (!loads && ir_has(function, ref, IR_FAULTS))
            return false;
        if (ref != access && ir_has(function, ref, disturbing) &&
            simd_may_share_memory(graph, access, ref) && !updates_in_place(graph, access, ref) &&
            !updates_in_place(graph, ref, access))
            return false;
    }
    return true;
}

/* The access must run in every iteration, since each takes the next vector of the tile. */
static bool has_unit_stride(const SimdFacts *facts, IrRef ref, uint32_t number)
{
    const SimdGraph *graph = facts->graph;
    const IrLoop *loop = simd_loop(graph, number);
    const IrValue *value = ir_value(graph->function, ref);
    if (!facts->accesses[ref].first || facts->accesses[ref].pattern != SIMD_SCATTERED ||
        ir_operand_type(graph->function, ref, 0) != IR_POINTER)
        return false;
    return ir_dominates(&graph->nest.cfg, value->block, loop->latch) &&
           ir_step_bytes(&graph->nest, ref) == ir_access_bytes(graph->function, ref) &&
           (value->op == IR_LOAD || value->block != loop->header) &&
           is_undisturbed(graph, ref, number);
}

void simd_find_unit_strides(SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    for (uint32_t position = 0; position < graph->count; position++) {
        uint32_t loop = simd_loop_of(graph, graph->order[position]);
        IR_EACH_VALUE (graph->function, graph->order[position], ref) {
            if (!loop || !has_unit_stride(facts, ref, loop))
                continue;
            facts->accesses[ref].is_consecutive = true;
            if (facts->tile_count < SIMD_TILE_LIMIT &&
                (ir_value(graph->function, ref)->op == IR_LOAD ||
                 has_uniform_trip_count(facts, loop))) {
                facts->tile_count++;
                facts->accesses[ref].pattern = SIMD_UNIT_STRIDE;
                LIST_PUSH(facts->arena, facts->unit_strides, ref);
            }
        }
    }
}
