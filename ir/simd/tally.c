/* Counters and histograms. An atomic whose result is not used, on a buffer that the kernel does not
 * otherwise touch, cannot be observed before the launch ends. So it goes to private memory, with
 * no lock and no cache line shared between cores. Each tally adds two arguments to a step: a
 * pointer to that memory, and its size in bytes as an i64. */
#include "ir/analysis/roots.h"
#include "ir/opt/fold.h"
#include "ir/simd/step.h"

/* On the stack, and shared by all the bins of a kernel. Targets beyond them stay atomic. */
enum { BIN_BYTES = 16 << 10, FEW_BINS = 1024, TALLY_LIMIT = 16 };

static int64_t size_of(const SimdTally *tally)
{
    return ir_type_info[tally->type].size_bytes;
}

int64_t simd_tally_identity(const SimdTally *tally)
{
    uint64_t sign = (uint64_t)1 << (8 * size_of(tally) - 1);
    switch (tally->kind) {
    case IR_ATOMIC_FADD: /* -0, as 0 + -0 is 0 */
    case IR_ATOMIC_SMAX:
        return (int64_t)sign;
    case IR_ATOMIC_SMIN:
        return (int64_t)(sign - 1);
    case IR_ATOMIC_UMIN:
    case IR_ATOMIC_AND:
        return -1;
    default:
        return 0;
    }
}

static IrRef identity(IrFunction *function, const SimdTally *tally)
{
    return ir_constant(function, tally->type, simd_tally_identity(tally));
}

static SimdTally describe(const IrFunction *function, IrRef atomic)
{
    IrRef pointer = ir_operand(function, atomic, 0);
    SimdTally tally = {.parameter = ir_root(function, pointer),
                       .kind = (IrAtomic)ir_value(function, atomic)->immediate,
                       .type = ir_type_of(function, atomic)};
    for (; ir_value(function, pointer)->op == IR_OFFSET; pointer = ir_operand(function, pointer, 0))
        tally.offset_bytes += ir_value(function, pointer)->immediate;
    tally.by_lane = ir_value(function, pointer)->op == IR_PARAMETER;
    if (tally.by_lane)
        return tally;

    tally.reach_bytes = UINT64_MAX;
    IrExpression element = ir_expression_of(function, pointer);
    if (element.op == IR_ELEMENT && ir_value(function, element.operands[0])->op == IR_PARAMETER) {
        uint64_t greatest = ir_possible_bits(function, element.operands[1]);
        if ((greatest | element.immediate | tally.offset_bytes) < BIN_BYTES)
            tally.reach_bytes = greatest * element.immediate + tally.offset_bytes + size_of(&tally);
    }
    tally.offset_bytes = 0;
    return tally;
}

/* Merging reorders them, which matters if they differ and may meet. */
static bool conflict(const SimdTally *left, const SimdTally *right)
{
    if (left->parameter != right->parameter ||
        (left->kind == right->kind && left->type == right->type))
        return false;
    return !left->by_lane || !right->by_lane ||
           (left->offset_bytes < right->offset_bytes + size_of(right) &&
            right->offset_bytes < left->offset_bytes + size_of(left));
}

static uint32_t find_tally(const SimdTallies *tallies, const SimdTally *wanted)
{
    for (uint32_t index = 0; index < tallies->count; index++) {
        const SimdTally *tally = &tallies->items[index];
        if (tally->parameter == wanted->parameter && tally->kind == wanted->kind &&
            tally->type == wanted->type && tally->by_lane == wanted->by_lane &&
            tally->offset_bytes == wanted->offset_bytes)
            return index;
    }
    return tallies->count;
}

uint32_t simd_tally_of(const SimdTallies *tallies, const IrFunction *kernel, IrRef atomic)
{
    SimdTally tally = describe(kernel, atomic);
    return find_tally(tallies, &tally);
}

static bool *find_used(const IrFunction *function, Arena *arena)
{
    bool *used = ARENA_NEW(arena, bool, function->values.count);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        for (uint32_t position = 0; value->block && position < value->operand_count; position++)
            used[ir_operand(function, ref, position)] = true;
    }
    return used;
}

/* False if its buffer must be left as it is. */
static bool admit(SimdTallies *tallies, SimdTally tally, Arena *arena)
{
    for (uint32_t index = 0; index < tallies->count; index++)
        if (conflict(&tallies->items[index], &tally))
            return false;
    uint32_t known = find_tally(tallies, &tally);
    if (known < tallies->count) {
        uint64_t *reach_bytes = &tallies->items[known].reach_bytes;
        *reach_bytes = tally.reach_bytes > *reach_bytes ? tally.reach_bytes : *reach_bytes;
        return true;
    }
    if (tally.kind == IR_ATOMIC_EXCHANGE || tallies->count == TALLY_LIMIT)
        return false;
    LIST_PUSH(arena, *tallies, tally);
    return true;
}

