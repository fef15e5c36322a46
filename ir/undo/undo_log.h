/* Makes a kernel save the old contents of what it writes, so that the CPU can undo a failed loop.
 */
#ifndef CILGPU_IR_UNDO_UNDO_LOG_H
#define CILGPU_IR_UNDO_UNDO_LOG_H

#include "ir/ir.h"

/* A set of parameters is one word, whose last bit stands for all the rest. */
static inline uint64_t ir_logged_bit(uint32_t parameter)
{
    return (uint64_t)1 << (parameter < 63 ? parameter : 63);
}

/* Both run under arena_protect. */

/* Before ir_simd_schedule: where an inner loop writes a run of elements, saves the run before the
 * loop, and then sees to that parameter's other writes too. Returns the parameters that are left.
 */
uint64_t ir_log_runs(IrModule *module, uint64_t logged);

/* After it, so that a vector or a merged counter is saved at once: precedes each write that may go
 * through one of the parameters with a save. */
void ir_log_writes(IrModule *module, uint64_t logged);

#endif
