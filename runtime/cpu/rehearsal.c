#include "runtime/cpu/rehearsal.h"

#include "ir/analysis/roots.h"
#include "ir/build.h"
#include "ir/optimize.h"
#include "ir/simd/simd.h"

static const double compiling_ns = 3e6; /* a small kernel */
static const double saved_byte_ns = 0.1;
static const double unmeasured_iteration_ns = 4;

/* Of the kernel's own time. */
static const double marking_share = 0.5;
static const double rehearsal_share = 0.25;

/* Each time a rehearsal is judged too slow its cost fades, so that it is measured again. */
static const double fading = 0.95;

typedef struct Silencing {
    IrModule *module;
    bool fast_math, foretells_faults;
    Diag *diag;
} Silencing;

/* An atomic becomes a load, which goes away unless its result is used. */
static void remove_write(IrFunction *function, IrRef ref)
{
    if (!ir_writes_device(function, ref))
        return;
    if (ir_value(function, ref)->op == IR_STORE) {
        ir_remove(function, ref);
    } else {
        IrBuilder builder = ir_builder_before(function, ref);
        ir_replace(function, ref,
                   ir_load(&builder, ir_type_of(function, ref), ir_operand(function, ref, 0), 1));
    }
}

static bool silence(void *state)
{
    Silencing *silencing = state;
    IrModule *module = silencing->module;
    const uint8_t *before = ir_parameter_uses(module, &module->arena);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                remove_write(function, ref);
    }
    if (!ir_optimize(module, silencing->diag))
        return false;
    const uint8_t *after = ir_parameter_uses(module, &module->arena);
    silencing->foretells_faults = true;
    for (uint32_t index = 0; index < module->parameters.count; index++)
        if ((before[index] & ~IR_USE_LOAD) && after[index])
            silencing->foretells_faults = false;
    for (uint32_t index = 0; index < module->functions.count; index++)
        if (ir_simd_approximates(module->functions.items[index], silencing->fast_math))
            silencing->foretells_faults = false;
    return true;
}

static bool compile_rehearsal(RuntimeProgram *program, Diag *diag)
{
    Silencing silencing = {ir_module_clone(program->module, diag), program->fast_math, false, diag};
    if (!silencing.module)
        return false;
    bool compiled = arena_protect(silence, &silencing, diag);
    if (compiled && silencing.foretells_faults) {
        program->rehearsal =
            program_compile(program, silencing.module, NULL, LAYOUT_DISTINCT, diag);
        compiled = program->rehearsal != NULL;
    }
    program->rehearsal_is_settled = compiled;
    ir_module_destroy(silencing.module);
    return compiled;
}

bool rehearsal_choose(const Undo *undo, const NativeKernel *kernel, NativeKernel **rehearsal,
                      Diag *diag)
{
    const Launch *launch = undo->launch;
    RuntimeProgram *program = launch->program;
    NativeKernel *known = program->rehearsal;
    *rehearsal = NULL;
    if ((launch->layout & ~LAYOUT_FEW_ITERATIONS) != LAYOUT_DISTINCT || launch->watch)
        return true;
    double count = (double)launch->count;
    double undo_ns = (saved_byte_ns * (double)undo->size_bytes) +
                     (undo->needs_marks ? marking_share * kernel->iteration_ns * count : 0);
    double iteration_ns =
        kernel->iteration_ns > 0 ? rehearsal_share * kernel->iteration_ns : unmeasured_iteration_ns;
    if (known && known->iteration_ns > 0)
        iteration_ns = known->iteration_ns;
    if (iteration_ns * count > undo_ns) {
        if (known)
            known->iteration_ns *= fading;
        return true;
    }
    program->avoidable_ns += undo_ns;
    if (!program->rehearsal_is_settled && program->avoidable_ns >= compiling_ns &&
        !compile_rehearsal(program, diag))
        return false;
    *rehearsal = program->rehearsal;
    return true;
}
