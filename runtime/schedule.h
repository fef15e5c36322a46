/* Running a native kernel on as many cores as its measured cost deserves. */
#ifndef CILGPU_RUNTIME_SCHEDULE_H
#define CILGPU_RUNTIME_SCHEDULE_H

#include "runtime/contest.h"

typedef struct NativeKernel {
    CodegenLoaded *loaded;
    struct PhasedKernel *phased; /* instead of `loaded`; the iterations are then groups */
    CodegenEntry *entry;
    uint64_t private_bytes;
    double iteration_ns; /* on one core, in the last run; 0 before the first */
    Contest contest;
    struct NativeKernel *rival; /* owned; its entry and `entry` may have changed places */
} NativeKernel;

/* `fault` starts as zero, and is filled if an iteration faults. Fails only before any has run. */
bool schedule_run(NativeKernel *kernel, const uint64_t *block, int64_t first, uint64_t count,
                  IrFaultRecord *fault, Diag *diag);

#endif
