/* Calls to the CPU's undo log, whose CodegenLogWriter begins with the fault record. */
#include "codegen/llvm/lower.h"

#include "ir/build.h"
#include "ir/lower/runs.h"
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

/* An aligned element of a recent block needs no call, which would cost more than most stores do. */
static void save_element(Lowering *lowering, LLVMValueRef address, uint32_t size_bytes)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef word = lower_type(lowering, IR_I64);
    LLVMValueRef first = LLVMBuildPtrToInt(builder, address, word, "");
    LLVMValueRef block = lower_with(lowering, LLVMLShr, first, CODEGEN_BLOCK_BITS);
    LLVMValueRef place = lower_with(lowering, LLVMURem, block, CODEGEN_RECENT_COUNT);
    LLVMValueRef recent = load_entry(lowering, IR_I64, offsetof(CodegenLogWriter, recent), place);
    LLVMBasicBlockRef missed = lower_add_block(lowering), saved = lower_add_block(lowering);
    lower_expect(lowering, LLVMBuildICmp(builder, LLVMIntEQ, block, recent, ""), missed);

    LLVMValueRef masks = load_entry(lowering, IR_POINTER, offsetof(CodegenLogWriter, masks), place);
    LLVMValueRef line = lower_with(lowering, LLVMUDiv, first, MASK_BITS);
    LLVMValueRef mask = LLVMBuildGEP2(builder, word, masks, &line, 1, "");
    LLVMValueRef bytes =
        LLVMBuildShl(builder, lower_integer(lowering, IR_I64, (1 << size_bytes) - 1),
                     lower_with(lowering, LLVMURem, first, MASK_BITS), "");
    LLVMValueRef marked = LLVMBuildOr(builder, LLVMBuildLoad2(builder, word, mask, ""), bytes, "");
    LLVMBuildStore(builder, marked, mask);
    LLVMBuildBr(builder, saved);

    LLVMPositionBuilderAtEnd(builder, missed);
    save_run(lowering, address, lower_integer(lowering, IR_I64, size_bytes));
    LLVMBuildBr(builder, saved);
    LLVMPositionBuilderAtEnd(builder, saved);
}

static void save_interleaved(Lowering *lowering, IrRef ref, IrInterleave layout)
{
    unsigned field_bytes = LLVMConstIntGetZExtValue(lower_operand(lowering, ref, 1));
    LLVMValueRef lowest = lower_lowest_record(lowering, ref, layout, field_bytes);
    LLVMValueRef fields =
        lower_field_mask(lowering, lower_vector_operand(lowering, ref, 2), layout);
    unsigned field_count = lower_lanes_of(fields), size_bytes = field_count * field_bytes;
    if (fields == LLVMConstAllOnes(LLVMTypeOf(fields))) {
        save_run(lowering, lowest, lower_integer(lowering, IR_I64, size_bytes));
        return;
    }
    unsigned count = (size_bytes + MASK_BITS - 1) / MASK_BITS;
    LLVMValueRef masks =
        lower_reserve(lowering, LLVMArrayType2(lower_type(lowering, IR_I64), count));
    for (unsigned index = 0; index < count; index++) {
        unsigned order[MASK_BITS];
        for (unsigned bit = 0, byte = index * MASK_BITS; bit < MASK_BITS; bit++, byte++)
            order[bit] = byte < size_bytes ? byte / field_bytes : field_count;
        LLVMValueRef bytes =
            lower_shuffle(lowering, fields, LLVMConstNull(LLVMTypeOf(fields)), order, MASK_BITS);
        LLVMBuildStore(lowering->builder, lower_mask_bits(lowering, bytes),
                       lower_offset(lowering, masks, index * (int64_t)sizeof(uint64_t)));
    }
    call_writer(lowering, offsetof(CodegenLogWriter, save_masked),
                (LLVMValueRef[]){NULL, lowest, masks, lower_integer(lowering, IR_I64, count)}, 4);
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
