/* A device whose callers must not wait for the compiler. A launch that lacks a variant notes which,
 * and fails with host memory unchanged; another thread then compiles it. That thread never sees
 * the launch's arguments, whose memory may be gone by then. */
#ifndef CILGPU_RUNTIME_KERNEL_POSTPONED_H
#define CILGPU_RUNTIME_KERNEL_POSTPONED_H

#include "runtime/runtime.h"

/* Only the latest is kept. */
typedef struct Postponed {
    RuntimeProgram *program; /* NULL if there is none */
    unsigned layout;
    bool *may_fault; /* owned; NULL if the guard held */
    void *tuned;     /* if set, the native kernel that wants a candidate instead */
} Postponed;

void runtime_postpone_compiling(RuntimeDevice *device);
bool runtime_has_postponed(const RuntimeDevice *device);

/* Compiles what was postponed, if anything. */
bool runtime_catch_up(RuntimeDevice *device, Diag *diag);

/* Takes over `may_fault`. */
void postponed_replace(RuntimeDevice *device, Postponed postponed);

#endif
