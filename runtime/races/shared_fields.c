/* The dependence test takes different rows for different memory. Rows that are fields of objects
 * often are not, as in `cells[i].Owner.Count++`, and only their addresses show it. */
#include "ir/analysis/provenance.h"
#include "runtime/races/remedy.h"

static bool is_fields(const Call *call, uint32_t parameter)
{
    return call->module->parameters.items[parameter].kind == IR_PARAMETER_ROWS &&
           call->arguments[parameter].rows.are_fields && !call->arguments[parameter].rows.hold;
}

static bool is_stored_to(const Launch *launch, uint32_t parameter)
{
    return !range_is_empty(launch->call.accesses[parameter].written) &&
           ir_races_may_store(launch->program->races->analysis, parameter);
}

/* Objects mostly lie in the order of their allocation. */
static bool ascend(RuntimeRows rows)
{
    uintptr_t latest = 0;
    for (size_t row = 0; row < rows.count; row++) {
        uintptr_t address = (uintptr_t)rows.addresses[row];
        if (address && address <= latest)
            return false;
        latest = address ? address : latest;
    }
    return true;
}

static uint32_t find_in_extent(const Launch *launch, SpanList spans)
{
    size_t storage_count = 0;
    bool has_field = false;
    uint32_t stored = IR_NO_ROOT;
    for (const Span *span = spans.items; span < spans.items + spans.count; span++) {
        storage_count += (span->flags & SPAN_WHOLE) != 0;
        has_field |= is_fields(&launch->call, span->parameter);
        stored = is_stored_to(launch, span->parameter) ? span->parameter : stored;
    }
    return storage_count > 1 && has_field ? stored : IR_NO_ROOT;
}

bool races_find_shared_field(const Launch *launch, uint32_t *parameter, Diag *diag)
{
    const Call *call = &launch->call;
    /* One object's field is shared for sure, so accesses that no plan knows are taken to race. */
    for (*parameter = 0; *parameter < call->module->parameters.count; ++*parameter)
        if (call->arguments[*parameter].is_field && is_stored_to(launch, *parameter) &&
            !ir_races_are_listed(launch->program->races->analysis, *parameter))
            return true;
    bool may_share = false;
    for (uint32_t index = 0; !may_share && index < call->module->parameters.count; index++)
        may_share = is_fields(call, index) &&
                    (!(launch->layout & LAYOUT_DISTINCT) ||
                     (is_stored_to(launch, index) && !ascend(call->arguments[index].rows)));
    *parameter = IR_NO_ROOT;
    if (!may_share)
        return true;
    Footprint *footprint = &launch->program->device->footprint;
    if (!footprint_build(footprint, call, NULL, diag))
        return false;
    SpanList rest = footprint->spans;
    for (Extent extent;
         *parameter == IR_NO_ROOT && footprint_next_extent(&rest, SPAN_ANY, &extent);)
        *parameter = find_in_extent(launch, extent.spans);
    return true;
}
