/* Shows the importer the objects of the call that it compiles for. */
#include "hostglue/marshal/instances.h"

/* Evaluates the source afresh, because the plan has grown since the last observation. */
static MarshalInstances *look_at(Marshal *marshal, const CilPlan *plan, uint32_t source)
{
    if (!marshal_restart(marshal, plan))
        return NULL;
    marshal->is_observing = true;
    MarshalInstances *instances = marshal_instances_unchecked(marshal, source);
    marshal->is_observing = false;
    if (marshal->mismatched)
        diag_fail(marshal->diag, DIAG_HOST, NULL, "%s changed while the loop was being compiled",
                  plan->sources.items[source].name);
    return instances;
}

/* A collector that is running keeps marks in the low bits. */
static const void *header_of(const void *object)
{
    return (const void *)(*(const volatile uintptr_t *)object & ~(sizeof(void *) - 1));
}

static bool specialise(Marshal *marshal, CilSource *source, MarshalInstances *instances)
{
    if (!marshal_add_cases(marshal, instances, source))
        return false;
    for (size_t i = 0; i < instances->count; i++)
        if (instances->items[i].address)
            source->headers[instances->cases[i]] = header_of(instances->items[i].address);
    for (uint32_t i = 0; i < source->case_count; i++)
        if (!marshal_check_binding(marshal, &source->cases[i]))
            return false;
    return true;
}

static bool observe(void *state, CilPlan *plan, uint32_t source, Diag *diag)
{
    Marshal *marshal = state;
    marshal->diag = diag;
    MarshalInstances *instances = look_at(marshal, plan, source);
    return instances && specialise(marshal, &plan->sources.items[source], instances);
}

static bool may_adapt(void *state, CilMethodId method)
{
    const HostShim *shim = &((const Marshal *)state)->host->shim;
    return shim->may_adapt && shim->may_adapt(method);
}

static bool adapt(void *state, CilTypeId declared, CilTypeId exact, CilMethodId method,
                  CilMethodId *accessor, Diag *diag)
{
    Marshal *marshal = state;
    marshal->diag = diag;
    return marshal_check(marshal,
                         marshal->host->shim.find_accessor(declared, exact, method, accessor));
}

CilObserver marshal_observer(Marshal *marshal)
{
    return (CilObserver){.state = marshal,
                         .layout = marshal->follows ? marshal_layout(marshal->host) : NULL,
                         .observe = observe,
                         .may_adapt = may_adapt,
                         .adapt = adapt,
                         .find_trigger = marshal_find_trigger};
}
