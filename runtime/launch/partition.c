/* What a launch would do, from its guard alone. Parts of a loop that shows no race can run on
 * different devices, unless what one copies back might cover what another has written. */
#include "runtime/keep/kept_launch.h"
#include "runtime/kernel/group_variants.h"
#include "runtime/kernel/sized_variants.h"
#include "runtime/launch/checkpoint.h"
#include "runtime/launch/launch.h"
#include "runtime/races/races.h"

#include <stdlib.h>

typedef struct Written {
    uintptr_t begin, end;
    uint32_t part;
} Written;

static bool any_overlap(const Written *ranges, size_t count)
{
    for (const Written *later = ranges; later < ranges + count; later++)
        for (const Written *earlier = ranges; earlier->part < later->part; earlier++)
            if (earlier->begin < later->end && later->begin < earlier->end)
                return true;
    return false;
}

/* `ranges` has room for each parameter of each part. */
static bool parts_are_disjoint(RuntimeProgram *program, const RuntimeArgument *arguments,
                               const RuntimeDryRun *dry_run, Written *ranges)
{
    size_t count = 0;
    for (uint32_t part = 0; part < dry_run->part_count; part++) {
        if (dry_run->bounds[part] == dry_run->bounds[part + 1])
            continue;
        IrVerdict verdict = ir_guard_evaluate(program->guard, program->intervals,
                                              dry_run->bounds[part], dry_run->bounds[part + 1] - 1);
        for (uint32_t index = 0; index < program->module->parameters.count; index++) {
            IrByteRange range = verdict.accesses[index].written;
            uintptr_t host = (uintptr_t)arguments[index].storage.address;
            if (range_is_empty(range))
                continue;
            if (program->module->parameters.items[index].kind != IR_PARAMETER_BUFFER)
                return false;
            ranges[count++] = (Written){host + range.begin, host + range.end, part};
        }
    }
    return !any_overlap(ranges, count);
}

static bool judge_waits(RuntimeProgram *program, const RuntimeArgument *arguments,
                        RuntimeDryRun *dry_run, Diag *diag)
{
    const RuntimeDevice *device = program->device;
    if (!launch_read_arguments(program, arguments, diag))
        return false;
    IrVerdict verdict = ir_guard_evaluate(program->guard, program->intervals, dry_run->bounds[0],
                                          dry_run->bounds[1] - 1);
    dry_run->groups_may_wait = verdict.holds && device->backend->queue &&
                               device->traits.group_threads == IR_THREADS_MAY_LEAVE;
    return true;
}

bool runtime_dry_run(RuntimeProgram *program, const RuntimeArgument *arguments,
                     RuntimeDryRun *dry_run, Diag *diag)
{
    dry_run->keeper = kept_find_keeper(program->module, arguments);
    if (program->is_grouped) {
        program = group_variants_select(program, arguments, diag);
        return program &&
               (!dry_run->groups_may_wait || judge_waits(program, arguments, dry_run, diag));
    }
    if (!dry_run->part_count)
        return true;
    int64_t first = dry_run->bounds[0], count = dry_run->bounds[dry_run->part_count] - first;
    if (program->variable_slot_count &&
        !(program = sized_variants_select(program, arguments, first, count, diag)))
        return false;
    uint32_t parameter_count = program->module->parameters.count;
    if (!launch_read_arguments(program, arguments, diag))
        return false;
    IrVerdict verdict = ir_guard_evaluate(program->guard, program->intervals, dry_run->bounds[0],
                                          dry_run->bounds[dry_run->part_count] - 1);
    for (uint32_t index = 0; index < parameter_count; index++)
        dry_run->written_count += !range_is_empty(verdict.accesses[index].written);
    dry_run->is_partial &= runtime_find_retried(program->module, &verdict) != NULL;
    if (!verdict.holds)
        return true;
    Launch launch = {.program = program,
                     .call = {program->module, arguments, verdict.accesses, program->first_spilled},
                     .verdict = verdict,
                     .first = dry_run->bounds[0],
                     .count =
                         (uint64_t)(dry_run->bounds[dry_run->part_count] - dry_run->bounds[0])};
    bool distinct = false;
    Remedy *remedy = NULL;
    if (!footprint_is_distinct(&program->device->footprint, &launch.call, &distinct, diag))
        return false;
    launch.layout = distinct ? LAYOUT_DISTINCT : 0;
    if (!races_choose(&launch, &remedy, diag))
        return false;
    if (remedy)
        return true;
    Written *ranges = host_allocate_zeroed((size_t)(parameter_count + 1) * dry_run->part_count,
                                           sizeof *ranges, diag);
    if (!ranges)
        return false;
    dry_run->is_divisible = parts_are_disjoint(program, arguments, dry_run, ranges);
    free(ranges);
    return true;
}
