/* Spilling: keeping live values in memory, which holds only numbers, while a function is suspended
 * at a barrier or a recursive call. */
#ifndef CILGPU_IR_LOWER_SPILLS_H
#define CILGPU_IR_LOWER_SPILLS_H

#include "ir/build.h"

/* A bool is kept as an i32. */
static inline IrType ir_spilled_type(IrType type)
{
    return type == IR_BOOL ? IR_I32 : type;
}

void ir_spill(IrBuilder *builder, IrRef pointer, IrRef value);

/* A value of `type`, from the number that was kept. */
IrRef ir_unspill(IrBuilder *builder, IrRef kept, IrType type);

/* Computes each pointer that `is_live`, which is by value, again at its uses, from numbers and from
 * the pointers of the blocks before `first_block`. Returns a use whose pointer was read from
 * memory, for which that cannot be done; else none. */
IrRef ir_rematerialise_pointers(IrFunction *function, const bool *is_live, IrBlockRef first_block,
                                Arena *arena);

#endif
