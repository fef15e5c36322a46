/* Device memory for the local arrays of the threads that a launch runs; see codegen/codegen.h. A
 * queue holds its frames until the call ends. */
#ifndef CILGPU_RUNTIME_GPU_FRAMES_H
#define CILGPU_RUNTIME_GPU_FRAMES_H

#include "runtime/pool.h"

/* Gives the launch its frames, if it needs any. The queue's earlier launches must have ended. */
bool frames_provide(RuntimeDevice *device, MemoryBlock *held, DeviceLaunch *launch, Diag *diag);

void frames_release(RuntimeDevice *device, MemoryBlock *held);

#endif
