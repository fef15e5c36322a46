#include "ir/analysis/slice.h"

IrSlice ir_slice(const IrFunction *function, IrSliceRule *follows, Arena *arena)
{
    return (IrSlice){function, arena, follows, ARENA_NEW(arena, bool, function->values.count)};
}

static void reach(IrSlice *slice, IrRef ref)
{
    if (!slice->has[ref])
        LIST_PUSH(slice->arena, slice->values, ref);
    slice->has[ref] = true;
}

void ir_slice_add(IrSlice *slice, IrRef ref)
{
    uint32_t next = slice->values.count;
    for (reach(slice, ref); next < slice->values.count; next++)
        if (!slice->follows || slice->follows(slice->function, slice->values.items[next]))
            IR_EACH_OPERAND (slice->function, slice->values.items[next], operand)
                reach(slice, operand);
}

void ir_slice_clear(IrSlice *slice)
{
    while (slice->values.count)
        slice->has[slice->values.items[--slice->values.count]] = false;
}
