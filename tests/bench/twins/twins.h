/* A twin is a C# loop of the benchmark, written the same way in C with OpenMP. Twin.cs compiles
 * these files and calls them. Every parameter is an int or a pointer. */
#ifndef CILGPU_TESTS_BENCH_TWINS_TWINS_H
#define CILGPU_TESTS_BENCH_TWINS_TWINS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* .clang-tidy alone is not enough: a last finding is judged by the settings of the next file. */
#pragma clang diagnostic ignored "-Wmissing-prototypes"

/* Each thread has its own copy of the sizes and pointers, so that no store can alias them. */
#define PARALLEL_FOR _Pragma("omp parallel for default(firstprivate) schedule(static)")
#define PARALLEL_FOR_UNEVEN _Pragma("omp parallel for default(firstprivate) schedule(guided)")

typedef uint16_t Char;

/* Of any array, row or string that C# passed. */
static inline int length_of(const void *array)
{
    return ((const int *)array)[-1];
}

static inline int min(int left, int right)
{
    return left < right ? left : right;
}

static inline int max(int left, int right)
{
    return left > right ? left : right;
}

#endif
