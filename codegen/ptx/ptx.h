/* The parts of a PTX kernel that the processor's has no use for. */
#ifndef CILGPU_CODEGEN_PTX_PTX_H
#define CILGPU_CODEGEN_PTX_PTX_H

#include "codegen/llvm/lower.h"
#include "ir/lower/privatisation.h"

enum { PTX_GLOBAL_SPACE = 1, PTX_SHARED_SPACE = 3, PTX_LOCAL_SPACE = 5 };

/* entry.c: after lower_functions. */
void ptx_build_entry(Lowering *lowering);

/* The x of a special register, such as "tid", as an i32. */
LLVMValueRef ptx_register(Lowering *lowering, const char *name);

/* Begins a function that is always inlined, and leaves the builder in its first block. */
LLVMValueRef ptx_begin_inlined(Lowering *lowering, const char *name, LLVMTypeRef type);

/* A loop over the i32 values below `end`, whose body the caller builds between these two calls. */
typedef struct PtxLoop {
    LLVMValueRef counter;
    LLVMBasicBlockRef header, exit;
} PtxLoop;

PtxLoop ptx_begin_loop(Lowering *lowering, LLVMValueRef start, LLVMValueRef end);
void ptx_end_loop(Lowering *lowering, PtxLoop loop, LLVMValueRef stride);

/* coarsening.c: how many consecutive iterations a thread should run; a power of two. */
uint32_t ptx_coarsening(const Lowering *lowering);

/* privatised_atomics.c */
typedef struct PtxCopies {
    IrPrivateCopies all;
    LLVMValueRef *cells; /* by copy: its array in shared memory */
} PtxCopies;

/* Straight after lower_functions: sends the kernel's privatisable atomics to shared memory. */
PtxCopies ptx_privatise_atomics(Lowering *lowering);

/* Every thread of a block must pass through both. `parameters` are the kernel's. */
void ptx_clear_copies(Lowering *lowering, const PtxCopies *copies);
void ptx_merge_copies(Lowering *lowering, const PtxCopies *copies, const LLVMValueRef *parameters);

/* groups.c */
LLVMValueRef ptx_group(Lowering *lowering, IrRef ref);
LLVMValueRef ptx_wait_for_block(Lowering *lowering);

/* A variable in shared memory, which starts with any contents. */
LLVMValueRef ptx_add_shared(Lowering *lowering, const char *name, LLVMTypeRef type,
                            unsigned alignment);

/* Makes the entry's blocks the groups, and gives the thread's iteration. `first` is an i64. */
LLVMValueRef ptx_begin_item(Lowering *lowering, LLVMValueRef first);

/* frames.c: a module that has a codegen_ptx_frame_bytes takes the frames as its last parameter. The
 * entry replaces that by the frame of its thread, whose number in the grid is an i32. */
LLVMValueRef ptx_find_frame(Lowering *lowering, LLVMValueRef frames, LLVMValueRef thread);
LLVMValueRef ptx_use_frame(Lowering *lowering, IrRef ref);

/* nan.c: after LLVM's passes. */
void ptx_keep_nans(Lowering *lowering);

/* atomics.c: one call, whose operands are these two. */
LLVMValueRef ptx_add_float(Lowering *lowering, LLVMValueRef target, LLVMValueRef addend);

/* extremes.c: likewise. */
LLVMValueRef ptx_float_extreme(Lowering *lowering, IrAtomic kind, LLVMValueRef target,
                               LLVMValueRef operand);

/* Between a float's bits and an integer that orders it, for that kind of extreme. */
LLVMValueRef ptx_rank_of(Lowering *lowering, IrAtomic kind, LLVMValueRef bits);
LLVMValueRef ptx_bits_of_rank(Lowering *lowering, IrAtomic kind, LLVMValueRef rank);

/* math.c */
LLVMValueRef ptx_math(Lowering *lowering, IrMath math, LLVMValueRef *operands);

/* Whether that is free of branches and calls. */
bool ptx_math_is_straight(IrMath math, IrType type);

/* lines.c: does nothing unless the module's sites have lines. */
void ptx_add_lines(const Lowering *lowering);

/* libclc.c: the engine holds libclc's bitcode, so that users need no toolkit. The second links the
 * functions that were called, if any. */
LLVMValueRef libclc_call(Lowering *lowering, IrMath math, LLVMValueRef *operands);
bool libclc_link(Lowering *lowering, Diag *diag);

#endif
