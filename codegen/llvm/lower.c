/* Functions, blocks, phis and calls. */
#include "codegen/llvm/lower.h"

#include "ir/analysis/cfg.h"
#include "ir/group/group.h"
#include "ir/simd/extremes.h"
#include "ir/vectors.h"

static IrType parameter_type(const Lowering *lowering, uint32_t index)
{
    const IrParameter *parameter = &lowering->source->parameters.items[index];
    return parameter->kind == IR_PARAMETER_SCALAR ? parameter->type : IR_POINTER;
}

static uint32_t first_argument(const Lowering *lowering)
{
    return LOWER_FIRST_PARAMETER + lowering->source->parameters.count;
}

LLVMTypeRef lower_word_type(const Lowering *lowering, uint32_t parameter)
{
    bool is_address = parameter_type(lowering, parameter) == IR_POINTER;
    return lower_type(lowering, is_address ? IR_POINTER : IR_I64);
}

static LLVMTypeRef bits_type(const Lowering *lowering, IrType type)
{
    return lower_type(lowering, ir_bits_type(type));
}

LLVMValueRef lower_parameter(Lowering *lowering, uint32_t parameter, LLVMValueRef word)
{
    IrType type = parameter_type(lowering, parameter);
    if (type == IR_POINTER)
        return word;
    LLVMValueRef bits = LLVMBuildTrunc(lowering->builder, word, bits_type(lowering, type), "");
    return LLVMBuildBitCast(lowering->builder, bits, lower_type(lowering, type), "");
}

static LLVMValueRef lower_constant(const Lowering *lowering, const IrValue *value)
{
    LLVMTypeRef type = lower_type(lowering, value->type);
    if (ir_is_pointer(value->type))
        return LLVMConstNull(type);
    if (!ir_is_float(value->type))
        return lower_integer(lowering, value->type, value->immediate);
    LLVMValueRef bits = lower_integer(lowering, IR_I64, value->immediate);
    return LLVMConstBitCast(LLVMConstTruncOrBitCast(bits, bits_type(lowering, value->type)), type);
}

static LLVMValueRef lowered(Lowering *lowering, IrRef operand)
{
    const LowerFrame *frame = &lowering->frame;
    const IrValue *value = ir_value(frame->source, operand);
    switch (value->op) {
    case IR_CONSTANT:
        return lower_constant(lowering, value);
    case IR_PARAMETER:
        return LLVMGetParam(frame->function, LOWER_FIRST_PARAMETER + value->immediate);
    case IR_ARGUMENT:
        return LLVMGetParam(frame->function, first_argument(lowering) + value->immediate);
    case IR_ITERATION:
        return LLVMGetParam(frame->function, LOWER_ITERATION);
    case IR_LANE:
        return lower_lane_numbers(lowering);
    default:
        return frame->values[operand];
    }
}

LLVMValueRef lower_operand(Lowering *lowering, IrRef ref, uint32_t position)
{
    return lowered(lowering, ir_operand(lowering->frame.source, ref, position));
}

LLVMValueRef lower_vector_operand(Lowering *lowering, IrRef ref, uint32_t position)
{
    uint32_t lanes = lowering->frame.source->lanes;
    return lower_splat(lowering, lower_operand(lowering, ref, position), lanes > 1 ? lanes : 0);
}

LLVMValueRef lower_call(Lowering *lowering, uint32_t index, LLVMValueRef *arguments)
{
    LLVMValueRef callee = lowering->functions[index];
    return LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          LLVMCountParams(callee), "");
}

/* Marks the truncation as lossless, so that LLVM indexes by the wide counter directly. */
static LLVMValueRef narrow_iteration(Lowering *lowering, LLVMValueRef wide)
{
    LLVMValueRef narrow = LLVMBuildTrunc(lowering->builder, wide,
                                         lower_type(lowering, lowering->source->index_type), "");
    if (LLVMIsATruncInst(narrow))
        LLVMSetNSW(narrow, true);
    return narrow;
}

