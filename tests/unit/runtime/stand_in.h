/* The CUDA double cannot run PTX, so it runs a module's native code in its place. */
#ifndef CILGPU_TESTS_UNIT_RUNTIME_STAND_IN_H
#define CILGPU_TESTS_UNIT_RUNTIME_STAND_IN_H

#include "runtime/cpu/schedule.h"

/* Before the module's parameters: first, count and the fault record. */
enum { STAND_IN_LEADING_ARGUMENTS = 3 };

NativeKernel *stand_in_create(const IrModule *module, Diag *diag);
void stand_in_destroy(NativeKernel *kernel);
bool stand_in_run(NativeKernel *kernel, const uint64_t *arguments, Diag *diag);

#endif
