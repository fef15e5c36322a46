#include "runtime/report.h"

#include "ir/races/races.h"
#include "ir/simd/simd.h"

#include <stdio.h>
#include <string.h>

void report_begin(const RuntimeProgram *program, const IrVerdict *verdict)
{
    RunRecord *run = &program->device->run;
    *run = (RunRecord){.program = program, .guard_held = verdict->holds};
    while (!verdict->holds && run->unproved_fault + 1 < program->module->faults.count &&
           !verdict->may_fault[run->unproved_fault])
        run->unproved_fault++;
}

void report_add(RunRecord *total, const RunRecord *part)
{
    total->compile_ns += part->compile_ns;
    total->upload_ns += part->upload_ns;
    total->kernel_ns += part->kernel_ns;
    total->download_ns += part->download_ns;
    total->uploaded_bytes += part->uploaded_bytes;
    total->downloaded_bytes += part->downloaded_bytes;
    total->saved_bytes += part->saved_bytes;
    total->launches += part->launches;
    total->followed |= part->followed;
    total->is_tiled |= part->is_tiled;
    total->from_cache |= part->from_cache;
    if (!total->columns)
        total->columns = part->columns;
    if (!total->lanes.count)
        total->lanes = part->lanes;
}

/* Names are cut short, so that the whole always fits. */
static void explain(const RunRecord *run, char reason[DIAG_PATH_BYTES])
{
    reason[0] = '\0';
    if (run->guard_held)
        return;
    const IrFault *fault = &run->program->module->faults.items[run->unproved_fault];
    int length =
        fault->collection ? snprintf(reason, DIAG_PATH_BYTES,
                                     "an index of %.300s might be out of range", fault->collection)
        : strcmp(fault->exception, IR_RACE_FAULT) == 0
            ? snprintf(reason, DIAG_PATH_BYTES, "two iterations might reach one element")
            : snprintf(reason, DIAG_PATH_BYTES, "%.300s might be thrown", fault->exception);
    if (fault->site && length > 0)
        (void)snprintf(reason + length, DIAG_PATH_BYTES - (size_t)length, " at %.600s IL_%04x",
                       fault->site->method, fault->site->il_offset);
}

void report_forget_program(const RuntimeProgram *program)
{
    RuntimeDevice *device = program->device;
    if (device->run.program != program)
        return;
    explain(&device->run, device->reason);
    device->run.program = NULL;
}

void runtime_note_call(RuntimeDevice *device, RuntimeCallTimes times)
{
    device->run.total_ns = times.total_ns;
    device->run.capture_ns = times.capture_ns;
    device->run.compile_ns += times.import_ns;
}

RuntimeTimes runtime_last_times(const RuntimeDevice *device)
{
    return (RuntimeTimes){device->run.compile_ns, device->run.kernel_ns};
}

void runtime_last_run(const RuntimeDevice *device, RuntimeRun *run)
{
    const RunRecord *record = &device->run;
    *run = (RuntimeRun){.compile_ns = record->compile_ns,
                        .upload_ns = record->upload_ns,
                        .kernel_ns = record->kernel_ns,
                        .download_ns = record->download_ns,
                        .uploaded_bytes = record->uploaded_bytes,
                        .downloaded_bytes = record->downloaded_bytes,
                        .saved_bytes = record->saved_bytes,
                        .launches = record->launches,
                        .columns = record->columns,
                        .total_ns = record->total_ns,
                        .capture_ns = record->capture_ns,
                        .lanes = record->lanes.count,
                        .scalar_reason = ir_scalar_reason_text(record->lanes.scalar_reason),
                        .fallback_reason = record->fell_back ? device->fallback_reason : "",
                        .from_cache = record->from_cache,
                        .followed = record->followed,
                        .tiled = record->is_tiled,
                        .guard_held = record->guard_held};
    if (record->ran_in_order)
        memcpy(run->order_reason, device->order_reason, sizeof run->order_reason);
    if (record->program)
        explain(record, run->guard_reason);
    else
        memcpy(run->guard_reason, device->reason, sizeof run->guard_reason);
}
