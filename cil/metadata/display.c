#include "cil/metadata/display.h"

typedef struct Display {
    const CilHost *host;
    Arena *arena;
    uint32_t types_left; /* a limit, since a nested generic's name can grow exponentially */
    Diag ignored;
} Display;

enum { TYPE_LIMIT = 64 };

static const char *type_name(Display *display, CilTypeId type);

static const char *with_arguments(Display *display, const char *name, const CilTypeId *arguments,
                                  uint32_t count)
{
    name = arena_string(display->arena, name);
    if (!count)
        return name;
    arguments = (const CilTypeId *)arena_copy(display->arena, (const void *)arguments,
                                              count * sizeof(CilTypeId));
    for (uint32_t i = 0; i < count; i++)
        name = arena_format(display->arena, "%s%s%s", name, i ? ", " : "<",
                            type_name(display, arguments[i]));
    return arena_format(display->arena, "%s>", name);
}

static const char *type_name(Display *display, CilTypeId type)
{
    if (!display->types_left)
        return "...";
    display->types_left--;
    CilTypeInfo info;
    if (!display->host->describe_type(type, &info, &display->ignored))
        return "?";
    return with_arguments(display, info.name, info.arguments, info.argument_count);
}

const char *cil_display_type(const CilHost *host, Arena *arena, CilTypeId type)
{
    return type_name(&(Display){.host = host, .arena = arena, .types_left = TYPE_LIMIT}, type);
}

const char *cil_display_method(const CilHost *host, Arena *arena, CilMethodId method)
{
    Display display = {.host = host, .arena = arena, .types_left = TYPE_LIMIT};
    CilMethodInfo info;
    if (!host->describe_method(method, &info, &display.ignored))
        return "?";
    const char *name = with_arguments(&display, info.name, info.arguments, info.argument_count);
    return arena_format(arena, "%s.%s", cil_display_type(host, arena, info.owner), name);
}
