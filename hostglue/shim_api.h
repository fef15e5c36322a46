/* What the C# shim calls; shim/Engine/Native.cs declares the same. Those that can fail return NULL
 * or a failure, which holds until the thread's next call. The shim serialises the use of an
 * executor. */
#ifndef CILGPU_HOSTGLUE_SHIM_API_H
#define CILGPU_HOSTGLUE_SHIM_API_H

#include "hostglue/executor.h"
#include "hostglue/mono/api.h"
#include "runtime/launch/native_memory.h"

typedef struct ShimFailure {
    DiagCode code;
    const char *exception, *parameter, *message;
    const CilThrow *thrown;
    const int64_t *details;
    uint32_t inner_loops; /* the calls of Parallel, inside the kernel, that a fault came out of */
} ShimFailure;

/* What a shim on .NET does in place of Mono's embedding API. */
typedef struct ShimClr {
    ClrAnswerer *answerer;
    HostObjects objects;
} ShimClr;

typedef struct ShimOptions {
    uint32_t backend, index;
    uint32_t allow_cpu_fallback, fast_math;
} ShimOptions;

typedef struct ShimDevice {
    Executor *executor;
    const RuntimeDeviceInfo *info;
    void *stream;
    RuntimeDevice *device;
} ShimDevice;

HOST_EXPORT const char *cilgpu_shim_version(void);
HOST_EXPORT uint32_t cilgpu_shim_count_devices(RuntimeBackend backend);
HOST_EXPORT const ShimFailure *cilgpu_shim_describe(RuntimeBackend backend, uint32_t index,
                                                    RuntimeDeviceInfo *info);
HOST_EXPORT const ShimFailure *cilgpu_shim_open(const ShimClr *coreclr, const HostShim *shim,
                                                const ShimOptions *options, ShimDevice *device);
HOST_EXPORT void cilgpu_shim_close(Executor *executor);
HOST_EXPORT const ShimFailure *cilgpu_shim_launch(Executor *executor, HostDomain domain,
                                                  HostHandle body, CilTypeId element, int64_t first,
                                                  int64_t count, RuntimeWatch *watch,
                                                  RuntimeDryRun *dry_run, uint32_t may_stay_queued);
HOST_EXPORT const ShimFailure *cilgpu_shim_finish(Executor *executor);

/* For AutoParallel; see executor_make_strict. Even a launch that succeeds may set `is_behind`, and
 * want the executor prepared. Without a body, preparing only compiles what was postponed. */
HOST_EXPORT void cilgpu_shim_make_strict(Executor *executor, uint32_t in_order);
HOST_EXPORT const ShimFailure *cilgpu_shim_try_launch(Executor *executor, HostDomain domain,
                                                      HostHandle body, int64_t first, int64_t count,
                                                      uint32_t thread_limit, uint32_t wants_lines,
                                                      uint32_t *is_behind);
HOST_EXPORT const ShimFailure *cilgpu_shim_prepare(Executor *executor, HostDomain domain,
                                                   HostHandle body);
HOST_EXPORT uint32_t cilgpu_shim_find_line(const Executor *executor, CilMethodId method,
                                           char place[DIAG_NAME_BYTES]);

HOST_EXPORT void cilgpu_shim_last_run(const Executor *executor, RuntimeRun *run);
HOST_EXPORT const ShimFailure *cilgpu_shim_allocate(Executor *executor, uint64_t size_bytes,
                                                    uint32_t is_zeroed, RuntimeBuffer **buffer);
HOST_EXPORT uint64_t cilgpu_shim_buffer_handle(const RuntimeBuffer *buffer);
HOST_EXPORT void cilgpu_shim_free(RuntimeBuffer *buffer);
HOST_EXPORT const ShimFailure *cilgpu_shim_write(RuntimeBuffer *buffer, uint64_t offset_bytes,
                                                 const void *source, uint64_t size_bytes);
HOST_EXPORT const ShimFailure *cilgpu_shim_read(RuntimeBuffer *buffer, uint64_t offset_bytes,
                                                void *destination, uint64_t size_bytes);
HOST_EXPORT const ShimFailure *cilgpu_shim_keep(RuntimeDevice *device,
                                                const RuntimeStorage *storages, int32_t count);
HOST_EXPORT void cilgpu_shim_stop_keeping(RuntimeDevice *device, const RuntimeStorage *storages,
                                          int32_t count);
HOST_EXPORT const ShimFailure *cilgpu_shim_fetch(RuntimeDevice *device,
                                                 const RuntimeStorage *storages, int32_t count);
HOST_EXPORT const ShimFailure *cilgpu_shim_send(RuntimeDevice *device,
                                                const RuntimeStorage *storages, int32_t count);
HOST_EXPORT const ShimFailure *cilgpu_shim_pin(RuntimeDevice *device,
                                               const RuntimeStorage *storages, int32_t count);
HOST_EXPORT void cilgpu_shim_unpin(RuntimeDevice *device, const RuntimeStorage *storages,
                                   int32_t count);
HOST_EXPORT void cilgpu_shim_keep_buffer(RuntimeBuffer *buffer, uint32_t is_kept);
HOST_EXPORT const ShimFailure *cilgpu_shim_declare(void *start, uint64_t size_bytes,
                                                   NativeBlock **block);
HOST_EXPORT void cilgpu_shim_withdraw(NativeBlock *block);
HOST_EXPORT void cilgpu_shim_expect_exit(void);
HOST_EXPORT uint64_t cilgpu_shim_held_bytes(void);
HOST_EXPORT uint32_t cilgpu_shim_set_rollback(Executor *executor, RuntimeRollback rollback);

HOST_EXPORT uint32_t cilgpu_shim_was_captured(HostDomain domain, CilTypeId type);

/* What the id named has been unloaded, and the id may now be used again. */
HOST_EXPORT void cilgpu_shim_forget(HostDomain domain, const void *id);

HOST_EXPORT HostHandle cilgpu_shim_mono_hold(void *object);
HOST_EXPORT HostHandle cilgpu_shim_mono_box(MonoClass *type, void *value);
HOST_EXPORT MonoClass *cilgpu_shim_mono_class(MonoType *type);
HOST_EXPORT MonoType *cilgpu_shim_mono_type(MonoClass *type);

#endif
