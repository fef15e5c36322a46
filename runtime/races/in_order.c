#include "runtime/races/in_order.h"

#include "runtime/launch/stand_in.h"

void in_order_restrict(RuntimeDevice *processor)
{
    processor->traits.options.lanes = 1;
    processor->traits.options.in_order = true;
}

RuntimeDevice *in_order_device(RuntimeDevice *device, Diag *diag)
{
    if (!device->in_order && (device->in_order = runtime_open(RUNTIME_CPU, 0, diag)))
        in_order_restrict(device->in_order);
    return device->in_order;
}

bool in_order_launch(const Launch *launch, RuntimeProgram *program, RuntimeArgument *arguments,
                     Diag *diag)
{
    /* The host's threads do better than one core, and its caller has them. */
    if (program->module->is_strict)
        return diag_fail(diag, DIAG_HOST, NULL, "Its iterations may race: %s.",
                         launch->program->device->order_reason);
    launch->program->device->run.ran_in_order = true;
    return stand_in_launch(launch, program, arguments, diag);
}
