/* A loop that might fault and might write anywhere in a large array, such as a sparse update, would
 * spend its time setting that array aside. Running it first without its writes shows more cheaply
 * whether it will fault, provided that nothing it decides depends on what it writes. */
#ifndef CILGPU_RUNTIME_REHEARSAL_H
#define CILGPU_RUNTIME_REHEARSAL_H

#include "runtime/cpu/undo.h"

/* Sets the kernel without writes, if there is one and it should cost less than getting ready to
 * undo the loop; else NULL. `kernel` is the one that will do the work. */
bool rehearsal_choose(const Undo *undo, const NativeKernel *kernel, NativeKernel **rehearsal,
                      Diag *diag);

#endif
