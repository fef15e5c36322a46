/* Lists are only ever prepended to, so a warm call takes no lock. Two threads that compile the
 * same kernel at once both keep theirs: compiling can run a type initialiser, so it holds none. */
#include "hostglue/kernels.h"

#include "hostglue/source_lines.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BUCKET_COUNT = 1021, COMPILE_ATTEMPTS = 4 };

static _Atomic(const Kernel *) buckets[BUCKET_COUNT];
static atomic_uint kernel_count;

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

static bool compile_into(_Atomic(const Kernel *) *bucket, Marshal *marshal, HostRealm realm,
                         const CilCase *body)
{
    if (!marshal_check_binding(marshal, body))
        return false;
    Kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return marshal_check(marshal, HOST_NO_MEMORY);

    CilObserver observer = marshal_observer(marshal);
    CilRequest request = {
        .host = marshal->host->metadata, .method = body->method, .observer = &observer};
    if (!cil_compile(&request, &kernel->compiled, marshal->diag)) {
        free(kernel);
        return false;
    }
    source_lines_add(request.host, kernel->compiled.module);
    kernel->realm = realm;
    kernel->method = body->method;
    kernel->has_target = body->has_target;
    kernel->number = atomic_fetch_add(&kernel_count, 1);
    find_collections(marshal->host, kernel);

    const Kernel *first = atomic_load(bucket);
    do
        kernel->next = first;
    while (!atomic_compare_exchange_weak(bucket, &first, kernel));
    return true;
}

const Kernel *kernels_find(Marshal *marshal, HostRealm realm, const CilCase *body)
{
    _Atomic(const Kernel *) *bucket = &buckets[(uintptr_t)body->method % BUCKET_COUNT];
    for (int attempt = 0; attempt < COMPILE_ATTEMPTS; attempt++) {
        if (attempt > 0 && !compile_into(bucket, marshal, realm, body))
            return NULL;
        for (const Kernel *kernel = atomic_load(bucket); kernel; kernel = kernel->next) {
            bool fits = false;
            if (kernel->method == body->method && kernel->has_target == body->has_target &&
                kernel->realm == realm && !marshal_select(marshal, &kernel->compiled.plan, &fits))
                return NULL;
            if (fits)
                return kernel;
        }
    }
    diag_fail(marshal->diag, DIAG_HOST, NULL,
              "another thread keeps replacing the objects that the loop captures");
    return NULL;
}

bool kernels_check_elements(const Host *host, const Kernel *kernel, CilTypeId element, Diag *diag)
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

static bool source_has_type(const CilSource *source, CilTypeId type)
{
    for (uint32_t i = 0; i < source->case_count; i++)
        if (source->cases[i].type == type)
            return true;
    return source->declared == type;
}

static bool plan_has_type(const CilPlan *plan, CilTypeId type)
{
    for (uint32_t i = 0; i < plan->sources.count; i++)
        if (source_has_type(&plan->sources.items[i], type))
            return true;
    return false;
}

bool kernels_have_captured(HostRealm realm, CilTypeId type)
{
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++)
        for (const Kernel *kernel = atomic_load(&buckets[bucket]); kernel; kernel = kernel->next)
            if (kernel->realm == realm && plan_has_type(&kernel->compiled.plan, type))
                return true;
    return false;
}
