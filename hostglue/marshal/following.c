#include "hostglue/marshal/following.h"

#include <stdalign.h>

static alignas(max_align_t) const uint8_t zeros[CIL_ZERO_BYTES];

const CilObjectLayout *marshal_layout(const Host *host)
{
    static const CilObjectLayout coreclr = {8, .vector = {8, 16}, .string = {8, 12},
                                            .bounds_offset_bytes = 16};
    static const CilObjectLayout mono = {16, .vector = {24, 32}, .string = {16, 20},
                                         .bounds_offset_bytes = 16, .has_bounds_apart = true};
    return host->answerer ? &coreclr : &mono;
}

static uint32_t array_of(const CilPlan *plan, uint32_t listed)
{
    return plan->sources.items[plan->sources.items[listed].parent].parent;
}

const uintptr_t *marshal_listing(const Marshal *marshal, uint32_t listed)
{
    return (const uintptr_t *)marshal->sources[array_of(marshal->plan, listed)].items->data;
}

MarshalPath marshal_path(const Marshal *marshal, uint32_t source)
{
    MarshalPath path = {marshal->plan->sources.items, marshal_layout(marshal->host)};
    path.listed = cil_listed_ancestor(marshal->plan, source, &path.count);
    for (uint32_t step = path.count; step-- > 0; source = path.sources[source].parent)
        path.steps[step] = source;
    return path;
}

static bool has_case(const CilSource *source, uint32_t case_mask, uintptr_t address)
{
    for (uint32_t k = 0; k < source->case_count; k++)
        if (source->headers[k] == *(void **)address)
            return case_mask >> k & 1;
    return false;
}

static void keep_cases(const CilSource *source, uint32_t case_mask, uintptr_t *addresses,
                       size_t count)
{
    for (size_t i = 0; source->specialised && i < count; i++)
        if (addresses[i] && !has_case(source, case_mask, addresses[i]))
            addresses[i] = 0;
}

uint32_t marshal_follow(const MarshalPath *path, uint32_t step, uintptr_t *addresses, size_t count)
{
    for (; step < path->count; step++) {
        const CilSource *source = &path->sources[path->steps[step]];
        const CilSource *parent = &path->sources[source->parent];
        keep_cases(parent, source->kind == CIL_SOURCE_CASES ? source->case_mask : UINT32_MAX,
                   addresses, count);
        if (source->kind == CIL_SOURCE_ELEMENTS)
            break;
        size_t offset_bytes =
            source->offset_bytes +
            (parent->kind == CIL_SOURCE_ELEMENTS ? 0 : path->layout->header_bytes);
        for (size_t i = 0; source->kind == CIL_SOURCE_REFERENCE && i < count; i++)
            addresses[i] = addresses[i] ? *(const uintptr_t *)(addresses[i] + offset_bytes) : 0;
    }
    return step;
}

/* Another thread may have replaced the object, but only by one that has the same field. */
static void *locate(void *state, uint32_t parameter, uint32_t position)
{
    const Marshal *marshal = state;
    uint32_t source = marshal->plan->inputs.items[parameter].source;
    MarshalPath path = marshal_path(marshal, source);
    uintptr_t address = marshal_listing(marshal, path.listed)[position];
    marshal_follow(&path, 0, &address, 1);
    keep_cases(&path.sources[source], UINT32_MAX, &address, 1);
    return (void *)address;
}

static bool is_within_row(const CilPlan *plan, uint32_t source)
{
    for (; !cil_is_listed(plan, source); source = plan->sources.items[source].parent)
        if (plan->sources.items[source].kind == CIL_SOURCE_ELEMENTS)
            return true;
    return false;
}

/* Not where a field belongs to only some of a source's classes, nor in a row, which another thread
 * might replace by a shorter one. */
static bool can_locate(const CilPlan *plan)
{
    for (uint32_t k = 0; k < plan->sources.count; k++)
        if (plan->sources.items[k].many && plan->sources.items[k].kind == CIL_SOURCE_CASES)
            return false;
    for (uint32_t k = 0; k < plan->inputs.count; k++) {
        const CilInput *input = &plan->inputs.items[k];
        if (input->query != CIL_QUERY_DATA &&
            !(input->query == CIL_QUERY_BYTES && input->is_written))
            continue;
        const CilSource *source = &plan->sources.items[input->source];
        if (source->many &&
            (source->kind == CIL_SOURCE_ELEMENTS ||
             (source->sharing == CIL_SHARED_WITH_NONE &&
              (input->query == CIL_QUERY_DATA || is_within_row(plan, input->source)))))
            return false;
    }
    return true;
}

static bool make_rows(Marshal *marshal, const CilInput *input, RuntimeArgument *argument)
{
    static const RuntimeOutline nothing;
    argument->rows = (RuntimeRows){.outline = &nothing, .hold = &marshal->hold};
    if (!cil_is_listed(marshal->plan, input->source))
        return true;
    const MarshalInstances *array =
        marshal_instances(marshal, array_of(marshal->plan, input->source));
    if (!array)
        return false;
    MarshalWindow window = {0, array->items->length};
    if (input->is_written && !marshal_find_window(marshal, input->source, &window))
        return false;
    argument->rows.addresses = (void *const *)array->items->data;
    argument->rows.count = window.count;
    argument->rows.are_fields = input->is_written;
    return true;
}

bool marshal_followed_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument)
{
    const void *address = zeros;
    if (input->query == CIL_QUERY_CASE_HEADER) {
        address = marshal->plan->sources.items[input->source].headers[input->dimension];
    } else if (input->query == CIL_QUERY_ELEMENTS) {
        const MarshalInstances *array = marshal_instances(marshal, input->source);
        if (!array)
            return false;
        address = array->items->length ? array->items->data : zeros;
    } else if (input->query != CIL_QUERY_ZEROS) {
        return make_rows(marshal, input, argument);
    }
    argument->low = argument->high = (int64_t)(intptr_t)address;
    return true;
}

bool marshal_prepare_hold(Marshal *marshal)
{
    const CilPlan *plan = marshal->plan;
    marshal->hold = (RuntimeHold){marshal->hold.run, can_locate(plan) ? locate : NULL, marshal,
                                  plan->may_overlap};
    return marshal_check_distinct(marshal);
}
