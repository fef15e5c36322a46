/* Where in the shadows (shadow.h) each of a kernel's pointers leads. */
#ifndef CILGPU_RUNTIME_TWINS_H
#define CILGPU_RUNTIME_TWINS_H

#include "ir/ir.h"

typedef struct Twin {
    IrRef value, mark;
} Twin;

/* Under arena_protect. Adds the banks of parameters, and the code that computes the twins. Returns,
 * by function and then by value, the twin of the address of each write to device memory. */
Twin **twins_add(IrModule *module);

#endif
