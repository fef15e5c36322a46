/* Privatised atomics on CUDA. The private copies are cells in a block's shared memory, which are
 * merged into the buffer as the block ends. A fixed element has a cell for each lane of a warp, so
 * that they do not collide, and those are first merged into one. Otherwise the cells stand for the
 * buffer's first bytes, and an atomic beyond them stays as it was. */
#include "codegen/ptx/ptx.h"
#include "ir/lower/extremes.h"

/* The bins of a kernel share this much, which leaves room for a full multiprocessor on any card. */
enum { BIN_BYTES = 8 << 10, WARP_THREADS = 32 };
enum { DIVERT_BUFFER, DIVERT_TARGET, DIVERT_OPERAND, DIVERT_ARGUMENT_COUNT };

/* What the cells do. Those of a floating extreme hold its rank, for which there are instructions.
 */
static IrPrivateCopy as_cells(const IrPrivateCopy *copy)
{
    IrPrivateCopy cells = *copy;
    if (ir_is_float_extreme(copy->kind)) {
        cells.kind = copy->kind == IR_ATOMIC_FMIN ? IR_ATOMIC_SMIN : IR_ATOMIC_SMAX;
        cells.type = ir_bits_type(copy->type);
    }
    return cells;
}

static uint64_t cell_count(LLVMValueRef cells)
{
    return LLVMGetArrayLength2(LLVMGlobalGetValueType(cells));
}

static LLVMValueRef cell_at(Lowering *lowering, LLVMValueRef cells, LLVMValueRef index)
{
    LLVMTypeRef type = LLVMGetElementType(LLVMGlobalGetValueType(cells));
    return LLVMBuildGEP2(lowering->builder, type, cells, &index, 1, "");
}

static LLVMValueRef declare_cells(Lowering *lowering, const IrPrivateCopy *copy,
                                  uint32_t copy_count)
{
    uint64_t size_bytes = BIN_BYTES / copy_count;
    if (size_bytes > copy->reach_bytes)
        size_bytes = copy->reach_bytes;
    LLVMTypeRef type =
        LLVMArrayType2(lower_type(lowering, copy->type),
                       copy->is_fixed ? WARP_THREADS : size_bytes / copy->size_bytes);
    return ptx_add_shared(lowering, "cilgpu_cells", type, copy->size_bytes);
}

/* Leaves the builder where the target has a cell. A buffer may be less aligned than its targets. */
static LLVMValueRef find_bin(Lowering *lowering, const IrPrivateCopy *copy, LLVMValueRef cells,
                             LLVMBasicBlockRef none)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef function = lowering->frame.function;
    LLVMValueRef offset = LLVMBuildPtrDiff2(builder, lower_type(lowering, IR_I8),
                                            LLVMGetParam(function, DIVERT_TARGET),
                                            LLVMGetParam(function, DIVERT_BUFFER), "");
    LLVMValueRef size = lower_integer(lowering, IR_I64, copy->size_bytes);
    LLVMValueRef end =
        lower_integer(lowering, IR_I64, (int64_t)cell_count(cells) * copy->size_bytes);
    LLVMValueRef is_whole = LLVMBuildIsNull(builder, LLVMBuildURem(builder, offset, size, ""), "");
    LLVMValueRef is_near = LLVMBuildICmp(builder, LLVMIntULT, offset, end, "");
    lower_expect(lowering, LLVMBuildAnd(builder, is_whole, is_near, ""), none);
    return LLVMBuildUDiv(builder, offset, size, "");
}

static LLVMValueRef find_lane(Lowering *lowering)
{
    return LLVMBuildURem(lowering->builder, ptx_register(lowering, "tid"),
                         lower_integer(lowering, IR_I32, WARP_THREADS), "");
}

/* The function that stands in for an atomic. */
static LLVMValueRef define_diversion(Lowering *lowering, const IrPrivateCopy *copy,
                                     LLVMValueRef cells)
{
    LLVMTypeRef pointer = lower_type(lowering, IR_POINTER);
    LLVMTypeRef arguments[] = {pointer, pointer, lower_type(lowering, copy->type)};
    LLVMValueRef function = ptx_begin_inlined(
        lowering, "cilgpu_privatised",
        LLVMFunctionType(lower_type(lowering, IR_VOID), arguments, DIVERT_ARGUMENT_COUNT, false));
    LLVMBasicBlockRef direct = lower_add_block(lowering);
    LLVMValueRef operand = LLVMGetParam(function, DIVERT_OPERAND);

    LLVMValueRef index =
        copy->is_fixed ? find_lane(lowering) : find_bin(lowering, copy, cells, direct);
    IrPrivateCopy own = as_cells(copy);
    LLVMValueRef given =
        LLVMBuildBitCast(lowering->builder, operand, lower_type(lowering, own.type), "");
    lower_atomic(lowering, own.kind, cell_at(lowering, cells, index),
                 own.kind == copy->kind ? given : ptx_rank_of(lowering, copy->kind, given));
    LLVMBuildRetVoid(lowering->builder);

    LLVMPositionBuilderAtEnd(lowering->builder, direct);
    lower_atomic(lowering, copy->kind, LLVMGetParam(function, DIVERT_TARGET), operand);
    LLVMBuildRetVoid(lowering->builder);
    return function;
}

static LLVMValueRef divert(Lowering *lowering, LLVMValueRef atomic, LLVMValueRef diversion,
                           LLVMValueRef buffer)
{
    LLVMValueRef arguments[] = {buffer, LLVMGetOperand(atomic, 0), LLVMGetOperand(atomic, 1)};
    LLVMPositionBuilderBefore(lowering->builder, atomic);
    LLVMValueRef call = LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(diversion),
                                       diversion, arguments, DIVERT_ARGUMENT_COUNT, "");
    LLVMInstructionEraseFromParent(atomic);
    return call;
}

