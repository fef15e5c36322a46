/* cilgpu for programs that embed Mono: run a C# method over a range of indices on a GPU, or on the
 * CPU's cores and vector units.
 *
 * A function that can fail returns NULL, or an error that the caller frees; after an error its
 * outputs are NULL or zero. Any thread may call any function, but opening, compiling, launching and
 * getting code need a thread that is attached to Mono. Mono's collector keeps running meanwhile. */
#ifndef CILGPU_H
#define CILGPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Mono's MonoMethod and MonoObject, so that this header needs none of Mono's. */
struct _MonoMethod; // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
struct _MonoObject; // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Such as "1.2.3". */
const char *cilgpu_version(void);

/* Errors. Their strings are UTF-8 and last until the error is freed. */
typedef struct CilgpuError CilgpuError;

/* 1000-1999: the kernel was refused, and nothing ran. Others are below. */
int cilgpu_error_code(const CilgpuError *error);

enum {
    CILGPU_ERROR_FAULT = 3001,     /* an iteration faulted; no managed object has changed */
    CILGPU_ERROR_ARGUMENT = 3002,  /* a NULL or unsuitable argument */
    CILGPU_ERROR_RANGE = 3003,     /* an argument out of range */
    CILGPU_ERROR_HOST = 3005,      /* Mono is absent, or a type initialiser threw */
    CILGPU_ERROR_NO_DEVICE = 4001, /* the message says why there is none */
    CILGPU_ERROR_DEVICE = 4002,    /* a driver failed */
    CILGPU_ERROR_MEMORY = 4003
};

const char *cilgpu_error_message(const CilgpuError *error);

/* The exception that C# would see, such as "System.IndexOutOfRangeException". */
const char *cilgpu_error_exception(const CilgpuError *error);

void cilgpu_error_free(CilgpuError *error); /* takes NULL too */

/* Devices. */
typedef enum CilgpuBackend { CILGPU_AUTO, CILGPU_CUDA, CILGPU_OPENCL, CILGPU_CPU } CilgpuBackend;

enum { CILGPU_NAME_BYTES = 256 };

typedef struct CilgpuDevice {
    CilgpuBackend backend;
    uint32_t index; /* within its back end */
    char name[CILGPU_NAME_BYTES];
    uint64_t memory_bytes;
    uint32_t compute_units;
    bool has_double;
} CilgpuDevice;

/* Counts the devices of a back end other than CILGPU_AUTO, and describes as many as `capacity`
 * allows. Opens none, and needs no Mono. Having none is CILGPU_ERROR_NO_DEVICE. */
CilgpuError *cilgpu_list_devices(CilgpuBackend backend, CilgpuDevice *devices, size_t capacity,
                                 size_t *count);

/* Executors. Launches on one take turns; separate ones run at once. */
typedef struct CilgpuExecutor CilgpuExecutor;

/* All zero means the first GPU that starts: CUDA devices first, then OpenCL ones. */
typedef struct CilgpuOptions {
    CilgpuBackend backend;
    uint32_t device_index;
    bool allow_cpu_fallback; /* for a loop that the GPU cannot run exactly; with CILGPU_AUTO, also
                                when no GPU starts */
    bool fast_math;          /* floating-point operations may be fused and approximated */
} CilgpuOptions;

/* `options` may be NULL. */
CilgpuError *cilgpu_executor_open(const CilgpuOptions *options, CilgpuExecutor **executor);

/* Holds until the executor is closed. */
const CilgpuDevice *cilgpu_executor_device(const CilgpuExecutor *executor);

/* After its last launch has returned, and before mono_jit_cleanup. Takes NULL too. */
void cilgpu_executor_close(CilgpuExecutor *executor);

/* Kernels: a method that takes one int or long and returns nothing, with its `this`, which the
 * kernel keeps alive. One kernel runs on any executor. Each launch reads the fields and statics
 * that it uses afresh. */
typedef struct CilgpuKernel CilgpuKernel;

/* `target` is NULL for a static method, and boxed for a method of a struct. A virtual method means
 * the target's override. */
CilgpuError *cilgpu_compile_method(struct _MonoMethod *method, struct _MonoObject *target,
                                   CilgpuKernel **kernel);

/* An Action<int>, an Action<long>, or any delegate like them. */
CilgpuError *cilgpu_compile_delegate(struct _MonoObject *delegate, CilgpuKernel **kernel);

/* Before mono_jit_cleanup. Takes NULL too. */
void cilgpu_kernel_free(CilgpuKernel *kernel);

/* Runs the kernel once for each index of [from, to), in any order, and waits. */
CilgpuError *cilgpu_launch(CilgpuExecutor *executor, const CilgpuKernel *kernel, int64_t from,
                           int64_t to);

/* Kept arrays: launches on the executor use a copy that stays on its device. One that cannot fault,
 * and writes only kept arrays, returns as soon as it is queued. All four need an attached thread.
 */
typedef struct CilgpuKept CilgpuKept;

/* A flat or rectangular array whose elements hold no references. It is pinned until its release. */
CilgpuError *cilgpu_keep(CilgpuExecutor *executor, struct _MonoObject *array, CilgpuKept **kept);

/* Fetch the array before other code reads it. Send it after other code has written it, which
 * replaces any results that were not fetched. */
CilgpuError *cilgpu_fetch(const CilgpuKept *kept);
CilgpuError *cilgpu_send(const CilgpuKept *kept);

/* Fetches, and frees `kept` even if the device fails. Before the executor is closed. Takes NULL
 * too. */
CilgpuError *cilgpu_release(CilgpuKept *kept);

/* Code, with all checks on. Getting it needs no device. The caller passes `bytes` to free(). */
typedef struct CilgpuCode {
    uint8_t *bytes;
    size_t size_bytes;
} CilgpuCode;

/* Text, with a NUL after it. `sm` is 90 for sm_90. */
CilgpuError *cilgpu_kernel_ptx(const CilgpuKernel *kernel, uint32_t sm, CilgpuCode *code);
CilgpuError *cilgpu_kernel_spirv(const CilgpuKernel *kernel, CilgpuCode *code);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
