/* Copies the graph of choices on demand. A copy gets its operands later, because of cycles. */
#include "ir/lower/shadows.h"

static IrRef begin_shadow(IrShadows *shadows, IrRef ref, IrShadowKind kind, IrRefList *unfilled)
{
    IrFunction *function = shadows->function;
    IrValue value = *ir_value(function, ref);
    if (value.block < shadows->first_block || !ir_op_has(value.op, IR_CHOICE | IR_ADDRESS_STEP))
        return shadows->of_root(shadows->context, ref, kind);
    uint32_t key[] = {ref, kind.number};
    IrRef shadow = (IrRef)*arena_map_at(shadows->arena, &shadows->made, key, sizeof key);
    if (shadow)
        return shadow;
    IrBuilder builder = ir_builder_before(function, ref);
    if (ir_op_has(value.op, IR_ADDRESS_STEP)) {
        shadow = begin_shadow(shadows, ir_operand(function, ref, 0), kind, unfilled);
        if (kind.adds_steps)
            shadow = ir_insert(&builder, IR_ADD, IR_I64, 0, 2,
                               (IrRef[]){shadow, ir_displacement(&builder, ref)});
    } else {
        shadow = value.op == IR_PHI
                     ? ir_phi(function, value.block, kind.type)
                     : ir_insert(&builder, IR_SELECT, kind.type, 0, 3,
                                 (IrRef[]){ir_operand(function, ref, 0), IR_NONE, IR_NONE});
        LIST_PUSH(shadows->arena, *unfilled, ref);
    }
    *arena_map_at(shadows->arena, &shadows->made, key, sizeof key) = shadow;
    return shadow;
}

IrRef ir_shadow(IrShadows *shadows, IrRef ref, IrShadowKind kind)
{
    IrFunction *function = shadows->function;
    IrRefList unfilled = {0};
    IrRef result = begin_shadow(shadows, ref, kind, &unfilled);
    while (unfilled.count) {
        IrRef choice = unfilled.items[--unfilled.count];
        IrRef shadow = begin_shadow(shadows, choice, kind, &unfilled);
        IR_EACH_ALTERNATIVE (function, choice, k) {
            IrRef operand = begin_shadow(shadows, ir_operand(function, choice, k), kind, &unfilled);
            ir_value(function, shadow)->operands[k] = operand;
        }
    }
    return result;
}
