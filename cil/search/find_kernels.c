/* Finds the kernels of a program without running it. No loop is known by name: the shim's own IL
 * says whether a call launches the delegate that it is given, or a kernel of the shim's. */
#include "cil/cil.h"
#include "cil/search/flow.h"

#include <stddef.h>

/* What a method of the shim launches. */
typedef struct Loop {
    bool *launches_parameter;
    LIST(CilMethodId) kernels;
    bool is_strict;
} Loop;

typedef struct Finder {
    const CilSearch *search;
    Arena arena;
    Flow *program;
    ArenaMap loops, reported;
    Diag *diag;
} Finder;

/* A virtual kernel stands for its overrides in the classes that the loop makes. */
static void add_kernels(Finder *finder, Loop *loop, const Flow *shim, const FlowPointer *pointer)
{
    const CilHost *host = finder->search->host;
    CilMethodInfo method;
    Diag ignored;
    if (!pointer->is_virtual || finder->search->is_open(pointer->method) ||
        !host->describe_method(pointer->method, &method, &ignored)) {
        LIST_PUSH(&finder->arena, loop->kernels, pointer->method);
        return;
    }
    for (uint32_t i = 0; i < shim->constructed.count; i++) {
        CilTypeId type = shim->constructed.items[i];
        CilMethodId target = NULL;
        if (host->is_instance(type, method.owner) &&
            host->resolve_virtual(type, pointer->method, &target, &ignored))
            LIST_PUSH(&finder->arena, loop->kernels, target);
    }
}

static Loop *study_loop(Finder *finder, const FlowCall *call)
{
    Flow *shim = flow_create(finder->search->host, &finder->arena, &call->callee, 1, true);
    if (!finder->program->unreadable)
        finder->program->unreadable = shim->unreadable;
    Loop *loop = ARENA_NEW(&finder->arena, Loop, 1);
    loop->is_strict = shim->launches_strictly;
    loop->launches_parameter = ARENA_NEW(&finder->arena, bool, call->parameter_count);
    for (uint32_t i = 0; i < call->parameter_count; i++)
        loop->launches_parameter[i] =
            call->delegate_types[i] && flow_parameter_reaches(shim, call->callee, i, FLOW_LAUNCH);

    /* Later launches repeat the user's code for huge ranges, or for partial results. */
    FlowPointers launched = flow_pointers_to(shim, FLOW_LAUNCH);
    if (launched.count)
        add_kernels(finder, loop, shim, launched.items[0]);
    return loop;
}

static const Loop *loop_of(Finder *finder, const FlowCall *call)
{
    uint64_t *known = arena_map_at(&finder->arena, &finder->loops, (const void *)&call->callee,
                                   sizeof(CilMethodId));
    if (!*known)
        *known = (uintptr_t)study_loop(finder, call);
    return (const Loop *)(uintptr_t)*known;
}

static void report(Finder *finder, CilKernelUse use, FlowSite site)
{
    use.caller = site.caller;
    use.il_offset = site.il_offset;
    uint64_t *ways =
        arena_map_at(&finder->arena, &finder->reported, &use, offsetof(CilKernelUse, caller));
    uint64_t way = 1U << use.is_strict;
    if (*ways & way)
        return;
    *ways |= way;
    finder->search->found(finder->search->state, &use);
}

/* Reports the kernel as often as it takes to bind each delegate that the call may be given. */
static void report_bound(Finder *finder, const FlowCall *call, CilKernelUse use)
{
    FlowPointers choices[CIL_BINDING_LIMIT];
    uint32_t count = 0;
    uint32_t use_count = 1;
    for (uint32_t i = 0; i < call->parameter_count && count < CIL_BINDING_LIMIT; i++) {
        if (!call->delegate_types[i])
            continue;
        choices[count] = flow_pointers_to(finder->program, call->arguments[i]);
        if (choices[count].count > use_count)
            use_count = choices[count].count;
        if (choices[count].count)
            use.bindings[count++].type = call->delegate_types[i];
    }
    for (uint32_t number = 0; number < use_count; number++) {
        for (uint32_t k = 0; k < count; k++)
            use.bindings[k].method = choices[k].items[number % choices[k].count]->method;
        report(finder, use, count ? choices[0].items[number % choices[0].count]->site : call->site);
    }
}

static void report_call(Finder *finder, const FlowCall *call)
{
    const Loop *loop = loop_of(finder, call);
    for (uint32_t i = 0; i < call->parameter_count; i++) {
        if (!loop->launches_parameter[i])
            continue;
        FlowPointers bodies = flow_pointers_to(finder->program, call->arguments[i]);
        for (uint32_t k = 0; k < bodies.count; k++)
            report(finder, (CilKernelUse){bodies.items[k]->method, .is_strict = loop->is_strict},
                   bodies.items[k]->site);
    }
    for (uint32_t i = 0; i < loop->kernels.count; i++)
        report_bound(finder, call,
                     (CilKernelUse){loop->kernels.items[i], .is_strict = loop->is_strict});
}

static bool find(void *state)
{
    Finder *finder = state;
    const CilSearch *search = finder->search;
    Flow *program =
        flow_create(search->host, &finder->arena, search->methods, search->method_count, false);
    finder->program = program;
    for (uint32_t i = 0; i < program->calls.count; i++)
        report_call(finder, &program->calls.items[i]);

    const Diag *failure = program->unreadable;
    for (uint32_t i = 0; i < program->gaps.count && !failure; i++)
        if (flow_pointers_to(program, program->gaps.items[i].place).count)
            failure = program->gaps.items[i].cause;
    if (failure)
        *finder->diag = *failure;
    return !failure;
}

bool cil_find_kernels(const CilSearch *search, Diag *diag)
{
    Finder finder = {.search = search, .diag = diag};
    bool complete = arena_protect(find, &finder, diag);
    arena_release(&finder.arena);
    return complete;
}
