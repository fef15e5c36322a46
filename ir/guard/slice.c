/* Cuts an interval program down to the nodes that a verdict reads, and what they need. */
#include "ir/guard/nodes.h"

typedef struct Slice {
    const GuardNodes *nodes;
    bool *needed;
    GuardRef *pending;
    uint32_t pending_count;
    GuardRef *next_feed; /* lists that start at each carry */
    GuardRef *renamed;
} Slice;

static void need(Slice *slice, GuardRef *ref)
{
    if (!slice->needed[*ref])
        slice->pending[slice->pending_count++] = *ref;
    slice->needed[*ref] = true;
}

static void rename_node(Slice *slice, GuardRef *ref)
{
    *ref = slice->renamed[*ref];
}

typedef void Visit(Slice *slice, GuardRef *ref);

static void visit_results(Slice *slice, IrGuard *guard, Visit *visit)
{
    for (uint32_t i = 0; i < guard->checks.count; i++) {
        visit(slice, &guard->checks.items[i].condition);
        visit(slice, &guard->checks.items[i].reached);
    }
    for (uint32_t i = 0; i < guard->touches.count; i++)
        visit(slice, &guard->touches.items[i].node);
    for (uint32_t i = 0; i < guard->reservations.count; i++)
        visit(slice, &guard->reservations.items[i].node);
    for (uint32_t i = 0; i < guard->strides.count; i++)
        visit(slice, &guard->strides.items[i].node);
    for (uint32_t i = 0; i < guard->parameter_count; i++)
        visit(slice, &guard->sizes[i]);
    visit(slice, &guard->skipped);
    for (uint32_t i = 0; i < guard->references.list.count; i++) {
        visit(slice, &guard->reference_nodes[i].offsets);
        visit(slice, &guard->reference_nodes[i].size);
    }
    for (uint32_t i = 0; i < guard->references.unknowns.count; i++)
        visit(slice, &guard->unknown_nodes[i]);
}

static void visit_operands(Slice *slice, GuardNode *node, Visit *visit)
{
    visit(slice, &node->a);
    visit(slice, &node->b);
    visit(slice, &node->c);
}

static void mark_needed(Slice *slice, IrGuard *guard)
{
    GuardNode *list = slice->nodes->list.items;
    uint32_t count = slice->nodes->list.count;
    for (GuardRef ref = 0; ref < count; ref++) {
        slice->needed[ref] = ref < GUARD_FIXED_COUNT;
        if (list[ref].kind == GUARD_FEED) {
            slice->next_feed[ref] = slice->next_feed[list[ref].target];
            slice->next_feed[list[ref].target] = ref;
        }
    }
    visit_results(slice, guard, need);
    while (slice->pending_count) {
        GuardRef ref = slice->pending[--slice->pending_count];
        visit_operands(slice, &list[ref], need);
        need(slice, &slice->next_feed[ref]);
    }
    bool fed = false;
    for (GuardRef ref = 0; ref < count; ref++) {
        if (list[ref].kind == GUARD_REPEAT) {
            slice->needed[ref] = fed;
            guard->has_loops |= fed;
            fed = false;
        }
        fed |= list[ref].kind == GUARD_FEED && slice->needed[ref];
    }
}

/* Numbers the needed nodes of some kinds from `next` on. */
static uint32_t number_kinds(Slice *slice, GuardKind first, GuardKind last, uint32_t next)
{
    for (GuardRef ref = 0; ref < slice->nodes->list.count; ref++) {
        GuardKind kind = slice->nodes->list.items[ref].kind;
        if (slice->needed[ref] && kind >= first && kind <= last)
            slice->renamed[ref] = next++;
    }
    return next;
}

void guard_keep_needed(IrGuard *guard, const GuardNodes *nodes)
{
    uint32_t count = nodes->list.count;
    Slice slice = {.nodes = nodes,
                   .needed = ARENA_NEW(nodes->arena, bool, count),
                   .pending = ARENA_NEW(nodes->arena, GuardRef, count),
                   .next_feed = ARENA_NEW(nodes->arena, GuardRef, count),
                   .renamed = ARENA_NEW(nodes->arena, GuardRef, count)};
    mark_needed(&slice, guard);
    guard->first_input = number_kinds(&slice, GUARD_CONSTANT, GUARD_CONSTANT, 0);
    guard->first_step = number_kinds(&slice, GUARD_INPUT, GUARD_INPUT, guard->first_input);
    guard->node_count = number_kinds(&slice, GUARD_APPLY, GUARD_REPEAT, guard->first_step);
    guard->nodes = ARENA_NEW(&guard->arena, GuardNode, guard->node_count);
    guard->values = ARENA_NEW(&guard->arena, IrInterval, guard->node_count);
    guard->widenings = ARENA_NEW(&guard->arena, uint8_t, guard->node_count);

    /* A loop is repeated from the first step that is left of it. */
    GuardRef *step_from = ARENA_NEW(nodes->arena, GuardRef, count + 1);
    for (GuardRef ref = count; ref-- > 0;)
        step_from[ref] =
            slice.renamed[ref] >= guard->first_step ? slice.renamed[ref] : step_from[ref + 1];
    for (GuardRef ref = 0; ref < count; ref++) {
        if (!slice.needed[ref])
            continue;
        GuardNode node = nodes->list.items[ref];
        visit_operands(&slice, &node, rename_node);
        if (node.kind == GUARD_FEED || node.kind == GUARD_REPEAT)
            node.target = step_from[node.target];
        guard->nodes[slice.renamed[ref]] = node;
        guard->values[slice.renamed[ref]] = nodes->constants.items[ref];
    }
    visit_results(&slice, guard, rename_node);
}
