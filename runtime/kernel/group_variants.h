/* A grouped kernel has a program of its own for each size of group and of shared arrays. */
#ifndef CILGPU_RUNTIME_KERNEL_GROUP_VARIANTS_H
#define CILGPU_RUNTIME_KERNEL_GROUP_VARIANTS_H

#include "runtime/kernel/program.h"

/* The program for these arguments, made if there is none. */
RuntimeProgram *group_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                      Diag *diag);
void group_variants_destroy(struct Geometries *geometries);

#endif
