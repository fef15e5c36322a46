/* Rematerialisation. An index that a phase loads from a column has no known stride, and would turn
 * every access into a gather. So values that follow from the indices and from uniform values are
 * computed again where they are used. */
#include "ir/analysis/cfg.h"
#include "ir/group/cut.h"
#include "ir/opt/passes.h"

enum { RECOMPUTED_VALUE_LIMIT = 48 };

typedef struct Costs {
    uint32_t count;
    uint32_t *items; /* by value: the operations that compute it again; 0 if it is taken as it is */
} Costs;

static IrRef recompute(Costs costs, IrBuilder *builder, IrRef ref)
{
    IrFunction *function = builder->function;
    if (ref < costs.count && !costs.items[ref])
        return ref;
    IrValue value = *ir_value(function, ref);
    IrRef operands[3] = {0};
    for (uint32_t position = 0; position < value.operand_count; position++)
        operands[position] = recompute(costs, builder, ir_operand(function, ref, position));
    return ir_insert(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

static uint32_t cost_of(const IrFunction *function, Costs costs, const bool *varies, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (value->block == IR_ENTRY_BLOCK || value->op == IR_PHI || ir_is_float(value->type) ||
        !ir_op_has(value->op, IR_PURE))
        return 0;
    uint32_t cost = 1;
    IR_EACH_OPERAND (function, ref, operand) {
        if (!costs.items[operand] && ir_value(function, operand)->block > IR_ENTRY_BLOCK &&
            (varies[operand] || ir_is_float(ir_type_of(function, operand))))
            return 0;
        cost += costs.items[operand];
    }
    return cost <= RECOMPUTED_VALUE_LIMIT ? cost : 0;
}

static void recompute_cheap_values(GroupCut *cut)
{
    IrFunction *function = cut->function;
    group_find_live(cut);
    const bool *varies = group_find_divergence(cut, true).varies;
    IrRefList order = ir_values_in_order(function, &function->module->arena);
    Costs costs = {function->values.count, GROUP_NEW(function, uint32_t, function->values.count)};
    bool *is_chosen = GROUP_NEW(function, bool, costs.count);
    for (const IrRef *ref = order.items; ref < order.items + order.count; ref++) {
        costs.items[*ref] = cost_of(function, costs, varies, *ref);
        is_chosen[*ref] = cut->is_live[*ref] && costs.items[*ref];
    }
    for (const IrRef *ref = order.items; ref < order.items + order.count; ref++) {
        IrValue user = *ir_value(function, *ref);
        for (uint32_t position = 0; !is_chosen[*ref] && position < user.operand_count; position++) {
            IrRef operand = ir_operand(function, *ref, position);
            if (!is_chosen[operand])
                continue;
            IrBuilder builder = ir_builder_for_use(function, *ref, position);
            user.operands[position] = recompute(costs, &builder, operand);
        }
    }
    ir_run_pass(ir_dce, function);
}

/* No pointer comes from memory by now, so each can be computed again. */
void group_reduce_live(GroupCut *cut)
{
    IrFunction *function = cut->function;
    recompute_cheap_values(cut);
    group_find_live(cut);
    ir_rematerialise_pointers(function, cut->is_live, IR_ENTRY_BLOCK + 1, &function->module->arena);
    ir_run_pass(ir_dce, function);
    recompute_cheap_values(cut);
    group_find_live(cut);
}
