#include "hostglue/shim_api.h"

#include "cil/metadata/names.h"
#include "hostglue/kernels/store.h"
#include "hostglue/mono/objects.h"
#include "runtime/kernel/postponed.h"
#include "runtime/support/exit_gate.h"
#include "runtime/support/held.h"
#include "runtime/support/thread_pool.h"

#include <string.h>

/* A refusal that only the running loop could make is the kernel's, not an iteration's. */
static uint32_t count_inner_loops(const Diag *diag)
{
    if (diag->code != DIAG_FAULT || (!diag->origin && !strcmp(diag->exception, DIAG_NOT_SUPPORTED)))
        return 0;
    uint32_t count = 0;
    for (const Site *site = diag->site; site; site = site->inlined_at)
        count += cil_starts_with(site->method, "ParallelMethods.Iterate");
    return count;
}

static const ShimFailure *outcome(bool succeeded, const Diag *diag)
{
    static _Thread_local Diag kept;
    static _Thread_local ShimFailure failure;
    if (succeeded)
        return NULL;
    kept = *diag;
    failure = (ShimFailure){kept.code,   kept.exception, kept.parameter,          kept.message,
                            kept.origin, kept.details,   count_inner_loops(&kept)};
    return &failure;
}

const char *cilgpu_shim_version(void)
{
    return CILGPU_VERSION;
}

uint32_t cilgpu_shim_count_devices(RuntimeBackend backend)
{
    Diag absence;
    return runtime_count_devices(backend, &absence);
}

const ShimFailure *cilgpu_shim_describe(RuntimeBackend backend, uint32_t index,
                                        RuntimeDeviceInfo *info)
{
    Diag diag;
    return outcome(runtime_describe_device(backend, index, info, &diag), &diag);
}

const ShimFailure *cilgpu_shim_open(const ShimClr *coreclr, const HostShim *shim,
                                    const ShimOptions *options, ShimDevice *device)
{
    Diag diag;
    Host host;
    if (coreclr)
        host = (Host){&coreclr_metadata, coreclr->objects, .answerer = coreclr->answerer};
    else if (!mono_objects_host(&host, &diag))
        return outcome(false, &diag);
    host.shim = *shim;

    Selection selection = {options->backend, options->index, options->allow_cpu_fallback != 0};
    Executor *executor = executor_open(&host, &selection, options->fast_math != 0, &diag);
    if (executor)
        *device =
            (ShimDevice){executor, executor_info(executor),
                         runtime_stream(executor_device(executor)), executor_device(executor)};
    return outcome(executor != NULL, &diag);
}

void cilgpu_shim_close(Executor *executor)
{
    executor_close(executor);
}

const ShimFailure *cilgpu_shim_launch(Executor *executor, HostDomain domain, HostHandle body,
                                      CilTypeId element, int64_t first, int64_t count,
                                      RuntimeWatch *watch, RuntimeDryRun *dry_run,
                                      uint32_t may_stay_queued)
{
    Diag diag;
    ExecutorBody delegate = {.domain = domain,
                             .object = body,
                             .element = element,
                             .watch = watch,
                             .dry_run = dry_run,
                             .may_stay_queued = may_stay_queued != 0};
    return outcome(executor_launch(executor, &delegate, first, count, &diag), &diag);
}

const ShimFailure *cilgpu_shim_finish(Executor *executor)
{
    Diag diag;
    return outcome(runtime_finish(executor_device(executor), &diag), &diag);
}

void cilgpu_shim_make_strict(Executor *executor, uint32_t in_order)
{
    executor_make_strict(executor, in_order != 0);
}

const ShimFailure *cilgpu_shim_try_launch(Executor *executor, HostDomain domain, HostHandle body,
                                          int64_t first, int64_t count, uint32_t thread_limit,
                                          uint32_t wants_lines, uint32_t *is_behind)
{
    Diag diag;
    ExecutorBody delegate = {.domain = domain, .object = body, .omits_lines = !wants_lines};
    postponed_replace(executor_device(executor), (Postponed){0});
    thread_pool_limit(thread_limit);
    bool launched = executor_launch(executor, &delegate, first, count, &diag);
    thread_pool_limit(0);
    *is_behind = runtime_has_postponed(executor_device(executor));
    return outcome(launched, &diag);
}

const ShimFailure *cilgpu_shim_prepare(Executor *executor, HostDomain domain, HostHandle body)
{
    Diag diag;
    ExecutorBody delegate = {.domain = domain, .object = body, .dry_run = &(RuntimeDryRun){0}};
    return outcome(runtime_catch_up(executor_device(executor), &diag) &&
                       (!body || executor_launch(executor, &delegate, 0, 1, &diag)),
                   &diag);
}

uint32_t cilgpu_shim_find_line(const Executor *executor, CilMethodId method,
                               char place[DIAG_NAME_BYTES])
{
    return executor_find_line(executor, method, place);
}

