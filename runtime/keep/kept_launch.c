#include "runtime/keep/kept_launch.h"

#include "runtime/device.h"

#include <string.h>

/* What one parameter does to one mirror. */
typedef struct Use {
    Mirror *mirror;
    uint32_t parameter;
    IrAccess access; /* in the mirror's block */
    bool is_bound;   /* the kernel works on the mirror */
    bool is_promised;
    MemoryBlock backup; /* of what is written */
} Use;

static IrByteRange locate(const Mirror *mirror, RuntimeStorage storage, IrByteRange part)
{
    if (range_is_empty(part))
        return (IrByteRange){0};
    return mirror_locate(
        mirror, (RuntimeStorage){(uint8_t *)storage.address + part.begin, part.end - part.begin});
}

/* The guard does not tell rows apart, so all count as read, or written, with any between them. */
static void project_rows(Use *use, RuntimeRows rows, const IrAccess *access)
{
    for (size_t row = 0; !rows.hold && row < rows.count; row++) {
        RuntimeStorage storage = footprint_row(rows, row);
        use->access.read = range_join(use->access.read, mirror_locate(use->mirror, storage));
        use->is_bound = use->is_bound &&
                        (!storage.size_bytes || mirror_find_region(use->mirror, storage) != NULL);
    }
    if (!range_is_empty(access->written))
        use->access.written = use->access.read;
}

/* False if the parameter touches nothing of the mirror. */
static bool project(Mirror *mirror, const Call *call, uint32_t parameter, Use *use)
{
    const RuntimeArgument *argument = &call->arguments[parameter];
    const IrAccess *access = &call->accesses[parameter];
    IrParameterKind kind = call->module->parameters.items[parameter].kind;
    *use = (Use){mirror, parameter,
                 .is_bound = parameter < call->first_spilled && argument->memory == RUNTIME_OBJECT};
    if (range_is_empty(footprint_touched(access)))
        return false;
    if (kind == IR_PARAMETER_ROWS) {
        project_rows(use, argument->rows, access);
    } else if (kind == IR_PARAMETER_BUFFER && !argument->resident) {
        use->access =
            (IrAccess){locate(mirror, argument->storage, access->read),
                       locate(mirror, argument->storage, access->written), access->overwritten};
        use->is_bound &= mirror_find_region(mirror, argument->storage) != NULL;
    }
    return !range_is_empty(footprint_touched(&use->access));
}

static bool admit_use(const Use *use, const Call *call, Diag *diag)
{
    const Validity *validity = &use->mirror->validity;
    if (validity_covers(validity, use->access.read, PLACE_HOST) &&
        validity_covers(validity, use->access.written, PLACE_HOST))
        return mirror_change(use->mirror, use->access.written, WRITTEN_ON_HOST, diag);
    return diag_fail(
        diag, DIAG_ARGUMENT, NULL,
        "%s is kept by another executor, and its results are still on %s; fetch it first",
        call->module->parameters.items[use->parameter].name, use->mirror->device->info.name);
}

bool kept_admit(RuntimeDevice *device, const Call *call, Diag *diag)
{
    if (!runtime_keeps_any())
        return true;
    bool admitted = true;
    Use use;
    for (Mirror *mirror = mirrors_lock(); mirror; mirror = mirror->next)
        for (uint32_t index = 0;
             admitted && mirror->device != device && index < call->module->parameters.count;
             index++)
            admitted = !project(mirror, call, index, &use) || admit_use(&use, call, diag);
    mirrors_unlock();
    return admitted;
}

static Use *first_use(const RuntimeDevice *device)
{
    return device->mirrors.uses.bytes;
}

static Use *end_of_uses(const RuntimeDevice *device)
{
    return device->mirrors.use_count ? first_use(device) + device->mirrors.use_count
                                     : first_use(device);
}

#define EACH_USE(device, use) \
    for (Use * (use) = first_use(device); (use) < end_of_uses(device); (use)++)

static bool list_uses_of(Mirror *mirror, const Call *call, bool may_bind, Diag *diag)
{
    Mirrors *mirrors = &mirror->device->mirrors;
    size_t earlier_count = mirrors->use_count;
    Use use;
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        if (!project(mirror, call, index, &use))
            continue;
        Use *uses = SCRATCH_APPEND(&mirrors->uses, Use, mirrors->use_count, diag);
        if (!uses)
            return false;
        uses[mirrors->use_count++] = use;
        may_bind &= use.is_bound;
    }
    for (size_t index = earlier_count; index < mirrors->use_count; index++)
        first_use(mirror->device)[index].is_bound = may_bind;
    return true;
}

static bool list_uses(RuntimeDevice *device, const Call *call, bool may_bind, Diag *diag)
{
    bool listed = true;
    for (Mirror *mirror = mirrors_lock(); listed && mirror; mirror = mirror->next)
        listed = mirror->device != device || list_uses_of(mirror, call, may_bind, diag);
    mirrors_unlock();
    return listed;
}

static bool hand_over_unbound(RuntimeDevice *device, Diag *diag)
{
    EACH_USE (device, use)
        if (!use->is_bound &&
            !mirrors_add_part(device, (MirrorPart){use->mirror, footprint_touched(&use->access)},
                              diag))
            return false;
    if (!mirrors_update(device, TO_HOST, &device->run.downloaded_bytes, diag))
        return false;
    bool marked = true;
    mirrors_lock();
    EACH_USE (device, use)
        marked = marked && (use->is_bound ||
                            mirror_change(use->mirror, use->access.written, WRITTEN_ON_HOST, diag));
    mirrors_unlock();
    return marked;
}

