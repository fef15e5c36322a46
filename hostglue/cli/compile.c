/* Compiles a kernel with no live objects: only the delegates that were passed to its loop are
 * known. */
#include "cil/metadata/display.h"
#include "hostglue/cli/program.h"

typedef struct Knowledge {
    const CilHost *host;
    const CilKernelUse *use;
} Knowledge;

CilMethodId cli_written_method(const CilKernelUse *use)
{
    return use->bindings[0].method ? use->bindings[0].method : use->kernel;
}

/* Beyond a delegate's target lie the user's own captures. */
static bool belongs_to_loop(const CilPlan *plan, const CilSource *source)
{
    while (source->kind == CIL_SOURCE_REFERENCE)
        source = &plan->sources.items[source->parent];
    return source->kind == CIL_SOURCE_ROOT;
}

static bool observe(void *state, CilPlan *plan, uint32_t number, Diag *diag)
{
    const Knowledge *knowledge = state;
    CilSource *source = &plan->sources.items[number];
    for (size_t i = 0; i < CIL_BINDING_LIMIT && belongs_to_loop(plan, source); i++) {
        CilBinding binding = knowledge->use->bindings[i];
        CilMethodInfo method;
        if (!binding.method || binding.type != source->declared)
            continue;
        if (!knowledge->host->describe_method(binding.method, &method, diag))
            return false;
        source->cases[0] = (CilCase){binding.type, binding.method, !method.is_static};
        source->case_count = 1;
        return true;
    }
    return diag_fail(
        diag, DIAG_UNKNOWN_TARGET, NULL,
        "This kernel captures a delegate or an object whose target is known only at run time");
}

static bool require_known(CliProgram *program, const CilKernelUse *use, CilMethodId id, Diag *diag)
{
    const CilHost *host = program->runtime->host;
    if (program->runtime->is_open(id))
        return diag_fail(diag, DIAG_UNKNOWN_TARGET, NULL,
                         "This kernel of %s is generic, and callers choose its types",
                         cil_display_method(host, &program->arena, use->caller ? use->caller : id));
    CilMethodInfo method;
    CilBodyInfo body;
    if (!host->describe_method(id, &method, diag) || !host->read_body(id, &body, diag))
        return false;
    return !method.is_virtual || body.code_bytes ||
           diag_fail(diag, DIAG_UNKNOWN_TARGET, NULL,
                     "%s is abstract, and the object chooses the code",
                     cil_display_method(host, &program->arena, id));
}

bool cli_compile(CliProgram *program, const CilKernelUse *use, CilKernel *kernel, Diag *diag)
{
    if (!require_known(program, use, use->kernel, diag))
        return false;
    for (size_t i = 0; i < CIL_BINDING_LIMIT && use->bindings[i].method; i++)
        if (!require_known(program, use, use->bindings[i].method, diag))
            return false;

    Knowledge knowledge = {program->runtime->host, use};
    CilObserver observer = {.state = &knowledge, .observe = observe};
    CilRequest request = {.host = knowledge.host,
                          .method = use->kernel,
                          .observer = use->bindings[0].method ? &observer : NULL,
                          .is_strict = use->is_strict,
                          .is_for_mono = program->runtime == &cli_mono};
    return cil_compile(&request, kernel, diag);
}
