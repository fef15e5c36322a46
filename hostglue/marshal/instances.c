/* Follows a plan's routes. A source is checked against its cases before any child is read, because
 * a child's offset means something only in the type that it was compiled for. */
#include "hostglue/marshal/instances.h"

#include <string.h>

/* A batch fits in the processor's cache, and the collector can run between two batches. */
enum { IDENTIFY_BATCH = 64, PIN_BATCH = 512 };

static bool reserve(Marshal *marshal, MarshalInstances *instances, size_t count)
{
    instances->count = count;
    instances->items = MARSHAL_NEW(marshal, HostObject, count);
    return instances->items != NULL;
}

static bool read_static(Marshal *marshal, const CilSource *source, HostObject *value)
{
    *value = (HostObject){0};
    HostResult result = marshal->host->objects.pin_static(marshal->pins, source->field, value);
    return marshal_check_initialiser(marshal, result, value, source->name);
}

static bool pin(Marshal *marshal, HostObject *items, size_t count)
{
    return marshal_check(marshal,
                         marshal->host->objects.pin_references(marshal->pins, items, count));
}

static HostObject reference_in(uint8_t *place, size_t offset_bytes)
{
    return (HostObject){.data = place ? place + offset_bytes : NULL};
}

static bool follow_references(Marshal *marshal, const CilSource *source,
                              const MarshalInstances *parents, HostObject *items)
{
    for (size_t i = 0; i < parents->count; i++)
        items[i] = reference_in(parents->items[i].data, source->offset_bytes);
    return pin(marshal, items, parents->count);
}

/* Calling the host costs more than pinning, so all of the root's references go in one call. */
static bool follow_root(Marshal *marshal, uint32_t root)
{
    const CilPlan *plan = marshal->plan;
    HostObject *items = MARSHAL_NEW(marshal, HostObject, plan->sources.count);
    size_t count = 0;
    for (uint32_t i = root; items && i < plan->sources.count; i++) {
        const CilSource *source = &plan->sources.items[i];
        if (source->kind != CIL_SOURCE_REFERENCE || source->parent != root)
            continue;
        items[count] = reference_in(marshal->root.data, source->offset_bytes);
        marshal->sources[i] = (MarshalInstances){.items = &items[count++], .count = 1};
    }
    return items && pin(marshal, items, count);
}

static bool follow_targets(Marshal *marshal, const MarshalInstances *parents, HostObject *items)
{
    memcpy(items, parents->items, parents->count * sizeof *items);
    return marshal_check(marshal,
                         marshal->host->objects.pin_targets(marshal->pins, items, parents->count));
}

static bool read_detached(Marshal *marshal, const CilSource *source,
                          const MarshalInstances *parents, HostObject *items)
{
    memcpy(items, parents->items, parents->count * sizeof *items);
    return marshal_check(marshal, marshal->host->objects.pin_detached(marshal->pins, source->field,
                                                                      items, parents->count));
}

static void keep_cases(const CilSource *source, const MarshalInstances *parents, HostObject *items)
{
    for (size_t i = 0; i < parents->count; i++)
        items[i] =
            (source->case_mask >> parents->cases[i]) & 1U ? parents->items[i] : (HostObject){0};
}

static bool adapt_each(Marshal *marshal, const CilSource *source, const MarshalInstances *parents,
                       HostObject *items)
{
    const Host *host = marshal->host;
    marshal->used_shim = true;
    for (size_t i = 0; i < parents->count; i++) {
        const HostObject *parent = &parents->items[i];
        HostHandle adapted = 0;
        items[i] = (HostObject){0};
        if (parent->data &&
            !(marshal_check(marshal,
                            host->shim.adapt(parent->address, parent->data + source->offset_bytes,
                                             source->adapted, &adapted)) &&
              marshal_check(marshal, host->objects.pin_handle(marshal->pins, adapted, &items[i]))))
            return false;
    }
    return true;
}

/* The elements of the arrays or, given a `reference` in each element, the objects referred to. */
static bool list_elements(Marshal *marshal, const CilSource *elements, const CilSource *reference,
                          MarshalInstances *instances)
{
    MarshalInstances *arrays = marshal_instances(marshal, elements->parent);
    if (!arrays)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < arrays->count; i++)
        count += marshal_listed_part(arrays, i, elements->element_bytes).length;
    if (count > INT32_MAX)
        return diag_fail(marshal->diag, DIAG_LIMIT, NULL, "%s has %zu elements; the limit is %d",
                         elements->name, count, INT32_MAX);
    if (!reserve(marshal, instances, count))
        return false;

    size_t offset_bytes = reference ? reference->offset_bytes : 0;
    HostObject *batch = instances->items;
    HostObject *next = batch;
    for (size_t i = 0; i < arrays->count; i++) {
        HostObject array = marshal_listed_part(arrays, i, elements->element_bytes);
        for (size_t k = 0; k < array.length; k++) {
            *next++ =
                (HostObject){.data = array.data + (k * elements->element_bytes) + offset_bytes};
            if (reference && next == batch + PIN_BATCH) {
                if (!pin(marshal, batch, PIN_BATCH))
                    return false;
                batch = next;
            }
        }
    }
    return !reference || pin(marshal, batch, (size_t)(next - batch));
}

