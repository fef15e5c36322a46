/* The conditions of an access are those of the branches on its path down the dominator tree. */
#include "ir/analysis/dependence/references.h"

#include "ir/analysis/trip_count.h"

/* For each access. Past these its conditions count as unstated. */
enum { BLOCK_FUEL = 256, OPERATOR_DEPTH = 4 };

/* The most derived unknowns that may nest in one another. */
enum { DERIVATION_DEPTH = 4 };

typedef struct Collector {
    const IrNest *nest;
    const IrFunction *function;
    Arena *arena;
    IrReferences found;
    ArenaMap positions; /* from a symbol to its unknown */
    IrReference reference;
    int fuel;
    uint32_t depth;          /* of the unknown being derived */
    uint32_t *visits, visit; /* by block: the last search that reached it */
} Collector;

static uint32_t unknown_of(Collector *collector, IrSymbol symbol);

static IrForm keep(Collector *collector, IrForm form)
{
    form = ir_in_counters(collector->nest, form, IR_PARALLEL_LOOP);
    IrTerm *terms = ARENA_NEW(collector->arena, IrTerm, form.count);
    for (uint32_t at = 0; at < form.count; at++) {
        terms[at].coefficient = form.terms[at].coefficient;
        IR_EACH_FACTOR (&form.terms[at], factor)
            terms[at].factors[factor - form.terms[at].factors] = unknown_of(collector, *factor);
    }
    form.terms = terms;
    return form;
}

static bool is_varying_data(const IrUnknown *unknown)
{
    return unknown->kind == IR_UNKNOWN_DATA && unknown->level;
}

static bool has_factor(const IrReferences *references, IrForm form,
                       bool (*matches)(const IrUnknown *))
{
    IR_EACH_TERM (form, term)
        IR_EACH_FACTOR (term, factor)
            if (matches(&references->unknowns.items[*factor]))
                return true;
    return false;
}

/* False if data goes into it. */
static bool keep_index(Collector *collector, IrForm form, IrForm *kept)
{
    *kept = keep(collector, form);
    return kept->bits && !has_factor(&collector->found, *kept, is_varying_data);
}

/* `test` has no operation if there is no condition. */
static bool add_case(Collector *collector, IrUnknown *unknown, IrComparison test, IrForm value)
{
    const IrNest *nest = collector->nest;
    IrCase added = {.condition = {test.op, ir_type_of(nest->function, test.left)}};
    bool is_index =
        keep_index(collector, value, &added.value) &&
        (!test.left ||
         (keep_index(collector, ir_form_of(nest, test.left), &added.condition.sides[0]) &&
          keep_index(collector, ir_form_of(nest, test.right), &added.condition.sides[1])));
    LIST_PUSH(collector->arena, unknown->cases, added);
    return is_index;
}

static bool derive_choice(Collector *collector, IrUnknown *unknown, IrComparison test,
                          IrRef if_true, IrRef if_false)
{
    IrComparison opposite = {ir_opposite(test.op), test.right, test.left};
    return add_case(collector, unknown, test, ir_form_of(collector->nest, if_true)) &&
           add_case(collector, unknown, opposite, ir_form_of(collector->nest, if_false));
}

static bool derive_cases(Collector *collector, IrUnknown *unknown)
{
    const IrFunction *function = collector->function;
    IrRef ref = unknown->symbol;
    IrOp op = ir_value(function, ref)->op;
    if (op == IR_SELECT) {
        IrComparison test = ir_comparison(function, ir_operand(function, ref, 0), true);
        return test.left && derive_choice(collector, unknown, test, ir_operand(function, ref, 1),
                                          ir_operand(function, ref, 2));
    }
    if (op == IR_SMIN || op == IR_SMAX) {
        IrComparison test = {IR_SLT, ir_operand(function, ref, 0), ir_operand(function, ref, 1)};
        return derive_choice(collector, unknown, test, ir_operand(function, ref, op == IR_SMAX),
                             ir_operand(function, ref, op == IR_SMIN));
    }
    IrForm form = ir_in_counters(collector->nest, ir_form_of(collector->nest, ref), 0);
    bool is_itself = ir_form_divide(collector->nest->arena, form, ref).quotient.count;
    return !is_itself && add_case(collector, unknown, (IrComparison){0}, form);
}

