#include "hostglue/mono/metadata.h"

#include "hostglue/mono/metadata_reflection.h"
#include "hostglue/reply_buffer.h"
#include "hostglue/symbols/symbols.h"

#include <mono/metadata/attrdefs.h>
#include <mono/metadata/row-indexes.h>
#include <string.h>

enum { HEADER_BYTES = sizeof(MonoObject) };

static bool fail_with(MonoError *error, Diag *diag)
{
    reflect_fail(mono.error_get_message(error),
                 mono.error_get_error_code(error) == MONO_ERROR_BAD_IMAGE, diag);
    mono.error_cleanup(error);
    return false;
}

static int type_code(MonoClass *type)
{
    return mono.type_get_type(mono.class_get_type(type));
}

static CilTypeUse use_of(MonoType *type)
{
    return (CilTypeUse){(CilTypeId)mono.class_from_mono_type(type), mono.type_is_byref(type) != 0};
}

static CilKind kind_of(MonoClass *type)
{
    // clang-format off
    static const CilKind kinds[UINT8_MAX + 1] = {
        [MONO_TYPE_BOOLEAN] = CIL_BOOL, [MONO_TYPE_CHAR] = CIL_CHAR,
        [MONO_TYPE_I1] = CIL_I8, [MONO_TYPE_U1] = CIL_U8,
        [MONO_TYPE_I2] = CIL_I16, [MONO_TYPE_U2] = CIL_U16,
        [MONO_TYPE_I4] = CIL_I32, [MONO_TYPE_U4] = CIL_U32,
        [MONO_TYPE_I8] = CIL_I64, [MONO_TYPE_U8] = CIL_U64,
        [MONO_TYPE_I] = CIL_NINT, [MONO_TYPE_U] = CIL_NUINT,
        [MONO_TYPE_R4] = CIL_F32, [MONO_TYPE_R8] = CIL_F64,
        [MONO_TYPE_PTR] = CIL_POINTER, [MONO_TYPE_FNPTR] = CIL_POINTER,
        [MONO_TYPE_ARRAY] = CIL_ARRAY, [MONO_TYPE_SZARRAY] = CIL_ARRAY};
    // clang-format on
    uint8_t code =
        (uint8_t)mono.type_get_type(mono.type_get_underlying_type(mono.class_get_type(type)));
    if (kinds[code] != CIL_VOID || code == MONO_TYPE_VOID)
        return kinds[code];
    return mono.class_is_valuetype(type) ? CIL_STRUCT : CIL_CLASS;
}

static const char *name_of(MonoClass *type, Diag *diag)
{
    const char *name = mono.class_get_name(type);
    if (mono.class_get_rank(type) || type_code(type) == MONO_TYPE_PTR) {
        MonoClass *element = mono.class_get_element_class(type);
        const char *prefix = name_of(element, diag);
        size_t own_start = strnlen(name, strlen(mono.class_get_name(element)));
        return prefix ? reply_format(diag, "%s%s", prefix, name + own_start) : NULL;
    }
    MonoClass *outer = mono.class_get_nesting_type(type);
    if (type_code(type) == MONO_TYPE_GENERICINST)
        outer = mono.class_get_nesting_type(
            mono.class_get(mono.class_get_image(type), mono.class_get_type_token(type)));
    const char *prefix = outer ? name_of(outer, diag) : mono.class_get_namespace(type);
    if (!prefix)
        return NULL;
    return *prefix ? reply_format(diag, "%s%c%s", prefix, outer ? '+' : '.', name) : name;
}

/* Lays the type out, which runs none of its code. A field's failure shows only afterwards. */
static bool load(MonoClass *type, Diag *diag)
{
    void *position = NULL;
    mono.class_get_fields(type, &position);
    return mono.class_init(type) || reflect_type_failure(type, diag);
}

static bool list_fields(MonoClass *type, CilTypeInfo *info, Diag *diag)
{
    CilFieldId *fields = (CilFieldId *)reply_allocate(
        (size_t)mono.class_num_fields(type) * sizeof(CilFieldId), diag);
    if (!fields)
        return false;
    void *position = NULL;
    for (MonoClassField *field; (field = mono.class_get_fields(type, &position));)
        if (!(mono.field_get_flags(field) & MONO_FIELD_ATTR_STATIC))
            fields[info->field_count++] = (CilFieldId)field;
    info->fields = fields;
    return true;
}

static uint32_t size_of(MonoClass *type, CilKind kind)
{
    if (kind == CIL_VOID)
        return 0;
    if (kind == CIL_CLASS)
        return (uint32_t)mono.class_instance_size(type) - HEADER_BYTES;
    return (uint32_t)mono.class_array_element_size(type);
}

bool mono_is_framework_or_shim(MonoClass *type)
{
    const char *assembly = mono.image_get_name(mono.class_get_image(type));
    return assembly &&
           (!strcmp(assembly, "mscorlib") || !strcmp(assembly, "System") ||
            !strncmp(assembly, "System.", strlen("System.")) || !strcmp(assembly, "ParallelGpu"));
}

