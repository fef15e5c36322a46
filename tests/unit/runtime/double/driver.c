#include "tests/unit/runtime/double/driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, ALLOCATION_LIMIT = 256, STREAM_LIMIT = 16, COMMAND_LIMIT = 64 };
enum { ARGUMENT_LIMIT = 32, ALIGNMENT = 256, GARBAGE = 0xab };

typedef struct Allocation {
    uint8_t *bytes;
    size_t size_bytes;
    bool pinned;
} Allocation;

/* A copy, a fill (no source) or a launch (no destination, and its function as the source). */
typedef struct Command {
    void *destination;
    const void *source;
    size_t size_bytes;
    uint64_t arguments[ARGUMENT_LIMIT];
} Command;

struct CUstream_st {
    bool exists;
    int count;
    Command commands[COMMAND_LIMIT];
};

CudaDouble cuda_double = {
    .capability = 90, .memory_bytes = (size_t)4 << 30U, .free_bytes = (size_t)4 << 30U};

static bool initialised;
static atomic_int retained;
static pthread_mutex_t context_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local int context_depth;
static _Thread_local bool push_failed; /* the latest one; what is left is still to be freed */
static Allocation allocations[ALLOCATION_LIMIT];
static struct CUstream_st streams[STREAM_LIMIT];

static bool require(bool condition, const char *rule)
{
    if (!condition && !cuda_double.violation)
        cuda_double.violation = rule;
    return condition;
}

static void require_context(void)
{
    require(context_depth > 0 && retained > 0, "a call needs a current context");
}

static bool is_failing(void)
{
    require(initialised, "cuInit comes first");
    return outage_strikes(&cuda_double.outage);
}

static CudaResult outcome(void)
{
    return is_failing() ? cuda_double.failure : CUDA_OK;
}

static CudaResult outcome_of_ending(void)
{
    if (!is_failing())
        return CUDA_OK;
    cuda_double.ending_failed = true;
    return cuda_double.failure;
}

static CudaResult end_object(void)
{
    require(push_failed || (context_depth > 0 && retained > 0), "freeing needs a current context");
    cuda_double.live_objects--;
    return outcome_of_ending();
}

static bool is_failing_in_context(void)
{
    require_context();
    return is_failing();
}

static Allocation *find_allocation(const void *address, size_t size_bytes, bool pinned)
{
    for (Allocation *each = allocations; each < allocations + ALLOCATION_LIMIT; each++) {
        size_t offset = (uintptr_t)address - (uintptr_t)each->bytes;
        if (each->bytes && each->pinned == pinned && offset < each->size_bytes &&
            size_bytes <= each->size_bytes - offset)
            return each;
    }
    require(false, "a range must lie in one live allocation of its kind");
    return NULL;
}

CudaResult double_initialise(unsigned flags)
{
    initialised = require(flags == 0, "cuInit takes no flags");
    return outcome();
}

CudaResult double_error_name(CudaResult result, const char **name)
{
    *name = !is_failing() && result == CUDA_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : NULL;
    return *name ? CUDA_OK : INVALID_VALUE;
}

CudaResult double_error_text(CudaResult result, const char **text)
{
    *text = !is_failing() && result == CUDA_OUT_OF_MEMORY ? "out of memory" : NULL;
    return *text ? CUDA_OK : INVALID_VALUE;
}

CudaResult double_device_count(int *count)
{
    *count = 1;
    return outcome();
}

CudaResult double_device(CudaDevice *device, int ordinal)
{
    require(ordinal == 0, "there is one device");
    *device = 0;
    return outcome();
}

CudaResult double_device_name(char *name, int size_bytes, CudaDevice device)
{
    (void)snprintf(name, (size_t)size_bytes, "Double %d", device);
    return outcome();
}

CudaResult double_device_memory(size_t *size_bytes, CudaDevice device)
{
    (void)device;
    *size_bytes = cuda_double.memory_bytes;
    return outcome();
}

CudaResult double_device_attribute(int *value, unsigned attribute, CudaDevice device)
{
    (void)device;
    const int values[] = {[CUDA_WARP_SIZE] = 32,
                          [CUDA_MULTIPROCESSORS] = 4,
                          [CUDA_HAS_WATCHDOG] = cuda_double.has_watchdog,
                          [CUDA_CAPABILITY_MAJOR] = cuda_double.capability / 10,
                          [CUDA_CAPABILITY_MINOR] = cuda_double.capability % 10};
    *value = values[attribute];
    return outcome();
}

CudaResult double_retain_context(CudaContext *context, CudaDevice device)
{
    (void)device;
    if (is_failing())
        return cuda_double.failure;
    retained++;
    cuda_double.live_objects++;
    *context = (CudaContext)&retained;
    return CUDA_OK;
}

CudaResult double_release_context(CudaDevice device)
{
    (void)device;
    require(retained-- > 0 && context_depth == 0, "a context is released once, and not current");
    cuda_double.live_objects--;
    return outcome_of_ending();
}

