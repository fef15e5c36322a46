/* A launch whose guard is evaluated and whose kernel is chosen, and the two ways to run one. */
#ifndef CILGPU_RUNTIME_LAUNCH_LAUNCH_H
#define CILGPU_RUNTIME_LAUNCH_LAUNCH_H

#include "runtime/kernel/program.h"

typedef struct Launch {
    RuntimeProgram *program;
    Call call;
    IrVerdict verdict; /* for the whole loop */
    unsigned layout;
    int64_t first;
    uint64_t count;
    RuntimeWatch *watch; /* or NULL */
    bool is_scanned;     /* the guard fails, but the indices that it doubts were found to be safe */
    uint64_t tiled_width; /* the iterations in a row, if a GPU runs it in tiles; else 0 */
} Launch;

/* Whether it might end early, so that host data must not change for good until it is done. */
static inline bool launch_may_stop(const Launch *launch)
{
    return !(launch->verdict.holds || launch->is_scanned) || launch->watch;
}

/* Makes launch->call describe `count` iterations, starting `skipped` after the first. */
static inline void launch_focus(Launch *launch, uint64_t skipped, uint64_t count)
{
    int64_t first = launch->first + (int64_t)skipped;
    launch->call.accesses = ir_guard_evaluate(launch->program->guard, launch->program->intervals,
                                              first, first + (int64_t)(count - 1))
                                .accesses;
}

/* Rounds a number of iterations down, so that it splits no group, but not to zero. Nor does it
 * split a tiled row, if it has one. */
static inline uint64_t launch_whole_groups(const Launch *launch, uint64_t count)
{
    if (launch->tiled_width && count >= launch->tiled_width)
        return count - (count % launch->tiled_width);
    uint64_t size = launch->program->group_size;
    if (!size)
        return count;
    return count < size ? size : count - (count % size);
}

/* Checks the resident buffers, and fills program->intervals. */
bool launch_read_arguments(RuntimeProgram *program, const RuntimeArgument *arguments, Diag *diag);

/* The same, and evaluates the guard for the launch's range. Sets its program, call and verdict. */
bool launch_judge(Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments, Diag *diag);

/* A loop over a few large chunks is such a launch. So few iterations without a loop of their own
 * are quick in any form. */
bool launch_has_few_iterations(const Launch *launch);

bool launch_in_place(const Launch *launch, Diag *diag);
bool launch_on_queue(Launch *launch, Diag *diag);

#endif
