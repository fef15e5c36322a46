/* Strip-mining: the loop over a range. It calls the unmasked body, or the masked tail when that
 * bails out. If the rows prove too short for both, a second loop finishes the range with the
 * fallback. */
#include "ir/simd/body.h"

/* A band has this many rows, and is run in strips of up to this many columns. */
enum { BAND_ROWS = 32, STRIP_COLUMNS = IR_SIMD_LANE_LIMIT };

void simd_feed_phi(IrFunction *function, IrRef phi, IrRef value)
{
    ir_value(function, phi)->operands[ir_value(function, phi)->operand_count - 1] = value;
}

static IrRef number(const IrBuilder *builder, int64_t value)
{
    return ir_constant(builder->function, IR_I64, value);
}

static SimdCountedLoop begin_loop_from(IrBuilder *builder, IrRef start, IrRef end)
{
    IrFunction *function = builder->function;
    SimdCountedLoop loop = {.header = ir_add_block(function), .exit = ir_add_block(function)};
    loop.counter = ir_phi(function, loop.header, IR_I64);
    ir_jump(builder, loop.header);
    simd_feed_phi(function, loop.counter, start);

    IrBlockRef body = ir_add_block(function);
    builder->block = loop.header;
    ir_branch(builder, ir_binary(builder, IR_NE, loop.counter, end), body, loop.exit);
    builder->block = body;
    return loop;
}

SimdCountedLoop simd_begin_loop(IrBuilder *builder, IrRef end)
{
    return begin_loop_from(builder, number(builder, 0), end);
}

/* Leaves the builder after the loop. */
static void repeat(IrBuilder *builder, SimdCountedLoop loop, IrRef step)
{
    IrRef next = ir_binary(builder, IR_ADD, loop.counter, ir_resize(builder, step, IR_I64, false));
    ir_jump(builder, loop.header);
    simd_feed_phi(builder->function, loop.counter, next);
    builder->block = loop.exit;
}

void simd_end_loop(IrBuilder *builder, SimdCountedLoop loop, int64_t step)
{
    repeat(builder, loop, number(builder, step));
}

typedef struct Range {
    IrBuilder builder;
    SimdBodies bodies;
    IrRef *operands; /* of ITERATE: the iteration, then the arguments of a body */
    IrBlockRef finish;
} Range;

/* Goes to `target` if a body gave that result, and else carries on in a new block. */
static void leave_on(IrBuilder *builder, IrRef ran, int result, IrBlockRef target)
{
    IrBlockRef next = ir_add_block(builder->function);
    ir_branch(builder, simd_with_constant(builder, IR_EQ, ran, result), target, next);
    builder->block = next;
}

static IrRef call_body(Range *range, uint32_t body, IrRef done, IrRef end)
{
    IrBuilder *builder = &range->builder;
    IrFunction *function = builder->function;
    IrRef first = ir_floating(function, IR_ITERATION, function->module->index_type, 0);
    IrRef available = simd_with_constant(builder, IR_UMIN, ir_binary(builder, IR_SUB, end, done),
                                         IR_SIMD_LANE_LIMIT);
    range->operands[0] = ir_binary(builder, IR_ADD, ir_resize(builder, first, IR_I64, true), done);
    range->operands[1 + BODY_AVAILABLE] = ir_resize(builder, available, IR_I32, false);

    uint32_t count = 1 + function->module->functions.items[body]->arguments.count;
    IrRef ran = ir_emit(builder, IR_ITERATE, IR_I32, body, count, range->operands);
    leave_on(builder, ran, BODY_FAULTED, range->finish);
    return ran;
}

/* Leaves the builder where the body has bailed out. */
static void try_body(Range *range, uint32_t body, SimdCountedLoop loop, IrRef end)
{
    IrBuilder *builder = &range->builder;
    IrBlockRef bailed_out = ir_add_block(builder->function);
    IrRef ran = call_body(range, body, loop.counter, end);
    leave_on(builder, ran, BODY_BAILED_OUT, bailed_out);
    uint32_t lanes = builder->function->module->functions.items[body]->lanes;
    repeat(builder, loop, body == range->bodies.unmasked ? number(builder, lanes) : ran);
    builder->block = bailed_out;
}

/* Runs the iterations from `start` to before `end`, counted from the range's first. */
static void run_subrange(Range *range, IrRef start, IrRef end)
{
    IrBuilder *builder = &range->builder;
    SimdBodies bodies = range->bodies;
    SimdCountedLoop loop = begin_loop_from(builder, start, end);
    if (bodies.unmasked)
        try_body(range, bodies.unmasked, loop, end);
    if (!bodies.fallback) {
        repeat(builder, loop, call_body(range, bodies.tail, loop.counter, end));
        return;
    }
    try_body(range, bodies.tail, loop, end);
    SimdCountedLoop rest = begin_loop_from(builder, loop.counter, end);
    repeat(builder, rest, call_body(range, bodies.fallback, rest.counter, end));
    ir_jump(builder, loop.exit);
    builder->block = loop.exit;
}

