/* A kernel that follows the host's references runs only while the collector is held off. So it runs
 * in short parts, and a collection that is waiting starts between two of them. */
#ifndef CILGPU_RUNTIME_CPU_HOLDING_H
#define CILGPU_RUNTIME_CPU_HOLDING_H

#include "runtime/launch/launch.h"

/* Whether it writes objects that may move, which no undo log could find again. */
bool holding_writes_rows(const Call *call);

/* As schedule_run, with the launch's arguments, and under its hold if it has one. Once a part has
 * run, that is marked as having left changes. */
bool holding_run(const Launch *launch, NativeKernel *kernel, int64_t first, uint64_t count,
                 UndoLog *log, IrFaultRecord *fault, Diag *diag);

#endif
