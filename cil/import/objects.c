/* Making objects and asking for their types. What does not escape lives in private memory, and a
 * box serves only the tests that generic code makes of it. */
#include "cil/allocate/allocate.h"
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "cil/resolve/pointers/native.h"

#include <string.h>

enum { RANK_LIMIT = 32 };

static Operand new_array(Compiler *compiler, Type *element, const Operand *extents, uint32_t rank)
{
    IrRef operands[RANK_LIMIT];
    for (uint32_t k = 0; k < rank; k++)
        operands[k] = cil_integer(compiler, extents[k]);
    return cil_operand(cil_allocate_array(compiler, element, operands, rank));
}

static Operand new_delegate(Compiler *compiler, Type *type, Operand target, Operand pointer)
{
    if (pointer.kind != OPERAND_METHOD && pointer.kind != OPERAND_VIRTUAL_METHOD)
        cil_refuse(compiler, DIAG_DELEGATE, "make a delegate from a function pointer");
    Creation creation = {
        .kind = CREATION_DELEGATE,
        .type = type,
        .method = pointer.method,
        .is_virtual = pointer.kind == OPERAND_VIRTUAL_METHOD,
        .has_target =
            ir_value(compiler->builder.function, cil_object(compiler, target))->op != IR_CONSTANT,
    };
    IrRef object = cil_allocate(compiler, creation, cil_stride(type));
    cil_store(compiler, ir_operand(compiler->builder.function, object, CREATION_POINTER), target,
              type);
    return cil_operand(object);
}

IrRef cil_function_pointer(Compiler *compiler, Operand method)
{
    Type *type = cil_type_of_kind(compiler, CIL_CLASS);
    IrRef delegate = new_delegate(compiler, type, cil_default(compiler, type), method).value;
    return cil_member(compiler,
                      (Member){.kind = MEMBER_FUNCTION, .field = (CilFieldId)method.method->id},
                      IR_POINTER, delegate, IR_NONE);
}

static Operand new_instance(Compiler *compiler, Method *constructor, Operand *arguments)
{
    Type *type = constructor->owner;
    Creation creation = {.kind = CREATION_OBJECT, .type = type};
    arguments[0] = cil_operand(cil_allocate(compiler, creation, type->info.size_bytes));
    arguments[0].type = type;
    if (!cil_is_closure(type))
        cil_call(compiler, constructor, arguments);
    return arguments[0];
}

Operand cil_new_object(Compiler *compiler, Method *constructor, Operand *arguments)
{
    Type *type = constructor->owner;
    uint32_t argument_count = constructor->info.parameter_count;
    if (!cil_is_reference(type)) {
        IrRef slot = cil_variable(compiler, type);
        cil_clear(compiler, slot);
        arguments[0] = cil_operand(slot);
        cil_call(compiler, constructor, arguments);
        return cil_load(compiler, slot, type);
    }

    Operand object;
    if (type->info.kind == CIL_ARRAY && argument_count == type->info.rank &&
        argument_count <= RANK_LIMIT) {
        object = new_array(compiler, cil_type(compiler, type->info.element), arguments + 1,
                           argument_count);
    } else if (type->info.is_delegate && argument_count == 2) {
        object = new_delegate(compiler, type, arguments[1], arguments[2]);
    } else {
        if (type->info.kind != CIL_CLASS || !strcmp(type->info.name, "System.String"))
            cil_refuse(compiler, DIAG_ALLOCATION, "allocate %s on the heap",
                       cil_type_name(compiler, type));
        object = new_instance(compiler, constructor, arguments);
    }
    object.type = type;
    return object;
}

static Operand string_literal(Compiler *compiler, CilTokenInfo token)
{
    if (!token.string)
        cil_refuse(compiler, DIAG_INVALID_IL, "use a token that names no string");
    Literal *literal = ARENA_NEW(&compiler->arena, Literal, 1);
    literal->length = token.string_length;
    uint16_t *terminated = ARENA_NEW(&compiler->module->arena, uint16_t, token.string_length + 1);
    literal->characters =
        memcpy(terminated, token.string, token.string_length * sizeof *token.string);
    Operand operand = cil_operand(
        cil_create(compiler, (Creation){.kind = CREATION_STRING, .literal = literal}, 0, NULL));
    operand.literal = literal;
    return operand;
}

static Operand token_handle(Compiler *compiler, CilTokenInfo token)
{
    Site *site = compiler->builder.site;
    if (token.type)
        return (Operand){
            .kind = OPERAND_TYPE, .type = cil_type(compiler, token.type), .site = site};
    if (!token.field)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "use reflection");
    return (Operand){
        .kind = OPERAND_FIELD, .field = cil_field(compiler, token.field), .site = site};
}

