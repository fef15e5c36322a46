#include "runtime/launch/launch.h"

#include "ir/simd/simd.h"
#include "runtime/gpu/paging.h"
#include "runtime/keep/kept_launch.h"
#include "runtime/kernel/group_variants.h"
#include "runtime/kernel/regular_variants.h"
#include "runtime/kernel/sized_variants.h"
#include "runtime/launch/alignment.h"
#include "runtime/launch/index_scan.h"
#include "runtime/nests/nests.h"
#include "runtime/races/races.h"
#include "runtime/report.h"

static IrInterval interval_of(IrParameterKind kind, const RuntimeArgument *argument)
{
    if (kind == IR_PARAMETER_SCALAR || kind == IR_PARAMETER_TABLE)
        return (IrInterval){argument->low, argument->high};
    if (kind == IR_PARAMETER_ROWS && argument->rows.are_fields)
        return (IrInterval){0, (int64_t)argument->rows.count};
    if (kind != IR_PARAMETER_BUFFER)
        return (IrInterval){INT64_MIN, INT64_MAX};
    return (IrInterval){0, (int64_t)(argument->resident ? argument->resident->size_bytes
                                                        : argument->storage.size_bytes)};
}

static bool check_resident(const RuntimeProgram *program, uint32_t parameter,
                           const RuntimeBuffer *buffer, Diag *diag)
{
    const RuntimeDevice *device = program->device;
    const char *name = program->module->parameters.items[parameter].name;
    if (buffer->device != device)
        return diag_fail(diag, DIAG_ARGUMENT, NULL, "%s belongs to another executor", name);
    if (parameter >= program->first_spilled)
        return diag_fail(diag, DIAG_LIMIT, NULL,
                         "the device buffer %s needs a kernel argument, and other collections fill "
                         "the %u that %s takes",
                         name, device->traits.options.buffer_limit, device->info.name);
    return true;
}

bool launch_read_arguments(RuntimeProgram *program, const RuntimeArgument *arguments, Diag *diag)
{
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const IrParameter *parameter = &program->module->parameters.items[index];
        const RuntimeArgument *argument = &arguments[index];
        if (parameter->kind == IR_PARAMETER_BUFFER && argument->resident &&
            !check_resident(program, index, argument->resident, diag))
            return false;
        program->intervals[index] = interval_of(parameter->kind, argument);
    }
    return true;
}

bool launch_judge(Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments, Diag *diag)
{
    if (!launch_read_arguments(program, arguments, diag))
        return false;
    IrVerdict verdict = ir_guard_evaluate(program->guard, program->intervals, launch->first,
                                          launch->first + (int64_t)(launch->count - 1));
    for (uint32_t index = 0; index < program->module->parameters.count; index++)
        arguments[index].written = !range_is_empty(verdict.accesses[index].written);
    launch->program = program;
    launch->call = (Call){program->module, arguments, verdict.accesses, program->first_spilled};
    launch->verdict = verdict;
    return true;
}

bool launch_has_few_iterations(const Launch *launch)
{
    const RuntimeProgram *program = launch->program;
    const RuntimeDevice *device = program->device;
    return program->has_loop && !program->group_size && !device->backend->queue &&
           launch->count / device->info.compute_units < (uint64_t)2 * IR_SIMD_FEW_ITERATIONS;
}

static bool run_as_judged(Launch *launch, Diag *diag)
{
    RuntimeDevice *device = launch->program->device;
    bool ran = false;
    if (device->backend->queue && !paging_launch(launch, &ran, diag))
        return false;
    if (ran || !device_enter(device, diag))
        return ran;
    ran = device->backend->queue ? launch_on_queue(launch, diag) : launch_in_place(launch, diag);
    device_leave(device);
    return ran;
}

bool runtime_launch(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                    int64_t count, Diag *diag)
{
    return runtime_launch_watched(program, arguments, first, count, NULL, diag);
}

bool runtime_launch_watched(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                            int64_t count, RuntimeWatch *watch, Diag *diag)
{
    RuntimeDevice *device = program->device;
    if (program->variable_slot_count)
        return sized_variants_launch(program, arguments, first, count, watch, diag);
    if (program->is_grouped)
        program = group_variants_select(program, arguments, diag);
    else if (program->bounding_tables)
        program = regular_variants_select(program, arguments, diag);
    Launch launch = {.first = first, .count = (uint64_t)count, .watch = watch};
    if (!program || !launch_judge(&launch, program, arguments, diag))
        return false;
    report_begin(program, &launch.verdict);
    bool distinct = false;
    if (!kept_admit(device, &launch.call, diag) ||
        !alignment_check(program, arguments, &launch.layout, diag) ||
        !footprint_is_distinct(&device->footprint, &launch.call, &distinct, diag))
        return false;
    launch.layout |= distinct ? LAYOUT_DISTINCT : 0;
    Remedy *remedy = NULL;
    if (!races_choose(&launch, &remedy, diag))
        return false;
    if (remedy)
        return races_launch(&launch, remedy, diag);
    NestRun nest = nests_launch(&launch, arguments, diag);
    if (nest != NEST_DECLINED)
        return nest == NEST_RAN;
    launch.layout |= launch_has_few_iterations(&launch) ? LAYOUT_FEW_ITERATIONS : 0;
    if (!launch.verdict.holds && distinct && !watch && !program->group_size &&
        !index_scan_improve(&launch, diag))
        return false;
    return run_as_judged(&launch, diag);
}
