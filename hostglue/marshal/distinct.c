/* A kernel that follows references takes the objects that it writes to be distinct. Objects seldom
 * move between calls, so a hash of their addresses usually shows that they were compared already.
 */
#include "hostglue/marshal/following.h"
#include "ir/support/sizes.h"
#include "runtime/support/thread_pool.h"

#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

enum { BATCH = 512, LEAST_SHARED = 32 * BATCH, PIECE_COUNT = 16 };

/* The objects of one source. */
typedef struct Run {
    MarshalPath path;
    const uintptr_t *references; /* from which the path starts */
    size_t reference_count;
    bool is_written;

    uintptr_t *addresses; /* NULL, or a result with room for `capacity` */
    size_t capacity;
    _Atomic uint64_t hash, count;
} Run;

typedef struct Comparison {
    Run *runs, *end;
    size_t expected_count; /* of addresses */
    uint64_t hash, count, written_count;
} Comparison;

typedef struct Reading {
    Run *run;
    uint64_t hash, count;
} Reading;

static void note(Reading *reading, const uintptr_t *addresses, size_t count)
{
    Run *run = reading->run;
    uint64_t words[] = {reading->hash, XXH3_64bits(addresses, count * sizeof *addresses)};
    reading->hash = XXH3_64bits(words, sizeof words);
    if (!run->addresses) {
        reading->count += count;
        return;
    }
    size_t first = atomic_fetch_add(&run->count, count);
    if (first + count <= run->capacity)
        memcpy(run->addresses + first, addresses, count * sizeof *addresses);
}

static void reach(Reading *reading, uint32_t step, uintptr_t *addresses, size_t count)
{
    const MarshalPath *path = &reading->run->path;
    step = marshal_follow(path, step, addresses, count);
    if (step == path->count) {
        note(reading, addresses, count);
        return;
    }
    const CilSource *elements = &path->sources[path->steps[step]];
    uintptr_t batch[BATCH];
    size_t size = 0;
    for (const uintptr_t *array = addresses; array < addresses + count; array++) {
        uint32_t length =
            *array ? *(const uint32_t *)(*array + path->layout->vector.length_offset_bytes) : 0;
        for (size_t k = 0; k < length; k++) {
            batch[size++] = *array + elements->data_offset_bytes + (k * elements->element_bytes);
            if (size == BATCH) {
                reach(reading, step + 1, batch, size);
                size = 0;
            }
        }
    }
    reach(reading, step + 1, batch, size);
}

static bool read_piece(void *state, uint64_t begin, uint64_t count)
{
    Run *run = state;
    Reading reading = {run, begin};
    uintptr_t batch[BATCH];
    for (uint64_t at = begin; at < begin + count; at += BATCH) {
        size_t size = size_min(BATCH, begin + count - at);
        if (run->path.count)
            reach(&reading, 0, memcpy(batch, run->references + at, size * sizeof *batch), size);
        else
            note(&reading, run->references + at, size);
    }
    run->hash += reading.hash;
    run->count += reading.count;
    return true;
}

/* Under the hold, so that the addresses are those of one moment. */
static void read_references(void *state)
{
    Comparison *comparison = state;
    comparison->hash = comparison->count = comparison->written_count = 0;
    for (Run *run = comparison->runs; run < comparison->end; run++) {
        run->hash = run->count = 0;
        if (comparison->expected_count < LEAST_SHARED)
            read_piece(run, 0, run->reference_count);
        else
            thread_pool_run(&(Work){.task = read_piece,
                                    .state = run,
                                    .count = run->reference_count,
                                    .grain = size_divide_up(run->reference_count, PIECE_COUNT)});
        uint64_t words[] = {comparison->hash, run->hash};
        comparison->hash = XXH3_64bits(words, sizeof words);
        comparison->count += run->count;
        comparison->written_count += run->is_written ? run->count : 0;
    }
}

static bool add_run(Marshal *marshal, Comparison *comparison, uint32_t number)
{
    const CilSource *source = &marshal->plan->sources.items[number];
    Run *run = comparison->end;
    *run = (Run){.reference_count = 1, .is_written = source->sharing == CIL_SHARED_WITH_NONE};
    if (source->many) {
        MarshalWindow window;
        run->path = marshal_path(marshal, number);
        if (!marshal_find_window(marshal, run->path.listed, &window))
            return false;
        if (!window.count)
            return true;
        run->references = marshal_listing(marshal, run->path.listed) + window.first;
        run->reference_count = window.count;
    } else {
        run->references = (const uintptr_t *)&marshal->sources[number].items->address;
    }
    comparison->end++;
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

/* The written runs go first. A run may have grown since it was counted. */
static bool are_distinct(const Comparison *comparison, uintptr_t *slots, size_t mask)
{
    for (int writes = 1; writes >= 0; writes--)
        for (const Run *run = comparison->runs; run < comparison->end; run++) {
            if (run->count > run->capacity)
                return false;
            for (size_t i = 0; run->is_written == writes && i < run->count; i++) {
                uintptr_t *slot = find_slot(slots, mask, run->addresses[i]);
                if (*slot && run->addresses[i])
                    return false;
                if (writes && run->addresses[i])
                    *slot = run->addresses[i];
            }
        }
    return true;
}

static bool compare(Marshal *marshal, Comparison *comparison)
{
    size_t slot_count = 4 * size_power_below(comparison->written_count);
    uintptr_t *slots = marshal_allocate_zeroed(marshal, slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (Run *run = comparison->runs; run < comparison->end; run++) {
        run->capacity = run->count;
        if (!(run->addresses = MARSHAL_NEW(marshal, uintptr_t, run->capacity)))
            return false;
    }
    comparison->expected_count = comparison->count;
    if (!marshal->hold.run(read_references, comparison) ||
        !are_distinct(comparison, slots, slot_count - 1))
        return diag_fail(marshal->diag, DIAG_REFERENCE, NULL, "a written object is shared");
    marshal->memo->distinct_hash = comparison->hash;
    marshal->memo->distinct_count = comparison->expected_count;
    return true;
}

bool marshal_check_distinct(Marshal *marshal)
{
    const CilPlan *plan = marshal->plan;
    size_t run_count = 0;
    for (uint32_t k = 0; k < plan->sources.count; k++)
        run_count += plan->sources.items[k].sharing != CIL_SHARED_FREELY;
    if (!run_count)
        return true;
    Run *runs = MARSHAL_NEW(marshal, Run, run_count);
    if (!runs)
        return false;
    Comparison comparison = {runs, runs, marshal->memo->distinct_count};
    for (uint32_t k = 0; k < plan->sources.count; k++)
        if (plan->sources.items[k].sharing && !add_run(marshal, &comparison, k))
            return false;
    if (!marshal->hold.run(read_references, &comparison))
        return diag_fail(marshal->diag, DIAG_HOST, NULL, "the collector cannot be held off");
    return !comparison.written_count || comparison.hash == marshal->memo->distinct_hash ||
           compare(marshal, &comparison);
}
