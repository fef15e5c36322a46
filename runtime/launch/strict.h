/* What a device must decline of a strict module, because the delegate would have done otherwise. */
#ifndef CILGPU_RUNTIME_LAUNCH_STRICT_H
#define CILGPU_RUNTIME_LAUNCH_STRICT_H

#include "runtime/kernel/program.h"

/* For a program that is not derived. Sets its `shares_memory`. */
bool strict_admit(RuntimeProgram *program, Diag *diag);

/* Before a launch that may have to be undone. */
bool strict_admit_undo(const RuntimeProgram *program, Diag *diag);

#endif
