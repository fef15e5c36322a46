#include "runtime/cpu/undo.h"

#include "runtime/cpu/shadow.h"

#include <string.h>

/* A watched loop would take as long to replay as it had run, and a cancellation must be quick. The
 * items of a group that faults stop at places that a second run would not repeat. */
static bool can_replay(const Launch *launch)
{
    const RuntimeProgram *program = launch->program;
    return program->replays_faithfully && launch->layout & LAYOUT_DISTINCT && !launch->watch &&
           !program->group_size;
}

/* Each storage is its own shadow, and has no mark. */
static void bind_no_shadows(RuntimeProgram *program)
{
    size_t bank_size = program->module->parameters.count;
    memcpy(program->block + (SHADOW_BANK * bank_size), program->block,
           bank_size * sizeof(uint64_t));
    memset(program->block + (SHADOW_MARK_BANK * bank_size), 0, bank_size * sizeof(uint64_t));
}

bool undo_plan(Undo *undo, const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    RuntimeDevice *device = program->device;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        program->selected[index] = launch->call.arguments[index].written;
    if (!footprint_build(&device->footprint, &launch->call, program->selected, diag))
        return false;
    SpanList rest = device->footprint.spans;
    *undo = (Undo){launch, SCRATCH_ARRAY(&device->undo.pieces, Piece, rest.count, diag)};
    if (!undo->pieces)
        return false;
    for (Extent extent; footprint_next_extent(&rest, SPAN_WRITTEN, &extent);) {
        undo->pieces[undo->count++] = (Piece){extent.host, extent.size_bytes, undo->size_bytes};
        undo->size_bytes += extent.size_bytes;
        undo->is_sparse |= (extent.flags & SPAN_SPARSE) != 0;
    }
    bind_no_shadows(program);
    undo->needs_marks = undo->is_sparse && !can_replay(launch);
    return true;
}

/* Rows that are not written keep their own table, which is read but leads to no write. */
static bool bind_row_tables(const Launch *launch, uint64_t *shadows, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    const RuntimeArgument *arguments = launch->call.arguments;
    const IrParameter *parameters = program->module->parameters.items;
    size_t row_count = 0;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        if (parameters[index].kind == IR_PARAMETER_ROWS && arguments[index].written)
            row_count += arguments[index].rows.count;
    uint64_t *table = SCRATCH_ARRAY(&program->device->undo.row_tables, uint64_t, row_count, diag);
    for (uint32_t index = 0; table && index < program->module->parameters.count; index++) {
        if (parameters[index].kind == IR_PARAMETER_ROWS && arguments[index].written) {
            shadows[index + 1] = (uintptr_t)table;
            table += arguments[index].rows.count;
        }
    }
    return table != NULL;
}

/* Makes `memory`, which is laid out as the pieces are, the shadow of each sparse extent. */
static bool bind_shadows(const Undo *undo, const uint8_t *memory, uint8_t mark, Diag *diag)
{
    const Launch *launch = undo->launch;
    RuntimeProgram *program = launch->program;
    size_t bank_size = program->module->parameters.count;
    uint64_t *shadows = program->block + (SHADOW_BANK * bank_size);
    uint64_t *marks = program->block + (SHADOW_MARK_BANK * bank_size);

    if (!bind_row_tables(launch, shadows, diag))
        return false;

    SpanList rest = program->device->footprint.spans;
    const Piece *piece = undo->pieces;
    for (Extent extent; footprint_next_extent(&rest, SPAN_WRITTEN, &extent); piece++) {
        uint64_t shift = (uintptr_t)memory + piece->offset_bytes - (uintptr_t)extent.host;
        for (size_t index = 0; extent.flags & SPAN_SPARSE && index < extent.spans.count; index++) {
            const Span *span = &extent.spans.items[index];
            if (!(span->flags & SPAN_WRITTEN))
                continue;
            if (span->flags & SPAN_ROW)
                ((uint64_t *)shadows[span->parameter + 1])[span->row] =
                    (uintptr_t)span->host + shift;
            else
                shadows[span->parameter] = program->block[span->parameter] + shift;
            marks[span->parameter] = mark * (UINT64_MAX / UINT8_MAX);
        }
    }
    return true;
}

