/* Gives every cycle a single entry, by the dispatcher method (Erosa and Hendren, 1994) over the
 * loop forest of Steensgaard (1993). A strongly connected component with several entries gets a new
 * header, which takes all their edges and goes on to the entry that a phi names. The search then
 * repeats inside each component, less its header.
 *
 * No code is copied and no edge is moved twice, so the graph grows linearly. Whatever dominated one
 * entry dominated them all, and so dominates the header: only the entries' phis need mending. */
#include "ir/opt/passes.h"
#include "ir/optimize.h"

/* An edge gains one block at most, and an entry one test and half a header. */
enum { GROWTH_LIMIT = 5 };

enum { NO_REGION, WHOLE_FUNCTION };

typedef struct Visit {
    IrBlockRef block;
    uint32_t tried; /* of its successors */
} Visit;

typedef struct Reducer {
    IrFunction *function;
    Arena *arena;
    uint32_t last_region;
    /* By block: */
    uint32_t *regions;    /* the innermost component found so far */
    uint32_t *visited_in; /* the latest region whose search reached it */

    IrBlockList headers; /* of the regions still to be searched */
    IrBlockList postorder, component, entries;
    LIST(Visit) path;
} Reducer;

typedef struct Dispatcher {
    IrBlockRef header;
    IrRef choice;                  /* the number of the entry */
    IrRefList phis[IR_TYPE_COUNT]; /* shared by the entries, so that operands stay few */
} Dispatcher;

static IrBlockRef add_block(const Reducer *reducer)
{
    IrBlockRef block = ir_add_block(reducer->function);
    reducer->regions[block] = reducer->last_region;
    return block;
}

static void add_shared_phis(const Reducer *reducer, Dispatcher *dispatcher, IrBlockRef entry)
{
    IrFunction *function = reducer->function;
    uint32_t counts[IR_TYPE_COUNT] = {0};
    IR_EACH_PHI (function, entry, phi) {
        IrType type = ir_type_of(function, phi);
        if (counts[type]++ == dispatcher->phis[type].count)
            LIST_PUSH(reducer->arena, dispatcher->phis[type],
                      ir_phi(function, dispatcher->header, type));
    }
}

/* Moves the last edge into an entry to the header, with what it gave the entry's phis. */
static void divert_edge(const Reducer *reducer, const Dispatcher *dispatcher, uint32_t number)
{
    IrFunction *function = reducer->function;
    IrBlockRef entry = reducer->entries.items[number];
    uint32_t position = ir_block(function, entry)->predecessors.count - 1;
    IrBlockRef from = ir_block(function, entry)->predecessors.items[position];
    if (ir_terminator_op(function, from) == IR_BRANCH)
        from = ir_split_edge(function, from, ir_side_toward(function, from, entry));
    IrRefList given[IR_TYPE_COUNT] = {0};
    IR_EACH_PHI (function, entry, phi)
        LIST_PUSH(reducer->arena, given[ir_type_of(function, phi)],
                  ir_operand(function, phi, position));

    position = ir_block(function, dispatcher->header)->predecessors.count;
    ir_redirect(function, from, 0, dispatcher->header);
    IrRef chosen = ir_constant(function, IR_I32, number);
    ir_value(function, dispatcher->choice)->operands[position] = chosen;
    for (IrType type = 0; type < IR_TYPE_COUNT; type++) {
        for (uint32_t k = 0; k < dispatcher->phis[type].count; k++) {
            IrRef operand =
                k < given[type].count ? given[type].items[k] : ir_constant(function, type, 0);
            ir_value(function, dispatcher->phis[type].items[k])->operands[position] = operand;
        }
    }
}

static void take_over_entry(const Reducer *reducer, const Dispatcher *dispatcher, uint32_t number)
{
    IrFunction *function = reducer->function;
    IrBlockRef entry = reducer->entries.items[number];
    while (ir_block(function, entry)->predecessors.count)
        divert_edge(reducer, dispatcher, number);
    uint32_t counts[IR_TYPE_COUNT] = {0};
    IR_EACH_PHI (function, entry, phi) {
        IrType type = ir_type_of(function, phi);
        ir_replace(function, phi, dispatcher->phis[type].items[counts[type]++]);
    }
}

