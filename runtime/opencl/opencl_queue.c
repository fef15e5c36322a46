/* The commands of an OpenCL device. */
#include "ir/os/signals.h"
#include "ir/support/sizes.h"
#include "runtime/opencl/opencl.h"

/* One command on its way into a chain. */
typedef struct Command {
    OpenClChain *chain;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event event;
} Command;

static Command begin_command(OpenCl *state, uint32_t queue_index, OpenClRole role)
{
    OpenClChain *chain = &state->chains[queue_index];
    return (Command){.chain = chain,
                     .queue = state->queues[role],
                     .wait_count = chain->last != NULL,
                     .waits = chain->last ? &chain->last : NULL};
}

/* The flush starts the command, and lets another queue wait for it. */
static bool end_command(Command *command, cl_int result, const char *action, Diag *diag)
{
    if (!opencl_check(result, action, diag))
        return false;
    if (command->chain->last)
        opencl.clReleaseEvent(command->chain->last);
    command->chain->last = command->event;
    return opencl_check(opencl.clFlush(command->queue), action, diag);
}

static bool await_chain(OpenCl *state, uint32_t queue_index, Diag *diag)
{
    OpenClChain *chain = &state->chains[queue_index];
    chain->sending_words = 0;
    if (!chain->last)
        return true;
    cl_int result = opencl.clWaitForEvents(1, &chain->last);
    opencl.clReleaseEvent(chain->last);
    chain->last = NULL;
    if (result != CL_SUCCESS) {
        chain->failure = result;
        chain->known_words = 0;
        for (int role = 0; role < ROLE_COUNT; role++)
            opencl.clFinish(state->queues[role]);
    }
    return opencl_check(result, "finish its work", diag);
}

static bool finish(void *driver, uint32_t queue_index, Diag *diag)
{
    OpenClChain *chain = &((OpenCl *)driver)->chains[queue_index];
    await_chain(driver, queue_index, diag);
    cl_int result = chain->failure;
    chain->failure = CL_SUCCESS;
    return opencl_check(result, "finish its work", diag);
}

/* Drivers pin the memory of a mapped buffer, and copy from it directly. The memory is the
 * caller's if the staging has any. */
static bool map_staging(void *driver, Staging *staging, Diag *diag)
{
    OpenCl *state = driver;
    cl_mem buffer = NULL;
    cl_mem_flags source = staging->bytes ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR;
    if (!opencl_create_buffer(state, CL_MEM_READ_WRITE | source, staging->size_bytes,
                              staging->bytes, &buffer, diag))
        return false;
    cl_int result = CL_SUCCESS;
    staging->handle = buffer;
    staging->bytes = opencl.clEnqueueMapBuffer(state->queues[ROLE_UPLOAD], buffer, CL_TRUE,
                                               CL_MAP_READ | CL_MAP_WRITE, 0, staging->size_bytes,
                                               0, NULL, NULL, &result);
    if (result != CL_SUCCESS)
        opencl.clReleaseMemObject(buffer);
    return opencl_check(result, "map its staging memory", diag);
}

static void unmap_staging(void *driver, Staging *staging)
{
    cl_command_queue queue = ((OpenCl *)driver)->queues[ROLE_UPLOAD];
    opencl.clEnqueueUnmapMemObject(queue, staging->handle, staging->bytes, 0, NULL, NULL);
    opencl.clFinish(queue);
    opencl.clReleaseMemObject(staging->handle);
}

static bool copy(void *driver, uint32_t queue_index, const DeviceCopy *request, Diag *diag)
{
    bool uploads = request->direction == TO_DEVICE;
    OpenClRole role = uploads ? ROLE_UPLOAD : ROLE_DOWNLOAD;
    Command command =
        begin_command(driver, queue_index, request->beside_kernels ? role : ROLE_COMPUTE);
    cl_mem buffer = request->place.memory.handle;
    size_t offset = (size_t)request->place.offset;
    cl_int result =
        uploads ? opencl.clEnqueueWriteBuffer(command.queue, buffer, CL_FALSE, offset,
                                              request->size_bytes, request->staged,
                                              command.wait_count, command.waits, &command.event)
                : opencl.clEnqueueReadBuffer(command.queue, buffer, CL_FALSE, offset,
                                             request->size_bytes, request->staged,
                                             command.wait_count, command.waits, &command.event);
    return end_command(&command, result, uploads ? "copy to the device" : "copy from the device",
                       diag);
}