/* Each launch has a mark of its own, so the shadow is cleared only when they run out. */
static bool bind_marks(const Undo *undo, Diag *diag)
{
    UndoMemory *memory = &undo->launch->program->device->undo;
    if (undo->size_bytes > memory->cleared_bytes || memory->mark == UINT8_MAX) {
        memory->cleared_bytes = memory->mark = 0;
        if (!SCRATCH_ARRAY(&memory->marks, uint8_t, undo->size_bytes, diag))
            return false;
        copies_clear(memory->marks.bytes, undo->size_bytes);
        memory->cleared_bytes = undo->size_bytes;
    }
    return bind_shadows(undo, memory->marks.bytes, ++memory->mark, diag);
}

bool undo_begin(const Undo *undo, Diag *diag)
{
    RuntimeDevice *device = undo->launch->program->device;
    uint8_t *saved = SCRATCH_ARRAY(&device->undo.saved, uint8_t, undo->size_bytes, diag);
    if (!saved || (undo->needs_marks && !bind_marks(undo, diag)))
        return false;
    copies_gather(saved, undo->pieces, undo->count);
    device->run.saved_bytes = undo->size_bytes;
    return true;
}

typedef struct Replay {
    CodegenEntry *entry;
    const uint64_t *block;
} Replay;

/* A CodegenEntry whose block is a Replay. A fault stops the iterations beside it too, so those of
 * its piece then run one by one. */
static void run_past_faults(int64_t first, int64_t count, IrFaultRecord *unreported,
                            const uint64_t *block, int64_t launch_count)
{
    (void)unreported, (void)launch_count;
    const Replay *replay = (const Replay *)block;
    IrFaultRecord fault = {0};
    replay->entry(first, count, &fault, replay->block, 0);
    for (int64_t done = 0; fault.fault && done < count; done++)
        replay->entry(first + done, 1, &(IrFaultRecord){0}, replay->block, 0);
}

static bool restore_by_replay(const Undo *undo, const Started *started)
{
    const Launch *launch = undo->launch;
    RuntimeProgram *program = launch->program;
    Diag ignored;
    const NativeKernel *restoring =
        program_kernel(program, &launch->verdict, launch->layout | LAYOUT_RESTORING, &ignored);
    if (!restoring || !bind_shadows(undo, program->device->undo.saved.bytes, 1, &ignored))
        return false;
    Replay replay = {restoring->entry, program->block};
    NativeKernel kernel = {.entry = run_past_faults, .private_bytes = restoring->private_bytes};
    for (uint32_t index = 0; index < started->count; index++) {
        WorkRange range = started->ranges[index];
        Outcome outcome;
        if (range.count &&
            !schedule_run(&kernel, (const uint64_t *)&replay, launch->first + (int64_t)range.begin,
                          range.count, &outcome, &ignored))
            return false;
    }
    return true;
}

static void restore_marked(const UndoMemory *memory, const Piece *piece)
{
    const uint8_t *saved = (const uint8_t *)memory->saved.bytes + piece->offset_bytes;
    const uint8_t *marks = (const uint8_t *)memory->marks.bytes + piece->offset_bytes;
    for (size_t at = 0; at < piece->size_bytes; at++)
        if (marks[at] == memory->mark)
            piece->host[at] = saved[at];
}

/* With no memory left for a replay, the loop's writes must still go, so all is put back. */
void undo_restore(const Undo *undo, const Started *started)
{
    RuntimeDevice *device = undo->launch->program->device;
    bool is_replayed = undo->is_sparse && !undo->needs_marks && restore_by_replay(undo, started);
    SpanList rest = device->footprint.spans;
    const Piece *piece = undo->pieces;
    for (Extent extent; footprint_next_extent(&rest, SPAN_WRITTEN, &extent); piece++) {
        bool is_sparse = extent.flags & SPAN_SPARSE;
        if (is_sparse && undo->needs_marks)
            restore_marked(&device->undo, piece);
        else if (!is_sparse || !is_replayed)
            copies_scatter(device->undo.saved.bytes, piece, 1);
    }
}

/* A page of marks that the system takes comes back as zeros, which mark nothing. */
void undo_end(const Undo *undo)
{
    UndoMemory *memory = &undo->launch->program->device->undo;
    scratch_rest(&memory->saved);
    if (undo->needs_marks)
        scratch_rest(&memory->marks);
}
