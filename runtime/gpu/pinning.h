/* Host memory that the device copies to and from without staging. Only the whole pages of a storage
 * are pinned, since its neighbours on the others may be pinned, or unmapped, at any time. */
#ifndef CILGPU_RUNTIME_GPU_PINNING_H
#define CILGPU_RUNTIME_GPU_PINNING_H

#include "ir/guard/guard.h"
#include "runtime/gpu/staging.h"

/* Zero is empty. */
typedef struct Pins {
    Scratch items;
    size_t count;
    Scratch staged_moves; /* what a transfer has left when its pinned parts are taken out */
} Pins;

/* The bytes of the move that are pinned, if they are worth a copy of their own; else none. */
IrByteRange pins_find(const Pins *pins, const Move *move);

/* The device must be entered, and its queues idle. */
void pins_release(RuntimeDevice *device);

#endif
