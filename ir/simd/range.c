/* Strip-mining: the loop over a range. It calls the unmasked body, or the masked tail when that
 * bails out. If the rows prove too short for both, a second loop finishes the range with the
 * fallback. */
#include "ir/simd/body.h"

enum { UNROLL_COUNT = 4, UNROLLED_VALUE_LIMIT = 24 };

typedef struct Range {
    IrBuilder builder;
    SimdBodies bodies;
    IrRef *operands; /* of ITERATE: the iteration, then the arguments of a body */
    IrBlockRef finish;
} Range;

static void leave_on(IrBuilder *builder, IrRef ran, int result, IrBlockRef target)
{
    ir_leave_if(builder, ir_with_constant(builder, IR_EQ, ran, result), target);
}

static IrRef call_body(Range *range, uint32_t body, IrRef done, IrRef end)
{
    IrBuilder *builder = &range->builder;
    IrFunction *function = builder->function;
    IrRef first = ir_blockless(function, IR_ITERATION, function->module->index_type, 0);
    IrRef available = ir_with_constant(builder, IR_UMIN, ir_binary(builder, IR_SUB, end, done),
                                       IR_SIMD_LANE_LIMIT);
    range->operands[0] = ir_binary(builder, IR_ADD, ir_resize(builder, first, IR_I64, true), done);
    range->operands[1 + BODY_AVAILABLE] = ir_resize(builder, available, IR_I32, false);

    uint32_t count = 1 + function->module->functions.items[body]->arguments.count;
    if (function->module->functions.items[body]->lanes == 1)
        range->operands[count - 1] = range->operands[0];
    IrRef ran = ir_emit(builder, IR_ITERATE, IR_I32, body, count, range->operands);
    leave_on(builder, ran, BODY_FAULTED, range->finish);
    return ran;
}

/* Moves on by the i32 that a body returned, and leaves the builder after the loop. */
static void repeat(IrBuilder *builder, IrCountedLoop loop, IrRef ran)
{
    ir_end_loop(builder, loop, ir_resize(builder, ran, IR_I64, false));
}

/* Leaves the builder where the body has bailed out. */
static void try_body(Range *range, uint32_t body, IrCountedLoop loop, IrRef end)
{
    IrBuilder *builder = &range->builder;
    IrBlockRef bailed_out = ir_add_block(builder->function);
    IrRef ran = call_body(range, body, loop.index, end);
    leave_on(builder, ran, BODY_BAILED_OUT, bailed_out);
    uint32_t lanes = builder->function->module->functions.items[body]->lanes;
    repeat(builder, loop, body == range->bodies.unmasked ? simd_i64(builder, lanes) : ran);
    builder->block = bailed_out;
}

/* LLVM unrolls no loop that a fault may leave, though the branches of so small a body set its pace.
 */
static bool needs_unrolling(const IrFunction *body)
{
    return body->lanes == 1 && ir_value_count(body) <= UNROLLED_VALUE_LIMIT &&
           ir_contains(body, IR_CHECK) && !ir_contains(body, IR_PHI) && !ir_contains(body, IR_CALL);
}

/* Returns where it stops, a few iterations before the end. */
static IrRef run_unrolled(Range *range, IrRef start, IrRef end)
{
    IrBuilder *builder = &range->builder;
    IrRef last = ir_with_constant(builder, IR_ADD, end, -UNROLL_COUNT);
    IrCountedLoop loop = ir_begin_loop(builder, start, IR_SLE, last);
    for (int copy = 0; copy < UNROLL_COUNT; copy++)
        call_body(range, range->bodies.tail, ir_with_constant(builder, IR_ADD, loop.index, copy),
                  end);
    ir_end_loop(builder, loop, simd_i64(builder, UNROLL_COUNT));
    return loop.index;
}