/* Ends `block` with a binary search among two or more entries. */
static void choose_entry(const Reducer *reducer, IrBlockRef block, IrRef choice, uint32_t first,
                         uint32_t end)
{
    uint32_t bounds[] = {first, first + ((end - first) / 2), end};
    IrBlockRef targets[2];
    for (uint32_t side = 0; side < 2; side++) {
        bool is_single = bounds[side + 1] - bounds[side] == 1;
        targets[side] = is_single ? reducer->entries.items[bounds[side]] : add_block(reducer);
        if (!is_single)
            choose_entry(reducer, targets[side], choice, bounds[side], bounds[side + 1]);
    }
    IrBuilder builder = {reducer->function, block};
    IrRef middle = ir_constant(reducer->function, IR_I32, bounds[1]);
    ir_branch(&builder, ir_binary(&builder, IR_ULT, choice, middle), targets[0], targets[1]);
}

static IrBlockRef add_dispatcher(const Reducer *reducer)
{
    Dispatcher dispatcher = {add_block(reducer)};
    dispatcher.choice = ir_phi(reducer->function, dispatcher.header, IR_I32);
    for (uint32_t number = 0; number < reducer->entries.count; number++)
        add_shared_phis(reducer, &dispatcher, reducer->entries.items[number]);
    for (uint32_t number = 0; number < reducer->entries.count; number++)
        take_over_entry(reducer, &dispatcher, number);
    choose_entry(reducer, dispatcher.header, dispatcher.choice, 0, reducer->entries.count);
    return dispatcher.header;
}

static void find_postorder(Reducer *reducer, IrBlockRef header, uint32_t region)
{
    reducer->postorder.count = 0;
    LIST_PUSH(reducer->arena, reducer->path, (Visit){header});
    while (reducer->path.count) {
        Visit *visit = &reducer->path.items[reducer->path.count - 1];
        const IrBlock *block = ir_block(reducer->function, visit->block);
        if (visit->tried == block->successor_count) {
            LIST_PUSH(reducer->arena, reducer->postorder, visit->block);
            reducer->path.count--;
            continue;
        }
        IrBlockRef next = block->successors[block->successor_count - ++visit->tried];
        if (reducer->regions[next] == region && reducer->visited_in[next] != region) {
            reducer->visited_in[next] = region;
            LIST_PUSH(reducer->arena, reducer->path, (Visit){next});
        }
    }
}

/* Makes a new region of what is left of the old one and leads to `root`. */
static void find_component(Reducer *reducer, IrBlockRef root, uint32_t region)
{
    uint32_t inner = reducer->regions[root] = ++reducer->last_region;
    reducer->component.count = reducer->entries.count = 0;
    LIST_PUSH(reducer->arena, reducer->component, root);
    for (uint32_t next = 0; next < reducer->component.count; next++) {
        IrBlockRef block = reducer->component.items[next];
        bool is_entry = false;
        IR_EACH_PREDECESSOR (reducer->function, block, from) {
            if (reducer->regions[from] == region) {
                reducer->regions[from] = inner;
                LIST_PUSH(reducer->arena, reducer->component, from);
            }
            is_entry |= reducer->regions[from] != inner;
        }
        if (is_entry)
            LIST_PUSH(reducer->arena, reducer->entries, block);
    }
}

/* Finds the components by Kosaraju's algorithm. */
static void search_region(Reducer *reducer, IrBlockRef header)
{
    uint32_t region = reducer->regions[header];
    reducer->regions[header] = NO_REGION;
    find_postorder(reducer, header, region);
    for (uint32_t position = reducer->postorder.count; position-- > 0;) {
        IrBlockRef root = reducer->postorder.items[position];
        if (reducer->regions[root] != region)
            continue;
        find_component(reducer, root, region);
        if (reducer->component.count == 1)
            continue;
        IrBlockRef inner_header = reducer->entries.count > 1 ? add_dispatcher(reducer) : root;
        LIST_PUSH(reducer->arena, reducer->headers, inner_header);
    }
}

bool ir_is_reducible(const IrFunction *function, Arena *arena)
{
    IrCfg cfg = ir_cfg(function, arena);
    return !ir_loops(function, &cfg, arena).irreducible;
}

static bool add_dispatchers(IrFunction *function)
{
    Arena *arena = ir_scratch(function);
    if (ir_is_reducible(function, arena))
        return false;
    size_t most_blocks = (size_t)GROWTH_LIMIT * function->blocks.count;
    Reducer reducer = {function, arena, WHOLE_FUNCTION, ARENA_NEW(arena, uint32_t, most_blocks),
                       ARENA_NEW(arena, uint32_t, most_blocks)};
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        reducer.regions[block] = WHOLE_FUNCTION;
    search_region(&reducer, IR_ENTRY_BLOCK);
    while (reducer.headers.count)
        search_region(&reducer, reducer.headers.items[--reducer.headers.count]);
    return true;
}

bool ir_make_reducible(IrFunction *function)
{
    ir_run_pass(ir_remove_unreachable, function);
    return ir_run_pass(add_dispatchers, function);
}
