/* Making values. edit.c places them and keeps the edges. */
#include "ir/build.h"

#include "ir/opt/fold/fold.h"

IrBuilder ir_builder_before(IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    return (IrBuilder){function, value->block, ref, value->site};
}

IrBuilder ir_builder_at_end(IrFunction *function, IrBlockRef block)
{
    return ir_builder_before(function, ir_block(function, block)->last);
}

IrBuilder ir_builder_after_phis(IrFunction *function, IrBlockRef block)
{
    IrRef ref = ir_block(function, block)->first;
    while (ir_value(function, ref)->op == IR_PHI)
        ref = ir_value(function, ref)->next;
    return ir_builder_before(function, ref);
}

IrBuilder ir_builder_after_slots(IrFunction *function)
{
    IrRef start = ir_block(function, IR_ENTRY_BLOCK)->first;
    while (ir_value(function, start)->op == IR_SLOT)
        start = ir_value(function, start)->next;
    return ir_builder_before(function, start);
}

IrBuilder ir_builder_for_use(IrFunction *function, IrRef user, uint32_t position)
{
    return ir_value(function, user)->op == IR_PHI
               ? ir_builder_at_end(function, ir_use_block(function, user, position))
               : ir_builder_before(function, user);
}

IrRef ir_blockless(IrFunction *function, IrOp op, IrType type, int64_t immediate)
{
    Arena *arena = &function->module->arena;
    const int64_t key[] = {((int64_t)op * IR_TYPE_COUNT) + type, immediate};
    uint64_t *known = arena_map_at(arena, &function->blockless, key, sizeof key);
    if (!*known) {
        LIST_PUSH(arena, function->values,
                  (IrValue){.op = op, .type = type, .immediate = immediate});
        *known = function->values.count - 1;
    }
    return (IrRef)*known;
}

IrRef ir_constant(IrFunction *function, IrType type, int64_t bits)
{
    return ir_blockless(function, IR_CONSTANT, type, ir_cut_to_type(type, (uint64_t)bits));
}

IrRef ir_constant_like(const IrBuilder *builder, IrRef like, int64_t bits)
{
    return ir_constant(builder->function, ir_type_of(builder->function, like), bits);
}

IrRef ir_float_constant(IrFunction *function, IrType type, double value)
{
    return ir_constant(function, type, ir_float_to_bits(type, value));
}

IrRef ir_parameter(IrFunction *function, uint32_t index)
{
    const IrParameter *parameter = &function->module->parameters.items[index];
    IrType type = parameter->kind == IR_PARAMETER_SCALAR ? parameter->type : IR_POINTER;
    return ir_blockless(function, IR_PARAMETER, type, index);
}

bool ir_is_constant(const IrFunction *function, IrRef ref, int64_t *bits)
{
    ref = ir_current(function, ref);
    const IrValue *value = ir_value(function, ref);
    if (!ref || value->op != IR_CONSTANT)
        return false;
    if (bits)
        *bits = value->immediate;
    return true;
}

IrRef ir_emit(IrBuilder *builder, IrOp op, IrType type, int64_t immediate, uint32_t operand_count,
              const IrRef *operands)
{
    if (ir_op_has(op, IR_BLOCKLESS))
        return ir_blockless(builder->function, op, type, immediate);
    IrExpression expression;
    if (!ir_expression(builder->function, op, type, immediate, operand_count, operands,
                       &expression))
        return ir_insert(builder, op, type, immediate, operand_count, operands);
    IrRef folded = ir_fold(builder, &expression);
    return folded ? folded
                  : ir_insert(builder, op, type, immediate, operand_count, expression.operands);
}

IrRef ir_unary(IrBuilder *builder, IrOp op, IrType type, IrRef operand)
{
    return ir_emit(builder, op, type, 0, 1, &operand);
}

IrRef ir_binary(IrBuilder *builder, IrOp op, IrRef left, IrRef right)
{
    IrType type = ir_is_comparison(op) ? IR_BOOL : ir_type_of(builder->function, left);
    return ir_emit(builder, op, type, 0, 2, (IrRef[]){left, right});
}

