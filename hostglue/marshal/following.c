/* The arguments of a kernel that follows references in place. It needs no tables, and nothing below
 * a captured array is pinned. If it writes objects, they are first shown to be distinct. */
#include "hostglue/marshal/instances.h"
#include "ir/support/sizes.h"
#include "runtime/support/thread_pool.h"

#include <stdalign.h>
#include <string.h>
#include <xxhash.h>

enum { BATCH = 512, GRAIN = 16 * BATCH };

static alignas(max_align_t) const uint8_t zeros[CIL_ZERO_BYTES];

const CilObjectLayout *marshal_layout(const Host *host)
{
    static const CilObjectLayout coreclr = {8, .vector = {8, 16}, .string = {8, 12},
                                            .bounds_offset_bytes = 16};
    static const CilObjectLayout mono = {16, .vector = {24, 32}, .string = {16, 20},
                                         .bounds_offset_bytes = 16, .has_bounds_apart = true};
    return host->answerer ? &coreclr : &mono;
}

static const HostObject *listing_array(Marshal *marshal, uint32_t source)
{
    const CilSource *sources = marshal->plan->sources.items;
    const MarshalInstances *array =
        marshal_instances(marshal, sources[sources[source].parent].parent);
    return array ? array->items : NULL;
}

static bool has_case(const CilSource *source, uintptr_t address)
{
    for (uint32_t k = 0; k < source->case_count; k++)
        if (source->headers[k] == *(void **)address)
            return true;
    return false;
}

/* From objects of the listed ancestor to those of the source. An object of a class that the kernel
 * does not know may lack the next field, so it counts as null; the kernel faults on it. */
static void follow(const CilPlan *plan, uint32_t header_bytes, uint32_t number,
                   uintptr_t *addresses, size_t count)
{
    const CilSource *source = &plan->sources.items[number];
    if (cil_is_listed(plan, number))
        return;
    follow(plan, header_bytes, source->parent, addresses, count);
    const CilSource *parent = &plan->sources.items[source->parent];
    size_t offset_bytes = header_bytes + source->offset_bytes;
    for (size_t i = 0; i < count; i++) {
        bool has_field = addresses[i] && (!parent->specialised || has_case(parent, addresses[i]));
        addresses[i] = has_field ? *(const uintptr_t *)(addresses[i] + offset_bytes) : 0;
    }
}

/* Another thread may have replaced the object, but only by one that has the same field. */
static void *locate(void *state, uint32_t parameter, uint32_t position)
{
    const Marshal *marshal = state;
    const CilPlan *plan = marshal->plan;
    uint32_t number = plan->inputs.items[parameter].source;
    const CilSource *sources = plan->sources.items;
    uint32_t array = sources[sources[cil_listed_ancestor(plan, number)].parent].parent;
    uintptr_t address = ((const uintptr_t *)marshal->sources[array].items->data)[position];
    follow(plan, marshal_layout(marshal->host)->header_bytes, number, &address, 1);
    return address && (!sources[number].specialised || has_case(&sources[number], address))
               ? (void *)address
               : NULL;
}

/* Not where a field belongs to only some of a source's classes, nor in an array, whose length
 * another might lack. */
