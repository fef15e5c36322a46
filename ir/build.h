/* Making and editing IR. Pure operations fold as they are built, so a call may return an
 * existing value or a constant. */
#ifndef CILGPU_IR_BUILD_H
#define CILGPU_IR_BUILD_H

#include "ir/ir.h"

typedef struct IrBuilder {
    IrFunction *function;
    IrBlockRef block;
    IrRef before; /* none: at the end of the block */
    Site *site;
} IrBuilder;

/* Inserts before `ref`, with its site. */
IrBuilder ir_builder_before(IrFunction *function, IrRef ref);

/* In a block that has its terminator: just before that, or just after the phis. */
IrBuilder ir_builder_at_end(IrFunction *function, IrBlockRef block);
IrBuilder ir_builder_after_phis(IrFunction *function, IrBlockRef block);

/* At the start of the function. */
IrBuilder ir_builder_after_slots(IrFunction *function);

/* Where an operand is needed: before its user, or for a phi, at the end of that predecessor. */
IrBuilder ir_builder_for_use(IrFunction *function, IrRef user, uint32_t position);

/* The one value for an IR_BLOCKLESS operation. */
IrRef ir_blockless(IrFunction *function, IrOp op, IrType type, int64_t immediate);
IrRef ir_constant(IrFunction *function, IrType type, int64_t bits);         /* cut to the type */
IrRef ir_constant_like(const IrBuilder *builder, IrRef like, int64_t bits); /* of its type */
IrRef ir_float_constant(IrFunction *function, IrType type, double value);
IrRef ir_parameter(IrFunction *function, uint32_t index);
bool ir_is_constant(const IrFunction *function, IrRef ref, int64_t *bits);

IrRef ir_emit(IrBuilder *builder, IrOp op, IrType type, int64_t immediate, uint32_t operand_count,
              const IrRef *operands);

/* Like ir_emit, but never folds. Without `operands` they are all none. */
IrRef ir_insert(IrBuilder *builder, IrOp op, IrType type, int64_t immediate, uint32_t operand_count,
                const IrRef *operands);

IrRef ir_unary(IrBuilder *builder, IrOp op, IrType type, IrRef operand);
IrRef ir_binary(IrBuilder *builder, IrOp op, IrRef left, IrRef right); /* comparisons too */
IrRef ir_with_constant(IrBuilder *builder, IrOp op, IrRef left, int64_t right);
IrRef ir_not(IrBuilder *builder, IrRef condition);
IrRef ir_select(IrBuilder *builder, IrRef condition, IrRef if_true, IrRef if_false);
IrRef ir_resize(IrBuilder *builder, IrRef integer, IrType type, bool is_signed);
IrRef ir_offset(IrBuilder *builder, IrRef pointer, int64_t offset_bytes);
IrRef ir_element(IrBuilder *builder, IrRef pointer, IrRef index, int64_t stride_bytes);
IrRef ir_load(IrBuilder *builder, IrType type, IrRef pointer, uint32_t alignment);
void ir_store(IrBuilder *builder, IrRef pointer, IrRef value, uint32_t alignment);

/* The bytes that an OFFSET or an ELEMENT adds to its pointer, as an i64. */
IrRef ir_displacement(IrBuilder *builder, IrRef address);

/* `index` and `length` may be none. Emits nothing if the condition is constant true. */
void ir_check(IrBuilder *builder, IrRef condition, uint32_t fault, IrRef index, IrRef length);

/* The same with two details or more, and never left out. */
void ir_check_with_details(IrBuilder *builder, IrRef condition, uint32_t fault, uint32_t count,
                           const IrRef *details);

/* The slot has type POINTER, and goes at the start of the entry block. */
IrRef ir_slot(IrFunction *function, uint32_t size_bytes);

/* With one operand, none so far, for each present predecessor. */
IrRef ir_phi(IrFunction *function, IrBlockRef block, IrType type);

IrBlockRef ir_add_block(IrFunction *function);

/* These end the builder's block and add the edges; each phi of a target gains an operand, none.
 * A branch on a constant, or to one target twice, is a jump. */
void ir_jump(IrBuilder *builder, IrBlockRef target);
void ir_branch(IrBuilder *builder, IrRef condition, IrBlockRef if_true, IrBlockRef if_false);

/* Points outgoing edge `side` of `block` at a `target` that is not yet its successor. Each phi of
 * the target gains an operand, none. */
void ir_redirect(IrFunction *function, IrBlockRef block, uint32_t side, IrBlockRef target);

/* Puts a new block, which it returns, on outgoing edge `side` of `block`. */
IrBlockRef ir_split_edge(IrFunction *function, IrBlockRef block, uint32_t side);

/* Turns the branch that ends `block` into a jump along edge `side`. */
void ir_decide_branch(IrFunction *function, IrBlockRef block, uint32_t side);

/* Joins `block`, which has no phi, to its only predecessor, which ends in a jump. */
void ir_join_to_predecessor(IrFunction *function, IrBlockRef block);

/* Moves a value that is no terminator to where the builder inserts. */
void ir_move(const IrBuilder *builder, IrRef ref);

/* Moves `ref` and all after it, with the outgoing edges, to a new block, which it returns. The old
 * block is left without a terminator. */
IrBlockRef ir_split_block(IrFunction *function, IrRef ref);

/* Reads each table as if it were a buffer. */
void ir_lookups_to_loads(IrFunction *function);

/* Changes the operands of one user. */
void ir_substitute(IrFunction *function, IrRef user, IrRef old, IrRef replacement);

/* Removes `ref`; its uses now mean `replacement`. */
void ir_replace(IrFunction *function, IrRef ref, IrRef replacement);

/* Removing a terminator removes its edges and their phi operands; a target's last predecessor
 * takes the vacant position. */
void ir_remove(IrFunction *function, IrRef ref);

#endif
