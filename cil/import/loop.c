#include "cil/import/loop.h"

Loop cil_begin_loop(Compiler *compiler, IrRef count)
{
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrRef zero = cil_int32(compiler, 0);
    Loop loop = {.header = ir_add_block(function), .exit = ir_add_block(function)};
    IrBlockRef body = ir_add_block(function);
    ir_jump(builder, loop.header);
    builder->block = loop.header;
    loop.index = ir_phi(function, loop.header, IR_I32);
    ir_value(function, loop.index)->operands[0] = zero;
    ir_branch(builder, ir_binary(builder, IR_SLT, loop.index, count), body, loop.exit);
    builder->block = body;
    return loop;
}

void cil_end_loop(Compiler *compiler, Loop loop)
{
    IrBuilder *builder = &compiler->builder;
    IrRef next = ir_binary(builder, IR_ADD, loop.index, cil_int32(compiler, 1));
    ir_jump(builder, loop.header);
    ir_value(builder->function, loop.index)->operands[1] = next;
    builder->block = loop.exit;
}

void cil_fill(Compiler *compiler, IrRef destination, Operand value, IrRef count, Type *element)
{
    Loop loop = cil_begin_loop(compiler, count);
    cil_store(compiler,
              ir_element(&compiler->builder, destination, loop.index, cil_stride(element)), value,
              element);
    cil_end_loop(compiler, loop);
}

void cil_copy(Compiler *compiler, IrRef destination, IrRef source, IrRef count, Type *element)
{
    IrBuilder *builder = &compiler->builder;
    Loop loop = cil_begin_loop(compiler, count);
    Operand value =
        cil_load(compiler, ir_element(builder, source, loop.index, cil_stride(element)), element);
    cil_store(compiler, ir_element(builder, destination, loop.index, cil_stride(element)), value,
              element);
    cil_end_loop(compiler, loop);
}
