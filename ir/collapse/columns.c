/* Decides whether a nest can be collapsed. Each column will run the whole kernel, with one
 * iteration of each column loop. That is right if nothing but memory carries a value out of such an
 * iteration, and no column touches what another writes. It is cheap if every other loop lies inside
 * a column loop or around one. */
#include "ir/collapse/columns.h"

#include "ir/analysis/trip_count.h"

enum {
    PAIR_LIMIT = 512,
    WASTE_LIMIT = 3 /* the widest row, in typical ones */
};

typedef struct Search {
    IrColumns columns;
    IrColumns *found;
    const IrFunction *kernel;
    const IrReferences *references;
    IrNest nest;
    bool *is_column;      /* by loop */
    bool *carries_values; /* by loop: from one iteration to the next, or out of it */
    uint32_t *use_counts; /* by value */
} Search;

static const IrLoop *loop_at(const Search *search, uint32_t loop)
{
    return &search->nest.loops.loops[loop];
}

/* The column loop that is `loop` or has it; else 0. */
static uint32_t column_loop_of(const Search *search, uint32_t loop)
{
    while (loop && !search->is_column[loop])
        loop = loop_at(search, loop)->parent;
    return loop;
}

static bool has_plain_operations(const Search *search)
{
    uint32_t access_count = 0;
    IR_ALL_VALUES (search->kernel, ref) {
        IrOp op = ir_value(search->kernel, ref)->op;
        access_count += ir_op_has(op, IR_ACCESS);
        bool is_plain = op == IR_STORE || op == IR_CLEAR || !ir_op_has(op, IR_WRITES | IR_GROUP_OP);
        if (!is_plain && (op != IR_ATOMIC || search->use_counts[ref]))
            return false;
    }
    return access_count == search->references->list.count;
}

/* A fault may quote any value, as it ends the iteration. */
static void find_carried_values(Search *search)
{
    const IrNest *nest = &search->nest;
    IR_ALL_VALUES (search->kernel, ref) {
        const IrValue *value = ir_value(search->kernel, ref);
        uint32_t own = nest->loops.innermost[value->block];
        if (value->op == IR_PHI && value->block == loop_at(search, own)->header)
            search->carries_values[own] |= !ir_induction_step(nest, ref).bits;
        if (ir_terminator_op(search->kernel, value->block) == IR_FAULT)
            continue;
        IR_EACH_OPERAND (search->kernel, ref, operand) {
            IrBlockRef block = ir_value(search->kernel, operand)->block;
            for (uint32_t loop = block ? nest->loops.innermost[block] : 0;
                 !ir_loop_is_within(nest->loops.loops, own, loop);
                 loop = loop_at(search, loop)->parent)
                search->carries_values[loop] |= ir_varies_in(nest, operand, loop);
        }
    }
}

/* The header runs once more than the body, which the collapsed kernel need not do. */
static bool is_counted(const Search *search, uint32_t loop)
{
    IR_EACH_VALUE (search->kernel, loop_at(search, loop)->header, ref) {
        if (ir_has(search->kernel, ref, IR_WRITES))
            return false;
        IR_EACH_OPERAND (search->kernel, ref, operand)
            if (ir_has(search->kernel, ref, IR_FAULTS | IR_READS) &&
                ir_varies_in(&search->nest, operand, loop))
                return false;
    }
    return !search->carries_values[loop] && ir_loop_test(&search->nest, loop).left &&
           ir_has_one_exit(&search->nest, loop);
}

static IrRef address_of(const Search *search, const IrReference *reference)
{
    return ir_operand(search->kernel, reference->access, 0);
}

/* The outermost counted loop around the write in which its address changes; else 0. */
static uint32_t choose_loop(const Search *search, const IrReference *write)
{
    IrForm offset = ir_address(&search->nest, address_of(search, write)).offset;
    uint32_t chosen = 0;
    for (uint32_t loop = write->loop; loop; loop = loop_at(search, loop)->parent) {
        IrForm step = ir_recurrence(&search->nest, offset, loop).step;
        if ((!step.bits || step.count) && is_counted(search, loop))
            chosen = loop;
    }
    return chosen;
}

static bool writes_device(const IrReference *reference)
{
    return reference->writes && reference->space == IR_POINTER;
}