static bool evaluate(Marshal *marshal, const CilSource *source, MarshalInstances *instances)
{
    if (source->kind == CIL_SOURCE_ROOT) {
        *instances = (MarshalInstances){.items = &marshal->root, .count = 1};
        return true;
    }
    if (source->kind == CIL_SOURCE_STATIC)
        return reserve(marshal, instances, 1) && read_static(marshal, source, instances->items);
    if (source->kind == CIL_SOURCE_ELEMENTS)
        return list_elements(marshal, source, NULL, instances);

    const CilSource *parent = &marshal->plan->sources.items[source->parent];
    if (source->kind == CIL_SOURCE_REFERENCE && parent->kind == CIL_SOURCE_ELEMENTS)
        return list_elements(marshal, parent, source, instances);
    const MarshalInstances *parents = marshal_instances(marshal, source->parent);
    if (!parents)
        return false;
    if (source->kind == CIL_SOURCE_REFERENCE && parent->kind == CIL_SOURCE_ROOT)
        return follow_root(marshal, source->parent);
    if (!reserve(marshal, instances, parents->count))
        return false;
    switch (source->kind) {
    case CIL_SOURCE_DETACHED:
        return read_detached(marshal, source, parents, instances->items);
    case CIL_SOURCE_TARGET:
        return follow_targets(marshal, parents, instances->items);
    case CIL_SOURCE_ADAPTED:
        return adapt_each(marshal, source, parents, instances->items);
    case CIL_SOURCE_NEW_ROWS: /* until marshal_make_rows */
        *instances->items = *parents->items;
        return true;
    case CIL_SOURCE_CASES:
        keep_cases(source, parents, instances->items);
        return true;
    default:
        return follow_references(marshal, source, parents, instances->items);
    }
}

static uint32_t find_case(const CilCase *cases, uint32_t count, const CilCase *wanted)
{
    uint32_t position = 0;
    while (position < count &&
           (cases[position].type != wanted->type || cases[position].method != wanted->method ||
            cases[position].has_target != wanted->has_target))
        position++;
    return position;
}

bool marshal_mismatch(Marshal *marshal, CilCase difference)
{
    marshal->mismatched = true;
    marshal->difference = difference;
    return false;
}

/* Adds new cases if `case_limit` leaves room, and sets `mismatched` if not. */
static bool classify(Marshal *marshal, MarshalInstances *instances, CilCase *cases,
                     uint32_t *case_count, uint32_t case_limit)
{
    instances->cases = marshal_allocate_zeroed(marshal, instances->count, 1);
    if (!instances->cases)
        return false;

    CilCase found[IDENTIFY_BATCH];
    for (size_t i = 0; i < instances->count; i++) {
        size_t left = instances->count - i;
        if (i % IDENTIFY_BATCH == 0 &&
            !marshal_check(marshal, marshal->host->objects.identify(
                                        &instances->items[i],
                                        left < IDENTIFY_BATCH ? left : IDENTIFY_BATCH, found)))
            return false;
        if (!instances->items[i].address)
            continue;
        uint32_t position = find_case(cases, *case_count, &found[i % IDENTIFY_BATCH]);
        if (position >= case_limit)
            return marshal_mismatch(marshal, found[i % IDENTIFY_BATCH]);
        if (position == *case_count)
            cases[(*case_count)++] = found[i % IDENTIFY_BATCH];
        instances->cases[i] = (uint8_t)position;
    }
    return true;
}

MarshalInstances *marshal_instances_unchecked(Marshal *marshal, uint32_t source)
{
    /* Finding the linked objects evaluates some of the sources below them. */
    uint32_t linked = cil_linked_above(marshal->plan, source);
    if (linked && !marshal->sources[linked].items && !marshal_find_linked(marshal))
        return NULL;
    MarshalInstances *instances = &marshal->sources[source];
    if (!instances->items && !evaluate(marshal, &marshal->plan->sources.items[source], instances))
        return NULL;
    return instances;
}

static bool has_instance(const MarshalInstances *instances, uint32_t position)
{
    for (size_t i = 0; i < instances->count; i++)
        if (instances->items[i].address && instances->cases[i] == position)
            return true;
    return false;
}

bool marshal_add_cases(Marshal *marshal, MarshalInstances *instances, CilSource *source)
{
    if (classify(marshal, instances, source->cases, &source->case_count, CIL_CASE_LIMIT))
        return true;
    if (marshal->mismatched)
        diag_fail(marshal->diag, DIAG_LIMIT, NULL,
                  "%s holds more than %d different types or methods", source->name, CIL_CASE_LIMIT);
    marshal->mismatched = false;
    return false;
}

/* The importer learns of new cases from the source, and starts again. */
static bool match_growing_cases(Marshal *marshal, MarshalInstances *instances, CilSource *source)
{
    uint32_t known = source->case_count;
    return marshal_add_cases(marshal, instances, source) &&
           (source->case_count == known || marshal_mismatch(marshal, source->cases[known]));
}

static bool match_cases(Marshal *marshal, MarshalInstances *instances, CilSource *source)
{
    if (!classify(marshal, instances, source->cases, &source->case_count, source->case_count))
        return false;
    for (uint32_t k = 0; k < source->case_count && !marshal->is_in_round; k++)
        if (source->cases[k].is_collectible && !has_instance(instances, k))
            return marshal_mismatch(marshal, source->cases[k]);
    return true;
}

MarshalInstances *marshal_instances(Marshal *marshal, uint32_t source)
{
    MarshalInstances *instances = marshal_instances_unchecked(marshal, source);
    CilSource *route = &marshal->plan->sources.items[source];
    if (!instances || !route->specialised || instances->cases)
        return instances;
    bool may_grow = marshal->is_observing && cil_linked_above(marshal->plan, source);
    return (may_grow ? match_growing_cases : match_cases)(marshal, instances, route) ? instances
                                                                                     : NULL;
}

bool marshal_restart(Marshal *marshal, const CilPlan *plan)
{
    marshal->plan = plan;
    marshal->arguments = NULL;
    marshal->mismatched = false;
    marshal->sources =
        marshal_allocate_zeroed(marshal, plan->sources.count, sizeof *marshal->sources);
    return marshal->sources != NULL;
}
