/* The parts of native code that PTX has no use for. */
#ifndef CILGPU_CODEGEN_NATIVE_NATIVE_H
#define CILGPU_CODEGEN_NATIVE_NATIVE_H

#include "codegen/llvm/lower.h"

/* libm.c: math from the C library, by libm for scalars and libmvec for vectors. */
LLVMValueRef libm_call(Lowering *lowering, IrMath math, LLVMValueRef *operands);

/* searches.c: adds vector code to the search loops of the scalar functions, once those are lowered.
 */
void codegen_skip_in_searches(Lowering *lowering);

/* masks.c: for a processor without mask registers, after the last pass. */
void codegen_widen_masks(const Lowering *lowering);

/* long_blocks.c: call this after the last pass, since most passes would join the pieces again. */
void codegen_cut_long_blocks(const Lowering *lowering);

#endif
