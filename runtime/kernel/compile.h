/* From a module to one variant of its kernel, loaded on a device. */
#ifndef CILGPU_RUNTIME_KERNEL_COMPILE_H
#define CILGPU_RUNTIME_KERNEL_COMPILE_H

#include "runtime/device.h"

/* With the checks of the faults marked in `kept`, or all if that is NULL. The device must be
 * entered. */
typedef void *Compiler(RuntimeDevice *device, const IrModule *module, const bool *kept,
                       const CodegenOptions *options, Diag *diag);
Compiler compile_variant;

/* The same native kernel at another width; NULL also if none is worth trying. */
Compiler compile_rival;

#endif