PtxCopies ptx_privatise_atomics(Lowering *lowering)
{
    if (!lowering->options->distinct || lowering->source->functions.count > 1)
        return (PtxCopies){0};
    LowerFrame kernel = lowering->frame;
    IrPrivateCopies all = ir_find_private_copies(kernel.source, lowering->arena);
    LLVMValueRef *cells = ARENA_NEW(lowering->arena, LLVMValueRef, all.count);
    LLVMValueRef *diversions = ARENA_NEW(lowering->arena, LLVMValueRef, all.count);
    for (uint32_t index = 0; index < all.count; index++) {
        cells[index] = declare_cells(lowering, &all.items[index], all.count);
        diversions[index] = define_diversion(lowering, &all.items[index], cells[index]);
    }
    for (IrRef ref = 1; all.count && ref < kernel.source->values.count; ref++) {
        if (!all.number_of[ref] || !kernel.values[ref])
            continue;
        uint32_t index = all.number_of[ref] - 1;
        kernel.values[ref] = divert(
            lowering, kernel.values[ref], diversions[index],
            LLVMGetParam(kernel.function, LOWER_FIRST_PARAMETER + all.items[index].parameter));
    }
    return (PtxCopies){all, cells};
}

static PtxLoop begin_cells(Lowering *lowering, LLVMValueRef cells)
{
    return ptx_begin_loop(lowering, ptx_register(lowering, "tid"),
                          lower_integer(lowering, IR_I32, (int64_t)cell_count(cells)));
}

/* The identity is given as an integer, whatever the copy's type. */
static LLVMValueRef identity_bits(const Lowering *lowering, const IrPrivateCopy *copy)
{
    IrPrivateCopy own = as_cells(copy);
    return LLVMConstTruncOrBitCast(lower_integer(lowering, IR_I64, ir_private_copy_identity(&own)),
                                   lower_type(lowering, ir_bits_type(copy->type)));
}

void ptx_clear_copies(Lowering *lowering, const PtxCopies *copies)
{
    for (uint32_t index = 0; index < copies->all.count; index++) {
        PtxLoop loop = begin_cells(lowering, copies->cells[index]);
        LLVMBuildStore(lowering->builder, identity_bits(lowering, &copies->all.items[index]),
                       cell_at(lowering, copies->cells[index], loop.counter));
        ptx_end_loop(lowering, loop, ptx_register(lowering, "ntid"));
    }
    ptx_wait_for_block(lowering);
}

/* A target that no iteration reached may not exist, so the identity is never merged. */
static void merge_cell(Lowering *lowering, const IrPrivateCopy *copy, LLVMValueRef cells,
                       LLVMValueRef index, LLVMValueRef target)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = lower_type(lowering, copy->type);
    LLVMValueRef identity = identity_bits(lowering, copy);
    LLVMValueRef bits =
        LLVMBuildLoad2(builder, LLVMTypeOf(identity), cell_at(lowering, cells, index), "");
    LLVMBasicBlockRef done = lower_add_block(lowering);
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntNE, bits, identity, ""), done);
    if (ir_is_float_extreme(copy->kind))
        bits = ptx_bits_of_rank(lowering, copy->kind, bits);
    lower_atomic(lowering, copy->kind, target, LLVMBuildBitCast(builder, bits, type, ""));
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
}

static void merge_lanes(Lowering *lowering, const IrPrivateCopy *copy, LLVMValueRef cells)
{
    LLVMValueRef second = lower_with(lowering, LLVMAdd, ptx_register(lowering, "tid"), 1);
    PtxLoop loop = ptx_begin_loop(lowering, second, lower_integer(lowering, IR_I32, WARP_THREADS));
    IrPrivateCopy own = as_cells(copy);
    merge_cell(lowering, &own, cells, loop.counter,
               cell_at(lowering, cells, lower_integer(lowering, IR_I32, 0)));
    ptx_end_loop(lowering, loop, ptx_register(lowering, "ntid"));
}

static void merge_into_buffer(Lowering *lowering, const IrPrivateCopy *copy, LLVMValueRef cells,
                              LLVMValueRef buffer)
{
    int64_t count = copy->is_fixed ? 1 : (int64_t)cell_count(cells);
    PtxLoop loop = ptx_begin_loop(lowering, ptx_register(lowering, "tid"),
                                  lower_integer(lowering, IR_I32, count));
    LLVMValueRef target = copy->is_fixed
                              ? lower_offset(lowering, buffer, copy->offset_bytes)
                              : LLVMBuildGEP2(lowering->builder, lower_type(lowering, copy->type),
                                              buffer, &loop.counter, 1, "");
    merge_cell(lowering, copy, cells, loop.counter, target);
    ptx_end_loop(lowering, loop, ptx_register(lowering, "ntid"));
}

void ptx_merge_copies(Lowering *lowering, const PtxCopies *copies, const LLVMValueRef *parameters)
{
    const IrPrivateCopy *all = copies->all.items;
    bool has_lanes = false;
    ptx_wait_for_block(lowering);
    for (uint32_t index = 0; index < copies->all.count; index++)
        if (all[index].is_fixed) {
            merge_lanes(lowering, &all[index], copies->cells[index]);
            has_lanes = true;
        }
    if (has_lanes)
        ptx_wait_for_block(lowering);
    for (uint32_t index = 0; index < copies->all.count; index++)
        merge_into_buffer(lowering, &all[index], copies->cells[index],
                          parameters[all[index].parameter]);
}
