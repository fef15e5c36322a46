/* Whether a kernel that was compiled for an earlier call serves this one. */
#include "hostglue/marshal/instances.h"

#include <string.h>

static MarshalFit compare_code(Marshal *marshal, const CilEditable *compiled)
{
    CilBodyInfo body;
    if (!marshal->host->metadata->read_body(compiled->method, &body, marshal->diag))
        return MARSHAL_FAILED;
    bool is_same = body.code_bytes == compiled->code_bytes &&
                   memcmp(body.code, compiled->code, body.code_bytes) == 0;
    return is_same ? MARSHAL_FITS : MARSHAL_OUTDATED;
}

static MarshalFit compare_initialiser(Marshal *marshal, const CilInitialiser *compiled)
{
    bool has_started = false;
    if (marshal_find_trigger(marshal, compiled->type, &has_started) == CIL_TRIGGER_NONE)
        return MARSHAL_OUTDATED;
    if (has_started == compiled->has_started)
        return MARSHAL_FITS;
    marshal_mismatch(marshal, (CilCase){.type = compiled->type});
    return MARSHAL_DIFFERS;
}

MarshalFit marshal_select(Marshal *marshal, const CilPlan *plan)
{
    if (!marshal_restart(marshal, plan))
        return MARSHAL_FAILED;
    /* The cases come first, as only they show that the other ids are still loaded. */
    for (uint32_t source = 0; source < plan->sources.count; source++)
        if (plan->sources.items[source].specialised && !marshal_instances(marshal, source))
            return marshal->mismatched ? MARSHAL_DIFFERS : MARSHAL_FAILED;

    MarshalFit fit = MARSHAL_FITS;
    for (uint32_t k = 0; fit == MARSHAL_FITS && k < plan->editables.count; k++)
        fit = compare_code(marshal, &plan->editables.items[k]);
    for (uint32_t k = 0; fit == MARSHAL_FITS && k < plan->initialisers.count; k++)
        fit = compare_initialiser(marshal, &plan->initialisers.items[k]);
    return fit;
}
