/* Memory operations on several lanes. None assumes any alignment. */
#include "codegen/llvm/lower.h"

#include "ir/vectors.h"

static bool is_constant(LLVMValueRef mask, bool holds)
{
    return LLVMIsConstant(mask) &&
           mask == (holds ? LLVMConstAllOnes(LLVMTypeOf(mask)) : LLVMConstNull(LLVMTypeOf(mask)));
}

static unsigned fields_per_lane(IrInterleave layout)
{
    return layout.stride < 0 ? 1 : layout.stride;
}

/* The lane whose record is the given one in memory, and the reverse. */
static unsigned lane_at(const Lowering *lowering, IrInterleave layout, unsigned record)
{
    return layout.stride < 0 ? lowering->frame.source->lanes - 1 - record : record;
}

LLVMValueRef lower_lowest_record(Lowering *lowering, IrRef ref, IrInterleave layout,
                                 uint32_t field_bytes)
{
    int64_t below = lane_at(lowering, layout, 0);
    return lower_offset(lowering, lower_operand(lowering, ref, 0), -below * field_bytes);
}

LLVMValueRef lower_field_mask(Lowering *lowering, LLVMValueRef mask, IrInterleave layout)
{
    unsigned lanes = lowering->frame.source->lanes, width = fields_per_lane(layout);
    unsigned order[IR_SIMD_LANE_LIMIT * IR_RECORD_FIELD_LIMIT];
    for (unsigned index = 0; index < lanes * width; index++)
        order[index] =
            layout.fields >> index % width & 1 ? lane_at(lowering, layout, index / width) : lanes;
    return lower_shuffle(lowering, mask, LLVMConstNull(LLVMTypeOf(mask)), order, lanes * width);
}

/* Frozen, or LLVM 22 merges it into a later select on the same mask, even past a store. */
static LLVMValueRef masked_load(Lowering *lowering, const char *intrinsic, LLVMTypeRef element,
                                LLVMValueRef address, LLVMValueRef mask)
{
    LLVMTypeRef overloads[] = {lower_type_like(element, mask), LLVMTypeOf(address)};
    LLVMValueRef arguments[] = {address, mask, LLVMConstNull(overloads[0])};
    LLVMValueRef loaded = lower_intrinsic(lowering, intrinsic, overloads, 2, arguments, 3);
    return is_constant(mask, true) ? loaded : LLVMBuildFreeze(lowering->builder, loaded, "");
}

static LLVMValueRef masked_store(Lowering *lowering, const char *intrinsic, LLVMValueRef vector,
                                 LLVMValueRef address, LLVMValueRef mask)
{
    LLVMTypeRef overloads[] = {LLVMTypeOf(vector), LLVMTypeOf(address)};
    return lower_intrinsic(lowering, intrinsic, overloads, 2,
                           (LLVMValueRef[]){vector, address, mask}, 3);
}

/* Loads a vector of `element`, or stores `stored`. */
static LLVMValueRef move_under_mask(Lowering *lowering, LLVMTypeRef element, LLVMValueRef stored,
                                    LLVMValueRef address, LLVMValueRef mask)
{
    return stored ? masked_store(lowering, "llvm.masked.store", stored, address, mask)
                  : masked_load(lowering, "llvm.masked.load", element, address, mask);
}

/* Where masks are not cheap, a masked access streams through memory several times as slowly as a
 * plain one. A condition on the index mostly holds in all lanes, which then go the plain way. */
static LLVMValueRef move_lanes(Lowering *lowering, LLVMTypeRef element, LLVMValueRef stored,
                               LLVMValueRef address, LLVMValueRef mask)
{
    bool is_interleaved = lower_lanes_of(mask) > lowering->frame.source->lanes;
    if (lowering->target->machine->has_masks || LLVMIsConstant(mask) || is_interleaved)
        return move_under_mask(lowering, element, stored, address, mask);
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef arms[] = {lower_add_block(lowering), lower_add_block(lowering)};
    LLVMBasicBlockRef rest = lower_add_block(lowering);
    LLVMValueRef masks[] = {mask, LLVMConstAllOnes(LLVMTypeOf(mask))}, results[2];
    LLVMBuildCondBr(builder, lower_any(lowering, LLVMBuildNot(builder, mask, "")), arms[0],
                    arms[1]);
    for (unsigned arm = 0; arm < 2; arm++) {
        LLVMPositionBuilderAtEnd(builder, arms[arm]);
        results[arm] = move_under_mask(lowering, element, stored, address, masks[arm]);
        LLVMBuildBr(builder, rest);
    }
    LLVMPositionBuilderAtEnd(builder, rest);
    if (stored)
        return NULL;
    LLVMValueRef loaded = LLVMBuildPhi(builder, LLVMTypeOf(results[0]), "");
    LLVMAddIncoming(loaded, results, arms, 2);
    return loaded;
}

