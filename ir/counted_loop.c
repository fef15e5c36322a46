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

void ir_leave_if(IrBuilder *builder, IrRef condition, IrBlockRef target)
{
    IrBlockRef next = ir_add_block(builder->function);
    ir_branch(builder, condition, target, next);
    builder->block = next;
}

void ir_zero_words(IrBuilder *builder, IrRef pointer, IrType word, IrRef first, IrRef end,
                   uint32_t step)
{
    IrBlockRef rest = ir_split_block(builder->function, builder->before);
    IrBuilder at = {builder->function, builder->block, IR_NONE, builder->site};
    uint32_t size_bytes = ir_type_info[word].size_bytes;
    IrCountedLoop loop = ir_begin_loop(&at, first, IR_SLT, end);
    ir_store(&at, ir_element(&at, pointer, loop.index, size_bytes),
             ir_constant(at.function, word, 0), size_bytes);
    ir_end_loop(&at, loop, ir_constant_like(&at, first, step));
    ir_jump(&at, rest);
    builder->block = rest;
}

IrBlockRef ir_clear_by_loop(IrFunction *function, IrRef clear)
{
    IrRef slot = ir_operand(function, clear, 0);
    int64_t words = (int64_t)(ir_slot_bytes(ir_value(function, slot)) / sizeof(int64_t));
    IrRef first = ir_constant(function, IR_I32, 0), end = ir_constant(function, IR_I32, words);
    IrBuilder builder = ir_builder_before(function, clear);
    ir_zero_words(&builder, slot, IR_I64, first, end, 1);
    ir_remove(function, clear);
    return builder.block;
}
