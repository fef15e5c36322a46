/* Shorthands for building and searching the IR of a grouped kernel. */
#include "ir/counted_loop.h"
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

void group_leave_if(IrBuilder *builder, IrRef condition, IrBlockRef target)
{
    IrBlockRef next = ir_add_block(builder->function);
    ir_branch(builder, condition, target, next);
    builder->block = next;
}

void group_zero_words(IrBuilder *builder, IrRef pointer, IrRef first, uint32_t end, uint32_t step)
{
    IrFunction *function = builder->function;
    IrBlockRef rest = ir_split_block(function, builder->before);
    IrBuilder at = {function, builder->block, IR_NONE, builder->site};
    IrCountedLoop loop = ir_begin_loop(&at, first, IR_SLT, group_integer(&at, end));
    ir_store(&at, ir_element(&at, pointer, loop.index, sizeof(int64_t)),
             ir_constant(function, IR_I64, 0), sizeof(int64_t));
    ir_end_loop(&at, loop, group_integer(&at, step));
    ir_jump(&at, rest);
    builder->block = rest;
}
