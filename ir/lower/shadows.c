/* Copies the graph of choices on demand. A copy gets its operands later, because of cycles. */
#include "ir/lower/shadows.h"

static uint64_t *entry_of(const IrShadows *shadows, IrRef ref)
{
    uint64_t key[] = {ref, shadows->detail, (uintptr_t)shadows->rule};
    return arena_map_at(shadows->arena, shadows->made, key, sizeof key);
}

static IrRef begin_shadow(IrShadows *shadows, IrRef ref)
{
    IrFunction *function = shadows->function;
    IrRef shadow = (IrRef)*entry_of(shadows, ref);
    if (shadow)
        return ir_current(function, shadow);
    IrValue value = *ir_value(function, ref);
    if (value.block < shadows->first_block || !ir_op_has(value.op, IR_CHOICE)) {
        shadow = shadows->rule(shadows, ref);
    } else {
        IrBuilder builder = ir_builder_before(function, ref);
        shadow = value.op == IR_PHI
                     ? ir_phi(function, value.block, shadows->type)
                     : ir_insert(&builder, IR_SELECT, shadows->type, 0, 3,
                                 (IrRef[]){ir_operand(function, ref, 0), IR_NONE, IR_NONE});
        LIST_PUSH(shadows->arena, shadows->unfilled, ref);
    }
    *entry_of(shadows, ref) = shadow;
    return shadow;
}

IrRef ir_shadow(IrShadows shadows, IrRef ref)
{
    IrRef result = begin_shadow(&shadows, ref);
    while (shadows.unfilled.count) {
        IrRef choice = shadows.unfilled.items[--shadows.unfilled.count];
        IrRef shadow = begin_shadow(&shadows, choice);
        IR_EACH_ALTERNATIVE (shadows.function, choice, k) {
            IrRef operand = ir_operand_shadow(&shadows, choice, k);
            ir_value(shadows.function, shadow)->operands[k] = operand;
        }
    }
    return result;
}

void ir_set_shadow(IrShadows shadows, IrRef ref, IrRef shadow)
{
    *entry_of(&shadows, ref) = shadow;
}

IrRef ir_operand_shadow(IrShadows *shadows, IrRef ref, uint32_t position)
{
    return begin_shadow(shadows, ir_operand(shadows->function, ref, position));
}

IrRef ir_step_shadow(IrShadows *shadows, IrRef step)
{
    IrRef base = ir_operand_shadow(shadows, step, 0);
    IrBuilder builder = ir_builder_before(shadows->function, step);
    return ir_binary(&builder, IR_ADD, base, ir_displacement(&builder, step));
}
