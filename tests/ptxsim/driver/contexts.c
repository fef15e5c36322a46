/* Primary contexts, each thread's stack of them, their flags and their limits. */
#include "tests/ptxsim/driver/driver.h"

#include <stdlib.h>

enum { PUSH_LIMIT = 64, STACK_ALIGNMENT = 16 };

static Context contexts[DEVICE_LIMIT];
static _Thread_local Context *pushed[PUSH_LIMIT];
static _Thread_local uint32_t pushed_count;
static _Thread_local Context *not_pushed; /* by the latest push, because of the outage */

Context *current_context(void)
{
    return pushed_count ? pushed[pushed_count - 1] : NULL;
}

Context *context_to_clean(void)
{
    return pushed_count ? current_context() : not_pushed;
}

Context *context_of_device(int device)
{
    return &contexts[device];
}

void ruin_context(Context *context, Result error)
{
    if (!context->error)
        context->error = error;
    for (Stream *stream = context->streams; stream; stream = stream->next)
        discard_commands(stream);
}

/* The driver keeps a stack for every thread that the card can hold. What a new context has is
 * taken to be outside the memory that the settings give. */
static uint64_t bytes_reserved_for(uint64_t stack_bytes)
{
    return (greater(stack_bytes, INITIAL_STACK_BYTES) - INITIAL_STACK_BYTES) *
           threads_per_multiprocessor() * ptxsim.multiprocessors;
}

uint64_t free_bytes_in(const Context *context)
{
    uint64_t usable_bytes = lesser(ptxsim.memory_bytes, ptxsim.free_bytes);
    uint64_t used_bytes = context->allocated_bytes + bytes_reserved_for(context->stack_bytes);
    return usable_bytes - lesser(used_bytes, usable_bytes);
}

static void publish(const Context *context)
{
    ptxsim.context_flags = context->flags;
    ptxsim.stack_bytes = context->stack_bytes;
    ptxsim.reserved_bytes = bytes_reserved_for(context->stack_bytes);
}

Result resize_stacks(Context *context, uint64_t stack_bytes)
{
    if (stack_bytes > STACK_LIMIT_BYTES)
        return refuse(ERROR_INVALID_VALUE, "a thread cannot have %lu bytes of local memory",
                      stack_bytes);
    stack_bytes = round_up(stack_bytes, STACK_ALIGNMENT);
    trace("resize each thread's stack to %lu bytes", stack_bytes);
    if (bytes_reserved_for(stack_bytes) >
        bytes_reserved_for(context->stack_bytes) + free_bytes_in(context))
        return ERROR_OUT_OF_MEMORY;
    context->stack_bytes = stack_bytes;
    publish(context);
    return SUCCESS;
}

/* Unless a flag says otherwise, the driver spins. */
void count_wait(const Context *context, bool blocks)
{
    uint32_t schedule = blocks ? SCHEDULE_BLOCKING_SYNC : context->flags & SCHEDULE_MASK;
    ptxsim.waits++;
    ptxsim.blocking_waits += schedule == SCHEDULE_BLOCKING_SYNC;
    ptxsim.spinning_waits += schedule != SCHEDULE_BLOCKING_SYNC && schedule != SCHEDULE_YIELD;
}

Result cuDevicePrimaryCtxRetain(Context **context, int device)
{
    BEGIN_CALL(NEEDS_DRIVER);
    if (check_device(device))
        return ERROR_INVALID_DEVICE;
    trace("retain the context");
    Context *primary = *context = &contexts[device];
    if (!primary->references++) {
        primary->default_stream = create_stream(primary, true);
        primary->stack_bytes = INITIAL_STACK_BYTES;
        publish(primary);
    }
    ptxsim.live_objects++;
    return SUCCESS;
}

/* What it held still counts among the live objects, since its owner has leaked it. */
static void destroy_context(Context *context)
{
    run_all(context);
    while (context->streams)
        destroy_stream(context->streams);
    for (Event *event = NULL; (event = context->events); free(event))
        context->events = event->next;
    for (Module *module = NULL; (module = context->modules); module_destroy(module))
        context->modules = module->next;
    allocation_destroy_all(context);
    *context = (Context){.flags = context->flags};
    publish(context);
}

