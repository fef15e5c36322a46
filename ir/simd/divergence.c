/* Divergence analysis by sync dependence, after Moll and Hack, "Partial control-flow
 * linearization", PLDI 2018. Each edge out of a divergent branch gets a label, and labels flow
 * forward until only one block is waiting. A block that two labels reach is a join. */
#include "ir/simd/facts.h"

#include <string.h>

typedef struct Trace {
    SimdFacts *facts;
    IrBlockRef labels[SIMD_BLOCK_LIMIT]; /* by position */
    uint32_t waiting;
    bool progress;
} Trace;

uint32_t simd_divergent_loop_left(const SimdFacts *facts, IrBlockRef inside, IrBlockRef outside)
{
    const SimdGraph *graph = facts->graph;
    uint32_t outermost = 0;
    for (uint32_t loop = simd_loop_of(graph, inside); !simd_loop_holds(graph, loop, outside);
         loop = simd_loop(graph, loop)->parent)
        if (facts->divergent[loop])
            outermost = loop;
    return outermost;
}

IrBlockRef simd_mask_source(const SimdFacts *facts, IrBlockRef block)
{
    IrBlockRef dominator = facts->graph->nest.cfg.dominator[block];
    uint32_t loop = simd_divergent_loop_left(facts, dominator, block);
    return loop ? simd_loop(facts->graph, loop)->preheader : dominator;
}

bool simd_branch_diverges(const SimdFacts *facts, IrBlockRef block)
{
    const IrBlock *source = ir_block(facts->graph->function, block);
    return source->successor_count == 2 &&
           !simd_is_uniform(simd_operand_shape(facts, source->last, 0));
}

static void note(Trace *trace, bool *fact)
{
    trace->progress |= !*fact;
    *fact = true;
}

static void reach(Trace *trace, IrBlockRef block, IrBlockRef label)
{
    IrBlockRef *known = &trace->labels[trace->facts->graph->position[block]];
    if (!*known) {
        *known = label;
        trace->waiting++;
    } else if (*known != label) {
        *known = block;
        note(trace, &trace->facts->joins[block]);
    }
}

/* Some lanes iterate again while others wait outside, so any exit may be taken at any time. */
static void diverge_loop(Trace *trace, uint32_t number)
{
    const IrLoop *loop = simd_loop(trace->facts->graph, number);
    note(trace, &trace->facts->divergent[number]);
    trace->facts->own_mask[loop->header] = true;
    for (uint32_t index = 0; index < loop->exits.count; index++) {
        reach(trace, loop->exits.items[index].to, loop->exits.items[index].to);
        note(trace, &trace->facts->joins[loop->exits.items[index].to]);
    }
}

static void pass_through(Trace *trace, IrBlockRef block, IrBlockRef branch)
{
    const SimdGraph *graph = trace->facts->graph;
    if (ir_dominates(&graph->nest.cfg, simd_mask_source(trace->facts, block), branch))
        trace->facts->own_mask[block] = true;
    trace->waiting--;

    uint32_t loop = simd_loop_of(graph, block);
    if (simd_loop(graph, loop)->latch == block) {
        if (simd_loop_holds(graph, loop, branch))
            diverge_loop(trace, loop);
        return;
    }
    IR_EACH_SUCCESSOR (graph->function, block, next)
        reach(trace, next, trace->labels[graph->position[block]]);
}

static bool trace_branch(SimdFacts *facts, IrBlockRef branch)
{
    const SimdGraph *graph = facts->graph;
    Trace trace = {.facts = facts};
    for (int side = 0; side < 2; side++) {
        IrBlockRef successor = ir_block(graph->function, branch)->successors[side];
        reach(&trace, successor, successor);
    }
    for (uint32_t position = graph->position[branch] + 1; trace.waiting > 1; position++)
        if (trace.labels[position])
            pass_through(&trace, graph->order[position], branch);
    return trace.progress;
}

bool simd_trace_divergence(SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    memset(facts->own_mask, 0, graph->function->blocks.count * sizeof *facts->own_mask);
    bool progress = false;
    for (uint32_t position = 0; position < graph->count; position++)
        if (simd_branch_diverges(facts, graph->order[position]))
            progress |= trace_branch(facts, graph->order[position]);
    return progress;
}
