/* The old contents of the blocks of memory that a loop writes, and which of their bytes it wrote.
 */
#ifndef CILGPU_RUNTIME_UNDO_LOG_H
#define CILGPU_RUNTIME_UNDO_LOG_H

#include "codegen/codegen.h"
#include "runtime/support/copies.h"

/* In a fault record: there was no memory to save a block, so the store did not happen. */
#define UNDO_LOG_FULL UINT32_MAX

typedef struct UndoLog UndoLog;

UndoLog *undo_log_create(Diag *diag);
void undo_log_destroy(UndoLog *log);

/* Empties the log. From now on it keeps what is saved within the ranges, and may ignore the rest.
 * They ascend, are borrowed, and get their offsets here. A block is a cache line, or if `is_dense`
 * 2 KiB, which is quicker when most will be written. */
bool undo_log_begin(UndoLog *log, Piece *ranges, size_t count, bool is_dense, Diag *diag);

/* The writer belongs to the calling thread until that gives it back. There is one for each
 * processor. */
CodegenLogWriter *undo_log_take_writer(UndoLog *log);
void undo_log_give_back(CodegenLogWriter *writer);

/* Once all writers are back. Returns the bytes that were saved. */
uint64_t undo_log_end(UndoLog *log, bool restores);

#endif