static bool describe_type(MonoClass *type, CilTypeInfo *info, Diag *diag)
{
    *info = (CilTypeInfo){.name = name_of(type, diag)};
    if (!info->name || !load(type, diag))
        return false;
    info->kind = kind_of(type);
    info->is_enum = mono.class_is_enum(type) != 0;
    info->base = (CilTypeId)mono.class_get_parent(type);
    info->is_sealed = (mono.class_get_flags(type) & MONO_TYPE_ATTR_SEALED) != 0;
    info->is_delegate = mono.class_is_delegate(type) && info->is_sealed;
    info->is_third_party = !mono_is_framework_or_shim(type);
    info->size_bytes = size_of(type, info->kind);
    if (info->kind == CIL_ARRAY) {
        info->is_vector = type_code(type) == MONO_TYPE_SZARRAY;
        info->rank = (uint32_t)mono.class_get_rank(type);
        info->element = (CilTypeId)mono.class_get_element_class(type);
    }
    if (info->kind == CIL_ARRAY || info->kind == CIL_POINTER)
        return true;
    return list_fields(type, info, diag) && reflect_type_arguments(type, info, diag);
}

static bool describe_field(MonoClassField *field, CilFieldInfo *info, Diag *diag)
{
    MonoClass *owner = mono.field_get_parent(field);
    if (!load(owner, diag))
        return false;
    uint32_t flags = mono.field_get_flags(field);
    *info = (CilFieldInfo){.name = mono.field_get_name(field),
                           .owner = (CilTypeId)owner,
                           .type = use_of(mono.field_get_type(field)),
                           .is_static = (flags & MONO_FIELD_ATTR_STATIC) != 0};
    if (!info->is_static)
        info->offset_bytes = mono.field_get_offset(field) - HEADER_BYTES;
    else if (flags & MONO_FIELD_ATTR_HAS_RVA)
        info->data = (const uint8_t *)mono.field_get_data(field);
    return true;
}

static bool describe_method(MonoMethod *method, CilMethodInfo *info, Diag *diag)
{
    MonoError error;
    mono.error_init(&error);
    MonoMethodSignature *signature = mono.method_signature_checked_slow(method, &error);
    if (!signature)
        return fail_with(&error, diag);

    uint32_t count = mono.signature_get_param_count(signature);
    CilTypeUse *parameters = reply_allocate(count * sizeof *parameters, diag);
    if (!parameters)
        return false;
    void *position = NULL;
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = use_of(mono.signature_get_params(signature, &position));

    uint32_t flags = mono.method_get_flags(method, NULL);
    *info = (CilMethodInfo){.name = mono.method_get_name(method),
                            .owner = (CilTypeId)mono.method_get_class(method),
                            .is_static = (flags & MONO_METHOD_ATTR_STATIC) != 0,
                            .is_virtual = flags & MONO_METHOD_ATTR_VIRTUAL &&
                                          !(flags & MONO_METHOD_ATTR_FINAL),
                            .result = use_of(mono.signature_get_return_type(signature)),
                            .parameter_count = count,
                            .parameters = parameters};
    return reflect_method_arguments(method, info, diag);
}

static bool copy_body(MonoMethod *method, MonoMethodHeader *header, CilBodyInfo *info, Diag *diag)
{
    const uint8_t *code = mono.method_header_get_code(header, &info->code_bytes, NULL);
    MonoType **types = mono.method_header_get_locals(header, &info->local_count, NULL);
    info->handler_count = (uint32_t)mono.method_header_get_num_clauses(header);
    CilTypeUse *locals = reply_allocate(info->local_count * sizeof *locals, diag);
    CilHandler *handlers = reply_allocate(info->handler_count * sizeof *handlers, diag);
    if (!locals || !handlers)
        return false;

    for (uint32_t i = 0; i < info->local_count; i++)
        locals[i] = use_of(types[i]);
    void *position = NULL;
    for (uint32_t i = 0; i < info->handler_count; i++) {
        MonoExceptionClause clause;
        mono.method_header_get_clauses(header, method, &position, &clause);
        handlers[i] = (CilHandler){(CilHandlerKind)clause.flags, clause.try_offset, clause.try_len,
                                   clause.handler_offset, clause.handler_len};
    }
    info->code = code; /* in the image, not the header */
    info->locals = locals;
    info->handlers = handlers;
    return true;
}

static bool read_body(MonoMethod *method, CilBodyInfo *info, Diag *diag)
{
    *info = (CilBodyInfo){0};
    uint32_t implementation = 0;
    uint32_t flags = mono.method_get_flags(method, &implementation);
    if (flags & (MONO_METHOD_ATTR_ABSTRACT | MONO_METHOD_ATTR_PINVOKE_IMPL) ||
        implementation &
            (MONO_METHOD_IMPL_ATTR_CODE_TYPE_MASK | MONO_METHOD_IMPL_ATTR_INTERNAL_CALL))
        return true;

    MonoError error;
    mono.error_init(&error);
    MonoMethodHeader *header = mono.method_get_header_checked(method, &error);
    if (!header && mono.error_get_error_code(&error) == MONO_ERROR_MISSING_METHOD) {
        mono.error_cleanup(&error); /* an `extern` method that is bound to nothing */
        return true;
    }
    if (!header)
        return fail_with(&error, diag);
    bool copied = copy_body(method, header, info, diag);
    mono.metadata_free_mh(header);
    return copied;
}

