#include "tests/unit/runtime/stand_in.h"

#include "runtime/backend.h"

#include <stdlib.h>

NativeKernel *stand_in_create(const IrModule *module, Diag *diag)
{
    KernelSource source = {.module = module};
    if (!codegen_object(module, &(CodegenOptions){.lanes = 1}, &source.image, diag))
        return NULL;
    NativeKernel *kernel = cpu_backend.load(NULL, &source, diag);
    free(source.image.bytes);
    return kernel;
}

void stand_in_destroy(NativeKernel *kernel)
{
    if (kernel)
        cpu_backend.unload(NULL, kernel);
}

bool stand_in_run(NativeKernel *kernel, const uint64_t *arguments, Diag *diag)
{
    IrFaultRecord *record = (IrFaultRecord *)arguments[2];
    Outcome outcome;
    if (!schedule_run(kernel, arguments + STAND_IN_LEADING_ARGUMENTS, (int64_t)arguments[0],
                      arguments[1], &outcome, diag))
        return false;
    if (outcome.fault.fault && !record->fault)
        *record = outcome.fault;
    return true;
}
