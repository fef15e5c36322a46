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

/* Whether only the instances that the launch reaches need to fit. */
static bool may_wait_for_window(const CilSource *source)
{
    for (uint32_t k = 0; k < source->case_count; k++)
        if (source->cases[k].is_collectible)
            return false;
    return source->many && !source->is_cast;
}

/* A kernel that follows references checks the cases of its `many` sources itself. */
static MarshalFit compare_cases(Marshal *marshal, bool is_windowed)
{
    const CilPlan *plan = marshal->plan;
    for (uint32_t k = 0; k < plan->sources.count; k++) {
        const CilSource *source = &plan->sources.items[k];
        if (!source->specialised || (source->many && plan->follows) ||
            may_wait_for_window(source) != is_windowed)
            continue;
        if ((is_windowed && !marshal_read_captures(marshal)) || !marshal_instances(marshal, k))
            return marshal->mismatched ? MARSHAL_DIFFERS : MARSHAL_FAILED;
    }
    return MARSHAL_FITS;
}

MarshalFit marshal_select(Marshal *marshal, const CilKernel *kernel, MarshalMemo *memo)
{
    const CilPlan *plan = &kernel->plan;
    marshal->module = kernel->module;
    marshal->memo = memo;
    if (!marshal_restart(marshal, plan))
        return MARSHAL_FAILED;
    /* The cases come first, as only they show that the other ids are still loaded. */
    MarshalFit fit = compare_cases(marshal, false);
    for (uint32_t k = 0; fit == MARSHAL_FITS && k < plan->editables.count; k++)
        fit = compare_code(marshal, &plan->editables.items[k]);
    for (uint32_t k = 0; fit == MARSHAL_FITS && k < plan->initialisers.count; k++)
        fit = compare_initialiser(marshal, &plan->initialisers.items[k]);
    return fit == MARSHAL_FITS ? compare_cases(marshal, true) : fit;
}