static bool derive_division(Collector *collector, IrUnknown *unknown, IrPart part)
{
    unknown->op = part.op;
    unknown->whole = unknown_of(collector, part.whole);
    if (!ir_is_constant(collector->function, part.by, &unknown->constant_by))
        unknown->by = unknown_of(collector, part.by);
    return !is_varying_data(&collector->found.unknowns.items[unknown->whole]);
}

/* Gives `data` back unless it is arithmetic on indices. */
static IrUnknown derive(Collector *collector, IrUnknown data)
{
    const IrNest *nest = collector->nest;
    if (data.kind != IR_UNKNOWN_DATA || !data.level || data.symbol & IR_POWER_OF_TWO ||
        !ir_is_integer(data.type))
        return data;
    IrUnknown derived = data;
    derived.kind = ir_part(nest, data.symbol).whole ? IR_UNKNOWN_PART : IR_UNKNOWN_DERIVED;
    if (derived.kind == IR_UNKNOWN_DERIVED && collector->depth >= DERIVATION_DEPTH)
        return data;
    IrPart part = ir_division(nest, data.symbol);
    collector->depth++;
    bool is_index =
        part.whole ? derive_division(collector, &derived, part) : derive_cases(collector, &derived);
    collector->depth--;
    return is_index ? derived : data;
}

static uint32_t unknown_of(Collector *collector, IrSymbol symbol)
{
    const IrNest *nest = collector->nest;
    uint64_t known = *arena_map_at(nest->arena, &collector->positions, &symbol, sizeof symbol);
    if (known || symbol == nest->iteration)
        return known ? (uint32_t)known : IR_ITERATION_UNKNOWN;
    IrUnknown unknown = {ir_is_inner_counter(nest, symbol) ? IR_UNKNOWN_COUNTER : IR_UNKNOWN_DATA,
                         symbol, ir_type_of(nest->function, ir_symbol_value(symbol)),
                         ir_level(nest, symbol)};
    unknown = derive(collector, unknown);
    uint32_t position = collector->found.unknowns.count;
    LIST_PUSH(collector->arena, collector->found.unknowns, unknown);
    *arena_map_at(nest->arena, &collector->positions, &symbol, sizeof symbol) = position;
    return position;
}

/* `loop` is the one whose test it is, or 0. What is below a minimum is below both its operands. */
static void add_comparison(Collector *collector, IrComparison comparison, uint32_t loop,
                           uint32_t depth)
{
    const IrNest *nest = collector->nest;
    IrReference *reference = &collector->reference;
    IrRef sides[] = {comparison.left, comparison.right};
    bool is_signed = comparison.op == IR_SLT || comparison.op == IR_SLE;
    for (uint32_t side = 0; side < 2 && is_signed && depth; side++) {
        IrRef extreme = sides[side];
        if (ir_value(nest->function, extreme)->op != (side ? IR_SMIN : IR_SMAX))
            continue;
        for (uint32_t position = 0; position < 2; position++) {
            sides[side] = ir_operand(nest->function, extreme, position);
            add_comparison(collector, (IrComparison){comparison.op, sides[0], sides[1]}, loop,
                           depth - 1);
        }
        return;
    }
    IrCondition condition = {.op = comparison.op, .type = ir_type_of(nest->function, sides[0])};
    if (!ir_is_integer(condition.type) || reference->conditions.count == IR_CONDITION_LIMIT) {
        reference->has_unstated_conditions = true;
        return;
    }
    for (uint32_t side = 0; side < 2; side++) {
        IrForm form = ir_form_of(nest, sides[side]);
        IrRecurrence moving = loop ? ir_recurrence(nest, form, loop) : (IrRecurrence){form};
        condition.sides[side] = keep(collector, moving.start);
        condition.steps[side] = keep(collector, moving.step);
    }
    if (loop) {
        condition.counter = unknown_of(collector, ir_counter(nest, loop));
        condition.is_only_exit = ir_has_one_exit(nest, loop);
    }
    LIST_PUSH(collector->arena, reference->conditions, condition);
}

