#include "cil/compiler.h"
#include "cil/metadata/names.h"

#include <string.h>

static const IrType ir_types[] = {
    [CIL_VOID] = IR_VOID,       [CIL_BOOL] = IR_I8,     [CIL_CHAR] = IR_I16,
    [CIL_I8] = IR_I8,           [CIL_U8] = IR_I8,       [CIL_I16] = IR_I16,
    [CIL_U16] = IR_I16,         [CIL_I32] = IR_I32,     [CIL_U32] = IR_I32,
    [CIL_I64] = IR_I64,         [CIL_U64] = IR_I64,     [CIL_NINT] = IR_I64,
    [CIL_NUINT] = IR_I64,       [CIL_F32] = IR_F32,     [CIL_F64] = IR_F64,
    [CIL_POINTER] = IR_POINTER, [CIL_STRUCT] = IR_VOID, [CIL_CLASS] = IR_OBJECT,
    [CIL_ARRAY] = IR_OBJECT,
};

#define COPY_ARRAY(compiler, items, count)                                    \
    ((__typeof__(items))arena_copy(&(compiler)->arena, (const void *)(items), \
                                   (count) * sizeof *(items)))

/* The cache entry for an id. The pointer is valid until the next lookup. */
static void **known(Compiler *compiler, InternedKind kind, uintptr_t id)
{
    return (void **)CIL_INTERNED(compiler, kind, id);
}

static Type *new_type(Compiler *compiler, CilTypeId id, CilTypeInfo info)
{
    Type *type = ARENA_NEW(&compiler->arena, Type, 1);
    *type = (Type){.id = id, .info = info, .ir_type = ir_types[info.kind]};
    return type;
}

static uint32_t weigh(Compiler *compiler, const CilTypeId *arguments, uint32_t count)
{
    uint32_t weight = 0;
    compiler->type_depth++;
    for (uint32_t k = 0; k < count && weight <= CIL_GENERIC_WEIGHT_LIMIT; k++)
        weight += 1 + (compiler->type_depth > CIL_NESTING_LIMIT
                           ? CIL_GENERIC_WEIGHT_LIMIT
                           : cil_type(compiler, arguments[k])->generic_weight);
    compiler->type_depth--;
    if (weight > CIL_GENERIC_WEIGHT_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT,
                   "use generic arguments that name more than %d types or nest more than %d deep",
                   CIL_GENERIC_WEIGHT_LIMIT, CIL_NESTING_LIMIT);
    return weight;
}

Type *cil_type(Compiler *compiler, CilTypeId id)
{
    Type *type = *known(compiler, INTERNED_TYPE, (uintptr_t)id);
    if (type)
        return type;
    CilTypeInfo info = {0};
    if (!compiler->host->describe_type(id, &info, compiler->diag))
        cil_refuse_as_reported(compiler);
    info.name = arena_string(&compiler->arena, info.name);
    info.arguments = COPY_ARRAY(compiler, info.arguments, info.argument_count);
    info.fields = COPY_ARRAY(compiler, info.fields, info.field_count);
    type = new_type(compiler, id, info);
    type->generic_weight = weigh(compiler, info.arguments, info.argument_count);
    *known(compiler, INTERNED_TYPE, (uintptr_t)id) = type;
    return type;
}

Type *cil_type_of_kind(Compiler *compiler, CilKind kind)
{
    void **type = known(compiler, INTERNED_KIND, kind);
    if (!*type)
        *type = new_type(compiler, NULL,
                         (CilTypeInfo){.name = "value",
                                       .kind = kind,
                                       .size_bytes = ir_type_info[ir_types[kind]].size_bytes});
    return *type;
}

Type *cil_type_use(Compiler *compiler, CilTypeUse use)
{
    Type *type = cil_type(compiler, use.type);
    if (!use.by_ref)
        return type;
    if (!type->pointer) {
        type->pointer = new_type(compiler, NULL, cil_type_of_kind(compiler, CIL_POINTER)->info);
        type->pointer->pointee = type;
    }
    return type->pointer;
}

Field *cil_field(Compiler *compiler, CilFieldId id)
{
    Field *field = *known(compiler, INTERNED_FIELD, (uintptr_t)id);
    if (field)
        return field;
    field = ARENA_NEW(&compiler->arena, Field, 1);
    if (!compiler->host->describe_field(id, &field->info, compiler->diag))
        cil_refuse_as_reported(compiler);
    field->id = id;
    field->info.name = arena_string(&compiler->arena, field->info.name);
    field->owner = cil_type(compiler, field->info.owner);
    field->type = cil_type_use(compiler, field->info.type);
    CilKind owner_kind = field->owner->info.kind;
    if ((owner_kind == CIL_NINT || owner_kind == CIL_NUINT) && !field->info.is_static)
        field->type = field->owner; /* Mono declares it as a pointer */
    if (field->info.data) {
        /* Loading the types asked the host again, which freed its first reply. */
        CilFieldInfo again = {0};
        if (!compiler->host->describe_field(id, &again, compiler->diag))
            cil_refuse_as_reported(compiler);
        field->info.data =
            arena_copy(&compiler->module->arena, again.data, field->type->info.size_bytes);
    }
    *known(compiler, INTERNED_FIELD, (uintptr_t)id) = field;
    return field;
}

