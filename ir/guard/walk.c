/* Walks a function down its dominator tree, so that what a condition proves is known exactly where
 * it is true. Any edge to a block already walked is treated as closing a loop, which is sound for
 * every graph; the order of the walk only decides how much is repeated. */
#include "ir/guard/walk.h"

typedef struct Walk {
    GuardBuild *build;
    GuardNodes *nodes;
    GuardFacts *facts;
    const IrFunction *function;
    uint32_t index;
} Walk;

static GuardRef floating_node(const Walk *walk, const IrValue *value)
{
    if (!guard_is_tracked(value->type))
        return guard_unknown(walk->nodes, value->type);
    switch (value->op) {
    case IR_CONSTANT: /* nothing is touched through null */
        return value->type == IR_POINTER ? GUARD_EMPTY
                                         : guard_number(walk->nodes, value->immediate);
    case IR_ITERATION:
        return guard_input(walk->nodes, GUARD_ITERATIONS, value->type);
    case IR_ARGUMENT:
        return walk->build->callees[walk->index].arguments[value->immediate];
    case IR_PARAMETER:
        return value->type == IR_POINTER
                   ? guard_number(walk->nodes, 0)
                   : guard_input(walk->nodes, (uint32_t)value->immediate, value->type);
    default:
        return guard_unknown(walk->nodes, value->type);
    }
}

static void join_into(const Walk *walk, GuardRef *joined, GuardRef more, GuardRef reached)
{
    more = guard_combine(walk->nodes, GUARD_GATE, more, reached);
    *joined = guard_combine(walk->nodes, GUARD_JOIN, *joined, more);
}

static void add_check(const Walk *walk, IrRef ref, GuardRef condition, GuardRef reached)
{
    IrGuard *guard = walk->build->guard;
    if (condition != GUARD_TRUE)
        LIST_PUSH(
            &guard->arena, guard->checks,
            (GuardCheck){condition, reached, (uint32_t)ir_value(walk->function, ref)->immediate});
}

static void add_touches(const Walk *walk, IrRef pointer, GuardAccess touch)
{
    IrGuard *guard = walk->build->guard;
    IR_EACH_SOURCE (&walk->build->provenance, walk->function, pointer, i) {
        touch.parameter = i;
        touch.is_rows = walk->build->module->parameters.items[i].kind != IR_PARAMETER_BUFFER;
        if (!touch.is_rows)
            guard->sizes[i] = guard_input(walk->nodes, i, IR_I64);
        LIST_PUSH(&guard->arena, guard->touches, touch);
    }
}

static GuardRef offsets_of(const Walk *walk, IrRef pointer, GuardRef reached)
{
    return guard_combine(walk->nodes, GUARD_GATE, guard_value(walk->facts, pointer), reached);
}

static void add_access(const Walk *walk, IrRef ref, GuardRef reached)
{
    const IrValue *value = ir_value(walk->function, ref);
    IrRef pointer = ir_operand(walk->function, ref, 0);
    GuardAccess touch = {.node = offsets_of(walk, pointer, reached),
                         .size_bytes = ir_access_bytes(walk->function, ref),
                         .reads = value->op != IR_STORE,
                         .writes = value->op != IR_LOAD};
    walk->facts->values[ref].touched = touch.node;
    add_touches(walk, pointer, touch);
}

/* A device holds only what is touched, and only there do its addresses compare as the host's do.
 * So a comparison reads the byte at each pointer, and the one before for a pointer to the end. */
static void add_comparison(const Walk *walk, IrRef ref, GuardRef reached)
{
    IrRef pointers[] = {ir_operand(walk->function, ref, 0), ir_operand(walk->function, ref, 1)};
    if (ir_type_of(walk->function, pointers[0]) != IR_POINTER ||
        ir_value(walk->function, pointers[1])->op == IR_CONSTANT)
        return;
    for (uint32_t side = 0; side < 2; side++) {
        GuardRef offsets =
            guard_apply(walk->nodes, IR_ADD, IR_I64, offsets_of(walk, pointers[side], reached),
                        guard_range(walk->nodes, -1, 0));
        add_touches(
            walk, pointers[side],
            (GuardAccess){.node = offsets, .size_bytes = 1, .reads = true, .compares = true});
    }
}

static void add_reservation(const Walk *walk, IrRef ref, GuardRef reached)
{
    IrGuard *guard = walk->build->guard;
    GuardReservation reservation = {offsets_of(walk, ir_operand(walk->function, ref, 2), reached),
                                    (uint32_t)ir_value(walk->function, ref)->immediate};
    LIST_PUSH(&guard->arena, guard->reservations, reservation);
}

