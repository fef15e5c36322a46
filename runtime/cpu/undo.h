/* Taking back a loop that ran in the host's own memory. All that it might write is set aside first,
 * but other threads may be writing the bytes that it skips, so only what it wrote goes back:
 *
 * - all of an extent whose every byte it would have read or written;
 * - else, if it is faithful (replay.h), what a restoring variant finds by running the same
 *   iterations again, which costs nothing until there is a fault;
 * - else the bytes that a marking variant, run in its place, has marked. */
#ifndef CILGPU_RUNTIME_UNDO_H
#define CILGPU_RUNTIME_UNDO_H

#include "runtime/cpu/schedule.h"
#include "runtime/launch/launch.h"
#include "runtime/os/copies.h"

typedef struct Undo {
    const Launch *launch;
    Piece *pieces; /* one for each written extent */
    size_t count, size_bytes;
    bool is_sparse;   /* some extent is not wholly its own */
    bool needs_marks; /* so the kernel to run is the marking one */
} Undo;

/* After the arguments are bound. The device's footprint must stay as this leaves it. */
bool undo_plan(Undo *undo, const Launch *launch, Diag *diag);

/* Sets the bytes aside, and gives a marking kernel its shadows. Then comes undo_end. */
bool undo_begin(const Undo *undo, Diag *diag);

/* After a failure. `started` is read only if the kernel left no marks. */
void undo_restore(const Undo *undo, const Started *started);
void undo_end(const Undo *undo);

#endif
