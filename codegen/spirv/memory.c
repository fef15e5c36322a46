/* Addresses and what is done through them. */
#include "codegen/spirv/emitter.h"

static const SpvOp atomic_instructions[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
    [IR_ATOMIC_SMIN] = SpvOpAtomicSMin,
    [IR_ATOMIC_SMAX] = SpvOpAtomicSMax,
    [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,
    [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,
    [IR_ATOMIC_AND] = SpvOpAtomicAnd,
    [IR_ATOMIC_OR] = SpvOpAtomicOr,
    [IR_ATOMIC_XOR] = SpvOpAtomicXor,
    [IR_ATOMIC_EXCHANGE] = SpvOpAtomicExchange,
};

static uint32_t slot_type(SpirvWriter *writer, int64_t size_bytes)
{
    uint32_t length = spirv_constant(writer, IR_I32, size_bytes ? (size_bytes + 7) / 8 : 1);
    return spirv_global(writer, SpvOpTypeArray, 0, SPIRV_LIST(spirv_type(writer, IR_I64), length));
}

/* Intel's CPU runtime runs work-items in a loop. Unless it sees a variable's life start there, it
 * takes a fill with equal bytes to be needed only once, and the items' own copies never get it. */
static uint32_t slot(SpirvEmitter *emitter, int64_t size_bytes)
{
    SpirvWriter *writer = emitter->writer;
    uint32_t type = spirv_pointer_type(writer, IR_PRIVATE, slot_type(writer, size_bytes));
    uint32_t variable = spirv_new_id(writer);
    spirv_put(writer, &emitter->variables, SpvOpVariable,
              SPIRV_LIST(type, variable, SpvStorageClassFunction));
    SPIRV_DECORATE(writer, variable, SpvDecorationAlignment, IR_SLOT_ALIGNMENT);
    SPIRV_DO(writer, SpvOpLifetimeStart, variable, 0);
    return SPIRV_VALUE(writer, SpvOpBitcast, spirv_type(writer, IR_PRIVATE), variable);
}

static void clear(SpirvEmitter *emitter, IrRef cleared)
{
    SpirvWriter *writer = emitter->writer;
    uint32_t type = slot_type(writer, ir_value(emitter->function, cleared)->immediate);
    uint32_t whole = SPIRV_VALUE(writer, SpvOpBitcast, spirv_pointer_type(writer, IR_PRIVATE, type),
                                 spirv_id_of(emitter, cleared));
    SPIRV_DO(writer, SpvOpStore, whole, spirv_null(writer, type));
}

static uint32_t element(SpirvEmitter *emitter, IrRef ref, IrType space, int64_t stride_bytes)
{
    SpirvWriter *writer = emitter->writer;
    uint32_t bytes = SPIRV_VALUE(writer, SpvOpIMul, spirv_type(writer, IR_I64),
                                 spirv_wide_operand(emitter, ref, 1),
                                 spirv_constant(writer, IR_I64, stride_bytes));
    return spirv_advance(writer, space, spirv_operand(emitter, ref, 0), bytes);
}

static uint32_t alignment_of(IrType type, int64_t alignment)
{
    uint32_t size_bytes = ir_type_info[type].size_bytes;
    return alignment < size_bytes ? (uint32_t)alignment : size_bytes;
}

static uint32_t load(SpirvWriter *writer, IrType space, uint32_t pointer, IrType type,
                     int64_t alignment)
{
    return SPIRV_VALUE(writer, SpvOpLoad, spirv_type(writer, type),
                       spirv_pointer_to(writer, space, pointer, type), SpvMemoryAccessAlignedMask,
                       alignment_of(type, alignment));
}

static void store(SpirvEmitter *emitter, IrRef ref, IrType space)
{
    const IrFunction *function = emitter->function;
    IrType type = ir_operand_type(function, ref, 1);
    uint32_t target =
        spirv_pointer_to(emitter->writer, space, spirv_operand(emitter, ref, 0), type);
    SPIRV_DO(emitter->writer, SpvOpStore, target, spirv_operand(emitter, ref, 1),
             SpvMemoryAccessAlignedMask, alignment_of(type, ir_value(function, ref)->immediate));
}

/* The pointer, scope and ordering that every atomic instruction starts with. */
static void start_atomic(SpirvWriter *writer, IrType space, IrType type, uint32_t pointer,
                         uint32_t *operands)
{
    if (type == IR_I64)
        spirv_require(writer, SpvCapabilityInt64Atomics);
    operands[0] = spirv_pointer_to(writer, space, pointer, type);
    operands[1] =
        spirv_constant(writer, IR_I32, space == IR_SHARED ? SpvScopeWorkgroup : SpvScopeDevice);
    operands[2] = spirv_constant(writer, IR_I32, SpvMemorySemanticsMaskNone);
}

uint32_t spirv_compare_exchange(SpirvWriter *writer, IrType space, IrType type, uint32_t pointer,
                                uint32_t expected, uint32_t desired)
{
    uint32_t operands[6] = {[4] = desired, [5] = expected};
    start_atomic(writer, space, type, pointer, operands);
    operands[3] = operands[2];
    return spirv_value(writer, SpvOpAtomicCompareExchange, spirv_type(writer, type), 6, operands);
}

static uint32_t atomic(SpirvEmitter *emitter, IrRef ref, IrType space)
{
    SpirvWriter *writer = emitter->writer;
    const IrValue *value = ir_value(emitter->function, ref);
    uint32_t type = spirv_type(writer, value->type);
    uint32_t pointer = spirv_operand(emitter, ref, 0);
    uint32_t operands[4] = {[3] = spirv_operand(emitter, ref, 1)};
    if (value->immediate == IR_ATOMIC_FADD) {
        SpirvRoutine single = space == IR_SHARED ? SPIRV_ADD_SHARED_F32 : SPIRV_ADD_F32;
        uint32_t add = spirv_routine(emitter, single + (value->type == IR_F64));
        return SPIRV_VALUE(writer, SpvOpFunctionCall, type, add, pointer, operands[3]);
    }
    start_atomic(writer, space, value->type, pointer, operands);
    return spirv_value(writer, atomic_instructions[value->immediate], type, 4, operands);
}

uint32_t spirv_memory(SpirvEmitter *emitter, IrRef ref)
{
    SpirvWriter *writer = emitter->writer;
    const IrValue *value = ir_value(emitter->function, ref);
    if (value->op == IR_SLOT)
        return slot(emitter, value->immediate);
    IrRef pointer = ir_operand(emitter->function, ref, 0);
    IrType space = ir_type_of(emitter->function, pointer);
    uint32_t size_bytes = ir_type_info[value->type].size_bytes;
    switch (value->op) {
    case IR_OFFSET:
        return spirv_advance(writer, space, spirv_id_of(emitter, pointer),
                             spirv_constant(writer, IR_I64, value->immediate));
    case IR_ELEMENT:
        return element(emitter, ref, space, value->immediate);
    case IR_LOOKUP:
        return load(writer, space, element(emitter, ref, space, size_bytes), value->type,
                    size_bytes);
    case IR_LOAD:
        return load(writer, space, spirv_id_of(emitter, pointer), value->type, value->immediate);
    case IR_STORE:
        store(emitter, ref, space);
        return 0;
    case IR_CLEAR:
        clear(emitter, pointer);
        return 0;
    case IR_ATOMIC:
        return atomic(emitter, ref, space);
    default: {
        uint32_t address = spirv_id_of(emitter, pointer);
        uint32_t expected = spirv_operand(emitter, ref, 1);
        return spirv_compare_exchange(writer, space, value->type, address, expected,
                                      spirv_operand(emitter, ref, 2));
    }
    }
}
