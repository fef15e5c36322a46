/* Math for the processor, from the C library: libm for scalars and libmvec for vectors. */
#ifndef CILGPU_CODEGEN_NATIVE_LIBM_H
#define CILGPU_CODEGEN_NATIVE_LIBM_H

#include "codegen/llvm/lower.h"

LLVMValueRef libm_call(Lowering *lowering, IrMath math, LLVMValueRef *operands);

#endif
