#include "runtime/keep/mirror.h"

#include "ir/os/threads.h"
#include "ir/support/sizes.h"
#include "runtime/device.h"

#include <stdlib.h>

static OsMutex lock = OS_MUTEX;
static Mirror *_Atomic first_mirror;

Mirror *mirrors_lock(void)
{
    os_lock(&lock);
    return first_mirror;
}

void mirrors_unlock(void)
{
    os_unlock(&lock);
}

bool runtime_keeps_any(void)
{
    return first_mirror != NULL;
}

/* A byte of padding keeps a pointer to the end of a region from equalling one to the next. */
static void lay_out(Mirror *mirror, const RuntimeStorage *storages)
{
    for (size_t index = 0; index < mirror->region_count; index++) {
        RuntimeStorage storage = storages[index];
        uint64_t begin = size_round_up(mirror->size_bytes, PLAN_ROW_ALIGNMENT) +
                         ((uintptr_t)storage.address % PLAN_HOST_ALIGNMENT);
        if (index)
            mirror->regions[index - 1].range.end = begin;
        mirror->size_bytes = begin + storage.size_bytes + 1;
        mirror->regions[index] =
            (Region){storage.address, storage.size_bytes, {begin, mirror->size_bytes}};
    }
}

static void destroy(Mirror *mirror)
{
    pool_give_back(mirror->device, &mirror->block);
    validity_release(&mirror->validity);
    free(mirror);
}

bool mirror_create(RuntimeDevice *device, const RuntimeStorage *storages, size_t count, Diag *diag)
{
    Mirror *mirror = host_allocate_zeroed(1, sizeof *mirror + (count * sizeof(Region)), diag);
    if (!mirror)
        return false;
    mirror->device = device;
    mirror->region_count = count;
    lay_out(mirror, storages);
    if (!validity_start(&mirror->validity, mirror->size_bytes, PLACE_HOST, diag) ||
        !pool_take(device, mirror->size_bytes, &mirror->block, diag)) {
        destroy(mirror);
        return false;
    }
    mirror->next = mirrors_lock();
    first_mirror = mirror;
    mirrors_unlock();
    device->mirrors.count++;
    return true;
}

static void drop_regions(Mirror *mirror, bool drops_all)
{
    size_t kept = 0;
    for (size_t index = 0; !drops_all && index < mirror->region_count; index++)
        if (mirror->regions[index].keepers)
            mirror->regions[kept++] = mirror->regions[index];
    mirror->region_count = kept;
}

void mirrors_sweep(RuntimeDevice *device, bool drops_all)
{
    Mirror *first = mirrors_lock(), *dropped = NULL;
    for (Mirror **link = &first, *mirror = first; mirror; mirror = *link) {
        if (mirror->device == device)
            drop_regions(mirror, drops_all);
        if (mirror->region_count) {
            link = &mirror->next;
            continue;
        }
        *link = mirror->next;
        mirror->next = dropped;
        dropped = mirror;
    }
    first_mirror = first;
    mirrors_unlock();
    for (Mirror *next = NULL; dropped; dropped = next, device->mirrors.count--) {
        next = dropped->next;
        destroy(dropped);
    }
}

void mirrors_release(Mirrors *mirrors)
{
    scratch_release(&mirrors->parts);
    scratch_release(&mirrors->moves);
    scratch_release(&mirrors->uses);
    scratch_release(&mirrors->bound);
}

typedef uint64_t RegionKey(const Region *region);

static uint64_t host_begin(const Region *region)
{
    return (uintptr_t)region->host;
}

static uint64_t host_end(const Region *region)
{
    return host_begin(region) + region->size_bytes;
}

static uint64_t block_end(const Region *region)
{
    return region->range.begin + region->size_bytes;
}

