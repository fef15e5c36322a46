/* Finds the instances of all LINKED sources, breadth first. In each round such a source stands for
 * just the objects that the last round found, and the routes below it are followed from those. */
#include "hostglue/marshal/instances.h"

#include <string.h>

enum { FIRST_CAPACITY = 64 };

/* Object 0 is null. */
struct MarshalLinked {
    HostObject *objects;
    uint32_t *slots; /* a hash table of indices, with twice the capacity */
    size_t count, capacity, followed_count;
};

/* Where the index of the object is, or belongs. */
static uint32_t *find_slot(const MarshalLinked *linked, const void *address)
{
    size_t mask = (2 * linked->capacity) - 1;
    size_t at = (size_t)(((uintptr_t)address * 0x9E3779B97F4A7C15U) >> 32) & mask;
    while (linked->slots[at] && linked->objects[linked->slots[at]].address != address)
        at = (at + 1) & mask;
    return &linked->slots[at];
}

static bool grow(Marshal *marshal, const CilSource *source, MarshalLinked *linked)
{
    size_t capacity = linked->capacity ? 4 * linked->capacity : FIRST_CAPACITY;
    if (capacity > INT32_MAX)
        return diag_fail(marshal->diag, DIAG_LIMIT, NULL, "more than %zu of %s are linked",
                         linked->count, source->name);
    HostObject *objects = MARSHAL_NEW(marshal, HostObject, capacity);
    uint32_t *slots = marshal_allocate_zeroed(marshal, 2 * capacity, sizeof *slots);
    if (!objects || !slots)
        return false;
    objects[0] = (HostObject){0};
    if (linked->count)
        memcpy(objects, linked->objects, linked->count * sizeof *objects);
    *linked = (MarshalLinked){objects, slots, linked->count ? linked->count : 1, capacity,
                              linked->followed_count};
    for (uint32_t k = 1; k < linked->count; k++)
        *find_slot(linked, objects[k].address) = k;
    return true;
}

static bool add_objects(Marshal *marshal, uint32_t reference)
{
    const MarshalInstances *found = marshal_instances_unchecked(marshal, reference);
    uint32_t source = marshal->plan->sources.items[reference].linked;
    MarshalLinked *linked = marshal->sources[source].linked;
    for (size_t i = 0; found && i < found->count; i++) {
        if (!found->items[i].address)
            continue;
        if (linked->count == linked->capacity &&
            !grow(marshal, &marshal->plan->sources.items[source], linked))
            return false;
        uint32_t *slot = find_slot(linked, found->items[i].address);
        if (*slot)
            continue;
        *slot = (uint32_t)linked->count;
        linked->objects[linked->count++] = found->items[i];
    }
    return found != NULL;
}

static bool follow_links(Marshal *marshal, bool of_linked)
{
    const CilPlan *plan = marshal->plan;
    for (uint32_t k = 0; k < plan->sources.count; k++)
        if (plan->sources.items[k].linked && (cil_linked_above(plan, k) != 0) == of_linked &&
            !add_objects(marshal, k))
            return false;
    return true;
}

/* Follows the links of the new objects, or of all. */
static bool run_round(Marshal *marshal, bool takes_all)
{
    for (uint32_t k = 0; k < marshal->plan->sources.count; k++) {
        MarshalLinked *linked = marshal->sources[k].linked;
        if (linked) {
            size_t first = takes_all ? 0 : linked->followed_count;
            marshal->sources[k] = (MarshalInstances){linked->objects + first, linked->count - first,
                                                     .linked = linked};
            linked->followed_count = linked->count;
        } else if (cil_linked_above(marshal->plan, k)) {
            marshal->sources[k] = (MarshalInstances){0};
        }
    }
    return follow_links(marshal, true);
}

static bool has_new_objects(const Marshal *marshal)
{
    for (uint32_t k = 0; k < marshal->plan->sources.count; k++) {
        const MarshalLinked *linked = marshal->sources[k].linked;
        if (linked && linked->followed_count < linked->count)
            return true;
    }
    return false;
}

bool marshal_find_linked(Marshal *marshal)
{
    const CilPlan *plan = marshal->plan;
    for (uint32_t k = 0; k < plan->sources.count; k++) {
        if (plan->sources.items[k].kind != CIL_SOURCE_LINKED)
            continue;
        MarshalLinked *linked = marshal_allocate_zeroed(marshal, 1, sizeof *linked);
        if (!linked || !grow(marshal, &plan->sources.items[k], linked))
            return false;
        marshal->sources[k].linked = linked;
    }
    bool is_found = follow_links(marshal, false);
    do {
        marshal->is_in_round = true;
        while (is_found && has_new_objects(marshal))
            is_found = run_round(marshal, false);
        marshal->is_in_round = false;

        /* The tables are made of what this reads. It finds more only if a link has just changed. */
        is_found = is_found && run_round(marshal, true);
    } while (is_found && has_new_objects(marshal));
    return is_found;
}

int64_t marshal_link_index(const Marshal *marshal, const CilSource *reference,
                           const HostObject *object)
{
    return object->address ? *find_slot(marshal->sources[reference->linked].linked, object->address)
                           : 0;
}
