#include "runtime/races/in_order.h"

#include "ir/os/clock.h"
#include "runtime/report.h"

#include <stdlib.h>

RuntimeDevice *in_order_device(RuntimeDevice *device, Diag *diag)
{
    if (!device->in_order && (device->in_order = runtime_open(RUNTIME_CPU, 0, diag))) {
        device->in_order->traits.options.lanes = 1;
        device->in_order->traits.options.in_order = true;
    }
    return device->in_order;
}

/* The first parameter that has the same resident buffer, and so owns its copy. */
static uint32_t owner_of(const Call *call, uint32_t index)
{
    uint32_t owner = 0;
    while (footprint_resident(call, owner) != footprint_resident(call, index))
        owner++;
    return owner;
}

/* Gives each resident buffer a place in host memory. Only the pages that are touched are used. */
static bool download(const Call *call, RuntimeArgument *arguments, RunRecord *moved, Diag *diag)
{
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        RuntimeBuffer *buffer = footprint_resident(call, index);
        if (!buffer)
            continue;
        bool is_apart = buffer->device->backend->queue;
        uint32_t owner = owner_of(call, index);
        uint8_t *bytes = is_apart ? arguments[owner].storage.address : buffer->block.memory.handle;
        if (is_apart && owner == index && !(bytes = host_allocate(buffer->size_bytes + 1, diag)))
            return false;
        arguments[index] = (RuntimeArgument){.storage = {bytes, buffer->size_bytes}};
        IrByteRange touched = footprint_touched(&call->accesses[index]);
        if (!is_apart || range_is_empty(touched))
            continue;
        moved->downloaded_bytes += touched.end - touched.begin;
        if (!runtime_buffer_read(buffer, touched.begin, bytes + touched.begin,
                                 touched.end - touched.begin, diag))
            return false;
    }
    return true;
}

static bool upload(const Call *call, const RuntimeArgument *arguments, RunRecord *moved, Diag *diag)
{
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        RuntimeBuffer *buffer = footprint_resident(call, index);
        IrByteRange written = call->accesses[index].written;
        if (!buffer || !buffer->device->backend->queue || range_is_empty(written))
            continue;
        moved->uploaded_bytes += written.end - written.begin;
        if (!runtime_buffer_write(buffer, written.begin,
                                  (const uint8_t *)arguments[index].storage.address + written.begin,
                                  written.end - written.begin, diag))
            return false;
    }
    return true;
}

static void release_copies(const Call *call, const RuntimeArgument *arguments)
{
    for (uint32_t index = 0; index < call->module->parameters.count; index++) {
        const RuntimeBuffer *buffer = footprint_resident(call, index);
        if (buffer && buffer->device->backend->queue && !arguments[index].resident &&
            owner_of(call, index) == index)
            free(arguments[index].storage.address);
    }
}

bool in_order_launch(const Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments,
                     Diag *diag)
{
    RunRecord *run = &launch->program->device->run;
    run->ran_in_order = true;
    uint64_t mark_ns = clock_now_ns();
    bool ran = download(&launch->call, arguments, run, diag);
    run->download_ns += clock_lap_ns(&mark_ns);
    if (ran) {
        ran = runtime_launch_watched(program, arguments, launch->first, (int64_t)launch->count,
                                     launch->watch, diag);
        report_add(run, &program->device->run);
    }
    mark_ns = clock_now_ns();
    ran = ran && upload(&launch->call, arguments, run, diag);
    run->upload_ns += clock_lap_ns(&mark_ns);
    release_copies(&launch->call, arguments);
    return ran;
}
