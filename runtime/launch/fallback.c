#include "runtime/launch/fallback.h"

#include "runtime/kernel/group_variants.h"
#include "runtime/launch/stand_in.h"
#include "runtime/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Fallback {
    RuntimeProgram *program;
    char reason[DIAG_PATH_BYTES];
    IrAccess accesses[IR_PARAMETER_LIMIT];
    RuntimeArgument arguments[];
};

void fallback_destroy(Fallback *fallback)
{
    if (fallback)
        runtime_program_destroy(fallback->program);
    free(fallback);
}

/* `diag` holds the GPU's refusal. */
static bool create(RuntimeProgram *program, Diag *diag)
{
    RuntimeDevice *device = program->device;
    size_t count = program->module->parameters.count;
    Fallback *fallback =
        host_allocate_zeroed(1, sizeof *fallback + (count * sizeof(RuntimeArgument)), diag);
    if (!fallback)
        return false;
    (void)snprintf(fallback->reason, sizeof fallback->reason, "%.*s",
                   (int)strcspn(diag->message, "\n"), diag->message);
    diag->code = DIAG_NONE;
    if (!device->fallback)
        device->fallback = runtime_open(RUNTIME_CPU, 0, diag);
    if (device->fallback)
        fallback->program =
            runtime_program_create(device->fallback, program->module, program->fast_math, diag);
    if (fallback->program)
        program->fallback = fallback;
    else
        free(fallback);
    return program->fallback != NULL;
}

/* The CPU's warps are narrower, which would change what these give. */
static bool uses_warps(const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        if (ir_contains(function, IR_SHUFFLE) || ir_contains(function, IR_BALLOT))
            return true;
    return false;
}

/* What a grouped kernel touches may depend on the device, so all of each storage is handed over. */
static void widen_accesses(Fallback *fallback, Launch *launch)
{
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++) {
        IrByteRange all = {0, (uint64_t)launch->program->intervals[index].high};
        bool is_buffer = launch->call.module->parameters.items[index].kind == IR_PARAMETER_BUFFER;
        fallback->accesses[index] = is_buffer ? (IrAccess){all, all} : launch->call.accesses[index];
    }
    launch->call.accesses = fallback->accesses;
}

bool runtime_launch_or_fall_back(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                                 int64_t count, RuntimeWatch *watch, Diag *diag)
{
    if (!program->fallback) {
        if (runtime_launch_watched(program, arguments, first, count, watch, diag))
            return true;
        if (diag->code != DIAG_DEVICE_FEATURE || uses_warps(program->module) ||
            !create(program, diag))
            return false;
    }
    Fallback *fallback = program->fallback;
    RuntimeDevice *device = program->device;
    RuntimeProgram *judged =
        program->is_grouped ? group_variants_select(program, arguments, diag) : program;
    Launch launch = {.first = first, .count = (uint64_t)count, .watch = watch};
    if (!judged || !launch_judge(&launch, judged, arguments, diag))
        return false;
    if (program->is_grouped)
        widen_accesses(fallback, &launch);
    report_begin(judged, &launch.verdict);
    device->run.fell_back = true;
    memcpy(device->fallback_reason, fallback->reason, sizeof fallback->reason);
    memcpy(fallback->arguments, arguments, program->module->parameters.count * sizeof *arguments);
    bool ran = stand_in_launch(&launch, fallback->program, fallback->arguments, diag);
    device->run.ran_in_order = device->fallback->run.ran_in_order;
    memcpy(device->order_reason, device->fallback->order_reason, sizeof device->order_reason);
    return ran;
}
