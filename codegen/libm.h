/* Math for the processor, from the C library: libm for scalars and libmvec for vectors. */
#ifndef CILGPU_CODEGEN_LIBM_H
#define CILGPU_CODEGEN_LIBM_H

#include "codegen/lower.h"

LLVMValueRef libm_call(Lowering *lowering, IrMath math, LLVMValueRef *operands);

#endif
