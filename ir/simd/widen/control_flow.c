/* Partial control-flow linearisation, after Moll and Hack (PLDI 2018). An edge hands its lanes to
 * its target, and control then goes to the first block in order that lanes may be waiting for. So a
 * uniform branch stays a branch, and the sides of a divergent one run one after the other, under
 * masks. */
#include "ir/simd/widen/widen.h"

enum { SET_WORDS = SIMD_BLOCK_LIMIT / 64, NO_POSITION = SIMD_BLOCK_LIMIT };

/* A set of blocks, with a bit for each position in the graph's order. */
typedef struct BlockSet {
    uint64_t words[SET_WORDS];
} BlockSet;

typedef struct Carried {
    uint32_t variable;
    IrRef phi;
} Carried;

/* What is known of a block of the source before it is copied. */
typedef struct Landing {
    IrBlockRef copy;
    LIST(IrRef *) states; /* one for each predecessor of the copy */
    BlockSet waiting;     /* later blocks that may have lanes meanwhile */
    bool may_be_empty;
    LIST(Carried) carried; /* of a loop's header */
} Landing;

typedef struct Flow {
    SimdWidener widener;
    const SimdGraph *graph;
    Landing *landings; /* by position */
    IrRef count;
} Flow;

static void add_block(const Flow *flow, BlockSet *set, IrBlockRef block)
{
    uint32_t position = flow->graph->position[block];
    set->words[position / 64] |= (uint64_t)1 << position % 64;
}

static uint32_t first_of(const BlockSet *set)
{
    for (uint32_t word = 0; word < SET_WORDS; word++)
        if (set->words[word])
            return 64 * word + __builtin_ctzll(set->words[word]);
    return NO_POSITION;
}

static IrRef *copy_state(const SimdWidener *widener)
{
    return arena_copy(widener->facts->arena, widener->state,
                      widener->variables.count * sizeof(IrRef));
}

/* Ends the current block of the copy. `sure`, if not none, is known to have lanes. */
static void go_to_first(Flow *flow, BlockSet waiting, IrBlockRef sure)
{
    SimdWidener *widener = &flow->widener;
    uint32_t position = first_of(&waiting);
    Landing *landing = &flow->landings[position];
    waiting.words[position / 64] &= ~((uint64_t)1 << position % 64);
    for (uint32_t word = 0; word < SET_WORDS; word++)
        landing->waiting.words[word] |= waiting.words[word];
    landing->may_be_empty |= flow->graph->order[position] != sure;
    LIST_PUSH(widener->facts->arena, landing->states, copy_state(widener));
    ir_jump(&widener->builder, landing->copy);
}

static void hand_over_phis(SimdWidener *widener, IrBlockRef target, IrRef mask)
{
    const IrFunction *source = widener->source;
    IrRefList incoming = {0};
    IR_EACH_PHI (source, target, phi) {
        IrRef operand = ir_incoming(source, phi, widener->block);
        bool is_affine = widener->facts->shapes[phi].kind == SIMD_AFFINE;
        LIST_PUSH(widener->facts->arena, incoming,
                  is_affine ? simd_base(widener, operand) : simd_lanes(widener, operand));
    }
    IrRef phi = ir_block(source, target)->first;
    for (uint32_t index = 0; index < incoming.count; index++, phi = ir_value(source, phi)->next)
        if (widener->facts->joins[target])
            simd_blend(widener, widener->variable_of[phi], mask, incoming.items[index]);
        else
            widener->state[widener->variable_of[phi]] = incoming.items[index];
}

static void hand_over(SimdWidener *widener, IrBlockRef target, IrRef mask)
{
    hand_over_phis(widener, target, mask);
    uint32_t variable = widener->mask_variable[target];
    widener->state[variable] =
        ir_binary(&widener->builder, IR_OR, simd_read(widener, widener->state, variable), mask);
}

static IrRef merge_variable(SimdWidener *widener, const Landing *landing, uint32_t variable)
{
    IrRef *const *states = landing->states.items;
    bool same = true;
    for (uint32_t index = 1; index < landing->states.count; index++)
        same &= states[index][variable] == states[0][variable];
    if (same)
        return states[0][variable];

    IrFunction *function = widener->builder.function;
    IrRef phi = ir_phi(function, landing->copy, widener->variables.items[variable].type);
    for (uint32_t index = 0; index < landing->states.count; index++) {
        IrRef incoming = simd_read(widener, states[index], variable);
        ir_value(function, phi)->operands[index] = incoming;
    }
    return phi;
}

