/* Checks. Many share one block that fills the fault record. */
#include "codegen/llvm/lower.h"

/* LLVM takes time quadratic in the operands of a phi. */
enum { CHECKS_PER_REPORT = 256 };

enum { MASK_POSITION = 3 };

/* The phis of the report block, in this order. */
enum { DETAIL_FAULT, DETAIL_ITERATION, DETAIL_INDEX, DETAIL_LENGTH, DETAIL_COUNT };

static LLVMBasicBlockRef abandon_block(Lowering *lowering)
{
    LowerFrame *frame = &lowering->frame;
    if (frame->abandon)
        return frame->abandon;

    LLVMBasicBlockRef resume = LLVMGetInsertBlock(lowering->builder);
    frame->abandon = lower_add_block(lowering);
    LLVMPositionBuilderAtEnd(lowering->builder, frame->abandon);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(frame->function));
    LLVMBuildRet(lowering->builder, LLVMConstNull(result));
    LLVMPositionBuilderAtEnd(lowering->builder, resume);
    return frame->abandon;
}

/* The record has each detail in a word of its own. */
static void fill_record(Lowering *lowering, LLVMValueRef *details, uint32_t count,
                        LLVMBasicBlockRef next)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef record = LLVMGetParam(lowering->frame.function, LOWER_FAULT_RECORD);
    LLVMValueRef claim = lower_compare_exchange(
        lowering, record, lower_integer(lowering, IR_I32, 0), details[DETAIL_FAULT]);
    LLVMBasicBlockRef first = lower_add_block(lowering);
    LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, claim, 1, ""), first, next);

    LLVMPositionBuilderAtEnd(builder, first);
    for (uint32_t detail = DETAIL_ITERATION; detail < count; detail++)
        LLVMBuildStore(builder, details[detail],
                       lower_offset(lowering, record, (int64_t)(detail * sizeof(int64_t))));
    LLVMBuildBr(builder, next);
}

static LLVMBasicBlockRef report_block(Lowering *lowering)
{
    LowerFrame *frame = &lowering->frame;
    if (frame->report_count++ % CHECKS_PER_REPORT)
        return frame->report;

    LLVMBasicBlockRef resume = LLVMGetInsertBlock(lowering->builder);
    frame->report = lower_add_block(lowering);
    LLVMPositionBuilderAtEnd(lowering->builder, frame->report);
    LLVMValueRef details[DETAIL_COUNT];
    for (int detail = 0; detail < DETAIL_COUNT; detail++) {
        LLVMTypeRef type = lower_type(lowering, detail == DETAIL_FAULT ? IR_I32 : IR_I64);
        details[detail] = LLVMBuildPhi(lowering->builder, type, "");
    }
    fill_record(lowering, details, DETAIL_COUNT, abandon_block(lowering));
    LLVMPositionBuilderAtEnd(lowering->builder, resume);
    return frame->report;
}

static LLVMValueRef operand_in_lane(Lowering *lowering, IrRef ref, uint32_t position,
                                    LLVMValueRef lane)
{
    LLVMValueRef operand = lower_operand(lowering, ref, position);
    return lower_lanes_of(operand) ? LLVMBuildExtractElement(lowering->builder, operand, lane, "")
                                   : operand;
}

/* Ends the current block, unless `ref` is a REPORT. `lane` is NULL for a scalar. */
static void report(Lowering *lowering, IrRef ref, LLVMValueRef iteration, LLVMValueRef lane)
{
    LLVMBuilderRef builder = lowering->builder;
    const IrValue *value = ir_value(lowering->frame.source, ref);
    LLVMTypeRef wide = lower_type(lowering, IR_I64);
    LLVMValueRef details[DETAIL_INDEX + IR_DETAIL_LIMIT] = {
        lower_integer(lowering, IR_I32, value->immediate + 1),
        LLVMBuildSExt(builder, iteration, wide, "")};
    uint32_t count = DETAIL_INDEX;
    bool has_condition = value->op == IR_CHECK || value->op == IR_CHECK_LANES;
    for (uint32_t k = has_condition; k < value->operand_count; k++)
        if (value->op != IR_CHECK_LANES || k != MASK_POSITION)
            details[count++] =
                LLVMBuildSExt(builder, operand_in_lane(lowering, ref, k, lane), wide, "");
    if (value->op == IR_REPORT) {
        LLVMBasicBlockRef next = lower_add_block(lowering);
        fill_record(lowering, details, count, next);
        LLVMPositionBuilderAtEnd(builder, next);
        return;
    }
    if (count > DETAIL_COUNT) {
        fill_record(lowering, details, count, abandon_block(lowering));
        return;
    }

    LLVMBasicBlockRef from = LLVMGetInsertBlock(builder), to = report_block(lowering);
    LLVMValueRef phi = LLVMGetFirstInstruction(to);
    for (int detail = 0; detail < DETAIL_COUNT; detail++, phi = LLVMGetNextInstruction(phi))
        LLVMAddIncoming(phi, &details[detail], &from, 1);
    LLVMBuildBr(builder, to);
}

void lower_fault(Lowering *lowering, IrRef ref)
{
    report(lowering, ref, LLVMGetParam(lowering->frame.function, LOWER_ITERATION), NULL);
}

void lower_check(Lowering *lowering, IrRef ref)
{
    LLVMBasicBlockRef failed = lower_add_block(lowering);
    lower_expect(lowering, lower_operand(lowering, ref, 0), failed);
    LLVMBasicBlockRef passed = LLVMGetInsertBlock(lowering->builder);
    LLVMPositionBuilderAtEnd(lowering->builder, failed);
    lower_fault(lowering, ref);
    LLVMPositionBuilderAtEnd(lowering->builder, passed);
}

/* Reports the first lane that fails. A scalar condition fails in every active lane. */
void lower_check_lanes(Lowering *lowering, IrRef ref)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef holds = lower_operand(lowering, ref, 0);
    LLVMValueRef failing = lower_vector_operand(lowering, ref, MASK_POSITION);
    if (lower_lanes_of(holds)) {
        failing = LLVMBuildAnd(builder, failing, LLVMBuildNot(builder, holds, ""), "");
        holds = LLVMBuildNot(builder, lower_any(lowering, failing), "");
    }
    LLVMBasicBlockRef failed = lower_add_block(lowering);
    lower_expect(lowering, holds, failed);
    LLVMBasicBlockRef passed = LLVMGetInsertBlock(builder);

    LLVMPositionBuilderAtEnd(builder, failed);
    LLVMValueRef first = LLVMGetParam(lowering->frame.function, LOWER_ITERATION);
    LLVMValueRef lane = lower_lowest_bit(lowering, lower_mask_bits(lowering, failing));
    lane = LLVMBuildIntCast2(builder, lane, LLVMTypeOf(first), false, "");
    report(lowering, ref, LLVMBuildAdd(builder, first, lane, ""), lane);
    LLVMPositionBuilderAtEnd(builder, passed);
}

void lower_leave_unless(Lowering *lowering, LLVMValueRef condition)
{
    lower_expect(lowering, condition, abandon_block(lowering));
}
