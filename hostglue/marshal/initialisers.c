/* The static constructors that a call has the host run. */
#include "hostglue/marshal/instances.h"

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

bool marshal_initialise(Marshal *marshal, const IrFault *stop)
{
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
