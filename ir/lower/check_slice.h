/* Program slicing (Weiser, 1981) with the checks as its criterion: what is left of a kernel without
 * its writes. */
#ifndef CILGPU_IR_LOWER_CHECK_SLICE_H
#define CILGPU_IR_LOWER_CHECK_SLICE_H

#include "ir/ir.h"

/* Sets `slice` to a copy that writes nothing, and that faults exactly when the kernel would, in a
 * launch whose parameters do not overlap. It is NULL if there can be none: the checks depend on
 * what the kernel writes, or on math that need not round alike in both. */
bool ir_slice_checks(const IrModule *module, bool fast_math, IrModule **slice, Diag *diag);

#endif
