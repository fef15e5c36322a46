#include "ir/guard/walk.h"

typedef struct Creation {
    const IrModule *module;
    bool fast_math;
    Arena kept;
    IrGuard *guard;
} Creation;

/* A helper's arguments range over what all its calls pass, so its callers come first. */
static void walk_functions(GuardBuild *build)
{
    const IrModule *module = build->module;
    for (uint32_t index = 0; index < module->functions.count; index++)
        build->callees[index].arguments = ARENA_NEW(
            build->nodes.arena, GuardRef, module->functions.items[index]->arguments.count);
    build->callees[0].reached = GUARD_TRUE;
    IrRefList order = ir_callers_first(module, build->nodes.arena);
    GuardFacts kernel = guard_walk(build, 0);
    for (uint32_t next = 1; next < order.count; next++)
        guard_walk(build, order.items[next]);
    guard_find_strides(build, &kernel);
    guard_find_references(build, &kernel);
}

static bool create(void *state, Arena *scratch)
{
    Creation *creation = state;
    const IrModule *module = creation->module;
    IrGuard *guard = creation->guard = ARENA_NEW(&creation->kept, IrGuard, 1);
    guard->arena = creation->kept;
    guard->parameter_count = module->parameters.count;
    guard->fault_count = module->faults.count;
    guard->sizes = ARENA_NEW(&guard->arena, GuardRef, guard->parameter_count);
    guard->accesses = ARENA_NEW(&guard->arena, IrAccess, guard->parameter_count);
    guard->may_fault = ARENA_NEW(&guard->arena, bool, guard->fault_count);

    GuardBuild build = {.guard = guard, .module = module};
    guard_start_nodes(&build.nodes, scratch);
    build.nodes.fast_math = creation->fast_math;
    build.provenance = ir_provenance(module, scratch);
    build.callees = ARENA_NEW(scratch, GuardCallee, module->functions.count);
    walk_functions(&build);
    guard_keep_needed(guard, &build.nodes);
    return true;
}

IrGuard *ir_guard_create(const IrModule *module, bool fast_math, Diag *diag)
{
    Creation creation = {.module = module, .fast_math = fast_math};
    if (arena_lend(create, &creation, diag))
        return creation.guard;
    ir_guard_destroy(creation.guard);
    return NULL;
}

void ir_guard_destroy(IrGuard *guard)
{
    if (!guard)
        return;
    Arena arena = guard->arena; /* the guard lives in it */
    arena_release(&arena);
}
