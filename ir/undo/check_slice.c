#include "ir/undo/check_slice.h"

#include "ir/analysis/provenance.h"
#include "ir/build.h"
#include "ir/optimize.h"
#include "ir/pass.h"
#include "ir/simd/simd.h"

typedef struct Slicing {
    const IrModule *original;
    bool fast_math, is_exact;
} Slicing;

void ir_remove_writes(IrFunction *function)
{
    IR_ALL_VALUES (function, ref) {
        if (!ir_writes_device(function, ref))
            continue;
        IrBuilder builder = ir_builder_before(function, ref);
        IrType type = ir_type_of(function, ref);
        if (ir_value(function, ref)->op == IR_STORE)
            ir_remove(function, ref);
        else
            ir_replace(function, ref, ir_load(&builder, type, ir_operand(function, ref, 0), 1));
    }
}

bool ir_loads_what_is_written(const IrModule *slice, const IrModule *original, Arena *arena)
{
    const uint8_t *before = ir_parameter_uses(original, arena);
    const uint8_t *after = ir_parameter_uses(slice, arena);
    for (uint32_t index = 0; index < original->parameters.count; index++)
        if (before[index] & (IR_USE_STORE | IR_USE_ATOMIC) && after[index] & IR_USE_LOAD)
            return true;
    return before[original->parameters.count] & (IR_USE_STORE | IR_USE_ATOMIC) &&
           after[slice->parameters.count] & IR_USE_LOAD;
}

static bool slice_checks(IrModule *module, void *state, Diag *diag)
{
    Slicing *slicing = state;
    IR_EACH_FUNCTION (module, function)
        ir_remove_writes(function);
    if (!ir_optimize(module, diag))
        return false;

    slicing->is_exact = !ir_loads_what_is_written(module, slicing->original, &module->arena);
    IR_EACH_FUNCTION (module, function)
        slicing->is_exact &= !ir_simd_approximates(function, slicing->fast_math);
    return true;
}

bool ir_slice_checks(const IrModule *module, bool fast_math, IrModule **slice, Diag *diag)
{
    Slicing slicing = {module, fast_math};
    IrModule *copy = ir_transform(ir_module_clone(module, diag), slice_checks, &slicing, diag);
    *slice = slicing.is_exact ? copy : NULL;
    if (!*slice)
        ir_module_destroy(copy);
    return copy != NULL;
}
