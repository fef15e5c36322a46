/* Framework methods that are replaced by C# in the shim's Substitutes folder. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"

#include <string.h>

Method *cil_find_substitute(Compiler *compiler, const Method *method)
{
    CilMethodId found = NULL;
    if (compiler->host->find_substitute &&
        !compiler->host->find_substitute(method->id, &found, compiler->diag))
        cil_refuse_as_reported(compiler);
    return found ? cil_method(compiler, found) : NULL;
}

/* The detail says whether only Mono needs it. */
static bool substitute(Compiler *compiler, IntrinsicCall *call)
{
    Method *method = !call->detail || compiler->host->is_mono
                         ? cil_find_substitute(compiler, call->method)
                         : NULL;
    if (method)
        call->result = cil_call(compiler, method, call->arguments);
    return method != NULL;
}

/* The framework's own code goes on taking its plain paths. */
static bool substitute_for_user(Compiler *compiler, IntrinsicCall *call)
{
    return !(compiler->frame && cil_is_library(compiler->frame->method->owner)) &&
           substitute(compiler, call);
}

static bool is_list(const Type *type)
{
    return !strcmp(type->info.name, "System.Collections.Generic.List`1");
}

/* Whether enumerating an object of exactly this type gives what its indexer does. */
static bool is_indexed(Compiler *compiler, const Type *type, const Type *element)
{
    return type->info.is_vector || !strcmp(type->info.name, "System.String") ||
           (is_list(type) && cil_type_argument(compiler, type) == element);
}

/* Whether the operand tells an array, a string and a list apart. If not, postponing its call will.
 */
static bool shows_class(const Compiler *compiler, Operand operand)
{
    return (operand.type && operand.type->info.base) || cil_as_creation(compiler, operand.value);
}

/* The class of an operand that shows one; NULL for an array or a string that the kernel made. */
static const Type *class_of(const Compiler *compiler, Operand operand)
{
    const Creation *creation = cil_as_creation(compiler, operand.value);
    if (creation)
        return creation->kind == CREATION_OBJECT ? creation->type : NULL;
    return operand.type;
}

static bool postpone(Compiler *compiler, IntrinsicCall *call)
{
    call->result = cil_postpone(compiler, (Invocation){.method = call->method}, call->arguments);
    return true;
}

static bool is_of_class(Compiler *compiler, IntrinsicCall *call)
{
    Operand source = call->arguments[0];
    if (!shows_class(compiler, source))
        return postpone(compiler, call);
    const Type *wanted = cil_method_argument(compiler, call->method, 0);
    const Creation *creation = cil_as_creation(compiler, source.value);
    const Type *type = class_of(compiler, source);
    bool matches = type                ? compiler->host->is_instance(type->id, wanted->id)
                   : creation->literal ? !strcmp(wanted->info.name, "System.String")
                                       : wanted->info.is_vector;
    call->result = cil_operand(cil_int32(compiler, matches));
    return true;
}

/* Whether LINQ's own ToArray allocates just once. */
static bool knows_length(const Type *type)
{
    static const char *const prefixes[] = {"Range", "Repeat", "ArraySelect", "ListSelect",
                                           "Ordered"};
    const char *own_name = strrchr(type->info.name, '+');
    for (size_t k = 0; own_name && k < sizeof prefixes / sizeof *prefixes; k++)
        if (cil_is_framework(type) && cil_starts_with(own_name + 1, prefixes[k]))
            return true;
    return false;
}

/* LINQ's aggregates have paths of their own for arrays and lists, which a substitute follows by the
 * indexer. Any other sequence is left to LINQ's IL, so the exact class matters: a subclass of List
 * may enumerate in its own way. The resolver, which has no frame, knows it. */
static bool aggregate(Compiler *compiler, IntrinsicCall *call)
{
    Method *method = cil_find_substitute(compiler, call->method);
    if (!method)
        return false;
    Operand source = call->arguments[0];
    cil_check_argument(
        compiler, ir_not(&compiler->builder, cil_is_null(compiler, cil_object(compiler, source))),
        FAULT_NULL_ARGUMENT, "source");
    if (!shows_class(compiler, source))
        return postpone(compiler, call);

    const Type *type = class_of(compiler, source);
    if (type && compiler->frame && compiler->request->observer && !type->info.is_sealed &&
        !type->info.is_vector)
        return postpone(compiler, call);
    bool indexes =
        !type || is_indexed(compiler, type, cil_type_argument(compiler, method->parameters[0]));
    if (cil_starts_with(method->info.name, "To") ? indexes || knows_length(type) : !indexes)
        return false;
    call->result = cil_call(compiler, method, call->arguments);
    return true;
}

static bool as_class(Compiler *compiler, IntrinsicCall *call)
{
    return cil_return(compiler, call, cil_argument(compiler, call, 0));
}

enum { ON_BOTH_HOSTS, ON_MONO };

const Intrinsic cil_substitute_intrinsics[] = {
    {"System.Linq.Enumerable", "*", ANY_ARITY, aggregate, 0},
    {"System.Threading.Tasks.Parallel", "ForEach", ANY_ARITY, aggregate, 0},
    {"System.Threading.Tasks.Parallel", "For", ANY_ARITY, substitute, ON_BOTH_HOSTS},
    {"ParallelGpu.Substitutes.Sequence", "Is", 1, is_of_class, 0},
    {"ParallelGpu.Substitutes.Sequence", "As", 1, as_class, 0},
    {"ParallelGpu.Substitutes.PrivateMethods", "*", ANY_ARITY, substitute, ON_BOTH_HOSTS},
    {"System.Linq.*", "PartialQuickSort", 6, substitute, ON_BOTH_HOSTS},
    {"System.Collections.Generic.*", "GetEnumerator", 1, substitute, ON_BOTH_HOSTS},
    {"System.ArraySegment`1", "GetEnumerator", 1, substitute, ON_BOTH_HOSTS},
    {"System.Char", "ToUpperInvariant", 1, substitute, ON_BOTH_HOSTS},
    {"System.Char", "ToLowerInvariant", 1, substitute, ON_BOTH_HOSTS},
    {"System.Numerics.Vector", "get_IsHardwareAccelerated", 0, substitute_for_user, ON_BOTH_HOSTS},
    {"System.Array", "Sort", ANY_ARITY, substitute, ON_BOTH_HOSTS},
    {"System.Array", "Resize", 2, substitute, ON_BOTH_HOSTS},
    {"System.Array", "Reverse", ANY_ARITY, substitute, ON_BOTH_HOSTS},
    {"System.MemoryExtensions", "Sort", ANY_ARITY, substitute, ON_BOTH_HOSTS},
    {"System.MemoryExtensions", "Reverse", 1, substitute, ON_BOTH_HOSTS},
    {"System.Collections.Generic.ArraySortHelper`1", "Sort", ANY_ARITY, substitute, ON_BOTH_HOSTS},
    {"System.Globalization.CharUnicodeInfo", "*", 1, substitute, ON_MONO},
    {"System.Collections.Generic.EqualityComparer`1", "get_Default", 0, substitute, ON_MONO},
    {"System.Collections.Generic.Comparer`1", "get_Default", 0, substitute, ON_MONO},
    {"System.Array", "IndexOfImpl", 4, substitute, ON_MONO},
    {"System.Array", "LastIndexOfImpl", 4, substitute, ON_MONO},
    {"System.Drawing.KnownColorTable", "KnownColorToArgb", 1, substitute, ON_MONO},
    {0},
};
