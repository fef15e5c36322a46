#include "runtime/cpu/thread_frames.h"

#include "ir/os/processors.h"
#include "ir/support/sizes.h"

#include <stdlib.h>

#define KEPT_BYTES MIB(24)

bool thread_frames_provide(ThreadFrames *frames, uint64_t iteration_count, size_t frame_bytes,
                           Diag *diag)
{
    if (!frames->items &&
        !(frames->items = host_allocate_zeroed(processors_count(), sizeof *frames->items, diag)))
        return false;
    frames->ready_count = (uint32_t)size_min(iteration_count, processors_count());
    for (uint32_t index = 0; index < frames->ready_count; index++)
        if (!scratch_reserve(&frames->items[index].memory, frame_bytes, 0, diag))
            return false;
    return true;
}

ThreadFrame *thread_frames_take(ThreadFrames *frames)
{
    /* A thread looks first where it was before, as its cache may still hold that frame. */
    static _Thread_local uint32_t last;
    for (uint32_t index = last % frames->ready_count;; index = (index + 1) % frames->ready_count)
        if (!atomic_exchange(&frames->items[index].is_taken, true))
            return &frames->items[last = index];
}

static void release_from(ThreadFrames *frames, size_t size_bytes)
{
    for (uint32_t index = 0; frames->items && index < processors_count(); index++)
        if (frames->items[index].memory.capacity_bytes >= size_bytes)
            scratch_release(&frames->items[index].memory);
}

void thread_frames_trim(ThreadFrames *frames)
{
    release_from(frames, KEPT_BYTES);
}

void thread_frames_release(ThreadFrames *frames)
{
    release_from(frames, 0);
    free(frames->items);
}
