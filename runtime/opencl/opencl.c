/* OpenCL devices: their contexts, memory and programs. */
#include "runtime/opencl/opencl.h"

#include "ir/analysis/waits.h"
#include "ir/lower/frames.h"
#include "ir/os/memory.h"
#include "ir/os/signals.h"
#include "ir/support/sizes.h"
#include "runtime/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUP_SIZE = 256 };

/* Few items can have large frames at once, so their groups are small, to reach every unit. */
enum { FRAMED_GROUP_SIZE = 32, FRAMES_PER_UNIT = 256 };

/* CPU runtimes keep the private memory of a whole group on one thread's stack. */
#define GROUP_PRIVATE_BYTES MIB(1)

bool opencl_create_buffer(const OpenCl *state, cl_mem_flags flags, size_t size_bytes, void *host,
                          cl_mem *buffer, Diag *diag)
{
    cl_int result = CL_SUCCESS;
    *buffer = opencl.clCreateBuffer(state->context, flags, size_bytes, host, &result);
    if (result == CL_SUCCESS)
        return true;
    char action[DIAG_NAME_BYTES];
    (void)snprintf(action, sizeof action, "allocate %zu bytes", size_bytes);
    return opencl_check(result == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : result,
                        action, diag);
}

static void close_device(void *driver)
{
    OpenCl *state = driver;
    for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT; queue_index++)
        if (state->chains[queue_index].block)
            opencl.clReleaseMemObject(state->chains[queue_index].block);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (state->queues[role])
            opencl.clReleaseCommandQueue(state->queues[role]);
    if (state->context)
        opencl.clReleaseContext(state->context);
    free(state);
}

static bool start(OpenCl *state, cl_platform_id platform, Diag *diag)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int result = CL_SUCCESS;
    state->context = opencl.clCreateContext(properties, 1, &state->device, NULL, NULL, &result);
    for (int role = 0; result == CL_SUCCESS && role < ROLE_COUNT; role++)
        state->queues[role] =
            opencl.clCreateCommandQueue(state->context, state->device, 0, &result);
    if (!opencl_check(result, "open the device", diag))
        return false;
    for (OpenClChain *chain = state->chains; chain < state->chains + QUEUE_COUNT; chain++)
        if (!opencl_create_buffer(state, CL_MEM_READ_ONLY,
                                  OPENCL_BLOCK_WORDS * sizeof *chain->words, NULL, &chain->block,
                                  diag))
            return false;
    return true;
}

/* A driver may keep a copy of wrapped memory even where it reports that memory is unified. Writing
 * that copy back would undo what other threads did to the rest of its pages. */
static bool works_in_place(const OpenCl *state)
{
    Diag ignored;
    cl_mem buffer = NULL;
    uint8_t *page = os_allocate_aligned(WRAP_ALIGNMENT, WRAP_ALIGNMENT);
    bool in_place = false;
    if (page && opencl_create_buffer(state, CL_MEM_USE_HOST_PTR, WRAP_ALIGNMENT,
                                     memset(page, 0, WRAP_ALIGNMENT), &buffer, &ignored)) {
        in_place = true;
        /* Twice, since a copy might be made only at first use. */
        for (uint8_t sent = 1; in_place && sent <= 2; sent++) {
            uint8_t received = 0;
            *page = sent;
            in_place = opencl.clEnqueueReadBuffer(state->queues[ROLE_COMPUTE], buffer, CL_TRUE, 0,
                                                  1, &received, 0, NULL, NULL) == CL_SUCCESS &&
                       received == sent;
        }
        opencl.clReleaseMemObject(buffer);
    }
    os_free_aligned(page);
    return in_place;
}

static void *open_device(uint32_t index, DeviceTraits *traits, Diag *diag)
{
    OpenCl *state = host_allocate_zeroed(1, sizeof *state, diag);
    if (!state)
        return NULL;
    cl_platform_id platform = NULL;
    state->device = opencl_device(index, &platform);
    SignalStack stack = signals_save();
    bool started = opencl_read_traits(state->device, traits, diag) && start(state, platform, diag);
    state->rounds_float_division = traits->rounds_float_division;
    state->source_flags = opencl_source_flags(state->device);
    traits->shares_host_memory = started && traits->shares_host_memory && works_in_place(state);
    signals_restore(&stack);
    if (started)
        return state;
    close_device(state);
    return NULL;
}

static bool allocate(void *driver, size_t size_bytes, DeviceMemory *memory, Diag *diag)
{
    cl_mem buffer = NULL;
    bool created = opencl_create_buffer(driver, CL_MEM_READ_WRITE, size_bytes, NULL, &buffer, diag);
    memory->handle = buffer;
    return created;
}

static void release(void *driver, DeviceMemory memory)
{
    (void)driver;
    opencl.clReleaseMemObject(memory.handle);
}

