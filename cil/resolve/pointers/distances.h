/* Subtracting and comparing pointers that come from one. Their offsets are counted from the last
 * pointer that they share, so `for (p = row; p < row + n; p++)` becomes a loop from 0 to n. */
#ifndef CILGPU_CIL_RESOLVE_POINTERS_DISTANCES_H
#define CILGPU_CIL_RESOLVE_POINTERS_DISTANCES_H

#include "cil/resolve/resolve.h"

/* Applies `op` to their offsets, at the builder; none if they share no pointer. */
IrRef cil_relate_pointers(Resolver *resolver, IrOp op, IrRef left, IrRef right);

#endif