static bool choose_loops(Search *search)
{
    IrColumns *columns = &search->columns;
    const IrReference *list = search->references->list.items;
    for (uint32_t at = 0; at < search->references->list.count; at++) {
        uint32_t loop = writes_device(&list[at]) ? choose_loop(search, &list[at]) : 0;
        if (loop && !search->is_column[loop])
            LIST_PUSH(&columns->arena, columns->loops,
                      (ColumnLoop){ir_counter(&search->nest, loop), at});
        search->is_column[loop] = loop != 0;
    }
    bool *is_around = ARENA_NEW(search->nest.arena, bool, search->nest.loops.count);
    for (uint32_t loop = search->nest.loops.count - 1; loop; loop--) {
        uint32_t parent = loop_at(search, loop)->parent;
        if (search->is_column[loop] ? is_around[loop]
                                    : !is_around[loop] && !column_loop_of(search, loop))
            return false;
        is_around[parent] |= is_around[loop] || search->is_column[loop];
    }
    return columns->loops.count > 0;
}

/* Whether one iteration of a column loop clears the slot before any access to it. */
static bool is_fresh(const Search *search, IrRef slot, uint32_t loop)
{
    const IrReference *list = search->references->list.items;
    IR_EACH_OP (search->kernel, IR_CLEAR, clear) {
        IrBlockRef block = ir_value(search->kernel, clear)->block;
        if (ir_operand(search->kernel, clear, 0) != slot ||
            !ir_loop_contains(&search->nest.loops, loop, block))
            continue;
        bool comes_first = true;
        for (uint32_t at = 0; at < search->references->list.count; at++) {
            IrBlockRef own = ir_value(search->kernel, list[at].access)->block;
            comes_first &= list[at].base != slot || ir_dominates(&search->nest.cfg, block, own);
        }
        IR_EACH_VALUE (search->kernel, block, ref) {
            if (ref == clear)
                return comes_first;
            comes_first &= !ir_has(search->kernel, ref, IR_ACCESS) ||
                           ir_operand_type(search->kernel, ref, 0) != IR_PRIVATE;
        }
    }
    return false;
}

/* Each column has slots of its own, and repeats what the kernel stores there outside the loops. */
static bool keeps_slots_apart(const Search *search)
{
    const IrReference *list = search->references->list.items;
    for (uint32_t at = 0; at < search->references->list.count; at++) {
        uint32_t loop = column_loop_of(search, list[at].loop);
        if (list[at].space == IR_PRIVATE &&
            (!list[at].base || (list[at].writes && loop && !is_fresh(search, list[at].base, loop))))
            return false;
    }
    IR_EACH_OP (search->kernel, IR_CLEAR, clear) {
        uint32_t loop = column_loop_of(
            search, search->nest.loops.innermost[ir_value(search->kernel, clear)->block]);
        if (loop && !is_fresh(search, ir_operand(search->kernel, clear, 0), loop))
            return false;
    }
    return true;
}

/* Integer atomics of one kind commute, and so do stores of one value. */
static bool commute(const Search *search, IrRef write, IrRef other)
{
    const IrValue *first = ir_value(search->kernel, write);
    const IrValue *second = ir_value(search->kernel, other);
    if (first->op == IR_STORE)
        return write == other &&
               ir_is_uniform(&search->nest, ir_operand(search->kernel, write, 1)) &&
               ir_is_uniform(&search->nest, ir_operand(search->kernel, write, 0));
    return second->op == IR_ATOMIC && first->immediate == second->immediate &&
           first->type == second->type && ir_is_integer(first->type) &&
           first->immediate != IR_ATOMIC_EXCHANGE;
}

static bool find_doubts(Search *search)
{
    const IrReference *list = search->references->list.items;
    uint32_t tested = 0;
    for (uint32_t write = 0; write < search->references->list.count; write++) {
        uint32_t loop = column_loop_of(search, list[write].loop);
        if (!writes_device(&list[write]))
            continue;
        if (!loop)
            return false;
        for (uint32_t other = 0; other < search->references->list.count; other++) {
            uint32_t others = column_loop_of(search, list[other].loop);
            if (list[other].space != IR_POINTER || (list[other].writes && other < write) ||
                (list[write].base && list[other].base && list[write].base != list[other].base) ||
                commute(search, list[write].access, list[other].access))
                continue;
            if (tested++ == PAIR_LIMIT)
                return false;
            IrQuestion question = {write, other, ir_counter(&search->nest, loop),
                                   .column = ir_counter(&search->nest, others ? others : loop)};
            if (ir_dependence(search->references, question).kind != IR_INDEPENDENT)
                LIST_PUSH(&search->columns.arena, search->columns.doubts, question);
        }
    }
    return true;
}

