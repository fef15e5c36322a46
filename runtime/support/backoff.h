/* Exponential back-off, for an analysis of a launch that takes time and may keep failing. */
#ifndef CILGPU_RUNTIME_SUPPORT_BACKOFF_H
#define CILGPU_RUNTIME_SUPPORT_BACKOFF_H

#include <stdbool.h>
#include <stdint.h>

/* It may fail this often in a row before any launch goes without. */
enum { BACKOFF_FREE_FAILURES = 2, BACKOFF_DOUBLINGS = 10 };

typedef struct Backoff {
    uint32_t failures, launches_to_skip;
} Backoff;

static inline bool backoff_skips(Backoff *backoff)
{
    bool skips = backoff->launches_to_skip > 0;
    backoff->launches_to_skip -= skips;
    return skips;
}

static inline void backoff_note(Backoff *backoff, bool succeeded)
{
    if (succeeded)
        backoff->failures = 0;
    else if (backoff->failures < BACKOFF_FREE_FAILURES + BACKOFF_DOUBLINGS)
        backoff->failures++;
    if (backoff->failures > BACKOFF_FREE_FAILURES)
        backoff->launches_to_skip = 1U << (backoff->failures - BACKOFF_FREE_FAILURES);
}

#endif
