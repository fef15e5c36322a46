/* What a device must decline of a strict module, because the delegate would have done otherwise. */
#ifndef CILGPU_RUNTIME_LAUNCH_STRICT_H
#define CILGPU_RUNTIME_LAUNCH_STRICT_H

#include "runtime/kernel/program.h"

/* Takes a program that is not derived, and sets its `shares_memory`. */
bool strict_admit(RuntimeProgram *program, Diag *diag);

/* The host's threads work far apart, so neighbours that update one element, as in `sums[keys[i]]
 * +=` with sorted keys, hardly ever collide there. In lanes they always would. */
bool strict_forbids_lanes(const RuntimeProgram *program);

/* Whether the latest launch's kernel tests what may be a flag for stopping it. In doubt, it does.
 */
bool strict_may_poll(const RuntimeDevice *device);

/* Before a launch that may have to be undone. */
bool strict_admit_undo(const RuntimeProgram *program, Diag *diag);

#endif