Method *cil_method(Compiler *compiler, CilMethodId id)
{
    Method *method = *known(compiler, INTERNED_METHOD, (uintptr_t)id);
    if (method)
        return method;
    method = ARENA_NEW(&compiler->arena, Method, 1);
    CilMethodInfo *info = &method->info;
    if (!compiler->host->describe_method(id, info, compiler->diag))
        cil_refuse_as_reported(compiler);
    info->name = arena_string(&compiler->arena, info->name);
    info->parameters = COPY_ARRAY(compiler, info->parameters, info->parameter_count);
    info->arguments = COPY_ARRAY(compiler, info->arguments, info->argument_count);

    method->id = id;
    method->owner = cil_type(compiler, info->owner);
    method->generic_weight =
        method->owner->generic_weight + weigh(compiler, info->arguments, info->argument_count);
    method->result = cil_type_use(compiler, info->result);
    method->parameters = ARENA_NEW(&compiler->arena, Type *, info->parameter_count + 1);
    if (!info->is_static)
        method->parameters[method->parameter_count++] =
            cil_type_use(compiler, (CilTypeUse){info->owner, !cil_is_reference(method->owner)});
    for (uint32_t k = 0; k < info->parameter_count; k++)
        method->parameters[method->parameter_count++] = cil_type_use(compiler, info->parameters[k]);
    method->display_name = arena_format(&compiler->module->arena, "%s.%s",
                                        cil_type_name(compiler, method->owner), info->name);
    *known(compiler, INTERNED_METHOD, (uintptr_t)id) = method;
    return method;
}

Type *cil_type_argument(Compiler *compiler, const Type *type)
{
    if (!type->info.argument_count)
        cil_refuse(compiler, DIAG_METADATA, "use %s without its type argument", type->info.name);
    return cil_type(compiler, type->info.arguments[0]);
}

Type *cil_method_argument(Compiler *compiler, const Method *method, uint32_t position)
{
    if (position >= method->info.argument_count)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call this form of %s", method->display_name);
    return cil_type(compiler, method->info.arguments[position]);
}

CilTokenInfo cil_token(Compiler *compiler, const Method *user, int64_t token)
{
    CilTokenInfo info = {0};
    if (!compiler->host->resolve_token(user->id, (uint32_t)token, &info, compiler->diag))
        cil_refuse_as_reported(compiler);
    return info;
}

static void *expected(Compiler *compiler, void *id, const char *what)
{
    if (!id)
        cil_refuse(compiler, DIAG_INVALID_IL, "use a token that names no %s", what);
    return id;
}

Type *cil_token_type(Compiler *compiler, const Method *user, int64_t token)
{
    return cil_type(compiler, expected(compiler, cil_token(compiler, user, token).type, "type"));
}

Field *cil_token_field(Compiler *compiler, const Method *user, int64_t token)
{
    return cil_field(compiler, expected(compiler, cil_token(compiler, user, token).field, "field"));
}

Method *cil_token_method(Compiler *compiler, const Method *user, int64_t token)
{
    return cil_method(compiler,
                      expected(compiler, cil_token(compiler, user, token).method, "method"));
}

Method *cil_override(Compiler *compiler, const Type *type, const Method *method)
{
    CilMethodId target = NULL;
    if (!compiler->host->resolve_virtual(type->id, method->id, &target, compiler->diag))
        cil_refuse_as_reported(compiler);
    return cil_method(compiler, target);
}

Field *cil_field_named(Compiler *compiler, const Type *type, const char *name)
{
    for (uint32_t k = 0; k < type->info.field_count; k++) {
        Field *field = cil_field(compiler, type->info.fields[k]);
        if (!strcmp(field->info.name, name))
            return field;
    }
    cil_refuse(compiler, DIAG_METADATA, "use this runtime's %s, which has no field %s",
               cil_type_name(compiler, type), name);
}

bool cil_is_reference(const Type *type)
{
    return type->ir_type == IR_OBJECT;
}

bool cil_is_signed(CilKind kind)
{
    return kind == CIL_I8 || kind == CIL_I16 || kind == CIL_I32 || kind == CIL_I64 ||
           kind == CIL_NINT;
}

bool cil_is_numeric(CilKind kind)
{
    return cil_is_signed(kind) || kind == CIL_U8 || kind == CIL_U16 || kind == CIL_U32 ||
           kind == CIL_U64 || kind == CIL_NUINT || kind == CIL_F32 || kind == CIL_F64;
}

bool cil_is_primitive(CilKind kind)
{
    return cil_is_numeric(kind) || kind == CIL_BOOL || kind == CIL_CHAR;
}

uint32_t cil_stride(const Type *type)
{
    return type->ir_type == IR_VOID ? type->info.size_bytes
                                    : ir_type_info[type->ir_type].size_bytes;
}
