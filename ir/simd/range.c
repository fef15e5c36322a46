/* The loop over a range: full steps for as long as they accept, then one partial step, and again.
 */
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

/* Starts a loop, and returns its phi: the number of iterations done. */
static IrRef begin_counting(IrBuilder *builder, IrRef initial)
{
    IrBlockRef header = ir_add_block(builder->function);
    IrRef done = ir_phi(builder->function, header, IR_I64);
    simd_jump_to_phi(builder, done, initial);
    builder->block = header;
    return done;
}

static void count_more(IrBuilder *builder, IrRef phi, IrRef done, IrRef more)
{
    IrRef sum = ir_binary(builder, IR_ADD, done, ir_resize(builder, more, IR_I64, false));
    simd_jump_to_phi(builder, phi, sum);
}

static IrRef take_step(Range *range, uint32_t step, IrRef done)
{
    IrBuilder *builder = &range->builder;
    IrFunction *function = builder->function;
    IrType index_type = function->module->index_type;
    IrRef left = ir_binary(builder, IR_SUB, range->count, done);
    IrRef most = ir_constant(function, IR_I64, IR_SIMD_LANE_LIMIT);
    range->operands[0] =
        ir_binary(builder, IR_ADD, ir_floating(function, IR_ITERATION, index_type, 0),
                  ir_resize(builder, done, index_type, false));
    range->operands[1 + STEP_AVAILABLE] =
        ir_resize(builder, ir_binary(builder, IR_UMIN, left, most), IR_I32, false);

    uint32_t count = 1 + function->module->functions.items[step]->arguments.count;
    IrRef ran = ir_emit(builder, IR_ITERATE, IR_I32, step, count, range->operands);
    leave_if_equal(builder, ran, ir_constant(function, IR_I32, STEP_FAULTED), range->finish);
    return ran;
}

/* Returns the number of iterations done when a step has declined. */
static IrRef take_full_steps(Range *range, uint32_t step, IrRef done_before)
{
    IrBuilder *builder = &range->builder;
    IrFunction *function = builder->function;
    IrBlockRef declined = ir_add_block(function);
    IrRef done = begin_counting(builder, done_before);
    IrRef ran = take_step(range, step, done);
    leave_if_equal(builder, ran, ir_constant(function, IR_I32, STEP_DECLINED), declined);
    uint32_t lanes = function->module->functions.items[step]->lanes;
    count_more(builder, done, done, ir_constant(function, IR_I32, lanes));
    builder->block = declined;
    return done;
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

    IrRef counter = begin_counting(builder, ir_constant(function, IR_I64, 0));
    IrRef done = full ? take_full_steps(&range, full, counter) : counter;
    leave_if_equal(builder, done, range.count, range.finish);
    count_more(builder, counter, done, take_step(&range, partial, done));

    builder->block = range.finish;
    simd_merge_tallies(builder, tallies, tally_arguments);
    ir_emit(builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    return function;
}
