/* Scalar promotion: an element that a loop updates in every iteration, as `c[i, j] += ...` does,
 * stays in a register, and is loaded before the loop and stored after it. */
#ifndef CILGPU_IR_COLLAPSE_ACCUMULATORS_H
#define CILGPU_IR_COLLAPSE_ACCUMULATORS_H

#include "ir/ir.h"

/* A function pass that promotes one element, for a kernel whose parameters are distinct. It leaves
 * a slot for ir_sroa. */
bool ir_promote_accumulator(IrFunction *kernel);

#endif
