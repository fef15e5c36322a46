/* A GPU has no instruction that divides integers. Where the host can evaluate the divisor at a
 * launch, it works out a multiplier and a shift, and passes them as two more scalars. */
#ifndef CILGPU_IR_LOWER_RECIPROCALS_H
#define CILGPU_IR_LOWER_RECIPROCALS_H

#include "ir/ir.h"

enum { IR_DIVISOR_LIMIT = 8, IR_RECIPROCAL_PARAMETERS = 2 };

/* A small tree of integer arithmetic on constants and parameters. */
typedef struct IrDivisor {
    const IrFunction *function;
    IrRef value;
    bool is_signed;
} IrDivisor;

typedef struct IrDivisors {
    IrDivisor items[IR_DIVISOR_LIMIT];
    uint32_t count;
} IrDivisors;

/* A module and its clones give the same ones in the same order. */
IrDivisors ir_find_divisors(const IrModule *module);

/* Multiplies instead of dividing by those. Each adds its multiplier, then its shift, to the end of
 * the parameters. */
void ir_use_reciprocals(IrModule *module);

typedef struct IrReciprocal {
    int64_t multiplier, shift;
} IrReciprocal;

/* The reciprocal for a launch in which the divisor has this value. */
IrReciprocal ir_reciprocal(const IrDivisor *divisor, int64_t value);

#endif
