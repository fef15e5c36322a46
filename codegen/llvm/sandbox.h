/* LLVM recurses deeply and ends the process on a fatal error. All its work is done through here. */
#ifndef CILGPU_CODEGEN_LLVM_SANDBOX_H
#define CILGPU_CODEGEN_LLVM_SANDBOX_H

#include "ir/support/diag.h"

#include <llvm-c/Error.h>
#include <stddef.h>

/* Returns work(state), run under arena_protect on a thread with a large stack. After a fatal
 * error it returns false, and what LLVM had built is abandoned: its state is unknown. */
bool codegen_sandbox(bool (*work)(void *state), void *state, Diag *diag);

/* Sandboxed work calls this before it uses LLVM. It fails with DIAG_OUT_OF_MEMORY unless the
 * process has room for `size_bytes` more than the least job needs. A failed allocation inside LLVM
 * would end the process, and to jump out from there could leave LLVM's locks held for good. */
bool codegen_start(size_t size_bytes, Diag *diag);

/* True if there is no error; else consumes it and fails with DIAG_INTERNAL. */
bool codegen_succeeded(LLVMErrorRef error, const char *action, Diag *diag);

#endif
