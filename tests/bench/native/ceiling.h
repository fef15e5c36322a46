/* The kernels in AVX-512 by hand: about the most that a CPU gives for these algorithms. */
#ifndef CILGPU_TESTS_BENCH_NATIVE_CEILING_H
#define CILGPU_TESTS_BENCH_NATIVE_CEILING_H

#include "tests/bench/native/baseline.h"

enum { CEILING_LANES = 16 };

/* `from`, `to` and the job's side are multiples of the lanes, and its arrays are aligned. */
typedef void CeilingKernel(const Job *job, int from, int to);

/* NULL if there is none. */
CeilingKernel *ceiling_find(const char *name);

#endif
