#include "hostglue/cli/commands.h"
#include "runtime/runtime.h"

#include <inttypes.h>

static bool list_backend(RuntimeBackend backend, const char *name)
{
    Diag diag;
    uint32_t count = runtime_count_devices(backend, &diag);
    if (!count)
        cli_print(stdout, "%-6s -  none: %s\n", name, diag.message);
    bool described = true;
    for (uint32_t index = 0; index < count; index++) {
        RuntimeDeviceInfo device;
        if (runtime_describe_device(backend, index, &device, &diag))
            cli_print(stdout, "%-6s %u  %s, %u compute units, %" PRIu64 " MiB%s\n", name, index,
                      device.name, device.compute_units, device.memory_bytes >> 20,
                      device.has_double ? "" : ", no double");
        else
            described = cli_fail("%s %u: %s", name, index, diag.message);
    }
    return described;
}

bool cli_devices(void)
{
    bool described = list_backend(RUNTIME_CUDA, "Cuda");
    described &= list_backend(RUNTIME_OPENCL, "OpenCL");
    return list_backend(RUNTIME_CPU, "Cpu") && described;
}