static size_t count_up_to(const Mirror *mirror, RegionKey *key, uint64_t limit)
{
    size_t low = 0, high = mirror->region_count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (key(&mirror->regions[middle]) <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Region *mirror_find_region(Mirror *mirror, RuntimeStorage storage)
{
    uintptr_t begin = (uintptr_t)storage.address;
    size_t count = count_up_to(mirror, host_begin, begin);
    Region *region = count ? &mirror->regions[count - 1] : NULL;
    return region && storage.size_bytes && begin + storage.size_bytes <= host_end(region) ? region
                                                                                          : NULL;
}

IrByteRange mirror_locate(const Mirror *mirror, RuntimeStorage storage)
{
    uintptr_t begin = (uintptr_t)storage.address, end = begin + storage.size_bytes;
    size_t before = count_up_to(mirror, host_end, begin);
    if (begin == end || before == mirror->region_count ||
        host_begin(&mirror->regions[before]) >= end)
        return (IrByteRange){0};
    const Region *first = &mirror->regions[before];
    const Region *last = &mirror->regions[count_up_to(mirror, host_begin, end - 1) - 1];
    return (IrByteRange){
        first->range.begin + (size_max(begin, host_begin(first)) - host_begin(first)),
        end < host_end(last) ? last->range.begin + (end - host_begin(last)) : last->range.end};
}

bool mirror_promise_change(Mirror *mirror, Diag *diag)
{
    if (!validity_reserve(&mirror->validity, mirror->promised_changes + 1, diag))
        return false;
    mirror->promised_changes++;
    return true;
}

void mirror_keep_promise(Mirror *mirror, IrByteRange range, ValidityChange change)
{
    mirror->promised_changes--;
    validity_change(&mirror->validity, range, change);
}

bool mirror_change(Mirror *mirror, IrByteRange range, ValidityChange change, Diag *diag)
{
    if (!mirror_promise_change(mirror, diag))
        return false;
    mirror_keep_promise(mirror, range, change);
    return true;
}

static void change_all(Mirror *mirror, ValidityChange change)
{
    validity_change(&mirror->validity, (IrByteRange){0, mirror->size_bytes}, change);
}

bool mirrors_add_part(RuntimeDevice *device, MirrorPart part, Diag *diag)
{
    Mirrors *mirrors = &device->mirrors;
    if (range_is_empty(part.range))
        return true;
    size_t count = mirrors->part_count;
    MirrorPart *parts = SCRATCH_APPEND(&mirrors->parts, MirrorPart, count, diag);
    if (parts && count && parts[count - 1].mirror == part.mirror &&
        parts[count - 1].range.end == part.range.begin)
        parts[count - 1].range.end = part.range.end;
    else if (parts)
        parts[mirrors->part_count++] = part;
    else
        mirrors->part_count = 0;
    return parts != NULL;
}

typedef struct Update {
    RuntimeDevice *device;
    Places goal;
    MoveList moves;
    bool meets_loss;
} Update;

static bool add_moves(Update *update, const Mirror *mirror, Stretch missing, Diag *diag)
{
    MoveList *moves = &update->moves;
    IrByteRange range = missing.range;
    const Region *first = &mirror->regions[count_up_to(mirror, block_end, range.begin)];
    for (const Region *region = first;
         region < mirror->regions + mirror->region_count && region->range.begin < range.end;
         region++) {
        if (!missing.places) {
            update->meets_loss = true;
            break;
        }
        moves->items = SCRATCH_APPEND(&update->device->mirrors.moves, Move, moves->count, diag);
        if (!moves->items)
            return false;
        uint64_t begin = size_max(range.begin, region->range.begin);
        moves_add(moves, (Move){region->host + (begin - region->range.begin),
                                size_min(range.end, block_end(region)) - begin,
                                {mirror->block.memory, (int64_t)begin},
                                .spares_gap = region == first && update->goal == PLACE_DEVICE});
    }
    return true;
}

static bool mark_copied(const Update *update, MirrorPart part, Diag *diag)
{
    Places source = update->goal ^ (PLACE_HOST | PLACE_DEVICE);
    return mirror_change(part.mirror, part.range,
                         (ValidityChange){.added = update->goal, .required = source}, diag);
}

/* An upload is marked at once, so that parts which overlap send their bytes once. */
static bool plan_part(Update *update, MirrorPart part, Diag *diag)
{
    size_t earlier_count = update->moves.count;
    IrByteRange rest = part.range;
    for (Stretch missing;
         validity_next_missing(&part.mirror->validity, &rest, update->goal, &missing);)
        if (!add_moves(update, part.mirror, missing, diag))
            return false;
    if (update->goal == PLACE_HOST || update->moves.count == earlier_count)
        return true;
    part.mirror->awaits_device = true;
    return mark_copied(update, part, diag);
}

bool mirrors_update(RuntimeDevice *device, Direction direction, uint64_t *moved_bytes, Diag *diag)
{
    Update update = {device, direction == TO_HOST ? PLACE_HOST : PLACE_DEVICE};
    const MirrorPart *parts = device->mirrors.parts.bytes;
    size_t count = device->mirrors.part_count;
    device->mirrors.part_count = 0;
    bool updated = true;
    mirrors_lock();
    for (size_t index = 0; updated && index < count; index++)
        updated = plan_part(&update, parts[index], diag);
    mirrors_unlock();

    if (updated && update.moves.count) {
        *moved_bytes += update.moves.size_bytes;
        updated = staging_move(device, direction, &update.moves, diag) &&
                  (direction == TO_DEVICE || queue_finish(device, 0, diag));
    }
    if (!updated)
        queues_abandon(device);

    mirrors_lock();
    for (size_t index = 0; index < count; index++) {
        if (direction == TO_HOST)
            updated = updated && mark_copied(&update, parts[index], diag);
        else if (!updated)
            change_all(parts[index].mirror, DOUBTED_ON_DEVICE);
        else /* staging may have waited meanwhile */
            parts[index].mirror->awaits_device |= update.moves.count > 0;
    }
    mirrors_unlock();
    return updated && (!update.meets_loss ||
                       diag_fail(diag, DIAG_DEVICE, NULL,
                                 "%s failed earlier, and lost results in a kept array; the host's "
                                 "array has its older values there",
                                 device->info.name));
}

void mirrors_note_wait(RuntimeDevice *device, bool succeeded)
{
    if (!device->mirrors.count)
        return;
    for (Mirror *mirror = mirrors_lock(); mirror; mirror = mirror->next) {
        if (mirror->device != device)
            continue;
        if (!succeeded && mirror->awaits_device)
            change_all(mirror, (ValidityChange){.removed = PLACE_DEVICE});
        mirror->awaits_device = false;
    }
    mirrors_unlock();
}
