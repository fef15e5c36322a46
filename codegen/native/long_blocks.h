/* LLVM's register allocation and scheduling take time quadratic in the length of a block. */
#ifndef CILGPU_CODEGEN_NATIVE_LONG_BLOCKS_H
#define CILGPU_CODEGEN_NATIVE_LONG_BLOCKS_H

#include "codegen/llvm/lower.h"

/* Splits such blocks. Call it after the last pass, since most passes would join them again. */
void codegen_cut_long_blocks(const Lowering *lowering);

#endif
