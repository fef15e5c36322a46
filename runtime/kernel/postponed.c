#include "runtime/kernel/postponed.h"

#include "runtime/kernel/program.h"

#include <stdlib.h>

void runtime_postpone_compiling(RuntimeDevice *device)
{
    device->postpones = true;
}

bool runtime_has_postponed(const RuntimeDevice *device)
{
    return device->postponed.program != NULL;
}

void postponed_replace(RuntimeDevice *device, Postponed postponed)
{
    free(device->postponed.may_fault);
    device->postponed = postponed;
}

static bool compile_postponed(const Postponed *postponed, Diag *diag)
{
    if (postponed->tuned) {
        program_add_candidate(postponed->program, postponed->tuned);
        return true;
    }
    IrVerdict verdict = {.holds = !postponed->may_fault, .may_fault = postponed->may_fault};
    return program_kernel(postponed->program, &verdict, postponed->layout, diag) != NULL;
}

bool runtime_catch_up(RuntimeDevice *device, Diag *diag)
{
    if (!runtime_has_postponed(device))
        return true;
    bool compiled = device_enter(device, diag);
    if (compiled) {
        device->postpones = false;
        compiled = compile_postponed(&device->postponed, diag);
        device->postpones = true;
        device_leave(device);
    }
    postponed_replace(device, (Postponed){0});
    return compiled;
}
