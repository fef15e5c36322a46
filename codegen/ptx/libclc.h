/* Math for NVIDIA GPUs, from libclc. Its bitcode is part of the engine, so users need no toolkit.
 */
#ifndef CILGPU_CODEGEN_PTX_LIBCLC_H
#define CILGPU_CODEGEN_PTX_LIBCLC_H

#include "codegen/llvm/lower.h"

LLVMValueRef libclc_call(Lowering *lowering, IrMath math, LLVMValueRef *operands);

/* Adds the functions that were called; does nothing if there are none. */
bool libclc_link(Lowering *lowering, Diag *diag);

#endif
