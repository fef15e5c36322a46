/* Finding, opening and closing devices. */
#include "runtime/device.h"

#include "ir/support/sizes.h"
#include "runtime/support/exit_gate.h"
#include "runtime/support/held.h"
#include "runtime/support/settings.h"

#include <stdlib.h>

/* The CPU has no driver, and the engine's own LLVM is never destroyed. */
static void enter_gate(const Backend *backend)
{
    if (backend->queue)
        exit_gate_enter();
}

static void leave_gate(const Backend *backend)
{
    if (backend->queue)
        exit_gate_leave();
}

/* A guess at what cannot be counted: its kernels, and a driver's context and queues. */
static uint64_t overhead_bytes(const Backend *backend)
{
    return backend->queue ? MIB(4) : KIB(256);
}

static const Backend *find_backend(RuntimeBackend backend, Diag *diag)
{
    switch (backend) {
    case RUNTIME_CUDA:
        return &cuda_backend;
    case RUNTIME_OPENCL:
        return &opencl_backend;
    case RUNTIME_CPU:
        return &cpu_backend;
    }
    diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL, "there is no back end number %d", (int)backend);
    return NULL;
}

uint32_t runtime_count_devices(RuntimeBackend backend, Diag *absence)
{
    const Backend *table = find_backend(backend, absence);
    if (!table)
        return 0;
    enter_gate(table);
    uint32_t count = table->count(absence);
    leave_gate(table);
    return count;
}

bool runtime_describe_device(RuntimeBackend backend, uint32_t index, RuntimeDeviceInfo *info,
                             Diag *diag)
{
    uint32_t count = runtime_count_devices(backend, diag);
    if (!count)
        return false;
    const Backend *table = find_backend(backend, diag);
    if (index >= count)
        return diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL,
                         "there is no %s device %u: the last is number %u", table->name, index,
                         count - 1);
    *info = (RuntimeDeviceInfo){.backend = backend, .index = index};
    enter_gate(table);
    bool described = table->describe(index, info, diag);
    leave_gate(table);
    return described;
}

static bool start(RuntimeDevice *device, RuntimeBackend backend, uint32_t index, Diag *diag)
{
    uint64_t limit_bytes = UINT64_MAX;
    device->collapses = COLLAPSE_IF_FASTER;
    device->tiles = true;
    if (!runtime_describe_device(backend, index, &device->info, diag) ||
        !settings_number("CILGPU_MEMORY_LIMIT", &limit_bytes, diag) ||
        !settings_number("CILGPU_TILE", &device->tiles, diag) ||
        !settings_number("CILGPU_COLLAPSE", &device->collapses, diag))
        return false;
    device->memory.limit_bytes =
        limit_bytes < device->info.memory_bytes ? limit_bytes : device->info.memory_bytes;
    device->traits = (DeviceTraits){.allocation_bytes = UINT64_MAX, .rounds_float_division = true};
    device->backend = find_backend(backend, diag);
    enter_gate(device->backend);
    device->driver = device->backend->open(index, &device->traits, diag);
    leave_gate(device->backend);
    if (device->driver)
        held_add(overhead_bytes(device->backend));
    return device->driver != NULL;
}

RuntimeDevice *runtime_open(RuntimeBackend backend, uint32_t index, Diag *diag)
{
    RuntimeDevice *device = host_allocate_zeroed(1, sizeof *device, diag);
    if (!device || start(device, backend, index, diag))
        return device;
    free(device);
    return NULL;
}

void *runtime_stream(const RuntimeDevice *device)
{
    return device->backend->queue ? device->backend->queue->stream(device->driver) : NULL;
}

bool device_enter(RuntimeDevice *device, Diag *diag)
{
    enter_gate(device->backend);
    if (!device->backend->enter || device->backend->enter(device->driver, diag))
        return true;
    leave_gate(device->backend);
    return false;
}

void device_leave(RuntimeDevice *device)
{
    if (device->backend->leave)
        device->backend->leave(device->driver);
    leave_gate(device->backend);
}

void device_clean_up(RuntimeDevice *device, void (*clean_up)(void *object), void *object)
{
    Diag ignored;
    bool entered = device_enter(device, &ignored);
    clean_up(object);
    if (entered)
        device_leave(device);
}

static void release_device_memory(void *object)
{
    RuntimeDevice *device = object;
    if (device->backend->queue)
        queues_abandon(device);
    mirrors_sweep(device, true);
    pins_release(device);
    queues_release(device);
    for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT; queue_index++)
        pool_give_back(device, &device->faults[queue_index]);
    pool_release_spares(device);
}

void runtime_close(RuntimeDevice *device)
{
    if (!device)
        return;
    runtime_close(device->in_order);
    runtime_close(device->fallback);
    device_clean_up(device, release_device_memory, device);
    enter_gate(device->backend);
    device->backend->close(device->driver);
    leave_gate(device->backend);
    held_remove(overhead_bytes(device->backend));
    mirrors_release(&device->mirrors);
    page_table_release(&device->pages);
    journal_release(&device->journal);
    footprint_release(&device->footprint);
    plan_release(&device->whole);
    for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT; queue_index++)
        plan_release(&device->chunks[queue_index]);
    scratch_release(&device->streams);
    scratch_release(&device->may_fault);
    scratch_release(&device->withheld.memory);
    scratch_release(&device->panels);
    scratch_release(&device->undo.pieces);
    scratch_release(&device->undo.snapshot);
    scratch_release(&device->undo.fields);
    undo_log_destroy(device->undo.log);
    free(device);
}
