/* Replaces the IR_GROUP values, such as an item's index, by arithmetic on the iteration. */
#include "ir/group/cut.h"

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
    IR_EACH_OP (function, IR_GROUP, question) {
        IrRef answer = values[ir_value(function, question)->immediate];
        if (answer)
            ir_replace(function, question, answer);
    }
}

void group_index_by_iteration(IrBuilder *builder)
{
    IrFunction *function = builder->function;
    IrRef iteration = ir_blockless(function, IR_ITERATION, IR_I32, 0);
    IrRef size = group_integer(builder, ir_group_geometry(function->module).size);
    IrRef values[IR_GROUP_VALUE_COUNT] = {[IR_GROUP_ITEM] =
                                              ir_binary(builder, IR_UREM, iteration, size)};
    group_split_index(builder, values[IR_GROUP_ITEM], IR_LAUNCH_ITEMS, values + IR_GROUP_ITEM_X);
    group_split_index(builder, ir_binary(builder, IR_UDIV, iteration, size), IR_LAUNCH_GROUPS,
                      values + IR_GROUP_GROUP_X);
    group_replace_values(function, values);
}