CudaResult double_push_context(CudaContext context)
{
    require(context == (CudaContext)&retained && retained > 0, "only a retained context is pushed");
    push_failed = is_failing();
    if (push_failed)
        return cuda_double.failure;
    pthread_mutex_lock(&context_lock);
    context_depth++;
    cuda_double.pushed_contexts++;
    return CUDA_OK;
}

CudaResult double_pop_context(CudaContext *context)
{
    require_context();
    context_depth--;
    cuda_double.pushed_contexts--;
    pthread_mutex_unlock(&context_lock);
    *context = (CudaContext)&retained;
    return outcome_of_ending();
}

CudaResult double_create_stream(CudaStream *stream, unsigned flags)
{
    require(flags == CUDA_NON_BLOCKING, "streams do not wait for the default stream");
    if (is_failing_in_context())
        return cuda_double.failure;
    for (*stream = streams; (*stream)->exists;)
        ++*stream;
    (*stream)->exists = true;
    cuda_double.live_objects++;
    return CUDA_OK;
}

CudaResult double_destroy_stream(CudaStream stream)
{
    require(stream->exists && !stream->count, "a stream is destroyed once, when idle");
    stream->exists = false;
    return end_object();
}

static void run_kernel(const uint64_t *arguments)
{
    if (cuda_double.kernel)
        cuda_double.kernel(arguments);
}

CudaResult double_synchronise(CudaStream stream)
{
    bool fails = is_failing_in_context();
    for (Command *each = stream->commands; !fails && each < stream->commands + stream->count;
         each++) {
        if (!each->destination)
            run_kernel(each->arguments);
        else if (each->source)
            memcpy(each->destination, each->source, each->size_bytes);
        else
            memset(each->destination, (int)each->arguments[0], each->size_bytes);
    }
    cuda_double.queued_commands -= stream->count;
    cuda_double.synchronisations++;
    stream->count = 0;
    return fails ? cuda_double.failure : CUDA_OK;
}

static CudaResult allocate(void **bytes, size_t size_bytes, bool pinned)
{
    if (is_failing_in_context())
        return cuda_double.failure;
    if (!require(size_bytes > 0, "an allocation is not empty"))
        return INVALID_VALUE;
    if ((!pinned && cuda_double.used_bytes + size_bytes > cuda_double.free_bytes) ||
        posix_memalign(bytes, ALIGNMENT, size_bytes) != 0)
        return CUDA_OUT_OF_MEMORY;
    Allocation *slot = allocations;
    while (slot->bytes)
        slot++;
    *slot = (Allocation){memset(*bytes, GARBAGE, size_bytes), size_bytes, pinned};
    cuda_double.used_bytes += pinned ? 0 : size_bytes;
    cuda_double.allocations++;
    cuda_double.live_objects++;
    return CUDA_OK;
}

static bool is_inside(const Allocation *allocation, const void *address)
{
    return (uintptr_t)address - (uintptr_t)allocation->bytes < allocation->size_bytes;
}

static CudaResult release(const void *bytes, bool pinned)
{
    Allocation *allocation = find_allocation(bytes, 1, pinned);
    if (!allocation || !require(allocation->bytes == bytes, "an allocation is freed by its start"))
        return INVALID_VALUE;
    for (CudaStream stream = streams; stream < streams + STREAM_LIMIT; stream++)
        for (Command *each = stream->commands; each < stream->commands + stream->count; each++)
            require(!is_inside(allocation, each->destination) &&
                        !is_inside(allocation, each->source),
                    "memory is not freed under a queued copy");
    cuda_double.used_bytes -= pinned ? 0 : allocation->size_bytes;
    free(allocation->bytes);
    *allocation = (Allocation){0};
    return end_object();
}

CudaResult double_allocate(CudaAddress *address, size_t size_bytes)
{
    void *bytes = NULL;
    CudaResult result = allocate(&bytes, size_bytes, false);
    *address = (uintptr_t)bytes;
    return result;
}

CudaResult double_release(CudaAddress address)
{
    return release((void *)address, false);
}

CudaResult double_allocate_pinned(void **bytes, size_t size_bytes, unsigned flags)
{
    (void)flags;
    return allocate(bytes, size_bytes, true);
}

CudaResult double_release_pinned(void *bytes)
{
    return release(bytes, true);
}

static CudaResult enqueue(CudaStream stream, Command command)
{
    if (is_failing_in_context())
        return cuda_double.failure;
    if (!require(stream && stream->exists && stream->count < COMMAND_LIMIT,
                 "commands go to a live stream, a few at a time"))
        return INVALID_VALUE;
    stream->commands[stream->count++] = command;
    cuda_double.queued_commands++;
    int busy = 0;
    for (int index = 0; index < STREAM_LIMIT; index++)
        busy += streams[index].count > 0;
    if (busy > cuda_double.most_busy_streams)
        cuda_double.most_busy_streams = busy;
    return CUDA_OK;
}

