#include "runtime/launch/cancellation.h"

#include "ir/os/clock.h"
#include "ir/support/sizes.h"

enum {
    SHORT_PART_NS = 10000000, /* parts grow until they take this long */
    CORE_ITERATIONS = 64,
    UNIT_ITERATIONS = 2048, /* what fills one compute unit of a GPU */
};

bool watch_run(const Launch *launch, WatchPart *run_part, void *state, Diag *diag)
{
    const RuntimeDevice *device = launch->program->device;
    uint64_t least = (uint64_t)device->info.compute_units *
                     (device->backend->queue ? UNIT_ITERATIONS : CORE_ITERATIONS);
    uint64_t part = least;
    for (uint64_t done = 0; done < launch->count;) {
        if (launch->watch->cancelled)
            return diag_fail(diag, DIAG_CANCELLED, NULL, "the loop was cancelled");
        uint64_t count = size_min(launch_whole_groups(launch, part), launch->count - done);
        uint64_t start_ns = clock_now_ns();
        if (!run_part(state, done, count, diag))
            return false;
        uint64_t spent_ns = clock_now_ns() - start_ns;
        if (spent_ns < SHORT_PART_NS && part < launch->count)
            part *= 2;
        else if (spent_ns > (uint64_t)4 * SHORT_PART_NS && part > least)
            part /= 2;
        done += count;
        launch->watch->done = (int64_t)done;
    }
    return true;
}