static void add_condition(Collector *collector, IrRef condition, bool truth, uint32_t depth)
{
    const IrFunction *function = collector->function;
    if (depth && ir_value(function, condition)->op == (truth ? IR_AND : IR_OR)) {
        add_condition(collector, ir_operand(function, condition, 0), truth, depth - 1);
        add_condition(collector, ir_operand(function, condition, 1), truth, depth - 1);
    } else {
        add_comparison(collector, ir_comparison(function, condition, truth), 0, depth);
    }
}

/* Whether every path from a block comes to `goal` in the same iteration, or faults. */
static bool leads_to(Collector *collector, IrBlockRef block, IrBlockRef goal)
{
    if (block == goal || collector->visits[block] == collector->visit)
        return true;
    collector->visits[block] = collector->visit;
    const IrLoops *loops = &collector->nest->loops;
    const IrBlock *own = ir_block(collector->function, block);
    if (collector->fuel-- <= 0 || ir_value(collector->function, own->last)->op == IR_RETURN)
        return false;
    IR_EACH_SUCCESSOR (collector->function, block, next) {
        uint32_t loop = loops->innermost[next];
        bool repeats = next != goal && next == loops->loops[loop].header &&
                       ir_loop_contains(loops, loop, goal);
        if (repeats || !leads_to(collector, next, goal))
            return false;
    }
    return true;
}

static void add_conditions_of(Collector *collector, IrBlockRef block)
{
    const IrNest *nest = collector->nest;
    IrBlockRef above = nest->cfg.dominator[block];
    if (!above || collector->fuel-- <= 0) {
        collector->reference.has_unstated_conditions |= above != IR_NONE;
        return;
    }
    add_conditions_of(collector, above);
    const IrBlock *source = ir_block(nest->function, above);
    uint32_t loop = nest->loops.innermost[above];
    const IrLoop *own = &nest->loops.loops[nest->loops.innermost[block]];
    bool is_arm = source->successor_count == 2 &&
                  ir_loop_is_within(nest->loops.loops, collector->reference.loop, loop) &&
                  (own->header == block ? own->preheader == above
                                        : ir_block(nest->function, block)->predecessors.count == 1);
    if (!is_arm) {
        collector->visit++;
        collector->reference.has_unstated_conditions |= !leads_to(collector, above, block);
    } else if (loop && above == nest->loops.loops[loop].header && ir_loop_test(nest, loop).left) {
        add_comparison(collector, ir_loop_test(nest, loop), loop, OPERATOR_DEPTH);
    } else {
        add_condition(collector, ir_operand(nest->function, source->last, 0),
                      source->successors[0] == block, OPERATOR_DEPTH);
    }
}

/* `arm` is 0, or the operand to take for a base that is a select. */
static void add_reference(Collector *collector, IrRef access, uint32_t arm)
{
    const IrNest *nest = collector->nest;
    const IrFunction *function = nest->function;
    const IrValue *value = ir_value(function, access);
    IrRef pointer = ir_operand(function, access, 0);
    IrAddress address = ir_address(nest, pointer);
    IrRef choice = address.base;
    if (arm)
        address.base = ir_operand(function, choice, arm);
    IrOp base = ir_value(function, address.base)->op;
    if (base != IR_PARAMETER && base != IR_SLOT) {
        address.offset =
            ir_form_add(nest->arena, address.offset, 1, ir_form_of(nest, address.base));
        address.offset.bits = address.row ? 0 : address.offset.bits;
        address.base = IR_NONE;
    }
    IrForm row = address.row ? ir_form_of(nest, address.row) : (IrForm){.bits = IR_EXACT_BITS};
    collector->reference = (IrReference){.access = access,
                                         .reads = value->op != IR_STORE,
                                         .writes = value->op != IR_LOAD,
                                         .size_bytes = ir_access_bytes(function, access),
                                         .loop = nest->loops.innermost[value->block],
                                         .space = ir_type_of(function, pointer),
                                         .base = address.base,
                                         .offset = keep(collector, address.offset),
                                         .row = keep(collector, row)};
    /* Rows that are not told apart might be any. */
    if (base == IR_PARAMETER && !address.row &&
        function->module->parameters.items[ir_value(function, address.base)->immediate].kind ==
            IR_PARAMETER_ROWS)
        collector->reference.offset = collector->reference.row = (IrForm){0};
    for (uint32_t loop = collector->reference.loop; loop; loop = nest->loops.loops[loop].parent)
        unknown_of(collector, ir_counter(nest, loop));
    collector->fuel = BLOCK_FUEL;
    add_conditions_of(collector, value->block);
    if (arm)
        add_condition(collector, ir_operand(function, choice, 0), arm == 1, OPERATOR_DEPTH);
    LIST_PUSH(collector->arena, collector->found.list, collector->reference);
}

