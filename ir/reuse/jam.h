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

/* `varies` says which of the first `value_count` values depend on the iteration. Two of the
 * iterations may be the same, which then has its effects once. */
void ir_jam(IrFunction *kernel, const bool *varies, uint32_t value_count, IrRefList iterations,
            Arena *arena);

/* The same for the rows from `first` on, which repeat `last` instead of passing it. The builder
 * must be ahead of all those values. */
void ir_jam_rows(IrBuilder *builder, const bool *varies, uint32_t value_count, IrRef first,
                 IrRef last, Arena *arena);

#endif
