/* A mirror is a device's copy of host memory that is kept there: one array, or the rows of a jagged
 * one. Ranges in this file count from the start of its block.
 *
 * Launches on other devices look at a mirror too. So one lock guards the list of them, their
 * regions and their validity, and it is never held while a device works. Only its own device
 * changes a mirror's regions, and may read them without the lock. */
#ifndef CILGPU_RUNTIME_KEEP_MIRROR_H
#define CILGPU_RUNTIME_KEEP_MIRROR_H

#include "runtime/keep/validity.h"
#include "runtime/pool.h"

/* One storage. The padding after it counts as its last byte does, so whole rows make one range. */
typedef struct Region {
    uint8_t *host;
    size_t size_bytes;
    IrByteRange range; /* with the padding */
    size_t keepers;
} Region;

typedef struct Mirror {
    RuntimeDevice *device;
    struct Mirror *next;
    MemoryBlock block;
    uint64_t size_bytes;
    Validity validity;
    uint32_t promised_changes; /* for which room is held */
    bool awaits_device;        /* its validity counts on work that is still queued */
    size_t region_count;
    Region regions[]; /* ascending, on the host and in the block alike */
} Mirror;

typedef struct MirrorPart {
    Mirror *mirror;
    IrByteRange range;
} MirrorPart;

/* A device's share of this. Zero is empty. */
typedef struct Mirrors {
    size_t count;
    Scratch parts, moves;
    size_t part_count;
    Scratch uses, bound; /* see kept_launch.c */
    size_t use_count;
} Mirrors;

/* What a write in one place does to the validity. */
#define WRITTEN_ON_HOST ((ValidityChange){.removed = PLACE_DEVICE, .added = PLACE_HOST})
#define WRITTEN_ON_DEVICE ((ValidityChange){.removed = PLACE_HOST, .added = PLACE_DEVICE})

/* Forgets the device's copy wherever the host has one too. */
#define DOUBTED_ON_DEVICE ((ValidityChange){.removed = PLACE_DEVICE, .required = PLACE_HOST})

Mirror *mirrors_lock(void); /* gives the first in the process */
void mirrors_unlock(void);

/* The device must be entered. The storages ascend, and are neither empty nor kept. */
bool mirror_create(RuntimeDevice *device, const RuntimeStorage *storages, size_t count, Diag *diag);

/* Drops the regions that have no keeper, and the mirrors that have no region; or everything. */
void mirrors_sweep(RuntimeDevice *device, bool drops_all);
void mirrors_release(Mirrors *mirrors);

/* The one that holds all of the storage, or NULL. */
Region *mirror_find_region(Mirror *mirror, RuntimeStorage storage);

/* From the first byte of the storage that it holds to the last. */
IrByteRange mirror_locate(const Mirror *mirror, RuntimeStorage storage);

/* Under the lock. It can fail only for want of memory, and not after a promise of its own. */
bool mirror_change(Mirror *mirror, IrByteRange range, ValidityChange change, Diag *diag);
bool mirror_promise_change(Mirror *mirror, Diag *diag);
void mirror_keep_promise(Mirror *mirror, IrByteRange range, ValidityChange change);

/* Lists a part for the next mirrors_update. After a failure the list is empty. */
bool mirrors_add_part(RuntimeDevice *device, MirrorPart part, Diag *diag);

/* Makes the listed parts valid at that end, and adds what it moves to `moved_bytes`. An upload may
 * stay queued. The device must be entered, and the lock free. */
bool mirrors_update(RuntimeDevice *device, Direction direction, uint64_t *moved_bytes, Diag *diag);

/* After a wait for the first queue. If it failed, what the queue held may never have run. */
void mirrors_note_wait(RuntimeDevice *device, bool succeeded);

#endif
