#include "cil/metadata/names.h"

#include "cil/compiler.h"

#include <string.h>

enum { NAME_DEPTH_LIMIT = 3 };

bool cil_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *innermost_name(const Type *type)
{
    const char *nested = strrchr(type->info.name, '+');
    return nested ? nested + 1 : type->info.name;
}

static char *name_without_arguments(Compiler *compiler, const char *full_name)
{
    const char *start = full_name;
    for (const char *at = full_name; *at && *at != '+'; at++)
        if (*at == '.')
            start = at + 1;
    char *name = arena_string(&compiler->arena, start);
    char *end = name;
    for (const char *at = start; *at; at++) {
        if (*at == '`')
            at += strspn(at + 1, "0123456789");
        else
            *end++ = (char)(*at == '+' ? '.' : *at);
    }
    *end = '\0';
    return name;
}

static const char *nested_type_name(Compiler *compiler, const Type *type, int depth)
{
    Arena *arena = &compiler->arena;
    if (depth > NAME_DEPTH_LIMIT)
        return "...";
    if (type->info.kind == CIL_ARRAY)
        return arena_format(
            arena, "%s[%.*s]",
            nested_type_name(compiler, cil_type(compiler, type->info.element), depth + 1),
            (int)type->info.rank - 1, ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,");
    const char *name = name_without_arguments(compiler, type->info.name);
    for (uint32_t k = 0; k < type->info.argument_count; k++)
        name = arena_format(
            arena, "%s%s%s%s", name, k ? ", " : "<",
            nested_type_name(compiler, cil_type(compiler, type->info.arguments[k]), depth + 1),
            k + 1 == type->info.argument_count ? ">" : "");
    return name;
}

const char *cil_type_name(Compiler *compiler, const Type *type)
{
    return nested_type_name(compiler, type, 0);
}

const char *cil_field_name(Compiler *compiler, const Field *field)
{
    const char *name = field->info.name;
    if (!strcmp(name, "<>4__this") || !strcmp(name, "$this"))
        return "this";
    if (cil_starts_with(name, "<>") || strchr(name, '$') ||
        !strcmp(field->owner->info.name, CIL_STRUCT_LOOP) ||
        (name[0] == '_' && cil_is_framework(field->owner)))
        return "";
    if (name[0] != '<')
        return name;

    /* Backing fields and hoisted locals are "<name>suffix". */
    size_t length = strcspn(name + 1, ">");
    const char **shared =
        (const char **)arena_map_at(&compiler->arena, &compiler->interned, name, length + 1);
    if (!*shared)
        *shared = arena_format(&compiler->arena, "%.*s", (int)length, name + 1);
    return *shared;
}

const char *cil_join_names(Compiler *compiler, const char *outer, const char *inner)
{
    if (!inner || !*inner)
        return outer ? outer : "";
    if (!outer || !*outer)
        return inner;
    return arena_format(&compiler->arena, "%s.%s", outer, inner);
}

bool cil_is_framework(const Type *type)
{
    return !type->info.is_third_party && cil_starts_with(type->info.name, "System.");
}

bool cil_is_library(const Type *type)
{
    return cil_is_framework(type) || cil_starts_with(type->info.name, "ParallelGpu.Substitutes.") ||
           cil_starts_with(type->info.name, "Microsoft.FSharp.") ||
           cil_starts_with(type->info.name, "Microsoft.VisualBasic.") ||
           cil_starts_with(type->info.name, "Interop+") || !strcmp(type->info.name, "Interop");
}

bool cil_is_closure(const Type *type)
{
    const char *name = innermost_name(type);
    return type->info.kind == CIL_CLASS &&
           (cil_starts_with(name, "<>c") || (name[0] == '<' && strstr(name, ">c__AnonStorey")));
}

bool cil_is_delegate_cache(const Field *field)
{
    const char *name = field->info.name;
    return field->type->info.is_delegate &&
           (cil_starts_with(name, "<>9__") || cil_starts_with(name, "<>f__am$") ||
            cil_starts_with(name, "<>f__mg$") ||
            (innermost_name(field->owner)[0] == '<' && strstr(innermost_name(field->owner), ">O")));
}
