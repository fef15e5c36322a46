/* A stream's commands wait until something must have them done, and only that stream's order is
 * kept. So a program that reads a result too early sees that it is not there. */
#include "tests/ptxsim/driver/driver.h"

#include <stdlib.h>

static uint64_t now;

Mark mark_end_of(Stream *stream)
{
    return (Mark){stream, now};
}

static void use(const Stream *stream, const Command *command, Allocation *allocation, Range range,
                AccessKind kind)
{
    Use record = {range, kind, command->kind == COMMAND_LAUNCH, stream, ++now};
    if (range.end)
        record_use(allocation, record, command->time);
}

static void use_place(const Stream *stream, const Command *command, Place place, AccessKind kind)
{
    if (!place.allocation)
        return;
    uint64_t offset = place.bytes - place.allocation->bytes;
    use(stream, command, place.allocation, (Range){offset, offset + command->size_bytes}, kind);
}

static void add_work(const Launch *launch)
{
    SimulatorWork *work = &ptxsim.work;
    uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    work->most_threads = greater(work->most_threads,
                                 blocks * launch->block[0] * launch->block[1] * launch->block[2]);
    work->blocks += blocks;
    work->sectors += launch->sectors;
    work->global_bytes += launch->global_bytes;
    work->global_atomics += launch->global_atomics;
    ptxsim.instructions += launch->instructions;
}

static void launch_kernel(const Stream *stream, Command *command)
{
    Launch *launch = &command->launch;
    Result result = command->injected_failure ? command->injected_failure : run_launch(launch);
    if (result)
        ruin_context(stream->context, result);
    add_work(launch);
    for (Allocation *each = launch->touched; each; each = each->next_touched)
        for (AccessKind kind = 0; kind < ACCESS_KINDS; kind++)
            use(stream, command, each, each->touched[kind], kind);
    trace("  ran module %lu: %lu instructions, %lu%% of lanes busy, %lu global bytes in %lu "
          "sectors, %lu global atomics, %lu local accesses, %lu barriers",
          launch->function->module->number, launch->instructions,
          100 * launch->instructions / greater(launch->steps * WARP_LANES, 1), launch->global_bytes,
          launch->sectors, launch->global_atomics, launch->local_accesses, launch->barriers);
}

static void perform(Stream *stream, Command *command)
{
    switch (command->kind) {
    case COMMAND_WAIT:
        run_until(command->awaited);
        stream->awaited_time = ++now;
        return;
    case COMMAND_LAUNCH:
        launch_kernel(stream, command);
        return;
    case COMMAND_COPY:
        memmove(command->to.bytes, command->from.bytes, command->size_bytes);
        break;
    case COMMAND_FILL:
        memset(command->to.bytes, command->fill, command->size_bytes);
        break;
    }
    use_place(stream, command, command->from, ACCESS_READ);
    use_place(stream, command, command->to, ACCESS_WRITE);
}

static Command *dequeue(Stream *stream)
{
    Command *command = stream->first;
    stream->first = command->next;
    stream->command_count--;
    ptxsim.queued_commands--;
    return command;
}

static void destroy_command(Command *command)
{
    free(command->owned);
    free(command);
}

void discard_commands(Stream *stream)
{
    while (stream->first)
        destroy_command(dequeue(stream));
}

void run_until(Mark mark)
{
    while (mark.stream && mark.stream->first && mark.stream->first->time <= mark.time) {
        Command *command = dequeue(mark.stream);
        perform(mark.stream, command);
        destroy_command(command);
    }
}

void run_all(const Context *context)
{
    for (Stream *stream = context->streams; stream; stream = stream->next)
        run_until(mark_end_of(stream));
}

void wait_to_free(const Context *context, const void *object, const char *warning)
{
    for (const Stream *stream = context->streams; stream; stream = stream->next)
        for (const Command *each = stream->first; each; each = each->next)
            if (each->to.allocation == object || each->from.allocation == object ||
                (each->kind == COMMAND_LAUNCH && each->launch.function->module == object))
                note_warning(warning);
    run_all(context);
}

static void count_queued(const Stream *stream)
{
    int busy_streams = 0;
    for (const Stream *each = stream->context->streams; each; each = each->next)
        busy_streams += each->first != NULL;
    ptxsim.queued_commands++;
    ptxsim.most_busy_streams = (int)greater(ptxsim.most_busy_streams, busy_streams);
    ptxsim.most_queued_commands = (int)greater(ptxsim.most_queued_commands, stream->command_count);
}

Result enqueue(Stream *stream, Command command)
{
    const Context *context = stream->context;
    if (stream == context->default_stream)
        note_warning("a command goes to the default stream");
    for (Stream *other = context->streams; other && stream->is_blocking; other = other->next)
        if (other->is_blocking &&
            (other == context->default_stream) != (stream == context->default_stream))
            run_until(mark_end_of(other));
    if (context->error) {
        free(command.owned);
        return context->error;
    }
    Command *queued = allocate_zeroed(1, sizeof *queued);
    *queued = command;
    queued->time = ++now;
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    stream->command_count++;
    count_queued(stream);
    if (ptxsim.early)
        run_until(mark_end_of(stream));
    return SUCCESS;
}
