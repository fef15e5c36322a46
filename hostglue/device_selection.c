#include "hostglue/device_selection.h"

#include <stdio.h>
#include <string.h>

static const char *const backend_names[] = {
    [RUNTIME_CUDA] = "CUDA", [RUNTIME_OPENCL] = "OpenCL", [RUNTIME_CPU] = "CPU"};

typedef struct Search {
    const Selection *selection;
    RuntimeDeviceInfo *info;
    Diag *diag;
    uint32_t seen_count;
    bool tried_any;
    char report[DIAG_MESSAGE_BYTES];
} Search;

static void report_failure(Search *search, RuntimeBackend backend, const char *device)
{
    size_t used = strlen(search->report);
    (void)snprintf(search->report + used, sizeof search->report - used, "\n  %s%s%s: %.600s",
                   backend_names[backend], *device ? " device " : "", device,
                   search->diag->message);
}

static RuntimeDevice *start(RuntimeBackend backend, uint32_t index, RuntimeDeviceInfo *info,
                            Diag *diag)
{
    *info = (RuntimeDeviceInfo){0};
    return runtime_describe_device(backend, index, info, diag) ? runtime_open(backend, index, diag)
                                                               : NULL;
}

static RuntimeDevice *search_backend(Search *search, RuntimeBackend backend)
{
    const Selection *selection = search->selection;
    bool takes_any = selection->backend == SELECTION_AUTO && selection->index == 0;
    uint32_t count = runtime_count_devices(backend, search->diag);
    if (count == 0)
        report_failure(search, backend, "");
    for (uint32_t index = 0; index < count; index++) {
        if (search->seen_count++ != selection->index && !takes_any)
            continue;
        RuntimeDevice *device = start(backend, index, search->info, search->diag);
        if (device)
            return device;
        search->tried_any = true;
        report_failure(search, backend, search->info->name);
    }
    return NULL;
}

RuntimeDevice *selection_open(const Selection *selection, RuntimeDeviceInfo *info, Diag *diag)
{
    Search search = {.selection = selection, .info = info, .diag = diag};
    bool automatic = selection->backend == SELECTION_AUTO;
    RuntimeDevice *device =
        search_backend(&search, automatic ? RUNTIME_CUDA : (RuntimeBackend)selection->backend);
    if (!device && automatic)
        device = search_backend(&search, RUNTIME_OPENCL);
    if (device)
        return device;

    if (selection->index > 0 && selection->index >= search.seen_count) {
        diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL, "there is no device %u: %u found%s",
                  selection->index, search.seen_count, search.report);
        diag_raise_as(diag, NULL, "DeviceIndex");
        return NULL;
    }
    if (automatic && selection->allow_cpu_fallback)
        return start(RUNTIME_CPU, 0, info, diag);
    diag_fail(diag, search.tried_any ? DIAG_DEVICE : DIAG_NO_DEVICE, NULL,
              "No device could be started. To run on the CPU, set Backend = GpuBackend.Cpu in "
              "GpuOptions, or leave it at Auto and set AllowCpuFallback = true. Tried:%s",
              search.report);
    return NULL;
}
