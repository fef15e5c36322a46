#include "hostglue/kernels/following.h"

#include "ir/support/sizes.h"
#include "runtime/support/settings.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    WASTEFUL_SHARE = 5,     /* tables that take more than one part in this many */
    LEAST_WASTE_NS = 1000,  /* and longer than this */
    WORTHWHILE_NS = 500000, /* in all, before a second kernel is compiled */
    RETRIAL_SHARE = 100,    /* the slower way gets one part in this many of the time */
    HOPELESS_FACTOR = 16,   /* but none if it was so many times slower */
    OVERRUN_NS = 20000000,  /* of a call that followed, beyond twice what tables took */
    TRIAL_LIMIT = 4,        /* the best of this many calls is its first measure */
    FAILURE_LIMIT = 8
};

/* Another program may have had the processor, so one slow call counts only this much. */
static const double greatest_rise = 1.25;

enum { NEVER, ALWAYS, AS_MEASURED };

bool following_read_setting(FollowingTable *table, Diag *diag)
{
    table->setting = AS_MEASURED;
    return settings_number("CILGPU_FOLLOW", &table->setting, diag);
}

void following_release(FollowingTable *table)
{
    free(table->sets);
}

uint64_t following_key(HostDomain domain, CilMethodId body, int64_t count)
{
    uintptr_t words[] = {domain, (uintptr_t)body, size_power_below((uint64_t)count)};
    return XXH3_64bits(words, sizeof words);
}

/* Moves the record at that way to the front. */
static FollowingRecord *promote(FollowingRecord *set, uint32_t way)
{
    FollowingRecord record = set[way];
    memmove(set + 1, set, way * sizeof *set);
    *set = record;
    return set;
}

FollowingRecord *following_find(FollowingTable *table, uint64_t key)
{
    FollowingRecord *set = table->sets ? table->sets[key % FOLLOWING_SET_COUNT] : NULL;
    for (uint32_t way = 0; set && way < FOLLOWING_WAY_COUNT; way++)
        if (set[way].key == key)
            return promote(set, way);
    return table->setting == ALWAYS ? following_add(table, key) : NULL;
}

FollowingRecord *following_add(FollowingTable *table, uint64_t key)
{
    if (!table->sets && !(table->sets = calloc(FOLLOWING_SET_COUNT, sizeof *table->sets)))
        return NULL;
    FollowingRecord *record =
        promote(table->sets[key % FOLLOWING_SET_COUNT], FOLLOWING_WAY_COUNT - 1);
    *record = (FollowingRecord){.key = key};
    return record;
}

static bool is_faster(const FollowingRecord *record)
{
    return record->iteration_ns[true] <= record->iteration_ns[false];
}

bool following_is_better(const FollowingTable *table, FollowingRecord *record, int64_t count)
{
    if (record->calls_to_skip) {
        record->calls_to_skip--;
        return false;
    }
    if (table->setting < AS_MEASURED)
        return table->setting == ALWAYS;
    if (!record->is_wasteful || record->wasted_ns < WORTHWHILE_NS)
        return false;
    if (record->trial_count < TRIAL_LIMIT)
        return true;
    double slower_ns = record->iteration_ns[!is_faster(record)] * (double)count;
    double faster_ns = record->iteration_ns[is_faster(record)] * (double)count;
    bool retries = slower_ns < HOPELESS_FACTOR * faster_ns &&
                   (double)record->faster_ns > RETRIAL_SHARE * slower_ns;
    return is_faster(record) != retries;
}

void following_learn(FollowingRecord *record, bool followed, int64_t count, uint64_t total_ns,
                     RuntimeTimes times)
{
    if (times.compile_ns)
        return;
    record->faster_ns = followed == is_faster(record) ? record->faster_ns + total_ns : 0;
    double *known_ns = &record->iteration_ns[followed];
    double iteration_ns = (double)total_ns / (double)count;
    bool is_trial = followed && record->trial_count < TRIAL_LIMIT;
    double greatest_ns = *known_ns * (is_trial ? 1 : greatest_rise);
    *known_ns = *known_ns > 0 && iteration_ns > greatest_ns ? greatest_ns : iteration_ns;
    record->trial_count += is_trial;
    if (followed) {
        /* The work has grown, and may now hold up the collector for no gain. */
        if ((double)total_ns > OVERRUN_NS + (2 * record->iteration_ns[false] * (double)count))
            record->is_wasteful = false;
        record->failure_count = 0;
        return;
    }
    uint64_t waste_ns = total_ns - size_min(times.kernel_ns, total_ns);
    record->is_wasteful = waste_ns > size_max(total_ns / WASTEFUL_SHARE, LEAST_WASTE_NS);
    record->wasted_ns += record->is_wasteful ? waste_ns : 0;
}

void following_note_failure(FollowingRecord *record)
{
    record->failure_count = (uint32_t)size_min(record->failure_count + 1, FAILURE_LIMIT);
    record->calls_to_skip = 1U << (3 * record->failure_count);
}
