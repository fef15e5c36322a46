/* Pruned SSA construction. Iterated dominance frontiers (Cytron and others, 1991) say where a
 * variable could need a phi, but one is made only when a read reaches it. Inlined code has
 * thousands of short-lived variables, and each then costs little more than its own accesses: the
 * search stays below the nearest write that dominates all its reads. */
#include "ir/opt/ssa.h"

#include "ir/analysis/frontiers.h"
#include "ir/opt/passes.h"

#include <stdlib.h>

/* What is known of the present variable in one block. */
typedef struct BlockState {
    uint32_t variable; /* the rest is stale unless this is the present one */
    IrRef phi, written;
    bool needs_phi;
} BlockState;

/* The blocks from `enter` on in preorder, up to the next region, have `owner` as their nearest
 * dominator that writes the variable or needs a phi for it. */
typedef struct Region {
    uint32_t enter;
    IrBlockRef owner;
} Region;

struct IrSsa {
    IrFunction *function;
    const IrCfg *cfg;
    IrFrontiers *frontiers;
    BlockState *states;
    uint32_t variable;
    IrType type;
    LIST(uint32_t) owners; /* by their places in preorder */
    IrBlockList open_owners;
    LIST(Region) regions;
    IrRefList unfilled_phis;
    LIST(IrVariableEvent) exposed_reads;
};

IrSsa *ir_ssa_create(IrFunction *function, const IrCfg *cfg)
{
    IrSsa *ssa = ARENA_NEW(ir_scratch(function), IrSsa, 1);
    ssa->function = function;
    ssa->cfg = cfg;
    ssa->frontiers = ir_frontiers(function, cfg, ir_scratch(function));
    ssa->states = IR_BY_BLOCK(function, BlockState);
    return ssa;
}

static BlockState *state_of(const IrSsa *ssa, IrBlockRef block)
{
    BlockState *state = &ssa->states[block];
    if (state->variable != ssa->variable)
        *state = (BlockState){.variable = ssa->variable};
    return state;
}

/* The deepest block that writes the variable and strictly dominates all its exposed reads; else
 * the entry. No value from outside its subtree reaches a read. */
static IrBlockRef find_scope(const IrSsa *ssa)
{
    const IrCfg *cfg = ssa->cfg;
    uint32_t first = UINT32_MAX, last = 0, scope = 0;
    for (uint32_t index = 0; index < ssa->exposed_reads.count; index++) {
        uint32_t enter = cfg->enter[ssa->exposed_reads.items[index].block];
        first = enter < first ? enter : first;
        last = enter > last ? enter : last;
    }
    for (uint32_t index = 0; index < ssa->owners.count; index++) {
        uint32_t enter = ssa->owners.items[index];
        if (enter > scope && enter < first && last < cfg->leave[cfg->preorder[enter]])
            scope = enter;
    }
    return cfg->preorder[scope];
}

static void mark_joins(IrSsa *ssa)
{
    const IrCfg *cfg = ssa->cfg;
    IrBlockRef scope = find_scope(ssa);
    for (uint32_t next = 0; next < ssa->owners.count; next++) {
        IrBlockRef owner = cfg->preorder[ssa->owners.items[next]];
        if (!ir_dominates(cfg, scope, owner))
            continue;
        IrBlockList frontier = ir_frontier_within(ssa->frontiers, owner, scope);
        for (uint32_t index = 0; index < frontier.count; index++) {
            BlockState *state = state_of(ssa, frontier.items[index]);
            if (!state->needs_phi && !state->written)
                LIST_PUSH(ir_scratch(ssa->function), ssa->owners,
                          cfg->enter[frontier.items[index]]);
            state->needs_phi = true;
        }
    }
}

