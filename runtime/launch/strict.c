#include "runtime/launch/strict.h"

#include "ir/analysis/waits.h"
#include "ir/simd/simd.h"

static bool decline(Diag *diag, const char *text)
{
    return diag_fail(diag, DIAG_HOST, NULL, "%s", text);
}

static bool has_atomics(const IrFunction *function)
{
    for (IrRef ref = 1; ref < function->values.count; ref++)
        if (ir_value(function, ref)->block && ir_is_atomic(ir_value(function, ref)->op))
            return true;
    return false;
}

bool strict_admit(RuntimeProgram *program, Diag *diag)
{
    const IrModule *module = program->module;
    if (!module->is_strict)
        return true;
    bool approximates = false, waits = false;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        program->shares_memory |= has_atomics(module->functions.items[index]);
        approximates |= ir_simd_approximates(module->functions.items[index], false);
    }
    if (program->shares_memory && !ir_find_waits(module, false, &waits, diag))
        return false;
    if (waits)
        return decline(diag, "An iteration may wait for another thread.");
    if (!program->device->backend->queue)
        return true;
    if (approximates)
        return decline(diag, "A GPU's transcendental functions differ from the host's in their "
                             "last bits.");
    return !program->shares_memory ||
           decline(diag, "A GPU's atomic operations are hidden from the host's other threads.");
}

bool strict_admit_undo(const RuntimeProgram *program, Diag *diag)
{
    return !program->shares_memory ||
           decline(diag, "It has atomic operations and might fault, and undoing it could lose "
                         "another thread's updates.");
}
