#ifndef CILGPU_RUNTIME_GPU_RECIPROCALS_H
#define CILGPU_RUNTIME_GPU_RECIPROCALS_H

#include "runtime/kernel/program.h"

/* Sets the program's bindings for the parameters that ir_use_reciprocals adds. */
void reciprocals_bind(RuntimeProgram *program, const RuntimeArgument *arguments);

#endif
