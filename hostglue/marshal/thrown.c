/* The captured objects in the message of a `throw`. The kernel leaves only their routes, so a call
 * that does not fault pays nothing for them. */
#include "hostglue/marshal/instances.h"

/* The rows of several arrays are numbered only by their tables, and are not found. */
static bool find_instance(Marshal *marshal, uint32_t number, uint32_t index, HostObject *found)
{
    const CilSource *source = &marshal->plan->sources.items[number];
    if (!source->many || source->kind == CIL_SOURCE_LINKED) {
        const MarshalInstances *instances = marshal_instances(marshal, number);
        size_t position = source->many ? index : 0;
        if (!instances || position >= instances->count)
            return false;
        *found = instances->items[position];
        return true;
    }
    if (!find_instance(marshal, source->parent, index, found))
        return false;
    if (source->kind == CIL_SOURCE_REFERENCE) {
        *found = (HostObject){.data = found->data ? found->data + source->offset_bytes : NULL};
        return marshal->host->objects.pin_references(marshal->pins, found, 1) == HOST_OK;
    }
    if (source->kind != CIL_SOURCE_ELEMENTS || marshal->plan->sources.items[source->parent].many)
        return source->kind == CIL_SOURCE_CASES;
    size_t position = (size_t)marshal->sources[source->parent].window.first + index;
    bool exists = position < found->length;
    *found = (HostObject){.data = exists ? found->data + (position * source->element_bytes) : NULL};
    return exists;
}

static const CilThrow *find_recipe(const IrModule *module, const Diag *diag)
{
    for (uint32_t k = 0; diag->code == DIAG_FAULT && k < module->faults.count; k++)
        if (module->faults.items[k].origin == diag->origin && !module->faults.items[k].is_retried)
            return diag->origin;
    return NULL;
}

void marshal_report_thrown(Marshal *marshal)
{
    Diag *fault = marshal->diag, ignored;
    const CilThrow *recipe = find_recipe(marshal->module, fault);
    if (!recipe || !marshal->host->shim.note_detail)
        return;
    marshal->diag = &ignored;
    for (const CilStep *step = recipe->steps; step < recipe->steps + recipe->step_count; step++) {
        if (step->kind != CIL_STEP_OBJECT)
            continue;
        uint64_t route = (uint64_t)fault->details[step->number];
        HostObject object = {0};
        if (route == CIL_NULL_ROUTE ||
            (route != CIL_UNKNOWN_ROUTE &&
             find_instance(marshal, (uint32_t)(route >> 32) - 1, (uint32_t)route, &object)))
            marshal->host->shim.note_detail((int32_t)step->number, object.address);
    }
    marshal->diag = fault;
}
