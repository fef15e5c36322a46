/* The static constructors and lazy getters that a call has the host run. */
#include "hostglue/marshal/instances.h"

/* Each costs a launch, so a cache with an entry for every iteration would take quadratic time. */
enum { GETTER_CALL_LIMIT = 100 };

bool marshal_check_initialiser(Marshal *marshal, HostResult result, const HostObject *thrown,
                               const char *subject)
{
    if (result != HOST_THREW)
        return marshal_check(marshal, result);
    if (thrown->address && marshal->host->shim.note_thrown)
        marshal->host->shim.note_thrown(thrown->address);
    return diag_fail(marshal->diag, DIAG_HOST, NULL, "the type initialiser threw when %s was used",
                     subject);
}

CilTrigger marshal_find_trigger(void *state, CilTypeId type, bool *has_started)
{
    const Marshal *marshal = state;
    *has_started = marshal->assumes_initialised;
    for (const MarshalStarted *started = marshal->started; started; started = started->earlier)
        *has_started |= started->type == type;
    return marshal->host->objects.find_trigger(type);
}

static bool refuse_to_fill(Marshal *marshal, const IrFault *stop)
{
    return diag_refuse(marshal->diag, DIAG_SHAPE_CHANGE, stop->site, stop->message,
                       "call it before the loop");
}

/* If a getter threw and its cache is still empty, the filling threw. */
static bool may_call(Marshal *marshal, const IrFault *stop, MarshalFilled call)
{
    uint32_t count = 0;
    for (const MarshalFilled *filled = marshal->filled; filled; filled = filled->earlier, count++)
        if (filled->getter == call.getter && filled->object == call.object &&
            filled->arguments == call.arguments)
            return marshal_check(marshal, filled->result) && refuse_to_fill(marshal, stop);
    return (marshal->host->shim.call_getter && count < GETTER_CALL_LIMIT) ||
           refuse_to_fill(marshal, stop);
}

static bool call_getter(Marshal *marshal, const IrFault *stop)
{
    CilMethodId getter = (CilMethodId)stop->origin;
    const HostShim *shim = &marshal->host->shim;
    MarshalFilled call = {getter, .arguments = marshal->diag->length, .earlier = marshal->filled};
    if (marshal->diag->index) {
        const MarshalInstances *receiver =
            marshal_instances(marshal, (uint32_t)marshal->diag->index - 1);
        if (!receiver)
            return false;
        call.object = receiver->items[0].address;
    }
    MarshalFilled *filled =
        may_call(marshal, stop, call) ? MARSHAL_NEW(marshal, MarshalFilled, 1) : NULL;
    if (!filled)
        return false;
    *filled = call;
    marshal->filled = filled;

    /* The getter may wait for a thread that needs this executor. */
    shim->suspend();
    filled->result = shim->call_getter(getter, (void *)call.object, (int32_t)call.arguments,
                                       (int32_t)(call.arguments >> 32));
    return marshal_check(marshal, shim->resume());
}

bool marshal_initialise(Marshal *marshal, const IrFault *stop)
{
    if (cil_is_lazy_getter(marshal->plan, stop->origin))
        return call_getter(marshal, stop);
    CilTypeId type = (CilTypeId)stop->origin;
    MarshalStarted *started = MARSHAL_NEW(marshal, MarshalStarted, 1);
    if (!started)
        return false;
    *started = (MarshalStarted){type, marshal->started};
    marshal->started = started;

    /* Another thread may be running the constructor, and need this executor to finish it. */
    const HostShim *shim = &marshal->host->shim;
    if (shim->suspend)
        shim->suspend();
    HostObject thrown = {0};
    HostResult result = marshal->host->objects.initialise(marshal->pins, type, &thrown);
    HostResult resumed = shim->resume ? shim->resume() : HOST_OK;
    return marshal_check_initialiser(marshal, result, &thrown, stop->message) &&
           marshal_check(marshal, resumed);
}
