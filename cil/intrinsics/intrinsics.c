#include "cil/intrinsics/intrinsics.h"

#include <string.h>

static const Intrinsic *const tables[] = {cil_math_intrinsics,       cil_memory_intrinsics,
                                          cil_native_intrinsics,     cil_allocation_intrinsics,
                                          cil_collection_intrinsics, cil_block_intrinsics,
                                          cil_search_intrinsics,     cil_atomic_intrinsics,
                                          cil_group_intrinsics,      cil_vector_intrinsics,
                                          cil_enum_intrinsics,       cil_substitute_intrinsics,
                                          cil_runtime_intrinsics,    NULL};

static bool name_matches(const char *pattern, const char *name)
{
    while (*pattern && *pattern == *name) {
        pattern++;
        name++;
    }
    return *pattern == '*' || *pattern == *name;
}

static bool row_matches(const Intrinsic *row, const Method *method)
{
    if (!name_matches(row->type, method->owner->info.name))
        return false;
    const char *name = method->info.name;
    const char *last_dot = strrchr(name + (name[0] == '.'), '.');
    return (row->arity == ANY_ARITY || (uint32_t)row->arity == method->parameter_count) &&
           name_matches(row->method, last_dot ? last_dot + 1 : name);
}

bool cil_has_intrinsic(const Method *method)
{
    for (const Intrinsic *const *table = tables; *table; table++)
        for (const Intrinsic *row = *table; row->type; row++)
            if (row_matches(row, method))
                return true;
    return false;
}

bool cil_call_intrinsic(Compiler *compiler, Method *method, const Operand *arguments,
                        Operand *result)
{
    IntrinsicCall call = {.method = method,
                          .arguments = arguments,
                          .result = {.kind = OPERAND_STRUCT, .type = method->result}};
    for (const Intrinsic *const *table = tables; *table; table++)
        for (const Intrinsic *row = *table; row->type; row++) {
            call.detail = row->detail;
            if (row_matches(row, method) && row->import(compiler, &call)) {
                *result = call.result;
                return true;
            }
        }
    return false;
}

IrRef cil_argument(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    return cil_flatten(compiler, call->arguments[position], call->method->parameters[position])[0];
}

bool cil_return(Compiler *compiler, IntrinsicCall *call, IrRef value)
{
    call->result = cil_assemble(compiler, &value, call->method->result);
    return true;
}
