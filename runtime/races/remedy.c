/* Follows a plan: the inspectors run first, then the rewritten kernel. If one finds a race, what
 * ran is undone as after any fault, and the loop runs in order. */
#include "runtime/races/remedy.h"

#include "runtime/launch/checkpoint.h"
#include "runtime/races/in_order.h"
#include "runtime/report.h"

#include <string.h>

typedef struct Attempt {
    const Launch *launch;
    Remedy *remedy;
    const IrRace *race; /* once one is found, and nothing has changed */
    RunRecord spent;    /* on the launches before the last */
} Attempt;

static RuntimeProgram *as_remedy(RuntimeProgram *program)
{
    if (program)
        program->is_remedy = true;
    return program;
}

/* A launch marks the arguments that it is given, so a remedy gets a copy. */
static RuntimeArgument *copy_arguments(const Launch *launch)
{
    return memcpy(launch->program->races->arguments, launch->call.arguments,
                  launch->call.module->parameters.count * sizeof(RuntimeArgument));
}

/* Any other fault counts as a race too: only the loop itself can say what it throws. */
static bool inspect(Attempt *attempt, uint32_t number, Diag *diag)
{
    const Launch *launch = attempt->launch;
    const RuntimeProgram *program = launch->program;
    const IrRace *race = &attempt->remedy->plan.inspections[number];
    RuntimeProgram **inspector = &attempt->remedy->inspectors[number];
    if (!*inspector) {
        IrModule *module = NULL;
        if (!ir_races_inspect(program->races->analysis, race, &module, diag))
            return false;
        if (!module)
            attempt->race = attempt->remedy->uninspectable = race;
        *inspector = as_remedy(program_derive(program, module, diag));
    }
    if (!*inspector)
        return false;
    int64_t distance =
        ir_guard_test(program->guard, (IrQuestion){race->store, race->other}, NULL).distance;
    int64_t skipped = distance < 0 ? -distance : 0;
    RuntimeArgument *arguments = copy_arguments(launch);
    arguments[program->module->parameters.count] = (RuntimeArgument){distance, distance};
    bool passed = runtime_launch(*inspector, arguments, launch->first + skipped,
                                 (int64_t)launch->count - (skipped ? skipped : distance), diag);
    report_add(&attempt->spent, &program->device->run);
    attempt->race = !passed && diag->code == DIAG_FAULT ? race : NULL;
    return passed;
}

bool races_inspect_pivots(const Launch *launch, const IrPivots *pivots, Remedy **remedy, Diag *diag)
{
    const RuntimeProgram *program = launch->program;
    Races *races = program->races;
    bool distinct = launch->layout & LAYOUT_DISTINCT, passed = true;
    RuntimeProgram **inspector = &races->pivot_inspectors[distinct];
    if (!*inspector)
        *inspector = as_remedy(program_derive(
            program, ir_races_inspect_pivots(races->analysis, distinct, diag), diag));
    if (!*inspector)
        return false;
    RunRecord run = program->device->run;
    for (uint32_t at = 0; passed && at < pivots->count; at++) {
        IrProgression set = pivots->sets[at];
        RuntimeArgument *arguments = copy_arguments(launch);
        RuntimeArgument *added = &arguments[program->module->parameters.count];
        added[0] = (RuntimeArgument){set.first, set.first};
        added[1] = (RuntimeArgument){set.step, set.step};
        passed = runtime_launch(*inspector, arguments, 0, set.count, diag);
        report_add(&run, &program->device->run);
    }
    program->device->run = run;
    if (passed || diag->code != DIAG_FAULT)
        return passed;
    races->moved_pivot.plan.kind = IR_RUN_IN_ORDER;
    races->moved_pivot.plan.race = pivots->race;
    *remedy = &races->moved_pivot;
    return true;
}

static bool has_resident(const Call *call)
{
    for (uint32_t index = 0; index < call->module->parameters.count; index++)
        if (footprint_resident(call, index))
            return true;
    return false;
}

