/* An undo journal of the host bytes that downloads replaced, restored if the device then fails. */
#ifndef CILGPU_RUNTIME_GPU_JOURNAL_H
#define CILGPU_RUNTIME_GPU_JOURNAL_H

#include "runtime/runtime.h"
#include "runtime/support/copies.h"
#include "runtime/support/scratch.h"

/* Zero is empty. */
typedef struct Journal {
    RuntimeRollback rollback;
    bool left_results; /* see runtime_set_rollback */

    /* Of the present launch: */
    bool is_kept;
    bool is_open; /* what comes from the device now is results, and no fault record */
    bool has_changes;
    Scratch entries, saved;
    size_t entry_count, saved_bytes;
} Journal;

/* `is_repeatable`: to run the launch again, after any part of it, gives the right results. */
void journal_begin(Journal *journal, bool is_repeatable);

/* Comes before the pieces change. `block` is what copies_scatter will get; only pieces that have
 * an original need it. */
bool journal_note(Journal *journal, const uint8_t *block, const Piece *pieces, size_t count,
                  Diag *diag);

/* Once the device is idle. */
void journal_end(Journal *journal, bool succeeded);
void journal_release(Journal *journal);

#endif
