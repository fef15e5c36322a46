/* Taking back a loop that ran in the host's own memory. Other threads may be writing the bytes that
 * it skips, so there are two ways:
 *
 * - a snapshot, taken first, of each range whose every byte the loop would read or write;
 * - for the other ranges, a log (undo_log.h) that the kernel adds to before it writes. */
#ifndef CILGPU_RUNTIME_UNDO_H
#define CILGPU_RUNTIME_UNDO_H

#include "runtime/launch/launch.h"

typedef struct Undo {
    RuntimeProgram *program;
    Piece *owned, *logged;
    size_t owned_count, logged_count, owned_bytes, logged_bytes;
    uint64_t logged_parameters; /* as in CodegenOptions */
} Undo;

bool undo_plan(Undo *undo, const Launch *launch, Diag *diag);

/* If it succeeds, undo_end must follow. */
bool undo_begin(const Undo *undo, Diag *diag);
void undo_end(const Undo *undo, bool restores);

#endif
