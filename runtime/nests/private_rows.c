#include "ir/lower/capacities.h"
#include "ir/reuse/promotion.h"
#include "ir/simd/simd.h"
#include "runtime/nests/forms.h"

/* The rows of eight lanes must fit in the private memory that lanes may have. */
enum { LIMIT_BYTES = 2048, TYPICAL_BYTES = 256 };

static bool is_faster(const RuntimeProgram *program, const IrModule *promoted, bool *faster,
                      Diag *diag)
{
    uint64_t capacities[IR_PROMOTED_ROW_LIMIT];
    for (uint32_t slot = 0; slot < IR_PROMOTED_ROW_LIMIT; slot++)
        capacities[slot] = TYPICAL_BYTES;
    IrModule *sized =
        ir_transform(ir_module_clone(promoted, diag), ir_set_capacities, capacities, diag);
    double own_cost = 0, promoted_cost = 0;
    bool estimated = sized && nests_estimate(program, program->module, &own_cost, diag) &&
                     nests_estimate(program, sized, &promoted_cost, diag);
    ir_module_destroy(sized);
    *faster = promoted_cost < NEST_WORTHWHILE_COST * own_cost;
    return estimated;
}

static bool derive(RuntimeProgram *program, Diag *diag)
{
    IrModule *promoted = NULL;
    bool faster = program->device->collapses == COLLAPSE_ALWAYS;
    bool derived = ir_promote_rows(program->module, &promoted, diag) &&
                   (!promoted || faster || is_faster(program, promoted, &faster, diag));
    if (!derived || !promoted || !faster) {
        ir_module_destroy(promoted);
        return program->nests->sought_private_rows = derived;
    }
    RuntimeProgram *own = program->nests->private_rows = program_derive(program, promoted, diag);
    if (own)
        own->is_remedy = true;
    return program->nests->sought_private_rows = own != NULL;
}

static bool rows_fit(const RuntimeProgram *program)
{
    int64_t total_bytes = 0;
    for (uint32_t slot = 0; slot < program->variable_slot_count; slot++) {
        IrInterval needed = ir_guard_reserved_bytes(program->guard, slot);
        if (needed.low < 0 || needed.high > LIMIT_BYTES)
            return false;
        total_bytes += needed.low <= needed.high ? needed.high : 0;
    }
    return total_bytes <= LIMIT_BYTES;
}

NestRun private_rows_launch(const Launch *launch, RuntimeArgument *arguments, Diag *diag)
{
    RuntimeProgram *program = launch->program;
    if (program->device->collapses != COLLAPSE_ALWAYS && launch_has_few_iterations(launch))
        return NEST_DECLINED;
    if (!program->nests->sought_private_rows && !derive(program, diag))
        return NEST_FAILED;
    RuntimeProgram *promoted = program->nests->private_rows;
    if (!promoted)
        return NEST_DECLINED;
    Launch own = *launch;
    if (!launch_judge(&own, promoted, arguments, diag))
        return NEST_FAILED;
    if (!rows_fit(promoted))
        return NEST_DECLINED;
    return runtime_launch(promoted, arguments, launch->first, (int64_t)launch->count, diag)
               ? NEST_RAN
               : NEST_FAILED;
}
