#ifndef CILGPU_IR_OS_CLOCK_H
#define CILGPU_IR_OS_CLOCK_H

#include <stdint.h>

uint64_t clock_now_ns(void);

/* The time that this thread has been running. */
uint64_t clock_thread_ns(void);

/* The time since `*mark_ns`, which moves to the present. */
static inline uint64_t clock_lap_ns(uint64_t *mark_ns)
{
    uint64_t before_ns = *mark_ns;
    *mark_ns = clock_now_ns();
    return *mark_ns - before_ns;
}

#endif