static int compare_places(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

/* Ends the subtrees that lie wholly before `enter`. */
static void close_owners(IrSsa *ssa, uint32_t enter)
{
    IrBlockList *open = &ssa->open_owners;
    while (open->count && ssa->cfg->leave[open->items[open->count - 1]] <= enter) {
        uint32_t leave = ssa->cfg->leave[open->items[--open->count]];
        LIST_PUSH(ir_scratch(ssa->function), ssa->regions,
                  (Region){leave, open->count ? open->items[open->count - 1] : IR_NONE});
    }
}

static void find_regions(IrSsa *ssa)
{
    Arena *scratch = ir_scratch(ssa->function);
    if (ssa->owners.count)
        qsort(ssa->owners.items, ssa->owners.count, sizeof(uint32_t), compare_places);
    ssa->regions.count = 0;
    LIST_PUSH(scratch, ssa->regions, (Region){0, IR_NONE});
    for (uint32_t index = 0; index < ssa->owners.count; index++) {
        uint32_t enter = ssa->owners.items[index];
        close_owners(ssa, enter);
        LIST_PUSH(scratch, ssa->open_owners, ssa->cfg->preorder[enter]);
        LIST_PUSH(scratch, ssa->regions, (Region){enter, ssa->cfg->preorder[enter]});
    }
    close_owners(ssa, ssa->cfg->count);
}

static IrBlockRef owner_of(const IrSsa *ssa, IrBlockRef block)
{
    uint32_t low = 0;
    for (uint32_t high = ssa->regions.count; high - low > 1;) {
        uint32_t middle = low + ((high - low) / 2);
        if (ssa->regions.items[middle].enter <= ssa->cfg->enter[block])
            low = middle;
        else
            high = middle;
    }
    return block ? ssa->regions.items[low].owner : IR_NONE;
}

static IrRef phi_in(IrSsa *ssa, IrBlockRef block)
{
    BlockState *state = state_of(ssa, block);
    if (!state->phi) {
        state->phi = ir_phi(ssa->function, block, ssa->type);
        LIST_PUSH(ir_scratch(ssa->function), ssa->unfilled_phis, state->phi);
    }
    return state->phi;
}

static IrRef value_at_end(IrSsa *ssa, IrBlockRef block)
{
    IrBlockRef owner = owner_of(ssa, block);
    if (!owner)
        return ir_constant(ssa->function, ssa->type, 0);
    return ssa->states[owner].written ? ssa->states[owner].written : phi_in(ssa, owner);
}

static IrRef value_at_start(IrSsa *ssa, IrBlockRef block)
{
    return state_of(ssa, block)->needs_phi ? phi_in(ssa, block)
                                           : value_at_end(ssa, ssa->cfg->dominator[block]);
}

static void fill_phis(IrSsa *ssa)
{
    const IrFunction *function = ssa->function;
    while (ssa->unfilled_phis.count) {
        IrValue phi = *ir_value(function, ssa->unfilled_phis.items[--ssa->unfilled_phis.count]);
        for (uint32_t position = 0; position < phi.operand_count; position++) {
            IrBlockRef from = ir_block(function, phi.block)->predecessors.items[position];
            phi.operands[position] = value_at_end(ssa, from);
        }
    }
}

void ir_ssa_rewrite(IrSsa *ssa, const IrVariable *variable)
{
    Arena *scratch = ir_scratch(ssa->function);
    ssa->variable++;
    ssa->type = variable->type;
    ssa->owners.count = ssa->exposed_reads.count = 0;
    for (uint32_t index = 0; index < variable->events.count; index++) {
        IrVariableEvent event = variable->events.items[index];
        BlockState *state = state_of(ssa, event.block);
        if (event.is_read && state->written) {
            ir_replace(ssa->function, event.value, state->written);
        } else if (event.is_read) {
            LIST_PUSH(scratch, ssa->exposed_reads, event);
        } else {
            if (!state->written)
                LIST_PUSH(scratch, ssa->owners, ssa->cfg->enter[event.block]);
            state->written = event.value;
        }
    }
    if (!ssa->exposed_reads.count)
        return;
    mark_joins(ssa);
    find_regions(ssa);
    for (uint32_t index = 0; index < ssa->exposed_reads.count; index++) {
        IrVariableEvent read = ssa->exposed_reads.items[index];
        ir_replace(ssa->function, read.value, value_at_start(ssa, read.block));
    }
    fill_phis(ssa);
}
