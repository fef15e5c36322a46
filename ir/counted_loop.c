#include "ir/counted_loop.h"

void ir_feed_phi(IrFunction *function, IrRef phi, IrRef value)
{
    ir_value(function, phi)->operands[ir_value(function, phi)->operand_count - 1] = value;
}

IrCountedLoop ir_begin_loop(IrBuilder *builder, IrRef start, IrOp test, IrRef end)
{
    IrFunction *function = builder->function;
    IrCountedLoop loop = {.header = ir_add_block(function), .exit = ir_add_block(function)};
    IrBlockRef body = ir_add_block(function);
    ir_jump(builder, loop.header);
    loop.index = ir_phi(function, loop.header, ir_type_of(function, start));
    ir_feed_phi(function, loop.index, start);
    builder->block = loop.header;
    ir_branch(builder, ir_binary(builder, test, loop.index, end), body, loop.exit);
    builder->block = body;
    return loop;
}

void ir_end_loop(IrBuilder *builder, IrCountedLoop loop, IrRef step)
{
    IrRef next = ir_binary(builder, IR_ADD, loop.index, step);
    ir_jump(builder, loop.header);
    ir_feed_phi(builder->function, loop.index, next);
    builder->block = loop.exit;
}
