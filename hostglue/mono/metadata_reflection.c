#include "hostglue/mono/metadata_reflection.h"

#include "hostglue/reply_buffer.h"

#include <mono/metadata/tokentype.h>
#include <stdatomic.h>
#include <string.h>

#define MEMBERS(X) /* name, namespace, class, method, parameters */                          \
    X(TYPE_ARGUMENTS, "System", "Type", "GetGenericArguments", 0)                            \
    X(TYPE_METHODS, "System", "Type", "GetMethods", 1)                                       \
    X(ENUM_NAME, "System", "Type", "GetEnumName", 1)                                         \
    X(CURRENT_DOMAIN, "System", "AppDomain", "get_CurrentDomain", 0)                         \
    X(GET_DATA, "System", "AppDomain", "GetData", 1)                                         \
    X(SET_DATA, "System", "AppDomain", "SetData", 2)                                         \
    X(MESSAGE, "System", "Exception", "get_Message", 0)                                      \
    X(METHOD_ARGUMENTS, "System.Reflection", "MethodBase", "GetGenericArguments", 0)         \
    X(METHOD_IS_OPEN, "System.Reflection", "MethodBase", "get_ContainsGenericParameters", 0) \
    X(METHOD_HANDLE, "System.Reflection", "MethodBase", "get_MethodHandle", 0)               \
    X(FIELD_HANDLE, "System.Reflection", "FieldInfo", "get_FieldHandle", 0)                  \
    X(RESOLVE_MEMBER, "System.Reflection", "Module", "ResolveMember", 3)                     \
    X(RESOLVE_STRING, "System.Reflection", "Module", "ResolveString", 1)

#define AS_ENUM(name, space, type, method, parameters) name,
typedef enum Member { MEMBERS(AS_ENUM) MEMBER_COUNT } Member;

#define AS_ROW(name, space, type, method, parameters) {space, type, method, parameters},
static const struct {
    const char *space, *type, *method;
    int parameter_count;
} members[] = {MEMBERS(AS_ROW)};

static MonoMethod *find_member(Member member)
{
    static MonoMethod *_Atomic found[MEMBER_COUNT];
    if (!found[member]) {
        MonoClass *type =
            mono.class_from_name(mono.get_corlib(), members[member].space, members[member].type);
        found[member] = mono.class_get_method_from_name(type, members[member].method,
                                                        members[member].parameter_count);
    }
    return found[member];
}

static bool declares(Member member, MonoObject *object)
{
    return mono.class_is_assignable_from(mono.method_get_class(find_member(member)),
                                         mono.object_get_class(object));
}

static MonoObject *invoke(Member member, MonoObject *target, void **arguments, MonoObject **thrown)
{
    MonoMethod *method = mono.object_get_virtual_method(target, find_member(member));
    return mono.runtime_invoke(method, target, arguments, thrown);
}

static bool fail_with(MonoObject *thrown, Diag *diag)
{
    MonoObject *again = NULL;
    MonoObject *message = thrown ? invoke(MESSAGE, thrown, NULL, &again) : NULL;
    char *text = message && !again ? mono.string_to_utf8((MonoString *)message) : NULL;
    const char *kind = thrown ? mono.class_get_name(mono.object_get_class(thrown)) : "";
    reflect_fail(text, strstr(kind, "BadImage") || strstr(kind, "Argument"), diag);
    mono.free(text);
    return false;
}

/* NULL on failure. */
static MonoObject *call(Member member, void *target, void **arguments, Diag *diag)
{
    MonoObject *thrown = NULL;
    MonoObject *result = target ? invoke(member, target, arguments, &thrown) : NULL;
    if (result && !thrown)
        return result;
    fail_with(thrown, diag);
    return NULL;
}

static void *type_object(MonoClass *type)
{
    return mono.type_get_object(mono.domain_get(), mono.class_get_type(type));
}

static void *method_object(MonoMethod *method)
{
    return mono.method_get_object(mono.domain_get(), method, NULL);
}