static bool is_buffer(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    return value->op == IR_PARAMETER &&
           function->module->parameters.items[value->immediate].kind == IR_PARAMETER_BUFFER;
}

static void add_alternatives(Collector *collector)
{
    const IrFunction *function = collector->function;
    IrReferences *found = &collector->found;
    uint32_t count = found->list.count;
    for (uint32_t at = 0; at < count; at++) {
        IrRef access = found->list.items[at].access;
        if (found->list.items[at].base)
            continue;
        IrRef base = ir_address(collector->nest, ir_operand(function, access, 0)).base;
        for (uint32_t arm = 1; arm <= 2 && ir_value(function, base)->op == IR_SELECT; arm++)
            if (is_buffer(function, ir_operand(function, base, arm)))
                add_reference(collector, access, arm);
    }
    found->alternative_count = found->list.count - count;
    found->list.count = count;
}

IrReferences ir_references(const IrNest *nest, Arena *arena)
{
    const IrFunction *function = nest->function;
    Collector collector = {nest, function, arena};
    IrReferences *found = &collector.found;
    collector.visits = ARENA_NEW(nest->arena, uint32_t, function->blocks.count);
    found->loops = ARENA_NEW(arena, IrLoop, nest->loops.count);
    for (uint32_t loop = 0; loop < nest->loops.count; loop++)
        found->loops[loop].parent = nest->loops.loops[loop].parent;
    LIST_PUSH(arena, found->unknowns, (IrUnknown){0});
    LIST_PUSH(arena, found->unknowns,
              (IrUnknown){IR_UNKNOWN_ITERATION, nest->iteration, function->module->index_type,
                          IR_PARALLEL_LOOP + 1});
    IR_EACH_IN_ORDER (function, nest->cfg, ref) {
        IrOp op = ir_value(function, ref)->op;
        bool is_access = op == IR_LOAD || op == IR_STORE || ir_is_atomic(op);
        if (is_access && found->list.count < IR_REFERENCE_LIMIT)
            add_reference(&collector, ref, 0);
    }
    add_alternatives(&collector);
    IrGrid grid = ir_grid(nest);
    for (uint32_t at = 0; at < grid.count; at++)
        if (grid.indices[at])
            unknown_of(&collector, grid.indices[at]);
    return *found;
}

static bool is_scattering(const IrUnknown *unknown)
{
    return is_varying_data(unknown) || unknown->kind == IR_UNKNOWN_DERIVED;
}

static bool is_scattered(const IrReferences *references, IrForm form)
{
    return !form.bits || has_factor(references, form, is_scattering);
}

bool ir_scatters_updates(const IrReferences *references)
{
    const IrReference *first = references->list.items;
    for (uint32_t at = 0; at < references->list.count; at++) {
        const IrReference *store = &first[at];
        if (store->reads || store->space != IR_POINTER ||
            !(is_scattered(references, store->offset) || is_scattered(references, store->row)))
            continue;
        for (const IrReference *load = first; load < first + references->list.count; load++)
            if (!load->writes && load->space == IR_POINTER &&
                (load->base == store->base || !load->base || !store->base))
                return true;
    }
    return false;
}
