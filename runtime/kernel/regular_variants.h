/* The rows of a jagged array are mostly all of one length. A loop over such a row then runs equally
 * often in every iteration, which lets lanes go without masks, and rows be jammed. */
#ifndef CILGPU_RUNTIME_KERNEL_REGULAR_VARIANTS_H
#define CILGPU_RUNTIME_KERNEL_REGULAR_VARIANTS_H

#include "runtime/kernel/program.h"

/* The program itself, or one that takes the same arguments and knows which of the tables that bound
 * its loops have equal entries. NULL on failure. */
RuntimeProgram *regular_variants_select(RuntimeProgram *program, const RuntimeArgument *arguments,
                                        Diag *diag);

void regular_variants_destroy(RuntimeProgram *program);

#endif
