/* Dominators by Semi-NCA (Georgiadis, 2005): unlike the iterative method it stays fast when
 * thousands of blocks share one successor. Nothing here recurses. */
#include "ir/analysis/cfg.h"

/* Blocks are numbered from 1 in the order a depth-first search meets them. */
typedef struct Search {
    uint32_t count;
    uint32_t *number; /* by block; 0 if unreachable */
    /* By number: */
    IrBlockRef *block;
    uint32_t *parent, *semi, *ancestor, *label, *stack;
    uint32_t *above, *skip, *depth; /* in the dominator tree */
} Search;

static void discover(Search *search, IrBlockRef block, uint32_t parent)
{
    uint32_t number = ++search->count;
    search->number[block] = number;
    search->block[number] = block;
    search->parent[number] = search->ancestor[number] = parent;
    search->semi[number] = search->label[number] = number;
}

/* Takes successor 1 first, which puts the true side of a branch first in the order. */
static void find_order(const IrFunction *function, Search *search, IrCfg *cfg, Arena *arena)
{
    uint8_t *tried = ARENA_NEW(arena, uint8_t, function->blocks.count);
    IrBlockRef *order = ARENA_NEW(arena, IrBlockRef, function->blocks.count);
    uint32_t front = function->blocks.count;
    discover(search, IR_ENTRY_BLOCK, 0);
    for (uint32_t current = 1; current;) {
        const IrBlock *block = ir_block(function, search->block[current]);
        if (tried[current] == block->successor_count) {
            order[--front] = search->block[current];
            current = search->parent[current];
            continue;
        }
        IrBlockRef successor = block->successors[block->successor_count - ++tried[current]];
        if (!search->number[successor]) {
            discover(search, successor, current);
            current = search->count;
        }
    }
    cfg->order = order + front;
    cfg->count = search->count;
    for (IrBlockRef block = 0; block < function->blocks.count; block++)
        cfg->position[block] = IR_UNREACHED;
    for (uint32_t position = 0; position < cfg->count; position++)
        cfg->position[cfg->order[position]] = position;
}

/* The least semidominator on the path up from `number` through blocks numbered above `limit`. */
static uint32_t least_on_path(const Search *search, uint32_t number, uint32_t limit)
{
    if (number <= limit)
        return number;
    uint32_t height = 0;
    for (uint32_t step = number; search->ancestor[step] > limit; step = search->ancestor[step])
        search->stack[height++] = step;
    while (height) {
        uint32_t step = search->stack[--height];
        uint32_t above = search->ancestor[step];
        if (search->label[above] < search->label[step])
            search->label[step] = search->label[above];
        search->ancestor[step] = search->ancestor[above];
    }
    return search->label[number];
}

static void find_semidominators(const IrFunction *function, const Search *search)
{
    for (uint32_t number = search->count; number > 1; number--) {
        const IrBlockList *predecessors = &ir_block(function, search->block[number])->predecessors;
        for (uint32_t position = 0; position < predecessors->count; position++) {
            uint32_t from = search->number[predecessors->items[position]];
            uint32_t least = from ? least_on_path(search, from, number) : number;
            if (least < search->semi[number])
                search->semi[number] = least;
        }
        search->label[number] = search->semi[number];
    }
}

/* A block's dominator is the nearest one above its parent that is not past its semidominator. Skips
 * of skew-binary lengths (Myers, 1983) make that climb logarithmic. */
static void find_dominators(const Search *search, const IrCfg *cfg)
{
    uint32_t *above = search->above, *skip = search->skip, *depth = search->depth;
    skip[1] = 1;
    for (uint32_t number = 2; number <= search->count; number++) {
        uint32_t found = search->parent[number];
        while (found > search->semi[number])
            found = skip[found] > search->semi[number] ? skip[found] : above[found];
        uint32_t far = skip[found];
        above[number] = found;
        depth[number] = depth[found] + 1;
        skip[number] =
            depth[found] - depth[far] == depth[far] - depth[skip[far]] ? skip[far] : found;
        cfg->dominator[search->block[number]] = search->block[found];
    }
}

