/* A launch on the CPU works on the host's own memory. If it might fault, either its checks run
 * first or it is made ready to be undone. */
#include "ir/os/clock.h"

#include "runtime/cpu/holding.h"
#include "runtime/cpu/phases.h"
#include "runtime/cpu/saved_fields.h"
#include "runtime/cpu/undo.h"
#include "runtime/launch/cancellation.h"
#include "runtime/launch/launch.h"
#include "runtime/launch/strict.h"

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
    UndoLog *log; /* or NULL */
} Running;

static bool run_part(void *state, uint64_t skipped, uint64_t count, Diag *diag)
{
    const Running *running = state;
    RuntimeProgram *program = running->launch->program;
    NativeKernel *kernel = running->kernel;
    program->device->run.launches++;
    kernel->is_straight = !program_has_loop_or_helpers(program);
    if (!program->is_grouped && autotuner_wants_candidate(&kernel->autotuner))
        program_add_candidate(program, kernel);
    bool has_switched = kernel->candidate && kernel->entry == kernel->candidate->entry;
    program->device->run.lanes = (has_switched ? kernel->candidate : kernel)->lanes;
    IrFaultRecord fault;
    int64_t first = running->launch->first + (int64_t)skipped;
    if (kernel->phased
            ? !phases_run(kernel, program->block, first, count, running->log, &fault, diag)
            : !holding_run(running->launch, kernel, first, count, running->log, &fault, diag))
        return false;
    if (fault.fault == UNDO_LOG_FULL)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL,
                         "out of host memory for the old values that would undo the loop");
    return !fault.fault || ir_report_fault(program->module, &fault, diag);
}

static bool run(Running *running, Diag *diag)
{
    const Launch *launch = running->launch;
    return launch->watch ? watch_run(launch, run_part, running, diag)
                         : run_part(running, 0, launch->count, diag);
}

static bool run_or_undo(const Launch *launch, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    Undo undo;
    if (!strict_admit_undo(program, diag) || !undo_plan(&undo, launch, diag))
        return false;
    program_log(program, undo.logged_parameters);
    unsigned layout = launch->layout | (undo.logged_count ? LAYOUT_LOGGED : 0);
    NativeKernel *kernel = program_kernel(program, &launch->verdict, layout, diag);
    if (!kernel || !undo_begin(&undo, diag))
        return false;
    bool ran =
        run(&(Running){launch, kernel, undo.logged_count ? program->device->undo.log : NULL}, diag);
    undo_end(&undo, !ran);
    return ran;
}

static bool run_or_undo_fields(const Launch *launch, Diag *diag)
{
    Launch saving;
    if (!saved_fields_begin(launch, &saving, diag))
        return false;
    bind_arguments(&saving);
    bool ran = run_or_undo(&saving, diag);
    saved_fields_end(launch, !ran);
    return ran;
}

static bool run_for_good(const Launch *launch, Diag *diag)
{
    NativeKernel *kernel = program_kernel(launch->program, &launch->verdict, launch->layout, diag);
    return kernel && run(&(Running){launch, kernel}, diag);
}

static bool run_checks(const Launch *launch, NativeKernel *checks, Diag *diag)
{
    IrFaultRecord fault;
    return holding_run(launch, checks, launch->first, launch->count, NULL, &fault, diag) &&
           (!fault.fault || ir_report_fault(launch->program->module, &fault, diag));
}

bool launch_in_place(const Launch *launch, Diag *diag)
{
    RunRecord *record = &launch->program->device->run;
    uint64_t start_ns = clock_now_ns();
    bind_arguments(launch);
    RuntimeHold *hold = footprint_hold(&launch->call);
    record->followed = hold != NULL;
    bool may_fault = !launch->verdict.holds && !launch->is_scanned;
    bool saves_fields = hold && launch_may_stop(launch) && holding_writes_rows(&launch->call);
    bool needs_checks = saves_fields && !saved_fields_are_possible(launch);
    NativeKernel *checks = may_fault ? precheck_choose(launch, needs_checks) : NULL;
    if (needs_checks && !checks) {
        bool awaits_checks = runtime_has_postponed(launch->program->device);
        return diag_fail(diag, awaits_checks ? DIAG_CANCELLED : DIAG_HOST, NULL,
                         "writes to objects that move cannot be undone");
    }
    bool is_undoable = launch_may_stop(launch) && !checks;
    bool ran = is_undoable ? (saves_fields ? run_or_undo_fields : run_or_undo)(launch, diag)
                           : !checks || run_checks(launch, checks, diag);
    if (hold)
        hold->left_changes = false;
    /* After a precheck or a scan the kernel keeps its checks, as another thread might change an
     * index. */
    ran = ran && (is_undoable || run_for_good(launch, diag));
    record->kernel_ns = clock_now_ns() - start_ns - record->compile_ns;
    if (ran && may_fault)
        precheck_learn(launch, checks != NULL);
    return ran;
}
