#include "runtime/launch/stand_in.h"

#include "ir/os/clock.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/report.h"

#include <stdlib.h>

/* The first parameter that has the same resident buffer, and so owns its stand-in. */
static uint32_t owner_of(const Call *call, uint32_t index)
{
    uint32_t owner = 0;
    while (footprint_resident(call, owner) != footprint_resident(call, index))
        owner++;
    return owner;
}

typedef struct Transfer {
    const Call *call;
    RuntimeDevice *core;
    RuntimeBuffer *stand_ins; /* by parameter; buffers of the core, so a fault keeps their writes */
    RunRecord *moved;
} Transfer;

/* Gives each resident buffer a place in host memory. Only the pages that are touched are used. */
static bool download(const Transfer *transfer, RuntimeArgument *arguments, Diag *diag)
{
    const Call *call = transfer->call;
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        RuntimeBuffer *buffer = footprint_resident(call, index);
        if (!buffer)
            continue;
        bool is_apart = buffer->device->backend->queue;
        RuntimeBuffer *stand_in = &transfer->stand_ins[owner_of(call, index)];
        if (!stand_in->device) {
            void *bytes = is_apart ? host_allocate(buffer->size_bytes + 1, diag)
                                   : buffer->block.memory.handle;
            if (is_apart && !bytes)
                return false;
            *stand_in = (RuntimeBuffer){transfer->core, {{.handle = bytes}}, buffer->size_bytes};
        }
        arguments[index].resident = stand_in;
        IrByteRange touched = footprint_touched(&call->accesses[index]);
        if (!is_apart || range_is_empty(touched))
            continue;
        transfer->moved->downloaded_bytes += touched.end - touched.begin;
        uint8_t *bytes = stand_in->block.memory.handle;
        if (!runtime_buffer_read(buffer, touched.begin, bytes + touched.begin,
                                 touched.end - touched.begin, diag))
            return false;
    }
    return true;
}

static bool upload(const Transfer *transfer, Diag *diag)
{
    const Call *call = transfer->call;
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        RuntimeBuffer *buffer = footprint_resident(call, index);
        IrByteRange written = call->accesses[index].written;
        if (!buffer || !buffer->device->backend->queue || range_is_empty(written))
            continue;
        transfer->moved->uploaded_bytes += written.end - written.begin;
        const uint8_t *bytes = transfer->stand_ins[owner_of(call, index)].block.memory.handle;
        if (!runtime_buffer_write(buffer, written.begin, bytes + written.begin,
                                  written.end - written.begin, diag))
            return false;
    }
    return true;
}

static void release_stand_ins(const Transfer *transfer)
{
    for (uint32_t index = 0; index < transfer->call->module->parameters.count; index++) {
        const RuntimeBuffer *buffer = footprint_resident(transfer->call, index);
        if (buffer && buffer->device->backend->queue)
            host_release(transfer->stand_ins[index].block.memory.handle);
    }
    free(transfer->stand_ins);
}

bool stand_in_launch(const Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments,
                     Diag *diag)
{
    RunRecord *run = &launch->program->device->run;
    RuntimeBuffer *stand_ins =
        host_allocate_zeroed(program->module->parameters.count, sizeof *stand_ins, diag);
    if (!stand_ins)
        return false;
    Transfer transfer = {&launch->call, program->device, stand_ins, run};
    uint64_t mark_ns = clock_now_ns();
    bool ran = kept_hand_over(launch->program->device, &launch->call, diag) &&
               download(&transfer, arguments, diag);
    run->download_ns += clock_lap_ns(&mark_ns);
    if (ran) {
        ran = runtime_launch_watched(program, arguments, launch->first, (int64_t)launch->count,
                                     launch->watch, diag);
        report_add(run, &program->device->run);
        mark_ns = clock_now_ns();
        ran &= upload(&transfer, diag);
        run->upload_ns += clock_lap_ns(&mark_ns);
    }
    release_stand_ins(&transfer);
    return ran;
}
