/* What every part of the simulator uses. All of it runs under the lock of driver/calls.c. */
#ifndef CILGPU_TESTS_PTXSIM_SIMULATOR_H
#define CILGPU_TESTS_PTXSIM_SIMULATOR_H

#include "tests/ptxsim/control.h"
#include "tests/ptxsim/results.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTS(position) __attribute__((format(printf, position, (position) + 1)))

/* Both write a line to stderr. */
PRINTS(1) void complain(const char *format, ...);
PRINTS(1) void trace(const char *format, ...);

static inline bool counts_traffic(void)
{
    return ptxsim.counts || ptxsim.trace;
}

void note_warning(const char *warning);

/* For the simulator's own records. It ends the process if there is no memory. */
void *allocate_zeroed(size_t count, size_t size_bytes);

void seed_random(uint64_t seed);
uint64_t next_random(void);
void fill_with_garbage(void *bytes, size_t size_bytes);

static inline uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

#endif