SimdTallies simd_choose_tallies(const IrFunction *function, Arena *arena)
{
    const IrModule *module = function->module;
    const bool *used = find_used(function, arena);
    uint8_t *uses = ir_parameter_uses(module, arena);
    SimdTallies candidates = {0}, tallies = {0};
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (!value->block || (value->op != IR_ATOMIC && value->op != IR_COMPARE_EXCHANGE))
            continue;
        uint32_t root = ir_root(function, ir_operand(function, ref, 0));
        if (root == IR_NO_ROOT || uses[root] != IR_USE_ATOMIC)
            continue;
        if (value->op != IR_ATOMIC || used[ref] ||
            module->parameters.items[root].kind != IR_PARAMETER_BUFFER ||
            !admit(&candidates, describe(function, ref), arena))
            uses[root] = IR_USE_UNKNOWN;
    }
    for (uint32_t index = 0; index < candidates.count; index++)
        if (uses[candidates.items[index].parameter] == IR_USE_ATOMIC)
            LIST_PUSH(arena, tallies, candidates.items[index]);
    return tallies;
}

static void redirect_to_lane(IrFunction *function, IrRef atomic, const SimdTally *tally,
                             IrRef cells)
{
    IrBuilder builder = ir_builder_before(function, atomic);
    IrRef cell =
        ir_element(&builder, cells, ir_floating(function, IR_LANE, IR_I32, 0), size_of(tally));
    IrRef before = ir_load(&builder, tally->type, cell, size_of(tally));
    IrRef after = ir_binary(&builder, ir_atomic_operation[tally->kind], before,
                            ir_operand(function, atomic, 1));
    ir_store(&builder, cell, after, size_of(tally));
    ir_remove(function, atomic);
}

static IrRef has_bin(IrBuilder *builder, const SimdTally *tally, IrRef offset, IrRef size_bytes)
{
    IrFunction *function = builder->function;
    IrRef misalignment =
        ir_binary(builder, IR_AND, offset, ir_constant(function, IR_I64, size_of(tally) - 1));
    return ir_binary(builder, IR_AND, ir_binary(builder, IR_ULT, offset, size_bytes),
                     ir_binary(builder, IR_EQ, misalignment, ir_constant(function, IR_I64, 0)));
}

static void redirect_to_bin(IrFunction *function, IrRef atomic, const SimdTally *tally, IrRef bins,
                            IrRef size_bytes)
{
    IrBuilder builder = {function, ir_value(function, atomic)->block};
    IrBlockRef shared = ir_split_block(function, atomic);
    IrBlockRef rest = ir_split_block(function, ir_value(function, atomic)->next);
    IrBlockRef own = ir_add_block(function);
    ir_jump(&(IrBuilder){function, shared}, rest);

    IrRef target = ir_unary(&builder, IR_ADDRESS, IR_I64, ir_operand(function, atomic, 0));
    IrRef start = ir_unary(&builder, IR_ADDRESS, IR_I64, ir_parameter(function, tally->parameter));
    IrRef offset = ir_binary(&builder, IR_SUB, target, start);
    IrRef is_private = has_bin(&builder, tally, offset, size_bytes);
    ir_branch(&builder, ir_unary(&builder, IR_EXPECT, IR_BOOL, is_private), own, shared);

    builder.block = own;
    IrRef operands[] = {ir_element(&builder, bins, offset, 1), ir_operand(function, atomic, 1),
                        ir_constant(function, IR_BOOL, true)};
    ir_emit(&builder, IR_ACCUMULATE, IR_VOID, tally->kind, 3, operands);
    ir_jump(&builder, rest);
}

SimdTallies simd_find_tallies(IrFunction *kernel, Arena *arena)
{
    SimdTallies tallies = simd_choose_tallies(kernel, arena);
    for (uint32_t index = 0; index < tallies.count; index++) {
        LIST_PUSH(&kernel->module->arena, kernel->arguments, IR_POINTER);
        LIST_PUSH(&kernel->module->arena, kernel->arguments, IR_I64);
    }
    for (IrRef ref = kernel->values.count - 1; ref; ref--) {
        if (ir_value(kernel, ref)->op != IR_ATOMIC || !ir_value(kernel, ref)->block)
            continue;
        SimdTally tally = describe(kernel, ref);
        uint32_t index = find_tally(&tallies, &tally), argument = STEP_FIRST_TALLY + 2 * index;
        if (index == tallies.count)
            continue;
        IrRef memory = ir_floating(kernel, IR_ARGUMENT, IR_POINTER, argument);
        if (tally.by_lane)
            redirect_to_lane(kernel, ref, &tally, memory);
        else
            redirect_to_bin(kernel, ref, &tally, memory,
                            ir_floating(kernel, IR_ARGUMENT, IR_I64, argument + 1));
    }
    return tallies;
}