/* Runs the iterations from `start` to before `end`, counted from the range's first. */
static void run_subrange(Range *range, IrRef start, IrRef end)
{
    IrBuilder *builder = &range->builder;
    SimdBodies bodies = range->bodies;
    if (needs_unrolling(builder->function->module->functions.items[bodies.tail]))
        start = run_unrolled(range, start, end);
    IrCountedLoop loop = ir_begin_loop(builder, start, IR_NE, end);
    if (bodies.unmasked)
        try_body(range, bodies.unmasked, loop, end);
    if (!bodies.fallback) {
        repeat(builder, loop, call_body(range, bodies.tail, loop.index, end));
        return;
    }
    try_body(range, bodies.tail, loop, end);
    IrCountedLoop rest = ir_begin_loop(builder, loop.index, IR_NE, end);
    repeat(builder, rest, call_body(range, bodies.fallback, rest.index, end));
    ir_jump(builder, loop.exit);
    builder->block = loop.exit;
}

/* Going down a strip, an access along a column uses all of each cache line that it touches. */
static void run_in_bands(Range *range, const SimdColumns *columns, IrRef count)
{
    IrBuilder *builder = &range->builder;
    IrCountedLoop bands = ir_begin_loop(builder, simd_i64(builder, 0), IR_NE, count);
    SimdBand band =
        simd_next_band(builder, columns, ir_binary(builder, IR_SUB, count, bands.index));
    IrRef size = ir_binary(builder, IR_MUL, band.rows, band.width);

    IrCountedLoop strips = ir_begin_loop(builder, simd_i64(builder, 0), IR_NE, band.width);
    IrRef length = ir_binary(builder, IR_UMIN, band.strip_width,
                             ir_binary(builder, IR_SUB, band.width, strips.index));
    IrRef top = ir_binary(builder, IR_ADD, bands.index, strips.index);
    IrCountedLoop rows = ir_begin_loop(builder, top, IR_NE, ir_binary(builder, IR_ADD, top, size));
    run_subrange(range, rows.index, ir_binary(builder, IR_ADD, rows.index, length));
    ir_end_loop(builder, rows, band.width);
    ir_end_loop(builder, strips, length);
    ir_end_loop(builder, bands, size);
}

/* LLVM would cut the range's counter to 32 bits and extend it again, for every iteration. */
static void index_by_wide_iteration(IrFunction *body)
{
    LIST_PUSH(&body->module->arena, body->arguments, IR_I64);
    IrRef wide = ir_blockless(body, IR_ARGUMENT, IR_I64, body->arguments.count - 1);
    IR_EACH_OP (body, IR_ELEMENT, ref)
        if (ir_value(body, ir_operand(body, ref, 1))->op == IR_ITERATION)
            ir_value(body, ref)->operands[1] = wide;
}

IrFunction *simd_build_range(IrModule *module, SimdBodies bodies, const IrPrivateCopies *copies)
{
    SimdColumns columns = simd_find_columns(module->functions.items[0], &module->scratch);
    if (module->functions.items[0]->lanes == 1)
        index_by_wide_iteration(module->functions.items[0]);
    IrFunction *function = ir_add_function(module, module->name);
    function->lanes = 1;
    LIST_PUSH(&module->arena, function->arguments, IR_I64);
    LIST_PUSH(&module->arena, function->arguments, IR_I64);
    const IrFunction *widest =
        module->functions.items[bodies.unmasked ? bodies.unmasked : bodies.tail];
    Range range = {
        .builder = {function, IR_ENTRY_BLOCK},
        .bodies = bodies,
        .operands = ARENA_NEW(&module->arena, IrRef, 2 + widest->arguments.count),
        .finish = ir_add_block(function),
    };
    IrBuilder *builder = &range.builder;
    IrRef count = ir_blockless(function, IR_ARGUMENT, IR_I64, 0);
    IrRef *copy_arguments = range.operands + 1 + BODY_FIRST_COPY;
    range.operands[1 + BODY_LAUNCH_COUNT] = ir_blockless(function, IR_ARGUMENT, IR_I64, 1);
    simd_clear_copies(builder, copies, widest->lanes, count, copy_arguments);

    if (columns.kernel)
        run_in_bands(&range, &columns, count);
    else
        run_subrange(&range, simd_i64(builder, 0), count);
    ir_jump(builder, range.finish);

    builder->block = range.finish;
    simd_merge_copies(builder, copies, copy_arguments);
    ir_emit(builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    return function;
}