/* Lowers a CALL, or an ITERATE, whose first operand is the callee's iteration. */
static LLVMValueRef lower_inner_call(Lowering *lowering, IrRef ref)
{
    const IrValue *value = ir_value(lowering->frame.source, ref);
    uint32_t count = first_argument(lowering);
    LLVMValueRef *arguments =
        ARENA_NEW(lowering->arena, LLVMValueRef, count + value->operand_count);
    for (uint32_t index = 0; index < count; index++)
        arguments[index] = LLVMGetParam(lowering->frame.function, index);
    uint32_t position = 0;
    if (value->op == IR_ITERATE)
        arguments[LOWER_ITERATION] =
            narrow_iteration(lowering, lower_operand(lowering, ref, position++));
    while (position < value->operand_count)
        arguments[count++] = lower_operand(lowering, ref, position++);

    LLVMValueRef call = lower_call(lowering, value->immediate, arguments);
    if (value->op == IR_ITERATE)
        return LLVMBuildExtractValue(lowering->builder, call, 1, "");
    lower_leave_unless(lowering, LLVMBuildExtractValue(lowering->builder, call, 0, ""));
    return call;
}

static LLVMValueRef lower_phi(Lowering *lowering, IrRef ref)
{
    const LowerFrame *frame = &lowering->frame;
    LLVMTypeRef type = lower_type(lowering, ir_type_of(frame->source, ref));
    return LLVMBuildPhi(lowering->builder,
                        frame->vectors[ref] ? LLVMVectorType(type, frame->source->lanes) : type,
                        "");
}

static LLVMValueRef lower_return(Lowering *lowering, IrRef ref)
{
    uint32_t count = ir_value(lowering->frame.source, ref)->operand_count;
    LLVMValueRef *fields = ARENA_NEW(lowering->arena, LLVMValueRef, 1 + count);
    fields[0] = lower_integer(lowering, IR_BOOL, true);
    for (uint32_t position = 0; position < count; position++)
        fields[1 + position] = lower_operand(lowering, ref, position);
    return LLVMBuildAggregateRet(lowering->builder, fields, 1 + count);
}

/* To compare or subtract vectors of pointers, LLVM 22 rewrites the addresses that they come from,
 * and puts a vector in place of a scalar one. So it must not see where they come from. */
static LLVMValueRef hide_origin(Lowering *lowering, LLVMValueRef pointers)
{
    LLVMValueRef memory = lower_spill(lowering, 0, pointers);
    LLVMValueRef hidden = LLVMBuildLoad2(lowering->builder, LLVMTypeOf(pointers), memory, "");
    LLVMSetAlignment(hidden, LLVMGetAlignment(memory));
    LLVMSetVolatile(hidden, true);
    return hidden;
}

/* Where some operands are vectors, the others stand for the same value in every lane. */
static LLVMValueRef lower_elementwise(Lowering *lowering, IrRef ref)
{
    const IrValue *value = ir_value(lowering->frame.source, ref);
    LLVMValueRef operands[3] = {0};
    unsigned lanes = 0;
    for (uint32_t position = 0; position < value->operand_count; position++) {
        operands[position] = lower_operand(lowering, ref, position);
        lanes = lanes ? lanes : lower_lanes_of(operands[position]);
    }
    for (uint32_t position = 0; position < value->operand_count; position++)
        operands[position] = lower_splat(lowering, operands[position], lanes);
    bool may_be_compared = ir_is_comparison(value->op) ||
                           (value->op == IR_ADDRESS && value->immediate != IR_ADDRESS_ALONE);
    if (lanes && may_be_compared && ir_is_pointer(ir_operand_type(lowering->frame.source, ref, 0)))
        operands[0] = hide_origin(lowering, operands[0]);
    return lower_arithmetic(lowering, value, operands);
}

/* In scalar code for the CPU, LLVM can vectorise a running extreme. */
static LLVMValueRef lower_select(Lowering *lowering, IrRef ref)
{
    const IrFunction *source = lowering->frame.source;
    bool may_regroup = lowering->options->fast_math && source->lanes == 1;
    IrExtreme extreme = may_regroup ? ir_find_extreme(source, ref) : (IrExtreme){0};
    if (!extreme.phi)
        return lower_elementwise(lowering, ref);
    LLVMValueRef operands[] = {lowered(lowering, extreme.phi), lowered(lowering, extreme.other)};
    LLVMValueRef result = lower_simple_intrinsic(
        lowering, extreme.is_greatest ? "llvm.maximum" : "llvm.minimum", operands, 2);
    LLVMSetFastMathFlags(result, LLVMFastMathNoSignedZeros);
    return result;
}

