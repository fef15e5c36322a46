/* Calls to the CPU's undo log, whose CodegenLogWriter begins with the fault record. */
#include "codegen/llvm/lower.h"

#include "ir/build.h"
#include "ir/support/sizes.h"
#include "ir/undo/runs.h"
#include "ir/vectors.h"

enum { MASK_BITS = 64 };

/* Calls the function at an offset of the writer, which goes into the first argument. */
static void call_writer(Lowering *lowering, size_t offset_bytes, LLVMValueRef *arguments,
                        unsigned count)
{
    LLVMBuilderRef builder = lowering->builder;
    arguments[0] = LLVMGetParam(lowering->frame.function, LOWER_FAULT_RECORD);
    LLVMTypeRef *types = ARENA_NEW(lowering->arena, LLVMTypeRef, count);
    for (unsigned index = 0; index < count; index++)
        types[index] = LLVMTypeOf(arguments[index]);
    LLVMTypeRef type = LLVMFunctionType(lower_type(lowering, IR_I8), types, count, false);
    LLVMValueRef save = LLVMBuildLoad2(
        builder, types[0], lower_offset(lowering, arguments[0], (int64_t)offset_bytes), "");
    LLVMValueRef saved = LLVMBuildCall2(builder, type, save, arguments, count, "");
    lower_leave_unless(lowering, LLVMBuildIsNotNull(builder, saved, ""));
}

static void save_run(Lowering *lowering, LLVMValueRef address, LLVMValueRef size_bytes)
{
    call_writer(lowering, offsetof(CodegenLogWriter, save_run),
                (LLVMValueRef[]){NULL, address, size_bytes}, 3);
}

/* From one of the writer's arrays of words. */
static LLVMValueRef load_entry(Lowering *lowering, IrType type, size_t offset_bytes,
                               LLVMValueRef index)
{
    LLVMValueRef writer = LLVMGetParam(lowering->frame.function, LOWER_FAULT_RECORD);
    LLVMTypeRef word = lower_type(lowering, type);
    LLVMValueRef entry =
        LLVMBuildGEP2(lowering->builder, word,
                      lower_offset(lowering, writer, (int64_t)offset_bytes), &index, 1, "");
    return LLVMBuildLoad2(lowering->builder, word, entry, "");
}

/* Goes to `missed` unless the bytes from `first` to `reach_bytes` further are all in one recent
 * block. Gives the mask of the first one's line, which those of the later lines follow. */
static LLVMValueRef find_mask(Lowering *lowering, LLVMValueRef first, unsigned reach_bytes,
                              LLVMBasicBlockRef missed)
{
    LLVMValueRef last = lower_with(lowering, LLVMAdd, first, reach_bytes);
    LLVMValueRef place =
        lower_with(lowering, LLVMURem, lower_with(lowering, LLVMLShr, first, CODEGEN_BLOCK_BITS),
                   CODEGEN_RECENT_COUNT);
    LLVMValueRef recent = load_entry(lowering, IR_I64, offsetof(CodegenLogWriter, recent), place);
    LLVMValueRef block = lower_with(lowering, LLVMLShr, last, CODEGEN_BLOCK_BITS);
    lower_expect(lowering, LLVMBuildICmp(lowering->builder, LLVMIntEQ, block, recent, ""), missed);
    LLVMValueRef masks = load_entry(lowering, IR_POINTER, offsetof(CodegenLogWriter, masks), place);
    LLVMValueRef line = lower_with(lowering, LLVMUDiv, first, MASK_BITS);
    return LLVMBuildGEP2(lowering->builder, LLVMTypeOf(line), masks, &line, 1, "");
}

static void mark(Lowering *lowering, LLVMValueRef mask, LLVMValueRef bytes)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef before = LLVMBuildLoad2(builder, LLVMTypeOf(bytes), mask, "");
    LLVMBuildStore(builder, LLVMBuildOr(builder, before, bytes, ""), mask);
}

/* An aligned element of a recent block needs no call, which would cost more than most stores do. */
static void save_element(Lowering *lowering, LLVMValueRef address, uint32_t size_bytes)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef first = LLVMBuildPtrToInt(builder, address, lower_type(lowering, IR_I64), "");
    LLVMBasicBlockRef missed = lower_add_block(lowering), saved = lower_add_block(lowering);
    LLVMValueRef mask = find_mask(lowering, first, 0, missed);
    mark(lowering, mask,
         LLVMBuildShl(builder, lower_integer(lowering, IR_I64, (1 << size_bytes) - 1),
                      lower_with(lowering, LLVMURem, first, MASK_BITS), ""));
    LLVMBuildBr(builder, saved);

    LLVMPositionBuilderAtEnd(builder, missed);
    save_run(lowering, address, lower_integer(lowering, IR_I64, size_bytes));
    LLVMBuildBr(builder, saved);
    LLVMPositionBuilderAtEnd(builder, saved);
}

