/* Redundant phi elimination, by optimistic copy propagation. It finds the phis that can only ever
 * hold one other value, also where they feed each other in cycles. It assumes that they all do, and
 * revises that in reverse postorder until nothing changes, which takes about as many sweeps as
 * loops are nested. */
#include "ir/opt/passes.h"

enum { SWEEP_LIMIT = 64 };

/* `source` is, for each phi, the value it copies, itself, or none before its first visit. */
static IrRef find_source(const IrFunction *function, const IrRef *source, IrRef phi)
{
    IrRef found = IR_NONE;
    IR_EACH_OPERAND (function, phi, operand) {
        if (operand == phi)
            continue;
        if (ir_value(function, operand)->op == IR_PHI)
            operand = source[operand];
        if (!operand || operand == phi)
            continue;
        if (found && operand != found)
            return phi;
        found = operand;
    }
    return found;
}

static bool settle(const IrFunction *function, const IrRefList *phis, IrRef *source)
{
    for (uint32_t sweep = 0; sweep < SWEEP_LIMIT; sweep++) {
        bool is_settled = true;
        for (uint32_t index = 0; index < phis->count; index++) {
            IrRef phi = phis->items[index];
            IrRef found = find_source(function, source, phi);
            is_settled &= found == source[phi];
            source[phi] = found;
        }
        if (is_settled)
            return true;
    }
    return false;
}

bool ir_remove_redundant_phis(IrFunction *function)
{
    Arena *scratch = ir_scratch(function);
    IrCfg cfg = ir_cfg(function, scratch);
    IrRefList phis = {0};
    for (uint32_t position = 0; position < cfg.count; position++)
        IR_EACH_PHI (function, cfg.order[position], phi)
            LIST_PUSH(scratch, phis, phi);
    IrRef *source = IR_BY_VALUE(function, IrRef);
    if (!settle(function, &phis, source))
        return false;
    bool changed = false;
    for (uint32_t index = 0; index < phis.count; index++) {
        IrRef phi = phis.items[index];
        if (source[phi] != phi) {
            ir_replace(function, phi, source[phi]);
            changed = true;
        }
    }
    return changed;
}
