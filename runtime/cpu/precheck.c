#include "runtime/cpu/precheck.h"

#include "ir/support/sizes.h"
#include "ir/undo/check_slice.h"
#include "runtime/launch/launch.h"

/* Saving this much takes about as long as compiling a small kernel. */
#define WORTHWHILE_BYTES MIB(32)

/* The slower way's time fades on every launch, so that now and then it is measured again. */
static const double fading = 0.99;

/* A fault leaves in a buffer what the loop wrote there, and that is how its prints are delivered.
 */
static bool can_precheck(const Launch *launch)
{
    for (uint32_t index = 0; index < launch->call.module->parameters.count; index++)
        if (launch->call.arguments[index].resident && launch->call.arguments[index].written)
            return false;
    return launch->layout & LAYOUT_DISTINCT && !launch->watch && !launch->program->group_size;
}

NativeKernel *precheck_choose(const Launch *launch, bool is_needed)
{
    RuntimeProgram *program = launch->program;
    Precheck *precheck = &program->precheck;
    if ((!is_needed && precheck->saved_bytes < WORTHWHILE_BYTES) || program->is_large ||
        !can_precheck(launch))
        return NULL;
    Diag ignored; /* the launch can still be undoable */
    IrModule *slice = NULL;
    if (!precheck->is_settled &&
        ir_slice_checks(program->module, program->fast_math, &slice, &ignored))
        precheck->program = program_derive(program, slice, &ignored);
    precheck->is_settled = true;
    if (!precheck->program || (!is_needed && precheck->prechecked_ns > precheck->undoable_ns))
        return NULL;
    return program_kernel(precheck->program, &launch->verdict, launch->layout, &ignored);
}

void precheck_learn(const Launch *launch, bool was_prechecked)
{
    Precheck *precheck = &launch->program->precheck;
    const RunRecord *run = &launch->program->device->run;
    precheck->saved_bytes += run->saved_bytes;
    *(was_prechecked ? &precheck->undoable_ns : &precheck->prechecked_ns) *= fading;
    /* A kernel's first run is slow for other reasons. */
    if (!was_prechecked || !run->compile_ns)
        *(was_prechecked ? &precheck->prechecked_ns : &precheck->undoable_ns) =
            (double)run->kernel_ns / (double)launch->count;
}
