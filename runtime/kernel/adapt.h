/* Fitting a kernel to what a device's arithmetic can do. */
#ifndef CILGPU_RUNTIME_KERNEL_ADAPT_H
#define CILGPU_RUNTIME_KERNEL_ADAPT_H

#include "runtime/device.h"

/* Under arena_protect. Refuses, with DIAG_DEVICE_FEATURE, what cannot give the host's results. */
bool adapt_module(IrModule *module, const RuntimeDevice *device, bool fast_math, Diag *diag);

#endif
