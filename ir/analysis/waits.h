/* Finds kernels in which one iteration may wait for another, as for a lock. Where the lanes of a
 * warp cannot overtake one another, a lane that spins can hold up the lane that it waits for. No
 * order of the blocks prevents that, as a driver may move whatever follows a successful attempt
 * out of the loop. So two such iterations must not run in one warp at once. */
#ifndef CILGPU_IR_ANALYSIS_WAITS_H
#define CILGPU_IR_ANALYSIS_WAITS_H

#include "ir/ir.h"

/* Sets `waits` if a loop may go on until another iteration writes what an atomic operation in it
 * reads. In doubt, it does. `distinct` says that no two parameters share written memory. */
bool ir_find_waits(const IrModule *module, bool distinct, bool *waits, Diag *diag);

/* The atomic operations that one function may wait on, and its calls that may reach some. */
IrRefList ir_waiting_polls(const IrFunction *function, bool distinct, Arena *arena);

#endif
