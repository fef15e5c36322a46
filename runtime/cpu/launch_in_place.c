/* A launch on the CPU works on the host's own memory. If it might fault it is made ready to be
 * undone, unless a rehearsal is cheaper. */
#include "runtime/os/clock.h"

#include "runtime/cpu/phases.h"
#include "runtime/cpu/rehearsal.h"
#include "runtime/cpu/undo.h"
#include "runtime/launch/cancellation.h"
#include "runtime/launch/launch.h"

/* The base of rows is zero, so their offsets are their addresses. A table is never empty. */
static const void *row_offsets(const RuntimeRows *rows)
{
    static const uint64_t no_rows[1];
    return rows->count ? (const void *)rows->addresses : no_rows;
}

static void bind_arguments(const Launch *launch)
{
    RuntimeProgram *program = launch->program;
    for (uint32_t index = 0; index < program->module->parameters.count; index++) {
        const RuntimeArgument *argument = &launch->call.arguments[index];
        IrParameterKind kind = program->module->parameters.items[index].kind;
        if (kind == IR_PARAMETER_SCALAR)
            program->block[index] = (uint64_t)argument->low;
        else if (kind == IR_PARAMETER_BUFFER && argument->resident)
            program->block[index] = (uintptr_t)argument->resident->block.memory.handle;
        else if (kind == IR_PARAMETER_BUFFER || kind == IR_PARAMETER_TABLE)
            program->block[index] = (uintptr_t)argument->storage.address;
        else if (kind == IR_PARAMETER_ROWS)
            program->block[index + 1] = (uintptr_t)row_offsets(&argument->rows);
    }
}

typedef struct Running {
    const Launch *launch;
    NativeKernel *kernel;
    Outcome *outcome;
} Running;

static bool run_part(void *state, uint64_t skipped, uint64_t count, Diag *diag)
{
    const Running *running = state;
    RuntimeProgram *program = running->launch->program;
    NativeKernel *kernel = running->kernel;
    const IrFaultRecord *fault = &running->outcome->fault;
    program->device->run.launches++;
    if (!program->is_grouped && contest_wants_rival(&kernel->contest) &&
        (kernel->rival = program_compile_rival(program, kernel)))
        kernel->contest.challenger = kernel->rival->entry;
    return (kernel->phased ? phases_run : schedule_run)(kernel, program->block,
                                                        running->launch->first + (int64_t)skipped,
                                                        count, running->outcome, diag) &&
           (!fault->fault || ir_report_fault(program->module, fault, diag));
}

static bool run(const Launch *launch, NativeKernel *kernel, Outcome *outcome, Diag *diag)
{
    Running running = {launch, kernel, outcome};
    return launch->watch ? watch_run(launch, run_part, &running, diag)
                         : run_part(&running, 0, launch->count, diag);
}

static bool run_or_undo(const Undo *undo, NativeKernel *kernel, Diag *diag)
{
    if (!undo_begin(undo, diag))
        return false;
    Outcome outcome;
    bool ran = run(undo->launch, kernel, &outcome, diag);
    if (!ran)
        undo_restore(undo, &outcome.started);
    undo_end(undo);
    return ran;
}

static bool run_checked(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    Undo undo;
    if (!undo_plan(&undo, launch, diag))
        return false;
    NativeKernel *kernel = program_kernel(
        program, &launch->verdict, launch->layout | (undo.needs_marks ? LAYOUT_MARKING : 0), diag);
    NativeKernel *rehearsal = NULL;
    if (!kernel || !rehearsal_choose(&undo, kernel, &rehearsal, diag))
        return false;
    if (!rehearsal)
        return run_or_undo(&undo, kernel, diag);
    /* The checks stay after a rehearsal: another thread might change an index meanwhile. */
    Outcome outcome;
    return run(launch, rehearsal, &outcome, diag) && run(launch, kernel, &outcome, diag);
}

static bool run_unchecked(const Launch *launch, Diag *diag)
{
    NativeKernel *kernel = program_kernel(launch->program, &launch->verdict, launch->layout, diag);
    Outcome outcome;
    return kernel && run(launch, kernel, &outcome, diag);
}

bool launch_in_place(const Launch *launch, Diag *diag)
{
    RunRecord *record = &launch->program->device->run;
    uint64_t start_ns = clock_now_ns();
    bind_arguments(launch);
    bool ran = launch_may_stop(launch) ? run_checked(launch, diag) : run_unchecked(launch, diag);
    record->kernel_ns = clock_now_ns() - start_ns - record->compile_ns;
    return ran;
}
