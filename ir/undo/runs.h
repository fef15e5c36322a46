/* Saves the run of elements that an inner loop writes at once, before the loop. */
#ifndef CILGPU_IR_UNDO_RUNS_H
#define CILGPU_IR_UNDO_RUNS_H

#include "ir/ir.h"

enum { IR_RUN_SIZE_BITS = 48, IR_RUN_STEP_LIMIT = 32 };

/* The second operand of SAVE. That of a run without gaps is just its size. */
typedef struct IrRun {
    uint64_t size_bytes;    /* from its first element to the end of its last */
    uint32_t step_bytes;    /* of one with gaps, else 0 */
    uint32_t element_bytes; /* of one with gaps, or of a single aligned store; else 0 */
} IrRun;

static inline int64_t ir_pack_run(IrRun run)
{
    return (int64_t)(run.size_bytes | (uint64_t)(run.step_bytes | run.element_bytes << 8)
                                          << IR_RUN_SIZE_BITS);
}

static inline IrRun ir_unpack_run(uint64_t packed)
{
    uint64_t spacing = packed >> IR_RUN_SIZE_BITS;
    return (IrRun){packed - (spacing << IR_RUN_SIZE_BITS), (uint8_t)spacing,
                   (uint8_t)(spacing >> 8)};
}

/* After ir_simplify_loops. `stores` marks, by value, the stores that need saving; afterwards, those
 * that a run covers. Leaves dead values behind. */
void ir_save_runs(IrFunction *function, bool *stores, Arena *arena);

#endif
