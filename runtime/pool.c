#include "runtime/pool.h"

#include "ir/support/sizes.h"
#include "runtime/device.h"
#include "runtime/support/held.h"

#include <inttypes.h>
#include <string.h>

static MemoryBlock remove_spare(MemoryPool *pool, uint32_t index)
{
    MemoryBlock block = pool->spares[index];
    pool->spare_count--;
    pool->spare_bytes -= block.size_bytes;
    memmove(&pool->spares[index], &pool->spares[index + 1],
            (pool->spare_count - index) * sizeof block);
    return block;
}

static void release(RuntimeDevice *device, MemoryBlock block)
{
    device->backend->release(device->driver, block.memory);
    held_remove(block.size_bytes);
}

static void release_oldest(RuntimeDevice *device)
{
    release(device, remove_spare(&device->memory, 0));
}

void pool_release(RuntimeDevice *device, MemoryBlock *block)
{
    if (!block->size_bytes)
        return;
    device->memory.used_bytes -= block->size_bytes;
    release(device, *block);
    *block = (MemoryBlock){0};
}

void pool_release_spares(RuntimeDevice *device)
{
    while (device->memory.spare_count)
        release_oldest(device);
}

/* Sixteen classes to each power of two, so that sizes which creep reuse a block. */
static uint64_t size_class(uint64_t size_bytes)
{
    return size_round_up(size_bytes, size_max(256, size_power_below(size_bytes) / 16));
}

static bool take_spare(MemoryPool *pool, uint64_t size_bytes, MemoryBlock *block)
{
    for (uint32_t index = pool->spare_count; index-- > 0;) {
        uint64_t spare_bytes = pool->spares[index].size_bytes;
        if (spare_bytes >= size_bytes && spare_bytes <= size_class(size_bytes + (size_bytes / 8))) {
            *block = remove_spare(pool, index);
            return true;
        }
    }
    return false;
}

static bool allocate(RuntimeDevice *device, uint64_t size_bytes, MemoryBlock *block, Diag *diag)
{
    MemoryPool *pool = &device->memory;
    while (pool->used_bytes + pool->spare_bytes + size_bytes > pool->limit_bytes)
        release_oldest(device);
    if (!device->backend->allocate(device->driver, size_bytes, &block->memory, diag))
        return false;
    block->size_bytes = size_bytes;
    held_add(size_bytes);
    return true;
}

static bool take_new(RuntimeDevice *device, uint64_t size_bytes, uint64_t room_bytes,
                     MemoryBlock *block, Diag *diag)
{
    if (allocate(device, size_min(size_class(size_bytes), room_bytes), block, diag))
        return true;
    if (diag->code != DIAG_OUT_OF_MEMORY)
        return false;
    diag->code = DIAG_NONE;
    pool_release_spares(device);
    return allocate(device, size_bytes, block, diag);
}

bool pool_take(RuntimeDevice *device, uint64_t size_bytes, MemoryBlock *block, Diag *diag)
{
    MemoryPool *pool = &device->memory;
    uint64_t room_bytes =
        size_min(pool->limit_bytes - pool->used_bytes, device->traits.allocation_bytes);
    *block = (MemoryBlock){0};
    if (size_bytes > room_bytes)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "%s has room for a block of %" PRIu64 " bytes, and %" PRIu64 " are needed",
                         device->info.name, room_bytes, size_bytes);

    if (!take_spare(pool, size_bytes, block) &&
        !take_new(device, size_bytes, room_bytes, block, diag))
        return false;
    pool->used_bytes += block->size_bytes;
    return true;
}

void pool_give_back(RuntimeDevice *device, MemoryBlock *block)
{
    MemoryPool *pool = &device->memory;
    if (!block->size_bytes)
        return;
    if (pool->spare_count == POOL_SPARE_LIMIT)
        release_oldest(device);
    pool->used_bytes -= block->size_bytes;
    pool->spare_bytes += block->size_bytes;
    pool->spares[pool->spare_count++] = *block;
    *block = (MemoryBlock){0};

    /* The host has other uses for its own memory. */
    uint64_t kept_bytes = device->backend->queue ? pool->limit_bytes / 4 : MIB(16);
    while (pool->spare_bytes > kept_bytes)
        release_oldest(device);
}
