/* Grouped kernels on the CPU. One thread runs a whole group, phase after phase. */
#ifndef CILGPU_RUNTIME_PHASES_H
#define CILGPU_RUNTIME_PHASES_H

#include "codegen/pipeline.h"
#include "runtime/cpu/schedule.h"
#include "runtime/device.h"

NativeKernel *phases_compile(RuntimeDevice *device, const IrModule *module,
                             const CodegenVariant *variant, Diag *diag);
void phases_destroy(struct PhasedKernel *phased);

/* As schedule_run, for whole groups. */
bool phases_run(NativeKernel *kernel, const uint64_t *block, int64_t first, uint64_t count,
                UndoLog *log, IrFaultRecord *fault, Diag *diag);

#endif
