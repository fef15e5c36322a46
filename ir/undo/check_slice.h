/* Program slicing (Weiser, 1981) with the checks as its criterion: what is left of a kernel without
 * its writes. */
#ifndef CILGPU_IR_UNDO_CHECK_SLICE_H
#define CILGPU_IR_UNDO_CHECK_SLICE_H

#include "ir/ir.h"

/* Sets `slice` to a copy that writes nothing, and that faults exactly when the kernel would, in a
 * launch whose parameters do not overlap. It is NULL if there can be none: the checks depend on
 * what the kernel writes, or on math that need not round alike in both. */
bool ir_slice_checks(const IrModule *module, bool fast_math, IrModule **slice, Diag *diag);

/* Under arena_protect. Removes the stores to device memory. An atomic operation becomes a load,
 * which optimising removes unless its result is used. */
void ir_remove_writes(IrFunction *function);

/* Whether a copy that has lost its writes still loads memory that the original writes, and so may
 * compute other values. The copy may have more parameters. */
bool ir_loads_what_is_written(const IrModule *slice, const IrModule *original, Arena *arena);

#endif
