#include "runtime/cpu/undo.h"

#include "ir/undo/undo_log.h"

/* A launch is taken for dense if the last one saved at least one part in this many of its ranges.
 */
enum { DENSE_SHARE = 4 };

bool undo_plan(Undo *undo, const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    RuntimeDevice *device = program->device;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        program->selected[index] = launch->call.arguments[index].written;
    if (!footprint_build(&device->footprint, &launch->call, program->selected, diag))
        return false;
    SpanList rest = device->footprint.spans;
    Piece *pieces = SCRATCH_ARRAY(&device->undo.pieces, Piece, 2 * rest.count, diag);
    if (!pieces)
        return false;
    *undo = (Undo){program, pieces, pieces + rest.count};
    for (Extent extent; footprint_next_extent(&rest, SPAN_WRITTEN, &extent);) {
        if (!(extent.flags & SPAN_SPARSE)) {
            undo->owned[undo->owned_count++] =
                (Piece){extent.host, extent.size_bytes, undo->owned_bytes};
            undo->owned_bytes += extent.size_bytes;
            continue;
        }
        undo->logged[undo->logged_count++] = (Piece){extent.host, extent.size_bytes};
        undo->logged_bytes += extent.size_bytes;
        for (size_t index = 0; index < extent.spans.count; index++)
            if (extent.spans.items[index].flags & SPAN_WRITTEN)
                undo->logged_parameters |= ir_logged_bit(extent.spans.items[index].parameter);
    }
    return true;
}

bool undo_begin(const Undo *undo, Diag *diag)
{
    UndoMemory *memory = &undo->program->device->undo;
    if (!SCRATCH_ARRAY(&memory->snapshot, uint8_t, undo->owned_bytes, diag))
        return false;
    copies_gather(memory->snapshot.bytes, undo->owned, undo->owned_count);
    if (!undo->logged_count)
        return true;
    if (!memory->log)
        memory->log = undo_log_create(diag);
    bool is_dense = undo->program->last_logged_bytes >= undo->logged_bytes / DENSE_SHARE;
    return memory->log &&
           undo_log_begin(memory->log, undo->logged, undo->logged_count, is_dense, diag);
}

void undo_end(const Undo *undo, bool restores)
{
    UndoMemory *memory = &undo->program->device->undo;
    undo->program->last_logged_bytes = undo->logged_count ? undo_log_end(memory->log, restores) : 0;
    if (restores) /* last, since the log may have seen these bytes after they changed */
        copies_scatter(memory->snapshot.bytes, undo->owned, undo->owned_count);
    scratch_rest(&memory->snapshot);
    undo->program->device->run.saved_bytes = undo->owned_bytes + undo->program->last_logged_bytes;
}
