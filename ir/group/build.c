/* Shorthands for building and searching the IR of a grouped kernel. */
#include "ir/group/cut.h"

IrRefList group_values_of(const IrFunction *function, IrOp op)
{
    IrRefList found = {0};
    for (IrRef ref = 1; ref < function->values.count; ref++)
        if (ir_value(function, ref)->op == op && ir_value(function, ref)->block)
            GROUP_PUSH(function, found, ref);
    return found;
}

IrRef group_integer(const IrBuilder *builder, int64_t number)
{
    return ir_constant(builder->function, IR_I32, number);
}

IrRef group_memory(IrBuilder *builder)
{
    return ir_insert(builder, IR_GROUP, IR_POINTER, IR_GROUP_MEMORY, 0, NULL);
}
