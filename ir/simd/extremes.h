/* Math.Max and Math.Min of floats arrive as trees of selects, in which LLVM sees no reduction. */
#ifndef CILGPU_IR_SIMD_EXTREMES_H
#define CILGPU_IR_SIMD_EXTREMES_H

#include "ir/ir.h"

typedef struct IrExtreme {
    IrRef phi, other; /* none if the value is no extreme */
    bool is_greatest;
} IrExtreme;

/* Whether the value is the greater or the lesser of a phi and one other value, and NaN if either
 * is. Which NaN, and which of two zeros, is left open, so this serves fast math only. */
IrExtreme ir_find_extreme(const IrFunction *function, IrRef ref);

#endif