static bool can_locate(const CilPlan *plan)
{
    for (uint32_t k = 0; k < plan->sources.count; k++) {
        const CilSource *source = &plan->sources.items[k];
        if (source->many && source->kind == CIL_SOURCE_CASES)
            return false;
    }
    for (uint32_t k = 0; k < plan->inputs.count; k++) {
        const CilInput *input = &plan->inputs.items[k];
        if (input->query == CIL_QUERY_DATA && plan->sources.items[input->source].many &&
            plan->sources.items[input->source].sharing == CIL_SHARED_WITH_NONE)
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
    const HostObject *array = listing_array(marshal, input->source);
    if (!array)
        return false;
    MarshalWindow window = {0, array->length};
    if (input->is_written && !marshal_find_window(marshal, input->source, &window))
        return false;
    argument->rows.addresses = (void *const *)array->data;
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

/* The objects of one source. */
typedef struct Run {
    const CilPlan *plan;
    uint32_t source, listed, header_bytes;
    const uintptr_t *references; /* to the objects of `listed` */
    size_t count;
    bool is_written;
    uintptr_t *addresses; /* a result, unless it is NULL */
    _Atomic uint64_t hash;
} Run;

typedef struct Comparison {
    Run *runs;
    size_t run_count, written_count;
    uint64_t hash;
} Comparison;

/* The hash does not depend on how the run is cut into pieces. */
static bool read_piece(void *state, uint64_t begin, uint64_t count)
{
    Run *run = state;
    uint64_t hash = 0;
    uintptr_t batch[BATCH];
    for (uint64_t at = begin; at < begin + count; at += BATCH) {
        size_t size = size_min(BATCH, begin + count - at);
        const uintptr_t *found = run->references + at;
        if (run->addresses || run->source != run->listed) {
            uintptr_t *copy = run->addresses ? run->addresses + at : batch;
            found = memcpy(copy, found, size * sizeof *found);
            if (run->source != run->listed)
                follow(run->plan, run->header_bytes, run->source, copy, size);
        }
        hash += XXH3_64bits(found, size * sizeof *found) * ((2 * at) + 1);
    }
    run->hash += hash;
    return true;
}

/* Under the hold, so that the addresses are those of one moment. */
static void read_references(void *state)
{
    Comparison *comparison = state;
    comparison->hash = 0;
    for (Run *run = comparison->runs; run < comparison->runs + comparison->run_count; run++) {
        run->hash = 0;
        if (run->count < (size_t)2 * GRAIN)
            read_piece(run, 0, run->count);
        else
            thread_pool_run(
                &(Work){.task = read_piece, .state = run, .count = run->count, .grain = GRAIN});
        uint64_t words[] = {comparison->hash, run->hash};
        comparison->hash = XXH3_64bits(words, sizeof words);
    }
}

static bool add_run(Marshal *marshal, Comparison *comparison, uint32_t number)
{
    const CilSource *source = &marshal->plan->sources.items[number];
    Run *run = &comparison->runs[comparison->run_count];
    *run = (Run){marshal->plan, number,
                 number,        marshal_layout(marshal->host)->header_bytes,
                 .count = 1,    .is_written = source->sharing == CIL_SHARED_WITH_NONE};
    if (source->many) {
        MarshalWindow window;
        run->listed = cil_listed_ancestor(marshal->plan, number);
        if (!marshal_find_window(marshal, run->listed, &window))
            return false;
        if (!window.count)
            return true;
        run->references =
            (const uintptr_t *)listing_array(marshal, run->listed)->data + window.first;
        run->count = window.count;
    } else {
        run->references = (const uintptr_t *)&marshal->sources[number].items->address;
    }
    comparison->run_count++;
    comparison->written_count += run->is_written ? run->count : 0;
    return true;
}

/* Open addressing. Neighbours in memory stay neighbours, which spares the cache. */
static uintptr_t *find_slot(uintptr_t *slots, size_t mask, uintptr_t address)
{
    enum { OBJECT_BITS = 4, PAGE_BITS = 12 };
    size_t slot =
        ((address >> PAGE_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> 32) + (address >> OBJECT_BITS);
    for (size_t step = 1; slots[slot & mask] && slots[slot & mask] != address; step++)
        slot += step;
    return &slots[slot & mask];
}

/* Those that are written go first. */
static bool are_distinct(const Comparison *comparison, uintptr_t *slots, size_t mask)
{
    for (int writes = 1; writes >= 0; writes--)
        for (const Run *run = comparison->runs; run < comparison->runs + comparison->run_count;
             run++)
            for (size_t i = 0; run->is_written == writes && i < run->count; i++) {
                uintptr_t *slot = find_slot(slots, mask, run->addresses[i]);
                if (*slot && run->addresses[i])
                    return false;
                if (writes && run->addresses[i])
                    *slot = run->addresses[i];
            }
    return true;
}

bool marshal_prepare_hold(Marshal *marshal)
{
    const CilPlan *plan = marshal->plan;
    marshal->hold = (RuntimeHold){marshal->hold.run, can_locate(plan) ? locate : NULL, marshal,
                                  plan->may_overlap};
    Comparison comparison = {MARSHAL_NEW(marshal, Run, plan->sources.count)};
    if (!comparison.runs)
        return false;
    for (uint32_t k = 0; k < plan->sources.count; k++)
        if (plan->sources.items[k].sharing && !add_run(marshal, &comparison, k))
            return false;
    if (!comparison.written_count)
        return true;

    /* Objects seldom move between calls, and the same addresses need no second look. */
    RuntimeHolder *hold = marshal->hold.run;
    if (hold(read_references, &comparison) && comparison.hash == marshal->memo->distinct_hash)
        return true;
    size_t slot_count = 4 * size_power_below(comparison.written_count);
    uintptr_t *slots = marshal_allocate_zeroed(marshal, slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (Run *run = comparison.runs; run < comparison.runs + comparison.run_count; run++)
        if (!(run->addresses = MARSHAL_NEW(marshal, uintptr_t, run->count)))
            return false;
    if (!hold(read_references, &comparison) || !are_distinct(&comparison, slots, slot_count - 1))
        return diag_fail(marshal->diag, DIAG_REFERENCE, NULL, "a written object is shared");
    marshal->memo->distinct_hash = comparison.hash;
    return true;
}