static bool copy_within(void *driver, uint32_t queue_index, Binding to, Binding from,
                        size_t size_bytes, Diag *diag)
{
    Command command = begin_command(driver, queue_index, ROLE_COMPUTE);
    cl_int result = opencl.clEnqueueCopyBuffer(command.queue, from.memory.handle, to.memory.handle,
                                               (size_t)from.offset, (size_t)to.offset, size_bytes,
                                               command.wait_count, command.waits, &command.event);
    return end_command(&command, result, "copy within the device", diag);
}

static bool clear(void *driver, uint32_t queue_index, DeviceMemory memory, size_t size_bytes,
                  Diag *diag)
{
    static const uint8_t zeros[16];
    size_t pattern_bytes = size_bytes % sizeof zeros ? 1 : sizeof zeros;
    Command command = begin_command(driver, queue_index, ROLE_COMPUTE);
    cl_int result =
        opencl.clEnqueueFillBuffer(command.queue, memory.handle, zeros, pattern_bytes, 0,
                                   size_bytes, command.wait_count, command.waits, &command.event);
    return end_command(&command, result, "clear memory", diag);
}

static uint64_t block_word(const DeviceLaunch *request, uint32_t index)
{
    const OpenClKernel *kernel = request->kernel;
    if (index < kernel->parameter_count)
        return (uint64_t)request->bindings[index].offset;
    return index == kernel->parameter_count ? 0 : (request->frame_bytes / kernel->frame_bytes) - 1;
}

/* Scalars travel in a buffer because a device need take only 1 KiB of arguments. */
static bool write_block(OpenCl *state, uint32_t queue_index, const DeviceLaunch *request,
                        Diag *diag)
{
    const OpenClKernel *kernel = request->kernel;
    uint32_t count = kernel->parameter_count + (kernel->frame_bytes ? OPENCL_FRAME_PARAMETERS : 0);
    OpenClChain *chain = &state->chains[queue_index];
    bool changed = count > chain->known_words;
    for (uint32_t index = 0; !changed && index < count; index++)
        changed = chain->known[index] != block_word(request, index);
    if (!changed)
        return true;
    if (chain->sending_words + count > sizeof chain->words / sizeof *chain->words &&
        !await_chain(state, queue_index, diag))
        return false;
    uint64_t *words = &chain->words[chain->sending_words];
    for (uint32_t index = 0; index < count; index++)
        words[index] = block_word(request, index);
    chain->known = words;
    chain->sending_words += count;
    Command command = begin_command(state, queue_index, ROLE_COMPUTE);
    cl_int result =
        opencl.clEnqueueWriteBuffer(command.queue, chain->block, CL_FALSE, 0, count * sizeof *words,
                                    words, command.wait_count, command.waits, &command.event);
    chain->known_words = result == CL_SUCCESS ? count : 0;
    return end_command(&command, result, "pass the kernel's arguments", diag);
}

static bool set_arguments(const OpenClChain *chain, const DeviceLaunch *request, Diag *diag)
{
    const OpenClKernel *kernel = request->kernel;
    const void *leading[OPENCL_LEADING_ARGUMENTS] = {&request->first, &request->count,
                                                     &request->fault, (const void *)&chain->block};
    cl_int result = CL_SUCCESS;
    cl_uint position = 0;
    for (; result == CL_SUCCESS && position < OPENCL_LEADING_ARGUMENTS; position++)
        result =
            opencl.clSetKernelArg(kernel->kernel, position, sizeof(uint64_t), leading[position]);
    for (uint32_t index = 0; result == CL_SUCCESS && index < kernel->parameter_count; index++)
        if (request->bindings[index].memory.handle &&
            position < OPENCL_LEADING_ARGUMENTS + kernel->buffer_limit)
            result = opencl.clSetKernelArg(kernel->kernel, position++, sizeof(DeviceMemory),
                                           &request->bindings[index].memory);
    if (result == CL_SUCCESS && kernel->frame_bytes)
        result =
            opencl.clSetKernelArg(kernel->kernel, position, sizeof(DeviceMemory), &request->frames);
    return opencl_check(result, "pass the kernel's arguments", diag);
}

