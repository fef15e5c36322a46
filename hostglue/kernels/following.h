/* Whether a call on the CPU reads its objects into tables, or follows their references in place.
 *
 * Tables give the faster kernel and never hold up the collector, so every loop starts with them.
 * Once they have been a large part of its time, both ways are measured and the faster is kept. */
#ifndef CILGPU_HOSTGLUE_KERNELS_FOLLOWING_H
#define CILGPU_HOSTGLUE_KERNELS_FOLLOWING_H

#include "hostglue/host.h"

/* The timings of one loop at one order of size. */
typedef struct FollowingRecord {
    uint64_t key;
    double iteration_ns[2]; /* by whether it followed; 0 until that is measured */
    uint64_t wasted_ns;     /* on tables, in the calls where they were a large part */
    uint64_t faster_ns;     /* spent since the slower way was last measured */
    bool is_wasteful; /* the latest call with tables was such a one, and none has overrun since */
    uint32_t trial_count; /* of the first calls that followed */
    uint32_t failure_count, calls_to_skip;
} FollowingRecord;

enum { FOLLOWING_SET_COUNT = 64, FOLLOWING_WAY_COUNT = 8 };

/* A set lists its records from the latest used. A loop that loses its own starts again. */
typedef struct FollowingTable {
    FollowingRecord (*sets)[FOLLOWING_WAY_COUNT]; /* NULL until the first is added */
    uint64_t awaited; /* the key whose kernel the next dry run is to compile, or 0 */
    uint64_t setting; /* CILGPU_FOLLOW: 0 never, 1 from the first call; else as measured */
} FollowingTable;

bool following_read_setting(FollowingTable *table, Diag *diag);
void following_release(FollowingTable *table);

uint64_t following_key(HostDomain domain, CilMethodId body, int64_t count);

/* NULL until it is added, which is after the first call. It holds until the next of these calls. */
FollowingRecord *following_find(FollowingTable *table, uint64_t key);
FollowingRecord *following_add(FollowingTable *table, uint64_t key); /* NULL without memory */

bool following_is_better(const FollowingTable *table, FollowingRecord *record, int64_t count);

/* Records the times of a call that succeeded. */
void following_learn(FollowingRecord *record, bool followed, int64_t count, uint64_t total_ns,
                     RuntimeTimes times);

/* The call had to use tables after all, so ever more of the next ones do not try. */
void following_note_failure(FollowingRecord *record);

#endif
