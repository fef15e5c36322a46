/* A loop that is known not to fault needs no undoing. Where the guard cannot tell, the loop's
 * checks can run first by themselves, which often costs less than saving what it overwrites. */
#ifndef CILGPU_RUNTIME_CPU_PRECHECK_H
#define CILGPU_RUNTIME_CPU_PRECHECK_H

#include "runtime/cpu/schedule.h"
#include "runtime/runtime.h"

typedef struct Launch Launch;

/* A program's. Zero is empty. */
typedef struct Precheck {
    RuntimeProgram *program; /* of the slice */
    bool is_settled;         /* that has been made, or there can be none */
    uint64_t saved_bytes;    /* by all launches so far */

    /* What an iteration took when last measured, in a whole launch of each kind. */
    double undoable_ns, prechecked_ns;
} Precheck;

/* The kernel that runs the checks of a launch that may fault, or NULL if the launch is to be
 * undoable. `is_needed` says that it cannot be. */
NativeKernel *precheck_choose(const Launch *launch, bool is_needed);

/* After such a launch has succeeded, and the device has its record. */
void precheck_learn(const Launch *launch, bool was_prechecked);

#endif
