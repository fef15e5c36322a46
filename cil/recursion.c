#include "cil/recursion.h"

#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "cil/resolve/resolve.h"
#include "ir/recursion/recursion.h"

#include <string.h>

enum { USUAL_DEPTH = 64, FUNCTION_LIMIT = 256, GROWTH_LIMIT = 6 };

/* In values before promotion. Even a small level costs the resolver time. */
enum { INLINING_BUDGET = 250000, LEVEL_COST = 600 };

/* Detects polymorphic recursion, such as `Nest<T>` calling `Nest<List<T>>`. */
static bool outgrows(const Method *inner, const Method *outer)
{
    return inner->generic_weight > outer->generic_weight &&
           !strcmp(inner->info.name, outer->info.name) &&
           !strcmp(inner->owner->info.name, outer->owner->info.name);
}

/* Generic wrappers nest one method within itself without recursing, but only so far. */
static void refuse_growth(Compiler *compiler, const Method *method)
{
    uint32_t steps = 0;
    const Method *grown = method;
    for (const Frame *frame = compiler->frame; frame; frame = frame->caller) {
        if (outgrows(grown, frame->method)) {
            grown = frame->method;
            steps++;
        }
    }
    if (steps >= GROWTH_LIMIT)
        cil_refuse(compiler, DIAG_RECURSION,
                   "use recursion in which %s calls itself with ever larger generic arguments",
                   method->display_name);
}

static uint32_t count_levels(const Compiler *compiler, const Method *method)
{
    uint32_t levels = 0;
    for (const Site *site = compiler->builder.site; site; site = site->inlined_at)
        levels += site->origin == method->id;
    return levels;
}

/* The greatest that any method of the cycle states. */
static uint32_t find_depth(const Compiler *compiler, const Method *method)
{
    uint32_t depth = 0;
    for (const Site *site = compiler->builder.site; site && compiler->host->recursion_depth;
         site = site->origin == method->id ? NULL : site->inlined_at) {
        uint32_t stated = compiler->host->recursion_depth((CilMethodId)site->origin);
        depth = stated > depth ? stated : depth;
    }
    return depth ? depth : USUAL_DEPTH;
}

/* The framework writes `static T F() => F();` for a method whose body the runtime supplies. */
static void refuse_stub(Compiler *compiler, const Method *method)
{
    const Frame *frame = compiler->frame;
    if (frame && frame->method == method && cil_is_framework(method->owner) &&
        frame->body->blocks.count == 1)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s, which has no IL", method->display_name);
}

bool cil_is_recursive_call(Compiler *compiler, Method *method)
{
    refuse_stub(compiler, method);
    refuse_growth(compiler, method);
    for (const Frame *frame = compiler->frame; frame; frame = frame->caller)
        method->recursion.is_direct |= frame->method == method;
    bool is_nested = count_levels(compiler, method) > 0;
    if (is_nested && !method->recursion.depth)
        method->recursion.depth = find_depth(compiler, method);
    return is_nested || method->recursion.is_direct;
}

/* Composed delegates nest too, and in a grouped kernel they may wait at a barrier. */
bool cil_may_outline_recursion(const Compiler *compiler, const Method *method)
{
    uint32_t count = 0;
    for (uint32_t k = 0; k < compiler->outlines.count; k++)
        count += compiler->outlines.items[k]->method == method;
    return count < FUNCTION_LIMIT && (method->recursion.is_direct || !compiler->launch) &&
           count_levels(compiler, method) < method->recursion.depth;
}

static IrFault too_deep(Compiler *compiler, const Method *method)
{
    return (IrFault){
        DIAG_NOT_SUPPORTED,
        .message = arena_format(&compiler->module->arena,
                                "CG%d: %s recursed more than %u calls deep; give it a "
                                "greater [GpuRecursionDepth], or rewrite it as a loop.",
                                DIAG_RECURSION, method->display_name, method->recursion.depth)};
}

static void refuse_inlining(Compiler *compiler, void *state)
{
    const Method *method = state;
    cil_refuse(compiler, DIAG_RECURSION,
               "use recursion in which %s returns an object, takes one by reference or takes "
               "one made in the loop, unless a small constant limits the depth",
               method->display_name);
}

void cil_limit_inlined_recursion(Compiler *compiler, Method *method)
{
    uint32_t levels = count_levels(compiler, method);
    if (levels >= method->recursion.depth)
        cil_raise(compiler, too_deep(compiler, method));
    method->recursion.inlined_cost += levels ? LEVEL_COST + method->last_inlined_cost : 0;
    if (method->recursion.inlined_cost <= INLINING_BUDGET)
        return;
    cil_attempt(compiler, refuse_inlining, method);

    /* The whole function is given up. Resolving the calls in all those copies can take minutes. */
    IrFunction *function = compiler->builder.function;
    Site *site = compiler->builder.site;
    compiler->builder = ir_builder_before(function, ir_block(function, IR_ENTRY_BLOCK)->first);
    compiler->builder.site = site;
    refuse_inlining(compiler, method);
}

bool cil_remove_recursion(Compiler *compiler)
{
    IrModule *module = compiler->module;
    IrRecursion *functions = ARENA_NEW(&compiler->arena, IrRecursion, module->functions.count);
    bool has_recursion = false;
    for (uint32_t k = 0; k < compiler->outlines.count; k++) {
        const Outline *outline = compiler->outlines.items[k];
        const Method *method = outline->method;
        if (!method->recursion.depth)
            continue;
        has_recursion = true;
        IrFault fault = too_deep(compiler, method);
        fault.site = outline->called_at;
        functions[k + 1] = (IrRecursion){true, method->recursion.depth, module->faults.count};
        LIST_PUSH(&module->arena, module->faults, fault);
    }
    return !has_recursion ||
           ir_remove_recursion(module, functions, CIL_VALUE_LIMIT, compiler->diag);
}