void cilgpu_shim_last_run(const Executor *executor, RuntimeRun *run)
{
    runtime_last_run(executor_device(executor), run);
}

const ShimFailure *cilgpu_shim_allocate(Executor *executor, uint64_t size_bytes, uint32_t is_zeroed,
                                        RuntimeBuffer **buffer)
{
    Diag diag;
    *buffer = (is_zeroed ? runtime_buffer_create
                         : runtime_buffer_reserve)(executor_device(executor), size_bytes, &diag);
    return outcome(*buffer != NULL, &diag);
}

const ShimFailure *cilgpu_shim_declare(void *start, uint64_t size_bytes, NativeBlock **block)
{
    Diag diag;
    *block = native_declare((RuntimeStorage){start, size_bytes}, &diag);
    return outcome(*block != NULL, &diag);
}

void cilgpu_shim_withdraw(NativeBlock *block)
{
    native_withdraw(block);
}

uint64_t cilgpu_shim_buffer_handle(const RuntimeBuffer *buffer)
{
    return runtime_buffer_handle(buffer);
}

void cilgpu_shim_free(RuntimeBuffer *buffer)
{
    runtime_buffer_destroy(buffer);
}

const ShimFailure *cilgpu_shim_write(RuntimeBuffer *buffer, uint64_t offset_bytes,
                                     const void *source, uint64_t size_bytes)
{
    Diag diag;
    return outcome(runtime_buffer_write(buffer, offset_bytes, source, size_bytes, &diag), &diag);
}

const ShimFailure *cilgpu_shim_read(RuntimeBuffer *buffer, uint64_t offset_bytes, void *destination,
                                    uint64_t size_bytes)
{
    Diag diag;
    return outcome(runtime_buffer_read(buffer, offset_bytes, destination, size_bytes, &diag),
                   &diag);
}

const ShimFailure *cilgpu_shim_keep(RuntimeDevice *device, const RuntimeStorage *storages,
                                    int32_t count)
{
    Diag diag;
    return outcome(runtime_keep(device, (RuntimeStorages){storages, (size_t)count}, &diag), &diag);
}

void cilgpu_shim_stop_keeping(RuntimeDevice *device, const RuntimeStorage *storages, int32_t count)
{
    runtime_stop_keeping(device, (RuntimeStorages){storages, (size_t)count});
}

const ShimFailure *cilgpu_shim_fetch(RuntimeDevice *device, const RuntimeStorage *storages,
                                     int32_t count)
{
    Diag diag;
    return outcome(runtime_fetch(device, (RuntimeStorages){storages, (size_t)count}, &diag), &diag);
}

const ShimFailure *cilgpu_shim_send(RuntimeDevice *device, const RuntimeStorage *storages,
                                    int32_t count)
{
    Diag diag;
    return outcome(runtime_send(device, (RuntimeStorages){storages, (size_t)count}, &diag), &diag);
}

const ShimFailure *cilgpu_shim_pin(RuntimeDevice *device, const RuntimeStorage *storages,
                                   int32_t count)
{
    Diag diag;
    return outcome(runtime_pin(device, (RuntimeStorages){storages, (size_t)count}, &diag), &diag);
}

void cilgpu_shim_unpin(RuntimeDevice *device, const RuntimeStorage *storages, int32_t count)
{
    runtime_unpin(device, (RuntimeStorages){storages, (size_t)count});
}

void cilgpu_shim_keep_buffer(RuntimeBuffer *buffer, uint32_t is_kept)
{
    runtime_buffer_keep(buffer, is_kept != 0);
}

void cilgpu_shim_expect_exit(void)
{
    exit_gate_expect_exit();
}

uint64_t cilgpu_shim_held_bytes(void)
{
    return held_bytes;
}

uint32_t cilgpu_shim_set_rollback(Executor *executor, RuntimeRollback rollback)
{
    return runtime_set_rollback(executor_device(executor), rollback);
}

uint32_t cilgpu_shim_was_captured(HostDomain domain, CilTypeId type)
{
    return store_has_captured(domain, type);
}

void cilgpu_shim_forget(HostDomain domain, const void *id)
{
    store_retire_unloaded(domain, id);
}

HostHandle cilgpu_shim_mono_hold(void *object)
{
    return mono_objects_hold(object);
}

HostHandle cilgpu_shim_mono_box(MonoClass *type, void *value)
{
    MonoRegion region;
    mono_api_enter(&region);
    HostHandle box = mono_objects_hold(mono.value_box(mono.domain_get(), type, value));
    mono_api_leave(&region);
    return box;
}

MonoClass *cilgpu_shim_mono_class(MonoType *type)
{
    MonoRegion region;
    mono_api_enter(&region);
    MonoClass *result = mono.class_from_mono_type(type);
    mono_api_leave(&region);
    return result;
}

MonoType *cilgpu_shim_mono_type(MonoClass *type)
{
    return mono.class_get_type(type);
}