static bool are_equal(const Search *search, IrForm left, IrForm right)
{
    return left.bits && right.bits && !ir_form_add(search->nest.arena, left, -1, right).count;
}

static void describe_grid(Search *search)
{
    const IrNest *nest = &search->nest;
    IrColumns *columns = &search->columns;
    IrForm first = {0};
    columns->is_rectangular = columns->are_neighbours = true;
    for (uint32_t loop = 1; loop < nest->loops.count; loop++) {
        if (!search->is_column[loop])
            continue;
        IrForm count = ir_trip_count(nest, loop);
        first = first.bits ? first : count;
        columns->is_rectangular &=
            are_equal(search, count, first) && ir_form_is_invariant(nest, count, IR_PARALLEL_LOOP);
    }
    for (uint32_t at = 0; at < search->references->list.count; at++) {
        const IrReference *write = &search->references->list.items[at];
        int64_t step_bytes = 0;
        if (!writes_device(write))
            continue;
        IrForm offset = ir_address(nest, address_of(search, write)).offset;
        columns->are_neighbours &=
            ir_form_is_constant(
                ir_recurrence(nest, offset, column_loop_of(search, write->loop)).step,
                &step_bytes) &&
            -IR_CACHE_LINE_BYTES <= step_bytes && step_bytes <= IR_CACHE_LINE_BYTES;
    }
}

static bool find_columns(void *state, Arena *scratch)
{
    Search *search = state;
    IrProvenance provenance = ir_provenance(search->columns.module, scratch);
    search->nest = ir_nest(search->kernel, &provenance, scratch);
    search->is_column = ARENA_NEW(scratch, bool, search->nest.loops.count);
    search->carries_values = ARENA_NEW(scratch, bool, search->nest.loops.count);
    search->use_counts = ir_count_uses(search->kernel, scratch);
    if (search->nest.loops.irreducible || !has_plain_operations(search))
        return true;
    find_carried_values(search);
    if (!choose_loops(search) || !keeps_slots_apart(search) || !find_doubts(search))
        return true;
    describe_grid(search);
    search->found = ARENA_NEW(&search->columns.arena, IrColumns, 1);
    *search->found = search->columns;
    return true;
}

bool ir_columns_find(const IrModule *module, const IrGuard *guard, IrColumns **columns, Diag *diag)
{
    Search search = {{.module = module, .guard = guard},
                     .kernel = module->functions.items[0],
                     .references = ir_guard_references(guard)};
    bool searched = arena_lend(find_columns, &search, diag);
    if (!search.found)
        arena_release(&search.columns.arena);
    *columns = search.found;
    return searched;
}

void ir_columns_destroy(IrColumns *columns)
{
    if (!columns)
        return;
    Arena arena = columns->arena; /* it lives there */
    arena_release(&arena);
}

bool ir_columns_are_neighbours(const IrColumns *columns)
{
    return columns->are_neighbours;
}

int64_t ir_columns_width(const IrColumns *columns)
{
    IrTripCounts all = {.safe = INT64_MAX};
    for (uint32_t at = 0; at < columns->loops.count; at++) {
        ColumnLoop loop = columns->loops.items[at];
        IrTripCounts own = ir_guard_trip_counts(columns->guard, loop.write, loop.counter);
        /* Counts of different widths are equal forms if their low bits agree. */
        if (columns->is_rectangular && (own.least != own.most || (at && own.most != all.most)))
            return 0;
        all.typical = own.typical > all.typical ? own.typical : all.typical;
        all.most = own.most > all.most ? own.most : all.most;
        all.safe = own.safe < all.safe ? own.safe : all.safe;
    }
    return all.most <= all.safe && all.most / WASTE_LIMIT <= all.typical ? all.most : 0;
}

bool ir_columns_are_independent(const IrColumns *columns)
{
    for (uint32_t at = 0; at < columns->doubts.count; at++)
        if (ir_guard_test(columns->guard, columns->doubts.items[at], NULL).kind != IR_NEVER_MEET)
            return false;
    return true;
}