static CilTypeId type_id(void *object)
{
    return (CilTypeId)mono.class_from_mono_type(mono.reflection_type_get_type(object));
}

/* These two give the generic arguments as a managed array, or NULL where there are none. */
static bool arguments_of_type(MonoClass *type, MonoObject **array, Diag *diag)
{
    *array = NULL;
    if (mono.type_get_type(mono.class_get_type(type)) != MONO_TYPE_GENERICINST)
        return true;
    *array = call(TYPE_ARGUMENTS, type_object(type), NULL, diag);
    return *array != NULL;
}

static bool arguments_of_method(MonoMethod *method, MonoObject **array, Diag *diag)
{
    *array = NULL;
    if (mono.method_get_name(method)[0] == '.' || !mono.method_get_context(method))
        return true;
    *array = call(METHOD_ARGUMENTS, method_object(method), NULL, diag);
    return *array != NULL;
}

static bool list_types(MonoObject *array, const CilTypeId **types, uint32_t *count, Diag *diag)
{
    *count = array ? (uint32_t)mono.array_length((MonoArray *)array) : 0;
    CilTypeId *ids = (CilTypeId *)reply_allocate(*count * sizeof(CilTypeId), diag);
    for (uint32_t i = 0; ids && i < *count; i++)
        ids[i] =
            type_id(*(void **)mono.array_addr_with_size((MonoArray *)array, sizeof(void *), i));
    *types = ids;
    return ids != NULL;
}

bool reflect_type_arguments(MonoClass *type, CilTypeInfo *info, Diag *diag)
{
    MonoObject *array = NULL;
    return arguments_of_type(type, &array, diag) &&
           list_types(array, &info->arguments, &info->argument_count, diag);
}

bool reflect_method_arguments(MonoMethod *method, CilMethodInfo *info, Diag *diag)
{
    MonoObject *array = NULL;
    return arguments_of_method(method, &array, diag) &&
           list_types(array, &info->arguments, &info->argument_count, diag);
}

static bool resolve_string(void *module, uint32_t token, CilTokenInfo *info, Diag *diag)
{
    MonoString *string = (MonoString *)call(RESOLVE_STRING, module, (void *[]){&token}, diag);
    if (!string)
        return false;
    info->string_length = (uint32_t)mono.string_length(string);
    size_t size_bytes = info->string_length * sizeof *info->string;
    void *copy = reply_allocate(size_bytes, diag);
    if (copy)
        info->string = memcpy(copy, mono.string_chars(string), size_bytes);
    return copy != NULL;
}

static bool identify(MonoObject *member, CilTokenInfo *info, Diag *diag)
{
    if (declares(TYPE_ARGUMENTS, member)) {
        info->type = type_id(member);
        return true;
    }
    bool is_field = declares(FIELD_HANDLE, member);
    MonoObject *handle = call(is_field ? FIELD_HANDLE : METHOD_HANDLE, member, NULL, diag);
    if (!handle)
        return false;
    if (is_field)
        info->field = *(CilFieldId *)mono.object_unbox(handle);
    else
        info->method = *(CilMethodId *)mono.object_unbox(handle);
    return true;
}

bool reflect_token(MonoImage *image, MonoMethod *user, uint32_t token, CilTokenInfo *info,
                   Diag *diag)
{
    *info = (CilTokenInfo){0};
    void *module = mono.module_get_object(mono.domain_get(), image);
    if (mono_metadata_token_code(token) == MONO_TOKEN_STRING)
        return resolve_string(module, token, info, diag);

    MonoObject *of_type = NULL;
    MonoObject *of_method = NULL;
    if (user && !(arguments_of_type(mono.method_get_class(user), &of_type, diag) &&
                  arguments_of_method(user, &of_method, diag)))
        return false;
    MonoObject *member = call(RESOLVE_MEMBER, module, (void *[]){&token, of_type, of_method}, diag);
    return member && identify(member, info, diag);
}

bool reflect_is_open(MonoMethod *method)
{
    Diag ignored;
    MonoObject *answer = call(METHOD_IS_OPEN, method_object(method), NULL, &ignored);
    return answer && *(const uint8_t *)mono.object_unbox(answer);
}

