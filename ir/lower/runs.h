/* Saves the run of elements that an inner loop writes at once, before the loop. */
#ifndef CILGPU_IR_LOWER_RUNS_H
#define CILGPU_IR_LOWER_RUNS_H

#include "ir/ir.h"

/* After ir_simplify_loops. `stores` marks, by value, the stores that need saving; afterwards, those
 * that a run covers. Leaves dead values behind. */
void ir_save_runs(IrFunction *function, bool *stores, Arena *arena);

#endif
