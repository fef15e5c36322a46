#include "hostglue/kernels/kernel.h"

#include "hostglue/symbols/source_lines.h"
#include "ir/analysis/waits.h"

#include <stdlib.h>

static void find_collections(const Host *host, Kernel *kernel)
{
    const CilPlan *plan = &kernel->compiled.plan;
    for (uint32_t i = 0; i < plan->inputs.count; i++) {
        const CilInput *input = &plan->inputs.items[i];
        if (input->query != CIL_QUERY_DATA || !input->element ||
            marshal_is_named(host, input->element, MARSHAL_WRITE_MARK) ||
            marshal_is_named(host, plan->sources.items[input->source].declared,
                             MARSHAL_DEVICE_MEMORY))
            continue;
        if (!kernel->first_collection)
            kernel->first_collection = input;
        else if (!kernel->other_collection && input->element != kernel->first_collection->element)
            kernel->other_collection = input;
    }
}

Kernel *kernel_compile(Marshal *marshal, HostDomain domain, const CilCase *body)
{
    if (!marshal_check_binding(marshal, body))
        return NULL;
    Kernel *kernel = host_allocate_zeroed(1, sizeof *kernel, marshal->diag);
    if (!kernel)
        return NULL;

    CilObserver observer = marshal_observer(marshal);
    CilRequest request = {.host = marshal->host->metadata,
                          .method = body->method,
                          .observer = &observer,
                          .is_strict = marshal->is_strict,
                          .is_for_mono = !marshal->host->answerer};
    if (!cil_compile(&request, &kernel->compiled, marshal->diag)) {
        free(kernel);
        return NULL;
    }
    kernel->compiled.module->is_strict = request.is_strict;
    source_lines_add(request.host, kernel->compiled.module);
    kernel->domain = domain;
    kernel->body = *body;
    find_collections(marshal->host, kernel);
    kernel_hold(kernel);
    if (!(cil_may_stop(&kernel->compiled.plan) || marshal->follows) ||
        ir_find_waits(kernel->compiled.module, false, &kernel->may_wait, marshal->diag))
        return kernel;
    kernel_release(kernel);
    return NULL;
}

Kernel *kernel_hold(Kernel *kernel)
{
    atomic_fetch_add(&kernel->holder_count, 1);
    return kernel;
}

void kernel_release(Kernel *kernel)
{
    if (atomic_fetch_sub(&kernel->holder_count, 1) > 1)
        return;
    ir_module_destroy(kernel->compiled.module);
    free(kernel);
}

bool kernel_check_elements(const Host *host, const Kernel *kernel, CilTypeId element, Diag *diag)
{
    const CilInput *input = kernel->first_collection;
    if (input && input->element == element)
        input = kernel->other_collection;
    if (!input)
        return true;

    CilTypeInfo actual;
    if (!host->metadata->describe_type(input->element, &actual, diag))
        return false;
    diag_fail(diag, DIAG_ARGUMENT, NULL,
              "%s holds %s, which is not the T of For<T>; call For without a type argument",
              kernel->compiled.plan.sources.items[input->source].name, actual.name);
    return diag_raise_as(diag, NULL, "body");
}

static bool has_case(const CilSource *source, const void *id)
{
    for (uint32_t i = 0; i < source->case_count; i++)
        if (source->cases[i].type == id || source->cases[i].method == id)
            return true;
    return false;
}

bool kernel_captures(const Kernel *kernel, CilTypeId type)
{
    const CilPlan *plan = &kernel->compiled.plan;
    for (uint32_t i = 0; i < plan->sources.count; i++)
        if (plan->sources.items[i].declared == type || has_case(&plan->sources.items[i], type))
            return true;
    return false;
}

bool kernel_is_made_for(const Kernel *kernel, const void *id)
{
    const CilPlan *plan = &kernel->compiled.plan;
    for (uint32_t i = 0; i < plan->sources.count; i++)
        if (has_case(&plan->sources.items[i], id))
            return true;
    return kernel->body.method == id;
}
