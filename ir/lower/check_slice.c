#include "ir/lower/check_slice.h"

#include "ir/analysis/provenance.h"
#include "ir/build.h"
#include "ir/optimize.h"
#include "ir/simd/simd.h"

typedef struct Slicing {
    IrModule *module;
    bool fast_math, is_exact;
    Diag *diag;
} Slicing;

/* An atomic becomes a load, which goes away unless its result is used. */
static void remove_write(IrFunction *function, IrRef ref)
{
    if (ir_value(function, ref)->op == IR_STORE) {
        ir_remove(function, ref);
        return;
    }
    IrBuilder builder = ir_builder_before(function, ref);
    ir_replace(function, ref,
               ir_load(&builder, ir_type_of(function, ref), ir_operand(function, ref, 0), 1));
}

static bool slice_checks(void *state)
{
    Slicing *slicing = state;
    IrModule *module = slicing->module;
    const uint8_t *before = ir_provenance(module, &module->arena).uses;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                if (ir_writes_device(function, ref))
                    remove_write(function, ref);
    }
    if (!ir_optimize(module, slicing->diag))
        return false;

    const uint8_t *after = ir_provenance(module, &module->arena).uses;
    slicing->is_exact = true;
    for (uint32_t index = 0; index <= module->parameters.count; index++)
        if (before[index] & (IR_USE_STORE | IR_USE_ATOMIC) && after[index] & IR_USE_LOAD)
            slicing->is_exact = false;
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (ir_simd_approximates(module->functions.items[index], slicing->fast_math))
            slicing->is_exact = false;
    return true;
}

bool ir_slice_checks(const IrModule *module, bool fast_math, IrModule **slice, Diag *diag)
{
    Slicing slicing = {ir_module_clone(module, diag), fast_math, .diag = diag};
    bool sliced = slicing.module && arena_protect(slice_checks, &slicing, diag);
    *slice = sliced && slicing.is_exact ? slicing.module : NULL;
    if (!*slice)
        ir_module_destroy(slicing.module);
    return sliced;
}
