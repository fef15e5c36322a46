/* Loop idiom recognition. A store is in a run if its loop is counted, and every iteration loads or
 * stores there first, at an address that stays or moves by a small constant. Other threads then
 * have no claim on any element of the run, even if a fault ends the loop early.
 *
 * The preheader gets a copy of the first iteration's pure values, from which follow the first
 * address and the number of iterations that will pass the bounds checks. */
#include "ir/undo/runs.h"

#include "ir/analysis/trip_count.h"

#define IRREGULAR INT64_MIN

/* More than any storage has elements, and little enough for the size of a run. */
#define ENDLESS ((int64_t)1 << 40)

typedef struct CountedLoop {
    IrBuilder preheader; /* with no function if the loop is not counted */
    IrRef is_reached;    /* whether the first iteration gets this far */
    bool is_certain;     /* no branch or fault so far is missing from that */
    IrRef count;         /* an i64: no more iterations than this get this far */
} CountedLoop;

/* What was known of the loop at the first access that each iteration makes through a pointer. */
typedef struct Anchor {
    uint32_t loop;
    IrType type;
    IrRef is_reached, count;
    bool is_saved;
} Anchor;

typedef struct Runs {
    IrFunction *function;
    IrNest nest;
    CountedLoop *loops;
    IrRef *firsts;   /* by value: its copy for the first iteration of its innermost loop, or none */
    Anchor *anchors; /* by pointer */
} Runs;

static IrRef first_of(const Runs *runs, uint32_t loop, IrRef ref)
{
    IrBlockRef block = ir_value(runs->function, ref)->block;
    if (!block || !ir_loop_contains(&runs->nest.loops, loop, block))
        return ref;
    return runs->nest.loops.innermost[block] == loop ? runs->firsts[ref] : IR_NONE;
}

static int64_t step_of(const Runs *runs, uint32_t loop, IrRef ref)
{
    int64_t step = 0;
    IrRecurrence recurrence = ir_recurrence(&runs->nest, ir_form_of(&runs->nest, ref), loop);
    return ir_form_is_constant(recurrence.step, &step) ? step : IRREGULAR;
}

/* A table has at least one entry, which a lookup takes if its iteration would not get there. */
static IrRef copy_first(const Runs *runs, uint32_t number, IrRef ref)
{
    IrFunction *function = runs->function;
    CountedLoop *loop = &runs->loops[number];
    IrValue value = *ir_value(function, ref);
    if (value.op == IR_PHI && value.block == runs->nest.loops.loops[number].header)
        return ir_incoming(function, ref, loop->preheader.block);
    bool looks_up = value.op == IR_LOOKUP && loop->is_certain;
    if (!ir_op_has(value.op, IR_PURE) || (ir_op_has(value.op, IR_NOT_SPECULATABLE) && !looks_up))
        return IR_NONE;
    IrRef *operands = ARENA_NEW(runs->nest.arena, IrRef, value.operand_count);
    for (uint32_t position = 0; position < value.operand_count; position++) {
        operands[position] = first_of(runs, number, ir_operand(function, ref, position));
        if (!operands[position])
            return IR_NONE;
    }
    if (looks_up)
        operands[1] = ir_select(&loop->preheader, loop->is_reached, operands[1],
                                ir_constant(function, IR_I32, 0));
    return ir_emit(&loop->preheader, value.op, value.type, value.immediate, value.operand_count,
                   operands);
}

/* `count` is an unsigned i64. */
static void limit_count(CountedLoop *loop, IrRef count)
{
    loop->count = ir_binary(&loop->preheader, IR_UMIN, count, loop->count);
}

static void pass_loop_test(const Runs *runs, uint32_t number)
{
    CountedLoop *loop = &runs->loops[number];
    IrComparison test = ir_loop_test(&runs->nest, number);
    IrRef left = first_of(runs, number, test.left), right = first_of(runs, number, test.right);
    if (!left || !right) {
        *loop = (CountedLoop){0};
        return;
    }
    IrRef holds = ir_binary(&loop->preheader, test.op, left, right);
    loop->is_reached = ir_binary(&loop->preheader, IR_AND, loop->is_reached, holds);
    limit_count(loop, ir_build_trip_count(&runs->nest, number, &loop->preheader, left, right));
}

static void pass_check(const Runs *runs, uint32_t number, IrRef condition)
{
    CountedLoop *loop = &runs->loops[number];
    IrRef holds = first_of(runs, number, condition);
    loop->is_certain &= holds != IR_NONE;
    if (!holds)
        return;
    loop->is_reached = ir_binary(&loop->preheader, IR_AND, loop->is_reached, holds);
    IrComparison bounds = ir_comparison(runs->function, condition, true);
    if (bounds.op != IR_ULT || step_of(runs, number, bounds.right) != 0)
        return;
    IrRef index = first_of(runs, number, bounds.left);
    int64_t step = step_of(runs, number, bounds.left);
    if (!step || step < -IR_RUN_STEP_LIMIT || step > IR_RUN_STEP_LIMIT)
        return;
    IrBuilder *builder = &loop->preheader;
    IrRef room = index;
    if (step > 0)
        room = ir_with_constant(
            builder, IR_ADD,
            ir_binary(builder, IR_SUB, first_of(runs, number, bounds.right), index), -1);
    IrRef steps = ir_with_constant(builder, IR_UDIV, ir_resize(builder, room, IR_I64, false),
                                   step < 0 ? -step : step);
    limit_count(loop, ir_with_constant(builder, IR_ADD, steps, 1));
}

