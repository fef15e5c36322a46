/* Local rewriting of one pure operation, shared by the builder and ir_simplify. A rule returns the
 * value that stands for the expression, or none. Rules never look through a phi. */
#ifndef CILGPU_IR_OPT_FOLD_FOLD_H
#define CILGPU_IR_OPT_FOLD_FOLD_H

#include "ir/build.h"
#include "ir/evaluate.h"

enum { IR_EXPRESSION_OPERANDS = 3 };

/* A copy of a value, which stays put while others are built. It has no padding, so it can be a key;
 * operands are current, and none beyond the last. */
typedef struct IrExpression {
    int64_t immediate;
    IrOp op;
    IrType type;
    uint32_t operand_count;
    IrRef operands[IR_EXPRESSION_OPERANDS];
} IrExpression;

/* False if the operation is not one that can fold. */
bool ir_expression(const IrFunction *function, IrOp op, IrType type, int64_t immediate,
                   uint32_t operand_count, const IrRef *operands, IrExpression *expression);

/* Takes any value, but leaves out operands past the third. */
IrExpression ir_expression_of(const IrFunction *function, IrRef ref);

/* May also swap the operands, to put a constant on the right. */
IrRef ir_fold(IrBuilder *builder, IrExpression *expression);

IrRef ir_fold_integer(IrBuilder *builder, const IrExpression *expression);
IrRef ir_fold_comparison(IrBuilder *builder, const IrExpression *expression);
IrRef ir_fold_select(IrBuilder *builder, const IrExpression *expression);

/* The bits of an integer or bool that may be set. */
uint64_t ir_possible_bits(const IrFunction *function, IrRef ref);

/* Turns an integer comparison into its opposite; false for any other expression. */
bool ir_invert_comparison(IrExpression *expression);

/* A negative condition is a not, NE, SLE or ULE. Branches and selects take only positive ones, so
 * that a test and its opposite get one value number. */
bool ir_is_negative(const IrFunction *function, IrRef condition);

/* The bool that `ref` widens, or none. */
IrRef ir_widened_bool(const IrFunction *function, IrRef ref);

#endif
