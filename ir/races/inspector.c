/* The inspector of the inspector-executor method: two copies of the kernel, less its writes. Where
 * the first reaches the store it goes on to the second, which is another iteration's, and faults at
 * the other access. Simplifying leaves only what decides those two. */
#include "ir/optimize.h"
#include "ir/races/accesses.h"

typedef struct Inspection {
    const IrRaces *races;
    const IrRace *race;
    IrModule *module;
    bool is_exact;
} Inspection;

/* An atomic operation becomes a load, which stays only if it matters. */
static void remove_writes(IrFunction *kernel)
{
    for (IrRef ref = 1, count = kernel->values.count; ref < count; ref++) {
        if (!ir_writes_device(kernel, ref))
            continue;
        IrBuilder builder = ir_builder_before(kernel, ref);
        IrType type = ir_type_of(kernel, ref);
        if (ir_value(kernel, ref)->op == IR_STORE)
            ir_remove(kernel, ref);
        else
            ir_replace(
                kernel, ref,
                ir_load(&builder, type, ir_operand(kernel, ref, 0), ir_type_info[type].size_bytes));
    }
}

static bool build(void *state)
{
    const Inspection *inspection = state;
    const IrRaces *races = inspection->races;
    const IrFunction *original = races->module->functions.items[0];
    IrModule *module = inspection->module;
    IrFunction *kernel = module->functions.items[0];
    LIST_PUSH(&module->arena, module->parameters,
              (IrParameter){IR_PARAMETER_SCALAR, module->index_type, "distance"});
    IrRef store = races_find_copies(
        races, module)[races->accesses[inspection->race->store].reference->access];
    IrBuilder builder = {kernel, ir_value(kernel, store)->block};
    ir_split_block(kernel, store);
    IrRef later =
        ir_binary(&builder, IR_ADD, ir_floating(kernel, IR_ITERATION, module->index_type, 0),
                  ir_parameter(kernel, module->parameters.count - 1));
    const IrRef *copies = ir_append_copy(kernel, original, later);
    ir_jump(&builder, ir_value(kernel, copies[ir_block(original, IR_ENTRY_BLOCK)->first])->block);
    builder = ir_builder_before(kernel,
                                copies[races->accesses[inspection->race->other].reference->access]);
    races_check(&builder, ir_constant(kernel, IR_BOOL, false), inspection->race);
    arena_release(&module->scratch);
    remove_writes(kernel);
    ir_simplify(kernel);
    return true;
}

static bool check_exactness(void *state)
{
    Inspection *inspection = state;
    IrModule *module = inspection->module;
    const IrFunction *kernel = module->functions.items[0];
    const uint8_t *uses = ir_provenance(inspection->races->module, &module->scratch).uses;
    IrProvenance provenance = ir_provenance(module, &module->scratch);
    inspection->is_exact = true;
    for (IrRef ref = 1; ref < kernel->values.count; ref++)
        if (ir_value(kernel, ref)->block && ir_value(kernel, ref)->op == IR_LOAD)
            IR_EACH_SOURCE (&provenance, kernel, ir_operand(kernel, ref, 0), source)
                inspection->is_exact &= !(uses[source] & (IR_USE_STORE | IR_USE_ATOMIC));
    arena_release(&module->scratch);
    return true;
}

bool ir_races_inspect(const IrRaces *races, const IrRace *race, IrModule **inspector, Diag *diag)
{
    if (races->module->functions.count > 1 || ir_private_bytes(races->module))
        return true;
    Inspection inspection = {races, race, ir_module_clone(races->module, diag)};
    bool built = inspection.module && arena_protect(build, &inspection, diag) &&
                 ir_optimize(inspection.module, diag) &&
                 arena_protect(check_exactness, &inspection, diag);
    if (built && inspection.is_exact)
        *inspector = inspection.module;
    else
        ir_module_destroy(inspection.module);
    return built;
}
