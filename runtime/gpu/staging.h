/* Moving bytes through pinned staging memory. Neighbouring moves become one copy by the device,
 * and the host fills or empties one queue's staging while the device works on another's. The device
 * must be entered throughout. */
#ifndef CILGPU_RUNTIME_GPU_STAGING_H
#define CILGPU_RUNTIME_GPU_STAGING_H

#include "runtime/backend.h"
#include "runtime/support/scratch.h"

enum { STAGING_BYTES = 16 << 20 }; /* at most */

/* Never empty. Where consecutive moves to the device lie close, the bytes between them are lost. */
typedef struct Move {
    uint8_t *host;
    size_t size_bytes;
    Binding place;
    const uint8_t *original; /* of a download, or NULL; see Piece */
    bool spares_gap;         /* those before this one are not */
} Move;

typedef struct MoveList {
    Move *items;
    size_t count;
    size_t size_bytes; /* of them all */
} MoveList;

/* The list has room. */
static inline void moves_add(MoveList *moves, Move move)
{
    moves->items[moves->count++] = move;
    moves->size_bytes += move.size_bytes;
}

typedef struct Queue {
    Staging staging;
    size_t used_bytes;
    Scratch pieces;
    size_t piece_count; /* of downloads that wait in the staging */
    bool busy;
    bool reads_host;       /* pinned memory, which must not change before the next wait */
    uint32_t launch_count; /* since the last wait */
} Queue;

/* Both copy directly what is pinned, so such a download may arrive before the queue is finished.
 *
 * On queue 0, after all that is queued there, while no other queue is busy. Large moves borrow the
 * other queues, and are complete on return. */
bool staging_move(RuntimeDevice *device, Direction direction, const MoveList *moves, Diag *diag);

/* On one queue, beside whatever the others are doing. */
bool staging_move_beside(RuntimeDevice *device, uint32_t queue_index, Direction direction,
                         const MoveList *moves, Diag *diag);

/* Finishes the queue if it has no room to stage that much, and then enlarges its staging. */
bool staging_reserve(RuntimeDevice *device, uint32_t queue_index, size_t size_bytes, Diag *diag);

/* The staging that the moves take up. */
size_t staging_size_bytes(const RuntimeDevice *device, const MoveList *moves);

/* For queueing anything but a move: marks the queue as busy. */
const QueueOps *queue_ops(RuntimeDevice *device, uint32_t queue_index);

/* Waits for the queue's commands, and leaves its downloads undelivered. */
bool queue_wait(RuntimeDevice *device, uint32_t queue_index, Diag *diag);

/* Waits, and delivers the downloads to host memory. */
bool queue_finish(RuntimeDevice *device, uint32_t queue_index, Diag *diag);

/* After a failure: waits for all that is queued, and delivers nothing. */
void queues_abandon(RuntimeDevice *device);
void queues_release(RuntimeDevice *device);

#endif
