/* Running a native kernel on as many cores as its measured cost deserves. */
#ifndef CILGPU_RUNTIME_SCHEDULE_H
#define CILGPU_RUNTIME_SCHEDULE_H

#include "runtime/cpu/autotuning.h"
#include "runtime/os/thread_pool.h"

typedef struct NativeKernel {
    CodegenLoaded *loaded;
    struct PhasedKernel *phased; /* instead of `loaded`; the iterations are then groups */
    CodegenEntry *entry;
    uint64_t private_bytes;
    double iteration_ns; /* on one core, in the last run; 0 before the first */
    Contest contest;
    struct NativeKernel *rival; /* owned; its entry and `entry` may have changed places */
} NativeKernel;

typedef struct Outcome {
    IrFaultRecord fault; /* zero if there was none */
    Started started;     /* the iterations that may have run before it, counted from the first */
} Outcome;

/* Fails only before any iteration has run. */
bool schedule_run(NativeKernel *kernel, const uint64_t *block, int64_t first, uint64_t count,
                  Outcome *outcome, Diag *diag);

#endif
