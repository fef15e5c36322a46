#include "hostglue/kernels/following.h"

#include "ir/support/sizes.h"
#include "runtime/support/settings.h"

#include <xxhash.h>

enum {
    WASTEFUL_SHARE = 5,     /* tables that take more than one part in this many */
    LEAST_WASTE_NS = 1000,  /* and longer than this */
    WORTHWHILE_NS = 500000, /* in all, before a second kernel is compiled */
    RETRIAL_SHARE = 100,    /* the slower way gets one part in this many of the time */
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

uint64_t following_key(HostDomain domain, CilMethodId body, int64_t count)
{
    uintptr_t words[] = {domain, (uintptr_t)body, size_power_below((uint64_t)count)};
    return XXH3_64bits(words, sizeof words);
}

FollowingRecord *following_find(FollowingTable *table, uint64_t key)
{
    FollowingRecord *record = &table->records[key % FOLLOWING_RECORD_COUNT];
    if (table->setting == ALWAYS && record->key != key)
        following_add(table, key);
    return record->key == key ? record : NULL;
}

void following_add(FollowingTable *table, uint64_t key)
{
    table->records[key % FOLLOWING_RECORD_COUNT] = (FollowingRecord){.key = key};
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
    return is_faster(record) != ((double)record->faster_ns > RETRIAL_SHARE * slower_ns);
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