/* With every lane active, the fields between those that are wanted may be read too, but not those
 * after the very last: so the second half is read from that much earlier. */
static LLVMValueRef load_in_halves(Lowering *lowering, IrRef ref, IrInterleave layout, unsigned gap)
{
    IrType type = ir_type_of(lowering->frame.source, ref);
    unsigned lanes = lowering->frame.source->lanes, half = lanes / 2 * layout.stride;
    LLVMTypeRef vector = LLVMVectorType(lower_type(lowering, type), half);
    LLVMValueRef first = lower_operand(lowering, ref, 0);
    LLVMValueRef second =
        lower_offset(lowering, first, (int64_t)(half - gap) * ir_type_info[type].size_bytes);
    unsigned order[IR_SIMD_LANE_LIMIT];
    for (unsigned lane = 0; lane < lanes; lane++)
        order[lane] = lane * layout.stride + layout.field + (lane < lanes / 2 ? 0 : gap);
    LLVMValueRef low = lower_unaligned(LLVMBuildLoad2(lowering->builder, vector, first, ""));
    LLVMValueRef high = lower_unaligned(LLVMBuildLoad2(lowering->builder, vector, second, ""));
    return lower_shuffle(lowering, low, high, order, lanes);
}

/* Each field's load reads the whole records; LLVM merges the equal loads. */
static LLVMValueRef load_lanes(Lowering *lowering, IrRef ref)
{
    const IrValue *value = ir_value(lowering->frame.source, ref);
    IrInterleave layout = ir_unpack_interleave(value->immediate);
    unsigned lanes = lowering->frame.source->lanes, width = fields_per_lane(layout);
    unsigned extent = 32 - __builtin_clz(layout.fields);
    if (extent < width && is_constant(lower_operand(lowering, ref, 1), true))
        return load_in_halves(lowering, ref, layout, width - extent);

    layout.fields = (1U << extent) - 1;
    LLVMValueRef address =
        lower_lowest_record(lowering, ref, layout, ir_type_info[value->type].size_bytes);
    LLVMValueRef all =
        move_lanes(lowering, lower_type(lowering, value->type), NULL, address,
                   lower_field_mask(lowering, lower_vector_operand(lowering, ref, 1), layout));
    unsigned order[IR_SIMD_LANE_LIMIT];
    for (unsigned lane = 0; lane < lanes; lane++)
        order[lane] = lane_at(lowering, layout, lane) * width + layout.field;
    return lower_shuffle(lowering, all, NULL, order, lanes);
}

/* The fields of a store, in the order that memory has them. */
static LLVMValueRef interleave(Lowering *lowering, IrRef ref, IrInterleave layout)
{
    unsigned lanes = lowering->frame.source->lanes, width = fields_per_lane(layout), count = 1;
    while (count < width)
        count *= 2;
    LLVMValueRef fields[IR_RECORD_FIELD_LIMIT] = {
        lower_vector_operand(lowering, ref, IR_STORE_LANES_FIELDS)};
    LLVMTypeRef type = LLVMTypeOf(fields[0]);
    for (unsigned field = 1, position = IR_STORE_LANES_FIELDS + 1; field < count; field++)
        fields[field] =
            layout.fields >> field & 1
                ? LLVMBuildBitCast(lowering->builder,
                                   lower_vector_operand(lowering, ref, position++), type, "")
                : LLVMGetPoison(type);

    unsigned order[IR_SIMD_LANE_LIMIT * IR_RECORD_FIELD_LIMIT];
    for (unsigned index = 0; index < lanes * width; index++)
        order[index] = index % width * lanes + lane_at(lowering, layout, index / width);
    return lower_shuffle(lowering, lower_concatenate(lowering, fields, count), NULL, order,
                         lanes * width);
}

/* Volatile, or LLVM merges it with the ordinary store beside it and drops the hint. */
static void stream(Lowering *lowering, LLVMValueRef vector, LLVMValueRef address)
{
    LLVMValueRef store = LLVMBuildStore(lowering->builder, vector, address);
    LLVMSetAlignment(store, lowering->target->machine->vector_bytes);
    LLVMSetVolatile(store, true);
    LLVMMetadataRef one = LLVMValueAsMetadata(lower_integer(lowering, IR_I32, 1));
    lower_tag(lowering, store, "nontemporal", &one, 1);
    lowering->streams = true;
}

