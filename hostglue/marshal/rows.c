/* With a million short rows, every pass over them costs as much as the loop. So where a kernel asks
 * only for rows' elements, lengths and nullness, the host writes the very tables that it reads. */
#include "hostglue/marshal/instances.h"

#include <stdlib.h>

/* With fewer rows, the host's setup costs more than it saves. */
enum { LEAST_ROWS = 1024 };

struct MarshalRows {
    MarshalRows *next;
    Scratch tables;
    HostRows host;
    RuntimeOutline outline;
    int32_t shortest, longest;
};

void marshal_free_rows(MarshalRows *list)
{
    for (MarshalRows *next = NULL; list; list = next) {
        next = list->next;
        scratch_release(&list->tables);
        free(list);
    }
}

/* Gives the first MarshalRows that this call has not used, with tables for `count` rows. */
static MarshalRows *prepare(Marshal *marshal, size_t count, uint32_t element_bytes)
{
    if (!*marshal->unused_rows)
        *marshal->unused_rows = host_allocate_zeroed(1, sizeof(MarshalRows), marshal->diag);
    MarshalRows *rows = *marshal->unused_rows;
    if (!rows || (rows->host.count == count && rows->host.element_bytes == element_bytes))
        return rows;
    rows->host = (HostRows){0};
    void **addresses = (void **)scratch_reserve(
        &rows->tables, count * (sizeof(void *) + sizeof(int32_t)), 0, marshal->diag);
    if (!addresses)
        return NULL;
    rows->host = (HostRows){.count = count,
                            .element_bytes = element_bytes,
                            .addresses = addresses,
                            .lengths = (int32_t *)(addresses + count)};
    return rows;
}

static RuntimeRows storages_of(const HostRows *host, const RuntimeOutline *outline)
{
    return (RuntimeRows){host->addresses, host->lengths, host->count, host->element_bytes, outline};
}

static void measure(MarshalRows *rows)
{
    int32_t shortest = INT32_MAX;
    int32_t longest = 0;
    for (size_t i = 0; i < rows->host.count; i++) {
        int32_t length = rows->host.lengths[i];
        shortest = length < shortest ? length : shortest;
        longest = length > longest ? length : longest;
    }
    rows->shortest = shortest;
    rows->longest = longest;
    rows->outline = runtime_outline(storages_of(&rows->host, NULL));
}

/* The element size of the rows, or 0 unless the kernel uses their elements and, beside those, only
 * length and nullness. Also 0 with an adapter, which needs a row's object to report a write. */
static uint32_t plain_element_bytes(const Marshal *marshal, uint32_t source)
{
    const CilPlan *plan = marshal->plan;
    for (uint32_t i = 0; i < plan->sources.count; i++)
        if (plan->sources.items[i].kind == CIL_SOURCE_ADAPTED ||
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
    if (!route->many || route->kind != CIL_SOURCE_REFERENCE || instances->items || instances->rows)
        return true;
    const CilSource *elements = &marshal->plan->sources.items[route->parent];
    if (elements->kind != CIL_SOURCE_ELEMENTS)
        return true;
    MarshalInstances *arrays = marshal_instances(marshal, elements->parent);
    if (!arrays)
        return false;
    if (arrays->count != 1)
        return true;
    HostObject array = marshal_listed_part(arrays, 0, elements->element_bytes);
    if (array.length < LEAST_ROWS || array.length > INT32_MAX)
        return true;

    uint32_t element_bytes = plain_element_bytes(marshal, source);
    if (!element_bytes)
        return true;
    MarshalRows *rows = prepare(marshal, array.length, element_bytes);
    if (!rows)
        return false;
    rows->host.references = array.data + route->offset_bytes;
    rows->host.stride_bytes = elements->element_bytes;
    HostResult result = marshal->host->objects.pin_rows(marshal->pins, &rows->host);
    if (result != HOST_OK)
        return result == HOST_OTHER_ROWS || marshal_check(marshal, result);
    measure(rows);
    instances->rows = rows;
    marshal->unused_rows = &rows->next;
    return true;
}

static bool tabulate_nulls(Marshal *marshal, const MarshalRows *rows, RuntimeArgument *argument)
{
    size_t count = rows->host.count;
    int32_t *nulls = marshal_allocate_zeroed(marshal, count, sizeof *nulls);
    size_t null_count = 0;
    for (size_t i = 0; nulls && !rows->shortest && i < count; i++) {
        nulls[i] = !rows->host.addresses[i];
        null_count += (size_t)nulls[i];
    }
    *argument = (RuntimeArgument){.low = null_count == count,
                                  .high = null_count != 0,
                                  .storage = {nulls, count * sizeof *nulls}};
    return nulls != NULL;
}

bool marshal_row_argument(Marshal *marshal, const CilInput *input, RuntimeArgument *argument)
{
    const MarshalRows *rows = marshal->sources[input->source].rows;
    if (input->query == CIL_QUERY_IS_NULL)
        return tabulate_nulls(marshal, rows, argument);
    if (input->query == CIL_QUERY_DATA)
        argument->rows = storages_of(&rows->host, &rows->outline);
    else
        *argument =
            (RuntimeArgument){.low = rows->shortest,
                              .high = rows->longest,
                              .storage = {rows->host.lengths, rows->host.count * sizeof(int32_t)}};
    return true;
}
