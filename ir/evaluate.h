/* Arithmetic on the bits of constants, as IR_CONSTANT holds them. */
#ifndef CILGPU_IR_EVALUATE_H
#define CILGPU_IR_EVALUATE_H

#include "ir/ops.h"

int64_t ir_cut_to_type(IrType type, uint64_t bits);

/* All ones, as wide as the type. */
uint64_t ir_mask(IrType type);

int64_t ir_float_to_bits(IrType type, double value);
double ir_float_from_bits(IrType type, int64_t bits);

/* Computes an operation whose first operand has type `from`; `operands` has three entries. False
 * where the result is undefined, may differ between devices, or is no arithmetic at all. */
bool ir_evaluate(IrOp op, IrType type, int64_t immediate, IrType from, const int64_t *operands,
                 int64_t *result);

#endif
