/* Whether a loop that has run can be run again to see where it wrote. */
#ifndef CILGPU_RUNTIME_REPLAY_H
#define CILGPU_RUNTIME_REPLAY_H

#include "ir/ir.h"

/* It can unless a branch, a check or the address of a write depends on memory that the loop writes,
 * or on arithmetic that another variant might round differently. Takes the parameters for distinct.
 */
bool replay_is_faithful(const IrModule *module, bool fast_math, Arena *arena);

#endif
