/* CFG simplification: merges a block into its only predecessor, and bypasses empty blocks. */
#include "ir/opt/passes.h"

/* In reverse postorder, so that each value of a long chain moves once. */
bool ir_join_blocks(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    bool changed = false;
    for (uint32_t position = 1; position < cfg.count; position++) {
        IrBlockRef block = cfg.order[position];
        const IrBlockList *predecessors = &ir_block(function, block)->predecessors;
        if (predecessors->count != 1 ||
            ir_terminator_op(function, predecessors->items[0]) != IR_JUMP)
            continue;
        IR_EACH_PHI (function, block, phi)
            ir_replace(function, phi, ir_operand(function, phi, 0));
        ir_join_to_predecessor(function, block);
        changed = true;
    }
    return changed;
}

static bool phis_agree(const IrFunction *function, IrBlockRef block, uint32_t first,
                       uint32_t second)
{
    IR_EACH_PHI (function, block, phi)
        if (ir_operand(function, phi, first) != ir_operand(function, phi, second))
            return false;
    return true;
}

/* Removes a value with its last use. That may empty its block, so a whole nest of dead branches
 * goes in one sweep. Uses by phis are never subtracted, so the counts stay safe while edges change.
 */
static void drop_use(IrFunction *function, uint32_t *use_counts, IrRef used)
{
    IrRefList pending = {0};
    LIST_PUSH(ir_scratch(function), pending, used);
    while (pending.count) {
        IrRef ref = pending.items[--pending.count];
        const IrValue *value = ir_value(function, ref);
        if (--use_counts[ref] || value->op == IR_PHI || ir_op_has(value->op, IR_WRITES | IR_FAULTS))
            continue;
        IR_EACH_OPERAND (function, ref, operand)
            LIST_PUSH(ir_scratch(function), pending, operand);
        ir_remove(function, ref);
    }
}

/* Leads `from` straight to where `empty` jumps, unless it already has an edge there on which a phi
 * takes another value. */
static bool bypass(IrFunction *function, uint32_t *use_counts, IrBlockRef from, IrBlockRef empty)
{
    IrBlockRef target = ir_block(function, empty)->successors[0];
    uint32_t through = ir_predecessor_position(function, target, empty);
    uint32_t side = ir_side_toward(function, from, empty);
    const IrBlock *source = ir_block(function, from);
    if (source->successor_count == 2 && source->successors[1 - side] == target) {
        if (!phis_agree(function, target, through, ir_predecessor_position(function, target, from)))
            return false;
        IrRef condition = ir_operand(function, source->last, 0);
        ir_decide_branch(function, from, 1 - side);
        drop_use(function, use_counts, condition);
        return true;
    }
    ir_redirect(function, from, side, target);
    IR_EACH_PHI (function, target, ref) {
        const IrValue *phi = ir_value(function, ref);
        phi->operands[phi->operand_count - 1] = phi->operands[through];
    }
    return true;
}

/* Loops keep their headers apart, and gain no entries or latches. */
static bool can_skip(const IrFunction *function, const bool *is_header, IrBlockRef ref)
{
    const IrBlock *block = ir_block(function, ref);
    return ir_value(function, block->first)->op == IR_JUMP && !is_header[ref] &&
           (block->predecessors.count == 1 || !is_header[block->successors[0]]);
}

/* In postorder, so that each edge moves once. */
bool ir_skip_empty_blocks(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    uint32_t *use_counts = ir_count_uses(function, ir_scratch(function));
    bool *is_header = IR_BY_BLOCK(function, bool);
    for (uint32_t position = 0; position < cfg.count; position++)
        is_header[cfg.order[position]] = ir_has_back_edge(function, &cfg, cfg.order[position]);
    bool changed = false;
    for (uint32_t position = cfg.count - 1; position > 0; position--) {
        IrBlockRef block = cfg.order[position];
        if (!can_skip(function, is_header, block))
            continue;
        const IrBlockList *predecessors = &ir_block(function, block)->predecessors;
        for (uint32_t edge = predecessors->count; edge > 0; edge--)
            changed |= bypass(function, use_counts, predecessors->items[edge - 1], block);
        if (!predecessors->count)
            ir_remove(function, ir_block(function, block)->last);
    }
    return changed;
}