static bool add_build_log(const OpenCl *state, cl_program program, Diag *diag)
{
    size_t size_bytes = 0;
    opencl.clGetProgramBuildInfo(program, state->device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                 &size_bytes);
    char *log = calloc(size_bytes + 1, 1);
    if (log && opencl.clGetProgramBuildInfo(program, state->device, CL_PROGRAM_BUILD_LOG,
                                            size_bytes, log, NULL) == CL_SUCCESS) {
        Diag cause = *diag;
        diag_fail(diag, cause.code, NULL, "%s\n%s", cause.message, log);
    }
    free(log);
    return false;
}

/* -cl-fast-relaxed-math would also assume that nothing is NaN or infinite. */
static cl_int compile(const OpenCl *state, cl_program program, const CodegenOptions *options)
{
    const char *rounding =
        state->rounds_float_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
    char flags[DIAG_NAME_BYTES];
    (void)snprintf(flags, sizeof flags, "%s%s", options->as_source ? state->source_flags : "",
                   options->fast_math ? "-cl-mad-enable" : rounding);
    return opencl.clBuildProgram(program, 1, &state->device, flags, NULL, NULL);
}

static bool emit(const IrModule *module, const CodegenOptions *options, CodegenImage *image,
                 Diag *diag)
{
    return (options->as_source ? codegen_opencl : codegen_spirv)(module, options, image, diag);
}

/* The items of a grouped kernel decide; for a plain loop, any size serves. Iterations that may
 * wait for each other get a group each, and so never share a warp. */
static bool size_groups(const KernelSource *source, size_t most, OpenClKernel *kernel, Diag *diag)
{
    uint32_t items = ir_group_geometry(source->module).size;
    if (!kernel->frame_bytes)
        most =
            size_max(size_min(most, GROUP_PRIVATE_BYTES / size_max(source->private_bytes, 1)), 1);
    else if (!items)
        most = size_min(most, FRAMED_GROUP_SIZE);
    kernel->least_frames = size_max(items, 1);
    bool waits = false;
    if (!items && !ir_find_waits(source->module, source->options.distinct, &waits, diag))
        return false;
    kernel->group_size =
        items ? items : size_power_below(size_min(most, waits ? 1 : MOST_GROUP_SIZE));
    if (items <= most)
        return true;
    diag_fail(diag, DIAG_ARGUMENT_RANGE, NULL,
              "A group of %u items is over the limit of %zu that the device has for this kernel.",
              items, most);
    return diag_raise_as(diag, NULL, "groupSize");
}

static bool build(const OpenCl *state, const KernelSource *source, OpenClKernel *kernel, Diag *diag)
{
    cl_int result = CL_SUCCESS;
    const char *code = (const char *)source->image.bytes;
    size_t size_bytes = source->image.size_bytes;
    kernel->program =
        source->options.as_source
            ? opencl.clCreateProgramWithSource(state->context, 1, &code, &size_bytes, &result)
            : opencl.clCreateProgramWithIL(state->context, code, size_bytes, &result);
    if (!opencl_check(result, "read the kernel", diag))
        return false;
    if (!opencl_check(compile(state, kernel->program, &source->options), "compile the kernel",
                      diag))
        return add_build_log(state, kernel->program, diag);
    kernel->kernel = opencl.clCreateKernel(kernel->program, CODEGEN_ENTRY, &result);
    size_t most = 0;
    if (result == CL_SUCCESS)
        result = opencl.clGetKernelWorkGroupInfo(
            kernel->kernel, state->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    cl_uint units = 1;
    if (result == CL_SUCCESS)
        result = opencl.clGetDeviceInfo(state->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units,
                                        &units, NULL);
    kernel->frame_bytes = ir_frame_bytes(source->module);
    kernel->most_frames = (uint64_t)units * FRAMES_PER_UNIT;
    kernel->buffer_limit = source->options.buffer_limit;
    kernel->parameter_count = source->module->parameters.count;
    return opencl_check(result, "find the kernel", diag) && size_groups(source, most, kernel, diag);
}

static void unload(void *driver, void *loaded)
{
    (void)driver;
    OpenClKernel *kernel = loaded;
    if (kernel->kernel)
        opencl.clReleaseKernel(kernel->kernel);
    if (kernel->program)
        opencl.clReleaseProgram(kernel->program);
    free(kernel);
}

static void *load(void *driver, const KernelSource *source, Diag *diag)
{
    OpenClKernel *kernel = host_allocate_zeroed(1, sizeof *kernel, diag);
    if (!kernel)
        return NULL;
    SignalStack stack = signals_save();
    bool built = build(driver, source, kernel, diag);
    signals_restore(&stack);
    if (built)
        return kernel;
    unload(driver, kernel);
    return NULL;
}

const Backend opencl_backend = {
    .name = "OpenCL",
    .emit = emit,
    .dump_extension = "spv",
    .count = opencl_count_devices,
    .describe = opencl_describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
    .queue = &opencl_queue_ops,
};
