/* From a module to one variant of its kernel, loaded on a device. */
#ifndef CILGPU_RUNTIME_KERNEL_COMPILE_H
#define CILGPU_RUNTIME_KERNEL_COMPILE_H

#include "codegen/pipeline.h"
#include "runtime/device.h"

/* The device must be entered. */
typedef void *Compiler(RuntimeDevice *device, const IrModule *module, const CodegenVariant *variant,
                       Diag *diag);
Compiler compile_variant;

/* The same native kernel at another width; NULL also if none is worth trying. */
Compiler compile_candidate;

/* One phase of a module that codegen_lower has cut. */
void *compile_phase(RuntimeDevice *device, const IrModule *cut, const IrPhases *phases,
                    uint32_t number, const CodegenVariant *variant, Diag *diag);

#endif
