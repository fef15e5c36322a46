#include "codegen/spirv/writer.h"

#include <string.h>

uint32_t spirv_new_id(SpirvWriter *writer)
{
    return ++writer->last_id;
}

void spirv_append(SpirvWriter *writer, SpirvWords *words, uint32_t count, const uint32_t *more)
{
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(&writer->arena, *words, more[i]);
}

static uint32_t first_word(SpvOp op, uint32_t operand_count)
{
    return ((operand_count + 1) << SpvWordCountShift) | op;
}

void spirv_put(SpirvWriter *writer, SpirvWords *words, SpvOp op, uint32_t count,
               const uint32_t *operands)
{
    LIST_PUSH(&writer->arena, *words, first_word(op, count));
    spirv_append(writer, words, count, operands);
}

void spirv_put_named(SpirvWriter *writer, SpvOp op, uint32_t before_count, const uint32_t *before,
                     const char *text, uint32_t after_count, const uint32_t *after)
{
    size_t text_bytes = strlen(text) + 1;
    uint32_t text_count = (uint32_t)(text_bytes + 3) / 4;
    uint32_t *packed = ARENA_NEW(&writer->arena, uint32_t, text_count);
    memcpy(packed, text, text_bytes);
    SpirvWords *words = &writer->sections[SPIRV_PREAMBLE];
    LIST_PUSH(&writer->arena, *words, first_word(op, before_count + text_count + after_count));
    spirv_append(writer, words, before_count, before);
    spirv_append(writer, words, text_count, packed);
    spirv_append(writer, words, after_count, after);
}

/* Without a `type`, the result is itself one. */
static uint32_t put_result(SpirvWriter *writer, SpirvWords *words, SpvOp op, uint32_t type,
                           uint32_t count, const uint32_t *operands)
{
    uint32_t id = spirv_new_id(writer);
    LIST_PUSH(&writer->arena, *words, first_word(op, count + (type ? 2 : 1)));
    spirv_append(writer, words, type != 0, &type);
    spirv_append(writer, words, 1, &id);
    spirv_append(writer, words, count, operands);
    return id;
}

uint32_t spirv_value(SpirvWriter *writer, SpvOp op, uint32_t type, uint32_t count,
                     const uint32_t *operands)
{
    return put_result(writer, writer->code, op, type, count, operands);
}

void spirv_require(SpirvWriter *writer, SpvCapability capability)
{
    SpirvWords *words = &writer->sections[SPIRV_CAPABILITIES];
    for (uint32_t i = 1; i < words->count; i += 2)
        if (words->items[i] == capability)
            return;
    spirv_put(writer, words, SpvOpCapability, SPIRV_LIST(capability));
}

uint32_t spirv_global(SpirvWriter *writer, SpvOp op, uint32_t type, uint32_t count,
                      const uint32_t *operands)
{
    uint32_t short_key[4];
    uint32_t *key = count <= 2 ? short_key : ARENA_NEW(&writer->arena, uint32_t, count + 2);
    key[0] = op;
    key[1] = type;
    for (uint32_t i = 0; i < count; i++)
        key[i + 2] = operands[i];
    uint64_t *id = arena_map_at(&writer->arena, &writer->made, key, (count + 2) * sizeof *key);
    if (!*id)
        *id = put_result(writer, &writer->sections[SPIRV_GLOBALS], op, type, count, operands);
    return (uint32_t)*id;
}

uint32_t spirv_pointer_type(SpirvWriter *writer, IrType space, uint32_t pointee)
{
    SpvStorageClass storage =
        space == IR_PRIVATE ? SpvStorageClassFunction : SpvStorageClassCrossWorkgroup;
    if (space == IR_SHARED)
        storage = SpvStorageClassWorkgroup;
    return spirv_global(writer, SpvOpTypePointer, 0, SPIRV_LIST(storage, pointee));
}

static uint32_t scalar_type(SpirvWriter *writer, IrType type)
{
    if (type == IR_VOID || type == IR_BOOL)
        return spirv_global(writer, type == IR_VOID ? SpvOpTypeVoid : SpvOpTypeBool, 0, 0, NULL);
    if (type == IR_I16 || type == IR_F64)
        spirv_require(writer, type == IR_I16 ? SpvCapabilityInt16 : SpvCapabilityFloat64);
    uint32_t bits = ir_type_info[type].size_bytes * 8;
    return ir_is_float(type) ? spirv_global(writer, SpvOpTypeFloat, 0, SPIRV_LIST(bits))
                             : spirv_global(writer, SpvOpTypeInt, 0, SPIRV_LIST(bits, 0));
}

uint32_t spirv_type(SpirvWriter *writer, IrType type)
{
    return ir_is_pointer(type) ? spirv_pointer_type(writer, type, scalar_type(writer, IR_I8))
                               : scalar_type(writer, type);
}

uint32_t spirv_null(SpirvWriter *writer, uint32_t type)
{
    return spirv_global(writer, SpvOpConstantNull, type, 0, NULL);
}

uint32_t spirv_constant(SpirvWriter *writer, IrType type, int64_t bits)
{
    uint32_t type_id = spirv_type(writer, type);
    if (type == IR_BOOL)
        return spirv_global(writer, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type_id, 0,
                            NULL);
    if (ir_is_pointer(type))
        return spirv_null(writer, type_id);
    uint32_t size_bytes = ir_type_info[type].size_bytes;
    uint64_t cut = (uint64_t)bits & (UINT64_MAX >> (64 - (size_bytes * 8)));
    uint32_t words[] = {(uint32_t)cut, (uint32_t)(cut >> 32)};
    return spirv_global(writer, SpvOpConstant, type_id, size_bytes == 8 ? 2 : 1, words);
}

uint32_t spirv_advance(SpirvWriter *writer, IrType space, uint32_t pointer, uint32_t bytes)
{
    return SPIRV_VALUE(writer, SpvOpPtrAccessChain, spirv_type(writer, space), pointer, bytes);
}

uint32_t spirv_pointer_to(SpirvWriter *writer, IrType space, uint32_t pointer, IrType type)
{
    if (type == IR_I8)
        return pointer;
    uint32_t wanted = spirv_pointer_type(writer, space, spirv_type(writer, type));
    return SPIRV_VALUE(writer, SpvOpBitcast, wanted, pointer);
}

void spirv_begin_function(SpirvWriter *writer, uint32_t id, SpvFunctionControlMask control,
                          uint32_t result_type, uint32_t count, const uint32_t *types,
                          uint32_t *parameters)
{
    SpirvWords signature = {0};
    spirv_append(writer, &signature, 1, &result_type);
    spirv_append(writer, &signature, count, types);
    uint32_t type = spirv_global(writer, SpvOpTypeFunction, 0, signature.count, signature.items);
    SPIRV_DO(writer, SpvOpFunction, result_type, id, control, type);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = spirv_value(writer, SpvOpFunctionParameter, types[i], 0, NULL);
    SPIRV_DO(writer, SpvOpLabel, spirv_new_id(writer));
}
