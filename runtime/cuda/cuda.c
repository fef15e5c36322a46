/* NVIDIA GPUs. Work runs in the device's primary context, which other libraries in the process
 * share, and on streams that do not wait for theirs. The context is current only between enter and
 * leave, so any thread may call and finds its own context as it left it. */
#include "ir/analysis/waits.h"
#include "ir/os/clock.h"
#include "ir/support/sizes.h"
#include "runtime/backend.h"
#include "runtime/cuda/cuda_driver.h"
#include "runtime/cuda/cuda_pinning.h"
#include "runtime/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LEADING_ARGUMENTS = 3,
    MOST_ARGUMENTS = LEADING_ARGUMENTS + IR_PARAMETER_LIMIT + 1, /* the last is for frames */
    MOST_BLOCK_THREADS = 256,
    SPIN_NS = 1000 * 1000,    /* long beside the time that a sleeping thread takes to wake */
    MODEST_STACK_BYTES = 2048 /* twice what a context starts with */
};

typedef struct Cuda {
    CudaDevice device;
    CudaContext context;
    CudaStream streams[QUEUE_COUNT];
    CudaEvent event; /* to sleep on */
    CudaPinner pinner;
    uint32_t multiprocessors, warp_size;
    bool is_running; /* the first stream may be, with a kernel */
    bool stack_grew;
    size_t stack_bytes; /* the context's limit before that */
    uint64_t arguments[MOST_ARGUMENTS];
    void *argument_pointers[MOST_ARGUMENTS];
} Cuda;

typedef struct CudaKernel {
    CudaModule module;
    CudaFunction function;
    uint32_t parameter_count;
    uint32_t block_threads;
    uint32_t filling_blocks; /* as many as run at once */
    CodegenGrid grid;
    uint32_t group_size; /* 0 for a plain loop */
    uint32_t local_bytes, dynamic_shared_bytes;
    uint64_t frame_bytes;
} CudaKernel;

static uint32_t count_devices(Diag *absence)
{
    int count = 0;
    if (!cuda_driver_start(absence) ||
        !cuda_check(cuda.device_count(&count), "count its devices", absence))
        return 0;
    if (!count)
        diag_fail(absence, DIAG_NO_DEVICE, NULL, "the NVIDIA driver sees no device");
    return (uint32_t)count;
}

static bool find_device(uint32_t index, CudaDevice *device, Diag *diag)
{
    return cuda_check(cuda.device(device, (int)index), "find the device", diag);
}

static bool read_attribute(CudaDevice device, unsigned attribute, uint32_t *value, Diag *diag)
{
    return cuda_check(cuda.device_attribute((int *)value, attribute, device), "describe the device",
                      diag);
}

static bool read_shared_bytes(CudaDevice device, uint32_t *size_bytes, Diag *diag)
{
    uint32_t most_bytes = 0;
    bool has_read = read_attribute(device, CUDA_MOST_SHARED_BYTES, &most_bytes, diag);
    *size_bytes = (uint32_t)size_min(size_max(most_bytes, CODEGEN_STATIC_SHARED_BYTES) -
                                         IR_GROUP_RESERVED_BYTES,
                                     ir_cuda_group_limits.shared_bytes);
    return has_read;
}

static bool describe(uint32_t index, RuntimeDeviceInfo *info, Diag *diag)
{
    CudaDevice device = 0;
    info->has_double = true;
    info->group_items = ir_cuda_group_limits.items;
    return find_device(index, &device, diag) &&
           cuda_check(cuda.device_name(info->name, sizeof info->name - 1, device),
                      "name the device", diag) &&
           cuda_check(cuda.device_memory(&info->memory_bytes, device), "describe the device",
                      diag) &&
           read_shared_bytes(device, &info->shared_bytes, diag) &&
           read_attribute(device, CUDA_MULTIPROCESSORS, &info->compute_units, diag) &&
           read_attribute(device, CUDA_WARP_SIZE, &info->warp_size, diag);
}

static bool choose_target(CudaDevice device, uint32_t *sm, Diag *diag)
{
    uint32_t major = 0;
    uint32_t minor = 0;
    if (!read_attribute(device, CUDA_CAPABILITY_MAJOR, &major, diag) ||
        !read_attribute(device, CUDA_CAPABILITY_MINOR, &minor, diag))
        return false;
    *sm = codegen_nearest_sm((major * 10) + minor);
    return *sm || diag_fail(diag, DIAG_NO_DEVICE, NULL,
                            "the card has compute capability %u.%u, and 6.0 or later is needed",
                            major, minor);
}

/* The driver's own wait spins or sleeps as the context's flags say, and those are the host's to
 * set. So this spins while the wait is short, and then sleeps on an event. */