static CudaResult enqueue_copy(CudaStream stream, Command copy, bool to_host)
{
    cuda_double.copies++;
    if (!find_allocation(to_host ? copy.source : copy.destination, copy.size_bytes, false))
        return INVALID_VALUE;
    /* The driver takes other memory too, but then the copy does not overlap. */
    find_allocation(to_host ? copy.destination : copy.source, copy.size_bytes, true);
    return enqueue(stream, copy);
}

CudaResult double_upload(CudaAddress to, const void *from, size_t size_bytes, CudaStream stream)
{
    return enqueue_copy(stream, (Command){(void *)to, from, size_bytes}, false);
}

CudaResult double_download(void *to, CudaAddress from, size_t size_bytes, CudaStream stream)
{
    return enqueue_copy(stream, (Command){to, (void *)from, size_bytes}, true);
}

CudaResult double_copy_within(CudaAddress to, CudaAddress from, size_t size_bytes,
                              CudaStream stream)
{
    if (!find_allocation((void *)to, size_bytes, false) ||
        !find_allocation((void *)from, size_bytes, false))
        return INVALID_VALUE;
    return enqueue(stream, (Command){(void *)to, (void *)from, size_bytes});
}

CudaResult double_fill(CudaAddress to, unsigned char byte, size_t size_bytes, CudaStream stream)
{
    if (!find_allocation((void *)to, size_bytes, false))
        return INVALID_VALUE;
    return enqueue(stream, (Command){(void *)to, NULL, size_bytes, {byte}});
}

CudaResult double_load_module(CudaModule *module, const void *image, unsigned option_count,
                              unsigned *options, void **values)
{
    if (is_failing_in_context())
        return cuda_double.failure;
    const char *target = strstr(image, ".target ");
    if (!require(target && sscanf(target, ".target %15[a-z_0-9]", cuda_double.target) == 1,
                 "a module is PTX") ||
        !require(option_count == 2 && options[0] == CUDA_ERROR_LOG &&
                     options[1] == CUDA_ERROR_LOG_BYTES,
                 "a module is loaded with a log"))
        return INVALID_VALUE;
    if (cuda_double.load_result != CUDA_OK) {
        (void)snprintf(values[0], (uintptr_t)values[1], DOUBLE_LOG);
        return cuda_double.load_result;
    }
    *module = (CudaModule)strdup(image);
    cuda_double.live_objects++;
    return CUDA_OK;
}

CudaResult double_unload_module(CudaModule module)
{
    for (CudaStream stream = streams; stream < streams + STREAM_LIMIT; stream++)
        for (Command *each = stream->commands; each < stream->commands + stream->count; each++)
            require(each->destination || each->source != module,
                    "a module is not unloaded under a queued launch");
    free(module);
    return end_object();
}

CudaResult double_function(CudaFunction *function, CudaModule module, const char *name)
{
    require(strstr((const char *)module, name), "the function is in the module");
    *function = (CudaFunction)module;
    return is_failing_in_context() ? cuda_double.failure : CUDA_OK;
}

CudaResult double_best_block(int *blocks, int *threads, CudaFunction function,
                             size_t (*shared_for)(int), size_t shared_bytes, int limit)
{
    require(function && !shared_for && !shared_bytes, "kernels take no dynamic shared memory");
    *blocks = 1;
    *threads = limit;
    return is_failing_in_context() ? cuda_double.failure : CUDA_OK;
}

/* A thread takes a whole group of iterations, or one that is in none. */
static bool suits_grid(const char *ptx, const uint64_t *arguments, uint64_t blocks,
                       uint64_t threads)
{
    static const char note[] = "for each thread: ";
    static const char required[] = ".reqntid ";
    const char *size = strstr(ptx, required);
    if (size && strtoull(size + strlen(required), NULL, 10) != threads)
        return false;
    const char *found = strstr(ptx, note);
    int64_t width = found ? strtol(found + strlen(note), NULL, 10) : 1;
    int64_t first = (int64_t)arguments[0] & (width - 1), end = first + (int64_t)arguments[1];
    int64_t grouped = (end & -width) - ((first + width - 1) & -width);
    uint64_t busy = arguments[1] - (grouped > 0 ? grouped - (grouped / width) : 0);
    return (blocks - 1) * threads < busy && (busy <= blocks * threads || strstr(ptx, "stride"));
}

CudaResult double_launch(CudaFunction function, unsigned blocks_x, unsigned blocks_y,
                         unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                         unsigned threads_z, unsigned shared_bytes, CudaStream stream,
                         void **arguments, void **extra)
{
    Command launch = {.source = function};
    for (unsigned index = 0; index < cuda_double.argument_count; index++)
        memcpy(&launch.arguments[index], arguments[index], sizeof(uint64_t));
    require(function && !extra && !shared_bytes, "arguments are passed one way");
    require(blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1 &&
                blocks_x <= INT32_MAX && threads_x <= 1024 &&
                (threads_x % 32 == 0 || (function && strstr((const char *)function, ".reqntid"))),
            "a grid has one dimension, of whole warps or of groups");
    require(function && suits_grid((const char *)function, launch.arguments, blocks_x, threads_x),
            "the grid just covers the iterations");
    return enqueue(stream, launch);
}
