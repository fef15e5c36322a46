/* The inspector of the inspector-executor method: two copies of the kernel, less its writes. Where
 * the first reaches the store it goes on to the second, which is another iteration's, and faults at
 * the other access. Simplifying leaves only what decides those two. */
#include "ir/optimize.h"
#include "ir/pass.h"
#include "ir/races/accesses.h"
#include "ir/undo/check_slice.h"

typedef struct Inspection {
    const IrRaces *races;
    const IrRace *race;
    bool is_exact;
} Inspection;

static bool make_inspector(IrModule *module, void *state, Diag *diag)
{
    Inspection *inspection = state;
    const IrRaces *races = inspection->races;
    const IrFunction *original = races->module->functions.items[0];
    IrFunction *kernel = module->functions.items[0];
    uint32_t distance =
        ir_add_parameter(module, IR_PARAMETER_SCALAR, module->index_type, "distance");
    IrRef store = ir_find_copies(
        original, kernel,
        &module->scratch)[races->accesses[inspection->race->store].reference->access];
    IrBuilder builder = {kernel, ir_value(kernel, store)->block};
    ir_split_block(kernel, store);
    IrRef later =
        ir_binary(&builder, IR_ADD, ir_blockless(kernel, IR_ITERATION, module->index_type, 0),
                  ir_parameter(kernel, distance));
    const IrRef *copies = ir_append_copy(kernel, original, later, (IrRefList){0});
    ir_jump(&builder, ir_value(kernel, copies[ir_block(original, IR_ENTRY_BLOCK)->first])->block);
    builder = ir_builder_before(kernel,
                                copies[races->accesses[inspection->race->other].reference->access]);
    races_check(&builder, ir_constant(kernel, IR_BOOL, false), inspection->race);
    arena_release(&module->scratch);
    ir_remove_writes(kernel);
    ir_simplify(kernel);
    if (!ir_optimize(module, diag))
        return false;
    inspection->is_exact = !ir_loads_what_is_written(module, races->module, &module->scratch);
    return true;
}

bool ir_races_inspect(const IrRaces *races, const IrRace *race, IrModule **inspector, Diag *diag)
{
    if (races->module->functions.count > 1 || ir_private_bytes(races->module))
        return true;
    Inspection inspection = {races, race};
    IrModule *module =
        ir_transform(ir_module_clone(races->module, diag), make_inspector, &inspection, diag);
    if (inspection.is_exact)
        *inspector = module;
    else
        ir_module_destroy(module);
    return module != NULL;
}
