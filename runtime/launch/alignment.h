/* A kernel expects each storage to be aligned as a managed array of its elements is. The memory of
 * a MemoryManager need not be, and devices keep the host's alignment, so that storages which
 * overlap still do. A misaligned access would end a GPU's context; such a call gets a variant that
 * expects nothing. */
#ifndef CILGPU_RUNTIME_LAUNCH_ALIGNMENT_H
#define CILGPU_RUNTIME_LAUNCH_ALIGNMENT_H

#include "runtime/kernel/program.h"

/* Fills in the program's `alignments`. */
void alignment_analyse(RuntimeProgram *program, Arena *arena);

/* Adds LAYOUT_UNALIGNED if it is needed. Fails if the target of an atomic might be misaligned. */
bool alignment_check(const RuntimeProgram *program, const RuntimeArgument *arguments,
                     unsigned *layout, Diag *diag);

#endif
