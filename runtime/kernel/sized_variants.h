/* A kernel with variable slots runs as a program with a capacity for each; see
 * ir/lower/capacities.h. The guard bounds most sizes. Where it cannot, a launch that finds a slot
 * too small is undone, and repeated with a larger one. */
#ifndef CILGPU_RUNTIME_KERNEL_SIZED_VARIANTS_H
#define CILGPU_RUNTIME_KERNEL_SIZED_VARIANTS_H

#include "runtime/kernel/program.h"

/* The program that a launch starts with; NULL on failure. It lasts until the next call. */
RuntimeProgram *sized_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                      int64_t first, int64_t count, Diag *diag);

bool sized_variants_launch(RuntimeProgram *program, RuntimeArgument *arguments, int64_t first,
                           int64_t count, RuntimeWatch *watch, Diag *diag);

void sized_variants_destroy(struct Sizes *sizes);

#endif
