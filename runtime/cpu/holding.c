#include "runtime/cpu/holding.h"

#include "ir/support/sizes.h"

enum {
    PART_NS = 1000000,
    VECTOR_ITERATIONS = 64, /* a whole number of vectors at any width */
};

bool holding_writes_rows(const Call *call)
{
    for (uint32_t index = 0; index < call->module->parameters.count; index++)
        if (call->arguments[index].rows.hold && call->arguments[index].written)
            return true;
    return false;
}

typedef struct Part {
    NativeKernel *kernel;
    const uint64_t *block;
    int64_t first;
    uint64_t count;
    UndoLog *log;
    IrFaultRecord *fault;
    Diag *diag;
    bool ran;
} Part;

static void run_part(void *state)
{
    Part *part = state;
    part->ran = schedule_run(part->kernel, part->block, part->first, part->count, part->log,
                             part->fault, part->diag);
}

static uint64_t choose_count(const Launch *launch, const NativeKernel *kernel)
{
    uint64_t each = VECTOR_ITERATIONS;
    if (kernel->iteration_ns > 0)
        each = size_max((uint64_t)(PART_NS / kernel->iteration_ns), 1);
    if (each > VECTOR_ITERATIONS)
        each -= each % VECTOR_ITERATIONS;
    return each * (kernel->in_order ? 1 : launch->program->device->info.compute_units);
}

bool holding_run(const Launch *launch, NativeKernel *kernel, int64_t first, uint64_t count,
                 UndoLog *log, IrFaultRecord *fault, Diag *diag)
{
    const RuntimeHold *hold = footprint_hold(&launch->call);
    Part part = {kernel, launch->program->block, first, count, log, fault, diag};
    if (!hold) {
        run_part(&part);
        return part.ran;
    }
    for (uint64_t done = 0; done < count; done += part.count) {
        part.first = first + (int64_t)done;
        part.count = size_min(choose_count(launch, kernel), count - done);
        if (!hold->run(run_part, &part))
            return diag_fail(diag, DIAG_HOST, NULL, "the collector cannot be held off");
        if (!part.ran || fault->fault)
            break;
    }
    return part.ran;
}
