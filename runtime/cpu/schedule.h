/* Running a native kernel on as many cores as its measured cost deserves. */
#ifndef CILGPU_RUNTIME_SCHEDULE_H
#define CILGPU_RUNTIME_SCHEDULE_H

#include "runtime/cpu/autotuning.h"
#include "runtime/cpu/thread_frames.h"
#include "runtime/cpu/undo_log.h"

typedef struct NativeKernel {
    CodegenLoaded *loaded;
    struct PhasedKernel *phased; /* instead of `loaded`; the iterations are then groups */
    CodegenEntry *entry;
    uint64_t private_bytes; /* on the stack */
    uint64_t frame_bytes;   /* unless 0, it takes a frame after its `parameter_count` others */
    uint32_t parameter_count;
    ThreadFrames *frames; /* the device's */
    bool in_order;
    bool is_straight;    /* it has no loop or helper, so its data hardly changes its time */
    CodegenLanes lanes;  /* of the entry that it was loaded with; of phases, the widest */
    double iteration_ns; /* on one core, in the last run; 0 before the first */
    Autotuner autotuner;
    struct NativeKernel *candidate; /* owned; its entry and `entry` may have changed places */
} NativeKernel;

/* If so, the caller runs none of it, and waits until a worker is free. */
bool schedule_needs_deep_stack(const NativeKernel *kernel);

/* Fails only before any iteration has run. `log` is NULL unless the kernel adds to it. `fault` is
 * zero afterwards if there was none. */
bool schedule_run(NativeKernel *kernel, const uint64_t *block, int64_t first, uint64_t count,
                  UndoLog *log, IrFaultRecord *fault, Diag *diag);

#endif
