/* The one lowering from IR to LLVM, for PTX and for native code. It promises LLVM nothing that
 * .NET does not: no flags against wrapping, no `inbounds`, and no loop is assumed to end. */
#ifndef CILGPU_CODEGEN_LLVM_LOWER_H
#define CILGPU_CODEGEN_LLVM_LOWER_H

#include "codegen/codegen.h"
#include "ir/analysis/provenance.h"
#include "ir/simd/simd.h"
#include "ir/vectors.h"

#include <llvm-c/Core.h>

typedef struct Lowering Lowering;

/* What differs between a GPU and the processor. */
typedef struct LowerTarget {
    unsigned device_space, private_space;
    const char *atomic_scope;
    const IrSimdMachine *machine; /* where there are vectors */
    /* A function that LLVM has no exact instruction for. */
    LLVMValueRef (*library_math)(Lowering *lowering, IrMath math, LLVMValueRef *operands);
    /* On a GPU: from IR_LAUNCH to IR_BALLOT, as ir_group_lower leaves them. */
    LLVMValueRef (*group)(Lowering *lowering, IrRef ref);
    unsigned shared_space;
    /* NULL where the atomic instruction for floats in device memory is exact. */
    LLVMValueRef (*add_float)(Lowering *lowering, LLVMValueRef target, LLVMValueRef addend);
    /* NULL where the IR has no atomic minimum or maximum of floats left. */
    LLVMValueRef (*float_extreme)(Lowering *lowering, IrAtomic kind, LLVMValueRef target,
                                  LLVMValueRef operand);
    /* NULL where slots are on the stack. Otherwise it lowers them, and every access to them. */
    LLVMValueRef (*private_memory)(Lowering *lowering, IrRef ref);
} LowerTarget;

/* Spills 0 and 1 hold the operands of a loop over lanes. */
enum { LOWER_RESULT_SPILL = 2, LOWER_SPILL_COUNT };

/* The function being lowered. */
typedef struct LowerFrame {
    const IrFunction *source;
    LLVMValueRef function;
    LLVMValueRef *values; /* by ref */
    const bool *vectors;
    LLVMBasicBlockRef *starts; /* by block; one block of ours may become several */
    LLVMBasicBlockRef *ends;
    LLVMValueRef spills[LOWER_SPILL_COUNT]; /* a vector each, for all loops over lanes */
    LLVMBasicBlockRef abandon;              /* returns "faulted" */
    LLVMBasicBlockRef report; /* fills the fault record from its phis, then abandons */
    uint32_t report_count;
} LowerFrame;

struct Lowering {
    const IrModule *source;
    const CodegenOptions *options;
    const LowerTarget *target;
    Arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    IrProvenance provenance;
    LLVMValueRef *functions; /* by function */
    LLVMValueRef **values;   /* by function and ref */
    bool streams;            /* some store may bypass the cache */
    uint64_t placed_bytes;   /* of the slots that `private_memory` has met */
    LowerFrame frame;
};

/* Every function takes these, then the kernel's parameters, then its own arguments. It returns a
 * struct: true unless it faulted, then its results. */
enum { LOWER_ITERATION, LOWER_FAULT_RECORD, LOWER_FIRST_PARAMETER };

/* lower.c */
void lower_functions(Lowering *lowering);
LLVMValueRef lower_operand(Lowering *lowering, IrRef ref, uint32_t position);

/* As a vector, if the function has several lanes. */
LLVMValueRef lower_vector_operand(Lowering *lowering, IrRef ref, uint32_t position);

/* A parameter from its 8 bytes, which arrive as lower_word_type. */
LLVMTypeRef lower_word_type(const Lowering *lowering, uint32_t parameter);
LLVMValueRef lower_parameter(Lowering *lowering, uint32_t parameter, LLVMValueRef word);

/* Calls function `index` with arguments laid out as above. */
LLVMValueRef lower_call(Lowering *lowering, uint32_t index, LLVMValueRef *arguments);

/* lower_switch.c: in place of the branch that ends `head`, if a long switch starts there. Sets the
 * `ends` of the blocks that it has lowered. */
