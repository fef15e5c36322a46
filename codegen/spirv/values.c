/* The ids of values. Parameters are read in a function's prologue, when first needed. */
#include "codegen/spirv/emitter.h"

static uint32_t read_parameter(SpirvEmitter *emitter, uint32_t index)
{
    SpirvWriter *writer = emitter->writer;
    const IrParameter *parameter = &emitter->module->parameters.items[index];
    bool is_scalar = parameter->kind == IR_PARAMETER_SCALAR;
    IrType type = is_scalar ? parameter->type : IR_I64;
    SpirvWords *code = writer->code;
    writer->code = &emitter->prologue;
    uint32_t entry = spirv_advance(writer, IR_POINTER, emitter->context[SPIRV_BLOCK],
                                   spirv_constant(writer, IR_I64, (int64_t)index * 8));
    uint32_t read = SPIRV_VALUE(writer, SpvOpLoad, spirv_type(writer, type),
                                spirv_pointer_to(writer, IR_POINTER, entry, type),
                                SpvMemoryAccessAlignedMask, ir_type_info[type].size_bytes);
    if (!is_scalar)
        read = spirv_advance(writer, IR_POINTER, emitter->buffers[index], read);
    writer->code = code;
    return read;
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
