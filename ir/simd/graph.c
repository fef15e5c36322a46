/* Builds the graph: unifies the exits, simplifies the loops, compacts each loop within the reverse
 * postorder, and hoists invariant code out of loop headers. */
#include "ir/simd/graph.h"

#include "ir/build.h"
#include "ir/opt/loop_simplify.h"

/* A fault in any lane ends the call, so it becomes a check rather than an exit from its loop. */
static void fault_to_check(IrFunction *function, IrRef fault)
{
    IrBuilder builder = ir_builder_before(function, fault);
    IrValue value = *ir_value(function, fault);
    ir_check_with_details(&builder, ir_constant(function, IR_BOOL, false), value.immediate,
                          value.operand_count, value.operands);
}

static void join_exits(IrFunction *function)
{
    IrBlockRef exit = ir_add_block(function);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < exit; block++) {
        IrRef last = ir_block(function, block)->last;
        if (!last || ir_block(function, block)->successor_count)
            continue;
        if (ir_value(function, last)->op == IR_FAULT)
            fault_to_check(function, last);
        ir_remove(function, last);
        ir_jump(&(IrBuilder){function, block}, exit);
    }
    ir_emit(&(IrBuilder){function, exit}, IR_RETURN, IR_VOID, 0, 0, NULL);
}

/* Reverse postorder, with each loop drawn together where its header stood. */
static void order_blocks(SimdGraph *graph, Arena *arena)
{
    const IrLoop *loops = graph->nest.loops.loops;
    uint32_t *sizes = ARENA_NEW(arena, uint32_t, graph->nest.loops.count);
    uint32_t *cursors = ARENA_NEW(arena, uint32_t, graph->nest.loops.count);
    for (uint32_t index = 0; index < graph->count; index++)
        for (uint32_t loop = simd_loop_of(graph, graph->nest.cfg.order[index]); loop;
             loop = loops[loop].parent)
            sizes[loop]++;

    for (uint32_t index = 0; index < graph->count; index++) {
        IrBlockRef block = graph->nest.cfg.order[index];
        uint32_t number = simd_loop_of(graph, block);
        if (loops[number].header == block) {
            cursors[number] = cursors[loops[number].parent];
            cursors[loops[number].parent] += sizes[number];
        }
        graph->position[block] = cursors[number]++;
        graph->order[graph->position[block]] = block;
    }
}

bool simd_may_share_memory(const SimdGraph *graph, IrRef first, IrRef second)
{
    const IrFunction *function = graph->function;
    IrRef left = ir_operand(function, first, 0), right = ir_operand(function, second, 0);
    if (ir_type_of(function, left) != ir_type_of(function, right))
        return false;
    uint32_t left_source = ir_sole_source(&graph->provenance, function, left);
    uint32_t right_source = ir_sole_source(&graph->provenance, function, right);
    return !graph->distinct || left_source == IR_NO_ROOT || right_source == IR_NO_ROOT ||
           left_source == right_source;
}

static bool loop_may_change(const SimdGraph *graph, uint32_t loop, IrRef load)
{
    SIMD_EACH_LOOP_VALUE (graph, loop, ref) {
        if (ir_has(graph->function, ref, IR_WRITES) && simd_may_share_memory(graph, load, ref))
            return true;
    }
    return false;
}

static bool has_operand_inside(const SimdGraph *graph, uint32_t loop, IrRef ref)
{
    IR_EACH_OPERAND (graph->function, ref, operand)
        if (simd_loop_holds(graph, loop, ir_value(graph->function, operand)->block))
            return true;
    return false;
}

/* Loop-invariant code motion, which LLVM cannot do under a mask. The header runs at least once, so
 * nothing is speculated. */
static void hoist_from_header(const SimdGraph *graph, uint32_t number)
{
    IrFunction *function = graph->function;
    const IrLoop *loop = simd_loop(graph, number);
    IrBuilder before = ir_builder_at_end(function, loop->preheader);
    IR_EACH_VALUE (function, loop->header, ref) {
        IrOp op = ir_value(function, ref)->op;
        bool may_move = op == IR_LOAD ? !loop_may_change(graph, number, ref)
                                      : op == IR_CHECK || (op != IR_PHI && ir_op_has(op, IR_PURE));
        if (may_move && !has_operand_inside(graph, number, ref))
            ir_move(&before, ref);
        else if (ir_op_has(op, IR_WRITES | IR_FAULTS))
            return;
    }
}

bool simd_build_graph(IrFunction *function, bool distinct, Arena *arena, SimdGraph *graph)
{
    join_exits(function);
    ir_simplify_loops(function, arena);
    *graph = (SimdGraph){function, distinct, ir_provenance(function->module, arena)};
    if (!distinct)
        ir_share_uses(&graph->provenance);
    graph->nest = ir_nest(function, &graph->provenance, arena);
    graph->count = graph->nest.cfg.count;
    if (graph->nest.loops.irreducible || graph->count > SIMD_BLOCK_LIMIT)
        return false;
    graph->order = ARENA_NEW(arena, IrBlockRef, graph->count);
    graph->position = ARENA_NEW(arena, uint32_t, function->blocks.count);
    order_blocks(graph, arena);

    for (uint32_t loop = graph->nest.loops.count - 1; loop; loop--) {
        if (!simd_loop(graph, loop)->exits.count)
            return false;
        hoist_from_header(graph, loop);
    }
    /* The loads that were hoisted are invariant now. */
    graph->nest = ir_nest(function, &graph->provenance, arena);
    return true;
}