static CudaResult await_stream(const Cuda *state, CudaStream stream)
{
    uint64_t start_ns = clock_now_ns();
    CudaResult result = cuda.query(stream);
    while (result == CUDA_NOT_READY && clock_now_ns() - start_ns < SPIN_NS)
        result = cuda.query(stream);
    if (result == CUDA_OK)
        return result;
    if (result == CUDA_NOT_READY)
        result = cuda.record_event(state->event, stream);
    if (result == CUDA_OK)
        result = cuda.await_event(state->event);
    if (result != CUDA_OK)
        cuda.synchronise(stream); /* its work may still be using memory that is about to go */
    return result;
}

/* Comes before a call that would wait by spinning. A kernel's failure ruins the context, so the
 * next call reports it. */
static void await_kernels(Cuda *state)
{
    if (state->is_running)
        await_stream(state, state->streams[0]);
    state->is_running = false;
}

static bool enter(void *driver, Diag *diag)
{
    return cuda_check(cuda.push_context(((Cuda *)driver)->context), "enter its context", diag);
}

static void leave(void *driver)
{
    Cuda *state = driver;
    if (state->stack_grew) {
        await_kernels(state);
        cuda.set_limit(CUDA_STACK_BYTES, state->stack_bytes);
    }
    state->stack_grew = false;
    CudaContext popped = NULL;
    cuda.pop_context(&popped);
}

static void close_device(void *driver)
{
    Cuda *state = driver;
    if (state->context) {
        bool entered = cuda.push_context(state->context) == CUDA_OK;
        for (uint32_t queue_index = 0; queue_index < QUEUE_COUNT && state->streams[queue_index];
             queue_index++)
            cuda.destroy_stream(state->streams[queue_index]);
        if (state->event)
            cuda.destroy_event(state->event);
        if (entered)
            leave(state);
        cuda_pinner_release(&state->pinner);
        cuda.release_context(state->device);
    }
    free(state);
}

static bool start(Cuda *state, Diag *diag)
{
    CudaContext context = NULL;
    if (!cuda_check(cuda.retain_context(&context, state->device), "open the device", diag))
        return false;
    state->context = context;
    state->pinner = (CudaPinner){state->device, context};
    if (!enter(state, diag))
        return false;
    CudaEvent event = NULL;
    bool started = cuda_check(cuda.create_event(&event, CUDA_SLEEPING | CUDA_UNTIMED),
                              "create an event", diag);
    state->event = started ? event : NULL;
    for (uint32_t queue_index = 0; started && queue_index < QUEUE_COUNT; queue_index++) {
        CudaStream stream = NULL;
        started =
            cuda_check(cuda.create_stream(&stream, CUDA_NON_BLOCKING), "create a stream", diag);
        state->streams[queue_index] = started ? stream : NULL;
    }
    leave(state);
    return started;
}

static void *open_device(uint32_t index, DeviceTraits *traits, Diag *diag)
{
    Cuda *state = host_allocate_zeroed(1, sizeof *state, diag);
    if (!state)
        return NULL;
    for (size_t argument = 0; argument < MOST_ARGUMENTS; argument++)
        state->argument_pointers[argument] = &state->arguments[argument];
    traits->rewards_alignment = true;
    uint32_t has_watchdog = 0;
    if (find_device(index, &state->device, diag) &&
        read_attribute(state->device, CUDA_HAS_WATCHDOG, &has_watchdog, diag) &&
        choose_target(state->device, &traits->options.sm, diag) &&
        read_attribute(state->device, CUDA_MULTIPROCESSORS, &state->multiprocessors, diag) &&
        read_attribute(state->device, CUDA_WARP_SIZE, &state->warp_size, diag) &&
        start(state, diag)) {
        traits->has_watchdog = has_watchdog;
        traits->group_threads = codegen_ptx_threads(traits->options.sm);
        return state;
    }
    close_device(state);
    return NULL;
}

static bool check_allocation(CudaResult result, size_t size_bytes, const char *kind, Diag *diag)
{
    char action[DIAG_NAME_BYTES];
    (void)snprintf(action, sizeof action, "allocate %zu bytes of %s memory", size_bytes, kind);
    return cuda_check(result, action, diag);
}

static bool allocate(void *driver, size_t size_bytes, DeviceMemory *memory, Diag *diag)
{
    (void)driver;
    CudaAddress address = 0;
    if (!check_allocation(cuda.allocate(&address, size_bytes), size_bytes, "device", diag))
        return false;
    memory->address = address;
    return true;
}

static void release(void *driver, DeviceMemory memory)
{
    await_kernels(driver);
    cuda.release(memory.address);
}

static void unload(void *driver, void *kernel)
{
    await_kernels(driver);
    cuda.unload_module(((CudaKernel *)kernel)->module);
    free(kernel);
}