/* Any other fault may come from an iteration that the race would have stopped, as by a flag. */
static bool run_or_undo(Attempt *attempt, RuntimeArgument *arguments, Diag *diag)
{
    const IrRacePlan *plan = &attempt->remedy->plan;
    const Launch *launch = attempt->launch;
    RuntimeProgram *program = attempt->remedy->rewritten;
    RuntimeCheckpoint checkpoint = {0};
    int64_t count = (int64_t)launch->count;
    bool ran = !has_resident(&launch->call) ||
               runtime_checkpoint_take(&checkpoint, program, arguments, launch->first, count, diag);
    if (ran &&
        !runtime_launch_watched(program, arguments, launch->first, count, launch->watch, diag)) {
        if (diag->code == DIAG_FAULT && plan->watches &&
            runtime_checkpoint_restore(&checkpoint, diag)) {
            attempt->race =
                strcmp(diag->exception, IR_RACE_FAULT) == 0 ? diag->origin : &plan->race;
            report_add(&attempt->spent, &program->device->run);
        }
        ran = false;
    }
    runtime_checkpoint_release(&checkpoint);
    return ran;
}

static bool store_latest(const Launch *launch, uint32_t number, IrLatestStore latest, Diag *diag)
{
    const RuntimeProgram *program = launch->program;
    const IrReference *store = &ir_guard_references(program->guard)->list.items[number];
    const RuntimeArgument *target =
        &launch->call
             .arguments[ir_value(program->module->functions.items[0], store->base)->immediate];
    size_t offset_bytes = (size_t)ir_guard_offsets(program->guard, number).low;
    uint32_t value[] = {(uint32_t)latest.halves[0], (uint32_t)latest.halves[1]};
    if (target->resident)
        return runtime_buffer_write(target->resident, offset_bytes, value, store->size_bytes, diag);
    RuntimeStorage place = {(uint8_t *)target->storage.address + offset_bytes, store->size_bytes};
    memcpy(place.address, value, place.size_bytes);
    return runtime_send(program->device, (RuntimeStorages){&place, 1}, diag);
}

static bool run_rewritten(Attempt *attempt, Diag *diag)
{
    const Launch *launch = attempt->launch;
    const IrRacePlan *plan = &attempt->remedy->plan;
    const RuntimeProgram *program = launch->program;
    if (!attempt->remedy->rewritten)
        attempt->remedy->rewritten = as_remedy(
            program_derive(program, ir_races_rewrite(program->races->analysis, plan, diag), diag));
    if (!attempt->remedy->rewritten)
        return false;
    int64_t claims[IR_REFERENCE_LIMIT];
    IrLatestStore latest[IR_REFERENCE_LIMIT];
    size_t claim_bytes = plan->claim_count * sizeof *claims;
    size_t latest_bytes = plan->latest_count * sizeof *latest;
    RuntimeArgument *arguments = copy_arguments(launch);
    RuntimeArgument *added = &arguments[launch->call.module->parameters.count];
    added[0] = (RuntimeArgument){.storage = {memset(claims, 0, claim_bytes), claim_bytes}};
    added[1] = (RuntimeArgument){.storage = {memset(latest, 0, latest_bytes), latest_bytes}};
    bool ran = run_or_undo(attempt, arguments, diag);
    for (uint32_t number = 0; ran && plan->latest_count && number < IR_REFERENCE_LIMIT; number++) {
        uint16_t place = plan->actions[number].latest;
        if (place && latest[place - 1].halves[0])
            ran = store_latest(launch, number, latest[place - 1], diag);
    }
    return ran;
}

static bool run_in_order(const Launch *launch, const IrRace *race, Diag *diag)
{
    const RuntimeProgram *program = launch->program;
    Races *races = program->races;
    if (!races->in_order) {
        RuntimeDevice *core = in_order_device(program->device, diag);
        races->in_order =
            core
                ? as_remedy(runtime_program_create(core, program->module, program->fast_math, diag))
                : NULL;
    }
    if (launch->watch)
        launch->watch->done = 0;
    report_begin(program, &launch->verdict);
    races_explain(program, race);
    return races->in_order &&
           in_order_launch(launch, races->in_order, copy_arguments(launch), diag);
}

bool races_launch(const Launch *launch, Remedy *remedy, Diag *diag)
{
    const IrRacePlan *plan = &remedy->plan;
    Attempt attempt = {launch, remedy,
                       plan->kind == IR_RUN_IN_ORDER ? &plan->race : remedy->uninspectable};
    bool ran = !attempt.race;
    for (uint32_t number = 0; ran && number < plan->inspection_count; number++)
        ran = inspect(&attempt, number, diag);
    ran = ran && run_rewritten(&attempt, diag);
    if (attempt.race)
        ran = run_in_order(launch, attempt.race, diag);
    report_add(&launch->program->device->run, &attempt.spent);
    return ran;
}