static void add_call(const Walk *walk, IrRef ref, GuardRef reached)
{
    const IrValue *call = ir_value(walk->function, ref);
    GuardCallee *callee = &walk->build->callees[call->immediate];
    join_into(walk, &callee->reached, GUARD_TRUE, reached);
    for (uint32_t i = 0; i < call->operand_count; i++)
        join_into(walk, &callee->arguments[i],
                  guard_value(walk->facts, ir_operand(walk->function, ref, i)), reached);
}

static void walk_value(const Walk *walk, IrRef ref, GuardRef reached)
{
    switch (ir_value(walk->function, ref)->op) {
    case IR_PHI:
        return;
    case IR_CHECK: {
        IrRef condition = ir_operand(walk->function, ref, 0);
        add_check(walk, ref, guard_value(walk->facts, condition), reached);
        guard_assume(walk->facts, condition, true);
        break;
    }
    case IR_FAULT:
        add_check(walk, ref, GUARD_FALSE, reached);
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
    case IR_COMPARE_EXCHANGE:
        add_access(walk, ref, reached);
        break;
    case IR_EQ:
    case IR_NE:
        add_comparison(walk, ref, reached);
        break;
    case IR_RESERVE:
        add_reservation(walk, ref, reached);
        break;
    case IR_CALL:
        add_call(walk, ref, reached);
        break;
    default:
        break;
    }
    guard_derive(walk->facts, ref);
}

static void enter_block(const Walk *walk, IrBlockRef block)
{
    GuardFacts *facts = walk->facts;
    GuardBlock *state = &facts->blocks[block];
    const IrBlockList *predecessors = &ir_block(walk->function, block)->predecessors;
    uint32_t entry_count = 0;
    bool is_header = false;
    bool is_entered_late = false;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrBlockRef from = predecessors->items[i];
        if (facts->nest.cfg.position[from] == IR_UNREACHED)
            continue;
        bool enters = !ir_dominates(&facts->nest.cfg, block, from);
        is_header |= !facts->blocks[from].walked;
        is_entered_late |= enters && !facts->blocks[from].walked;
        if (enters)
            state->sole_entry = entry_count++ ? IR_NONE : from;
    }
    if (state->sole_entry)
        guard_assume_edge(facts, state->sole_entry, block);
    state->walked = true;
    state->first_node = walk->nodes->list.count;
    if (is_entered_late) {
        state->carry = guard_carry(walk->nodes, IR_BOOL);
        state->reached = guard_combine(walk->nodes, GUARD_JOIN, state->reached, state->carry);
    }
    IR_EACH_PHI (walk->function, block, phi) {
        const IrValue *value = ir_value(walk->function, phi);
        GuardValue *known = &facts->values[phi];
        if (!guard_is_tracked(value->type)) {
            guard_define(facts, phi, guard_unknown(walk->nodes, value->type));
            continue;
        }
        if (is_header) {
            known->carry = guard_carry(walk->nodes, value->type);
            guard_start_recurrence(facts, phi);
        }
        guard_define(facts, phi,
                     guard_combine(walk->nodes, GUARD_JOIN, known->entering, known->carry));
    }
}

static void feed(const Walk *walk, GuardRef carry, GuardRef arriving, GuardRef phi, GuardRef limit)
{
    GuardNode node = walk->nodes->list.items[carry];
    GuardRef source = guard_combine(walk->nodes, GUARD_JOIN, node.a, arriving);
    walk->nodes->list.items[carry].a = source;
    guard_append(walk->nodes, (GuardNode){GUARD_FEED, 0, node.bits, arriving, phi, limit, carry});
}

static void feed_phi(const Walk *walk, IrRef phi, IrRef next, GuardRef taken)
{
    const GuardValue *known = &walk->facts->values[phi];
    GuardRef arriving =
        guard_combine(walk->nodes, GUARD_GATE, guard_value(walk->facts, next), taken);
    GuardRef increment = GUARD_EMPTY;
    bool counts = known->is_induction ||
                  (known->start && guard_find_increment(walk->facts, phi, next, &increment));
    /* A phi that only keeps or combines other values, as `best = k` does, stops where they do. */
    feed(walk, known->carry, arriving, known->defined,
         known->limit || counts ? known->limit : arriving);
    if (!known->start || known->is_induction)
        return;
    increment = guard_combine(walk->nodes, GUARD_GATE,
                              counts ? increment : guard_unknown(walk->nodes, IR_I64), taken);
    feed(walk, known->increment, increment, known->increment, increment);
}

