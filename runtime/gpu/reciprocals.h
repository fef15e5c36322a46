#ifndef CILGPU_RUNTIME_GPU_RECIPROCALS_H
#define CILGPU_RUNTIME_GPU_RECIPROCALS_H

#include "ir/evaluate.h"
#include "runtime/kernel/program.h"

/* Reads a scalar parameter from an array of RuntimeArgument. */
IrLeaf reciprocals_read_argument;

/* Sets the program's bindings for the parameters that ir_use_reciprocals adds. */
void reciprocals_bind(RuntimeProgram *program, const RuntimeArgument *arguments);

#endif
