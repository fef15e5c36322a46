/* Bounds of an index that is computed in floating point, as when an image is resized. Rounding
 * keeps the order of numbers, so each operation is done on the ends of its operands, in its own
 * type. */
#ifndef CILGPU_IR_GUARD_REALS_H
#define CILGPU_IR_GUARD_REALS_H

#include "ir/guard/facts.h"

/* Of an FTOSI, for a kernel that rounds every operation as written. */
GuardRef guard_convert_real(GuardFacts *facts, IrRef conversion);

/* What a GUARD_REAL node gives. */
IrInterval guard_compute_real(const GuardNode *node, IrInterval a, IrInterval b);

#endif
