/* In Floyd and Warshall's algorithm all iterations read row k, which iteration k could change but
 * does not. This inspector runs such pivot iterations first, with a check in place of each store.
 * While no store would change anything, its loads see what the loop's would. */
#include "ir/optimize.h"
#include "ir/pass.h"
#include "ir/races/accesses.h"
#include "ir/undo/check_slice.h"

/* Iteration `t` becomes `first + t * step`. */
static void renumber(IrFunction *kernel)
{
    IrModule *module = kernel->module;
    uint32_t first = ir_add_parameter(module, IR_PARAMETER_SCALAR, module->index_type, "first");
    uint32_t step = ir_add_parameter(module, IR_PARAMETER_SCALAR, module->index_type, "step");
    IrRef iteration = ir_blockless(kernel, IR_ITERATION, module->index_type, 0);
    IrRef end = kernel->values.count;
    IrBuilder builder = ir_builder_after_slots(kernel);
    IrRef steps = ir_binary(&builder, IR_MUL, iteration, ir_parameter(kernel, step));
    IrRef pivot = ir_binary(&builder, IR_ADD, steps, ir_parameter(kernel, first));
    for (IrRef ref = 1; ref < end; ref++)
        ir_substitute(kernel, ref, iteration, pivot);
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

static bool make_pivot_inspector(IrModule *module, void *distinct, Diag *diag)
{
    static const IrRace any_race; /* the launch knows which */
    IrProvenance provenance = ir_provenance(module, &module->scratch);
    if (!*(const bool *)distinct)
        ir_share_uses(&provenance);
    IR_EACH_FUNCTION (module, function) {
        IR_ALL_VALUES (function, ref) {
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
    return ir_optimize(module, diag);
}

IrModule *ir_races_inspect_pivots(const IrRaces *races, bool distinct, Diag *diag)
{
    return ir_transform(ir_module_clone(races->module, diag), make_pivot_inspector, &distinct,
                        diag);
}
