/* Which values may differ between the items of a group, or of a warp. Everything starts as uniform.
 * A branch on a varying condition opens a region, which ends at the first block that all its paths
 * pass; the phis there and in between vary. */
#include "ir/analysis/cfg.h"
#include "ir/group/cut.h"

typedef struct Analysis {
    const IrFunction *function;
    IrCfg cfg;
    IrLoops loops;
    bool trusts_loads;
    bool within_warps;
    GroupVariance result;
    /* By block: */
    bool *resumes;
    IrBlockRef *seen_from; /* the latest branch whose region has it */
    IrBlockList waiting, region;
} Analysis;

static void reach_successors(Analysis *analysis, IrBlockRef block, IrBlockRef branch)
{
    const IrBlock *source = ir_block(analysis->function, block);
    for (uint32_t side = 0; side < source->successor_count; side++) {
        if (analysis->seen_from[source->successors[side]] != branch)
            GROUP_PUSH(analysis->function, analysis->waiting, source->successors[side]);
        analysis->seen_from[source->successors[side]] = branch;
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
        analysis->result.varies[phi] = true;
}

/* If the region has a point, the items that reach it are taken to have gone the same way. */
static void trace_region(Analysis *analysis, IrBlockRef branch)
{
    const IrFunction *function = analysis->function;
    bool ends = false;
    bool has_point = false;
    analysis->waiting.count = analysis->region.count = 0;
    reach_successors(analysis, branch, branch);
    while (analysis->waiting.count > (ends ? 0 : 1)) {
        IrBlockRef block = take_waiting(analysis);
        ends |= !ir_block(function, block)->successor_count;
        has_point |= analysis->resumes[block];
        GROUP_PUSH(function, analysis->region, block);
        reach_successors(analysis, block, branch);
    }
    analysis->result.points_split |= has_point;
    if (analysis->waiting.count)
        vary_phis(analysis, analysis->waiting.items[0]);
    for (uint32_t k = 0; !has_point && k < analysis->region.count; k++)
        vary_phis(analysis, analysis->region.items[k]);
}

static bool starts_variance(const Analysis *analysis, const IrValue *value)
{
    switch (value->op) {
    case IR_GROUP:
        return value->immediate < IR_GROUP_GROUP_X || value->immediate == IR_GROUP_ITEM;
    case IR_LOAD:
        return !analysis->trusts_loads;
    default:
        return ir_op_has(value->op, IR_READS);
    }
}

/* Whether the lanes of a warp have values from one aligned run of as many numbers. */
static bool counts_lanes(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (value->op != IR_GROUP || value->immediate != IR_GROUP_ITEM_X)
        return value->op == IR_GROUP && value->immediate == IR_GROUP_ITEM;
    IrGroupShape shape = ir_group_shape(function->module);
    return shape.sizes[0] == shape.size || shape.sizes[0] % IR_GPU_WARP_SIZE == 0;
}

/* Whether it tells warps apart, but not their lanes: `item / 32`, say, or `item < 64`. */
static bool ignores_lane(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (value->operand_count != 2 || value->op == IR_PHI)
        return false;
    IrRef left = ir_operand(function, ref, 0);
    IrRef right = ir_operand(function, ref, 1);
    bool is_less = value->op == IR_SLT || value->op == IR_ULT;
    int64_t number = 0;
    if (counts_lanes(function, right) && ir_is_constant(function, left, &number))
        return is_less && (number + 1) % IR_GPU_WARP_SIZE == 0;
    if (!counts_lanes(function, left) || !ir_is_constant(function, right, &number))
        return false;
    if (value->op == IR_LSHR || value->op == IR_ASHR)
        return number >= __builtin_ctz(IR_GPU_WARP_SIZE);
    return (is_less || value->op == IR_SDIV || value->op == IR_UDIV || value->op == IR_AND) &&
           number % IR_GPU_WARP_SIZE == 0;
}

static bool is_equal_in_warp(const Analysis *analysis, IrRef ref)
{
    const IrFunction *function = analysis->function;
    const IrValue *value = ir_value(function, ref);
    switch (value->op) {
    case IR_BALLOT:
        return true;
    case IR_SHUFFLE:
        return !analysis->result.varies[ir_operand(function, ref, 1)];
    case IR_GROUP:
        return value->immediate > IR_GROUP_ITEM_X && value->immediate < IR_GROUP_GROUP_X &&
               ir_group_shape(function->module).sizes[0] % IR_GPU_WARP_SIZE == 0;
    default:
        return ignores_lane(function, ref);
    }
}

static bool varies(const Analysis *analysis, IrRef ref)
{
    const IrFunction *function = analysis->function;
    if (analysis->within_warps && is_equal_in_warp(analysis, ref))
        return false;
    for (uint32_t position = 0; position < ir_value(function, ref)->operand_count; position++)
        if (analysis->result.varies[ir_operand(function, ref, position)])
            return true;
    return starts_variance(analysis, ir_value(function, ref));
}

static bool sweep(Analysis *analysis)
{
    bool changed = false;
    for (uint32_t position = 0; position < analysis->cfg.count; position++) {
        IR_EACH_VALUE (analysis->function, analysis->cfg.order[position], ref) {
            if (analysis->result.varies[ref] || !varies(analysis, ref))
                continue;
            analysis->result.varies[ref] = changed = true;
            if (ir_value(analysis->function, ref)->op == IR_BRANCH)
                trace_region(analysis, analysis->cfg.order[position]);
        }
    }
    return changed;
}

static GroupVariance analyse(const GroupCut *cut, bool trusts_loads, bool within_warps)
{
    IrFunction *function = cut->function;
    IrRef iteration = ir_floating(function, IR_ITERATION, IR_I32, 0);
    Analysis analysis = {
        .function = function,
        .cfg = ir_cfg(function, &function->module->arena),
        .trusts_loads = trusts_loads,
        .within_warps = within_warps,
        .result = {GROUP_NEW(function, bool, function->values.count)},
        .resumes = GROUP_NEW(function, bool, function->blocks.count),
        .seen_from = GROUP_NEW(function, IrBlockRef, function->blocks.count),
    };
    analysis.loops = ir_loops(function, &analysis.cfg, &function->module->arena);
    analysis.result.varies[iteration] = true;
    /* Making the flow reducible would send items that stay in a cycle and items that go round it
     * through one header, and a GPU would no longer see where they meet again. */
    analysis.result.points_split = analysis.loops.irreducible && cut->points.count;
    for (uint32_t k = 0; k < cut->points.count; k++)
        analysis.resumes[cut->points.items[k].resume] = true;
    while (sweep(&analysis))
        ;
    return analysis.result;
}

GroupVariance group_find_variance(const GroupCut *cut, bool trusts_loads)
{
    return analyse(cut, trusts_loads, false);
}

bool group_suits_sub_groups(const GroupCut *cut)
{
    GroupCut barriers = {cut->function, cut->start};
    for (uint32_t k = 0; k < cut->points.count; k++)
        if (ir_value(cut->function, cut->points.items[k].operations.items[0])->op == IR_BARRIER)
            GROUP_PUSH(cut->function, barriers.points, cut->points.items[k]);
    return !analyse(cut, false, true).points_split &&
           !analyse(&barriers, false, false).points_split;
}