bool lower_switch(Lowering *lowering, IrBlockRef head);

/* lower_fault.c */
void lower_check(Lowering *lowering, IrRef ref);
void lower_check_lanes(Lowering *lowering, IrRef ref);
void lower_fault(Lowering *lowering, IrRef ref);

/* Returns "faulted" if the condition fails; the fault record is already filled. */
void lower_leave_unless(Lowering *lowering, LLVMValueRef condition);

/* lower_arithmetic.c: any pure operation on numbers. Operands are all scalars or all vectors. */
LLVMValueRef lower_arithmetic(Lowering *lowering, const IrValue *value, LLVMValueRef *operands);

/* A library function of floats, by way of its form for doubles. */
LLVMValueRef lower_in_double(Lowering *lowering, IrMath math, LLVMValueRef *operands);

/* lower_lane_math.c */
LLVMValueRef lower_lane_math(Lowering *lowering, IrMath math, LLVMValueRef *operands);

/* lower_memory.c: from IR_SLOT to IR_COMPARE_EXCHANGE. */
LLVMValueRef lower_memory(Lowering *lowering, IrRef ref);

/* Makes a load from a slot that was never written give one arbitrary value, not LLVM's `undef`. */
LLVMValueRef lower_freeze(Lowering *lowering, IrRef pointer, LLVMValueRef loaded);
LLVMValueRef lower_offset(Lowering *lowering, LLVMValueRef pointer, int64_t offset_bytes);
LLVMValueRef lower_compare_exchange(Lowering *lowering, LLVMValueRef pointer, LLVMValueRef expected,
                                    LLVMValueRef desired);

/* Makes a load or a store a relaxed atomic one. */
LLVMValueRef lower_make_atomic(const Lowering *lowering, LLVMValueRef access);

/* The first is the bare instruction; the second uses the target's functions where needed. */
LLVMValueRef lower_plain_atomic(Lowering *lowering, IrAtomic kind, LLVMValueRef pointer,
                                LLVMValueRef operand);
LLVMValueRef lower_atomic(Lowering *lowering, IrAtomic kind, LLVMValueRef pointer,
                          LLVMValueRef operand);

/* lower_lanes.c: from IR_LOAD_LANES to IR_ACCUMULATE. */
LLVMValueRef lower_lanes(Lowering *lowering, IrRef ref);

/* These give the lowest address of an access to records, and for each field from there whether it
 * is touched. */
LLVMValueRef lower_lowest_record(Lowering *lowering, IrRef ref, IrInterleave layout,
                                 uint32_t field_bytes);
LLVMValueRef lower_field_mask(Lowering *lowering, LLVMValueRef mask, IrInterleave layout);

/* lower_save.c */
void lower_save(Lowering *lowering, IrRef ref);

/* lower_tile.c */
void lower_load_tile(Lowering *lowering, IrRef ref);
void lower_store_tile(Lowering *lowering, IrRef ref);

/* vectors.c */
typedef struct LowerLaneLoop {
    LLVMValueRef scalars[2]; /* the present lane of each operand */
    LLVMValueRef remaining, lane;
    LLVMBasicBlockRef header, exit;
} LowerLaneLoop;

/* A loop over the active lanes, whose body the caller builds between these two calls. The second
 * takes the body's result and gives the vector of them; `result` is void and NULL if it has none.
 */
LowerLaneLoop lower_begin_lanes(Lowering *lowering, LLVMValueRef mask, const LLVMValueRef *operands,
                                unsigned count, LLVMTypeRef result);
LLVMValueRef lower_end_lanes(Lowering *lowering, const LowerLaneLoop *loop, LLVMValueRef result);

/* Element `order[k]` of the two vectors side by side, for each k. `right` may be NULL. */
LLVMValueRef lower_shuffle(Lowering *lowering, LLVMValueRef left, LLVMValueRef right,
                           const unsigned *order, unsigned count);
LLVMValueRef lower_slice(Lowering *lowering, LLVMValueRef vector, unsigned first, unsigned count);

/* The parts are vectors of one type, and their count is a power of two. Overwrites `parts`. */
LLVMValueRef lower_concatenate(Lowering *lowering, LLVMValueRef *parts, unsigned count);

