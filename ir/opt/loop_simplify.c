#include "ir/opt/loop_simplify.h"

#include "ir/analysis/cfg.h"
#include "ir/build.h"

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
    IrBlockList predecessors = ir_block(function, block)->predecessors;
    IrRef merged = ir_phi(function, block, ir_type_of(function, phi));
    IrRef *operands = ir_value(function, merged)->operands;
    for (uint32_t index = 0; index < predecessors.count; index++)
        operands[index] = ir_incoming(function, phi, predecessors.items[index]);
    if (predecessors.count == 1)
        ir_replace(function, merged, operands[0]);
    return merged;
}

static void simplify_loop(IrFunction *function, const IrCfg *cfg, IrBlockRef header)
{
    IrBlockRef preheader = funnel(function, cfg, header, false);
    IrBlockRef latch = funnel(function, cfg, header, true);
    ir_jump(&(IrBuilder){function, preheader}, header);
    ir_jump(&(IrBuilder){function, latch}, header);

    IR_EACH_PHI (function, header, phi) {
        IrRef entering = funnel_phi(function, phi, preheader);
        IrRef repeating = funnel_phi(function, phi, latch);
        IrValue *value = ir_value(function, phi);
        value->operands[0] = entering;
        value->operands[1] = repeating;
        value->operand_count = 2;
    }
    IrBlockList *predecessors = &ir_block(function, header)->predecessors;
    predecessors->items[0] = preheader;
    predecessors->items[1] = latch;
    predecessors->count = 2;
}

void ir_simplify_loops(IrFunction *function, Arena *arena)
{
    IrCfg cfg = ir_cfg(function, arena);
    IrLoops found = ir_loops(function, &cfg, arena);
    for (uint32_t loop = 1; loop < found.count; loop++)
        simplify_loop(function, &cfg, found.loops[loop].header);
}