static void take_edge(const Walk *walk, IrBlockRef from, IrBlockRef to, GuardRef taken)
{
    GuardFacts *facts = walk->facts;
    GuardBlock *target = &facts->blocks[to];
    uint32_t position = ir_predecessor_position(walk->function, to, from);
    if (!target->walked)
        join_into(walk, &target->reached, GUARD_TRUE, taken);
    else if (target->carry)
        feed(walk, target->carry, taken, target->reached, GUARD_EMPTY);
    IR_EACH_PHI (walk->function, to, phi) {
        if (!guard_is_tracked(ir_type_of(walk->function, phi)))
            continue;
        IrRef operand = ir_operand(walk->function, phi, position);
        if (target->walked)
            feed_phi(walk, phi, operand, taken);
        else
            join_into(walk, &facts->values[phi].entering, guard_value(facts, operand), taken);
    }
    if (target->walked)
        guard_append(walk->nodes, (GuardNode){.kind = GUARD_REPEAT, .target = target->first_node});
}

static void walk_block(const Walk *walk, IrBlockRef block)
{
    GuardFacts *facts = walk->facts;
    GuardBlock *state = &facts->blocks[block];
    enter_block(walk, block);
    IR_EACH_VALUE (walk->function, block, ref)
        walk_value(walk, ref, state->reached);
    const IrBlock *source = ir_block(walk->function, block);
    for (uint32_t i = 0; i < 2 && i < source->successor_count; i++) {
        state->edges[i] = state->reached;
        if (source->successor_count == 2) {
            GuardRef condition = guard_value(facts, ir_operand(walk->function, source->last, 0));
            state->edges[i] = guard_combine(walk->nodes, GUARD_GATE, state->reached,
                                            guard_may_be(walk->nodes, condition, i == 0));
        }
        uint32_t trail_count = facts->trail.count;
        guard_assume_edge(facts, block, source->successors[i]);
        take_edge(walk, block, source->successors[i], state->edges[i]);
        guard_forget(facts, trail_count);
    }
}

typedef struct Visit {
    IrBlockRef block;
    uint32_t trail_count; /* at the end of its dominator */
} Visit;

/* Children that stay in their parent's loop come first, so that a loop's nodes lie together. */
static void walk_tree(const Walk *walk)
{
    GuardFacts *facts = walk->facts;
    const IrCfg *cfg = &facts->nest.cfg;
    const IrLoops *loops = &facts->nest.loops;
    Visit *stack = ARENA_NEW(walk->nodes->arena, Visit, cfg->count);
    IrBlockRef *children = ARENA_NEW(walk->nodes->arena, IrBlockRef, cfg->count);
    uint32_t depth = 0;
    stack[depth++] = (Visit){IR_ENTRY_BLOCK, 0};
    while (depth) {
        Visit visit = stack[--depth];
        guard_forget(facts, visit.trail_count);
        walk_block(walk, visit.block);
        uint32_t count = 0;
        for (IrBlockRef child = cfg->first_child[visit.block]; child;
             child = cfg->next_sibling[child])
            children[count++] = child;
        for (int stays = 0; stays < 2; stays++)
            for (uint32_t i = count; i-- > 0;)
                if (ir_loop_contains(loops, loops->innermost[visit.block], children[i]) == stays)
                    stack[depth++] = (Visit){children[i], facts->trail.count};
    }
}

GuardFacts guard_walk(GuardBuild *build, uint32_t function)
{
    Arena *arena = build->nodes.arena;
    GuardFacts facts = {.nodes = &build->nodes,
                        .function = build->module->functions.items[function]};
    facts.nest = ir_nest(facts.function, NULL, arena);
    facts.values = ARENA_NEW(arena, GuardValue, facts.function->values.count);
    facts.blocks = ARENA_NEW(arena, GuardBlock, facts.function->blocks.count);
    facts.blocks[IR_ENTRY_BLOCK].reached = build->callees[function].reached;
    Walk walk = {build, &build->nodes, &facts, facts.function, function};
    for (IrRef ref = 1; ref < facts.function->values.count; ref++) {
        const IrValue *value = ir_value(facts.function, ref);
        if (ir_op_has(value->op, IR_BLOCKLESS))
            guard_define(&facts, ref, floating_node(&walk, value));
    }
    walk_tree(&walk);
    return facts;
}
