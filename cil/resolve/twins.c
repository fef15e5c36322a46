#include "cil/resolve/twins.h"

static uint64_t *entry_of(const Twins *twins, IrRef ref)
{
    uint64_t key[] = {ref, twins->detail, (uintptr_t)twins->rule};
    return arena_map_at(twins->resolver->arena, &twins->resolver->components, key, sizeof key);
}

static IrRef twin_of(Twins *twins, IrRef ref)
{
    IrFunction *function = twins->resolver->compiler->builder.function;
    IrRef twin = (IrRef)*entry_of(twins, ref);
    if (twin)
        return ir_current(function, twin);
    if (ir_value(function, ref)->op == IR_PHI) {
        twin = ir_phi(function, ir_value(function, ref)->block, twins->type);
    } else if (ir_value(function, ref)->op == IR_SELECT) {
        IrBuilder builder = ir_builder_before(function, ref);
        twin = ir_insert(&builder, IR_SELECT, twins->type, 0, 3,
                         (IrRef[]){ir_operand(function, ref, 0), IR_NONE, IR_NONE});
    } else {
        twin = twins->rule(twins, ref);
    }
    if (cil_is_choice(function, ref))
        LIST_PUSH(twins->resolver->arena, twins->unfilled, ref);
    *entry_of(twins, ref) = twin;
    return twin;
}

void cil_set_twin(Twins twins, IrRef ref, IrRef twin)
{
    *entry_of(&twins, ref) = twin;
}

IrRef cil_operand_twin(Twins *twins, IrRef ref, uint32_t position)
{
    return twin_of(twins, ir_operand(twins->resolver->compiler->builder.function, ref, position));
}

IrRef cil_twin(Twins twins, IrRef ref)
{
    IrFunction *function = twins.resolver->compiler->builder.function;
    IrRef result = twin_of(&twins, ref);
    while (twins.unfilled.count) {
        IrRef choice = twins.unfilled.items[--twins.unfilled.count];
        IrRef twin = twin_of(&twins, choice);
        for (uint32_t k = cil_first_choice(function, choice);
             k < ir_value(function, choice)->operand_count; k++) {
            IrRef operand = cil_operand_twin(&twins, choice, k);
            ir_value(function, twin)->operands[k] = operand;
        }
    }
    return result;
}