static LLVMValueRef lower_value(Lowering *lowering, IrRef ref)
{
    const LowerFrame *frame = &lowering->frame;
    const IrValue *value = ir_value(frame->source, ref);
    const IrBlockRef *successors = ir_block(frame->source, value->block)->successors;
    LLVMBuilderRef builder = lowering->builder;

    switch (value->op) {
    case IR_PHI:
        return lower_phi(lowering, ref);
    case IR_SELECT:
        return lower_select(lowering, ref);
    case IR_FENCE:
        return lower_memory(lowering, ref);
    case IR_CHECK:
        lower_check(lowering, ref);
        return NULL;
    case IR_FAULT:
    case IR_REPORT:
        lower_fault(lowering, ref);
        return NULL;
    case IR_CHECK_LANES:
        lower_check_lanes(lowering, ref);
        return NULL;
    case IR_LOAD_LANES:
    case IR_STORE_LANES:
    case IR_GATHER:
    case IR_SCATTER:
    case IR_ATOMIC_LANES:
    case IR_ACCUMULATE:
        return lower_lanes(lowering, ref);
    case IR_SAVE:
        lower_save(lowering, ref);
        return NULL;
    case IR_LOAD_TILE:
        lower_load_tile(lowering, ref);
        return NULL;
    case IR_STORE_TILE:
        lower_store_tile(lowering, ref);
        return NULL;

    case IR_CALL:
    case IR_ITERATE:
        return lower_inner_call(lowering, ref);
    case IR_RESULT:
        return LLVMBuildExtractValue(builder, lower_operand(lowering, ref, 0), 1 + value->immediate,
                                     "");
    case IR_JUMP:
        return LLVMBuildBr(builder, frame->starts[successors[0]]);
    case IR_BRANCH:
        return LLVMBuildCondBr(builder, lower_operand(lowering, ref, 0),
                               frame->starts[successors[0]], frame->starts[successors[1]]);
    case IR_RETURN:
        return lower_return(lowering, ref);
    default:
        if (ir_op_has(value->op, IR_GROUP_OP))
            return lowering->target->group(lowering, ref);
        return ir_op_has(value->op, IR_MEMORY_OP) ? lower_memory(lowering, ref)
                                                  : lower_elementwise(lowering, ref);
    }
}

static void fill_phis(Lowering *lowering, IrBlockRef block)
{
    const LowerFrame *frame = &lowering->frame;
    const IrBlockList *predecessors = &ir_block(frame->source, block)->predecessors;
    for (uint32_t position = 0; position < predecessors->count; position++) {
        LLVMBasicBlockRef from = frame->ends[predecessors->items[position]];
        if (!from)
            continue;
        LLVMPositionBuilderBefore(lowering->builder, LLVMGetBasicBlockTerminator(from));
        IR_EACH_PHI (frame->source, block, ref) {
            LLVMValueRef incoming = lower_splat(lowering, lower_operand(lowering, ref, position),
                                                lower_lanes_of(frame->values[ref]));
            LLVMAddIncoming(frame->values[ref], &incoming, &from, 1);
        }
    }
}

static void lower_block(Lowering *lowering, IrBlockRef block)
{
    const LowerFrame *frame = &lowering->frame;
    LLVMPositionBuilderAtEnd(lowering->builder, frame->starts[block]);
    IR_EACH_VALUE (frame->source, block, ref) {
        if (ir_value(frame->source, ref)->op == IR_BRANCH && lower_switch(lowering, block))
            return;
        frame->values[ref] = lower_value(lowering, ref);
    }
    frame->ends[block] = LLVMGetInsertBlock(lowering->builder);
}