/* Iterations that may wait for each other get a block each on an old card, and so a warp each. */
static bool size_blocks(const KernelSource *source, CudaKernel *kernel, Diag *diag)
{
    bool waits = false;
    if (source->options.sm < CODEGEN_INDEPENDENT_LANES_SM && !kernel->group_size &&
        !ir_find_waits(source->module, source->options.distinct, &waits, diag))
        return false;
    int blocks = 0;
    int threads = 0;
    if (!cuda_check(cuda.best_block(&blocks, &threads, kernel->function, NULL,
                                    kernel->dynamic_shared_bytes, waits ? 1 : MOST_BLOCK_THREADS),
                    "size the kernel's blocks", diag))
        return false;
    kernel->filling_blocks = (uint32_t)size_max((uint64_t)blocks, 1);
    kernel->block_threads = (uint32_t)size_max((uint64_t)threads, 1);
    return true;
}

static bool opt_into_shared_memory(const CudaKernel *kernel, Diag *diag)
{
    return !kernel->dynamic_shared_bytes ||
           cuda_check(cuda.set_function_attribute(kernel->function, CUDA_DYNAMIC_SHARED_BYTES,
                                                  (int)kernel->dynamic_shared_bytes),
                      "give the kernel its shared memory", diag);
}

static void *load(void *driver, const KernelSource *source, Diag *diag)
{
    CudaKernel *kernel = host_allocate_zeroed(1, sizeof *kernel, diag);
    if (!kernel || !cuda_load_ptx(&kernel->module, (char *)source->image.bytes, diag)) {
        free(kernel);
        return NULL;
    }
    kernel->grid = codegen_ptx_grid(&source->image);
    kernel->parameter_count = source->module->parameters.count;
    kernel->group_size = ir_group_geometry(source->module).size;
    kernel->frame_bytes = codegen_ptx_frame_bytes(source->module);
    kernel->dynamic_shared_bytes = codegen_ptx_dynamic_shared_bytes(source->module);
    if (cuda_check(cuda.function(&kernel->function, kernel->module, CODEGEN_ENTRY),
                   "find the kernel", diag) &&
        cuda_check(cuda.function_attribute((int *)&kernel->local_bytes, CUDA_LOCAL_BYTES,
                                           kernel->function),
                   "describe the kernel", diag) &&
        opt_into_shared_memory(kernel, diag) && size_blocks(source, kernel, diag))
        return kernel;
    unload(driver, kernel);
    return NULL;
}

static bool create_staging(void *driver, Staging *staging, Diag *diag)
{
    (void)driver;
    if (!check_allocation(cuda.allocate_pinned(&staging->handle, staging->size_bytes, 0),
                          staging->size_bytes, "pinned host", diag))
        return false;
    staging->bytes = staging->handle;
    return true;
}

static void destroy_staging(void *driver, Staging *staging)
{
    (void)driver;
    cuda.release_pinned(staging->handle);
}

static bool pin(void *driver, Staging *pages, Diag *diag)
{
    pages->handle = cuda_pin(&((Cuda *)driver)->pinner, pages->bytes, pages->size_bytes, diag);
    return pages->handle != NULL;
}

static void unpin(void *driver, Staging *pages)
{
    (void)driver;
    cuda_unpin(pages->handle);
}

static CudaAddress address_of(Binding binding)
{
    return binding.memory.address + (uint64_t)binding.offset;
}

static bool copy(void *driver, uint32_t queue_index, const DeviceCopy *request, Diag *diag)
{
    CudaStream stream = ((Cuda *)driver)->streams[queue_index];
    CudaAddress address = address_of(request->place);
    if (request->direction == TO_DEVICE)
        return cuda_check(cuda.upload(address, request->staged, request->size_bytes, stream),
                          "copy to the device", diag);
    return cuda_check(cuda.download(request->staged, address, request->size_bytes, stream),
                      "copy from the device", diag);
}

static bool copy_within(void *driver, uint32_t queue_index, Binding to, Binding from,
                        size_t size_bytes, Diag *diag)
{
    CudaStream stream = ((Cuda *)driver)->streams[queue_index];
    return cuda_check(cuda.copy(address_of(to), address_of(from), size_bytes, stream),
                      "copy within the device", diag);
}

static bool clear(void *driver, uint32_t queue_index, DeviceMemory memory, size_t size_bytes,
                  Diag *diag)
{
    return cuda_check(
        cuda.fill(memory.address, 0, size_bytes, ((Cuda *)driver)->streams[queue_index]),
        "clear memory", diag);
}

