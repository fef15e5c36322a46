/* What a kernel needs, how many of its blocks fit, and queueing its launch. */
#include "tests/ptxsim/driver/driver.h"

static uint32_t thread_limit_of(const Function *function)
{
    return function->thread_limit ? lesser(function->thread_limit, BLOCK_THREAD_LIMIT)
                                  : BLOCK_THREAD_LIMIT;
}

Result cuFuncGetAttribute(int *value, int attribute, Function *function)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (check_function(call.context, function))
        return ERROR_INVALID_HANDLE;
    const int64_t values[] = {[FUNCTION_THREAD_LIMIT] = thread_limit_of(function),
                              [FUNCTION_SHARED_BYTES] = function->shared_bytes,
                              [FUNCTION_CONSTANT_BYTES] = function->module->constant_bytes,
                              [FUNCTION_LOCAL_BYTES] = function->local_bytes,
                              -1, /* registers */
                              [FUNCTION_PTX_TARGET] = function->module->target,
                              [FUNCTION_BINARY_TARGET] = (int64_t)ptxsim.sm,
                              -1, /* the cache's mode */
                              [FUNCTION_DYNAMIC_SHARED_LIMIT] =
                                  function->dynamic_shared_limit_bytes};
    if ((unsigned)attribute >= COUNT_OF(values) || values[attribute] < 0)
        return refuse(ERROR_INVALID_VALUE, "attribute %d is not simulated", attribute);
    *value = (int)values[attribute];
    return SUCCESS;
}

Result cuFuncSetAttribute(Function *function, int attribute, int value)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (check_function(call.context, function))
        return ERROR_INVALID_HANDLE;
    if (attribute != FUNCTION_DYNAMIC_SHARED_LIMIT || value < 0 ||
        value + function->shared_bytes > block_shared_limit_bytes())
        return refuse(ERROR_INVALID_VALUE, "attribute %d cannot be %d", attribute, value);
    function->dynamic_shared_limit_bytes = value;
    return SUCCESS;
}

/* Registers are not counted. */
static int blocks_per_multiprocessor(const Function *function, int threads, size_t shared_bytes)
{
    uint64_t by_threads = threads_per_multiprocessor() / round_up(threads, WARP_LANES);
    uint64_t by_memory =
        SHARED_LIMIT_BYTES / (function->shared_bytes + shared_bytes + RESERVED_SHARED_BYTES);
    return (int)lesser(lesser(by_threads, by_memory), MULTIPROCESSOR_BLOCK_LIMIT);
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Function *function, int threads,
                                                   size_t shared_bytes)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (check_function(call.context, function))
        return ERROR_INVALID_HANDLE;
    if (threads <= 0)
        return refuse(ERROR_INVALID_VALUE, "a block of %d threads", threads);
    *blocks = blocks_per_multiprocessor(function, threads, shared_bytes);
    return SUCCESS;
}

Result cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, Function *function,
                                        size_t (*shared_bytes_for)(int), size_t shared_bytes,
                                        int thread_limit)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (check_function(call.context, function))
        return ERROR_INVALID_HANDLE;
    *threads = (int)lesser(thread_limit_of(function), thread_limit > 0 ? thread_limit : INT32_MAX);
    if (shared_bytes_for)
        shared_bytes = shared_bytes_for(*threads);
    *blocks =
        (int)ptxsim.multiprocessors * blocks_per_multiprocessor(function, *threads, shared_bytes);
    return SUCCESS;
}

static Result check_shape(const Launch *launch)
{
    const Function *function = launch->function;
    const uint32_t *grid = launch->grid, *block = launch->block;
    if (grid[0] - 1 >= INT32_MAX || grid[1] - 1 >= UINT16_MAX || grid[2] - 1 >= UINT16_MAX)
        return refuse(ERROR_INVALID_VALUE, "a grid of (%u,%u,%u)", grid[0], grid[1], grid[2]);
    if (block[0] - 1 >= BLOCK_THREAD_LIMIT || block[1] - 1 >= BLOCK_THREAD_LIMIT ||
        block[2] - 1 >= BLOCK_Z_LIMIT ||
        block[0] * block[1] * block[2] > thread_limit_of(function) ||
        (function->required_block[0] &&
         memcmp(function->required_block, block, sizeof function->required_block) != 0))
        return refuse(ERROR_INVALID_VALUE, "a block of (%u,%u,%u)", block[0], block[1], block[2]);
    if (launch->dynamic_shared_bytes > function->dynamic_shared_limit_bytes)
        return refuse(ERROR_INVALID_VALUE, "%u bytes of dynamic shared memory",
                      launch->dynamic_shared_bytes);
    return SUCCESS;
}

/* A card would not notice, but the assembler has relied on what .ptr declares. */
static Result check_pointers(const Function *function, void **arguments)
{
    for (uint32_t index = 0; index < function->parameters.count; index++) {
        Slot slot = function->parameters.items[index];
        uint64_t address = 0;
        if (!slot.pointee_alignment)
            continue;
        memcpy(&address, arguments[index], lesser(slot.size_bytes, sizeof address));
        if (address % slot.pointee_alignment)
            return refuse(ptxsim.go_on ? SUCCESS : ERROR_MISALIGNED_ADDRESS,
                          "argument %u of module %lu is 0x%lx, but declared aligned to %u", index,
                          function->module->number, address, slot.pointee_alignment);
    }
    return SUCCESS;
}

static uint8_t *copy_arguments(const Function *function, void **arguments)
{
    uint8_t *bytes = allocate_zeroed(function->parameter_bytes + sizeof(uint64_t), 1);
    for (uint32_t index = 0; index < function->parameters.count; index++) {
        Slot slot = function->parameters.items[index];
        memcpy(bytes + slot.offset, arguments[index], slot.size_bytes);
    }
    return bytes;
}

/* The stacks grow to the kernel's frame, and stay so. */
static Result queue_launch(Stream *stream, Launch launch, void **arguments)
{
    const Function *function = launch.function;
    Result result = check_shape(&launch);
    if (!result)
        result = check_pointers(function, arguments);
    if (!result && function->local_bytes > stream->context->stack_bytes)
        result = resize_stacks(stream->context, function->local_bytes);
    if (result)
        return result;
    trace("launch module %lu as %lu blocks of %u, %u shared bytes, in stream %u",
          function->module->number, (uint64_t)launch.grid[0] * launch.grid[1] * launch.grid[2],
          launch.block[0] * launch.block[1] * launch.block[2],
          function->shared_bytes + launch.dynamic_shared_bytes, stream->number);
    launch.parameters = copy_arguments(function, arguments);
    Command command = {COMMAND_LAUNCH, .launch = launch, .owned = launch.parameters};
    if (++ptxsim.launches == ptxsim.failing_launch)
        command.injected_failure = (Result)ptxsim.failure;
    return enqueue(stream, command);
}

Result cuLaunchKernel(Function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                      Stream *stream, void **arguments, void **extra)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!(stream = find_stream(call.context, stream)) || check_function(call.context, function))
        return ERROR_INVALID_HANDLE;
    if (extra || (function->parameters.count && !arguments))
        return refuse(ERROR_INVALID_VALUE, "only kernelParams is simulated");
    if (ptxsim.observe_launch)
        ptxsim.observe_launch(&(SimulatorLaunch){function->module->text,
                                                 {grid_x, grid_y, grid_z},
                                                 {block_x, block_y, block_z},
                                                 shared_bytes,
                                                 arguments});
    return queue_launch(
        stream,
        (Launch){function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
        arguments);
}