static void define_function(Lowering *lowering, uint32_t index)
{
    const IrFunction *source = lowering->source->functions.items[index];
    LowerFrame *frame = &lowering->frame;
    *frame = (LowerFrame){
        .source = source,
        .function = lowering->functions[index],
        .values = ARENA_NEW(lowering->arena, LLVMValueRef, source->values.count),
        .vectors = ir_find_vectors(source, lowering->arena),
        .starts = ARENA_NEW(lowering->arena, LLVMBasicBlockRef, source->blocks.count),
        .ends = ARENA_NEW(lowering->arena, LLVMBasicBlockRef, source->blocks.count),
    };

    lowering->values[index] = frame->values;
    IrCfg cfg = ir_cfg(source, lowering->arena);
    for (uint32_t position = 0; position < cfg.count; position++)
        frame->starts[cfg.order[position]] = lower_add_block(lowering);
    for (uint32_t position = 0; position < cfg.count; position++)
        if (!frame->ends[cfg.order[position]])
            lower_block(lowering, cfg.order[position]);
    for (uint32_t position = 0; position < cfg.count; position++)
        fill_phis(lowering, cfg.order[position]);
}

static LLVMTypeRef function_type(const Lowering *lowering, const IrFunction *source)
{
    uint32_t shared = first_argument(lowering);
    uint32_t count = shared + source->arguments.count;
    LLVMTypeRef *arguments = ARENA_NEW(lowering->arena, LLVMTypeRef, count);
    arguments[LOWER_ITERATION] = lower_type(lowering, lowering->source->index_type);
    arguments[LOWER_FAULT_RECORD] = lower_type(lowering, IR_POINTER);
    for (uint32_t index = 0; index < lowering->source->parameters.count; index++)
        arguments[LOWER_FIRST_PARAMETER + index] =
            lower_type(lowering, parameter_type(lowering, index));
    for (uint32_t index = 0; index < source->arguments.count; index++)
        arguments[shared + index] = lower_type(lowering, source->arguments.items[index]);

    LLVMTypeRef *fields = ARENA_NEW(lowering->arena, LLVMTypeRef, 1 + source->results.count);
    fields[0] = lower_type(lowering, IR_BOOL);
    for (uint32_t index = 0; index < source->results.count; index++)
        fields[1 + index] = lower_type(lowering, source->results.items[index]);
    LLVMTypeRef result =
        LLVMStructTypeInContext(lowering->context, fields, 1 + source->results.count, false);
    return LLVMFunctionType(result, arguments, count, false);
}

/* Marks the kernel's pointers noalias. A helper's cannot be, as its arguments may alias them. */
static void separate_parameters(const Lowering *lowering, LLVMValueRef kernel)
{
    for (uint32_t index = 0; index < lowering->source->parameters.count; index++)
        if (parameter_type(lowering, index) == IR_POINTER)
            lower_attribute(lowering, kernel, 1 + LOWER_FIRST_PARAMETER + index, "noalias", 0);
}

static LLVMValueRef declare_function(const Lowering *lowering, uint32_t index)
{
    LLVMTypeRef type = function_type(lowering, lowering->source->functions.items[index]);
    const char *name = arena_format(lowering->arena, "cilgpu_function%u", index);
    LLVMValueRef function = LLVMAddFunction(lowering->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    lower_attribute(lowering, function, LLVMAttributeFunctionIndex, "nounwind", 0);
    if (index == 0 || lowering->source->functions.items[index]->lanes)
        lower_attribute(lowering, function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    if (index == 0 && lowering->options->distinct && !codegen_shares_writes(lowering->source))
        separate_parameters(lowering, function);
    return function;
}

void lower_functions(Lowering *lowering)
{
    uint32_t count = lowering->source->functions.count;
    lowering->provenance = ir_provenance(lowering->source, lowering->arena);
    lowering->functions = ARENA_NEW(lowering->arena, LLVMValueRef, count);
    lowering->values = ARENA_NEW(lowering->arena, LLVMValueRef *, count);
    /* LLVM inlines in this order, and noalias reaches only what is already in the kernel. */
    for (uint32_t index = count; index--;)
        lowering->functions[index] = declare_function(lowering, index);
    for (uint32_t index = 0; index < count; index++)
        define_function(lowering, index);
}
