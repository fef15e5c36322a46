/* The results of a streamed loop that may fault. They wait on the device until its last chunk has
 * succeeded. The device must be entered. */
#ifndef CILGPU_RUNTIME_GPU_WITHHELD_H
#define CILGPU_RUNTIME_GPU_WITHHELD_H

#include "runtime/gpu/staging.h"
#include "runtime/pool.h"

/* Zero is empty. */
typedef struct Withheld {
    MemoryBlock block; /* with room for them all */
    MoveList downloads;
    Scratch memory;
} Withheld;

/* Queues copies to the block in place of a chunk's downloads. No other thread may write there. */
bool withheld_add(RuntimeDevice *device, uint32_t queue_index, const MoveList *downloads,
                  Diag *diag);
void withheld_clear(RuntimeDevice *device);

#endif
