/* The steps that PTX and native code share: set LLVM up, build, optimise, write out. */
#ifndef CILGPU_CODEGEN_LLVM_COMPILE_H
#define CILGPU_CODEGEN_LLVM_COMPILE_H

#include "codegen/llvm/lower.h"

typedef enum CompileOutput { COMPILE_LLVM_TEXT, COMPILE_ASSEMBLY, COMPILE_OBJECT } CompileOutput;

typedef struct CompileTarget {
    LowerTarget lower;
    const char *triple, *processor, *features;
    const char *passes;
    void (*finish)(const Lowering *lowering); /* after the passes; or NULL */
    /* Fills the empty LLVM module, CODEGEN_ENTRY included. */
    bool (*build)(Lowering *lowering, Diag *diag);
    /* A virtual target's driver optimises again, and its code generator has loop passes of its own.
     */
    bool is_virtual;
} CompileTarget;

bool codegen_compile(const CompileTarget *target, CompileOutput output, const IrModule *module,
                     const CodegenOptions *options, CodegenImage *image, Diag *diag);

/* Begins CODEGEN_ENTRY, and leaves the builder in its first block. */
LLVMValueRef codegen_begin_entry(Lowering *lowering, LLVMTypeRef *arguments, unsigned count);

/* Our IR arrives inlined and folded, so a few passes do nearly all that -O2 would, in a fraction
 * of its time. */
#define COMPILE_COMBINE "instcombine<no-verify-fixpoint>"
#define COMPILE_PASSES(after_unrolling)                                             \
    "always-inline,ipsccp,deadargelim,globaldce,function(lower-expect,sroa,early-"  \
    "cse," COMPILE_COMBINE                                                          \
    ",simplifycfg,loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),sroa," \
    "early-cse<memssa>," COMPILE_COMBINE ",simplifycfg," after_unrolling ")"

#endif
