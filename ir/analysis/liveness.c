/* Liveness by path exploration: a walk back from each use of a value to its definition. */
#include "ir/analysis/liveness.h"

/* By value: the blocks, other than its own, that need it from their start. */
static IrBlockList *find_distant_uses(const IrFunction *function, IrBlockRef first_block,
                                      Arena *arena)
{
    IrBlockList *uses = ARENA_NEW(arena, IrBlockList, function->values.count);
    for (IrBlockRef block = first_block; block < function->blocks.count; block++)
        IR_EACH_VALUE (function, block, user)
            for (uint32_t k = 0; k < ir_value(function, user)->operand_count; k++) {
                IrRef operand = ir_operand(function, user, k);
                IrBlockRef home = ir_value(function, operand)->block;
                if (home >= first_block && home != ir_use_block(function, user, k))
                    LIST_PUSH(arena, uses[operand], ir_use_block(function, user, k));
            }
    return uses;
}

IrLiveness ir_liveness(const IrFunction *function, IrBlockRef first_block, const IrEdge *edges,
                       uint32_t edge_count, Arena *arena)
{
    IrLiveness liveness = {ARENA_NEW(arena, IrRefList, edge_count),
                           ARENA_NEW(arena, bool, function->values.count)};
    const IrBlockList *uses = find_distant_uses(function, first_block, arena);
    IrRef *visitor = ARENA_NEW(arena, IrRef, function->blocks.count);
    const IrEdge **edge_to = ARENA_NEW(arena, const IrEdge *, function->blocks.count);
    for (uint32_t k = 0; k < edge_count; k++)
        edge_to[edges[k].to] = &edges[k];
    IR_ALL_VALUES (function, ref)
        for (IrBlockList pending = uses[ref]; pending.count;) {
            IrBlockRef block = pending.items[--pending.count];
            if (visitor[block] == ref || block == ir_value(function, ref)->block)
                continue;
            visitor[block] = ref;
            if (edge_to[block]) {
                liveness.is_live[ref] = true;
                LIST_PUSH(arena, liveness.on_edges[edge_to[block] - edges], ref);
                LIST_PUSH(arena, pending, edge_to[block]->from);
            }
            IR_EACH_PREDECESSOR (function, block, from)
                LIST_PUSH(arena, pending, from);
        }
    return liveness;
}
