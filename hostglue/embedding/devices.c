/* The part of cilgpu.h that needs no Mono. */
#include "hostglue/embedding/embedding.h"

#include <string.h>

const char *cilgpu_version(void)
{
    return CILGPU_VERSION;
}

CilgpuDevice embedding_device(const RuntimeDeviceInfo *info)
{
    CilgpuDevice device = {.backend = (CilgpuBackend)info->backend,
                           .index = info->index,
                           .memory_bytes = info->memory_bytes,
                           .compute_units = info->compute_units,
                           .has_double = info->has_double};
    _Static_assert(sizeof device.name == sizeof info->name, "names are copied whole");
    memcpy(device.name, info->name, sizeof device.name);
    return device;
}

CilgpuError *cilgpu_list_devices(CilgpuBackend backend, CilgpuDevice *devices, size_t capacity,
                                 size_t *count)
{
    if (!count || (capacity && !devices))
        return embedding_bad_argument("count and devices must not be NULL");
    *count = 0;
    if (backend < CILGPU_CUDA || backend > CILGPU_CPU)
        return embedding_bad_argument("backend must be CILGPU_CUDA, CILGPU_OPENCL or CILGPU_CPU");

    Diag diag;
    uint32_t found = runtime_count_devices((RuntimeBackend)backend, &diag);
    if (found == 0)
        diag.code = DIAG_NO_DEVICE;
    for (uint32_t index = 0; index < found && index < capacity; index++) {
        RuntimeDeviceInfo info;
        if (!runtime_describe_device((RuntimeBackend)backend, index, &info, &diag))
            return embedding_outcome(false, &diag);
        devices[index] = embedding_device(&info);
    }
    *count = found;
    return embedding_outcome(found > 0, &diag);
}