/* Clearing and merging a bin costs about what an iteration does, so a short range gets few.
 * But if a few are all that can be reached, as by a byte, a constant lets the test for one go. */
static IrRef bin_bytes_for(IrBuilder *builder, const SimdTally *tally, IrRef count, int64_t bins)
{
    IrFunction *function = builder->function;
    uint64_t reached = tally->reach_bytes / size_of(tally);
    if (reached <= FEW_BINS && reached <= (uint64_t)bins)
        return ir_constant(function, IR_I64, reached * size_of(tally));
    IrRef used = ir_binary(builder, IR_UMIN, count, ir_constant(function, IR_I64, bins));
    return ir_binary(builder, IR_MUL, used, ir_constant(function, IR_I64, size_of(tally)));
}

void simd_open_tallies(IrBuilder *builder, const SimdTallies *tallies, uint32_t lanes, IrRef count,
                       IrRef *arguments)
{
    IrFunction *function = builder->function;
    uint32_t tables = 0;
    for (uint32_t index = 0; index < tallies->count; index++)
        tables += !tallies->items[index].by_lane;

    for (uint32_t index = 0; index < tallies->count; index++, arguments += 2) {
        const SimdTally *tally = &tallies->items[index];
        int64_t cells = tally->by_lane || !tables ? lanes : BIN_BYTES / tables / size_of(tally);
        arguments[0] = ir_slot(function, cells * size_of(tally));
        arguments[1] = tally->by_lane ? ir_constant(function, IR_I64, cells * size_of(tally))
                                      : bin_bytes_for(builder, tally, count, cells);
        SimdCountedLoop loop = simd_begin_loop(builder, arguments[1]);
        ir_store(builder, ir_element(builder, arguments[0], loop.counter, 1),
                 identity(function, tally), size_of(tally));
        simd_end_loop(builder, loop, size_of(tally));
    }
}

/* A target that no iteration reached may not exist, so the identity is never merged. */
static void merge_value(IrBuilder *builder, const SimdTally *tally, IrRef offset, IrRef value)
{
    IrFunction *function = builder->function;
    IrRef bits = value, unchanged = identity(function, tally);
    if (ir_is_float(tally->type)) {
        IrType type = ir_bits_type(tally->type);
        bits = ir_unary(builder, IR_BITCAST, type, bits);
        unchanged = ir_unary(builder, IR_BITCAST, type, unchanged);
    }
    IrBlockRef merge = ir_add_block(function), rest = ir_add_block(function);
    ir_branch(builder, ir_binary(builder, IR_EQ, bits, unchanged), rest, merge);

    builder->block = merge;
    IrRef target = ir_element(builder, ir_parameter(function, tally->parameter), offset, 1);
    ir_emit(builder, IR_ATOMIC, tally->type, tally->kind, 2, (IrRef[]){target, value});
    ir_jump(builder, rest);
    builder->block = rest;
}

static IrRef load_cell(IrBuilder *builder, const SimdTally *tally, IrRef memory, IrRef offset)
{
    return ir_load(builder, tally->type, ir_element(builder, memory, offset, 1), size_of(tally));
}

static void merge_lanes(IrBuilder *builder, const SimdTally *tally, IrRef cells, IrRef size_bytes)
{
    IrFunction *function = builder->function;
    IrRef total = ir_slot(function, size_of(tally));
    ir_store(builder, total, identity(function, tally), size_of(tally));
    SimdCountedLoop loop = simd_begin_loop(builder, size_bytes);
    IrRef before = ir_load(builder, tally->type, total, size_of(tally));
    IrRef after = ir_binary(builder, ir_atomic_operation[tally->kind], before,
                            load_cell(builder, tally, cells, loop.counter));
    ir_store(builder, total, after, size_of(tally));
    simd_end_loop(builder, loop, size_of(tally));
    merge_value(builder, tally, ir_constant(function, IR_I64, tally->offset_bytes),
                ir_load(builder, tally->type, total, size_of(tally)));
}

void simd_merge_tallies(IrBuilder *builder, const SimdTallies *tallies, const IrRef *arguments)
{
    for (uint32_t index = 0; index < tallies->count; index++, arguments += 2) {
        const SimdTally *tally = &tallies->items[index];
        if (tally->by_lane) {
            merge_lanes(builder, tally, arguments[0], arguments[1]);
            continue;
        }
        SimdCountedLoop loop = simd_begin_loop(builder, arguments[1]);
        merge_value(builder, tally, loop.counter,
                    load_cell(builder, tally, arguments[0], loop.counter));
        simd_end_loop(builder, loop, size_of(tally));
    }
}
