/* A fault leaves in a device buffer what the loop wrote there. A launch that is repeated after its
 * fault must not find those writes, so they are undone from a copy. */
#ifndef CILGPU_RUNTIME_LAUNCH_CHECKPOINT_H
#define CILGPU_RUNTIME_LAUNCH_CHECKPOINT_H

#include "ir/guard/guard.h"
#include "runtime/runtime.h"

/* The first fault that is retried and that might occur, or NULL. */
const IrFault *runtime_find_retried(const IrModule *module, const IrVerdict *verdict);

/* Zero is empty. */
typedef struct RuntimeCheckpoint {
    const IrFault *possible; /* see runtime_find_retried */
    struct SavedRange *ranges;
} RuntimeCheckpoint;

/* Saves what the launch might write in resident buffers, if such a fault is possible. The caller
 * releases the checkpoint even after a failure. */
bool runtime_checkpoint_take(RuntimeCheckpoint *checkpoint, RuntimeProgram *program,
                             const RuntimeArgument *arguments, int64_t first, int64_t count,
                             Diag *diag);
bool runtime_checkpoint_restore(const RuntimeCheckpoint *checkpoint, Diag *diag);
void runtime_checkpoint_release(RuntimeCheckpoint *checkpoint);

#endif
