/* Memory that stays on a device between launches. */
#include "ir/support/sizes.h"
#include "runtime/device.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/support/copies.h"

#include <stdlib.h>

static bool clear(RuntimeBuffer *buffer, Diag *diag)
{
    RuntimeDevice *device = buffer->device;
    if (!device->backend->queue) {
        copies_clear(buffer->block.memory.handle, buffer->size_bytes);
        return true;
    }
    if (queue_ops(device, 0)->clear(device->driver, 0, buffer->block.memory,
                                    buffer->block.size_bytes, diag) &&
        queue_finish(device, 0, diag))
        return true;
    queues_abandon(device);
    return false;
}

static RuntimeBuffer *create(RuntimeDevice *device, size_t size_bytes, bool is_zeroed, Diag *diag)
{
    RuntimeBuffer *buffer = host_allocate_zeroed(1, sizeof *buffer, diag);
    if (!buffer)
        return NULL;
    *buffer = (RuntimeBuffer){.device = device, .size_bytes = size_bytes};
    bool created = device_enter(device, diag);
    if (created) {
        created = pool_take(device, size_max(size_bytes, 1), &buffer->block, diag) &&
                  (!is_zeroed || clear(buffer, diag));
        device_leave(device);
    }
    if (created)
        return buffer;
    runtime_buffer_destroy(buffer);
    return NULL;
}

RuntimeBuffer *runtime_buffer_create(RuntimeDevice *device, size_t size_bytes, Diag *diag)
{
    return create(device, size_bytes, true, diag);
}

RuntimeBuffer *runtime_buffer_reserve(RuntimeDevice *device, size_t size_bytes, Diag *diag)
{
    return create(device, size_bytes, false, diag);
}

static void give_back_block(void *object)
{
    RuntimeBuffer *buffer = object;
    pool_give_back(buffer->device, &buffer->block);
}

void runtime_buffer_destroy(RuntimeBuffer *buffer)
{
    if (buffer)
        device_clean_up(buffer->device, give_back_block, buffer);
    free(buffer);
}

uint64_t runtime_buffer_handle(const RuntimeBuffer *buffer)
{
    return buffer->block.memory.address;
}

void runtime_buffer_keep(RuntimeBuffer *buffer, bool is_kept)
{
    buffer->keepers += is_kept ? 1 : -1;
}

static bool queue_move(RuntimeDevice *device, const Call *call, Direction direction, Move move,
                       Diag *diag)
{
    const Mirror *mirror = footprint_mirror(call, 0);
    if (!mirror)
        return staging_move(device, direction, &(MoveList){&move, 1, move.size_bytes}, diag);
    Binding kept = kept_place(mirror, call->arguments->storage);
    return queue_ops(device, 0)->copy_within(
        device->driver, 0, direction == TO_HOST ? kept : move.place,
        direction == TO_HOST ? move.place : kept, move.size_bytes, diag);
}

static bool move_on_queue(RuntimeDevice *device, Call *call, Direction direction, Move move,
                          Diag *diag)
{
    if (!device_enter(device, diag))
        return false;
    RunRecord latest_launch = device->run;
    bool moved = kept_bind(device, call, diag) && kept_supply(device, false, diag) &&
                 queue_move(device, call, direction, move, diag) && queue_finish(device, 0, diag);
    if (!moved)
        queues_abandon(device);
    kept_end(device, moved);
    device->run = latest_launch;
    device_leave(device);
    return moved;
}

static bool transfer(RuntimeBuffer *buffer, Direction direction, Piece piece, Diag *diag)
{
    if (piece.offset_bytes > buffer->size_bytes ||
        piece.size_bytes > buffer->size_bytes - piece.offset_bytes)
        return diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL,
                         "%zu bytes at offset %zu do not fit a buffer of %zu", piece.size_bytes,
                         piece.offset_bytes, buffer->size_bytes);
    if (!piece.size_bytes)
        return true;

    /* The host's end may be kept, so the copy is described as a kernel would be. */
    static IrParameter parameter = {IR_PARAMETER_BUFFER, .name = "the array"};
    static const IrModule module = {.parameters = {&parameter, 1}};
    IrByteRange all = {0, piece.size_bytes};
    IrAccess access = direction == TO_HOST ? (IrAccess){.written = all, .overwritten = true}
                                           : (IrAccess){.read = all};
    Call call = {&module, &(RuntimeArgument){.storage = {piece.host, piece.size_bytes}}, &access,
                 1};
    if (!kept_admit(buffer->device, &call, diag))
        return false;
    DeviceMemory memory = buffer->block.memory;
    if (buffer->device->backend->queue)
        return move_on_queue(
            buffer->device, &call, direction,
            (Move){piece.host, piece.size_bytes, {memory, (int64_t)piece.offset_bytes}}, diag);
    if (direction == TO_DEVICE)
        copies_gather(memory.handle, &piece, 1);
    else
        copies_scatter(memory.handle, &piece, 1);
    return true;
}

bool runtime_buffer_write(RuntimeBuffer *buffer, size_t offset_bytes, const void *source,
                          size_t size_bytes, Diag *diag)
{
    return transfer(buffer, TO_DEVICE, (Piece){(uint8_t *)source, size_bytes, offset_bytes}, diag);
}

bool runtime_buffer_read(RuntimeBuffer *buffer, size_t offset_bytes, void *destination,
                         size_t size_bytes, Diag *diag)
{
    return transfer(buffer, TO_HOST, (Piece){destination, size_bytes, offset_bytes}, diag);
}
