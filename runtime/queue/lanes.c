#include "runtime/queue/lanes.h"

#include "runtime/copies.h"
#include "runtime/device.h"
#include "runtime/held.h"
#include "runtime/sizes.h"

#define LEAST_STAGING_BYTES KIB(64)

/* Long enough for a copy to reach the bus's full rate, and short enough to start one soon. */
#define TURN_BYTES MIB(4)

enum { GAP_BYTES = 256, STAGING_ALIGNMENT = 64 };

typedef struct Transfer {
    RuntimeDevice *device;
    Direction direction;
    bool beside_kernels;
    const Move *next, *end;
    size_t done_bytes; /* of the next move */
} Transfer;

const QueueOps *lanes_queue(RuntimeDevice *device, uint32_t lane)
{
    device->lanes[lane].busy = true;
    return device->backend->queue;
}

bool lanes_wait(RuntimeDevice *device, uint32_t lane, Diag *diag)
{
    bool busy = device->lanes[lane].busy;
    device->lanes[lane].busy = false;
    return !busy || device->backend->queue->finish(device->driver, lane, diag);
}

bool lanes_finish(RuntimeDevice *device, uint32_t lane, Diag *diag)
{
    Lane *state = &device->lanes[lane];
    bool finished = lanes_wait(device, lane, diag) &&
                    journal_note(&device->journal, state->staging.bytes, state->pieces.bytes,
                                 state->piece_count, diag);
    if (finished)
        copies_scatter(state->staging.bytes, state->pieces.bytes, state->piece_count);
    state->piece_count = 0;
    state->used_bytes = 0;
    return finished;
}

void lanes_abandon(RuntimeDevice *device)
{
    Diag ignored;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        device->lanes[lane].piece_count = 0;
        lanes_finish(device, lane, &ignored);
    }
}

static void destroy_staging(RuntimeDevice *device, Lane *lane)
{
    if (lane->staging.bytes)
        device->backend->queue->destroy_staging(device->driver, &lane->staging);
    held_remove(lane->staging.size_bytes);
    lane->staging = (Staging){0};
}

void lanes_release(RuntimeDevice *device)
{
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        destroy_staging(device, &device->lanes[lane]);
        scratch_release(&device->lanes[lane].pieces);
    }
}

bool lanes_reserve(RuntimeDevice *device, uint32_t lane, size_t size_bytes, Diag *diag)
{
    Lane *state = &device->lanes[lane];
    size_bytes = size_min(size_bytes, LANE_STAGING_BYTES);
    if (state->used_bytes + size_bytes <= state->staging.size_bytes)
        return true;
    size_t wanted_bytes = size_max(state->used_bytes + size_bytes, LEAST_STAGING_BYTES);
    Staging staging = {.size_bytes =
                           size_min(size_power_below((2 * wanted_bytes) - 1), LANE_STAGING_BYTES)};
    if (!lanes_finish(device, lane, diag))
        return false;
    if (staging.size_bytes <= state->staging.size_bytes)
        return true;
    destroy_staging(device, state);
    if (!device->backend->queue->create_staging(device->driver, &staging, diag))
        return false;
    state->staging = staging;
    held_add(staging.size_bytes);
    return true;
}

/* Whether copying the gap between two moves costs less than a second copy. */
static bool adjoins(const Move *before, const Move *after)
{
    uint64_t gap_bytes =
        (uint64_t)(after->place.offset - before->place.offset) - before->size_bytes;
    return before->place.memory.address == after->place.memory.address && gap_bytes <= GAP_BYTES;
}

size_t lanes_staged_bytes(const MoveList *moves)
{
    size_t size_bytes = 0;
    for (size_t index = 0; index < moves->count; index++) {
        const Move *move = &moves->items[index];
        if (index && adjoins(move - 1, move))
            size_bytes +=
                (size_t)(move->place.offset - move[-1].place.offset) - move[-1].size_bytes;
        else
            size_bytes += STAGING_ALIGNMENT;
        size_bytes += move->size_bytes;
    }
    return size_bytes;
}