bool reflect_member_name(MonoClass *enumeration, int32_t value, const char **name)
{
    Diag ignored;
    int64_t widened = value;
    void *boxed = mono.value_box(mono.domain_get(), enumeration, &widened);
    MonoObject *found = call(ENUM_NAME, type_object(enumeration), &boxed, &ignored);
    char *text = found ? mono.string_to_utf8((MonoString *)found) : NULL;
    *name = text ? reply_format(&ignored, "%s", text) : NULL;
    mono.free(text);
    return *name != NULL;
}

/* Calls a static method of the shim. `result` is NULL where the program has no shim. */
static bool ask_shim(const char *type_name, const char *name, MonoMethod *subject,
                     MonoObject **result, Diag *diag)
{
    MonoObject *thrown = NULL;
    MonoType *type = mono.reflection_type_from_name((char *)type_name, mono.get_corlib());
    MonoMethod *method =
        type ? mono.class_get_method_from_name(mono.class_from_mono_type(type), name, 1) : NULL;
    *result = method
                  ? mono.runtime_invoke(method, NULL, (void *[]){method_object(subject)}, &thrown)
                  : NULL;
    return !thrown || fail_with(thrown, diag);
}

bool reflect_substitute(MonoMethod *method, CilMethodId *substitute, Diag *diag)
{
    MonoObject *found = NULL;
    CilTokenInfo info = {0};
    if (!ask_shim("ParallelGpu.Substitutes.Substitution, ParallelGpu", "Find", method, &found,
                  diag) ||
        (found && !identify(found, &info, diag)))
        return false;
    *substitute = info.method;
    return true;
}

uint32_t reflect_recursion_depth(MonoMethod *method)
{
    Diag ignored;
    MonoObject *depth = NULL;
    return ask_shim("ParallelGpu.GpuRecursionDepthAttribute, ParallelGpu", "Of", method, &depth,
                    &ignored) &&
                   depth
               ? *(const uint32_t *)mono.object_unbox(depth)
               : 0;
}

/* Mono reuses a domain's address and id, so the number is stored in the domain's own data. Two
 * threads that race here only compile a kernel twice. */
uintptr_t reflect_domain_number(Diag *diag)
{
    static atomic_uintptr_t count;
    MonoObject *thrown = NULL;
    MonoObject *domain = mono.runtime_invoke(find_member(CURRENT_DOMAIN), NULL, NULL, &thrown);
    void *key = mono.string_new(mono.domain_get(), "cilgpu domain number");
    if (thrown || !key)
        return fail_with(thrown, diag);
    MonoObject *known = invoke(GET_DATA, domain, &key, &thrown);
    if (known && !thrown)
        return *(uintptr_t *)mono.object_unbox(known);

    uintptr_t number = ++count;
    void *boxed = mono.value_box(mono.domain_get(), mono.get_uintptr_class(), &number);
    invoke(SET_DATA, domain, (void *[]){key, boxed}, &thrown);
    return number;
}

bool reflect_type_failure(MonoClass *type, Diag *diag)
{
    enum { PUBLIC_INSTANCE = 0x14 };
    int32_t flags = PUBLIC_INSTANCE;
    if (call(TYPE_METHODS, type_object(type), (void *[]){&flags}, diag))
        diag_fail(diag, DIAG_METADATA, NULL, "cannot load the type %s", mono.class_get_name(type));
    return false;
}

bool reflect_fail(const char *cause, bool is_damage, Diag *diag)
{
    if (!cause)
        cause = "Mono cannot load part of the program";
    /* Mono ends some messages with a list of the same facts, or with a second line. */
    const char *list = strstr(cause, " assembly:");
    size_t length = list ? (size_t)(list - cause) : strcspn(cause, "\n");
    if (length && cause[length - 1] == '.')
        length--;
    return diag_fail(diag, is_damage ? DIAG_INVALID_IL : DIAG_METADATA, NULL, "%.*s", (int)length,
                     cause);
}
