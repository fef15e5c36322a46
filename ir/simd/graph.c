/* Builds the graph by unifying exits, simplifying loops, and compacting each loop within the
 * reverse postorder. */
#include "ir/simd/graph.h"

#include "ir/build.h"

bool simd_loop_holds(const SimdGraph *graph, uint32_t loop, IrBlockRef block)
{
    const SimdLoop *outer = &graph->loops.items[loop];
    return !loop || (graph->position[outer->header] <= graph->position[block] &&
                     graph->position[block] <= graph->position[outer->latch]);
}

IrRef simd_loop_test(const SimdGraph *graph, uint32_t loop)
{
    const IrBlock *header = ir_block(graph->function, graph->loops.items[loop].header);
    if (header->successor_count != 2 || simd_loop_holds(graph, loop, header->successors[1]))
        return IR_NONE;
    IrRef test = ir_operand(graph->function, header->last, 0);
    return ir_value(graph->function, test)->op == IR_SLT ? test : IR_NONE;
}

/* A fault in any lane ends the call, so it becomes a check rather than an exit from its loop. */
static void fault_to_check(IrFunction *function, IrRef fault)
{
    IrBuilder builder = ir_builder_before(function, fault);
    ir_check(&builder, ir_constant(function, IR_BOOL, false), ir_value(function, fault)->immediate,
             ir_operand(function, fault, 0), ir_operand(function, fault, 1));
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

/* Sends the edges into `header` that are, or are not, back edges to a new block. */
static IrBlockRef funnel(IrFunction *function, const IrCfg *cfg, IrBlockRef header, bool back)
{
    IrBlockRef target = ir_add_block(function);
    IrBlockList predecessors = ir_block(function, header)->predecessors;
    for (uint32_t index = 0; index < predecessors.count; index++) {
        IrBlockRef from = predecessors.items[index];
        if (ir_dominates(cfg, header, from) != back)
            continue;
        IrBlock *source = ir_block(function, from);
        source->successors[source->successors[0] == header ? 0 : 1] = target;
        LIST_PUSH(&function->module->arena, ir_block(function, target)->predecessors, from);
    }
    return target;
}

/* What a phi of the header takes from the edges that now meet in `block`. */
static IrRef funnel_phi(IrFunction *function, IrRef phi, IrBlockRef block)
{
    IrBlockRef header = ir_value(function, phi)->block;
    IrBlockList predecessors = ir_block(function, block)->predecessors;
    IrRef merged = ir_phi(function, block, ir_type_of(function, phi));
    IrRef *operands = ir_value(function, merged)->operands;
    for (uint32_t index = 0; index < predecessors.count; index++)
        operands[index] = ir_operand(
            function, phi, ir_predecessor_position(function, header, predecessors.items[index]));
    if (predecessors.count == 1)
        ir_replace(function, merged, operands[0]);
    return merged;
}

static SimdLoop shape_loop(IrFunction *function, const IrCfg *cfg, IrBlockRef header)
{
    SimdLoop loop = {.header = header};
    loop.preheader = funnel(function, cfg, header, false);
    loop.latch = funnel(function, cfg, header, true);
    ir_jump(&(IrBuilder){function, loop.preheader}, header);
    ir_jump(&(IrBuilder){function, loop.latch}, header);

    IR_EACH_PHI (function, header, phi) {
        IrRef entering = funnel_phi(function, phi, loop.preheader);
        IrRef repeating = funnel_phi(function, phi, loop.latch);
        IrValue *value = ir_value(function, phi);
        value->operands[0] = entering;
        value->operands[1] = repeating;
        value->operand_count = 2;
    }
    IrBlockList *predecessors = &ir_block(function, header)->predecessors;
    predecessors->items[0] = loop.preheader;
    predecessors->items[1] = loop.latch;
    predecessors->count = 2;
    return loop;
}

/* False if a cycle has two ways in. */
static bool shape_loops(SimdGraph *graph, Arena *arena)
{
    IrCfg cfg = ir_cfg(graph->function, arena);
    IrLoops found = ir_loops(graph->function, &cfg, arena);
    if (found.irreducible)
        return false;
    SimdLoop *shaped = ARENA_NEW(arena, SimdLoop, graph->function->blocks.count);
    for (uint32_t loop = 1; loop < found.count; loop++)
        shaped[found.loops[loop].header] =
            shape_loop(graph->function, &cfg, found.loops[loop].header);

    graph->cfg = ir_cfg(graph->function, arena);
    found = ir_loops(graph->function, &graph->cfg, arena);
    graph->loop_of = found.innermost;
    for (uint32_t number = 0; number < found.count; number++) {
        SimdLoop loop = shaped[found.loops[number].header];
        loop.parent = found.loops[number].parent;
        loop.depth = found.loops[number].depth;
        LIST_PUSH(arena, graph->loops, loop);
    }
    return true;
}

/* Reverse postorder, with each loop drawn together where its header stood. */
static void order_blocks(SimdGraph *graph, Arena *arena)
{
    const SimdLoop *loops = graph->loops.items;
    uint32_t *sizes = ARENA_NEW(arena, uint32_t, graph->loops.count);
    uint32_t *cursors = ARENA_NEW(arena, uint32_t, graph->loops.count);
    for (uint32_t index = 0; index < graph->count; index++)
        for (uint32_t loop = graph->loop_of[graph->cfg.order[index]]; loop;
             loop = loops[loop].parent)
            sizes[loop]++;

    for (uint32_t index = 0; index < graph->count; index++) {
        IrBlockRef block = graph->cfg.order[index];
        uint32_t number = graph->loop_of[block];
        if (loops[number].header == block) {
            cursors[number] = cursors[loops[number].parent];
            cursors[loops[number].parent] += sizes[number];
        }
        graph->position[block] = cursors[number]++;
        graph->order[graph->position[block]] = block;
    }
}

static bool find_exits(SimdGraph *graph, Arena *arena)
{
    SimdLoop *loops = graph->loops.items;
    for (uint32_t position = 0; position < graph->count; position++) {
        IrBlockRef from = graph->order[position];
        const IrBlock *block = ir_block(graph->function, from);
        for (uint32_t index = 0; index < block->successor_count; index++)
            for (uint32_t loop = graph->loop_of[from];
                 !simd_loop_holds(graph, loop, block->successors[index]); loop = loops[loop].parent)
                LIST_PUSH(arena, loops[loop].exits, block->successors[index]);
    }
    for (uint32_t loop = 1; loop < graph->loops.count; loop++)
        if (!loops[loop].exits.count)
            return false;
    return true;
}

bool simd_build_graph(IrFunction *function, Arena *arena, SimdGraph *graph)
{
    *graph = (SimdGraph){.function = function};
    join_exits(function);
    if (!shape_loops(graph, arena))
        return false;

    graph->count = graph->cfg.count;
    if (graph->count > SIMD_BLOCK_LIMIT)
        return false;
    graph->order = ARENA_NEW(arena, IrBlockRef, graph->count);
    graph->position = ARENA_NEW(arena, uint32_t, function->blocks.count);
    order_blocks(graph, arena);
    return find_exits(graph, arena);
}
