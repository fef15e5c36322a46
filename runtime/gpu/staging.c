#include "runtime/gpu/staging.h"

#include "ir/support/sizes.h"
#include "runtime/device.h"
#include "runtime/support/copies.h"
#include "runtime/support/held.h"

#define LEAST_STAGING_BYTES KIB(64)

/* A slice is long enough to reach the bus's full rate, and short enough for copying to start
 * soon. */
#define SLICE_BYTES MIB(4)

enum { GAP_BYTES = 256, STAGING_ALIGNMENT = 64 };

typedef struct Transfer {
    RuntimeDevice *device;
    Direction direction;
    bool beside_kernels;
    const Move *next, *end;
    size_t done_bytes; /* of the next move */
} Transfer;

const QueueOps *queue_ops(RuntimeDevice *device, uint32_t queue_index)
{
    device->queues[queue_index].busy = true;
    return device->backend->queue;
}

bool queue_wait(RuntimeDevice *device, uint32_t queue_index, Diag *diag)
{
    Queue *queue = &device->queues[queue_index];
    bool finished =
        !queue->busy || device->backend->queue->finish(device->driver, queue_index, diag);
    if (queue->busy && queue_index == 0)
        mirrors_note_wait(device, finished);
    queue->busy = queue->reads_host = false;
    queue->launch_count = 0;
    return finished;
}

bool queue_finish(RuntimeDevice *device, uint32_t queue_index, Diag *diag)
{
    Queue *queue = &device->queues[queue_index];
    bool finished = queue_wait(device, queue_index, diag) &&
                    journal_note(&device->journal, queue->staging.bytes, queue->pieces.bytes,
                                 queue->piece_count, diag);
    if (finished)
        copies_scatter(queue->staging.bytes, queue->pieces.bytes, queue->piece_count);
    queue->piece_count = 0;
    queue->used_bytes = 0;
    return finished;
}

void queues_abandon(RuntimeDevice *device)
{
    Diag ignored;
    for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT; queue_index++) {
        device->queues[queue_index].piece_count = 0;
        queue_finish(device, queue_index, &ignored);
    }
}

static void destroy_staging(RuntimeDevice *device, Queue *queue)
{
    if (queue->staging.bytes)
        device->backend->queue->destroy_staging(device->driver, &queue->staging);
    held_remove(queue->staging.size_bytes);
    queue->staging = (Staging){0};
}

void queues_release(RuntimeDevice *device)
{
    for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT; queue_index++) {
        destroy_staging(device, &device->queues[queue_index]);
        scratch_release(&device->queues[queue_index].pieces);
    }
}

bool staging_reserve(RuntimeDevice *device, uint32_t queue_index, size_t size_bytes, Diag *diag)
{
    Queue *queue = &device->queues[queue_index];
    size_bytes = size_min(size_bytes, STAGING_BYTES);
    if (queue->used_bytes + size_bytes <= queue->staging.size_bytes)
        return true;
    size_t wanted_bytes = size_max(queue->used_bytes + size_bytes, LEAST_STAGING_BYTES);
    Staging staging = {.size_bytes =
                           size_min(size_power_below((2 * wanted_bytes) - 1), STAGING_BYTES)};
    if (!queue_finish(device, queue_index, diag))
        return false;
    if (staging.size_bytes <= queue->staging.size_bytes)
        return true;
    destroy_staging(device, queue);
    if (!device->backend->queue->create_staging(device->driver, &staging, diag))
        return false;
    queue->staging = staging;
    held_add(staging.size_bytes);
    return true;
}

/* Whether copying the gap between two moves costs less than a second copy. */
static bool adjoins(const Move *before, const Move *after)
{
    uint64_t gap_bytes =
        (uint64_t)(after->place.offset - before->place.offset) - before->size_bytes;
    return before->place.memory.address == after->place.memory.address && gap_bytes <= GAP_BYTES &&
           !after->spares_gap;
}

size_t staging_size_bytes(const RuntimeDevice *device, const MoveList *moves)
{
    size_t size_bytes = 0;
    for (size_t index = 0; index < moves->count; index++) {
        const Move *move = &moves->items[index];
        if (index && adjoins(move - 1, move))
            size_bytes +=
                (size_t)(move->place.offset - move[-1].place.offset) - move[-1].size_bytes;
        else
            size_bytes += STAGING_ALIGNMENT;
        IrByteRange pinned = pins_find(&device->pins, move);
        size_bytes +=
            move->size_bytes - (pinned.end - pinned.begin) + (pinned.end ? STAGING_ALIGNMENT : 0);
    }
    return size_bytes;
}

/* Lays out, after the queue's pieces, the adjoining moves that fit in `room_bytes`, and sets the
 * size of the copy that carries them. */
static bool lay_out(Transfer *transfer, Queue *queue, size_t room_bytes, DeviceCopy *copy,
                    Diag *diag)
{
    for (;;) {
        const Move *move = transfer->next;
        size_t at = (size_t)(move->place.offset - copy->place.offset) + transfer->done_bytes;
        if (at >= room_bytes)
            return true;
        size_t kept_bytes = queue->piece_count * sizeof(Piece);
        Piece *pieces =
            scratch_reserve(&queue->pieces, kept_bytes + sizeof(Piece), kept_bytes, diag);
        if (!pieces)
            return false;
        size_t size_bytes = size_min(move->size_bytes - transfer->done_bytes, room_bytes - at);
        pieces[queue->piece_count++] =
            (Piece){move->host + transfer->done_bytes, size_bytes, queue->used_bytes + at,
                    move->original ? move->original + transfer->done_bytes : NULL};
        copy->size_bytes = at + size_bytes;
        transfer->done_bytes += size_bytes;
        if (transfer->done_bytes < move->size_bytes)
            return true;
        transfer->done_bytes = 0;
        transfer->next++;
        if (transfer->next == transfer->end || !adjoins(move, transfer->next))
            return true;
    }
}

