/* A launch that another thread follows, and may cancel. */
#ifndef CILGPU_RUNTIME_LAUNCH_CANCELLATION_H
#define CILGPU_RUNTIME_LAUNCH_CANCELLATION_H

#include "runtime/launch/launch.h"

/* Runs `count` iterations, starting `skipped` after the first, and waits for them. */
typedef bool WatchPart(void *state, uint64_t skipped, uint64_t count, Diag *diag);

/* Runs the whole launch in parts, and consults its watch between them. */
bool watch_run(const Launch *launch, WatchPart *run_part, void *state, Diag *diag);

#endif
