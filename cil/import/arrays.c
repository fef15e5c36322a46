/* Elements of arrays of any rank. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"

#include <string.h>

static IrRef array_length(Compiler *compiler, IrRef array)
{
    cil_check_not_null(compiler, array, FAULT_NULL);
    return cil_query(compiler, array, CIL_QUERY_LENGTH, 0);
}

IrRef cil_element_address(Compiler *compiler, IrRef array, IrRef index, Type *element)
{
    if (!cil_layout(compiler, element)->has_objects)
        return ir_element(&compiler->builder, cil_data(compiler, array, element), index,
                          cil_stride(element));

    /* References never reach a device, so such elements are read through the capture plan. */
    IrRef instance = cil_member(compiler, (Member){.kind = MEMBER_ELEMENT, .type = element},
                                IR_OBJECT, array, index);
    return cil_address(compiler, instance, 0, element, NULL);
}

IrRef cil_checked_element_address(Compiler *compiler, IrRef array, IrRef index, Type *element)
{
    index = cil_check_index(compiler, index, array_length(compiler, array), FAULT_INDEX);
    return cil_element_address(compiler, array, index, element);
}

static Type *element_type(Compiler *compiler, const CilInstruction *instruction, Operand array)
{
    if (instruction->encoding == CIL_OPERAND_TOKEN)
        return cil_token_type(compiler, compiler->frame->method, instruction->operand);
    if (instruction->detail == CIL_CLASS && array.type && array.type->info.kind == CIL_ARRAY)
        return cil_type(compiler, array.type->info.element);
    return cil_type_of_kind(compiler, instruction->detail);
}

void cil_import_element(Compiler *compiler, const CilInstruction *instruction)
{
    if (instruction->action == CIL_DO_LENGTH) {
        IrRef length = array_length(compiler, cil_object(compiler, cil_pop(compiler)));
        cil_push_value(compiler, ir_resize(&compiler->builder, length, IR_I64, false));
        return;
    }
    bool stores = instruction->action == CIL_DO_STORE_ELEMENT;
    Operand value = stores ? cil_pop(compiler) : (Operand){0};
    IrRef index = cil_integer(compiler, cil_pop(compiler));
    Operand array = cil_pop(compiler);
    Type *element = element_type(compiler, instruction, array);
    IrRef address =
        cil_checked_element_address(compiler, cil_object(compiler, array), index, element);
    if (stores)
        cil_store(compiler, address, value, element);
    else if (instruction->action == CIL_DO_LOAD_ELEMENT)
        cil_push(compiler, cil_load(compiler, address, element));
    else
        cil_push_value(compiler, address);
}

static IrRef flat_index(Compiler *compiler, IrRef array, const Operand *indices, uint32_t rank)
{
    IrBuilder *builder = &compiler->builder;
    IrRef flat = cil_int32(compiler, 0);
    cil_check_not_null(compiler, array, FAULT_NULL);
    for (uint32_t dimension = 0; dimension < rank; dimension++) {
        IrRef extent = cil_query(compiler, array, CIL_QUERY_EXTENT, dimension);
        IrRef lower_bound = cil_query(compiler, array, CIL_QUERY_LOWER_BOUND, dimension);
        IrRef index = cil_arithmetic(compiler, CIL_SUB,
                                     cil_operand(cil_integer(compiler, indices[dimension])),
                                     cil_operand(lower_bound));
        index = cil_check_index(compiler, index, extent, FAULT_INDEX);
        flat = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, flat, extent), index);
    }
    return flat;
}

Operand cil_call_array_accessor(Compiler *compiler, const Method *method, const Operand *arguments)
{
    uint32_t rank = method->owner->info.rank;
    bool stores = !strcmp(method->info.name, "Set");
    if (method->parameter_count != 1 + rank + stores)
        cil_refuse(compiler, DIAG_INVALID_IL, "call %s", method->display_name);
    Type *element = cil_type(compiler, method->owner->info.element);
    IrRef array = cil_object(compiler, arguments[0]);
    IrRef address = cil_element_address(compiler, array,
                                        flat_index(compiler, array, arguments + 1, rank), element);
    if (!stores)
        return method->result->pointee ? cil_operand(address)
                                       : cil_load(compiler, address, element);
    cil_store(compiler, address, arguments[1 + rank], element);
    return cil_default(compiler, method->result);
}
