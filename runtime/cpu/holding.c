#include "runtime/cpu/holding.h"

#include "ir/support/sizes.h"

enum {
    PART_NS = 1000000,
    /* What an inner loop costs may be far more than in the last call, so its parts start short. */
    GROWTH = 16,
    FIRST_PART_NS = PART_NS / GROWTH / GROWTH,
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

static uint64_t choose_count(const Launch *launch, const NativeKernel *kernel, double part_ns)
{
    uint64_t each = 1;
    if (kernel->iteration_ns > 0)
        each = size_max((uint64_t)(part_ns / kernel->iteration_ns), kernel->lanes.count);
    if (each > VECTOR_ITERATIONS)
        each -= each % VECTOR_ITERATIONS;
    return size_max(each, 1) * (kernel->in_order ? 1 : launch->program->device->info.compute_units);
}

bool holding_run(const Launch *launch, NativeKernel *kernel, int64_t first, uint64_t count,
                 UndoLog *log, IrFaultRecord *fault, Diag *diag)
{
    RuntimeHold *hold = footprint_hold(&launch->call);
    const RuntimeProgram *program = launch->program;
    Part part = {kernel, program->block, first, count, log, fault, diag};
    if (!hold) {
        run_part(&part);
        return part.ran;
    }
    /* The workers might be busy with a loop that waits for a thread which the collector has
     * stopped. */
    if (schedule_needs_deep_stack(kernel))
        return diag_fail(diag, DIAG_HOST, NULL, "the collector cannot wait for a worker");
    uint64_t part_ns = program_has_loop_or_helpers(program) ? FIRST_PART_NS : PART_NS;
    for (uint64_t done = 0; done < count; done += part.count) {
        part.first = first + (int64_t)done;
        part.count = size_min(choose_count(launch, kernel, (double)part_ns), count - done);
        if (!hold->run(run_part, &part))
            return diag_fail(diag, DIAG_HOST, NULL, "the collector cannot be held off");
        hold->left_changes |= part.ran;
        if (!part.ran || fault->fault)
            break;
        part_ns = size_min(GROWTH * part_ns, PART_NS);
    }
    return part.ran;
}