/* Lays out, after the lane's pieces, the adjoining moves that fit in `room_bytes`, and sets the
 * size of the copy that carries them. */
static bool lay_out(Transfer *transfer, Lane *lane, size_t room_bytes, DeviceCopy *copy, Diag *diag)
{
    for (;;) {
        const Move *move = transfer->next;
        size_t at = (size_t)(move->place.offset - copy->place.offset) + transfer->done_bytes;
        if (at >= room_bytes)
            return true;
        size_t kept_bytes = lane->piece_count * sizeof(Piece);
        Piece *pieces =
            scratch_reserve(&lane->pieces, kept_bytes + sizeof(Piece), kept_bytes, diag);
        if (!pieces)
            return false;
        size_t size_bytes = size_min(move->size_bytes - transfer->done_bytes, room_bytes - at);
        pieces[lane->piece_count++] =
            (Piece){move->host + transfer->done_bytes, size_bytes, lane->used_bytes + at,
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

/* Queues copies until the moves end or the lane's staging is used up to `limit_bytes`. */
static bool fill_lane(Transfer *transfer, uint32_t lane, size_t limit_bytes, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    Lane *state = &device->lanes[lane];
    while (transfer->next < transfer->end && state->used_bytes < limit_bytes) {
        DeviceCopy copy = {.direction = transfer->direction,
                           .staged = state->staging.bytes + state->used_bytes,
                           .place = transfer->next->place,
                           .beside_kernels = transfer->beside_kernels};
        copy.place.offset += (int64_t)transfer->done_bytes;
        size_t waiting = state->piece_count;
        if (!lay_out(transfer, state, limit_bytes - state->used_bytes, &copy, diag))
            return false;
        if (transfer->direction == TO_DEVICE) {
            copies_gather(state->staging.bytes, (Piece *)state->pieces.bytes + waiting,
                          state->piece_count - waiting);
            state->piece_count = waiting;
        }
        state->used_bytes += size_round_up(copy.size_bytes, STAGING_ALIGNMENT);
        if (!lanes_queue(device, lane)->copy(device->driver, lane, &copy, diag))
            return false;
    }
    return true;
}

static bool move_on_lane(Transfer *transfer, uint32_t lane, size_t staged_bytes, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    while (transfer->next < transfer->end)
        if (!lanes_reserve(device, lane, staged_bytes, diag) ||
            !fill_lane(transfer, lane, device->lanes[lane].staging.size_bytes, diag))
            return false;
    return true;
}

static bool move_in_turns(Transfer *transfer, Diag *diag)
{
    RuntimeDevice *device = transfer->device;
    if (!lanes_finish(device, 0, diag))
        return false;
    uint32_t lane = 0;
    for (; transfer->next < transfer->end; lane = (lane + 1) % LANE_COUNT)
        if (!lanes_finish(device, lane, diag) || !lanes_reserve(device, lane, TURN_BYTES, diag) ||
            !fill_lane(transfer, lane, TURN_BYTES, diag))
            return false;
    for (uint32_t turn = 0; turn < LANE_COUNT; turn++)
        if (!lanes_finish(device, (lane + turn) % LANE_COUNT, diag))
            return false;
    return true;
}

bool lanes_move(RuntimeDevice *device, Direction direction, const MoveList *moves, Diag *diag)
{
    Transfer transfer = {device, direction, false, moves->items, moves->items + moves->count, 0};
    size_t staged_bytes = lanes_staged_bytes(moves);
    return staged_bytes > TURN_BYTES ? move_in_turns(&transfer, diag)
                                     : move_on_lane(&transfer, 0, staged_bytes, diag);
}

bool lanes_move_beside(RuntimeDevice *device, uint32_t lane, Direction direction,
                       const MoveList *moves, Diag *diag)
{
    Transfer transfer = {device, direction, true, moves->items, moves->items + moves->count, 0};
    return move_on_lane(&transfer, lane, lanes_staged_bytes(moves), diag);
}
