/* Keeping host memory on a device, and moving it between launches. */
#include "runtime/device.h"

#include <stdlib.h>

/* Under the lock. */
static Region *find_region(Mirror *first, const RuntimeDevice *device, RuntimeStorage storage)
{
    Region *region = NULL;
    for (Mirror *mirror = first; mirror && !region; mirror = mirror->next)
        region = mirror->device == device ? mirror_find_region(mirror, storage) : NULL;
    return region;
}

static void add_keepers(const RuntimeDevice *device, RuntimeStorages storages, int change)
{
    Mirror *first = mirrors_lock();
    for (size_t index = 0; index < storages.count; index++) {
        Region *region = find_region(first, device, storages.items[index]);
        if (region)
            region->keepers += (size_t)change;
    }
    mirrors_unlock();
}

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)((const RuntimeStorage *)left)->address;
    uintptr_t second = (uintptr_t)((const RuntimeStorage *)right)->address;
    return (first > second) - (first < second);
}

/* Lists once, in ascending order, each of the storages that needs a region. */
static size_t list_new(const RuntimeDevice *device, RuntimeStorages storages, RuntimeStorage *list)
{
    size_t found = 0, distinct = 0;
    Mirror *first = mirrors_lock();
    for (size_t index = 0; index < storages.count; index++)
        if (storages.items[index].size_bytes && !find_region(first, device, storages.items[index]))
            list[found++] = storages.items[index];
    mirrors_unlock();
    qsort(list, found, sizeof *list, compare_addresses);
    for (size_t index = 0; index < found; index++)
        if (!distinct || list[index].address != list[distinct - 1].address)
            list[distinct++] = list[index];
    return distinct;
}

bool runtime_keep(RuntimeDevice *device, RuntimeStorages storages, Diag *diag)
{
    if (!device->backend->queue)
        return true;
    RuntimeStorage *list = host_allocate_zeroed(storages.count + 1, sizeof *list, diag);
    bool kept = list && device_enter(device, diag);
    if (kept) {
        size_t count = list_new(device, storages, list);
        kept = !count || mirror_create(device, list, count, diag);
        device_leave(device);
    }
    free(list);
    if (kept)
        add_keepers(device, storages, 1);
    return kept;
}

static void sweep(void *device)
{
    mirrors_sweep(device, false);
}

void runtime_stop_keeping(RuntimeDevice *device, RuntimeStorages storages)
{
    if (!device->mirrors.count)
        return;
    add_keepers(device, storages, -1);
    device_clean_up(device, sweep, device);
}

typedef bool PartVisitor(RuntimeDevice *device, MirrorPart part, Diag *diag);

static bool visit_parts(RuntimeDevice *device, RuntimeStorages storages, PartVisitor *visit,
                        Diag *diag)
{
    bool visited = true;
    for (Mirror *mirror = mirrors_lock(); mirror; mirror = mirror->next)
        for (size_t index = 0; visited && mirror->device == device && index < storages.count;
             index++)
            visited = visit(
                device, (MirrorPart){mirror, mirror_locate(mirror, storages.items[index])}, diag);
    mirrors_unlock();
    return visited;
}

bool runtime_fetch(RuntimeDevice *device, RuntimeStorages storages, Diag *diag)
{
    if (!device->mirrors.count)
        return true;
    if (!device_enter(device, diag))
        return false;
    uint64_t moved_bytes = 0;
    bool fetched = visit_parts(device, storages, mirrors_add_part, diag) &&
                   mirrors_update(device, TO_HOST, &moved_bytes, diag);
    device_leave(device);
    return fetched;
}

static bool mark_written(RuntimeDevice *device, MirrorPart part, Diag *diag)
{
    (void)device;
    return mirror_change(part.mirror, part.range, WRITTEN_ON_HOST, diag);
}

bool runtime_send(RuntimeDevice *device, RuntimeStorages storages, Diag *diag)
{
    return !device->mirrors.count || visit_parts(device, storages, mark_written, diag);
}
