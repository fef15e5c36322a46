/* Correctly rounded float division and square root, for a device whose own are a few units in the
 * last place off and which has no double. */
#ifndef CILGPU_IR_LOWER_ROUNDING_H
#define CILGPU_IR_LOWER_ROUNDING_H

#include "ir/build.h"

IrRef ir_build_exact_quotient(IrBuilder *builder, IrRef dividend, IrRef divisor);
IrRef ir_build_exact_root(IrBuilder *builder, IrRef number);

#endif
