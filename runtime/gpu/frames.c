#include "runtime/gpu/frames.h"

#include "ir/support/sizes.h"
#include "runtime/device.h"

/* Larger frames are not pooled: filling them takes about as long as allocating them again. */
#define KEPT_BYTES MIB(16)

/* The frames of one queue take at most this part of the free memory. */
enum { ROOM_DIVISOR = 8 };

bool frames_provide(RuntimeDevice *device, MemoryBlock *held, DeviceLaunch *launch, Diag *diag)
{
    const QueueOps *queue = device->backend->queue;
    if (!queue->frame_bytes)
        return true;
    const MemoryPool *pool = &device->memory;
    uint64_t count = (uint64_t)launch->count;
    uint64_t budget_bytes =
        size_max((pool->limit_bytes - pool->used_bytes) / ROOM_DIVISOR, held->size_bytes);
    uint64_t size_bytes = queue->frame_bytes(launch->kernel, count, budget_bytes);
    while (size_bytes > held->size_bytes) {
        frames_release(device, held);
        if (pool_take(device, size_bytes, held, diag))
            break;
        /* Other programs hold some of the card's memory. */
        uint64_t less_bytes = queue->frame_bytes(launch->kernel, count, size_bytes / 2);
        if (diag->code != DIAG_OUT_OF_MEMORY || less_bytes == size_bytes)
            return false;
        diag->code = DIAG_NONE;
        size_bytes = less_bytes;
    }
    launch->frames = held->memory;
    launch->frame_bytes = size_bytes;
    return true;
}

void frames_release(RuntimeDevice *device, MemoryBlock *held)
{
    if (held->size_bytes > KEPT_BYTES)
        pool_release(device, held);
    else
        pool_give_back(device, held);
}
