/* A select that restarts a value which a loop carries, as a parser's does at the end of each field,
 * chains all the iterations together. As a branch, it lets the processor start on the next field
 * before the last is done. */
#ifndef CILGPU_IR_SIMD_RESETS_H
#define CILGPU_IR_SIMD_RESETS_H

#include "ir/ir.h"

/* For scalar code: marks such conditions as predictable, which LLVM then branches on. */
void simd_predict_resets(IrFunction *function, Arena *arena);

#endif
