/* What every call goes through: the lock, the checks of its context, and the test's outage. */
#include "tests/ptxsim/driver/driver.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

/* Kernels run under the lock, so it is held for long. Threads get it in the order that they came,
 * or one that launches without pause would starve the rest. */
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t advanced;
    uint64_t next_ticket, served_ticket;
} lock = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static const char *call_name;

static void take_lock(void)
{
    pthread_mutex_lock(&lock.mutex);
    uint64_t ticket = lock.next_ticket++;
    while (ticket != lock.served_ticket)
        pthread_cond_wait(&lock.advanced, &lock.mutex);
    pthread_mutex_unlock(&lock.mutex);
}

void end_call(const Call *call)
{
    (void)call;
    pthread_mutex_lock(&lock.mutex);
    lock.served_ticket++;
    pthread_cond_broadcast(&lock.advanced);
    pthread_mutex_unlock(&lock.mutex);
}

Result refuse(Result result, const char *format, ...)
{
    char cause[SIMULATOR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    complain("%s: %s", call_name, cause);
    return result;
}

static Result check_needs(const Context *context, unsigned needs)
{
    if ((needs & NEEDS_DRIVER) && !is_initialised)
        return refuse(ERROR_NOT_INITIALIZED, "cuInit must come first");
    if ((needs & NEEDS_CONTEXT) != NEEDS_CONTEXT)
        return SUCCESS;
    if (!context)
        return refuse(ERROR_INVALID_CONTEXT, "no context is current");
    if (!context->references)
        return refuse(ERROR_CONTEXT_IS_DESTROYED, "the context has been released");
    return SUCCESS;
}

Call begin_call(const char *name, unsigned needs)
{
    take_lock();
    call_name = name;
    bool ends = needs & ENDS_SOMETHING, is_in_context = (needs & NEEDS_CONTEXT) == NEEDS_CONTEXT;
    Call call = {ends ? context_to_clean() : current_context()};
    if ((call.result = check_needs(call.context, needs)))
        return call;
    if (outage_strikes(&ptxsim.outage)) {
        call.result = (Result)ptxsim.failure;
        ptxsim.ending_failed |= ends;
        if (is_in_context && ruins_context(call.result))
            ruin_context(call.context, call.result);
    }
    if (is_in_context && call.context->error)
        call.result = call.context->error;
    call.may_go_on = ends || !call.result;
    return call;
}