IrRef ir_with_constant(IrBuilder *builder, IrOp op, IrRef left, int64_t right)
{
    return ir_binary(builder, op, left, ir_constant_like(builder, left, right));
}

IrRef ir_not(IrBuilder *builder, IrRef condition)
{
    return ir_binary(builder, IR_XOR, condition, ir_constant(builder->function, IR_BOOL, 1));
}

IrRef ir_select(IrBuilder *builder, IrRef condition, IrRef if_true, IrRef if_false)
{
    return ir_emit(builder, IR_SELECT, ir_type_of(builder->function, if_true), 0, 3,
                   (IrRef[]){condition, if_true, if_false});
}

IrRef ir_resize(IrBuilder *builder, IrRef integer, IrType type, bool is_signed)
{
    IrType from = ir_type_of(builder->function, integer);
    if (from == type)
        return integer;
    if (ir_width(type) < ir_width(from))
        return ir_unary(builder, IR_TRUNCATE, type, integer);
    return ir_unary(builder, is_signed && from != IR_BOOL ? IR_SEXT : IR_ZEXT, type, integer);
}

IrRef ir_offset(IrBuilder *builder, IrRef pointer, int64_t offset_bytes)
{
    return ir_emit(builder, IR_OFFSET, ir_type_of(builder->function, pointer), offset_bytes, 1,
                   &pointer);
}

IrRef ir_element(IrBuilder *builder, IrRef pointer, IrRef index, int64_t stride_bytes)
{
    return ir_emit(builder, IR_ELEMENT, ir_type_of(builder->function, pointer), stride_bytes, 2,
                   (IrRef[]){pointer, index});
}

IrRef ir_displacement(IrBuilder *builder, IrRef address)
{
    IrFunction *function = builder->function;
    IrRef bytes = ir_constant(function, IR_I64, ir_value(function, address)->immediate);
    if (ir_value(function, address)->op == IR_OFFSET)
        return bytes;
    IrRef index = ir_resize(builder, ir_operand(function, address, 1), IR_I64, true);
    return ir_binary(builder, IR_MUL, index, bytes);
}

IrRef ir_load(IrBuilder *builder, IrType type, IrRef pointer, uint32_t alignment)
{
    return ir_insert(builder, IR_LOAD, type, alignment, 1, &pointer);
}

void ir_store(IrBuilder *builder, IrRef pointer, IrRef value, uint32_t alignment)
{
    ir_insert(builder, IR_STORE, IR_VOID, alignment, 2, (IrRef[]){pointer, value});
}

void ir_check(IrBuilder *builder, IrRef condition, uint32_t fault, IrRef index, IrRef length)
{
    int64_t holds = 0;
    if (ir_is_constant(builder->function, condition, &holds) && holds)
        return;
    IrRef zero = ir_constant(builder->function, IR_I32, 0);
    ir_insert(builder, IR_CHECK, IR_VOID, fault, 3,
              (IrRef[]){condition, index ? index : zero, length ? length : zero});
}

void ir_check_with_details(IrBuilder *builder, IrRef condition, uint32_t fault, uint32_t count,
                           const IrRef *details)
{
    IrRef operands[1 + IR_DETAIL_LIMIT] = {condition};
    for (uint32_t k = 0; k < count; k++)
        operands[1 + k] = ir_current(builder->function, details[k]);
    ir_insert(builder, IR_CHECK, IR_VOID, fault, 1 + count, operands);
}

static IrBuilder at_start(IrFunction *function, IrBlockRef block)
{
    return (IrBuilder){function, block, ir_block(function, block)->first, NULL};
}

IrRef ir_slot(IrFunction *function, uint32_t size_bytes)
{
    IrBuilder builder = at_start(function, IR_ENTRY_BLOCK);
    return ir_insert(&builder, IR_SLOT, IR_POINTER, size_bytes, 0, NULL);
}

IrRef ir_phi(IrFunction *function, IrBlockRef block, IrType type)
{
    IrBuilder builder = at_start(function, block);
    builder.site = ir_value(function, builder.before)->site;
    return ir_insert(&builder, IR_PHI, type, 0, ir_block(function, block)->predecessors.count,
                     NULL);
}
