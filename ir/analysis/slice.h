/* Backward slices: the values that some others are computed from. */
#ifndef CILGPU_IR_ANALYSIS_SLICE_H
#define CILGPU_IR_ANALYSIS_SLICE_H

#include "ir/ir.h"

/* Whether the operands of a value in a slice belong to it too. */
typedef bool IrSliceRule(const IrFunction *function, IrRef ref);

typedef struct IrSlice {
    const IrFunction *function;
    Arena *arena;
    IrSliceRule *follows; /* NULL if they always do */
    bool *has;            /* by value */
    IrRefList values;     /* breadth first */
} IrSlice;

/* An empty one, for the values that there are now. */
IrSlice ir_slice(const IrFunction *function, IrSliceRule *follows, Arena *arena);

/* Adds a value, and what it is computed from. */
void ir_slice_add(IrSlice *slice, IrRef ref);

/* Empties it, in time proportional to what it has. */
void ir_slice_clear(IrSlice *slice);

#endif
