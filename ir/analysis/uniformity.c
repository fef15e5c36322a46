/* Divergence analysis. Everything starts as uniform. A branch on a varying condition opens a
 * region, which ends at the first block that all its paths pass; the phis there and in between
 * vary. */
#include "ir/analysis/uniformity.h"

#include "ir/analysis/cfg.h"

typedef struct Analysis {
    IrUniformity *uniformity;
    const IrFunction *function;
    Arena *arena;
    IrCfg cfg;
    IrLoops loops;
    IrBlockRef *seen_from; /* by block: the latest branch whose region has it */
    IrBlockList waiting, region;
} Analysis;

static void reach_successors(Analysis *analysis, IrBlockRef block, IrBlockRef branch)
{
    IR_EACH_SUCCESSOR (analysis->function, block, next) {
        if (analysis->seen_from[next] != branch)
            LIST_PUSH(analysis->arena, analysis->waiting, next);
        analysis->seen_from[next] = branch;
    }
}

/* Any order is right; finishing inner loops first keeps regions small. */
static bool goes_first(const Analysis *analysis, IrBlockRef left, IrBlockRef right)
{
    uint32_t left_depth = analysis->loops.loops[analysis->loops.innermost[left]].depth;
    uint32_t right_depth = analysis->loops.loops[analysis->loops.innermost[right]].depth;
    if (analysis->cfg.position[left] < analysis->cfg.position[right])
        return left_depth >= right_depth ||
               !ir_loop_contains(&analysis->loops, analysis->loops.innermost[right], left);
    return left_depth > right_depth;
}

static IrBlockRef take_waiting(Analysis *analysis)
{
    IrBlockList *waiting = &analysis->waiting;
    uint32_t best = 0;
    for (uint32_t k = 1; k < waiting->count; k++)
        if (goes_first(analysis, waiting->items[k], waiting->items[best]))
            best = k;
    IrBlockRef block = waiting->items[best];
    waiting->items[best] = waiting->items[--waiting->count];
    return block;
}

static void vary_phis(const Analysis *analysis, IrBlockRef block)
{
    IR_EACH_PHI (analysis->function, block, phi)
        analysis->uniformity->varies[phi] = true;
}

/* If the region has a barrier, those that reach it are taken to have gone the same way. */
static void trace_region(Analysis *analysis, IrBlockRef branch)
{
    const IrFunction *function = analysis->function;
    bool ends = false;
    bool has_barrier = false;
    analysis->waiting.count = analysis->region.count = 0;
    reach_successors(analysis, branch, branch);
    while (analysis->waiting.count > (ends ? 0 : 1)) {
        IrBlockRef block = take_waiting(analysis);
        ends |= !ir_block(function, block)->successor_count;
        has_barrier |= analysis->uniformity->barriers && analysis->uniformity->barriers[block];
        LIST_PUSH(analysis->arena, analysis->region, block);
        reach_successors(analysis, block, branch);
    }
    analysis->uniformity->splits |= has_barrier;
    if (analysis->waiting.count)
        vary_phis(analysis, analysis->waiting.items[0]);
    for (uint32_t k = 0; !has_barrier && k < analysis->region.count; k++)
        vary_phis(analysis, analysis->region.items[k]);
}

static bool varies(const IrUniformity *uniformity, IrRef ref)
{
    IrVariation variation = uniformity->rule(uniformity, ref);
    IR_EACH_OPERAND (uniformity->function, ref, operand)
        if (variation == IR_AS_OPERANDS && uniformity->varies[operand])
            return true;
    return variation == IR_ALWAYS_VARYING;
}

static bool sweep(Analysis *analysis)
{
    bool changed = false;
    IR_EACH_IN_ORDER (analysis->function, analysis->cfg, ref) {
        if (analysis->uniformity->varies[ref] || !varies(analysis->uniformity, ref))
            continue;
        analysis->uniformity->varies[ref] = changed = true;
        const IrValue *value = ir_value(analysis->function, ref);
        if (value->op == IR_BRANCH && !analysis->uniformity->ignores_branches)
            trace_region(analysis, value->block);
    }
    return changed;
}

void ir_find_uniformity(IrUniformity *uniformity, Arena *arena)
{
    const IrFunction *function = uniformity->function;
    Analysis analysis = {uniformity, function, arena, ir_cfg(function, arena),
                         .seen_from = ARENA_NEW(arena, IrBlockRef, function->blocks.count)};
    analysis.loops = ir_loops(function, &analysis.cfg, arena);
    uniformity->varies = ARENA_NEW(arena, bool, function->values.count);
    for (IrRef ref = 1; ref < function->values.count; ref++)
        uniformity->varies[ref] = ir_has(function, ref, IR_BLOCKLESS) && varies(uniformity, ref);
    /* Making the flow reducible would send those that stay in a cycle and those that go round it
     * through one header, and a GPU would no longer see where they meet again. */
    uniformity->splits = analysis.loops.irreducible && uniformity->barriers;
    while (sweep(&analysis))
        ;
}

IrVariation ir_from_iteration(const IrUniformity *uniformity, IrRef ref)
{
    return ir_value(uniformity->function, ref)->op == IR_ITERATION ? IR_ALWAYS_VARYING
                                                                   : IR_AS_OPERANDS;
}

bool *ir_find_varying(const IrFunction *function, IrVariationRule *rule, Arena *arena)
{
    IrUniformity uniformity = {function, rule, .ignores_branches = true};
    ir_find_uniformity(&uniformity, arena);
    return uniformity.varies;
}
