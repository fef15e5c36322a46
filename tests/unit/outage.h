/* Which calls to a driver, or to the allocator, fail. */
#ifndef CILGPU_TESTS_UNIT_OUTAGE_H
#define CILGPU_TESTS_UNIT_OUTAGE_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct Outage {
    unsigned start; /* the value of `calls` at which one fails; 0: none */
    bool lasts;     /* every later call fails too, as when a device is lost */
    atomic_uint calls;
} Outage;

/* Counts a call. */
static inline bool outage_strikes(Outage *outage)
{
    unsigned call = ++outage->calls;
    return outage->start && (outage->lasts ? call >= outage->start : call == outage->start);
}

#endif