static void number_tree(const IrCfg *cfg)
{
    for (uint32_t position = cfg->count - 1; position > 0; position--) {
        IrBlockRef block = cfg->order[position];
        cfg->next_sibling[block] = cfg->first_child[cfg->dominator[block]];
        cfg->first_child[cfg->dominator[block]] = block;
    }
    uint32_t clock = 0;
    for (IrBlockRef block = IR_ENTRY_BLOCK; block;) {
        cfg->preorder[clock] = block;
        cfg->enter[block] = clock++;
        IrBlockRef next = cfg->first_child[block];
        for (; block && !next; block = cfg->dominator[block]) {
            cfg->leave[block] = clock;
            next = cfg->next_sibling[block];
        }
        block = next;
    }
}

IrCfg ir_cfg(const IrFunction *function, Arena *arena)
{
    IrCfg cfg = {0};
    Search search = {0};
    uint32_t **tables[] = {&cfg.position, &cfg.dominator, &cfg.first_child, &cfg.next_sibling,
                           &cfg.enter,    &cfg.leave,     &cfg.preorder,    &search.number,
                           &search.block, &search.parent, &search.semi,     &search.ancestor,
                           &search.label, &search.stack,  &search.above,    &search.skip,
                           &search.depth};
    for (size_t index = 0; index < sizeof tables / sizeof *tables; index++)
        *tables[index] = ARENA_NEW(arena, uint32_t, function->blocks.count);
    find_order(function, &search, &cfg, arena);
    find_semidominators(function, &search);
    find_dominators(&search, &cfg);
    number_tree(&cfg);
    return cfg;
}

IrRefList ir_values_in_order(const IrFunction *function, Arena *arena)
{
    IrCfg cfg = ir_cfg(function, arena);
    IrRefList values = {0};
    IR_EACH_IN_ORDER (function, cfg, ref)
        LIST_PUSH(arena, values, ref);
    return values;
}

bool *ir_reached_from(const IrFunction *function, IrBlockRef start, Arena *arena)
{
    bool *reached = ARENA_NEW(arena, bool, function->blocks.count);
    IrBlockRef *pending = ARENA_NEW(arena, IrBlockRef, function->blocks.count);
    uint32_t pending_count = 0;
    pending[pending_count++] = start;
    reached[start] = true;
    while (pending_count) {
        IrBlockRef block = pending[--pending_count];
        IR_EACH_SUCCESSOR (function, block, next) {
            if (!reached[next])
                pending[pending_count++] = next;
            reached[next] = true;
        }
    }
    return reached;
}

bool ir_dominates(const IrCfg *cfg, IrBlockRef above, IrBlockRef below)
{
    return cfg->position[below] != IR_UNREACHED && cfg->enter[above] <= cfg->enter[below] &&
           cfg->enter[below] < cfg->leave[above];
}

bool ir_has_back_edge(const IrFunction *function, const IrCfg *cfg, IrBlockRef block)
{
    IR_EACH_PREDECESSOR (function, block, from)
        if (cfg->position[from] != IR_UNREACHED && cfg->position[from] >= cfg->position[block])
            return true;
    return false;
}

bool ir_has_loop(const IrFunction *function, Arena *arena)
{
    IrCfg cfg = ir_cfg(function, arena);
    for (uint32_t position = 0; position < cfg.count; position++)
        if (ir_has_back_edge(function, &cfg, cfg.order[position]))
            return true;
    return false;
}

static bool calls(const IrValue *value)
{
    return value->op == IR_CALL || value->op == IR_ITERATE;
}

IrRefList ir_callers_first(const IrModule *module, Arena *arena)
{
    uint32_t *calls_left = ARENA_NEW(arena, uint32_t, module->functions.count);
    IR_EACH_FUNCTION (module, function)
        IR_ALL_VALUES (function, ref)
            if (calls(ir_value(function, ref)))
                calls_left[ir_value(function, ref)->immediate]++;
    IrRefList order = {0};
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (!calls_left[index])
            LIST_PUSH(arena, order, index);
    for (uint32_t next = 0; next < order.count; next++) {
        const IrFunction *function = module->functions.items[order.items[next]];
        IR_ALL_VALUES (function, ref)
            if (calls(ir_value(function, ref)) && !--calls_left[ir_value(function, ref)->immediate])
                LIST_PUSH(arena, order, (uint32_t)ir_value(function, ref)->immediate);
    }
    return order;
}
