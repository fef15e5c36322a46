/* Moving bytes through pinned staging memory. Neighbouring moves become one copy by the device,
 * and the host fills or empties one lane's staging while the device works on another's. The device
 * must be entered throughout. */
#ifndef CILGPU_RUNTIME_LANES_H
#define CILGPU_RUNTIME_LANES_H

#include "runtime/backend.h"
#include "runtime/scratch.h"

enum { LANE_STAGING_BYTES = 16 << 20 }; /* at most */

/* Never empty. Where consecutive moves to the device lie close, the bytes between them are lost. */
typedef struct Move {
    uint8_t *host;
    size_t size_bytes;
    Binding place;
    const uint8_t *original; /* of a download, or NULL; see Piece */
} Move;

typedef struct MoveList {
    Move *items;
    size_t count;
    size_t size_bytes; /* of them all */
} MoveList;

typedef struct Lane {
    Staging staging;
    size_t used_bytes;
    Scratch pieces;
    size_t piece_count; /* of downloads that wait in the staging */
    bool busy;
} Lane;

/* On lane 0, after all that is queued there, while no other lane is busy. Large moves borrow the
 * other lanes, and are complete on return. */
bool lanes_move(RuntimeDevice *device, Direction direction, const MoveList *moves, Diag *diag);

/* On one lane, beside whatever the others are doing. */
bool lanes_move_beside(RuntimeDevice *device, uint32_t lane, Direction direction,
                       const MoveList *moves, Diag *diag);

/* Finishes the lane if it has no room to stage that much, and then enlarges its staging. */
bool lanes_reserve(RuntimeDevice *device, uint32_t lane, size_t size_bytes, Diag *diag);

/* The staging that the moves take up. */
size_t lanes_staged_bytes(const MoveList *moves);

/* For queueing anything but a move: marks the lane as busy. */
const QueueOps *lanes_queue(RuntimeDevice *device, uint32_t lane);

/* Waits for the lane's commands, and leaves its downloads undelivered. */
bool lanes_wait(RuntimeDevice *device, uint32_t lane, Diag *diag);

/* Waits, and delivers the downloads to host memory. */
bool lanes_finish(RuntimeDevice *device, uint32_t lane, Diag *diag);

/* After a failure: waits for all that is queued, and delivers nothing. */
void lanes_abandon(RuntimeDevice *device);
void lanes_release(RuntimeDevice *device);

#endif
