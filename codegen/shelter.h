/* LLVM recurses deeply and ends the process on a fatal error. All its work is done through here. */
#ifndef CILGPU_CODEGEN_SHELTER_H
#define CILGPU_CODEGEN_SHELTER_H

#include "ir/diag.h"

#include <llvm-c/Error.h>

/* Returns work(state), run under arena_protect on a thread with a large stack. After a fatal
 * error it returns false, and what LLVM had built is abandoned: its state is unknown. */
bool codegen_shelter(bool (*work)(void *state), void *state, Diag *diag);

/* True if there is no error; else consumes it and fails with DIAG_INTERNAL. */
bool codegen_succeeded(LLVMErrorRef error, const char *action, Diag *diag);

#endif
