/* Grid rows, which have nothing to do with the rows of a jagged array. A division, a shift or a
 * mask lays consecutive numbers out as a grid. Along a row the result is either uniform, as `i / n`
 * is, or has stride 1, as `i % n` and `i ^ 64` have. */
#ifndef CILGPU_IR_SIMD_GRID_ROWS_H
#define CILGPU_IR_SIMD_GRID_ROWS_H

#include "ir/build.h"
#include "ir/simd/facts.h"

static inline bool simd_is_row_operation(IrOp op)
{
    return ir_gives_quotient(op) || ir_gives_remainder(op) || op == IR_OR || op == IR_XOR;
}

/* The shape of a row operation with a stride in some operand; `kind` is the worst of its operands'.
 */
SimdShape simd_row_shape(const SimdFacts *facts, IrRef ref, SimdKind kind);

/* Whether a body stops at the end of this value's row, which keeps the value affine. */
bool simd_cuts_rows(const SimdFacts *facts, IrRef ref);

/* Whether it cuts rows whose length only a launch can tell. */
bool simd_cuts_unknown_rows(const SimdFacts *facts, IrRef ref);

/* The rest build code from `bases`, the values of the operands in lane 0. */

/* How many numbers after lane 0's are in the same row; unsigned. */
IrRef simd_rest_of_row(IrBuilder *builder, const SimdFacts *facts, IrRef ref, const IrRef *bases);

/* A bool: whether the rows have at least that length. */
IrRef simd_rows_reach(IrBuilder *builder, const SimdFacts *facts, IrRef ref, const IrRef *bases,
                      uint32_t length);

/* The divisor, or 1 if the division would trap. */
IrRef simd_safe_divisor(IrBuilder *builder, IrOp op, const IrRef *bases);

#endif