static void merge_states(SimdWidener *widener, const Landing *landing, uint32_t position)
{
    for (uint32_t variable = 0; variable < widener->variables.count; variable++)
        widener->state[variable] = widener->variables.items[variable].last_use >= position
                                       ? merge_variable(widener, landing, variable)
                                       : IR_NONE;
}

static void carry(SimdWidener *widener, Landing *header, uint32_t variable)
{
    IrFunction *function = widener->builder.function;
    IrRef entering = simd_read(widener, widener->state, variable);
    if (ir_value(function, entering)->block == header->copy)
        return;
    IrRef phi = ir_phi(function, header->copy, widener->variables.items[variable].type);
    ir_value(function, phi)->operands[0] = entering;
    widener->state[variable] = phi;
    LIST_PUSH(widener->facts->arena, header->carried, (Carried){variable, phi});
}

static void carry_arrivals(SimdWidener *widener, Landing *header, IrBlockRef block)
{
    carry(widener, header, widener->mask_variable[block]);
    IR_EACH_PHI (widener->source, block, phi) {
        carry(widener, header, widener->variable_of[phi]);
    }
}

/* Gives a phi to each variable that one iteration leaves to the next. All others start each
 * iteration as they were before the loop. */
static void open_loop(Flow *flow, uint32_t number, Landing *header)
{
    SimdWidener *widener = &flow->widener;
    const IrLoop *loop = simd_loop(flow->graph, number);
    carry_arrivals(widener, header, loop->header);
    for (uint32_t index = 0; widener->facts->divergent[number] && index < loop->exits.count;
         index++) {
        carry_arrivals(widener, header, loop->exits.items[index].to);
        add_block(flow, &header->waiting, loop->exits.items[index].to);
    }
    for (IrRef ref = 1; ref < widener->source->values.count; ref++)
        if (widener->kept_loop[ref] &&
            simd_loop_holds(flow->graph, number, ir_value(widener->source, ref)->block) &&
            simd_loop_holds(flow->graph, widener->kept_loop[ref], loop->header))
            carry(widener, header, widener->kept_variable[ref]);
}

static void close_loop(Flow *flow, IrBlockRef header)
{
    SimdWidener *widener = &flow->widener;
    const Landing *landing = &flow->landings[flow->graph->position[header]];
    hand_over_phis(widener, header, widener->mask);
    widener->state[widener->mask_variable[header]] = widener->mask;

    ir_jump(&widener->builder, landing->copy);
    for (uint32_t index = 0; index < landing->carried.count; index++) {
        Carried carried = landing->carried.items[index];
        ir_feed_phi(widener->builder.function, carried.phi,
                    simd_read(widener, widener->state, carried.variable));
    }
}

/* Whether the block's mask may be empty. That needs lanes waiting at a later block, and none wait
 * outside a uniform loop. */
static bool needs_test(const Flow *flow, const Landing *landing)
{
    uint32_t next = first_of(&landing->waiting),
             loop = simd_loop_of(flow->graph, flow->widener.block);
    return landing->may_be_empty && next != NO_POSITION &&
           (flow->widener.facts->divergent[loop] ||
            simd_loop_holds(flow->graph, loop, flow->graph->order[next]));
}

static void skip_if_empty(Flow *flow, const Landing *landing, IrRef mask)
{
    IrBuilder *builder = &flow->widener.builder;
    IrBlockRef run = ir_add_block(builder->function), skip = ir_add_block(builder->function);
    ir_branch(builder, ir_unary(builder, IR_ANY, IR_BOOL, mask), run, skip);
    builder->block = skip;
    go_to_first(flow, landing->waiting, IR_NONE);
    builder->block = run;
}

static void enter(Flow *flow, uint32_t position)
{
    SimdWidener *widener = &flow->widener;
    Landing *landing = &flow->landings[position];
    IrBlockRef block = widener->block = flow->graph->order[position];
    widener->builder.block = landing->copy;
    merge_states(widener, landing, position);

    uint32_t loop = simd_loop_of(flow->graph, block);
    if (simd_loop(flow->graph, loop)->header == block)
        open_loop(flow, loop, landing);
    IrRef arrived = simd_read(widener, widener->state, widener->mask_variable[block]);
    if (needs_test(flow, landing))
        skip_if_empty(flow, landing, arrived);

    uint32_t inherited = widener->mask_variable[simd_mask_source(widener->facts, block)];
    widener->mask =
        widener->facts->own_mask[block] ? arrived : simd_read(widener, widener->state, inherited);
}

