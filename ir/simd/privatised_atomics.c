/* Privatised atomics on the CPU. Each range has its private copies on the stack, so an update takes
 * no lock and shares no cache line. Each copy adds two arguments to a body: a pointer to it, and
 * its size in bytes as an i64. */
#include "ir/analysis/trip_count.h"
#include "ir/simd/body.h"

/* On the stack, and shared by all the bins of a kernel. Targets beyond them stay atomic. */
enum { BIN_BYTES = 16 << 10, FEW_BINS = 1024 };

static IrRef identity(IrFunction *function, const IrPrivateCopy *copy)
{
    return ir_constant(function, copy->type, ir_private_copy_identity(copy));
}

static void redirect_to_lane(IrFunction *function, IrRef atomic, const IrPrivateCopy *copy,
                             IrRef cells)
{
    IrBuilder builder = ir_builder_before(function, atomic);
    IrRef cell =
        ir_element(&builder, cells, ir_blockless(function, IR_LANE, IR_I32, 0), copy->size_bytes);
    IrRef before = ir_load(&builder, copy->type, cell, copy->size_bytes);
    IrRef after = ir_binary(&builder, ir_atomic_operation[copy->kind], before,
                            ir_operand(function, atomic, 1));
    ir_store(&builder, cell, after, copy->size_bytes);
    ir_remove(function, atomic);
}

static IrRef has_bin(IrBuilder *builder, const IrPrivateCopy *copy, IrRef offset, IrRef size_bytes)
{
    IrRef misalignment = ir_with_constant(builder, IR_AND, offset, copy->size_bytes - 1);
    return ir_binary(builder, IR_AND, ir_binary(builder, IR_ULT, offset, size_bytes),
                     ir_with_constant(builder, IR_EQ, misalignment, 0));
}

/* The bounds check of an atomic on `parameter[index]`, if nothing else relies on it; else none. */
static IrRef own_check(const IrFunction *function, IrRef atomic)
{
    IrRef check = ir_value(function, atomic)->previous, element = ir_operand(function, atomic, 0);
    while (check && ir_has(function, check, IR_PURE) &&
           !ir_has(function, check, IR_NOT_SPECULATABLE))
        check = ir_value(function, check)->previous;
    if (!check || ir_value(function, check)->op != IR_CHECK ||
        ir_value(function, element)->op != IR_ELEMENT ||
        ir_value(function, element)->immediate <= 0 ||
        !ir_is_fixed(function, ir_operand(function, element, 0)))
        return IR_NONE;
    IrComparison bounds = ir_comparison(function, ir_operand(function, check, 0), true);
    bool fits = bounds.op == IR_ULT && bounds.left == ir_operand(function, element, 1) &&
                ir_type_of(function, bounds.left) == IR_I32;
    return fits ? check : IR_NONE;
}

static void redirect_to_bin(IrFunction *function, IrRef atomic, const IrPrivateCopy *copy,
                            IrRef bins, IrRef size_bytes)
{
    IrBuilder builder = {function, ir_value(function, atomic)->block};
    IrRef check = own_check(function, atomic);
    IrBlockRef shared = ir_split_block(function, atomic);
    IrBlockRef rest = ir_split_block(function, ir_value(function, atomic)->next);
    IrBlockRef own = ir_add_block(function);
    ir_jump(&(IrBuilder){function, shared}, rest);

    /* The bins are cut off at the array's length, so an index that has a bin is in bounds. Only the
     * path to the shared array keeps the check. */
    if (check) {
        IrRef length = ir_comparison(function, ir_operand(function, check, 0), true).right;
        IrRef end =
            ir_with_constant(&builder, IR_MUL, ir_resize(&builder, length, IR_I64, false),
                             ir_value(function, ir_operand(function, atomic, 0))->immediate);
        size_bytes = ir_binary(&builder, IR_UMIN, size_bytes, end);
        IrBuilder later = ir_builder_before(function, atomic);
        ir_move(&later, check);
    }
    IrRef pointer = ir_operand(function, atomic, 0);
    IrRef target = ir_emit(&builder, IR_ADDRESS, IR_I64, IR_ADDRESS_ALONE, 1, &pointer);
    IrRef start = ir_unary(&builder, IR_ADDRESS, IR_I64, ir_parameter(function, copy->parameter));
    IrRef offset = ir_binary(&builder, IR_SUB, target, start);
    IrRef is_private = has_bin(&builder, copy, offset, size_bytes);
    ir_branch(&builder, ir_unary(&builder, IR_EXPECT, IR_BOOL, is_private), own, shared);

    builder.block = own;
    IrRef operands[] = {ir_element(&builder, bins, offset, 1), ir_operand(function, atomic, 1),
                        ir_constant(function, IR_BOOL, true)};
    ir_emit(&builder, IR_ACCUMULATE, IR_VOID, copy->kind, 3, operands);
    ir_jump(&builder, rest);
}

