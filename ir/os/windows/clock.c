#include "ir/os/clock.h"

#include "ir/os/windows/win32.h"

#define SECOND_NS UINT64_C(1000000000)

uint64_t clock_now_ns(void)
{
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)now.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return (ticks / per_second * SECOND_NS) + (ticks % per_second * SECOND_NS / per_second);
}

/* A thread's own time moves in steps of 16 ms here, too coarse for what is measured with it. */
uint64_t clock_thread_ns(void)
{
    return clock_now_ns();
}
