/* From a module to one variant of its kernel, loaded on a device. */
#ifndef CILGPU_RUNTIME_COMPILE_H
#define CILGPU_RUNTIME_COMPILE_H

#include "runtime/device.h"

/* With the checks of the faults marked in `kept`, or all if that is NULL. The device must be
 * entered. */
void *compile_variant(RuntimeDevice *device, const IrModule *module, const bool *kept,
                      const CodegenOptions *options, Diag *diag);

#endif
