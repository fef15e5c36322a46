/* A private pointer is an offset in its thread's frame. Frames are interleaved word by word, as
 * local memory is, so that a warp's accesses to one offset are adjacent. */
#include "codegen/ptx/ptx.h"

enum {
    DEFAULT_STACK_BYTES = 1024, /* a context reserves this much anyway */
    WORD_BYTES = 4,
    FIRST_OFFSET = IR_SLOT_ALIGNMENT /* 0 is the null pointer */
};

uint64_t codegen_ptx_frame_bytes(const IrModule *module)
{
    if (ir_private_bytes(module) <= DEFAULT_STACK_BYTES)
        return 0;
    uint64_t size_bytes = FIRST_OFFSET;
    IR_EACH_FUNCTION (module, function)
        IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref)
            if (ir_value(function, ref)->op == IR_SLOT)
                size_bytes += ir_slot_bytes(ir_value(function, ref));
    return size_bytes;
}

static LLVMValueRef advance(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef count,
                            uint64_t stride_bytes)
{
    LLVMValueRef index = LLVMBuildZExt(lowering->builder, count, lower_type(lowering, IR_I64), "");
    return LLVMBuildGEP2(lowering->builder,
                         LLVMArrayType2(lower_type(lowering, IR_I8), stride_bytes), pointer, &index,
                         1, "");
}

/* Advances to entry `number` of a table with `row_length` columns. */
static LLVMValueRef advance_in_table(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef number,
                                     uint32_t row_length, uint64_t row_bytes, uint64_t column_bytes)
{
    LLVMValueRef length = lower_integer(lowering, IR_I32, row_length);
    pointer =
        advance(lowering, pointer, LLVMBuildUDiv(lowering->builder, number, length, ""), row_bytes);
    if (!column_bytes)
        return pointer;
    return advance(lowering, pointer, LLVMBuildURem(lowering->builder, number, length, ""),
                   column_bytes);
}

LLVMValueRef ptx_find_frame(Lowering *lowering, LLVMValueRef frames, LLVMValueRef thread)
{
    return advance_in_table(lowering, frames, thread, CODEGEN_INTERLEAVED_FRAMES,
                            CODEGEN_INTERLEAVED_FRAMES * codegen_ptx_frame_bytes(lowering->source),
                            WORD_BYTES);
}

/* Where a piece of a word, or a whole one, lies. */
static LLVMValueRef locate(Lowering *lowering, LLVMValueRef pointer, uint32_t piece_bytes)
{
    LLVMValueRef frame = LLVMGetLastParam(lowering->frame.function);
    for (uint32_t own = lowering->frame.source->arguments.count; own > 0; own--)
        frame = LLVMGetPreviousParam(frame);
    LLVMValueRef offset =
        LLVMBuildPtrToInt(lowering->builder, pointer, lower_type(lowering, IR_I32), "");
    if (piece_bytes == WORD_BYTES)
        return advance(lowering, frame, offset, CODEGEN_INTERLEAVED_FRAMES);
    return advance_in_table(lowering, frame, offset, WORD_BYTES,
                            (uint64_t)CODEGEN_INTERLEAVED_FRAMES * WORD_BYTES, 1);
}

/* An access in pieces, none of which crosses from one word to the next. */
typedef struct Access {
    LLVMValueRef pointer;
    uint32_t size_bytes, piece_bytes;
    LLVMTypeRef bits, piece;
} Access;

static Access cut_access(Lowering *lowering, IrRef ref, IrType type)
{
    Access access = {lower_operand(lowering, ref, 0), ir_type_info[type].size_bytes, WORD_BYTES};
    while (access.piece_bytes > access.size_bytes ||
           access.piece_bytes > ir_value(lowering->frame.source, ref)->immediate)
        access.piece_bytes /= 2;
    access.bits = lower_type(lowering, ir_integer_of_size(access.size_bytes));
    access.piece = lower_type(lowering, ir_integer_of_size(access.piece_bytes));
    return access;
}

static LLVMValueRef locate_piece(Lowering *lowering, const Access *access, uint64_t offset_bytes)
{
    return locate(lowering, lower_offset(lowering, access->pointer, (int64_t)offset_bytes),
                  access->piece_bytes);
}

static LLVMValueRef load(Lowering *lowering, IrRef ref)
{
    LLVMBuilderRef builder = lowering->builder;
    IrType type = ir_type_of(lowering->frame.source, ref);
    Access access = cut_access(lowering, ref, type);
    LLVMValueRef bits = LLVMConstNull(access.bits);
    for (uint64_t at = 0; at < access.size_bytes; at += access.piece_bytes) {
        LLVMValueRef piece =
            LLVMBuildLoad2(builder, access.piece, locate_piece(lowering, &access, at), "");
        piece = LLVMBuildShl(builder, LLVMBuildZExt(builder, piece, access.bits, ""),
                             LLVMConstInt(access.bits, at * 8, false), "");
        bits = LLVMBuildOr(builder, bits, piece, "");
    }
    return LLVMBuildCast(builder, ir_is_pointer(type) ? LLVMIntToPtr : LLVMBitCast, bits,
                         lower_type(lowering, type), "");
}

static void store(Lowering *lowering, IrRef ref)
{
    LLVMBuilderRef builder = lowering->builder;
    IrType type = ir_operand_type(lowering->frame.source, ref, 1);
    Access access = cut_access(lowering, ref, type);
    LLVMValueRef bits = LLVMBuildCast(builder, ir_is_pointer(type) ? LLVMPtrToInt : LLVMBitCast,
                                      lower_operand(lowering, ref, 1), access.bits, "");
    for (uint64_t at = 0; at < access.size_bytes; at += access.piece_bytes) {
        LLVMValueRef piece =
            LLVMBuildLShr(builder, bits, LLVMConstInt(access.bits, at * 8, false), "");
        LLVMBuildStore(builder, LLVMBuildTrunc(builder, piece, access.piece, ""),
                       locate_piece(lowering, &access, at));
    }
}

static void clear(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    uint64_t size_bytes = ir_slot_bytes(ir_value(source, ir_operand(source, ref, 0)));
    LLVMValueRef zero = lower_integer(lowering, IR_I32, 0);
    PtxLoop loop =
        ptx_begin_loop(lowering, zero, lower_integer(lowering, IR_I32, (int64_t)size_bytes));
    LLVMValueRef word = advance(lowering, lower_operand(lowering, ref, 0), loop.counter, 1);
    LLVMBuildStore(lowering->builder, zero, locate(lowering, word, WORD_BYTES));
    ptx_end_loop(lowering, loop, lower_integer(lowering, IR_I32, WORD_BYTES));
}

static LLVMValueRef place_slot(Lowering *lowering, const IrValue *slot)
{
    int64_t offset_bytes = FIRST_OFFSET + (int64_t)lowering->placed_bytes;
    lowering->placed_bytes += ir_slot_bytes(slot);
    return LLVMConstIntToPtr(lower_integer(lowering, IR_I64, offset_bytes),
                             lower_type(lowering, slot->type));
}

LLVMValueRef ptx_use_frame(Lowering *lowering, IrRef ref)
{
    const IrValue *value = ir_value(lowering->frame.source, ref);
    switch (value->op) {
    case IR_SLOT:
        return place_slot(lowering, value);
    case IR_LOAD:
        return load(lowering, ref);
    case IR_STORE:
        store(lowering, ref);
        return NULL;
    default:
        clear(lowering, ref);
        return NULL;
    }
}
