/* From the name that a user types to kernels. A method answers to its name in the metadata and to
 * the names that it has in the source: a lambda to the method around it, a local function to that
 * and to its own. A name may leave out any namespaces and types at its start. */
#include "hostglue/cli/program.h"

#include <string.h>

enum { LISTED_LIMIT = 20, NAME_COUNT = 4 };

typedef struct Match {
    CilKernelUse use;
    const char *name; /* in full */
} Match;

typedef struct Selection {
    CliProgram *program;
    Arena *arena;
    const char *wanted;
    LIST(Match) matches;
} Selection;

/* "A+B`1::C" and "A/B.C" both become "A.B.C". */
static char *plain(Arena *arena, const char *name)
{
    char *text = arena_string(arena, name);
    char *end = text;
    while (*name) {
        if (*name == '`') {
            name += 1 + strspn(name + 1, "0123456789");
        } else if (strchr("+/:", *name)) {
            name += strspn(name, "+/:");
            *end++ = '.';
        } else {
            *end++ = *name++;
        }
    }
    *end = '\0';
    return text;
}

/* Compilers name what they make after its method: "<Main>b__0", "<<Main>$>b__0", "<Run>d__2". */
static const char *enclosed_name(Arena *arena, const char *name)
{
    size_t brackets = strspn(name, "<");
    int length = (int)strcspn(name + brackets, ">");
    return brackets && length ? arena_format(arena, "%.*s", length, name + brackets) : NULL;
}

/* Cuts a compiler's own types off `type`, and returns the method that they were made for. */
static const char *cut_generated_types(Arena *arena, char *type)
{
    const char *method = NULL;
    char *first = strstr(type, "+<");
    for (const char *part = first; part && !method; part = strstr(part + 1, "+<"))
        method = enclosed_name(arena, part + 1);
    if (first)
        *first = '\0';
    return method;
}

/* Some stay NULL. */
static void names_of(Selection *selection, CilMethodId id, const char *names[NAME_COUNT])
{
    const CilHost *host = selection->program->runtime->host;
    Arena *arena = selection->arena;
    CilMethodInfo method;
    CilTypeInfo owner;
    Diag ignored;
    if (!id || !host->describe_method(id, &method, &ignored))
        return;
    const char *name = arena_string(arena, method.name);
    if (!host->describe_type(method.owner, &owner, &ignored))
        return;

    char *type = arena_string(arena, owner.name);
    names[0] = plain(arena, arena_format(arena, "%s.%s", type, name));
    const char *outer = cut_generated_types(arena, type);
    const char *around = enclosed_name(arena, name) ? enclosed_name(arena, name) : outer;
    names[1] = plain(arena, arena_format(arena, "%s.%s", type, around ? around : name));
    names[2] = plain(arena, arena_format(arena, "%s.%s", type, name));
    const char *local = strstr(name, ">g__");
    if (local)
        names[3] =
            arena_format(arena, "%s.%.*s", names[1], (int)strcspn(local + 4, "|"), local + 4);
}

static bool ends_with_name(const char *name, const char *wanted)
{
    size_t length = strlen(name);
    size_t wanted_length = strlen(wanted);
    if (length < wanted_length || strcmp(name + length - wanted_length, wanted) != 0)
        return false;
    return length == wanted_length || name[length - wanted_length - 1] == '.';
}

static bool try_method(Selection *selection, CilKernelUse use, CilMethodId named)
{
    const char *names[NAME_COUNT] = {0};
    names_of(selection, named, names);
    for (size_t i = 0; i < NAME_COUNT; i++) {
        if (names[i] && ends_with_name(names[i], selection->wanted)) {
            LIST_PUSH(selection->arena, selection->matches, (Match){use, names[i]});
            return true;
        }
    }
    return false;
}

static CilKind kind_of(const CilHost *host, CilTypeUse use)
{
    CilTypeInfo type;
    Diag ignored;
    return !use.by_ref && host->describe_type(use.type, &type, &ignored) ? type.kind : CIL_POINTER;
}

static bool has_kernel_shape(const CilHost *host, CilMethodId id)
{
    CilMethodInfo method;
    Diag ignored;
    if (!host->describe_method(id, &method, &ignored) || method.parameter_count != 1 ||
        method.name[0] == '.')
        return false;
    CilKind index = kind_of(host, method.parameters[0]);
    return (index == CIL_I32 || index == CIL_I64) && kind_of(host, method.result) == CIL_VOID;
}

static void match_methods(Selection *selection, bool any_shape)
{
    const CliProgram *program = selection->program;
    for (uint32_t i = 0; i < program->methods.count; i++) {
        CilMethodId method = program->methods.items[i];
        if (any_shape || has_kernel_shape(program->runtime->host, method))
            try_method(selection, (CilKernelUse){.kernel = method}, method);
    }
}

static bool has_match_named(const Selection *selection, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(selection->matches.items[i].name, name) == 0)
            return true;
    return false;
}

static bool refuse_ambiguous(const Selection *selection, const char *name)
{
    cli_fail("%s is ambiguous in %s; name one of:", name, selection->program->path);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < selection->matches.count && listed <= LISTED_LIMIT; i++) {
        const char *candidate = selection->matches.items[i].name;
        if (!has_match_named(selection, i, candidate))
            cli_print(stderr, "  %s\n", listed++ < LISTED_LIMIT ? candidate : "...");
    }
    return false;
}

/* Overloads share a name, and so are taken together. A name in full is never ambiguous. */
static bool choose(Selection *selection, const char *name, CliKernels *selected)
{
    bool is_full = has_match_named(selection, selection->matches.count, selection->wanted);
    const char *chosen = is_full ? selection->wanted : selection->matches.items[0].name;
    for (uint32_t i = 0; i < selection->matches.count; i++) {
        const Match *match = &selection->matches.items[i];
        if (strcmp(match->name, chosen) == 0)
            LIST_PUSH(selection->arena, *selected, match->use);
        else if (!is_full)
            return refuse_ambiguous(selection, name);
    }
    return true;
}

bool cli_select(CliProgram *program, const char *name, bool any_method, CliKernels *selected)
{
    Selection selection = {
        .program = program, .arena = &program->arena, .wanted = plain(&program->arena, name)};
    for (uint32_t i = 0; i < program->kernels.count; i++) {
        CilKernelUse use = program->kernels.items[i];
        bool matched = try_method(&selection, use, use.kernel);
        for (size_t k = 0; k < CIL_BINDING_LIMIT && !matched; k++)
            matched = try_method(&selection, use, use.bindings[k].method);
        if (!matched)
            try_method(&selection, use, use.caller);
    }
    if (!selection.matches.count)
        match_methods(&selection, false);
    bool is_kernel = selection.matches.count > 0;
    if (!is_kernel)
        match_methods(&selection, true);
    if (is_kernel || (any_method && selection.matches.count))
        return choose(&selection, name, selected);

    if (program->unreadable.code) {
        cli_report(program, NULL, &program->unreadable, stderr);
        return false;
    }
    if (!selection.matches.count)
        return cli_fail("%s has no method %s", program->path, name);
    return cli_fail("%s is no kernel and holds none; a kernel takes one int or long and returns "
                    "nothing",
                    selection.matches.items[0].name);
}
