/* A launch on the CPU works on the host's own memory. If it might fault, what it might write is
 * set aside first, and put back after a fault. */
#include "runtime/clock.h"
#include "runtime/copies.h"
#include "runtime/launch.h"
#include "runtime/schedule.h"

/* The base of rows is zero, so their offsets are their addresses. */
static bool bind_rows(const Launch *launch, size_t entry_count, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    uint64_t *entry = SCRATCH_ARRAY(&program->device->row_addresses, uint64_t, entry_count, diag);
    if (!entry)
        return false;
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        if (program->module->parameters.items[index].kind != IR_PARAMETER_ROWS)
            continue;
        const RuntimeArgument *argument = &launch->call.arguments[index];
        program->block[index + 1] = (uintptr_t)entry;
        for (size_t row = 0; row < argument->row_count; row++)
            *entry++ = (uintptr_t)argument->rows[row].address;
        *entry++ = 0; /* a table is never empty */
    }
    return true;
}

static bool bind_arguments(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    size_t row_entries = 0;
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
            row_entries += argument->row_count + 1;
    }
    return !row_entries || bind_rows(launch, row_entries, diag);
}

static bool save_written(const Launch *launch, size_t *piece_count, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    RuntimeDevice *device = program->device;
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        program->selected[index] = launch->call.arguments[index].written;
    if (!footprint_build(&device->footprint, &launch->call, program->selected, diag))
        return false;
    SpanList rest = device->footprint.spans;
    Piece *pieces = SCRATCH_ARRAY(&device->saved_pieces, Piece, rest.count, diag);
    if (!pieces)
        return false;
    size_t size_bytes = 0;
    for (Extent extent; footprint_next_extent(&rest, SPAN_WRITTEN, &extent);) {
        pieces[(*piece_count)++] = (Piece){extent.host, extent.size_bytes, size_bytes};
        size_bytes += extent.size_bytes;
    }
    uint8_t *saved = SCRATCH_ARRAY(&device->saved_bytes, uint8_t, size_bytes, diag);
    if (!saved)
        return false;
    copies_gather(saved, pieces, *piece_count);
    device->run.saved_bytes = size_bytes;
    return true;
}

bool launch_in_place(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    RuntimeDevice *device = program->device;
    NativeKernel *kernel = program_kernel(program, &launch->verdict, launch->layout, diag);
    if (!kernel)
        return false;
    size_t piece_count = 0;
    uint64_t start_ns = clock_now_ns();
    if (!bind_arguments(launch, diag) ||
        (!launch->verdict.holds && !save_written(launch, &piece_count, diag)))
        return false;

    IrFaultRecord fault = {0};
    bool ran = schedule_run(kernel, program->block, launch->first, launch->count, &fault, diag);
    if (fault.fault)
        copies_scatter(device->saved_bytes.bytes, device->saved_pieces.bytes, piece_count);
    if (piece_count)
        scratch_rest(&device->saved_bytes);
    device->run.launches = ran;
    device->run.kernel_ns = clock_now_ns() - start_ns;
    return fault.fault ? ir_report_fault(program->module, &fault, diag) : ran;
}
