/* The loop over a range: a full step each time, or a partial one if that declines. */
#include "ir/simd/step.h"

void simd_feed_phi(IrFunction *function, IrRef phi, IrRef value)
{
    ir_value(function, phi)->operands[ir_value(function, phi)->operand_count - 1] = value;
}

void simd_jump_to_phi(IrBuilder *builder, IrRef phi, IrRef value)
{
    ir_jump(builder, ir_value(builder->function, phi)->block);
    simd_feed_phi(builder->function, phi, value);
}

SimdCountedLoop simd_begin_loop(IrBuilder *builder, IrRef end)
{
    IrFunction *function = builder->function;
    SimdCountedLoop loop = {.header = ir_add_block(function), .exit = ir_add_block(function)};
    loop.counter = ir_phi(function, loop.header, IR_I64);
    simd_jump_to_phi(builder, loop.counter, ir_constant(function, IR_I64, 0));

    IrBlockRef body = ir_add_block(function);
    builder->block = loop.header;
    ir_branch(builder, ir_binary(builder, IR_ULT, loop.counter, end), body, loop.exit);
    builder->block = body;
    return loop;
}

void simd_end_loop(IrBuilder *builder, SimdCountedLoop loop, int64_t stride)
{
    IrRef step = ir_constant(builder->function, IR_I64, stride);
    simd_jump_to_phi(builder, loop.counter, ir_binary(builder, IR_ADD, loop.counter, step));
    builder->block = loop.exit;
}

typedef struct Range {
    IrBuilder builder;
    IrRef count;
    IrRef *operands; /* of ITERATE: the iteration, then the arguments of a step */
    IrBlockRef finish;
} Range;

/* Goes to `target` if the two are equal, and else carries on in a new block. */
static void leave_if_equal(IrBuilder *builder, IrRef left, IrRef right, IrBlockRef target)
{
    IrBlockRef next = ir_add_block(builder->function);
    ir_branch(builder, ir_binary(builder, IR_EQ, left, right), target, next);
    builder->block = next;
}

/* Starts a loop that ends with the range, and returns its phi: the number of iterations done. */
static IrRef begin_counting(Range *range)
{
    IrBuilder *builder = &range->builder;
    IrBlockRef header = ir_add_block(builder->function);
    IrRef done = ir_phi(builder->function, header, IR_I64);
    simd_jump_to_phi(builder, done, ir_constant(builder->function, IR_I64, 0));
    builder->block = header;
    leave_if_equal(builder, done, range->count, range->finish);
    return done;
}

static void count_more(IrBuilder *builder, IrRef done, IrRef more)
{
    IrRef sum = ir_binary(builder, IR_ADD, done, ir_resize(builder, more, IR_I64, false));
    simd_jump_to_phi(builder, done, sum);
}

static IrRef take_step(Range *range, uint32_t step, IrRef done)
{
    IrBuilder *builder = &range->builder;
    IrFunction *function = builder->function;
    IrRef first = ir_floating(function, IR_ITERATION, function->module->index_type, 0);
    IrRef left = ir_binary(builder, IR_SUB, range->count, done);
    IrRef most = ir_constant(function, IR_I64, IR_SIMD_LANE_LIMIT);
    range->operands[0] = ir_binary(builder, IR_ADD, ir_resize(builder, first, IR_I64, true), done);
    range->operands[1 + STEP_AVAILABLE] =
        ir_resize(builder, ir_binary(builder, IR_UMIN, left, most), IR_I32, false);

    uint32_t count = 1 + function->module->functions.items[step]->arguments.count;
    IrRef ran = ir_emit(builder, IR_ITERATE, IR_I32, step, count, range->operands);
    leave_if_equal(builder, ran, ir_constant(function, IR_I32, STEP_FAULTED), range->finish);
    return ran;
}

/* Leaves the builder where the step has declined. */
static void try_full_step(Range *range, uint32_t step, IrRef done)
{
    IrBuilder *builder = &range->builder;
    IrFunction *function = builder->function;
    IrBlockRef declined = ir_add_block(function);
    IrRef ran = take_step(range, step, done);
    leave_if_equal(builder, ran, ir_constant(function, IR_I32, STEP_DECLINED), declined);
    count_more(builder, done,
               ir_constant(function, IR_I32, function->module->functions.items[step]->lanes));
    builder->block = declined;
}

IrFunction *simd_build_range(IrModule *module, uint32_t full, uint32_t partial,
                             const SimdTallies *tallies)
{
    IrFunction *function = ir_add_function(module, module->name);
    function->lanes = 1;
    LIST_PUSH(&module->arena, function->arguments, IR_I64);
    LIST_PUSH(&module->arena, function->arguments, IR_I64);
    const IrFunction *widest = module->functions.items[full ? full : partial];
    Range range = {
        .builder = {function, IR_ENTRY_BLOCK},
        .count = ir_floating(function, IR_ARGUMENT, IR_I64, 0),
        .operands = ARENA_NEW(&module->arena, IrRef, 1 + widest->arguments.count),
        .finish = ir_add_block(function),
    };
    IrBuilder *builder = &range.builder;
    IrRef *tally_arguments = range.operands + 1 + STEP_FIRST_TALLY;
    range.operands[1 + STEP_LAUNCH_COUNT] = ir_floating(function, IR_ARGUMENT, IR_I64, 1);
    simd_open_tallies(builder, tallies, widest->lanes, range.count, tally_arguments);

    IrRef done = begin_counting(&range);
    if (full)
        try_full_step(&range, full, done);
    count_more(builder, done, take_step(&range, partial, done));

    builder->block = range.finish;
    simd_merge_tallies(builder, tallies, tally_arguments);
    ir_emit(builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    return function;
}
