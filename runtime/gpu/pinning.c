#include "runtime/gpu/pinning.h"

#include "ir/support/sizes.h"
#include "runtime/device.h"

#include <string.h>

typedef struct Pin {
    Staging pages;
    size_t users;
} Pin;

/* The pins ascend. */
static size_t first_ending_after(const Pins *pins, const uint8_t *host)
{
    const Pin *items = pins->items.bytes;
    size_t low = 0, high = pins->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if ((uintptr_t)items[middle].pages.bytes + items[middle].pages.size_bytes <=
            (uintptr_t)host)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

IrByteRange pins_find(const Pins *pins, const Move *move)
{
    size_t index = first_ending_after(pins, move->host);
    if (index == pins->count || move->original)
        return (IrByteRange){0};
    Staging pages = ((const Pin *)pins->items.bytes)[index].pages;
    uintptr_t host = (uintptr_t)move->host, begin = size_max(host, (uintptr_t)pages.bytes);
    uintptr_t end = size_min(host + move->size_bytes, (uintptr_t)pages.bytes + pages.size_bytes);
    return end >= begin + PLAN_LARGE_BYTES ? (IrByteRange){begin - host, end - host}
                                           : (IrByteRange){0};
}

/* None if they are too few ever to be used, or if the device works on the host's memory anyway. */
static Staging whole_pages(const RuntimeDevice *device, RuntimeStorage storage)
{
    uintptr_t begin = size_round_up((uintptr_t)storage.address, WRAP_ALIGNMENT);
    uintptr_t end = ((uintptr_t)storage.address + storage.size_bytes) & -(uintptr_t)WRAP_ALIGNMENT;
    if (end < begin + PLAN_LARGE_BYTES || device->traits.shares_host_memory)
        return (Staging){0};
    return (Staging){(uint8_t *)storage.address + (begin - (uintptr_t)storage.address),
                     end - begin};
}

static bool add_pin(RuntimeDevice *device, Staging pages, Diag *diag)
{
    Pins *pins = &device->pins;
    Pin *items = SCRATCH_APPEND(&pins->items, Pin, pins->count, diag);
    if (!items)
        return false;
    size_t index = first_ending_after(pins, pages.bytes);
    if (index == pins->count || items[index].pages.bytes != pages.bytes) {
        if (!device->backend->queue->pin(device->driver, &pages, diag))
            return false;
        memmove(&items[index + 1], &items[index], (pins->count++ - index) * sizeof *items);
        items[index] = (Pin){pages};
    }
    items[index].users++;
    return true;
}

static void remove_pin(RuntimeDevice *device, size_t index)
{
    Pins *pins = &device->pins;
    Pin *items = pins->items.bytes;
    device->backend->queue->unpin(device->driver, &items[index].pages);
    memmove(&items[index], &items[index + 1], (--pins->count - index) * sizeof *items);
}

typedef struct Unpinning {
    RuntimeDevice *device;
    RuntimeStorages storages;
} Unpinning;

/* The wait that a driver would make spins. */
static void unpin_each(void *state)
{
    const Unpinning *unpinning = state;
    RuntimeDevice *device = unpinning->device;
    queues_abandon(device);
    for (size_t at = 0; at < unpinning->storages.count; at++) {
        Staging pages = whole_pages(device, unpinning->storages.items[at]);
        size_t index = first_ending_after(&device->pins, pages.bytes);
        if (pages.size_bytes && --((Pin *)device->pins.items.bytes)[index].users == 0)
            remove_pin(device, index);
    }
}

bool runtime_pin(RuntimeDevice *device, RuntimeStorages storages, Diag *diag)
{
    if (!device->backend->queue)
        return true;
    if (!device_enter(device, diag))
        return false;
    size_t done = 0;
    for (; done < storages.count; done++) {
        Staging pages = whole_pages(device, storages.items[done]);
        if (pages.size_bytes && !add_pin(device, pages, diag))
            break;
    }
    if (done < storages.count)
        unpin_each(&(Unpinning){device, {storages.items, done}});
    device_leave(device);
    return done == storages.count;
}

void runtime_unpin(RuntimeDevice *device, RuntimeStorages storages)
{
    if (device->pins.count)
        device_clean_up(device, unpin_each, &(Unpinning){device, storages});
}

void pins_release(RuntimeDevice *device)
{
    while (device->pins.count)
        remove_pin(device, device->pins.count - 1);
    scratch_release(&device->pins.items);
    scratch_release(&device->pins.staged_moves);
}
