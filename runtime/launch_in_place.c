/* A launch on the CPU works on the host's own memory. If it might fault, what it might write is
 * set aside first and put back after a fault, unless a rehearsal is cheaper. */
#include "runtime/clock.h"
#include "runtime/copies.h"
#include "runtime/launch.h"
#include "runtime/phases.h"
#include "runtime/rehearsal.h"
#include "runtime/watch.h"

/* The base of rows is zero, so their offsets are their addresses. A table is never empty. */
static const void *row_offsets(const RuntimeRows *rows)
{
    static const uint64_t no_rows[1];
    return rows->count ? (const void *)rows->addresses : no_rows;
}

static void bind_arguments(const Launch *launch)
{
    RuntimeProgram *program = launch->program;
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const RuntimeArgument *argument = &launch->call.arguments[index];
        IrParameterKind kind = program->module->parameters.items[index].kind;
        if (kind == IR_PARAMETER_SCALAR)
            program->block[index] = (uint64_t)argument->low;
        else if (kind == IR_PARAMETER_BUFFER && argument->resident)
            program->block[index] = (uintptr_t)argument->resident->block.memory.handle;
        else if (kind == IR_PARAMETER_BUFFER || kind == IR_PARAMETER_TABLE)
            program->block[index] = (uintptr_t)argument->storage.address;
        else if (kind == IR_PARAMETER_ROWS)
            program->block[index + 1] = (uintptr_t)row_offsets(&argument->rows);
    }
}

/* What might be written, and its place among the saved bytes. */
typedef struct Undo {
    Piece *pieces;
    size_t count, size_bytes;
} Undo;

static bool list_written(const Launch *launch, Undo *undo, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    RuntimeDevice *device = program->device;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        program->selected[index] = launch->call.arguments[index].written;
    if (!footprint_build(&device->footprint, &launch->call, program->selected, diag))
        return false;
    SpanList rest = device->footprint.spans;
    undo->pieces = SCRATCH_ARRAY(&device->saved_pieces, Piece, rest.count, diag);
    if (!undo->pieces)
        return false;
    for (Extent extent; footprint_next_extent(&rest, SPAN_WRITTEN, &extent);) {
        undo->pieces[undo->count++] = (Piece){extent.host, extent.size_bytes, undo->size_bytes};
        undo->size_bytes += extent.size_bytes;
    }
    return true;
}

static bool run(const Launch *launch, NativeKernel *kernel, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    IrFaultRecord fault = {0};
    program->device->run.launches++;
    if (!program->is_grouped && contest_wants_rival(&kernel->contest) &&
        (kernel->rival = program_compile_rival(program, kernel)))
        kernel->contest.challenger = kernel->rival->entry;
    return (kernel->phased ? phases_run : schedule_run)(kernel, program->block, launch->first,
                                                        launch->count, &fault, diag) &&
           (!fault.fault || ir_report_fault(program->module, &fault, diag));
}

typedef struct Watched {
    const Launch *launch;
    NativeKernel *kernel;
} Watched;

static bool run_part(void *state, uint64_t skipped, uint64_t count, Diag *diag)
{
    const Watched *watched = state;
    Launch part = *watched->launch;
    part.first += (int64_t)skipped;
    part.count = count;
    return run(&part, watched->kernel, diag);
}

static bool run_or_undo(const Launch *launch, NativeKernel *kernel, const Undo *undo, Diag *diag)
{
    RuntimeDevice *device = launch->program->device;
    uint8_t *saved = SCRATCH_ARRAY(&device->saved_bytes, uint8_t, undo->size_bytes, diag);
    if (!saved)
        return false;
    copies_gather(saved, undo->pieces, undo->count);
    device->run.saved_bytes = undo->size_bytes;
    bool ran = launch->watch ? watch_run(launch, run_part, &(Watched){launch, kernel}, diag)
                             : run(launch, kernel, diag);
    if (!ran)
        copies_scatter(saved, undo->pieces, undo->count);
    scratch_rest(&device->saved_bytes);
    return ran;
}

static bool run_checked(const Launch *launch, NativeKernel *kernel, Diag *diag)
{
    Undo undo = {0};
    NativeKernel *rehearsal = NULL;
    if (!list_written(launch, &undo, diag) ||
        (!launch->watch && !rehearsal_choose(launch, kernel, undo.size_bytes, &rehearsal, diag)))
        return false;
    /* The checks stay after a rehearsal: another thread might change an index meanwhile. */
    return rehearsal ? run(launch, rehearsal, diag) && run(launch, kernel, diag)
                     : run_or_undo(launch, kernel, &undo, diag);
}

bool launch_in_place(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    RunRecord *record = &program->device->run;
    uint64_t start_ns = clock_now_ns();
    NativeKernel *kernel = program_kernel(program, &launch->verdict, launch->layout, diag);
    bind_arguments(launch);
    bool ran = kernel && (launch_may_stop(launch) ? run_checked(launch, kernel, diag)
                                                  : run(launch, kernel, diag));
    record->kernel_ns = clock_now_ns() - start_ns - record->compile_ns;
    return ran;
}
