/* A device's memory, with released blocks kept for reuse: a driver's allocation costs more than a
 * small launch, and its release waits for the whole device. */
#ifndef CILGPU_RUNTIME_POOL_H
#define CILGPU_RUNTIME_POOL_H

#include "runtime/backend.h"

typedef struct MemoryBlock {
    DeviceMemory memory;
    uint64_t size_bytes; /* 0: none */
} MemoryBlock;

enum { POOL_SPARE_LIMIT = 64 };

typedef struct MemoryPool {
    uint64_t limit_bytes, used_bytes, spare_bytes;
    uint32_t spare_count;
    MemoryBlock spares[POOL_SPARE_LIMIT]; /* oldest first */
} MemoryPool;

/* The device must be entered, and sizes are positive. Nothing queued may still use a block that is
 * given back. */
bool pool_take(RuntimeDevice *device, uint64_t size_bytes, MemoryBlock *block, Diag *diag);
void pool_give_back(RuntimeDevice *device, MemoryBlock *block);
void pool_release(RuntimeDevice *device, MemoryBlock *block); /* to the driver, at once */
void pool_release_spares(RuntimeDevice *device);

#endif
