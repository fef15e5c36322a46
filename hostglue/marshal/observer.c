/* Shows the importer the objects of the call that it compiles for. */
#include "hostglue/marshal/instances.h"

/* The plan has grown since the last look, so each look starts afresh. */
static MarshalInstances *look_at(Marshal *marshal, const CilPlan *plan, uint32_t source)
{
    if (!marshal_restart(marshal, plan))
        return NULL;
    MarshalInstances *instances = marshal_instances_unchecked(marshal, source);
    if (marshal->mismatched)
        diag_fail(marshal->diag, DIAG_HOST, NULL, "%s changed while the loop was being compiled",
                  plan->sources.items[source].name);
    return instances;
}

static bool specialise(Marshal *marshal, CilSource *source, MarshalInstances *instances)
{
    source->specialised = true;
    if (!marshal_classify(marshal, instances, source->cases, &source->case_count, CIL_CASE_LIMIT))
        return marshal->mismatched && diag_fail(marshal->diag, DIAG_LIMIT, NULL,
                                                "%s holds more than %d different types or methods",
                                                source->name, CIL_CASE_LIMIT);
    for (uint32_t i = 0; i < source->case_count; i++)
        if (!marshal_check_binding(marshal, &source->cases[i]))
            return false;
    return true;
}

static bool observe(void *state, CilPlan *plan, uint32_t source, Diag *diag)
{
    Marshal *marshal = state;
    Diag *outer = marshal->diag;
    marshal->diag = diag;
    MarshalInstances *instances = look_at(marshal, plan, source);
    bool observed = instances && specialise(marshal, &plan->sources.items[source], instances);
    marshal->diag = outer;
    return observed;
}

/* All instances must agree, since one kernel serves them all. */
static bool find_accessor(Marshal *marshal, CilSource *source, MarshalInstances *instances,
                          CilMethodId method, CilMethodId *accessor)
{
    const HostShim *shim = &marshal->host->shim;
    bool asked = false;
    for (size_t i = 0; i < instances->count; i++) {
        void *object = instances->items[i].address;
        CilMethodId found = NULL;
        if (!object)
            continue;
        if (!marshal_check(marshal, shim->find_accessor(object, source->declared, method, &found)))
            return false;
        if (asked && found != *accessor)
            return diag_fail(marshal->diag, DIAG_REFERENCE, NULL,
                             "%s mixes adapted collections with others", source->name);
        *accessor = found;
        asked = true;
    }
    return asked ||
           marshal_check(marshal, shim->find_accessor(NULL, source->declared, method, accessor));
}

static bool adapt(void *state, CilPlan *plan, uint32_t source, CilMethodId method,
                  CilMethodId *accessor, Diag *diag)
{
    Marshal *marshal = state;
    *accessor = NULL;
    if (!marshal->host->shim.find_accessor)
        return true;

    Diag *outer = marshal->diag;
    marshal->diag = diag;
    CilSource *route = &plan->sources.items[source];
    MarshalInstances *instances = look_at(marshal, plan, source);
    bool answered = instances && find_accessor(marshal, route, instances, method, accessor) &&
                    (!*accessor || specialise(marshal, route, instances));
    marshal->diag = outer;
    return answered;
}

CilObserver marshal_observer(Marshal *marshal)
{
    return (CilObserver){.state = marshal, .observe = observe, .adapt = adapt};
}
