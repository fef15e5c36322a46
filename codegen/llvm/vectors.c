/* Shorthands for vectors and masks. */
#include "codegen/llvm/lower.h"

static unsigned *count_from(Lowering *lowering, unsigned first, unsigned count)
{
    unsigned *numbers = ARENA_NEW(lowering->arena, unsigned, count);
    for (unsigned index = 0; index < count; index++)
        numbers[index] = first + index;
    return numbers;
}

static LLVMValueRef constant_vector(Lowering *lowering, const unsigned *numbers, unsigned count)
{
    LLVMValueRef *elements = ARENA_NEW(lowering->arena, LLVMValueRef, count);
    for (unsigned index = 0; index < count; index++)
        elements[index] = lower_integer(lowering, IR_I32, numbers[index]);
    return LLVMConstVector(elements, count);
}

LLVMValueRef lower_lane_numbers(Lowering *lowering)
{
    unsigned lanes = lowering->frame.source->lanes;
    if (lanes == 1)
        return lower_integer(lowering, IR_I32, 0);
    return constant_vector(lowering, count_from(lowering, 0, lanes), lanes);
}

LLVMValueRef lower_shuffle(Lowering *lowering, LLVMValueRef left, LLVMValueRef right,
                           const unsigned *order, unsigned count)
{
    return LLVMBuildShuffleVector(lowering->builder, left,
                                  right ? right : LLVMGetPoison(LLVMTypeOf(left)),
                                  constant_vector(lowering, order, count), "");
}

LLVMValueRef lower_slice(Lowering *lowering, LLVMValueRef vector, unsigned first, unsigned count)
{
    return lower_shuffle(lowering, vector, NULL, count_from(lowering, first, count), count);
}

LLVMValueRef lower_concatenate(Lowering *lowering, LLVMValueRef *parts, unsigned count)
{
    for (; count > 1; count /= 2) {
        unsigned lanes = 2 * lower_lanes_of(parts[0]);
        const unsigned *order = count_from(lowering, 0, lanes);
        for (unsigned pair = 0; pair < count / 2; pair++)
            parts[pair] =
                lower_shuffle(lowering, parts[2 * pair], parts[2 * pair + 1], order, lanes);
    }
    return parts[0];
}

LLVMValueRef lower_mask_bits(Lowering *lowering, LLVMValueRef mask)
{
    unsigned lanes = lower_lanes_of(mask);
    return LLVMBuildBitCast(lowering->builder, mask,
                            LLVMIntTypeInContext(lowering->context, lanes ? lanes : 1), "");
}

LLVMValueRef lower_any(Lowering *lowering, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(lowering->builder, lower_mask_bits(lowering, mask), "");
}

LLVMValueRef lower_lowest_bit(Lowering *lowering, LLVMValueRef bits)
{
    LLVMValueRef arguments[] = {bits, lower_integer(lowering, IR_BOOL, false)};
    return lower_simple_intrinsic(lowering, "llvm.cttz", arguments, 2);
}

LLVMValueRef lower_spill(Lowering *lowering, unsigned number, LLVMValueRef vector)
{
    LLVMValueRef *memory = &lowering->frame.spills[number];
    if (!*memory) {
        *memory = lower_reserve(
            lowering, LLVMArrayType2(lower_type(lowering, IR_I64), lower_lanes_of(vector)));
        LLVMSetAlignment(*memory, lowering->target->machine->vector_bytes);
    }
    LLVMSetAlignment(LLVMBuildStore(lowering->builder, vector, *memory), LLVMGetAlignment(*memory));
    return *memory;
}

static LLVMValueRef lane_address(Lowering *lowering, unsigned number, LLVMTypeRef element,
                                 LLVMValueRef lane)
{
    return LLVMBuildGEP2(lowering->builder, element, lowering->frame.spills[number], &lane, 1, "");
}

LLVMValueRef lower_unaligned(LLVMValueRef access)
{
    LLVMSetAlignment(access, 1);
    return access;
}

void lower_set_aside(Lowering *lowering, LLVMValueRef pointers)
{
    lower_spill(lowering, 0, pointers);
}

/* Volatile, or LLVM extracts the lane after all. */
LLVMValueRef lower_pointer_set_aside(Lowering *lowering, unsigned lane)
{
    LLVMTypeRef element = lower_type(lowering, IR_POINTER);
    LLVMValueRef address =
        lane_address(lowering, 0, element, lower_integer(lowering, IR_I32, lane));
    LLVMValueRef scalar = LLVMBuildLoad2(lowering->builder, element, address, "");
    LLVMSetVolatile(scalar, true);
    return scalar;
}

LowerLaneLoop lower_begin_lanes(Lowering *lowering, LLVMValueRef mask, const LLVMValueRef *operands,
                                unsigned count, LLVMTypeRef result)
{
    LLVMBuilderRef builder = lowering->builder;
    LowerLaneLoop loop = {.header = lower_add_block(lowering), .exit = lower_add_block(lowering)};
    for (unsigned position = 0; position < count; position++)
        lower_spill(lowering, position, operands[position]);
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        lower_spill(lowering, LOWER_RESULT_SPILL, LLVMConstNull(lower_type_like(result, mask)));

    LLVMValueRef bits =
        LLVMBuildZExt(builder, lower_mask_bits(lowering, mask), lower_type(lowering, IR_I64), "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, bits, ""), loop.exit, loop.header);

    LLVMPositionBuilderAtEnd(builder, loop.header);
    loop.remaining = LLVMBuildPhi(builder, LLVMTypeOf(bits), "");
    LLVMAddIncoming(loop.remaining, &bits, &before, 1);
    loop.lane = lower_lowest_bit(lowering, loop.remaining);
    for (unsigned position = 0; position < count; position++) {
        LLVMTypeRef element = lower_element_type(operands[position]);
        loop.scalars[position] = LLVMBuildLoad2(
            builder, element, lane_address(lowering, position, element, loop.lane), "");
    }
    return loop;
}

LLVMValueRef lower_end_lanes(Lowering *lowering, const LowerLaneLoop *loop, LLVMValueRef result)
{
    LLVMBuilderRef builder = lowering->builder;
    if (result)
        LLVMBuildStore(builder, result,
                       lane_address(lowering, LOWER_RESULT_SPILL, LLVMTypeOf(result), loop->lane));

    LLVMValueRef below =
        LLVMBuildAdd(builder, loop->remaining, lower_integer(lowering, IR_I64, -1), "");
    LLVMValueRef rest = LLVMBuildAnd(builder, loop->remaining, below, "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(builder);
    LLVMAddIncoming(loop->remaining, &rest, &latch, 1);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, rest, ""), loop->exit, loop->header);

    LLVMPositionBuilderAtEnd(builder, loop->exit);
    if (!result)
        return NULL;
    LLVMValueRef memory = lowering->frame.spills[LOWER_RESULT_SPILL];
    LLVMValueRef results = LLVMBuildLoad2(
        builder, LLVMVectorType(LLVMTypeOf(result), lowering->frame.source->lanes), memory, "");
    LLVMSetAlignment(results, LLVMGetAlignment(memory));
    return results;
}
