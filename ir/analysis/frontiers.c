/* A join is in a block's frontier if an edge leads there from the block's subtree, and the join's
 * dominator is above the block. With the edges in the preorder of their sources, a subtree's are
 * one run of them. A binary tree over the edges skips those whose dominators lie elsewhere, and
 * those that repeat a join of the run. */
#include "ir/analysis/frontiers.h"

#include "ir/support/sizes.h"

/* From `first` up to, but not including, `end`. */
typedef struct Span {
    uint32_t first, end;
} Span;

/* Sums up some edges. */
typedef struct Node {
    Span dominators;     /* covers the places in preorder of their joins' dominators */
    uint32_t fresh_from; /* in a run that starts before this edge, each repeats an earlier join */
} Node;

struct IrFrontiers {
    const IrCfg *cfg;
    Arena *arena;
    IrBlockList joins;     /* by edge */
    uint32_t *first_edges; /* by place in preorder, and one more */
    uint32_t leaf_count;   /* a power of two */
    Node *nodes;           /* from 1; the children of n are 2n and 2n + 1 */
    IrBlockList found;
};

static void list_edges(IrFrontiers *frontiers, const IrFunction *function)
{
    const IrCfg *cfg = frontiers->cfg;
    frontiers->first_edges = ARENA_NEW(frontiers->arena, uint32_t, cfg->count + 1);
    for (uint32_t place = 0; place < cfg->count; place++) {
        IR_EACH_SUCCESSOR (function, cfg->preorder[place], next)
            if (cfg->dominator[next] != cfg->preorder[place])
                LIST_PUSH(frontiers->arena, frontiers->joins, next);
        frontiers->first_edges[place + 1] = frontiers->joins.count;
    }
}

static Node merge(Node left, Node right)
{
    return (Node){{size_min(left.dominators.first, right.dominators.first),
                   size_max(left.dominators.end, right.dominators.end)},
                  size_min(left.fresh_from, right.fresh_from)};
}

static void build_tree(IrFrontiers *frontiers)
{
    const IrCfg *cfg = frontiers->cfg;
    uint32_t count = 1;
    while (count < frontiers->joins.count)
        count *= 2;
    frontiers->leaf_count = count;
    Node *nodes = frontiers->nodes = ARENA_NEW(frontiers->arena, Node, (size_t)count * 2);
    uint32_t *after_latest =
        ARENA_NEW(frontiers->arena, uint32_t, cfg->count); /* by join's place */
    for (uint32_t edge = 0; edge < frontiers->joins.count; edge++) {
        IrBlockRef join = frontiers->joins.items[edge];
        uint32_t place = cfg->enter[cfg->dominator[join]];
        nodes[count + edge] = (Node){{place, place + 1}, after_latest[cfg->enter[join]]};
        after_latest[cfg->enter[join]] = edge + 1;
    }
    for (uint32_t edge = frontiers->joins.count; edge < count; edge++)
        nodes[count + edge] = (Node){{UINT32_MAX, 0}, UINT32_MAX};
    for (size_t node = count - 1; node > 0; node--)
        nodes[node] = merge(nodes[2 * node], nodes[(2 * node) + 1]);
}

IrFrontiers *ir_frontiers(const IrFunction *function, const IrCfg *cfg, Arena *arena)
{
    IrFrontiers *frontiers = ARENA_NEW(arena, IrFrontiers, 1);
    *frontiers = (IrFrontiers){cfg, arena};
    list_edges(frontiers, function);
    build_tree(frontiers);
    return frontiers;
}

static bool overlap(Span left, Span right)
{
    return left.first < right.end && right.first < left.end;
}

/* Among `edges`, finds those whose dominator has one of the `places`. The node spans `leaves`. */
static void collect(IrFrontiers *frontiers, uint32_t node, Span leaves, Span edges, Span places)
{
    const Node *summary = &frontiers->nodes[node];
    if (!overlap(leaves, edges) || !overlap(summary->dominators, places) ||
        summary->fresh_from > edges.first)
        return;
    if (node >= frontiers->leaf_count) {
        LIST_PUSH(frontiers->arena, frontiers->found, frontiers->joins.items[leaves.first]);
        return;
    }
    uint32_t middle = (leaves.first + leaves.end) / 2;
    collect(frontiers, 2 * node, (Span){leaves.first, middle}, edges, places);
    collect(frontiers, (2 * node) + 1, (Span){middle, leaves.end}, edges, places);
}

IrBlockList ir_frontier_within(IrFrontiers *frontiers, IrBlockRef block, IrBlockRef scope)
{
    const IrCfg *cfg = frontiers->cfg;
    Span edges = {frontiers->first_edges[cfg->enter[block]],
                  frontiers->first_edges[cfg->leave[block]]};
    frontiers->found.count = 0;
    if (block != scope)
        collect(frontiers, 1, (Span){0, frontiers->leaf_count}, edges,
                (Span){cfg->enter[scope], cfg->enter[block]});
    return frontiers->found;
}
