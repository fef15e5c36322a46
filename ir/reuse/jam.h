/* Unroll-and-jam of the parallel loop: one run of the kernel does several rows of a grid, operation
 * by operation, and what they have in common only once. */
#ifndef CILGPU_IR_REUSE_JAM_H
#define CILGPU_IR_REUSE_JAM_H

#include "ir/build.h"

enum { IR_JAMMED_ROWS = 4 };

/* For a kernel whose iteration stands for the row. By value: whether it differs between rows. NULL
 * if they may branch differently or need anything of their own but values, or if the kernel is long
 * or jammed already. */
const bool *ir_find_jammed_values(const IrFunction *kernel, Arena *arena);

/* `varies` is from the above, and covers the first `value_count` values. The builder must be ahead
 * of them all. The rows start at `first`, and repeat `last` instead of passing it; it has its
 * effects once. */
void ir_jam(IrBuilder *builder, const bool *varies, uint32_t value_count, IrRef first, IrRef last,
            Arena *arena);

#endif