static bool enqueue_kernel(OpenCl *state, uint32_t queue_index, const DeviceLaunch *request,
                           Diag *diag)
{
    const OpenClKernel *kernel = request->kernel;
    if (!write_block(state, queue_index, request, diag) ||
        !set_arguments(&state->chains[queue_index], request, diag))
        return false;
    size_t items = size_round_up((uint64_t)request->count, kernel->group_size);
    Command command = begin_command(state, queue_index, ROLE_COMPUTE);
    cl_int result = opencl.clEnqueueNDRangeKernel(command.queue, kernel->kernel, 1, NULL, &items,
                                                  &kernel->group_size, command.wait_count,
                                                  command.waits, &command.event);
    return end_command(&command, result, "launch the kernel", diag);
}

/* Runs no more iterations at a time than there are frames. */
static bool enqueue_batches(OpenCl *state, uint32_t queue_index, const DeviceLaunch *request,
                            Diag *diag)
{
    const OpenClKernel *kernel = request->kernel;
    uint64_t count = (uint64_t)request->count;
    uint64_t size = kernel->frame_bytes ? request->frame_bytes / kernel->frame_bytes : count;
    size -= kernel->frame_bytes ? size % kernel->least_frames : 0;
    for (uint64_t done = 0; done < count; done += size) {
        DeviceLaunch batch = *request;
        batch.first += (int64_t)done;
        batch.count = (int64_t)size_min(size, count - done);
        if (!enqueue_kernel(state, queue_index, &batch, diag))
            return false;
    }
    return true;
}

static uint64_t frame_bytes(const void *loaded, uint64_t count, uint64_t budget_bytes)
{
    const OpenClKernel *kernel = loaded;
    if (!kernel->frame_bytes)
        return 0;
    uint64_t wanted = size_min(size_min((2 * count) - 1, kernel->most_frames),
                               budget_bytes / kernel->frame_bytes);
    return kernel->frame_bytes * size_power_below(size_max(wanted, (2 * kernel->least_frames) - 1));
}

static bool launch(void *driver, uint32_t queue_index, const DeviceLaunch *request, Diag *diag)
{
    OpenClKernel *kernel = request->kernel;
    if (kernel->has_run)
        return enqueue_batches(driver, queue_index, request, diag);
    /* Some runtimes finish compiling in the first launch. */
    SignalStack stack = signals_save();
    kernel->has_run = enqueue_batches(driver, queue_index, request, diag) &&
                      await_chain(driver, queue_index, diag);
    signals_restore(&stack);
    return kernel->has_run;
}

static bool wrap(void *driver, void *host, size_t size_bytes, bool written, DeviceMemory *memory,
                 Diag *diag)
{
    cl_mem buffer = NULL;
    cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    bool created = opencl_create_buffer(driver, flags, size_bytes, host, &buffer, diag);
    memory->handle = buffer;
    return created;
}

/* Only mapping obliges a driver to bring the host's bytes up to date. */
static bool publish(void *driver, uint32_t queue_index, Binding place, size_t size_bytes,
                    Diag *diag)
{
    cl_int result = CL_SUCCESS;
    Command map = begin_command(driver, queue_index, ROLE_COMPUTE);
    void *mapped = opencl.clEnqueueMapBuffer(map.queue, place.memory.handle, CL_FALSE, CL_MAP_READ,
                                             (size_t)place.offset, size_bytes, map.wait_count,
                                             map.waits, &map.event, &result);
    if (!end_command(&map, result, "map the results", diag))
        return false;
    Command unmap = begin_command(driver, queue_index, ROLE_COMPUTE);
    result = opencl.clEnqueueUnmapMemObject(unmap.queue, place.memory.handle, mapped,
                                            unmap.wait_count, unmap.waits, &unmap.event);
    return end_command(&unmap, result, "unmap the results", diag);
}

static void *compute_queue(void *driver)
{
    return ((OpenCl *)driver)->queues[ROLE_COMPUTE];
}

const QueueOps opencl_queue_ops = {
    .create_staging = map_staging,
    .destroy_staging = unmap_staging,
    .pin = map_staging,
    .unpin = unmap_staging,
    .copy = copy,
    .copy_within = copy_within,
    .clear = clear,
    .launch = launch,
    .finish = finish,
    .stream = compute_queue,
    .frame_bytes = frame_bytes,
    .wrap = wrap,
    .publish = publish,
};
