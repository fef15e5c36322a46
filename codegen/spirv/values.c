/* The ids of values. Parameters are read in a function's prologue, when first needed. */
#include "codegen/spirv/emitter.h"

static uint32_t load_field(SpirvWriter *writer, uint32_t pointer, int64_t offset_bytes, IrType type)
{
    uint32_t field =
        spirv_advance(writer, IR_POINTER, pointer, spirv_constant(writer, IR_I64, offset_bytes));
    return SPIRV_VALUE(writer, SpvOpLoad, spirv_type(writer, type),
                       spirv_pointer_to(writer, IR_POINTER, field, type),
                       SpvMemoryAccessAlignedMask, ir_type_info[type].size_bytes);
}

static uint32_t read_parameter(SpirvEmitter *emitter, uint32_t index)
{
    SpirvWriter *writer = emitter->writer;
    const IrParameter *parameter = &emitter->module->parameters.items[index];
    bool is_scalar = parameter->kind == IR_PARAMETER_SCALAR;
    SpirvWords *code = writer->code;
    writer->code = &emitter->prologue;
    uint32_t read = load_field(writer, emitter->context[SPIRV_BLOCK], (int64_t)index * 8,
                               is_scalar ? parameter->type : IR_I64);
    if (!is_scalar)
        read = spirv_advance(writer, IR_POINTER, emitter->buffers[index], read);
    writer->code = code;
    return read;
}

/* Mixes in the fault record's padding, which is always zero, though no driver can know that. */
uint32_t spirv_disguise(SpirvEmitter *emitter, IrRef ref)
{
    SpirvWriter *writer = emitter->writer;
    IrType type = ir_type_of(emitter->function, ref);
    uint32_t integer = spirv_type(writer, ir_bits_type(type));
    SpirvWords *code = writer->code;
    writer->code = &emitter->prologue;
    uint32_t zero = load_field(writer, emitter->context[SPIRV_RECORD],
                               offsetof(IrFaultRecord, padding), IR_I32);
    if (type == IR_F64)
        zero = SPIRV_VALUE(writer, SpvOpUConvert, integer, zero);
    writer->code = code;
    uint32_t bits = SPIRV_VALUE(writer, SpvOpBitcast, integer, emitter->values[ref]);
    bits = SPIRV_VALUE(writer, SpvOpBitwiseXor, integer, bits, zero);
    return SPIRV_VALUE(writer, SpvOpBitcast, spirv_type(writer, type), bits);
}

uint32_t spirv_id_of(SpirvEmitter *emitter, IrRef ref)
{
    const IrValue *value = ir_value(emitter->function, ref);
    uint32_t *id = &emitter->values[ref];
    if (*id)
        return *id;
    if (value->op == IR_CONSTANT)
        *id = spirv_constant(emitter->writer, value->type, value->immediate);
    else if (value->op == IR_PARAMETER)
        *id = read_parameter(emitter, (uint32_t)value->immediate);
    else if (value->op == IR_ARGUMENT)
        *id = emitter->arguments[value->immediate];
    else
        *id = value->type == IR_I64 ? emitter->context[SPIRV_ITERATION] : emitter->narrow_iteration;
    return *id;
}

uint32_t spirv_operand(SpirvEmitter *emitter, IrRef ref, uint32_t position)
{
    return spirv_id_of(emitter, ir_operand(emitter->function, ref, position));
}

/* The iteration is taken from before it was narrowed, so that drivers see it cannot wrap. */
uint32_t spirv_wide_operand(SpirvEmitter *emitter, IrRef ref, uint32_t position)
{
    SpirvWriter *writer = emitter->writer;
    IrRef operand = ir_operand(emitter->function, ref, position);
    const IrValue *value = ir_value(emitter->function, operand);
    if (value->op == IR_ITERATION)
        return emitter->context[SPIRV_ITERATION];
    uint32_t id = spirv_id_of(emitter, operand);
    return value->type == IR_I64
               ? id
               : SPIRV_VALUE(writer, SpvOpSConvert, spirv_type(writer, IR_I64), id);
}
