#include "cil/resolve/pointers/distances.h"

/* Visits what the pointers come from, down to `anchor`. Returns a root that they reach without
 * passing it, null only if there is no other, and in `met` the values on the way. */
static IrRef find_other_root(const IrFunction *function, const IrRef pointers[2], IrRef anchor,
                             IrRefList *met, Arena *arena)
{
    ArenaMap seen = {0};
    *met = (IrRefList){0};
    for (uint32_t side = 0; side < 2; side++)
        LIST_PUSH(arena, *met, pointers[side]);
    IrRef root = IR_NONE;
    for (uint32_t at = 0; at < met->count; at++) {
        IrRef ref = met->items[at];
        if (ref == anchor || (*arena_map_at(arena, &seen, &ref, sizeof ref))++)
            continue;
        if (ir_has(function, ref, IR_ADDRESS_STEP))
            LIST_PUSH(arena, *met, ir_operand(function, ref, 0));
        else if (ir_has(function, ref, IR_CHOICE))
            IR_EACH_ALTERNATIVE (function, ref, k)
                LIST_PUSH(arena, *met, ir_operand(function, ref, k));
        else if (!root || ir_is_constant(function, root, NULL))
            root = ref;
    }
    return root;
}

/* Every path to a root passes it. The nearest candidates come first, and a root is the last try. */
static IrRef find_anchor(const IrFunction *function, const IrRef pointers[2], bool ignores_null)
{
    enum { CANDIDATE_LIMIT = 32 };
    Arena arena = {0};
    IrRefList candidates, met;
    IrRef root = find_other_root(function, pointers, IR_NONE, &candidates, &arena);
    IrRef anchor = IR_NONE;
    for (uint32_t at = 0; !anchor && at <= candidates.count && at <= CANDIDATE_LIMIT; at++) {
        IrRef tried = at < candidates.count && at < CANDIDATE_LIMIT ? candidates.items[at] : root;
        IrRef other = find_other_root(function, pointers, tried, &met, &arena);
        bool is_storage =
            ir_has(function, tried, IR_BLOCKLESS) || ir_value(function, tried)->op == IR_SLOT;
        if (!other || (ignores_null && is_storage && ir_is_constant(function, other, NULL)))
            anchor = tried;
    }
    arena_release(&arena);
    return anchor;
}

/* The detail is the anchor, which keeps each anchor's shadows apart. */
static IrRef offset_rule(IrShadows *shadows, IrRef pointer)
{
    return ir_has(shadows->function, pointer, IR_ADDRESS_STEP)
               ? ir_step_shadow(shadows, pointer)
               : ir_constant(shadows->function, IR_I64, 0);
}

IrRef cil_relate_pointers(Resolver *resolver, IrOp op, IrRef left, IrRef right)
{
    IrBuilder *builder = &resolver->compiler->builder;
    bool is_equality = op == IR_EQ || op == IR_NE;
    IrRef anchor = find_anchor(builder->function, (IrRef[]){left, right}, !is_equality);
    /* A GPU holds the rows that are compared only if the guard sees their pointers compared. */
    if (!anchor || (is_equality && cil_is_rows(resolver->compiler, anchor)))
        return IR_NONE;
    IrShadows offsets = cil_shadows(resolver, offset_rule, IR_I64, anchor);
    ir_set_shadow(offsets, anchor, ir_constant(builder->function, IR_I64, 0));
    IrRef left_offset = ir_shadow(offsets, left);
    return ir_binary(builder, op, left_offset, ir_shadow(offsets, right));
}
