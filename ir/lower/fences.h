/* Interlocked is a full fence in .NET, so the importer puts one on each side of it. A fence is slow
 * on a GPU and keeps a kernel out of SIMD lanes, and most kernels cannot tell whether it is there.
 */
#ifndef CILGPU_IR_LOWER_FENCES_H
#define CILGPU_IR_LOWER_FENCES_H

#include "ir/ir.h"

bool ir_has_fences(const IrModule *module);

/* Removes them all, unless an iteration may use what an atomic returns and then make an access
 * whose order against another iteration's could show. It takes the parameters for distinct, and
 * sets the module's `lacks_fences`. */
bool ir_remove_needless_fences(IrModule *module);

/* Puts the fences back if an order could show after all, in a launch whose parameters overlap. */
void ir_restore_fences(IrModule *module);

#endif
