#ifndef CILGPU_IR_OS_CLOCK_H
#define CILGPU_IR_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return ((uint64_t)now.tv_sec * 1000000000U) + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* The time that this thread has been running. */
static inline uint64_t clock_thread_ns(void)
{
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The time since `*mark_ns`, which moves to the present. */
static inline uint64_t clock_lap_ns(uint64_t *mark_ns)
{
    uint64_t before_ns = *mark_ns;
    *mark_ns = clock_now_ns();
    return *mark_ns - before_ns;
}

#endif
