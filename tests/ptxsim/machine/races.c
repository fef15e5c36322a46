/* Races in shared memory. Two accesses of a byte race if different threads make them, one writes,
 * they are not both atomic, and no barrier of their block or warp lies between them. */
#include "tests/ptxsim/machine/machine.h"

enum { WORD_BYTES = 4 };

/* The latest access of one kind, and whether others like it came since the last barrier. */
typedef struct Access {
    uint32_t block_epoch, warp_epoch, line;
    uint16_t thread;
    bool by_many_threads, by_many_warps;
} Access;

typedef struct History {
    Access latest[2][2]; /* by whether it wrote, and whether it was atomic */
} History;

/* Until part of a word is accessed alone, its first byte's history stands for all four. */
static History histories[WORD_BYTES][SHARED_LIMIT_BYTES / WORD_BYTES];
static bool is_split[SHARED_LIMIT_BYTES / WORD_BYTES];

/* The histories need no clearing, since their epochs have passed. */
void forget_shared_accesses(void)
{
    memset(is_split, false, (machine.shared_bytes + WORD_BYTES - 1) / WORD_BYTES);
}

static bool is_by_another_warp(const Access *earlier, const Access *now)
{
    return earlier->by_many_warps || earlier->thread / WARP_LANES != now->thread / WARP_LANES;
}

static bool is_by_another_lane(const Access *earlier, const Access *now)
{
    return earlier->warp_epoch == now->warp_epoch &&
           (earlier->by_many_threads || earlier->thread != now->thread);
}

static void check_byte(Culprit culprit, uint32_t warp_epoch, uint64_t offset, bool writes,
                       bool is_atomic)
{
    History *history = &histories[offset % WORD_BYTES][offset / WORD_BYTES];
    Access now = {machine.epoch, warp_epoch, culprit.instruction->line, culprit.thread};
    for (int wrote = !writes; wrote < 2; wrote++) {
        for (int was_atomic = 0; was_atomic < 2 - is_atomic; was_atomic++) {
            const Access *earlier = &history->latest[wrote][was_atomic];
            if (earlier->block_epoch == now.block_epoch &&
                (is_by_another_warp(earlier, &now) || is_by_another_lane(earlier, &now)))
                report_undefined(culprit,
                                 "race on shared byte %lu with another thread's %s at line %u",
                                 offset, wrote ? "write" : "read", earlier->line);
        }
    }
    Access *latest = &history->latest[writes][is_atomic];
    if (latest->block_epoch == now.block_epoch) {
        now.by_many_warps = is_by_another_warp(latest, &now);
        now.by_many_threads = is_by_another_lane(latest, &now);
    }
    *latest = now;
}

static void split(uint64_t word)
{
    for (size_t byte = 1; byte < WORD_BYTES; byte++)
        histories[byte][word] = histories[0][word];
    is_split[word] = true;
}

void check_race(Culprit culprit, uint32_t warp_epoch, Range range, AccessKind kind)
{
    bool is_atomic =
        kind == ACCESS_ATOMIC || (culprit.instruction->flags & (FLAG_VOLATILE | ORDERING_FLAGS));
    if (range.end - range.start < WORD_BYTES && !is_split[range.start / WORD_BYTES])
        split(range.start / WORD_BYTES);
    for (uint64_t offset = range.start; offset < range.end;
         offset += is_split[offset / WORD_BYTES] ? 1 : WORD_BYTES)
        check_byte(culprit, warp_epoch, offset, kind != ACCESS_READ, is_atomic);
}
