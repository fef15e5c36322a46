#include "ir/roots.h"

uint32_t ir_root(const IrFunction *function, IrRef pointer)
{
    const IrValue *value = ir_value(function, pointer);
    while (value->op == IR_OFFSET || value->op == IR_ELEMENT) {
        pointer = ir_operand(function, pointer, 0);
        value = ir_value(function, pointer);
    }
    return value->op == IR_PARAMETER ? (uint32_t)value->immediate : IR_NO_ROOT;
}

/* What an operation does with a pointer among its operands. */
static uint8_t use_by(IrOp op)
{
    switch (op) {
    case IR_OFFSET:
    case IR_ELEMENT:
    case IR_EQ:
    case IR_NE:
    case IR_ADDRESS:
        return 0;
    case IR_LOAD:
    case IR_LOOKUP:
    case IR_LOAD_LANES:
    case IR_LOAD_TILE:
    case IR_GATHER:
        return IR_USE_LOAD;
    case IR_STORE:
        return IR_USE_STORE;
    case IR_ATOMIC:
    case IR_COMPARE_EXCHANGE:
        return IR_USE_ATOMIC;
    default:
        return IR_USE_UNKNOWN;
    }
}

bool ir_writes_device(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    return value->block && (use_by(value->op) & (IR_USE_STORE | IR_USE_ATOMIC)) &&
           ir_type_of(function, ir_operand(function, ref, 0)) == IR_POINTER;
}

bool *ir_find_used(const IrFunction *function, Arena *arena)
{
    bool *is_used = ARENA_NEW(arena, bool, function->values.count);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        for (uint32_t position = 0; value->block && position < value->operand_count; position++)
            is_used[ir_operand(function, ref, position)] = true;
    }
    return is_used;
}

static void note_uses(const IrFunction *function, IrRef ref, uint8_t *uses)
{
    const IrValue *value = ir_value(function, ref);
    uint8_t use = use_by(value->op);
    for (uint32_t position = 0; use && position < value->operand_count; position++) {
        IrRef operand = ir_operand(function, ref, position);
        if (ir_type_of(function, operand) != IR_POINTER)
            continue;
        uint32_t root = ir_root(function, operand);
        if (root != IR_NO_ROOT)
            uses[root] |= use;
    }
}

uint8_t *ir_parameter_uses(const IrModule *module, Arena *arena)
{
    uint8_t *uses = ARENA_NEW(arena, uint8_t, module->parameters.count);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        for (IrRef ref = 1; ref < function->values.count; ref++)
            if (ir_value(function, ref)->block)
                note_uses(function, ref, uses);
    }
    return uses;
}

IrWrites ir_find_writes(const IrModule *module, Arena *arena)
{
    IrWrites writes = {ir_parameter_uses(module, arena)};
    for (uint32_t index = 0; index < module->parameters.count; index++)
        writes.escaping |= (writes.uses[index] & IR_USE_UNKNOWN) &&
                           (writes.uses[index] & (IR_USE_STORE | IR_USE_ATOMIC));
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        for (IrRef ref = 1; ref < function->values.count; ref++)
            writes.untraced |= ir_writes_device(function, ref) &&
                               ir_root(function, ir_operand(function, ref, 0)) == IR_NO_ROOT;
    }
    return writes;
}

static bool is_table(const IrParameter *parameter)
{
    return parameter->kind == IR_PARAMETER_TABLE || parameter->kind == IR_PARAMETER_ROW_OFFSETS;
}

IrWrites ir_find_writes_of_launch(const IrModule *module, bool distinct, Arena *arena)
{
    IrWrites writes = ir_find_writes(module, arena);
    if (distinct)
        return writes;
    uint8_t all = 0, *uses = ARENA_NEW(arena, uint8_t, module->parameters.count);
    for (uint32_t index = 0; index < module->parameters.count; index++)
        if (!is_table(&module->parameters.items[index]))
            all |= writes.uses[index];
    for (uint32_t index = 0; index < module->parameters.count; index++)
        uses[index] = is_table(&module->parameters.items[index]) ? writes.uses[index] : all;
    writes.uses = uses;
    writes.escaping = (all & IR_USE_UNKNOWN) && (all & (IR_USE_STORE | IR_USE_ATOMIC));
    return writes;
}

bool ir_may_be_written(const IrWrites *writes, const IrFunction *function, IrRef pointer)
{
    if (ir_type_of(function, pointer) != IR_POINTER)
        return false;
    uint32_t root = ir_root(function, pointer);
    if (root == IR_NO_ROOT)
        return writes->untraced || writes->escaping;
    return (writes->uses[root] & (IR_USE_STORE | IR_USE_ATOMIC)) ||
           (writes->untraced && (writes->uses[root] & IR_USE_UNKNOWN));
}