static void follow_edge(Flow *flow, BlockSet waiting, IrBlockRef target)
{
    hand_over(&flow->widener, target, flow->widener.mask);
    add_block(flow, &waiting, target);
    go_to_first(flow, waiting, target);
}

static void keep_branch(Flow *flow, BlockSet waiting, const IrBlock *block)
{
    SimdWidener *widener = &flow->widener;
    IrBuilder *builder = &widener->builder;
    IrBlockRef sides[] = {ir_add_block(builder->function), ir_add_block(builder->function)};
    ir_branch(builder, simd_operand_lanes(widener, block->last, 0), sides[0], sides[1]);

    IrRef *states[] = {copy_state(widener), widener->state};
    for (int side = 0; side < 2; side++) {
        builder->block = sides[side];
        widener->state = states[side];
        follow_edge(flow, waiting, block->successors[side]);
    }
}

static void split_lanes(Flow *flow, BlockSet waiting, const IrBlock *block)
{
    SimdWidener *widener = &flow->widener;
    IrBuilder *builder = &widener->builder;
    IrRef condition = simd_operand_lanes(widener, block->last, 0);
    IrRef taken[] = {condition, ir_not(builder, condition)};
    for (int side = 0; side < 2; side++) {
        hand_over(widener, block->successors[side],
                  ir_binary(builder, IR_AND, widener->mask, taken[side]));
        add_block(flow, &waiting, block->successors[side]);
    }
    go_to_first(flow, waiting, IR_NONE);
}

static void copy_block(Flow *flow, BlockSet waiting)
{
    SimdWidener *widener = &flow->widener;
    const IrBlock *block = ir_block(widener->source, widener->block);
    widener->state[widener->mask_variable[widener->block]] = widener->mask;
    for (IrRef ref = block->first; ref != block->last; ref = ir_value(widener->source, ref)->next)
        simd_widen_value(widener, ref);

    uint32_t next_loop = simd_loop_of(flow->graph, block->successors[0]);
    if (simd_loop(flow->graph, next_loop)->preheader == widener->block)
        simd_reset_tiles(widener, next_loop);
    if (simd_loop(flow->graph, simd_loop_of(flow->graph, widener->block))->latch == widener->block)
        close_loop(flow, block->successors[0]);
    else if (block->successor_count == 0)
        ir_emit(&widener->builder, IR_RETURN, IR_VOID, 0, 1, &flow->count);
    else if (block->successor_count == 1)
        follow_edge(flow, waiting, block->successors[0]);
    else if (simd_branch_diverges(widener->facts, widener->block))
        split_lanes(flow, waiting, block);
    else
        keep_branch(flow, waiting, block);
}

static IrFunction *declare_body(const IrFunction *source, uint32_t lanes, bool unmasked)
{
    IrModule *module = source->module;
    IrFunction *body = ir_add_function(module, unmasked ? "unmasked body" : "masked tail");
    body->lanes = lanes;
    for (uint32_t index = 0; index < source->arguments.count; index++)
        LIST_PUSH(&module->arena, body->arguments, source->arguments.items[index]);
    LIST_PUSH(&module->arena, body->results, IR_I32);
    return body;
}

IrFunction *simd_widen(const SimdFacts *facts, const IrSimdMachine *machine, uint32_t lanes,
                       bool unmasked)
{
    const SimdGraph *graph = facts->graph;
    IrFunction *body = declare_body(graph->function, lanes, unmasked);
    Flow flow = {.widener = {facts, graph->function, machine, unmasked, lanes},
                 .graph = graph,
                 .landings = ARENA_NEW(facts->arena, Landing, graph->count)};
    SimdWidener *widener = &flow.widener;
    widener->builder = (IrBuilder){body, IR_ENTRY_BLOCK};
    widener->block = IR_ENTRY_BLOCK;
    simd_assign_variables(widener);
    flow.count = simd_build_prologue(widener);

    for (uint32_t position = 1; position < graph->count; position++)
        flow.landings[position].copy = ir_add_block(body);
    for (uint32_t position = 0; position < graph->count; position++) {
        if (position)
            enter(&flow, position);
        copy_block(&flow, flow.landings[position].waiting);
    }
    return body;
}
