/* The type rule of each operation. */
#ifndef CILGPU_IR_TYPING_H
#define CILGPU_IR_TYPING_H

#include "ir/ir.h"

/* The value's operands must exist, in the number that its operation takes. Before ir_optimize has
 * `finished`, POINTER stands for either kind of pointer, and memory may hold references. */
bool ir_is_well_typed(const IrFunction *function, IrRef ref, bool finished);

static inline bool ir_is_number(IrType type)
{
    return ir_is_integer(type) || ir_is_float(type);
}

static inline bool ir_is_index(IrType type)
{
    return type == IR_I32 || type == IR_I64;
}

#endif
