/* Dead code elimination, by mark and sweep from the values that have effects: use counts would keep
 * dead cycles of phis. A slot that is only written goes too. Afterwards no operand names a replaced
 * value. */
#include "ir/opt/passes.h"

bool ir_remove_unreachable(IrFunction *function)
{
    const bool *reached = ir_reached_from(function, IR_ENTRY_BLOCK, ir_scratch(function));
    bool changed = false;
    for (IrBlockRef block = function->blocks.count - 1; block; block--) {
        while (!reached[block] && ir_block(function, block)->first) {
            ir_remove(function, ir_block(function, block)->first);
            changed = true;
        }
    }
    return changed;
}

typedef struct Marker {
    IrFunction *function;
    IrRefList pending;
    /* By value: */
    bool *live;
    IrRef *slot;       /* that a pointer is known to point into */
    IrRef *next_write; /* from a slot, the list of its stores and clears */
} Marker;

static void mark(Marker *marker, IrRef ref)
{
    if (marker->live[ref])
        return;
    marker->live[ref] = true;
    LIST_PUSH(ir_scratch(marker->function), marker->pending, ref);
}

/* A write to a slot is no root: it lives only if something else needs the slot. */
static void mark_if_root(Marker *marker, IrRef ref)
{
    const IrFunction *function = marker->function;
    IrOp op = ir_value(function, ref)->op;
    bool is_write = op == IR_STORE || op == IR_CLEAR;
    bool is_address = ir_op_has(op, IR_ADDRESS_STEP);
    IrRef slot = is_write || is_address ? marker->slot[ir_operand(function, ref, 0)] : IR_NONE;
    if (op == IR_SLOT) {
        marker->slot[ref] = ref;
    } else if (is_address) {
        marker->slot[ref] = slot;
    } else if (slot) {
        marker->next_write[ref] = marker->next_write[slot];
        marker->next_write[slot] = ref;
    } else if (ir_op_has(op, IR_WRITES | IR_FAULTS | IR_ENDS_BLOCK)) {
        mark(marker, ref);
    }
}

bool ir_dce(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    Marker marker = {
        .function = function,
        .live = IR_BY_VALUE(function, bool),
        .slot = IR_BY_VALUE(function, IrRef),
        .next_write = IR_BY_VALUE(function, IrRef),
    };
    IR_EACH_IN_ORDER (function, cfg, ref)
        mark_if_root(&marker, ref);
    while (marker.pending.count) {
        IrRef ref = marker.pending.items[--marker.pending.count];
        const IrValue *value = ir_value(function, ref);
        for (uint32_t position = 0; position < value->operand_count; position++) {
            value->operands[position] = ir_operand(function, ref, position);
            mark(&marker, value->operands[position]);
        }
        mark(&marker, marker.next_write[ref]);
    }
    bool changed = false;
    IR_EACH_IN_ORDER (function, cfg, ref)
        if (!marker.live[ref]) {
            ir_remove(function, ref);
            changed = true;
        }
    return changed;
}
