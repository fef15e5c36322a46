#include "cil/import/loop.h"

IrCountedLoop cil_begin_loop(Compiler *compiler, IrRef count)
{
    return ir_begin_loop(&compiler->builder, cil_int32(compiler, 0), IR_SLT, count);
}

void cil_leave_loop_unless(Compiler *compiler, IrCountedLoop loop, IrRef condition)
{
    IrBlockRef next = ir_add_block(compiler->builder.function);
    ir_branch(&compiler->builder, condition, next, loop.exit);
    compiler->builder.block = next;
}

void cil_end_loop(Compiler *compiler, IrCountedLoop loop)
{
    ir_end_loop(&compiler->builder, loop, cil_int32(compiler, 1));
}

void cil_fill(Compiler *compiler, IrRef destination, Operand value, IrRef count, Type *element)
{
    value = cil_coerce(compiler, value, element);
    IrCountedLoop loop = cil_begin_loop(compiler, count);
    cil_store(compiler,
              ir_element(&compiler->builder, destination, loop.index, cil_stride(element)), value,
              element);
    cil_end_loop(compiler, loop);
}

/* Pointers to private memory cannot be ordered, so this compares the destination with each place in
 * the source where an element, or a part of one after a cast, may start. */
static IrRef is_among_places(Compiler *compiler, IrRef destination, IrRef source, IrRef count,
                             uint32_t stride, IrRef spacing)
{
    IrBuilder *builder = &compiler->builder;
    count = ir_binary(builder, IR_MUL, count,
                      ir_binary(builder, IR_UDIV, cil_int32(compiler, stride), spacing));
    IrCountedLoop loop = cil_begin_loop(compiler, count);
    IrRef offset = ir_binary(builder, IR_MUL, ir_resize(builder, loop.index, IR_I64, true),
                             ir_resize(builder, spacing, IR_I64, true));
    cil_leave_loop_unless(
        compiler, loop,
        ir_binary(builder, IR_NE, ir_element(builder, source, offset, 1), destination));
    cil_end_loop(compiler, loop);
    return ir_binary(builder, IR_SLT, loop.index, count);
}

/* Whether the destination starts inside the source. */
static IrRef starts_inside(Compiler *compiler, IrRef destination, IrRef source, IrRef count,
                           uint32_t stride)
{
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrRef spacing = cil_member(compiler, (Member){.kind = MEMBER_SPACING, .number = stride}, IR_I32,
                               destination, source);
    IrBlockRef by_address = ir_add_block(function), by_search = ir_add_block(function),
               after = ir_add_block(function);
    ir_branch(builder, ir_with_constant(builder, IR_EQ, spacing, 0), by_address, by_search);
    IrRef is_inside = ir_phi(function, after, IR_BOOL);

    builder->block = by_address;
    IrRef to = ir_unary(builder, IR_ADDRESS, IR_I64, destination);
    IrRef distance = ir_binary(builder, IR_SUB, to, ir_unary(builder, IR_ADDRESS, IR_I64, source));
    IrRef size_bytes =
        ir_with_constant(builder, IR_MUL, ir_resize(builder, count, IR_I64, true), stride);
    IrRef answer = ir_binary(builder, IR_ULT, distance, size_bytes);
    ir_jump(builder, after);
    ir_feed_phi(function, is_inside, answer);

    builder->block = by_search;
    answer = is_among_places(compiler, destination, source, count, stride, spacing);
    ir_jump(builder, after);
    ir_feed_phi(function, is_inside, answer);
    builder->block = after;
    return is_inside;
}

/* A loop for each direction, so that every analysis sees the addresses move by a constant. */
void cil_copy(Compiler *compiler, IrRef destination, IrRef source, IrRef count, Type *element,
              IrRef backwards)
{
    IrBuilder *builder = &compiler->builder;
    cil_layout(compiler, element); /* it may be refused */
    uint32_t stride = cil_stride(element);
    IrBlockRef ways[] = {ir_add_block(builder->function), ir_add_block(builder->function)};
    IrBlockRef after = ir_add_block(builder->function);
    ir_branch(builder, backwards, ways[1], ways[0]);
    for (int descends = 0; descends < 2; descends++) {
        builder->block = ways[descends];
        IrRef last = ir_with_constant(builder, IR_ADD, count, -1);
        IrCountedLoop loop = cil_begin_loop(compiler, count);
        IrRef index = descends ? ir_binary(builder, IR_SUB, last, loop.index) : loop.index;
        Operand value = cil_load(compiler, ir_element(builder, source, index, stride), element);
        cil_store(compiler, ir_element(builder, destination, index, stride), value, element);
        cil_end_loop(compiler, loop);
        ir_jump(builder, after);
    }
    builder->block = after;
}

void cil_move(Compiler *compiler, IrRef destination, IrRef source, IrRef count, Type *element)
{
    cil_copy(compiler, destination, source, count, element,
             starts_inside(compiler, destination, source, count, cil_stride(element)));
}