static bool is_nullable(const Type *type)
{
    return !strcmp(type->info.name, "System.Nullable`1");
}

/* The `value` of the resulting operand is the condition that the box is not null. */
Operand cil_box(Compiler *compiler, Operand operand, Type *type)
{
    if (cil_is_reference(type))
        return operand;
    IrRef exists =
        is_nullable(type)
            ? cil_is_true(compiler, cil_load_field(compiler, operand,
                                                   cil_field_named(compiler, type, "hasValue")))
            : ir_constant(compiler->builder.function, IR_BOOL, true);
    return (Operand){.kind = OPERAND_BOXED,
                     .value = exists,
                     .type = type,
                     .leaves = cil_flatten(compiler, operand, type),
                     .site = compiler->builder.site};
}

static Operand test_type(Compiler *compiler, Operand operand, Type *type)
{
    if (operand.kind == OPERAND_BOXED && !is_nullable(operand.type) && !is_nullable(type)) {
        bool matches = compiler->host->is_instance(operand.type->id, type->id);
        return matches ? operand : cil_default(compiler, cil_type_of_kind(compiler, CIL_CLASS));
    }
    Member cast = {.kind = MEMBER_CAST, .type = type};
    Operand result =
        cil_operand(cil_member(compiler, cast, IR_OBJECT, cil_object(compiler, operand), IR_NONE));
    result.type = cil_is_reference(type) ? type : NULL;
    return result;
}

static Operand cast(Compiler *compiler, Operand operand, Type *type)
{
    IrBuilder *builder = &compiler->builder;
    IrRef was_null = cil_is_null(compiler, cil_object(compiler, operand));
    Operand result = test_type(compiler, operand, type);
    cil_check(compiler, ir_binary(builder, IR_OR, was_null, cil_is_true(compiler, result)),
              FAULT_CAST);
    return result;
}

static IrRef unbox(Compiler *compiler, Operand operand, Type *type)
{
    if (is_nullable(type))
        cil_refuse(compiler, DIAG_BOXING, "unbox %s", cil_type_name(compiler, type));
    cil_check_not_null(compiler, cil_object(compiler, operand), FAULT_NULL);
    return cil_address(compiler, cast(compiler, operand, type).value, 0, type, NULL);
}

static Operand unbox_any(Compiler *compiler, Operand operand, Type *type)
{
    if (cil_is_reference(type))
        return cast(compiler, operand, type);

    /* `(T)(object)x` is how generic code says what it has found T to be. */
    const Method *method = compiler->frame->method;
    bool is_generic = method->info.argument_count || method->owner->info.argument_count;
    if (operand.kind == OPERAND_BOXED && operand.type == type && is_generic)
        return cil_assemble(compiler, operand.leaves, type);
    return cil_load(compiler, unbox(compiler, operand, type), type);
}

static Operand apply_type(Compiler *compiler, CilAction action, Operand operand, Type *type)
{
    switch (action) {
    case CIL_DO_NEW_ARRAY:
        return new_array(compiler, type, &operand, 1);
    case CIL_DO_BOX:
        return cil_box(compiler, operand, type);
    case CIL_DO_UNBOX:
        return cil_operand(unbox(compiler, operand, type));
    case CIL_DO_UNBOX_ANY:
        return unbox_any(compiler, operand, type);
    case CIL_DO_CAST:
        return cast(compiler, operand, type);
    default:
        return test_type(compiler, operand, type);
    }
}

static Operand import_object(Compiler *compiler, const CilInstruction *instruction)
{
    const Method *user = compiler->frame->method;
    Operand operand = instruction->pops ? cil_pop(compiler) : (Operand){0};
    switch (instruction->action) {
    case CIL_DO_STRING:
        return string_literal(compiler, cil_token(compiler, user, instruction->operand));
    case CIL_DO_TOKEN:
        return token_handle(compiler, cil_token(compiler, user, instruction->operand));
    case CIL_DO_STACK_ALLOCATE: {
        Type *byte = cil_type_of_kind(compiler, CIL_U8);
        return cil_operand(cil_data(compiler, new_array(compiler, byte, &operand, 1).value, byte));
    }
    case CIL_DO_METHOD_POINTER:
    case CIL_DO_VIRTUAL_POINTER:
        return (Operand){.kind = instruction->pops ? OPERAND_VIRTUAL_METHOD : OPERAND_METHOD,
                         .method = cil_token_method(compiler, user, instruction->operand),
                         .site = compiler->builder.site};
    default:
        return apply_type(compiler, instruction->action, operand,
                          cil_token_type(compiler, user, instruction->operand));
    }
}

void cil_import_object(Compiler *compiler, const CilInstruction *instruction)
{
    cil_push(compiler, import_object(compiler, instruction));
}