Result cuDevicePrimaryCtxRelease_v2(int device)
{
    BEGIN_CALL(NEEDS_DRIVER | ENDS_SOMETHING);
    if (check_device(device))
        return ERROR_INVALID_DEVICE;
    Context *context = &contexts[device];
    if (!context->references)
        return refuse(ERROR_INVALID_CONTEXT, "the context is not retained");
    if (context == current_context())
        note_warning("a context is released while it is current");
    trace("release the context, leaving %lu references", context->references - 1);
    if (!--context->references)
        destroy_context(context);
    ptxsim.live_objects--;
    return call.result;
}

static Result set_flags(Context *context, unsigned flags)
{
    if (flags > CONTEXT_FLAGS_MASK || __builtin_popcount(flags & SCHEDULE_MASK) > 1)
        return refuse(ERROR_INVALID_VALUE, "the flags cannot be 0x%x", flags);
    context->flags = flags;
    publish(context);
    return SUCCESS;
}

Result cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
    BEGIN_CALL(NEEDS_DRIVER);
    return check_device(device) ? ERROR_INVALID_DEVICE : set_flags(&contexts[device], flags);
}

Result cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active)
{
    BEGIN_CALL(NEEDS_DRIVER);
    if (check_device(device))
        return ERROR_INVALID_DEVICE;
    *flags = contexts[device].flags;
    *is_active = contexts[device].references != 0;
    return SUCCESS;
}

static Result push(Context *context)
{
    if ((uintptr_t)context - (uintptr_t)contexts >= sizeof contexts || pushed_count == PUSH_LIMIT)
        return refuse(ERROR_INVALID_CONTEXT, "no such context, or too many pushes");
    if (!context->references)
        note_warning("a context is made current after its last release");
    pushed[pushed_count++] = context;
    ptxsim.pushed_contexts++;
    return SUCCESS;
}

static Context *pop(void)
{
    ptxsim.pushed_contexts--;
    return pushed[--pushed_count];
}

Result cuCtxPushCurrent_v2(Context *context)
{
    not_pushed = context;
    BEGIN_CALL(NEEDS_DRIVER);
    not_pushed = NULL;
    return push(context);
}

Result cuCtxPopCurrent_v2(Context **context)
{
    BEGIN_CALL(NEEDS_DRIVER | ENDS_SOMETHING);
    if (!pushed_count)
        return refuse(ERROR_INVALID_CONTEXT, "no context is current");
    Context *popped = pop();
    if (context)
        *context = popped;
    return call.result;
}

Result cuCtxSetCurrent(Context *context)
{
    BEGIN_CALL(NEEDS_DRIVER);
    if (pushed_count)
        pop();
    return context ? push(context) : SUCCESS;
}

Result cuCtxGetCurrent(Context **context)
{
    BEGIN_CALL(NEEDS_DRIVER);
    *context = call.context;
    return SUCCESS;
}

Result cuCtxGetFlags(unsigned *flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    *flags = call.context->flags;
    return SUCCESS;
}

Result cuCtxSetFlags(unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return set_flags(call.context, flags);
}

static Result check_limit(int limit)
{
    if (limit != LIMIT_STACK_SIZE)
        return refuse(ERROR_UNSUPPORTED_LIMIT, "limit %d is not simulated", limit);
    return SUCCESS;
}

Result cuCtxGetLimit(size_t *value, int limit)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    *value = call.context->stack_bytes;
    return check_limit(limit);
}

Result cuCtxSetLimit(int limit, size_t value)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (check_limit(limit))
        return ERROR_UNSUPPORTED_LIMIT;
    run_all(call.context);
    return call.context->error ? call.context->error : resize_stacks(call.context, value);
}

Result cuCtxSynchronize(void)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    trace("wait for the device");
    count_wait(call.context, false);
    run_all(call.context);
    return call.context->error;
}
