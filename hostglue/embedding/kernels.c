/* The kernels and executors of cilgpu.h. */
#include "codegen/pipeline.h"
#include "hostglue/embedding/embedding.h"
#include "hostglue/mono/metadata_reflection.h"
#include "hostglue/mono/objects.h"

#include <stdlib.h>

struct CilgpuKernel {
    Host host;
    ExecutorBody body;
};

void embedding_begin_absence(Absence *absence)
{
    mono_api_enter(&absence->outer);
    absence->inner = (MonoRegion){0};
    absence->inner.cookie = mono.threads_enter_gc_safe_region(absence->inner.stack_mark);
}

void embedding_end_absence(Absence *absence)
{
    mono.threads_exit_gc_safe_region(absence->inner.cookie, absence->inner.stack_mark);
    mono_api_leave(&absence->outer);
}

CilgpuError *cilgpu_executor_open(const CilgpuOptions *options, CilgpuExecutor **executor)
{
    if (!executor)
        return embedding_bad_argument("executor must not be NULL");
    *executor = NULL;
    CilgpuOptions chosen = options ? *options : (CilgpuOptions){0};
    if ((unsigned)chosen.backend > CILGPU_CPU)
        return embedding_bad_argument("backend is not a CilgpuBackend");

    Diag diag;
    Host host;
    if (!mono_objects_host(&host, &diag))
        return embedding_outcome(false, &diag);
    CilgpuExecutor *made = malloc(sizeof *made);
    if (!made)
        return embedding_out_of_memory();

    Selection selection = {chosen.backend, chosen.device_index, chosen.allow_cpu_fallback};
    Absence absence;
    embedding_begin_absence(&absence);
    *made = (CilgpuExecutor){.executor = executor_open(&host, &selection, chosen.fast_math, &diag),
                             .lock = OS_RECURSIVE_MUTEX};
    embedding_end_absence(&absence);
    if (!made->executor) {
        free(made);
        return embedding_outcome(false, &diag);
    }
    made->device = embedding_device(executor_info(made->executor));
    *executor = made;
    return NULL;
}

const CilgpuDevice *cilgpu_executor_device(const CilgpuExecutor *executor)
{
    return executor ? &executor->device : NULL;
}

/* Cleaning up cannot return an error, and Mono aborts when a thread unknown to it calls. */
static MonoThread *begin_visit(void)
{
    return mono.domain_get() ? NULL : mono.thread_attach(mono.get_root_domain());
}

static void end_visit(MonoThread *visitor)
{
    if (visitor)
        mono.thread_detach(visitor);
}

void cilgpu_executor_close(CilgpuExecutor *executor)
{
    if (!executor)
        return;
    MonoThread *visitor = begin_visit();
    executor_close(executor->executor);
    end_visit(visitor);
    free(executor);
}

static Kernel *compile(const CilgpuKernel *kernel, Diag *diag)
{
    Absence absence;
    embedding_begin_absence(&absence);
    Kernel *compiled = executor_compile(&kernel->host, &kernel->body, diag);
    embedding_end_absence(&absence);
    return compiled;
}

/* Says what is wrong with the pair, or resolves a virtual method. No method means a delegate. */
static const char *bind_target(MonoMethod **method, MonoObject *object)
{
    if (!*method)
        return mono.class_is_delegate(mono.object_get_class(object)) ? NULL
                                                                     : "the object is no delegate";
    MonoMethodSignature *signature = mono.method_signature(*method);
    if (!signature)
        return "the method's signature cannot be loaded";
    if (!mono.signature_is_instance(signature))
        return object ? "a static method takes no target" : NULL;
    if (!object || !mono.object_isinst(object, mono.method_get_class(*method)))
        return "the target is not an instance of the method's type";
    *method = mono.object_get_virtual_method(object, *method);
    return NULL;
}

