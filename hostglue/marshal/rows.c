/* With a million short rows, every pass over them costs as much as the loop. So where a kernel asks
 * only for rows' elements, lengths and nullness, the host writes the very tables that it reads. */
#include "hostglue/marshal/rows.h"

/* Fewer do not repay what the host sets up. */
enum { LEAST_ROWS = 4096 };

/* Their size; 0 unless the elements are used, and nothing but them, the length and nullness. An
 * adapter's storage might be a row, whose object would be needed to report a write. */
static uint32_t plain_element_bytes(const Marshal *marshal, uint32_t source)
{
    const CilPlan *plan = marshal->plan;
    for (uint32_t i = 0; i < plan->sources.count; i++)
        if (plan->sources.items[i].step == CIL_STEP_ADAPTED ||
            (plan->sources.items[i].many && plan->sources.items[i].parent == source))
            return 0;
    uint32_t element_bytes = 0;
    for (uint32_t i = 0; i < plan->inputs.count; i++) {
        const CilInput *input = &plan->inputs.items[i];
        if (input->source != source || input->query == CIL_QUERY_ROW_OFFSETS)
            continue;
        if (input->query == CIL_QUERY_DATA)
            element_bytes = input->element_bytes;
        else if (input->query != CIL_QUERY_LENGTH && input->query != CIL_QUERY_IS_NULL)
            return 0;
    }
    return element_bytes;
}

bool marshal_try_rows(Marshal *marshal, uint32_t source)
{
    const CilSource *route = &marshal->plan->sources.items[source];
    MarshalInstances *instances = &marshal->sources[source];
    if (!route->many || route->step != CIL_STEP_REFERENCE || instances->items ||
        instances->rows.count)
        return true;
    const CilSource *elements = &marshal->plan->sources.items[route->parent];
    if (elements->step != CIL_STEP_ELEMENTS)
        return true;
    const MarshalInstances *arrays = marshal_instances(marshal, elements->parent);
    if (!arrays)
        return false;
    if (arrays->count != 1 || arrays->items->length < LEAST_ROWS ||
        arrays->items->length > INT32_MAX)
        return true;

    HostRows rows = {.references = arrays->items->data + route->offset_bytes,
                     .count = arrays->items->length,
                     .shortest = INT32_MAX,
                     .stride_bytes = elements->element_bytes,
                     .element_bytes = plain_element_bytes(marshal, source)};
    if (!rows.element_bytes)
        return true;
    rows.addresses = MARSHAL_NEW(marshal, void *, rows.count);
    rows.lengths = MARSHAL_NEW(marshal, int32_t, rows.count);
    if (!rows.addresses || !rows.lengths)
        return false;
    HostResult result = marshal->host->objects.pin_rows(marshal->pins, &rows);
    if (result == HOST_OK)
        instances->rows = rows;
    return result == HOST_OTHER_ROWS || marshal_check(marshal, result);
}

static bool tabulate_nulls(Marshal *marshal, const HostRows *rows, RuntimeArgument *argument)
{
    int32_t *nulls = marshal_allocate_zeroed(marshal, rows->count, sizeof *nulls);
    size_t null_count = 0;
    for (size_t i = 0; nulls && !rows->shortest && i < rows->count; i++) {
        nulls[i] = !rows->addresses[i];
        null_count += (size_t)nulls[i];
    }
    *argument = (RuntimeArgument){.low = null_count == rows->count,
                                  .high = null_count != 0,
                                  .storage = {nulls, rows->count * sizeof *nulls}};
    return nulls != NULL;
}

bool marshal_row_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument)
{
    const HostRows *rows = &marshal->sources[input->source].rows;
    if (input->query == CIL_QUERY_IS_NULL)
        return tabulate_nulls(marshal, rows, argument);
    if (input->query == CIL_QUERY_DATA)
        argument->rows =
            (RuntimeRows){rows->addresses, rows->lengths, rows->count, rows->element_bytes};
    else
        *argument = (RuntimeArgument){.low = rows->shortest,
                                      .high = rows->longest,
                                      .storage = {rows->lengths, rows->count * sizeof(int32_t)}};
    return true;
}
