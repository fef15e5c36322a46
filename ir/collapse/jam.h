/* Unroll-and-jam of the parallel loop: one run of the kernel does several iterations, operation by
 * operation, and what they have in common only once. */
#ifndef CILGPU_IR_COLLAPSE_JAM_H
#define CILGPU_IR_COLLAPSE_JAM_H

#include "ir/ir.h"

/* By value: whether it differs between iterations. NULL if they may branch differently, or need
 * anything of their own but values. */
const bool *ir_find_jammed_values(const IrFunction *kernel, Arena *arena);

/* `varies` is from the above, and covers the first `value_count` values. Two of the iterations may
 * be the same, which then has its effects once. */
void ir_jam(IrFunction *kernel, const bool *varies, uint32_t value_count, IrRefList iterations,
            Arena *arena);

#endif
