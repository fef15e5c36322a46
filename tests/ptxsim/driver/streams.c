/* Creating streams, and waiting for them. */
#include "tests/ptxsim/driver/driver.h"

#include <stdlib.h>

enum { LAST_DEFAULT_HANDLE = 2 }; /* 0, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD */

Stream *create_stream(Context *context, bool is_blocking)
{
    static uint32_t count;
    Stream *stream = allocate_zeroed(1, sizeof *stream);
    *stream = (Stream){context, count++, is_blocking, .next = context->streams};
    return context->streams = stream;
}

/* It first finishes what other streams and events may still wait for. */
void destroy_stream(Stream *stream)
{
    Context *context = stream->context;
    run_until(mark_end_of(stream));
    Stream **link = &context->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    for (Event *event = context->events; event; event = event->next)
        if (event->mark.stream == stream)
            event->mark.stream = NULL;
    for (const Stream *other = context->streams; other; other = other->next)
        for (Command *command = other->first; command; command = command->next)
            if (command->awaited.stream == stream)
                command->awaited.stream = NULL;
    free(stream);
}

static Stream *look_up(const Context *context, const Stream *handle)
{
    if ((uintptr_t)handle <= LAST_DEFAULT_HANDLE)
        return context->default_stream;
    Stream *stream = context->streams;
    while (stream && stream != handle)
        stream = stream->next;
    return stream;
}

Stream *find_stream(const Context *context, Stream *handle)
{
    Stream *stream = look_up(context, handle);
    if (!stream)
        refuse(ERROR_INVALID_HANDLE, "no such stream in this context");
    return stream;
}

/* Each query lets one command finish. One that finds them all done counts as a wait. */
Result query(Context *context, Mark mark)
{
    ptxsim.queries++;
    const Command *first = mark.stream ? mark.stream->first : NULL;
    if (!first || first->time > mark.time) {
        ptxsim.waits++;
        return SUCCESS;
    }
    run_until((Mark){mark.stream, first->time});
    return context->error ? context->error : ERROR_NOT_READY;
}

Result cuStreamCreate(Stream **stream, unsigned flags)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (flags > STREAM_NON_BLOCKING)
        return refuse(ERROR_INVALID_VALUE, "unknown flags 0x%x", flags);
    if (!flags)
        note_warning("a stream waits for the default stream");
    *stream = create_stream(call.context, !flags);
    ptxsim.live_objects++;
    return SUCCESS;
}

Result cuStreamDestroy_v2(Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT | ENDS_SOMETHING);
    if (!(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    if (stream == call.context->default_stream)
        return refuse(ERROR_INVALID_HANDLE, "the default stream cannot be destroyed");
    if (stream->first)
        note_warning("a stream is destroyed with commands in it");
    destroy_stream(stream);
    ptxsim.live_objects--;
    return call.result;
}

/* A wait that the outage strikes loses the stream's commands. */
Result cuStreamSynchronize(Stream *stream)
{
    __attribute__((cleanup(end_call))) Call call = begin_call(__func__, NEEDS_CONTEXT);
    if (!call.context || !call.context->references)
        return call.result;
    if (!(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    trace("wait for stream %u", stream->number);
    count_wait(call.context, false);
    if (call.result) {
        discard_commands(stream);
        return call.result;
    }
    run_until(mark_end_of(stream));
    return call.context->error;
}

Result cuStreamQuery(Stream *stream)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!(stream = find_stream(call.context, stream)))
        return ERROR_INVALID_HANDLE;
    return query(call.context, mark_end_of(stream));
}

Result cuStreamGetCtx(Stream *stream, Context **context)
{
    BEGIN_CALL(NEEDS_DRIVER);
    for (int device = 0; device < DEVICE_LIMIT; device++)
        if (look_up(*context = context_of_device(device), stream))
            return SUCCESS;
    return refuse(ERROR_INVALID_HANDLE, "no such stream");
}
