#ifndef CILGPU_TESTS_RUNTIME_GROUPED_KERNEL_H
#define CILGPU_TESTS_RUNTIME_GROUPED_KERNEL_H

#include "ir/ir.h"

/* A lane_kernel in groups of `size`, with waits anywhere and with values that pass through shared
 * memory and shuffles. None of that changes what it computes. */
IrModule *grouped_kernel(uint64_t seed, uint32_t size);

#endif
