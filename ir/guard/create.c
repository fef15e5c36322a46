#include "ir/guard/walk.h"

typedef struct Creation {
    const IrModule *module;
    Arena kept, scratch;
    IrGuard *guard;
} Creation;

/* The next call from `ref` on in a function's values, or none. */
static IrRef next_call(const IrFunction *function, IrRef ref)
{
    for (; ref < function->values.count; ref++)
        if (ir_value(function, ref)->op == IR_CALL && ir_value(function, ref)->block)
            return ref;
    return IR_NONE;
}

/* Each function after all that call it; helpers never recurse. */
static void walk_functions(GuardBuild *build)
{
    const IrModule *module = build->module;
    uint32_t count = module->functions.count;
    uint32_t *calls_left = ARENA_NEW(build->nodes.arena, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        const IrFunction *function = module->functions.items[index];
        build->callees[index].arguments =
            ARENA_NEW(build->nodes.arena, GuardRef, function->arguments.count);
        for (IrRef call = next_call(function, 1); call; call = next_call(function, call + 1))
            calls_left[ir_value(function, call)->immediate]++;
    }
    uint32_t *ready = ARENA_NEW(build->nodes.arena, uint32_t, count);
    uint32_t ready_count = 0;
    for (uint32_t index = 0; index < count; index++)
        if (!calls_left[index])
            ready[ready_count++] = index;
    GuardFacts kernel = {0};
    build->callees[0].reached = GUARD_TRUE;
    while (ready_count) {
        uint32_t index = ready[--ready_count];
        GuardFacts facts = guard_walk(build, index);
        if (index == 0)
            kernel = facts;
        const IrFunction *function = facts.function;
        for (IrRef call = next_call(function, 1); call; call = next_call(function, call + 1))
            if (!--calls_left[ir_value(function, call)->immediate])
                ready[ready_count++] = (uint32_t)ir_value(function, call)->immediate;
    }
    guard_find_strides(build, &kernel);
    guard_find_references(build, &kernel);
}

static bool create(void *state)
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
    guard_start_nodes(&build.nodes, &creation->scratch);
    build.provenance = ir_provenance(module, &creation->scratch);
    build.callees = ARENA_NEW(&creation->scratch, GuardCallee, module->functions.count);
    walk_functions(&build);
    guard_keep_needed(guard, &build.nodes);
    return true;
}

IrGuard *ir_guard_create(const IrModule *module, Diag *diag)
{
    Creation creation = {.module = module};
    bool created = arena_protect(create, &creation, diag);
    arena_release(&creation.scratch);
    if (created)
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
