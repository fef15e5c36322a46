#include "runtime/cpu/schedule.h"

#include "ir/os/clock.h"
#include "ir/os/processors.h"
#include "ir/support/sizes.h"
#include "runtime/support/thread_pool.h"

#include <stdatomic.h>
#include <string.h>

enum {
    VECTOR_ITERATIONS = 64, /* a whole number of vectors at any width */
    PIECES_PER_THREAD = 16,
    STRAIGHT_ITERATIONS = 1024, /* of a straight kernel, which cannot take long */
    ALONE_NS = 10000,           /* less work than this does not repay waking a thread */
    PIECE_NS = 250000, /* bounds the idle tail of a long loop, and the time to notice a fault */
    CALLER_PRIVATE_BYTES = 16384, /* the host's thread may have little stack */
};

typedef struct Loop {
    CodegenEntry *entry;
    const uint64_t *block;
    int64_t first;
    uint64_t count;
    int64_t launch_count;
    UndoLog *log; /* or NULL */
    IrFaultRecord *fault;
    atomic_bool faulted;
    Trial *trial;               /* or NULL */
    const NativeKernel *framed; /* the kernel, if it takes a frame */
} Loop;

static void call_with_frame(const Loop *loop, CodegenEntry *entry, int64_t first, int64_t count,
                            IrFaultRecord *fault)
{
    uint64_t block[IR_PARAMETER_LIMIT + 1];
    ThreadFrame *frame = thread_frames_take(loop->framed->frames);
    memcpy(block, loop->block, loop->framed->parameter_count * sizeof *block);
    block[loop->framed->parameter_count] = (uintptr_t)frame->memory.bytes;
    entry(first, count, fault, block, loop->launch_count);
    atomic_store(&frame->is_taken, false);
}

static bool run_with(Loop *loop, CodegenEntry *entry, uint64_t begin, uint64_t count)
{
    IrFaultRecord fault = {0};
    CodegenLogWriter *writer = loop->log ? undo_log_take_writer(loop->log) : NULL;
    IrFaultRecord *record = writer ? &writer->fault : &fault;
    int64_t first = loop->first + (int64_t)begin;
    if (loop->framed)
        call_with_frame(loop, entry, first, (int64_t)count, record);
    else
        entry(first, (int64_t)count, record, loop->block, loop->launch_count);
    if (writer) {
        fault = writer->fault;
        undo_log_give_back(writer);
    }
    if (fault.fault && !atomic_exchange(&loop->faulted, true))
        *loop->fault = fault;
    return !fault.fault;
}

static bool run_piece(void *state, uint64_t begin, uint64_t count)
{
    Loop *loop = state;
    uint64_t probed = 0;
    if (loop->trial) {
        Probe probe = autotuner_begin_probe(loop->trial, begin, count);
        if (!run_with(loop, probe.entry, begin, probe.count))
            return false;
        autotuner_end_probe(loop->trial, &probe);
        probed = probe.count;
    }
    return probed == count || run_with(loop, loop->entry, begin + probed, count - probed);
}

/* Whole vectors, unless that would leave cores without work. Quick iterations go in whole cache
 * lines of output too; slow ones in the least that fills the lanes, so that cores end together. */
static uint64_t least_piece(const NativeKernel *kernel, uint64_t count)
{
    if (kernel->phased || kernel->frame_bytes)
        return 1;
    bool is_quick = kernel->iteration_ns > 0 && kernel->iteration_ns * VECTOR_ITERATIONS < ALONE_NS;
    uint64_t lanes =
        size_max(kernel->lanes.count, kernel->candidate ? kernel->candidate->lanes.count : 1);
    return size_min(is_quick ? VECTOR_ITERATIONS : lanes,
                    size_power_below(size_divide_up(count, processors_count())));
}

static uint64_t choose_grain(const NativeKernel *kernel, uint64_t count)
{
    uint64_t grain = count / ((uint64_t)processors_count() * PIECES_PER_THREAD);
    if (kernel->iteration_ns == 0)
        grain = size_min(grain, KIB(64));
    else if (kernel->iteration_ns * (double)grain > PIECE_NS)
        grain = (uint64_t)(PIECE_NS / kernel->iteration_ns);
    return size_round_up(size_max(grain, 1), least_piece(kernel, count));
}

/* The last run says that the loop is short, but its cost may depend on its data: the pieces start
 * small, and stop when the time is up. Returns how many iterations they had. */
static uint64_t run_alone(NativeKernel *kernel, Loop *loop)
{
    uint64_t start_ns = clock_now_ns();
    uint64_t spent_ns = 0;
    uint64_t done = 0;
    uint64_t piece =
        size_round_up(size_divide_up(loop->count, 16), least_piece(kernel, loop->count));
    piece = kernel->is_straight ? size_max(piece, STRAIGHT_ITERATIONS) : piece;
    for (; done < loop->count && spent_ns < ALONE_NS; piece *= 4) {
        piece = size_min(piece, loop->count - done);
        if (!run_piece(loop, done, piece))
            return done;
        done += piece;
        spent_ns = clock_now_ns() - start_ns;
    }
    kernel->iteration_ns = (double)(spent_ns + 1) / (double)done;
    return done;
}

bool schedule_needs_deep_stack(const NativeKernel *kernel)
{
    return kernel->private_bytes > CALLER_PRIVATE_BYTES;
}

static bool run_on_workers(NativeKernel *kernel, Loop *loop, Diag *diag)
{
    Work work = {.task = run_piece,
                 .state = loop,
                 .count = loop->count,
                 .grain = kernel->in_order ? loop->count : choose_grain(kernel, loop->count),
                 .deep = schedule_needs_deep_stack(kernel)};
    Trial trial;
    if (autotuner_begin_trial(&kernel->autotuner, kernel->entry, work.count, work.grain,
                              kernel->iteration_ns, &trial))
        loop->trial = &trial;
    if (!thread_pool_run(&work))
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "cannot start a thread with a stack for the kernel's local arrays");
    if (loop->fault->fault)
        return true;
    kernel->iteration_ns = (double)(work.busy_ns + 1) / (double)loop->count;
    kernel->autotuner.busy_ns += work.busy_ns;
    if (loop->trial)
        kernel->entry = autotuner_end_trial(&kernel->autotuner, &trial);
    return true;
}

bool schedule_run(NativeKernel *kernel, const uint64_t *block, int64_t first, uint64_t count,
                  UndoLog *log, IrFaultRecord *fault, Diag *diag)
{
    *fault = (IrFaultRecord){0};
    /* A store that bypassed the cache could be seen before the record that protects it. */
    Loop loop = {kernel->entry, block, first, count, log ? 0 : (int64_t)count, log, fault, false};
    if (kernel->frame_bytes) {
        loop.framed = kernel;
        bool ran = thread_frames_provide(kernel->frames, kernel->in_order ? 1 : count,
                                         kernel->frame_bytes, diag) &&
                   run_on_workers(kernel, &loop, diag);
        thread_frames_trim(kernel->frames);
        return ran;
    }
    uint64_t alone = 0;
    if (!schedule_needs_deep_stack(kernel) && count == 1) {
        run_piece(&loop, 0, ++alone);
    } else if (!schedule_needs_deep_stack(kernel) && kernel->iteration_ns > 0 &&
               kernel->iteration_ns * (double)count < ALONE_NS) {
        alone = run_alone(kernel, &loop);
    }
    if (alone == count || fault->fault)
        return true;
    loop.first += (int64_t)alone;
    loop.count -= alone;
    return run_on_workers(kernel, &loop, diag);
}