static bool save_run(const Runs *runs, uint32_t number, IrRef store)
{
    IrFunction *function = runs->function;
    IrRef pointer = ir_operand(function, store, 0);
    Anchor *anchor = &runs->anchors[pointer];
    if (anchor->loop != number || anchor->type != ir_accessed_type(function, store))
        return false;
    if (anchor->is_saved)
        return true;
    int64_t size_bytes = ir_type_info[anchor->type].size_bytes;
    int64_t step = step_of(runs, number, pointer);
    IrRef first = first_of(runs, number, pointer);
    if (!first || step < -IR_RUN_STEP_LIMIT || step > IR_RUN_STEP_LIMIT)
        return false;
    IrBuilder *builder = &runs->loops[number].preheader;
    IrRef steps = ir_with_constant(builder, IR_ADD, anchor->count, -1);
    int64_t distance = step < 0 ? -step : step;
    IrRun element =
        distance > size_bytes ? (IrRun){size_bytes, distance, size_bytes} : (IrRun){size_bytes};
    IrRef run = ir_with_constant(
        builder, IR_ADD, ir_with_constant(builder, IR_MUL, steps, distance), ir_pack_run(element));
    IrRef operands[] = {
        step < 0 ? ir_element(builder, first, steps, step) : first,
        ir_select(builder, anchor->is_reached, run, ir_constant(function, IR_I64, 0)),
        ir_constant(function, IR_BOOL, true)};
    ir_insert(builder, IR_SAVE, IR_VOID, 0, 3, operands);
    return anchor->is_saved = true;
}

/* Notes what a value says about the loop's count and accesses. Every iteration runs its block. */
static void follow(const Runs *runs, uint32_t number, IrRef ref)
{
    IrFunction *function = runs->function;
    CountedLoop *loop = &runs->loops[number];
    IrValue value = *ir_value(function, ref);
    bool is_in_header = value.block == runs->nest.loops.loops[number].header;
    IrType type = ir_accessed_type(function, ref);
    runs->firsts[ref] = copy_first(runs, number, ref);
    if (value.op == IR_CHECK)
        pass_check(runs, number, ir_operand(function, ref, 0));
    else if (value.op == IR_BRANCH && is_in_header)
        pass_loop_test(runs, number);
    else if (value.op == IR_BRANCH || ir_op_has(value.op, IR_FAULTS))
        loop->is_certain = false;
    else if (type != IR_VOID && !is_in_header &&
             runs->anchors[ir_operand(function, ref, 0)].loop != number)
        runs->anchors[ir_operand(function, ref, 0)] =
            (Anchor){number, type, loop->is_reached, loop->count};
}

static CountedLoop open_loop(const Runs *runs, uint32_t number)
{
    IrFunction *function = runs->function;
    const IrLoop *loop = &runs->nest.loops.loops[number];
    if (runs->nest.loops.irreducible || !ir_has_one_exit(&runs->nest, number) ||
        !ir_trip_count(&runs->nest, number).bits)
        return (CountedLoop){0};
    return (CountedLoop){ir_builder_at_end(function, loop->preheader),
                         ir_constant(function, IR_BOOL, true), true,
                         ir_constant(function, IR_I64, ENDLESS)};
}

void ir_save_runs(IrFunction *function, bool *stores, Arena *arena)
{
    Runs runs = {function, ir_nest(function, NULL, arena)};
    const IrLoops *loops = &runs.nest.loops;
    runs.loops = ARENA_NEW(arena, CountedLoop, loops->count);
    runs.firsts = ARENA_NEW(arena, IrRef, function->values.count);
    runs.anchors = ARENA_NEW(arena, Anchor, function->values.count);
    for (uint32_t position = 0; position < runs.nest.cfg.count; position++) {
        IrBlockRef block = runs.nest.cfg.order[position];
        uint32_t number = loops->innermost[block];
        const IrLoop *loop = &loops->loops[number];
        if (number && block == loop->header) {
            runs.loops[loop->parent].is_certain = false;
            runs.loops[number] = open_loop(&runs, number);
        }
        IR_EACH_VALUE (function, block, ref) {
            bool is_counted = runs.loops[number].preheader.function;
            if (is_counted && ir_dominates(&runs.nest.cfg, block, loop->latch))
                follow(&runs, number, ref);
            stores[ref] = stores[ref] && is_counted && save_run(&runs, number, ref);
        }
    }
}
