/* Memory for the large local arrays of the threads that run a kernel; see ir/lower/frames.h. */
#ifndef CILGPU_RUNTIME_CPU_THREAD_FRAMES_H
#define CILGPU_RUNTIME_CPU_THREAD_FRAMES_H

#include "runtime/support/scratch.h"

#include <stdatomic.h>

typedef struct ThreadFrame {
    Scratch memory;
    atomic_bool is_taken;
} ThreadFrame;

/* The frames of one device. Zero is empty. */
typedef struct ThreadFrames {
    ThreadFrame *items; /* one for each processor */
    uint32_t ready_count;
} ThreadFrames;

/* Readies a frame for each thread that may run some of `iteration_count` iterations. */
bool thread_frames_provide(ThreadFrames *frames, uint64_t iteration_count, size_t frame_bytes,
                           Diag *diag);

/* The frame belongs to the calling thread until that clears `is_taken`. */
ThreadFrame *thread_frames_take(ThreadFrames *frames);

/* After a launch: releases the frames that are too large to keep. */
void thread_frames_trim(ThreadFrames *frames);
void thread_frames_release(ThreadFrames *frames);

#endif
