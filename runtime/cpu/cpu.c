/* The host's own processors as a device. */
#include "ir/lower/frames.h"
#include "ir/os/memory.h"
#include "ir/os/processors.h"
#include "ir/simd/simd.h"
#include "runtime/backend.h"
#include "runtime/cpu/phases.h"
#include "runtime/cpu/schedule.h"
#include "runtime/support/scratch.h"
#include "runtime/support/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint32_t count_devices(Diag *absence)
{
    (void)absence;
    return 1;
}

static bool describe(uint32_t index, RuntimeDeviceInfo *info, Diag *diag)
{
    (void)index;
    (void)diag;
    processors_name(info->name, sizeof info->name);
    info->memory_bytes = os_physical_bytes();
    info->compute_units = processors_count();
    info->warp_size = ir_processor_group_limits.warp_size;
    info->group_items = ir_processor_group_limits.items;
    info->shared_bytes = ir_processor_group_limits.shared_bytes;
    info->has_double = true;
    return true;
}

static void *open_device(uint32_t index, DeviceTraits *traits, Diag *diag)
{
    (void)index;
    uint64_t lanes = 0;
    if (!codegen_check_processor(diag) || !settings_number("CILGPU_SIMD_LANES", &lanes, diag))
        return NULL;
    if (lanes == 2 || lanes > 64 || (lanes & (lanes - 1))) {
        diag_fail(diag, DIAG_HOST, NULL,
                  "CILGPU_SIMD_LANES is %" PRIu64 ", not 1, 4, 8, 16, 32 or 64", lanes);
        return NULL;
    }
    traits->options.lanes = (uint32_t)lanes;
    return host_allocate_zeroed(1, sizeof(ThreadFrames), diag);
}

static void close_device(void *driver)
{
    thread_frames_release(driver);
    free(driver);
}

static bool allocate(void *driver, size_t size_bytes, DeviceMemory *memory, Diag *diag)
{
    (void)driver;
    memory->handle = host_allocate(size_bytes, diag);
    return memory->handle != NULL;
}

static void release(void *driver, DeviceMemory memory)
{
    (void)driver;
    host_release(memory.handle);
}

static void *load(void *driver, const KernelSource *source, Diag *diag)
{
    NativeKernel *kernel = host_allocate_zeroed(1, sizeof *kernel, diag);
    if (!kernel)
        return NULL;
    kernel->private_bytes = codegen_spill_bytes(source->module) +
                            (ir_frame_bytes(source->module) ? 0 : source->private_bytes);
    kernel->frame_bytes = ir_frame_bytes(source->module);
    kernel->parameter_count = source->module->parameters.count;
    kernel->frames = driver;
    kernel->in_order = source->options.in_order;
    kernel->lanes = codegen_lanes(&source->image);
    if (kernel->in_order)
        kernel->lanes.scalar_reason = IR_SCALAR_IN_ORDER;
    kernel->loaded = codegen_load(&source->image, &kernel->entry, diag);
    if (kernel->loaded)
        return kernel;
    free(kernel);
    return NULL;
}

static void unload(void *driver, void *kernel)
{
    const NativeKernel *native = kernel;
    if (native->candidate)
        unload(driver, native->candidate);
    if (native->phased)
        phases_destroy(native->phased);
    else
        codegen_unload(native->loaded);
    free(kernel);
}

const Backend cpu_backend = {
    .name = "CPU",
    .emit = codegen_object,
    .emit_for_dump = codegen_assembly,
    .dump_extension = "s",
    .target = codegen_processor,
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
};