IrPrivateCopies simd_privatise_atomics(IrFunction *kernel, Arena *arena)
{
    IrPrivateCopies copies = ir_find_private_copies(kernel, arena);
    for (uint32_t index = 0; index < copies.count; index++) {
        LIST_PUSH(&kernel->module->arena, kernel->arguments, IR_POINTER);
        LIST_PUSH(&kernel->module->arena, kernel->arguments, IR_I64);
    }
    for (IrRef ref = kernel->values.count - 1; copies.count && ref; ref--) {
        if (!copies.number_of[ref])
            continue;
        uint32_t index = copies.number_of[ref] - 1, argument = BODY_FIRST_COPY + 2 * index;
        IrRef memory = ir_blockless(kernel, IR_ARGUMENT, IR_POINTER, argument);
        if (copies.items[index].is_fixed)
            redirect_to_lane(kernel, ref, &copies.items[index], memory);
        else
            redirect_to_bin(kernel, ref, &copies.items[index], memory,
                            ir_blockless(kernel, IR_ARGUMENT, IR_I64, argument + 1));
    }
    return copies;
}

/* Clearing and merging a bin costs about what an iteration does, so a short range gets few.
 * If the index can reach only a few, as a byte can, all of them get a bin, and the test folds away.
 */
static IrRef bin_bytes_for(IrBuilder *builder, const IrPrivateCopy *copy, IrRef count, int64_t bins)
{
    IrFunction *function = builder->function;
    uint64_t reached = copy->reach_bytes / copy->size_bytes;
    if (reached <= FEW_BINS && reached <= (uint64_t)bins)
        return ir_constant(function, IR_I64, reached * copy->size_bytes);
    IrRef used = ir_with_constant(builder, IR_UMIN, count, bins);
    return ir_with_constant(builder, IR_MUL, used, copy->size_bytes);
}

void simd_clear_copies(IrBuilder *builder, const IrPrivateCopies *copies, uint32_t lanes,
                       IrRef count, IrRef *arguments)
{
    IrFunction *function = builder->function;
    uint32_t tables = 0;
    for (uint32_t index = 0; index < copies->count; index++)
        tables += !copies->items[index].is_fixed;

    for (uint32_t index = 0; index < copies->count; index++, arguments += 2) {
        const IrPrivateCopy *copy = &copies->items[index];
        int64_t cells = copy->is_fixed || !tables ? lanes : BIN_BYTES / tables / copy->size_bytes;
        arguments[0] = ir_slot(function, cells * copy->size_bytes);
        arguments[1] = copy->is_fixed ? ir_constant(function, IR_I64, cells * copy->size_bytes)
                                      : bin_bytes_for(builder, copy, count, cells);
        IrCountedLoop loop = ir_begin_loop(builder, simd_i64(builder, 0), IR_NE, arguments[1]);
        ir_store(builder, ir_element(builder, arguments[0], loop.index, 1),
                 identity(function, copy), copy->size_bytes);
        ir_end_loop(builder, loop, simd_i64(builder, copy->size_bytes));
    }
}

/* A target that no iteration reached may not exist, so the identity is never merged. */
static void merge_value(IrBuilder *builder, const IrPrivateCopy *copy, IrRef offset, IrRef value)
{
    IrFunction *function = builder->function;
    IrRef bits = value, unchanged = identity(function, copy);
    if (ir_is_float(copy->type)) {
        IrType type = ir_bits_type(copy->type);
        bits = ir_unary(builder, IR_BITCAST, type, bits);
        unchanged = ir_unary(builder, IR_BITCAST, type, unchanged);
    }
    IrBlockRef merge = ir_add_block(function), rest = ir_add_block(function);
    ir_branch(builder, ir_binary(builder, IR_EQ, bits, unchanged), rest, merge);

    builder->block = merge;
    IrRef target = ir_element(builder, ir_parameter(function, copy->parameter), offset, 1);
    ir_emit(builder, IR_ATOMIC, copy->type, copy->kind, 2, (IrRef[]){target, value});
    ir_jump(builder, rest);
    builder->block = rest;
}

static IrRef load_cell(IrBuilder *builder, const IrPrivateCopy *copy, IrRef memory, IrRef offset)
{
    return ir_load(builder, copy->type, ir_element(builder, memory, offset, 1), copy->size_bytes);
}

static void merge_lanes(IrBuilder *builder, const IrPrivateCopy *copy, IrRef cells,
                        IrRef size_bytes)
{
    IrFunction *function = builder->function;
    IrRef total = ir_slot(function, copy->size_bytes);
    ir_store(builder, total, identity(function, copy), copy->size_bytes);
    IrCountedLoop loop = ir_begin_loop(builder, simd_i64(builder, 0), IR_NE, size_bytes);
    IrRef before = ir_load(builder, copy->type, total, copy->size_bytes);
    IrRef after = ir_binary(builder, ir_atomic_operation[copy->kind], before,
                            load_cell(builder, copy, cells, loop.index));
    ir_store(builder, total, after, copy->size_bytes);
    ir_end_loop(builder, loop, simd_i64(builder, copy->size_bytes));
    merge_value(builder, copy, ir_constant(function, IR_I64, copy->offset_bytes),
                ir_load(builder, copy->type, total, copy->size_bytes));
}

void simd_merge_copies(IrBuilder *builder, const IrPrivateCopies *copies, const IrRef *arguments)
{
    for (uint32_t index = 0; index < copies->count; index++, arguments += 2) {
        const IrPrivateCopy *copy = &copies->items[index];
        if (copy->is_fixed) {
            merge_lanes(builder, copy, arguments[0], arguments[1]);
            continue;
        }
        IrCountedLoop loop = ir_begin_loop(builder, simd_i64(builder, 0), IR_NE, arguments[1]);
        merge_value(builder, copy, loop.index, load_cell(builder, copy, arguments[0], loop.index));
        ir_end_loop(builder, loop, simd_i64(builder, copy->size_bytes));
    }
}
