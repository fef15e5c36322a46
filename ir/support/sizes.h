/* Arithmetic on sizes and counts. */
#ifndef CILGPU_IR_SUPPORT_SIZES_H
#define CILGPU_IR_SUPPORT_SIZES_H

#include <stdint.h>

#define KIB(count) ((uint64_t)(count) << 10U)
#define MIB(count) ((uint64_t)(count) << 20U)

static inline uint64_t size_min(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t size_max(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static inline uint64_t size_divide_up(uint64_t size, uint64_t unit)
{
    return (size / unit) + (size % unit != 0);
}

static inline uint64_t size_round_up(uint64_t size, uint64_t unit)
{
    return size_divide_up(size, unit) * unit;
}

/* The greatest; 0 if both are. */
static inline uint64_t size_common_divisor(uint64_t left, uint64_t right)
{
    return right ? size_common_divisor(right, left % right) : left;
}

/* The greatest power of two that is at most `size`, which is positive. */
static inline uint64_t size_power_below(uint64_t size)
{
    return (uint64_t)1 << (63U - (unsigned)__builtin_clzll(size));
}

/* Ones from the highest set bit down. */
static inline uint64_t size_smear(uint64_t bits)
{
    return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

#endif