/* Queues copies until the moves end or the queue's staging is used up to `limit_bytes`. */
static bool fill_staging(Transfer *transfer, uint32_t queue_index, size_t limit_bytes, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    Queue *queue = &device->queues[queue_index];
    while (transfer->next < transfer->end && queue->used_bytes < limit_bytes) {
        DeviceCopy copy = {.direction = transfer->direction,
                           .staged = queue->staging.bytes + queue->used_bytes,
                           .place = transfer->next->place,
                           .beside_kernels = transfer->beside_kernels};
        copy.place.offset += (int64_t)transfer->done_bytes;
        size_t waiting = queue->piece_count;
        if (!lay_out(transfer, queue, limit_bytes - queue->used_bytes, &copy, diag))
            return false;
        if (transfer->direction == TO_DEVICE) {
            copies_gather(queue->staging.bytes, (Piece *)queue->pieces.bytes + waiting,
                          queue->piece_count - waiting);
            queue->piece_count = waiting;
        }
        queue->used_bytes += size_round_up(copy.size_bytes, STAGING_ALIGNMENT);
        if (!queue_ops(device, queue_index)->copy(device->driver, queue_index, &copy, diag))
            return false;
    }
    return true;
}

static bool move_on_queue(Transfer *transfer, uint32_t queue_index, size_t staged_bytes, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    while (transfer->next < transfer->end)
        if (!staging_reserve(device, queue_index, staged_bytes, diag) ||
            !fill_staging(transfer, queue_index, device->queues[queue_index].staging.size_bytes,
                          diag))
            return false;
    return true;
}

static bool move_in_turns(Transfer *transfer, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    if (!queue_finish(device, 0, diag))
        return false;
    uint32_t queue_index = 0;
    for (; transfer->next < transfer->end; queue_index = (queue_index + 1) % QUEUE_COUNT)
        if (!queue_finish(device, queue_index, diag) ||
            !staging_reserve(device, queue_index, SLICE_BYTES, diag) ||
            !fill_staging(transfer, queue_index, SLICE_BYTES, diag))
            return false;
    for (uint32_t k = 0; k < QUEUE_COUNT; k++)
        if (!queue_finish(device, (queue_index + k) % QUEUE_COUNT, diag))
            return false;
    return true;
}

static Move part_of(Move move, uint64_t begin, uint64_t end)
{
    move.host += begin;
    move.place.offset += (int64_t)begin;
    move.size_bytes = end - begin;
    return move;
}

/* The first queue may hold launches that will fail, and their results must not reach the host. */
static bool copy_directly(const Transfer *transfer, uint32_t queue_index, Move move, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    DeviceCopy copy = {transfer->direction, move.host, move.place, move.size_bytes,
                       transfer->beside_kernels};
    if (transfer->direction == TO_HOST &&
        !((transfer->beside_kernels || !device->queues[queue_index].launch_count ||
           queue_wait(device, queue_index, diag)) &&
          journal_note(&device->journal, NULL, &(Piece){move.host, move.size_bytes}, 1, diag)))
        return false;
    device->queues[queue_index].reads_host |= transfer->direction == TO_DEVICE;
    return queue_ops(device, queue_index)->copy(device->driver, queue_index, &copy, diag);
}

/* Queues the pinned parts, and leaves the rest in the transfer. */
static bool move_pinned(Transfer *transfer, uint32_t queue_index, Diag *diag)
{
    Pins *pins = &transfer->device->pins;
    if (!pins->count)
        return true;
    MoveList rest = {SCRATCH_ARRAY(&pins->staged_moves, Move,
                                   2 * (size_t)(transfer->end - transfer->next), diag)};
    if (!rest.items)
        return false;
    for (const Move *move = transfer->next; move < transfer->end; move++) {
        IrByteRange pinned = pins_find(pins, move);
        if (pinned.end &&
            !copy_directly(transfer, queue_index, part_of(*move, pinned.begin, pinned.end), diag))
            return false;
        if (pinned.begin)
            moves_add(&rest, part_of(*move, 0, pinned.begin));
        if (pinned.end < move->size_bytes)
            moves_add(&rest, part_of(*move, pinned.end, move->size_bytes));
    }
    transfer->next = rest.items;
    transfer->end = rest.items + rest.count;
    return true;
}

bool staging_move(RuntimeDevice *device, Direction direction, const MoveList *moves, Diag *diag)
{
    Transfer transfer = {device, direction, false, moves->items, moves->items + moves->count, 0};
    size_t staged_bytes = staging_size_bytes(device, moves);
    return move_pinned(&transfer, 0, diag) &&
           (staged_bytes > SLICE_BYTES ? move_in_turns(&transfer, diag)
                                       : move_on_queue(&transfer, 0, staged_bytes, diag));
}

bool staging_move_beside(RuntimeDevice *device, uint32_t queue_index, Direction direction,
                         const MoveList *moves, Diag *diag)
{
    Transfer transfer = {device, direction, true, moves->items, moves->items + moves->count, 0};
    return move_pinned(&transfer, queue_index, diag) &&
           move_on_queue(&transfer, queue_index, staging_size_bytes(device, moves), diag);
}