/* A short loop gets smaller blocks, so that it reaches every multiprocessor. */
static uint32_t choose_block(const Cuda *state, const CudaKernel *kernel, uint64_t count)
{
    if (kernel->group_size)
        return kernel->group_size;
    uint64_t each = size_divide_up(count, state->multiprocessors);
    return (uint32_t)size_min(kernel->block_threads, size_round_up(each, state->warp_size));
}

/* Frames for the threads that run at once, or fewer, but for a whole group. */
static uint64_t frame_bytes(const void *loaded, uint64_t count, uint64_t budget_bytes)
{
    const CudaKernel *kernel = loaded;
    if (!kernel->frame_bytes)
        return 0;
    uint64_t set_bytes = CODEGEN_INTERLEAVED_FRAMES * kernel->frame_bytes;
    uint64_t running = size_min(count, (uint64_t)kernel->filling_blocks * kernel->block_threads);
    uint64_t sets =
        size_min(size_divide_up(running, CODEGEN_INTERLEAVED_FRAMES), budget_bytes / set_bytes);
    return set_bytes * size_max(sets, size_divide_up(size_max(kernel->group_size, 1),
                                                     CODEGEN_INTERLEAVED_FRAMES));
}

/* A kernel with very many live values spills them to local memory. The driver then raises the
 * context's limit, for all the threads that the card can hold, until `leave` lowers it again. */
static bool note_stack(Cuda *state, const CudaKernel *kernel, Diag *diag)
{
    if (kernel->local_bytes <= MODEST_STACK_BYTES || state->stack_grew)
        return true;
    if (!cuda_check(cuda.limit(&state->stack_bytes, CUDA_STACK_BYTES), "read its stack size", diag))
        return false;
    state->stack_grew = kernel->local_bytes > state->stack_bytes;
    return true;
}

/* Launches one grid, of no more than `most_threads`. */
static bool launch_grid(Cuda *state, uint32_t queue_index, const CudaKernel *kernel, int64_t first,
                        uint64_t count, uint64_t most_threads, Diag *diag)
{
    state->arguments[0] = (uint64_t)first;
    state->arguments[1] = count;
    uint64_t busy = codegen_grid_threads(kernel->grid, first, count);
    uint32_t threads = choose_block(state, kernel, size_min(busy, most_threads));
    uint64_t blocks = size_divide_up(busy, threads);
    if (kernel->grid.strides)
        blocks = size_min(size_min(blocks, kernel->filling_blocks), most_threads / threads);
    return cuda_check(cuda.launch(kernel->function, (uint32_t)blocks, 1, 1, threads, 1, 1,
                                  kernel->dynamic_shared_bytes, state->streams[queue_index],
                                  state->argument_pointers, NULL),
                      "launch the kernel", diag);
}

static bool launch(void *driver, uint32_t queue_index, const DeviceLaunch *request, Diag *diag)
{
    Cuda *state = driver;
    const CudaKernel *kernel = request->kernel;
    if (!note_stack(state, kernel, diag))
        return false;
    state->is_running |= queue_index == 0;
    state->arguments[2] = request->fault.address;
    for (uint32_t index = 0; index < kernel->parameter_count; index++)
        state->arguments[LEADING_ARGUMENTS + index] = address_of(request->bindings[index]);
    state->arguments[LEADING_ARGUMENTS + kernel->parameter_count] = request->frames.address;
    uint64_t count = (uint64_t)request->count;
    uint64_t most_threads =
        kernel->frame_bytes ? request->frame_bytes / kernel->frame_bytes : UINT64_MAX;
    /* A group cannot run a grid-stride loop, so groups run in batches that fit the frames. */
    uint64_t batch = kernel->group_size
                         ? size_min(count, most_threads - (most_threads % kernel->group_size))
                         : count;
    for (uint64_t done = 0; done < count; done += batch)
        if (!launch_grid(state, queue_index, kernel, request->first + (int64_t)done,
                         size_min(batch, count - done), most_threads, diag))
            return false;
    return true;
}

static bool finish(void *driver, uint32_t queue_index, Diag *diag)
{
    Cuda *state = driver;
    state->is_running &= queue_index != 0;
    return cuda_check(await_stream(state, state->streams[queue_index]), "finish its work", diag);
}

static void *first_stream(void *driver)
{
    return ((Cuda *)driver)->streams[0];
}

static const QueueOps queue_ops = {
    .create_staging = create_staging,
    .destroy_staging = destroy_staging,
    .pin = pin,
    .unpin = unpin,
    .copy = copy,
    .copy_within = copy_within,
    .clear = clear,
    .launch = launch,
    .finish = finish,
    .stream = first_stream,
    .frame_bytes = frame_bytes,
};

const Backend cuda_backend = {
    .name = "CUDA",
    .emit = codegen_ptx,
    .dump_extension = "ptx",
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
    .queue = &queue_ops,
};
