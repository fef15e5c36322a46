#include "tests/unit/runtime/cuda_rules.h"

#include <stdlib.h>
#include <string.h>

enum { WARP_THREADS = 32, STREAM_COMMAND_LIMIT = 64 };

static const char *broken_by_launch; /* written under the simulator's lock */

static void require(bool holds, const char *rule)
{
    if (!holds && !broken_by_launch)
        broken_by_launch = rule;
}

/* A thread takes a whole group of iterations, or one that is in none. */
static bool just_covers_iterations(const SimulatorLaunch *launch)
{
    static const char note[] = "for each thread: ";
    const char *found = strstr(launch->ptx, note);
    int64_t width = found ? strtol(found + strlen(note), NULL, 10) : 1;
    int64_t count = *(const int64_t *)launch->arguments[1];
    int64_t first = *(const int64_t *)launch->arguments[0] & (width - 1), end = first + count;
    int64_t grouped = (end & -width) - ((first + width - 1) & -width);
    int64_t busy = count - (grouped > 0 ? grouped - (grouped / width) : 0);
    int64_t blocks = launch->grid[0], threads = launch->block[0];
    return (blocks - 1) * threads < busy &&
           (busy <= blocks * threads || strstr(launch->ptx, "stride"));
}

static void check_launch(const SimulatorLaunch *launch)
{
    require(!launch->dynamic_shared_bytes || launch->dynamic_shared_bytes > 48 << 10,
            "only a group that needs over 48 KiB takes dynamic shared memory");
    require(launch->grid[1] * launch->grid[2] * launch->block[1] * launch->block[2] == 1 &&
                (launch->block[0] % WARP_THREADS == 0 || strstr(launch->ptx, ".reqntid")),
            "a grid has one dimension, of whole warps or of groups");
    require(just_covers_iterations(launch), "the grid just covers the iterations");
}

void cuda_rules_watch(Simulator *simulator)
{
    simulator->races = true;
    simulator->observe_launch = check_launch;
}

const char *cuda_rules_breach(const Simulator *simulator)
{
    if (*simulator->complaint)
        return simulator->complaint;
    if (simulator->warning)
        return simulator->warning;
    if (simulator->most_queued_commands > STREAM_COMMAND_LIMIT)
        return "a stream gets a few commands at a time";
    if (simulator->live_objects)
        return "every object is freed";
    if (simulator->pushed_contexts)
        return "every context that is pushed is popped";
    return broken_by_launch;
}
