#include "ir/pass.h"

#include "ir/optimize.h"
#include "ir/os/process.h"

#include <string.h>

/* A function with more values than this is verified only after a pass that reports a change. */
enum { ALWAYS_VERIFIED_VALUES = 2000 };

static IrPassListener *current_listener;

void ir_set_pass_listener(IrPassListener *listener)
{
    current_listener = listener;
}

bool ir_selects_pass(const char *choice, const char *name)
{
    return strcmp(choice, "all") == 0 || strcmp(choice, name) == 0;
}

static bool verifies_passes(void)
{
#ifdef NDEBUG
    return os_is_switched_on("CILGPU_VERIFY");
#else
    return true;
#endif
}

static bool blame(const char *name, Diag *diag)
{
    return diag->code == DIAG_INTERNAL &&
           diag_fail(diag, DIAG_INTERNAL, NULL, "after the pass %s, %.*s", name,
                     (int)diag->cause_bytes, diag->message);
}

static const char *without_prefix(const char *name)
{
    static const char prefix[] = "ir_";
    return strncmp(name, prefix, sizeof prefix - 1) == 0 ? name + sizeof prefix - 1 : name;
}

void ir_end_function_pass(const char *name, const IrFunction *function, bool changed)
{
    name = without_prefix(name);
    arena_release(&function->module->scratch);
    Diag diag;
    if ((changed || function->values.count <= ALWAYS_VERIFIED_VALUES) && verifies_passes() &&
        !ir_verify_function(function, &diag)) {
        blame(name, &diag);
        arena_unwind(&diag);
    }
    if (changed && current_listener && !current_listener(name, function->module, &diag))
        arena_unwind(&diag);
}

bool ir_run_named_pass(const char *name, IrPass *pass, IrFunction *function)
{
    bool changed = pass(function);
    ir_end_function_pass(name, function, changed);
    return changed;
}

bool ir_end_pass(const char *name, const IrModule *module, bool finished, Diag *diag)
{
    if (verifies_passes() && !ir_verify(module, finished, diag))
        return blame(name, diag);
    return !current_listener || current_listener(name, module, diag);
}

typedef struct Transformation {
    IrModule *copy;
    IrCopyPass *pass;
    void *state;
    Diag *diag;
} Transformation;

static bool transform(void *state)
{
    const Transformation *job = state;
    return job->pass(job->copy, job->state, job->diag);
}

IrModule *ir_transform_named(const char *name, IrModule *copy, IrCopyPass *pass, void *state,
                             Diag *diag)
{
    if (copy && arena_protect(transform, &(Transformation){copy, pass, state, diag}, diag) &&
        ir_end_pass(without_prefix(name), copy, true, diag)) {
        arena_release(&copy->scratch);
        return copy;
    }
    ir_module_destroy(copy);
    return NULL;
}