/* Stores a vector in one of the frame's spills, and returns that. */
LLVMValueRef lower_spill(Lowering *lowering, unsigned number, LLVMValueRef vector);

/* To take a vector of pointers apart through memory, as loads are faster than extractions. */
void lower_set_aside(Lowering *lowering, LLVMValueRef pointers);
LLVMValueRef lower_pointer_set_aside(Lowering *lowering, unsigned lane);

/* Marks a load or a store, and returns it. */
LLVMValueRef lower_unaligned(LLVMValueRef access);

/* An integer with a bit for each lane of a mask; a scalar stays as it is. */
LLVMValueRef lower_mask_bits(Lowering *lowering, LLVMValueRef mask);
LLVMValueRef lower_any(Lowering *lowering, LLVMValueRef mask);
LLVMValueRef lower_lowest_bit(Lowering *lowering, LLVMValueRef bits);
LLVMValueRef lower_lane_numbers(Lowering *lowering);

/* build.c */
/* In the function's frame, wherever the builder is. */
LLVMValueRef lower_reserve(Lowering *lowering, LLVMTypeRef type);
LLVMTypeRef lower_type(const Lowering *lowering, IrType type);
LLVMValueRef lower_integer(const Lowering *lowering, IrType type, int64_t value);
LLVMBasicBlockRef lower_add_block(Lowering *lowering);
unsigned lower_use_count(LLVMValueRef value);

/* An operation on a scalar integer and a constant, which is cut to its width. */
LLVMValueRef lower_with(const Lowering *lowering, LLVMOpcode opcode, LLVMValueRef integer,
                        uint64_t constant);

/* The lanes of a vector; 0 for a scalar. */
unsigned lower_lanes_of(LLVMValueRef value);
LLVMTypeRef lower_element_type(LLVMValueRef value);
bool lower_is_single(LLVMValueRef real);

/* The type `element`, or the constant `scalar`, with as many lanes as `like`. */
LLVMTypeRef lower_type_like(LLVMTypeRef element, LLVMValueRef like);
LLVMValueRef lower_constant_like(Lowering *lowering, LLVMValueRef scalar, LLVMValueRef like);
LLVMValueRef lower_real_like(Lowering *lowering, double real, LLVMValueRef like);
LLVMValueRef lower_compare_real(Lowering *lowering, LLVMRealPredicate predicate, LLVMValueRef real,
                                double bound);
LLVMValueRef lower_splat(Lowering *lowering, LLVMValueRef value, unsigned lanes);

LLVMValueRef lower_intrinsic(Lowering *lowering, const char *name, LLVMTypeRef *overloads,
                             unsigned overload_count, LLVMValueRef *arguments,
                             unsigned argument_count);

/* An intrinsic that is overloaded on the type of its first argument alone. */
LLVMValueRef lower_simple_intrinsic(Lowering *lowering, const char *name, LLVMValueRef *arguments,
                                    unsigned argument_count);

/* left * right + addend, rounded once. */
LLVMValueRef lower_fma(Lowering *lowering, LLVMValueRef left, LLVMValueRef right,
                       LLVMValueRef addend);

/* Calls a library function without effects, whose arguments and result have one type. */
LLVMValueRef lower_pure_call(Lowering *lowering, const char *name, LLVMValueRef *arguments,
                             unsigned argument_count);

/* `owner` is a function or a call; `index` is LLVMAttributeFunctionIndex, or an argument's plus
 * one. */
void lower_attribute(const Lowering *lowering, LLVMValueRef owner, LLVMAttributeIndex index,
                     const char *name, uint64_t value);
void lower_text_attribute(const Lowering *lowering, LLVMValueRef function, const char *key,
                          const char *value);
void lower_tag(const Lowering *lowering, LLVMValueRef instruction, const char *kind,
               LLVMMetadataRef *fields, size_t field_count);

/* Goes to `unlikely` unless the condition holds, and else carries on in a new block. */
void lower_expect(Lowering *lowering, LLVMValueRef condition, LLVMBasicBlockRef unlikely);

#endif
