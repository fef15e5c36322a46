/* Many of LLVM's passes take time quadratic in the size of a function. A kernel far larger than
 * usual therefore gets fewer of them, much as the host's JIT stops optimising a very large method.
 * Results are the same at every optimisation level. */
#ifndef CILGPU_CODEGEN_LLVM_OPT_LEVEL_H
#define CILGPU_CODEGEN_LLVM_OPT_LEVEL_H

#include "ir/ir.h"

typedef enum CodegenOptLevel {
    OPT_LEVEL_FULL,
    OPT_LEVEL_LIGHT, /* no work on loops, but good instruction selection and register allocation */
    OPT_LEVEL_NONE   /* the quickest way to code */
} CodegenOptLevel;

typedef struct CodegenBudget {
    CodegenOptLevel opt_level;
    size_t memory_bytes; /* above what LLVM takes for the worst shapes known */
} CodegenBudget;

/* Under arena_protect. */
CodegenBudget codegen_budget(const IrModule *module, Arena *arena);

#endif
