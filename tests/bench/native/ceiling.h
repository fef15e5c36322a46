/* The kernels in SIMD by hand: about the most that a CPU gives for these results. */
#ifndef CILGPU_TESTS_BENCH_NATIVE_CEILING_H
#define CILGPU_TESTS_BENCH_NATIVE_CEILING_H

#include "tests/bench/native/baseline.h"

enum {
    CEILING_BLOCK = 256,        /* divides a job's count, and each `from` and `to` */
    CEILING_SHORTEST_SIDE = 64, /* divides its side */
    CEILING_LONGEST_SIDE = 2048,
    CEILING_STEPS = 4 /* divides its limit */
};

/* The job's arrays are aligned. */
typedef struct CeilingKernel {
    const char *name;
    void (*run)(const Job *job, int from, int to);
} CeilingKernel;

/* Each list ends with a kernel that has no name. */
extern const CeilingKernel ceiling_avx2[], ceiling_avx512[];

#endif
