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

IrBuilder group_builder_at_end(IrFunction *function, IrBlockRef block)
{
    return ir_builder_before(function, ir_block(function, block)->last);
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

IrRefList group_open_checks(IrFunction *function)
{
    IrRefList checks = group_values_of(function, IR_CHECK);
    for (uint32_t k = checks.count; k-- > 0;) {
        IrRef ref = checks.items[k];
        IrValue check = *ir_value(function, ref);
        IrBlockRef rest = ir_split_block(function, ref);
        IrBuilder failure = {function, ir_add_block(function), IR_NONE, check.site};
        ir_insert(&failure, IR_FAULT, IR_VOID, check.immediate, 2, check.operands + 1);
        ir_branch(&(IrBuilder){function, check.block, IR_NONE, check.site},
                  ir_operand(function, ref, 0), rest, failure.block);
        ir_remove(function, ref);
    }
    return group_values_of(function, IR_FAULT);
}

void group_split_index(IrBuilder *builder, IrRef flat, uint32_t first_extent, IrRef *coordinates)
{
    IrFunction *function = builder->function;
    IrRef launch = ir_group_launch(function->module);
    IrRef one = group_integer(builder, 1);
    uint32_t last = IR_GROUP_AXES - 1;
    for (; last > 0 && ir_operand(function, launch, first_extent + last) == one; last--)
        coordinates[last] = group_integer(builder, 0);
    for (uint32_t axis = 0; axis < last; axis++) {
        IrRef extent = ir_operand(function, launch, first_extent + axis);
        coordinates[axis] = ir_binary(builder, IR_UREM, flat, extent);
        flat = ir_binary(builder, IR_UDIV, flat, extent);
    }
    coordinates[last] = flat;
}

void group_replace_values(IrFunction *function, const IrRef *values)
{
    IrRefList questions = group_values_of(function, IR_GROUP);
    for (uint32_t k = 0; k < questions.count; k++) {
        IrRef answer = values[ir_value(function, questions.items[k])->immediate];
        if (answer)
            ir_replace(function, questions.items[k], answer);
    }
}

void group_index_by_iteration(IrBuilder *builder)
{
    IrFunction *function = builder->function;
    IrRef iteration = ir_floating(function, IR_ITERATION, IR_I32, 0);
    IrRef size = group_integer(builder, ir_group_shape(function->module).size);
    IrRef values[IR_GROUP_VALUE_COUNT] = {[IR_GROUP_ITEM] =
                                              ir_binary(builder, IR_UREM, iteration, size)};
    group_split_index(builder, values[IR_GROUP_ITEM], IR_LAUNCH_ITEMS, values + IR_GROUP_ITEM_X);
    group_split_index(builder, ir_binary(builder, IR_UDIV, iteration, size), IR_LAUNCH_GROUPS,
                      values + IR_GROUP_GROUP_X);
    group_replace_values(function, values);
}
