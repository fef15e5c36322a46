/* Counters and histograms. The atomics that ir/simd/tally.c finds go to cells in a block's shared
 * memory, which are merged into the buffer as the block ends. A single place has a cell for each
 * thread of a warp, so that they do not collide. Otherwise the cells stand for the buffer's first
 * bytes, and an atomic beyond them stays as it was. */
#include "codegen/ptx/ptx.h"

/* The bins of a kernel share this much, which leaves room for a full multiprocessor on any card. */
enum { BIN_BYTES = 8 << 10, WARP_THREADS = 32 };
enum { DIVERT_BUFFER, DIVERT_TARGET, DIVERT_OPERAND, DIVERT_ARGUMENT_COUNT };

static uint32_t size_of(const SimdTally *tally)
{
    return ir_type_info[tally->type].size_bytes;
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

static LLVMValueRef declare_cells(Lowering *lowering, const SimdTally *tally, uint32_t tally_count)
{
    uint64_t size_bytes = BIN_BYTES / tally_count;
    if (size_bytes > tally->reach_bytes)
        size_bytes = tally->reach_bytes;
    LLVMTypeRef type = LLVMArrayType2(lower_type(lowering, tally->type),
                                      tally->by_lane ? WARP_THREADS : size_bytes / size_of(tally));
    return ptx_add_shared(lowering, "cilgpu_cells", type, size_of(tally));
}

/* Leaves the builder where the target has a cell. A buffer may be less aligned than its targets. */
static LLVMValueRef find_bin(Lowering *lowering, const SimdTally *tally, LLVMValueRef cells,
                             LLVMBasicBlockRef none)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef function = lowering->frame.function;
    LLVMValueRef offset = LLVMBuildPtrDiff2(builder, lower_type(lowering, IR_I8),
                                            LLVMGetParam(function, DIVERT_TARGET),
                                            LLVMGetParam(function, DIVERT_BUFFER), "");
    LLVMValueRef size = lower_integer(lowering, IR_I64, size_of(tally));
    LLVMValueRef end = lower_integer(lowering, IR_I64, (int64_t)cell_count(cells) * size_of(tally));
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
static LLVMValueRef define_diversion(Lowering *lowering, const SimdTally *tally, LLVMValueRef cells)
{
    LLVMTypeRef pointer = lower_type(lowering, IR_POINTER);
    LLVMTypeRef arguments[] = {pointer, pointer, lower_type(lowering, tally->type)};
    LLVMValueRef function = ptx_begin_inlined(
        lowering, "cilgpu_tally",
        LLVMFunctionType(lower_type(lowering, IR_VOID), arguments, DIVERT_ARGUMENT_COUNT, false));
    LLVMBasicBlockRef direct = lower_add_block(lowering);
    LLVMValueRef operand = LLVMGetParam(function, DIVERT_OPERAND);

    LLVMValueRef index =
        tally->by_lane ? find_lane(lowering) : find_bin(lowering, tally, cells, direct);
    lower_atomic(lowering, tally->kind, cell_at(lowering, cells, index), operand);
    LLVMBuildRetVoid(lowering->builder);

    LLVMPositionBuilderAtEnd(lowering->builder, direct);
    lower_atomic(lowering, tally->kind, LLVMGetParam(function, DIVERT_TARGET), operand);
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

PtxTallies ptx_divert_tallies(Lowering *lowering)
{
    if (!lowering->options->distinct || lowering->source->functions.count > 1)
        return (PtxTallies){0};
    LowerFrame kernel = lowering->frame;
    SimdTallies all = simd_choose_tallies(kernel.source, lowering->arena);
    LLVMValueRef *cells = ARENA_NEW(lowering->arena, LLVMValueRef, all.count);
    LLVMValueRef *diversions = ARENA_NEW(lowering->arena, LLVMValueRef, all.count);
    for (uint32_t index = 0; index < all.count; index++) {
        cells[index] = declare_cells(lowering, &all.items[index], all.count);
        diversions[index] = define_diversion(lowering, &all.items[index], cells[index]);
    }
    for (IrRef ref = 1; ref < kernel.source->values.count; ref++) {
        if (ir_value(kernel.source, ref)->op != IR_ATOMIC || !kernel.values[ref])
            continue;
        uint32_t index = simd_tally_of(&all, kernel.source, ref);
        if (index < all.count)
            kernel.values[ref] = divert(
                lowering, kernel.values[ref], diversions[index],
                LLVMGetParam(kernel.function, LOWER_FIRST_PARAMETER + all.items[index].parameter));
    }
    return (PtxTallies){all, cells};
}

static PtxLoop begin_cells(Lowering *lowering, LLVMValueRef cells)
{
    return ptx_begin_loop(lowering, ptx_register(lowering, "tid"),
                          lower_integer(lowering, IR_I32, (int64_t)cell_count(cells)));
}

/* As an integer, whatever the tally's type. */
static LLVMValueRef identity_bits(const Lowering *lowering, const SimdTally *tally)
{
    return LLVMConstTruncOrBitCast(lower_integer(lowering, IR_I64, simd_tally_identity(tally)),
                                   lower_type(lowering, ir_bits_type(tally->type)));
}

void ptx_open_tallies(Lowering *lowering, const PtxTallies *tallies)
{
    for (uint32_t index = 0; index < tallies->all.count; index++) {
        PtxLoop loop = begin_cells(lowering, tallies->cells[index]);
        LLVMBuildStore(lowering->builder, identity_bits(lowering, &tallies->all.items[index]),
                       cell_at(lowering, tallies->cells[index], loop.counter));
        ptx_end_loop(lowering, loop, ptx_register(lowering, "ntid"));
    }
    ptx_wait_for_block(lowering);
}

/* A target that no iteration reached may not exist, so the identity is never merged. */
static void merge_cell(Lowering *lowering, const SimdTally *tally, LLVMValueRef cells,
                       LLVMValueRef index, LLVMValueRef buffer)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = lower_type(lowering, tally->type);
    LLVMValueRef identity = identity_bits(lowering, tally);
    LLVMValueRef bits =
        LLVMBuildLoad2(builder, LLVMTypeOf(identity), cell_at(lowering, cells, index), "");
    LLVMBasicBlockRef done = lower_add_block(lowering);
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntNE, bits, identity, ""), done);
    LLVMValueRef target = tally->by_lane ? lower_offset(lowering, buffer, tally->offset_bytes)
                                         : LLVMBuildGEP2(builder, type, buffer, &index, 1, "");
    lower_atomic(lowering, tally->kind, target, LLVMBuildBitCast(builder, bits, type, ""));
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
}

void ptx_merge_tallies(Lowering *lowering, const PtxTallies *tallies,
                       const LLVMValueRef *parameters)
{
    ptx_wait_for_block(lowering);
    for (uint32_t index = 0; index < tallies->all.count; index++) {
        const SimdTally *tally = &tallies->all.items[index];
        PtxLoop loop = begin_cells(lowering, tallies->cells[index]);
        merge_cell(lowering, tally, tallies->cells[index], loop.counter,
                   parameters[tally->parameter]);
        ptx_end_loop(lowering, loop, ptx_register(lowering, "ntid"));
    }
}