/* An i64 with a bit for each byte that is stored to, of those from field `first` on. */
static LLVMValueRef stored_bytes(Lowering *lowering, LLVMValueRef fields, unsigned first,
                                 unsigned field_bytes)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned order[MASK_BITS], count = MASK_BITS / field_bytes, all = lower_lanes_of(fields);
    for (unsigned index = 0; index < count; index++)
        order[index] = first + index < all ? first + index : all;
    LLVMValueRef own =
        lower_shuffle(lowering, fields, LLVMConstNull(LLVMTypeOf(fields)), order, count);
    LLVMTypeRef wide = LLVMVectorType(lower_type(lowering, ir_integer_of_size(field_bytes)), count);
    LLVMTypeRef narrow = LLVMVectorType(lower_type(lowering, IR_I8), MASK_BITS);
    LLVMValueRef bytes =
        LLVMBuildBitCast(builder, LLVMBuildSExt(builder, own, wide, ""), narrow, "");
    return lower_mask_bits(lowering,
                           LLVMBuildICmp(builder, LLVMIntSLT, bytes, LLVMConstNull(narrow), ""));
}

/* Nor does a vector, whose bits are shifted into the lines that it straddles. */
static void save_interleaved(Lowering *lowering, IrRef ref, IrInterleave layout)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef word = lower_type(lowering, IR_I64);
    unsigned field_bytes = LLVMConstIntGetZExtValue(lower_operand(lowering, ref, 1));
    LLVMValueRef lowest = lower_lowest_record(lowering, ref, layout, field_bytes);
    LLVMValueRef active = lower_vector_operand(lowering, ref, 2);
    LLVMBasicBlockRef missed = lower_add_block(lowering), saved = lower_add_block(lowering);
    lower_expect(lowering, lower_any(lowering, active), saved);

    LLVMValueRef fields = lower_field_mask(lowering, active, layout);
    size_t count = size_divide_up((uint64_t)lower_lanes_of(fields) * field_bytes, MASK_BITS);
    LLVMValueRef *bytes = ARENA_NEW(lowering->arena, LLVMValueRef, count + 2) + 1;
    bytes[-1] = bytes[count] = LLVMConstNull(word);
    for (size_t index = 0; index < count; index++)
        bytes[index] = stored_bytes(lowering, fields, index * MASK_BITS / field_bytes, field_bytes);
    LLVMValueRef first = LLVMBuildPtrToInt(builder, lowest, word, "");
    LLVMValueRef mask = find_mask(lowering, first, count * MASK_BITS, missed);
    for (int64_t line = 0; line <= (int64_t)count; line++)
        mark(lowering, lower_offset(lowering, mask, line * (int64_t)sizeof(uint64_t)),
             lower_simple_intrinsic(lowering, "llvm.fshl",
                                    (LLVMValueRef[]){bytes[line], bytes[line - 1], first}, 3));
    LLVMBuildBr(builder, saved);

    LLVMPositionBuilderAtEnd(builder, missed);
    LLVMValueRef masks = lower_reserve(lowering, LLVMArrayType2(word, count));
    for (size_t index = 0; index < count; index++)
        LLVMBuildStore(builder, bytes[index],
                       lower_offset(lowering, masks, (int64_t)(index * sizeof(uint64_t))));
    call_writer(
        lowering, offsetof(CodegenLogWriter, save_masked),
        (LLVMValueRef[]){NULL, lowest, masks, lower_integer(lowering, IR_I64, (int64_t)count)}, 4);
    LLVMBuildBr(builder, saved);
    LLVMPositionBuilderAtEnd(builder, saved);
}

void lower_save(Lowering *lowering, IrRef ref)
{
    int64_t layout = ir_value(lowering->frame.source, ref)->immediate;
    LLVMValueRef address = lower_operand(lowering, ref, 0);
    LLVMValueRef size_bytes = lower_operand(lowering, ref, 1);
    LLVMValueRef mask = lower_operand(lowering, ref, 2);
    int64_t packed = 0;
    ir_is_constant(lowering->frame.source, ir_operand(lowering->frame.source, ref, 1), &packed);
    IrRun run = ir_unpack_run((uint64_t)packed);
    bool is_element = run.element_bytes && !run.step_bytes;
    if (is_element)
        size_bytes = lower_integer(lowering, IR_I64, run.element_bytes);
    if (layout) {
        save_interleaved(lowering, ref, ir_unpack_interleave(layout));
    } else if (is_element && !lower_lanes_of(address) &&
               mask == lower_integer(lowering, IR_BOOL, true)) {
        save_element(lowering, address, run.element_bytes);
    } else if (!lower_lanes_of(address) && !lower_lanes_of(size_bytes)) {
        LLVMValueRef none = LLVMConstNull(LLVMTypeOf(size_bytes));
        save_run(
            lowering, address,
            LLVMBuildSelect(lowering->builder, lower_any(lowering, mask), size_bytes, none, ""));
    } else {
        LLVMValueRef lanes = lower_mask_bits(lowering, lower_vector_operand(lowering, ref, 2));
        LLVMValueRef arguments[] = {
            NULL, lower_spill(lowering, 0, lower_vector_operand(lowering, ref, 0)),
            lower_spill(lowering, 1,
                        lower_splat(lowering, size_bytes, lowering->frame.source->lanes)),
            LLVMBuildZExt(lowering->builder, lanes, lower_type(lowering, IR_I64), "")};
        call_writer(lowering, offsetof(CodegenLogWriter, save_runs), arguments, 4);
    }
}
