/* In Floyd and Warshall's algorithm all iterations read row k, which iteration k could change but
 * does not. This inspector runs such pivot iterations first, with a check in place of each store.
 * While no store would change anything, its loads see what the loop's would. */
#include "ir/lower/check_slice.h"
#include "ir/optimize.h"
#include "ir/races/accesses.h"

typedef struct PivotInspection {
    IrModule *module;
    bool distinct;
} PivotInspection;

/* Iteration `t` becomes `first + t * step`. */
static void renumber(IrFunction *kernel)
{
    IrModule *module = kernel->module;
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, module->index_type, "first"});
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, module->index_type, "step"});
    IrRef iteration = ir_floating(kernel, IR_ITERATION, module->index_type, 0);
    IrRef start = ir_block(kernel, IR_ENTRY_BLOCK)->first, end = kernel->values.count;
    while (ir_value(kernel, start)->op == IR_SLOT)
        start = ir_value(kernel, start)->next;
    IrBuilder builder = ir_builder_before(kernel, start);
    IrRef steps =
        ir_binary(&builder, IR_MUL, iteration, ir_parameter(kernel, module->parameters.count - 1));
    IrRef pivot =
        ir_binary(&builder, IR_ADD, steps, ir_parameter(kernel, module->parameters.count - 2));
    for (IrRef ref = 1; ref < end; ref++)
        for (uint32_t position = 0; position < ir_value(kernel, ref)->operand_count; position++)
            if (ir_operand(kernel, ref, position) == iteration)
                ir_value(kernel, ref)->operands[position] = pivot;
}

static IrRef keeps_old_value(IrBuilder *builder, IrRef write)
{
    IrFunction *function = builder->function;
    if (ir_value(function, write)->op != IR_STORE)
        return ir_constant(function, IR_BOOL, false);
    IrRef stored = ir_operand(function, write, 1);
    IrType type = ir_type_of(function, stored);
    if (ir_is_float(type))
        stored = ir_unary(builder, IR_BITCAST, ir_bits_type(type), stored);
    IrRef old = ir_load(builder, ir_type_of(function, stored), ir_operand(function, write, 0),
                        (uint32_t)ir_value(function, write)->immediate);
    return ir_binary(builder, IR_EQ, old, stored);
}

static bool build(void *state)
{
    static const IrRace any_race; /* the launch knows which */
    const PivotInspection *inspection = state;
    IrModule *module = inspection->module;
    IrProvenance provenance = ir_provenance(module, &module->scratch);
    if (!inspection->distinct)
        ir_share_uses(&provenance);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        for (IrRef ref = 1, end = function->values.count; ref < end; ref++) {
            if (!ir_writes_device(function, ref) ||
                !(ir_uses_at(&provenance, function, ir_operand(function, ref, 0)) &
                  (IR_USE_LOAD | IR_USE_ATOMIC)))
                continue;
            IrBuilder builder = ir_builder_before(function, ref);
            races_check(&builder, keeps_old_value(&builder, ref), &any_race);
        }
        ir_remove_writes(function);
    }
    renumber(module->functions.items[0]);
    arena_release(&module->scratch);
    return true;
}

IrModule *ir_races_inspect_pivots(const IrRaces *races, bool distinct, Diag *diag)
{
    PivotInspection inspection = {ir_module_clone(races->module, diag), distinct};
    if (inspection.module && arena_protect(build, &inspection, diag) &&
        ir_optimize(inspection.module, diag))
        return inspection.module;
    ir_module_destroy(inspection.module);
    return NULL;
}
