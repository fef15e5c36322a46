/* Random kernels over the parameters of judge.h, and what really happens when they run. */
#ifndef CILGPU_TESTS_IR_GUARD_RANDOM_H
#define CILGPU_TESTS_IR_GUARD_RANDOM_H

#include "tests/unit/ir/guard/judge.h"

enum { RANDOM_LENGTH_LIMIT = 64, RANDOM_FAULT_LIMIT = 512, TOUCH_READ = 1, TOUCH_WRITTEN = 2 };

/* Optimised. Every access to a buffer is checked, each with a fault of its own. */
IrModule *random_kernel(unsigned short *seed);

typedef struct Observed {
    bool faulted[RANDOM_FAULT_LIMIT];
    bool all_returned; /* an iteration that runs too long is stopped */
    uint8_t touched[B + 1][RANDOM_LENGTH_LIMIT * 4];
} Observed;

/* Loads give arbitrary values. */
Observed observe(const IrModule *module, Launch launch, unsigned short *seed);

#endif
