/* Iterated dominance frontiers (Cytron and others, 1991) say where a variable could need a phi, but
 * one is made only when a read reaches it. Inlined code has thousands of short-lived variables, and
 * each then costs little more than its own accesses. */
#include "ir/ssa.h"

#include "ir/steps.h"

/* What is known of the present variable in one block. */
typedef struct BlockState {
    uint32_t variable; /* the rest is stale unless this is the present one */
    IrRef at_start, written;
    bool needs_phi;
} BlockState;

struct IrSsa {
    IrFunction *function;
    const IrCfg *cfg;
    IrBlockList *frontiers;
    BlockState *states;
    uint32_t variable;
    IrType type;
    IrBlockList defining;
    IrRefList unfilled_phis;
    LIST(IrVariableEvent) exposed_reads;
};

static void find_frontiers(const IrSsa *ssa, IrBlockRef join)
{
    const IrBlockList *predecessors = &ir_block(ssa->function, join)->predecessors;
    const IrBlockRef *dominator = ssa->cfg->dominator;
    for (uint32_t position = 0; position < predecessors->count; position++) {
        for (IrBlockRef block = predecessors->items[position]; block != dominator[join];
             block = dominator[block]) {
            IrBlockList *frontier = &ssa->frontiers[block];
            if (frontier->count && frontier->items[frontier->count - 1] == join)
                break;
            LIST_PUSH(ir_scratch(ssa->function), *frontier, join);
        }
    }
}

IrSsa *ir_ssa_create(IrFunction *function, const IrCfg *cfg)
{
    IrSsa *ssa = ARENA_NEW(ir_scratch(function), IrSsa, 1);
    ssa->function = function;
    ssa->cfg = cfg;
    ssa->frontiers = IR_BY_BLOCK(function, IrBlockList);
    ssa->states = IR_BY_BLOCK(function, BlockState);
    for (uint32_t position = 0; position < cfg->count; position++)
        find_frontiers(ssa, cfg->order[position]);
    return ssa;
}

static BlockState *state_of(const IrSsa *ssa, IrBlockRef block)
{
    BlockState *state = &ssa->states[block];
    if (state->variable != ssa->variable)
        *state = (BlockState){.variable = ssa->variable};
    return state;
}

static void mark_joins(IrSsa *ssa)
{
    while (ssa->defining.count) {
        const IrBlockList *frontier = &ssa->frontiers[ssa->defining.items[--ssa->defining.count]];
        for (uint32_t index = 0; index < frontier->count; index++) {
            BlockState *state = state_of(ssa, frontier->items[index]);
            if (!state->needs_phi && !state->written)
                LIST_PUSH(ir_scratch(ssa->function), ssa->defining, frontier->items[index]);
            state->needs_phi = true;
        }
    }
}

/* The value at the start of a block, or none if it is that at the start of its dominator. */
static IrRef own_value_at_start(IrSsa *ssa, IrBlockRef block)
{
    const BlockState *state = state_of(ssa, block);
    if (state->at_start)
        return state->at_start;
    if (block == IR_ENTRY_BLOCK)
        return ir_constant(ssa->function, ssa->type, 0);
    if (!state->needs_phi)
        return state_of(ssa, ssa->cfg->dominator[block])->written;
    IrRef phi = ir_phi(ssa->function, block, ssa->type);
    LIST_PUSH(ir_scratch(ssa->function), ssa->unfilled_phis, phi);
    return phi;
}

static IrRef value_at_start(IrSsa *ssa, IrBlockRef block)
{
    const IrBlockRef *dominator = ssa->cfg->dominator;
    IrBlockRef top = block;
    IrRef value = IR_NONE;
    while (!(value = own_value_at_start(ssa, top)))
        top = dominator[top];
    for (; block != dominator[top]; block = dominator[block])
        ssa->states[block].at_start = value;
    return value;
}

static void fill_phis(IrSsa *ssa)
{
    const IrFunction *function = ssa->function;
    while (ssa->unfilled_phis.count) {
        IrValue phi = *ir_value(function, ssa->unfilled_phis.items[--ssa->unfilled_phis.count]);
        for (uint32_t position = 0; position < phi.operand_count; position++) {
            IrBlockRef from = ir_block(function, phi.block)->predecessors.items[position];
            IrRef written = state_of(ssa, from)->written;
            phi.operands[position] = written ? written : value_at_start(ssa, from);
        }
    }
}

void ir_ssa_rewrite(IrSsa *ssa, const IrVariable *variable)
{
    Arena *scratch = ir_scratch(ssa->function);
    ssa->variable++;
    ssa->type = variable->type;
    ssa->defining.count = ssa->exposed_reads.count = 0;
    for (uint32_t index = 0; index < variable->events.count; index++) {
        IrVariableEvent event = variable->events.items[index];
        BlockState *state = state_of(ssa, event.block);
        if (event.is_read && state->written) {
            ir_replace(ssa->function, event.value, state->written);
        } else if (event.is_read) {
            LIST_PUSH(scratch, ssa->exposed_reads, event);
        } else {
            if (!state->written)
                LIST_PUSH(scratch, ssa->defining, event.block);
            state->written = event.value;
        }
    }
    if (!ssa->exposed_reads.count)
        return;
    mark_joins(ssa);
    for (uint32_t index = 0; index < ssa->exposed_reads.count; index++) {
        IrVariableEvent read = ssa->exposed_reads.items[index];
        ir_replace(ssa->function, read.value, value_at_start(ssa, read.block));
    }
    fill_phis(ssa);
}