static MonoImage *image_of(MonoMethod *method)
{
    return mono.class_get_image(mono.method_get_class(method));
}

static bool resolve_virtual(MonoClass *type, MonoMethod *method, CilMethodId *target, Diag *diag)
{
    MonoClass *owner = mono.method_get_class(method);
    if (!load(type, diag) || !load(owner, diag))
        return false;
    if (mono.class_get_flags(type) & MONO_TYPE_ATTR_INTERFACE ||
        !mono.class_is_assignable_from(owner, type))
        return diag_fail(diag, DIAG_METADATA, NULL, "%s does not implement %s.%s",
                         mono.class_get_name(type), mono.class_get_name(owner),
                         mono.method_get_name(method));
    MonoVTable *table = mono.class_vtable(mono.domain_get(), type);
    if (!table)
        return reflect_type_failure(type, diag);

    /* Mono resolves a virtual call only on an object. No user code ever runs on this one. */
    MonoObject *blank = mono.object_new_fast(table);
    if (!blank)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "Mono's heap is full");
    *target = (CilMethodId)mono.object_get_virtual_method(blank, method);
    return *target || reflect_type_failure(type, diag);
}

static bool find_line(MonoMethod *method, uint32_t il_offset, CilLine *line)
{
    MonoImage *image = image_of(method);
    if (mono.image_is_dynamic(image) || !mono.image_get_filename(image))
        return false;
    uint32_t id = mono.metadata_decode_row_col(mono.image_get_table_info(image, MONO_TABLE_MODULE),
                                               0, MONO_MODULE_MVID);
    SymbolsMethod place = {.path = mono.image_get_filename(image),
                           .module_id = (const uint8_t *)mono.metadata_guid_heap(image, id),
                           .token = mono.method_get_token(method)};
    return symbols_find_line(&place, il_offset, line);
}

static uint32_t recursion_depth(CilMethodId method)
{
    MonoRegion region;
    mono_api_enter(&region);
    uint32_t depth = reflect_recursion_depth((MonoMethod *)method);
    mono_api_leave(&region);
    return depth;
}

/* Defines a member of the table, which answers inside a region. */
#define QUESTION(name, parameters, answer) \
    static bool ask_##name parameters      \
    {                                      \
        MonoRegion region;                 \
        reply_begin();                     \
        mono_api_enter(&region);           \
        bool answered = answer;            \
        mono_api_leave(&region);           \
        return answered;                   \
    }

// clang-format off
QUESTION(type, (CilTypeId type, CilTypeInfo *info, Diag *diag),
         describe_type((MonoClass *)type, info, diag))
QUESTION(field, (CilFieldId field, CilFieldInfo *info, Diag *diag),
         describe_field((MonoClassField *)field, info, diag))
QUESTION(method, (CilMethodId method, CilMethodInfo *info, Diag *diag),
         describe_method((MonoMethod *)method, info, diag))
QUESTION(body, (CilMethodId method, CilBodyInfo *info, Diag *diag),
         read_body((MonoMethod *)method, info, diag))
QUESTION(token, (CilMethodId user, uint32_t token, CilTokenInfo *info, Diag *diag),
         reflect_token(image_of((MonoMethod *)user), (MonoMethod *)user, token, info, diag))
QUESTION(virtual, (CilTypeId type, CilMethodId method, CilMethodId *target, Diag *diag),
         resolve_virtual((MonoClass *)type, (MonoMethod *)method, target, diag))
QUESTION(instance, (CilTypeId type, CilTypeId target),
         mono.class_is_assignable_from((MonoClass *)target, (MonoClass *)type) != 0)
QUESTION(member, (CilTypeId enumeration, int32_t value, const char **name),
         reflect_member_name((MonoClass *)enumeration, value, name))
QUESTION(substitute, (CilMethodId method, CilMethodId *substitute, Diag *diag),
         reflect_substitute((MonoMethod *)method, substitute, diag))
QUESTION(line, (CilMethodId method, uint32_t il_offset, CilLine *line),
         find_line((MonoMethod *)method, il_offset, line))

const CilHost mono_metadata = {
    .is_mono = true,
    .describe_type = ask_type, .describe_field = ask_field, .describe_method = ask_method,
    .read_body = ask_body, .resolve_token = ask_token, .resolve_virtual = ask_virtual,
    .is_instance = ask_instance, .name_member = ask_member, .find_substitute = ask_substitute,
    .recursion_depth = recursion_depth, .find_line = ask_line};
// clang-format on