static LLVMValueRef store_lanes(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    LLVMBuilderRef builder = lowering->builder;
    IrInterleave layout = ir_unpack_interleave(ir_value(source, ref)->immediate);
    IrType type = ir_operand_type(source, ref, IR_STORE_LANES_FIELDS);
    LLVMValueRef address =
        lower_lowest_record(lowering, ref, layout, ir_type_info[type].size_bytes);
    LLVMValueRef vector = interleave(lowering, ref, layout);
    LLVMValueRef mask = lower_field_mask(lowering, lower_vector_operand(lowering, ref, 1), layout);
    LLVMValueRef streams = lower_operand(lowering, ref, 2);
    if (is_constant(streams, false))
        return move_lanes(lowering, NULL, vector, address, mask);

    LLVMBasicBlockRef bypass = lower_add_block(lowering), cached = lower_add_block(lowering);
    LLVMBasicBlockRef rest = lower_add_block(lowering);
    LLVMBuildCondBr(builder, streams, bypass, cached);
    LLVMPositionBuilderAtEnd(builder, bypass);
    stream(lowering, vector, address);
    LLVMBuildBr(builder, rest);
    LLVMPositionBuilderAtEnd(builder, cached);
    masked_store(lowering, "llvm.masked.store", vector, address, mask);
    LLVMBuildBr(builder, rest);
    LLVMPositionBuilderAtEnd(builder, rest);
    return NULL;
}

static LLVMValueRef accumulate(Lowering *lowering, IrAtomic kind, LLVMValueRef pointer,
                               LLVMValueRef operand)
{
    LLVMValueRef operands[] = {LLVMBuildLoad2(lowering->builder, LLVMTypeOf(operand), pointer, ""),
                               operand};
    IrValue operation = {.op = ir_atomic_operation[kind], .operand_count = 2};
    LLVMBuildStore(lowering->builder, lower_arithmetic(lowering, &operation, operands), pointer);
    return NULL;
}

/* `scalars` are the pointer and any value. */
static LLVMValueRef access_one(Lowering *lowering, const IrValue *value,
                               const LLVMValueRef *scalars)
{
    switch (value->op) {
    case IR_GATHER:
        return lower_unaligned(
            LLVMBuildLoad2(lowering->builder, lower_type(lowering, value->type), scalars[0], ""));
    case IR_SCATTER:
        lower_unaligned(LLVMBuildStore(lowering->builder, scalars[1], scalars[0]));
        return NULL;
    case IR_ATOMIC_LANES:
        return lower_atomic(lowering, (IrAtomic)value->immediate, scalars[0], scalars[1]);
    default:
        return accumulate(lowering, (IrAtomic)value->immediate, scalars[0], scalars[1]);
    }
}

/* Without an instruction, LLVM would write a branch out for each lane: a loop compiles faster. */
static LLVMValueRef access_each(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    const IrValue *value = ir_value(source, ref);
    unsigned count = value->operand_count - 1;
    LLVMValueRef operands[2] = {0}, mask = lower_vector_operand(lowering, ref, count);
    for (unsigned position = 0; position < count; position++)
        operands[position] = lower_vector_operand(lowering, ref, position);
    if (source->lanes == 1)
        return access_one(lowering, value, operands);

    const IrSimdMachine *machine = lowering->target->machine;
    IrType type = value->op == IR_GATHER ? value->type : ir_operand_type(source, ref, 1);
    bool is_word = ir_type_info[type].size_bytes >= sizeof(int32_t);
    if (value->op == IR_GATHER && is_word && machine->has_gather)
        return masked_load(lowering, "llvm.masked.gather", lower_type(lowering, type), operands[0],
                           mask);
    if (value->op == IR_SCATTER && is_word && machine->has_scatter)
        return masked_store(lowering, "llvm.masked.scatter", operands[1], operands[0], mask);

    LowerLaneLoop loop =
        lower_begin_lanes(lowering, mask, operands, count, lower_type(lowering, value->type));
    return lower_end_lanes(lowering, &loop, access_one(lowering, value, loop.scalars));
}

LLVMValueRef lower_lanes(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    IrOp op = ir_value(source, ref)->op;
    if (op == IR_STORE_LANES)
        return store_lanes(lowering, ref);
    LLVMValueRef result =
        op == IR_LOAD_LANES ? load_lanes(lowering, ref) : access_each(lowering, ref);
    if (op == IR_LOAD_LANES || op == IR_GATHER)
        return lower_freeze(lowering, ir_operand(source, ref, 0), result);
    return result;
}
