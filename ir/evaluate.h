/* Arithmetic on the bits of constants, as IR_CONSTANT holds them. */
#ifndef CILGPU_IR_EVALUATE_H
#define CILGPU_IR_EVALUATE_H

#include "ir/ir.h"

int64_t ir_cut_to_type(IrType type, uint64_t bits);

/* All ones, as wide as the type. */
uint64_t ir_mask(IrType type);

int64_t ir_float_to_bits(IrType type, double value);
double ir_float_from_bits(IrType type, int64_t bits);

/* Computes an operation whose first operand has type `from`; `operands` has three entries. False
 * where the result is undefined, may differ between devices, or is no arithmetic at all. */
bool ir_evaluate(IrOp op, IrType type, int64_t immediate, IrType from, const int64_t *operands,
                 int64_t *result);

/* Gives the bits of a parameter or a phi; false if they are not known. */
typedef bool IrLeaf(const void *context, const IrValue *leaf, int64_t *bits);

/* The same for a tree of such operations, at most `depth` deep, on constants and leaves. */
bool ir_compute(const IrFunction *function, IrRef ref, uint32_t depth, IrLeaf *leaf,
                const void *context, int64_t *result);

#endif