bool kept_bind(RuntimeDevice *device, Call *call, Diag *diag)
{
    if (!device->mirrors.count)
        return true;
    size_t count = call->module->parameters.count;
    const Mirror **bound = SCRATCH_ARRAY(&device->mirrors.bound, const Mirror *, count, diag);
    if (!bound || !list_uses(device, call, true, diag) || !hand_over_unbound(device, diag))
        return false;
    memset((void *)bound, 0, count * sizeof *bound);
    EACH_USE (device, use)
        if (use->is_bound)
            bound[use->parameter] = use->mirror;
    call->mirrors = bound;
    return true;
}

static bool upload_missing(RuntimeDevice *device, Diag *diag)
{
    EACH_USE (device, use) {
        const IrAccess *access = &use->access;
        if (use->is_bound &&
            (!mirrors_add_part(device, (MirrorPart){use->mirror, access->read}, diag) ||
             (!access->overwritten &&
              !mirrors_add_part(device, (MirrorPart){use->mirror, access->written}, diag))))
            return false;
    }
    return mirrors_update(device, TO_DEVICE, &device->run.uploaded_bytes, diag);
}

static Binding written_place(const Use *use)
{
    return (Binding){use->mirror->block.memory, (int64_t)use->access.written.begin};
}

static bool copy_written(RuntimeDevice *device, const Use *use, Binding to, Binding from,
                         Diag *diag)
{
    IrByteRange written = use->access.written;
    return queue_ops(device, 0)->copy_within(device->driver, 0, to, from,
                                             written.end - written.begin, diag);
}

/* What the host has needs no backup, and the host takes what the device has no room for. */
static bool back_up(RuntimeDevice *device, Use *use, Diag *diag)
{
    IrByteRange written = use->access.written;
    mirrors_lock();
    bool is_on_host = validity_covers(&use->mirror->validity, written, PLACE_HOST);
    mirrors_unlock();
    if (is_on_host)
        return true;
    if (pool_take(device, written.end - written.begin, &use->backup, diag))
        return copy_written(device, use, (Binding){use->backup.memory}, written_place(use), diag);
    if (diag->code != DIAG_OUT_OF_MEMORY)
        return false;
    diag->code = DIAG_NONE;
    return mirrors_add_part(device, (MirrorPart){use->mirror, written}, diag) &&
           mirrors_update(device, TO_HOST, &device->run.downloaded_bytes, diag);
}

static bool writes_mirror(const Use *use)
{
    return use->is_bound && !range_is_empty(use->access.written);
}

bool kept_supply(RuntimeDevice *device, bool may_undo, Diag *diag)
{
    if (!device->mirrors.use_count)
        return true;
    if (!upload_missing(device, diag))
        return false;
    EACH_USE (device, use)
        if (may_undo && writes_mirror(use) && !back_up(device, use, diag))
            return false;
    bool promised = true;
    mirrors_lock();
    EACH_USE (device, use)
        if (promised && writes_mirror(use))
            promised = use->is_promised = mirror_promise_change(use->mirror, diag);
    mirrors_unlock();
    return promised;
}

/* Gives what the failure means for the bytes that may have been written. */
static ValidityChange undo(RuntimeDevice *device, const Use *use)
{
    Diag ignored;
    if (!use->backup.size_bytes)
        return DOUBTED_ON_DEVICE;
    bool restored =
        copy_written(device, use, written_place(use), (Binding){use->backup.memory}, &ignored);
    restored &= queue_finish(device, 0, &ignored);
    return (ValidityChange){.removed = restored ? 0 : PLACE_DEVICE};
}

void kept_end(RuntimeDevice *device, bool succeeded)
{
    EACH_USE (device, use) {
        if (use->is_promised) {
            ValidityChange change = succeeded ? WRITTEN_ON_DEVICE : undo(device, use);
            mirrors_lock();
            mirror_keep_promise(use->mirror, use->access.written, change);
            use->mirror->awaits_device |= device->queues[0].busy;
            mirrors_unlock();
        }
        pool_give_back(device, &use->backup);
    }
    device->mirrors.use_count = 0;
}

bool kept_hand_over(RuntimeDevice *device, const Call *call, Diag *diag)
{
    if (!device->mirrors.count)
        return true;
    if (!device_enter(device, diag))
        return false;
    bool handed = list_uses(device, call, false, diag) && hand_over_unbound(device, diag);
    kept_end(device, handed);
    device_leave(device);
    return handed;
}

Binding kept_place(const Mirror *mirror, RuntimeStorage storage)
{
    return (Binding){mirror->block.memory, (int64_t)mirror_locate(mirror, storage).begin};
}

bool kept_includes(const RuntimeDevice *device, RuntimeStorage storage)
{
    if (!device->mirrors.count)
        return false;
    const Mirror *mirror = mirrors_lock();
    while (mirror && (mirror->device != device || range_is_empty(mirror_locate(mirror, storage))))
        mirror = mirror->next;
    mirrors_unlock();
    return mirror != NULL;
}

const RuntimeDevice *kept_find_keeper(const IrModule *module, const RuntimeArgument *arguments)
{
    if (!runtime_keeps_any())
        return NULL;
    const RuntimeDevice *keeper = NULL;
    for (Mirror *mirror = mirrors_lock(); mirror && !keeper; mirror = mirror->next) {
        for (uint32_t index = 0; index < module->parameters.count; index++) {
            const RuntimeArgument *argument = &arguments[index];
            IrParameterKind kind = module->parameters.items[index].kind;
            Use use = {mirror};
            if (kind == IR_PARAMETER_ROWS)
                project_rows(&use, argument->rows, &(IrAccess){0});
            else if (kind == IR_PARAMETER_BUFFER && !argument->resident)
                use.access.read = mirror_locate(mirror, argument->storage);
            keeper = range_is_empty(use.access.read) ? keeper : mirror->device;
        }
    }
    mirrors_unlock();
    return keeper;
}
