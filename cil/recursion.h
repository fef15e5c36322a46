/* A method that calls itself becomes a function, which ir/recursion turns into a loop. Where its
 * references rule that out, each level is inlined, up to the same depth. */
#ifndef CILGPU_CIL_RECURSION_H
#define CILGPU_CIL_RECURSION_H

#include "cil/compiler.h"

/* Whether a call of the method at the builder must be postponed as recursive. */
bool cil_is_recursive_call(Compiler *compiler, Method *method);

/* Whether such a call may become one more function. */
bool cil_may_outline_recursion(const Compiler *compiler, const Method *method);

/* Ends the path unless such a call may be inlined once more. */
void cil_limit_inlined_recursion(Compiler *compiler, Method *method);

/* Once all functions are resolved. */
bool cil_remove_recursion(Compiler *compiler);

#endif