/* A constant or parameter of the kernel, as an i64 of the range. */
static IrRef adopt(IrBuilder *builder, const IrFunction *kernel, IrRef ref)
{
    const IrValue *value = ir_value(kernel, ref);
    IrRef own = ir_floating(builder->function, value->op, value->type, value->immediate);
    return ir_resize(builder, own, IR_I64, true);
}

/* How many rows the next band has; below 2 if the rest is better run straight through. */
static IrRef count_band_rows(IrBuilder *builder, const SimdColumns *columns, IrRef width,
                             IrRef left)
{
    IrRef pitch = adopt(builder, columns->kernel, columns->pitch);
    IrRef is_far =
        ir_binary(builder, IR_SLE, number(builder, SIMD_FAR_BYTES / columns->element_bytes), pitch);
    IrRef is_wide = ir_binary(builder, IR_SLT, number(builder, STRIP_COLUMNS), width);
    IrRef divisor =
        ir_select(builder, ir_binary(builder, IR_AND, is_far, is_wide), width, number(builder, -1));
    return simd_with_constant(builder, IR_UMIN, ir_binary(builder, IR_UDIV, left, divisor),
                              BAND_ROWS);
}

/* The more factors of two the pitch has, the fewer columns the cache can hold together. */
static IrRef count_strip_columns(IrBuilder *builder, const SimdColumns *columns)
{
    if (!columns->is_light)
        return number(builder, STRIP_COLUMNS);
    IrRef pitch = adopt(builder, columns->kernel, columns->pitch);
    IrRef bits = simd_with_constant(
        builder, IR_OR, simd_with_constant(builder, IR_MUL, pitch, columns->element_bytes),
        SIMD_PAGE_BYTES);
    IrRef power =
        ir_binary(builder, IR_AND, bits, ir_binary(builder, IR_SUB, number(builder, 0), bits));
    IrRef fitting = ir_binary(builder, IR_UDIV,
                              number(builder, (int64_t)SIMD_CACHE_WAYS * SIMD_PAGE_BYTES), power);
    return simd_with_constant(builder, IR_UMIN, fitting, STRIP_COLUMNS);
}

/* Going down a strip, an access along a column uses all of each cache line that it touches. */
static void run_in_bands(Range *range, const SimdColumns *columns, IrRef count)
{
    IrBuilder *builder = &range->builder;
    SimdCountedLoop band = simd_begin_loop(builder, count);
    IrRef left = ir_binary(builder, IR_SUB, count, band.counter);
    IrRef width = adopt(builder, columns->kernel, columns->width);
    IrRef rows = count_band_rows(builder, columns, width, left);
    IrRef is_straight = simd_with_constant(builder, IR_ULT, rows, 2);
    rows = ir_select(builder, is_straight, number(builder, 1), rows);
    width = ir_select(builder, is_straight, left, width);
    IrRef widest = ir_select(builder, is_straight, left, count_strip_columns(builder, columns));
    IrRef size = ir_binary(builder, IR_MUL, rows, width);

    SimdCountedLoop strip = simd_begin_loop(builder, width);
    IrRef length =
        ir_binary(builder, IR_UMIN, widest, ir_binary(builder, IR_SUB, width, strip.counter));
    IrRef top = ir_binary(builder, IR_ADD, band.counter, strip.counter);
    SimdCountedLoop row = begin_loop_from(builder, top, ir_binary(builder, IR_ADD, top, size));
    run_subrange(range, row.counter, ir_binary(builder, IR_ADD, row.counter, length));
    repeat(builder, row, width);
    repeat(builder, strip, length);
    repeat(builder, band, size);
}

IrFunction *simd_build_range(IrModule *module, SimdBodies bodies, const IrPrivateCopies *copies)
{
    SimdColumns columns = simd_find_columns(module->functions.items[0]);
    IrFunction *function = ir_add_function(module, module->name);
    function->lanes = 1;
    LIST_PUSH(&module->arena, function->arguments, IR_I64);
    LIST_PUSH(&module->arena, function->arguments, IR_I64);
    const IrFunction *widest =
        module->functions.items[bodies.unmasked ? bodies.unmasked : bodies.tail];
    Range range = {
        .builder = {function, IR_ENTRY_BLOCK},
        .bodies = bodies,
        .operands = ARENA_NEW(&module->arena, IrRef, 1 + widest->arguments.count),
        .finish = ir_add_block(function),
    };
    IrBuilder *builder = &range.builder;
    IrRef count = ir_floating(function, IR_ARGUMENT, IR_I64, 0);
    IrRef *copy_arguments = range.operands + 1 + BODY_FIRST_COPY;
    range.operands[1 + BODY_LAUNCH_COUNT] = ir_floating(function, IR_ARGUMENT, IR_I64, 1);
    simd_clear_copies(builder, copies, widest->lanes, count, copy_arguments);

    if (columns.width)
        run_in_bands(&range, &columns, count);
    else
        run_subrange(&range, number(builder, 0), count);
    ir_jump(builder, range.finish);

    builder->block = range.finish;
    simd_merge_copies(builder, copies, copy_arguments);
    ir_emit(builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    return function;
}