static CilgpuError *create_kernel(MonoMethod *method, MonoObject *object, CilgpuKernel **kernel)
{
    Diag diag;
    Host host;
    if (!mono_objects_host(&host, &diag))
        return embedding_outcome(false, &diag);
    MonoRegion region;
    mono_api_enter(&region);
    const char *problem = bind_target(&method, object);
    HostDomain domain = reflect_domain_number(&diag);
    mono_api_leave(&region);
    if (problem)
        return embedding_bad_argument(problem);
    if (!domain)
        return embedding_outcome(false, &diag);

    CilgpuKernel *made = malloc(sizeof *made);
    if (!made)
        return embedding_out_of_memory();
    *made = (CilgpuKernel){.host = host,
                           .body = {.domain = domain,
                                    .method = (CilMethodId)method,
                                    .object = object ? mono_objects_hold(object) : 0}};
    Kernel *compiled = compile(made, &diag);
    if (!compiled) {
        cilgpu_kernel_free(made);
        return embedding_outcome(false, &diag);
    }
    kernel_release(compiled);
    *kernel = made;
    return NULL;
}

CilgpuError *cilgpu_compile_method(MonoMethod *method, MonoObject *target, CilgpuKernel **kernel)
{
    if (kernel)
        *kernel = NULL;
    return method && kernel ? create_kernel(method, target, kernel)
                            : embedding_bad_argument("method and kernel must not be NULL");
}

CilgpuError *cilgpu_compile_delegate(MonoObject *delegate, CilgpuKernel **kernel)
{
    if (kernel)
        *kernel = NULL;
    return delegate && kernel ? create_kernel(NULL, delegate, kernel)
                              : embedding_bad_argument("delegate and kernel must not be NULL");
}

void cilgpu_kernel_free(CilgpuKernel *kernel)
{
    if (kernel && kernel->body.object) {
        MonoThread *visitor = begin_visit();
        mono_objects_drop(kernel->body.object);
        end_visit(visitor);
    }
    free(kernel);
}

CilgpuError *cilgpu_launch(CilgpuExecutor *executor, const CilgpuKernel *kernel, int64_t from,
                           int64_t to)
{
    Diag diag;
    int64_t count = 0;
    if (!executor || !kernel)
        return embedding_bad_argument("executor and kernel must not be NULL");
    if (to <= from)
        return NULL;
    if (__builtin_sub_overflow(to, from, &count))
        return embedding_outcome(
            diag_fail(&diag, DIAG_ARGUMENT_RANGE, NULL, "a loop has at most INT64_MAX iterations"),
            &diag);
    if (!mono_objects_require_attached(&diag))
        return embedding_outcome(false, &diag);

    Absence absence;
    embedding_begin_absence(&absence);
    os_lock(&executor->lock);
    bool launched = executor_launch(executor->executor, &kernel->body, from, count, &diag);
    os_unlock(&executor->lock);
    embedding_end_absence(&absence);
    return embedding_outcome(launched, &diag);
}

static CilgpuError *emit(const CilgpuKernel *kernel, CodegenEmitter *emitter, uint32_t sm,
                         CilgpuCode *code)
{
    if (code)
        *code = (CilgpuCode){0};
    if (!kernel || !code)
        return embedding_bad_argument("kernel and code must not be NULL");
    Diag diag;
    Kernel *compiled = mono_objects_require_attached(&diag) ? compile(kernel, &diag) : NULL;
    if (!compiled)
        return embedding_outcome(false, &diag);

    CodegenImage image;
    Absence absence;
    embedding_begin_absence(&absence);
    CodegenVariant variant = codegen_usual_variant(emitter, sm);
    bool emitted = codegen_build(compiled->compiled.module, &variant, emitter, &image, &diag);
    embedding_end_absence(&absence);
    kernel_release(compiled);
    if (emitted)
        *code = (CilgpuCode){image.bytes, image.size_bytes};
    return embedding_outcome(emitted, &diag);
}

CilgpuError *cilgpu_kernel_ptx(const CilgpuKernel *kernel, uint32_t sm, CilgpuCode *code)
{
    return emit(kernel, codegen_ptx, sm, code);
}

CilgpuError *cilgpu_kernel_spirv(const CilgpuKernel *kernel, CilgpuCode *code)
{
    return emit(kernel, codegen_spirv, 0, code);
}
