/* Instance and static fields. */
#include "cil/allocate/allocate.h"
#include "cil/import/import.h"
#include "cil/import/initialisers.h"
#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/volatile.h"
#include "cil/resolve/writes.h"

#include <string.h>

static IrRef detached_address(Compiler *compiler, IrRef object, const Field *field)
{
    Member value = {.kind = MEMBER_DETACHED,
                    .type = field->type,
                    .field = field->id,
                    .name = cil_field_name(compiler, field)};
    return cil_address(compiler, cil_member(compiler, value, IR_OBJECT, object, IR_NONE), 0,
                       field->type, NULL);
}

/* The query for the address of a static, or of a field of a class. */
static Member address_member(Compiler *compiler, const Field *field)
{
    Member address = {.kind = MEMBER_ADDRESS, .type = field->type, .field = field->id};
    if (!field->info.is_static) {
        address.offset_bytes = field->info.offset_bytes;
        address.name = cil_field_name(compiler, field);
    }
    return address;
}

static IrRef field_address(Compiler *compiler, Operand holder, const Field *field)
{
    if (holder.kind == OPERAND_STRUCT)
        holder = cil_operand(cil_spill(compiler, holder, field->owner));
    if (!cil_is_reference(field->owner))
        return ir_offset(&compiler->builder, cil_pointer(compiler, holder),
                         field->info.offset_bytes);

    IrRef object = cil_object(compiler, holder);
    if (!cil_is_closure(field->owner))
        cil_check_not_null(compiler, object, FAULT_NULL_ON_PATH);
    if (field->info.is_detached)
        return detached_address(compiler, object, field);
    if (!strcmp(field->owner->info.name, "System.String") && field->info.offset_bytes)
        return cil_data(compiler, object,
                        field->type); /* the first character's address is that of the data */
    if (!strcmp(field->owner->info.name, "System.String")) /* a literal has no fields to read */
        return cil_spill(compiler, cil_operand(cil_query(compiler, object, CIL_QUERY_LENGTH, 0)),
                         field->type);
    return cil_member(compiler, address_member(compiler, field), IR_POINTER, object, IR_NONE);
}

Operand cil_load_field(Compiler *compiler, Operand holder, const Field *field)
{
    return cil_load(compiler, field_address(compiler, holder, field), field->type);
}

static IrRef static_address(Compiler *compiler, const Field *field)
{
    if (field->info.data)
        return cil_constant_data(compiler, field->info.data, cil_stride(field->type));
    cil_initialise_for_field(compiler, field);
    return cil_member(compiler, address_member(compiler, field), IR_POINTER,
                      cil_instance(compiler, cil_static_source(compiler, field), IR_NONE), IR_NONE);
}

static bool is_reload(const CilInstruction *store, const CilInstruction *load)
{
    return store->action == CIL_DO_STORE_STATIC && load->action == CIL_DO_LOAD_STATIC &&
           store->operand == load->operand;
}

/* Treats a compiler's delegate cache as always empty, so that the delegate is made here and its
 * target is known. mcs reloads the field just after storing it, so the value stays on the stack. */
static void bypass_cache(Compiler *compiler, const CilInstruction *instruction, const Field *field,
                         Operand stored)
{
    if (is_reload(instruction, instruction + 1))
        cil_push(compiler, stored);
    else if (instruction->pushes &&
             !(instruction->offset && is_reload(instruction - 1, instruction)))
        cil_push(compiler, cil_default(compiler, field->type));
}

void cil_import_field(Compiler *compiler, const CilInstruction *instruction)
{
    CilAction action = instruction->action;
    const Field *field = cil_token_field(compiler, compiler->frame->method, instruction->operand);
    bool stores = action == CIL_DO_STORE_FIELD || action == CIL_DO_STORE_STATIC;
    bool loads = action == CIL_DO_LOAD_FIELD || action == CIL_DO_LOAD_STATIC;
    bool has_holder = instruction->pops > stores;
    Operand value = stores ? cil_pop(compiler) : (Operand){0};
    Operand holder = has_holder ? cil_pop(compiler) : (Operand){0};
    if (!has_holder && !field->info.is_static)
        cil_refuse(compiler, DIAG_INVALID_IL, "use an instance field as a static one");

    if (cil_is_delegate_cache(field) && (stores || loads)) {
        bypass_cache(compiler, instruction, field, value);
        return;
    }
    IrRef empty = loads && !strcmp(field->info.name, "s_emptyArray")
                      ? cil_own_empty_array(compiler, field->type)
                      : IR_NONE;
    if (empty) {
        cil_push(compiler, cil_assemble(compiler, &empty, field->type));
        return;
    }
    IrRef address = field->info.is_static ? static_address(compiler, field)
                                          : field_address(compiler, holder, field);
    /* A captured field that no iteration writes is a constant of the launch. */
    bool is_volatile =
        cil_is_volatile(instruction) &&
        (stores || (!field->info.is_static && !cil_is_reference(field->owner)) ||
         cil_is_written(compiler, cil_place_of(compiler, address_member(compiler, field))));
    if (stores)
        (is_volatile ? cil_store_volatile : cil_store)(compiler, address, value, field->type);
    else if (loads)
        cil_push(compiler,
                 (is_volatile ? cil_load_volatile : cil_load)(compiler, address, field->type));
    else
        cil_push_value(compiler, address);
}
