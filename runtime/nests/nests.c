#include "runtime/nests/forms.h"

#include <stdlib.h>

Nests *nests_of(RuntimeProgram *program, Diag *diag)
{
    if (!program->nests)
        program->nests = host_allocate_zeroed(1, sizeof(Nests), diag);
    return program->nests;
}

void nests_destroy(Nests *nests)
{
    if (!nests)
        return;
    collapsing_destroy(nests->collapsing);
    packing_destroy(nests->packing);
    runtime_program_destroy(nests->private_rows);
    free(nests);
}

bool nests_estimate(const RuntimeProgram *program, const IrModule *module, double *cost, Diag *diag)
{
    return codegen_estimate(module, &program->device->traits.options, cost, diag);
}

static bool may_change_form(const Launch *launch)
{
    const RuntimeProgram *program = launch->program;
    return program->has_loop && !program->is_large && !program->group_size &&
           program->device->collapses != COLLAPSE_NEVER &&
           !program->device->traits.options.in_order && launch->layout & LAYOUT_DISTINCT &&
           !launch->watch && !footprint_hold(&launch->call);
}

NestRun nests_launch(const Launch *launch, RuntimeArgument *arguments, Diag *diag)
{
    if (!may_change_form(launch))
        return NEST_DECLINED;
    if (!nests_of(launch->program, diag))
        return NEST_FAILED;
    NestRun run = collapsing_launch(launch, diag);
    if (run != NEST_DECLINED || !launch->verdict.holds || launch->program->device->backend->queue)
        return run;
    run = packing_launch(launch, diag);
    return run == NEST_DECLINED ? private_rows_launch(launch, arguments, diag) : run;
}
