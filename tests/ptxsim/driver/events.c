/* An event stands for all that a stream held when it was recorded. */
#include "tests/ptxsim/driver/driver.h"

#include <stdlib.h>

/* It complains and returns NULL if there is no such event. */
static Event **find_link(Context *context, const Event *event)
{
    for (Event **link = &context->events; *link; link = &(*link)->next)
        if (*link == event)
            return link;
    refuse(ERROR_INVALID_HANDLE, "no such event in this context");
    return NULL;
}

Result cuEventCreate(Event **event, unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (flags > (EVENT_BLOCKING_SYNC | EVENT_DISABLE_TIMING))
        return refuse(ERROR_INVALID_VALUE, "the flags 0x%x are not simulated", flags);
    *event = allocate_zeroed(1, sizeof **event);
    **event = (Event){.flags = flags, .next = call.context->events};
    call.context->events = *event;
    ptxsim.live_objects++;
    return SUCCESS;
}

Result cuEventDestroy_v2(Event *event)
{
    BEGIN_CALL(NEEDS_CONTEXT | ENDS_SOMETHING);
    Event **link = find_link(call.context, event);
    if (!link)
        return ERROR_INVALID_HANDLE;
    *link = event->next;
    free(event);
    ptxsim.live_objects--;
    return call.result;
}

Result cuEventRecord(Event *event, Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!find_link(call.context, event) || !(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    event->mark = mark_end_of(stream);
    return SUCCESS;
}

Result cuEventSynchronize(Event *event)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!find_link(call.context, event))
        return ERROR_INVALID_HANDLE;
    trace("wait for an event");
    count_wait(call.context, event->flags & EVENT_BLOCKING_SYNC);
    run_until(event->mark);
    return call.context->error;
}

Result cuEventQuery(Event *event)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return find_link(call.context, event) ? query(call.context, event->mark) : ERROR_INVALID_HANDLE;
}

Result cuStreamWaitEvent(Stream *stream, Event *event, unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!find_link(call.context, event) || !(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    if (flags)
        return refuse(ERROR_INVALID_VALUE, "the flags 0x%x are not simulated", flags);
    return enqueue(stream, (Command){COMMAND_WAIT, .awaited = event->mark});
}
