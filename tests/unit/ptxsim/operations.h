/* Arithmetic that nvcc compiles for the simulator, and the host's compiler for the answers. It is
 * both C and CUDA C++. */
#ifndef CILGPU_TESTS_UNIT_PTXSIM_OPERATIONS_H
#define CILGPU_TESTS_UNIT_PTXSIM_OPERATIONS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define PORTABLE static __device__
#else
#define PORTABLE static
#endif

enum { INTEGER_RESULTS = 21, REAL_RESULTS = 19, RESULTS = INTEGER_RESULTS + REAL_RESULTS };

/* All NaNs count as one. */
PORTABLE uint64_t bits_of(double value)
{
    uint64_t bits = 1;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A call, with a pointer to local memory. */
__attribute__((noinline)) PORTABLE uint64_t look_up(const uint8_t *table, uint64_t key)
{
    return (table[key % 23] * key) + table[key >> 60];
}

PORTABLE void integer_operations(uint64_t a, uint64_t b, uint64_t *out)
{
    int64_t long_a = (int64_t)a, long_b = (int64_t)b;
    int32_t int_a = (int32_t)a, int_b = (int32_t)b;
    uint32_t word_a = (uint32_t)a, word_b = (uint32_t)b;
    uint8_t table[23];
    for (int index = 0; index < 23; index++)
        table[index] = (uint8_t)(a >> index * 2);
    *out++ = a * b;
    *out++ = (uint64_t)((unsigned __int128)a * b >> 64);
    *out++ = (uint64_t)((__int128)long_a * long_b >> 64);
    *out++ = b ? a / b : 0;
    *out++ = long_b && long_b != -1 ? long_a % long_b : 0;
    *out++ = int_b && int_b != -1 ? int_a / int_b : 0;
    *out++ = word_b ? word_a % word_b : 0;
    *out++ = int_a / 7;
    *out++ = long_a >> (b & 63);
    *out++ = int_a >> (word_b & 31);
    *out++ = word_a << (word_b & 31) | word_a >> (-word_b & 31);
    *out++ = (int64_t)int_a * int_b;
    *out++ = (int16_t)a * (int8_t)b;
    *out++ = int_a < int_b ? int_a : int_b;
    *out++ = a > b ? a : b;
    *out++ = word_a >> 5 & 1023;
    *out++ = (int32_t)(word_a << 7) >> 20;
    *out++ = (word_a & 0xff00) << 8 | word_b >> 24;
    *out++ = (uint64_t)((((unsigned __int128)a << 37) + ((unsigned __int128)b << 50)) >> 64);
    *out++ = (uint16_t)a / ((uint16_t)b | 1);
    *out = look_up(table, b);
}

PORTABLE void real_operations(uint64_t a, uint64_t b, uint64_t *out)
{
    float float_a, float_b;
    double double_a, double_b;
    memcpy(&float_a, &a, sizeof float_a);
    memcpy(&float_b, &b, sizeof float_b);
    memcpy(&double_a, &a, sizeof double_a);
    memcpy(&double_b, &b, sizeof double_b);
    *out++ = bits_of(float_a + float_b);
    *out++ = bits_of(float_a * float_b);
    *out++ = bits_of(float_a / float_b);
    *out++ = bits_of(sqrtf(float_a));
    *out++ = bits_of(fmaf(float_a, float_b, float_a));
    *out++ = bits_of(fmodf(float_a, float_b));
    *out++ = bits_of(rintf(float_a));
    *out++ = bits_of(copysignf(float_a, float_b));
    *out++ = bits_of(double_a - double_b);
    *out++ = bits_of(double_a / double_b);
    *out++ = bits_of(fma(double_a, double_b, double_a));
    *out++ = bits_of(floor(double_a));
    *out++ = bits_of((float)double_a);
    *out++ = bits_of((float)(int64_t)a);
    *out++ = bits_of((double)a);
    *out++ = bits_of((float)(uint32_t)a);
    *out++ = fabs(double_a) < 9e18 ? (int64_t)double_a : 0;
    *out++ = fabsf(float_a) < 2e9F ? (int32_t)float_a : 0;
    *out = (float_a < float_b) + (2 * !(double_a >= double_b)) + (4 * (float_a != float_b));
}

PORTABLE void all_operations(uint64_t a, uint64_t b, uint64_t *out)
{
    integer_operations(a, b, out);
    real_operations(a, b, out + INTEGER_RESULTS);
}

#endif
