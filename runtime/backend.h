/* What a kind of device provides: it holds bytes, moves them and runs code. Variants, caching,
 * pooling and transfer plans sit above this table. */
#ifndef CILGPU_RUNTIME_BACKEND_H
#define CILGPU_RUNTIME_BACKEND_H

#include "codegen/codegen.h"
#include "ir/group/group.h"
#include "runtime/runtime.h"

/* The commands of one queue run in order; those of different queues may overlap. */
enum { QUEUE_COUNT = 3 };

/* Drivers copy host memory that does not start and end on a multiple of this. */
enum { WRAP_ALIGNMENT = 4096 };

/* Zero is none. */
typedef union DeviceMemory {
    uint64_t address; /* CUDA */
    void *handle;     /* OpenCL's memory object, or the CPU's bytes */
} DeviceMemory;

/* A place in device memory, which may lie outside the allocation; or no memory and a scalar. */
typedef struct Binding {
    DeviceMemory memory;
    int64_t offset;
} Binding;

/* Host memory that the device can copy to and from while the host goes on. */
typedef struct Staging {
    uint8_t *bytes;
    size_t size_bytes;
    void *handle;
} Staging;

typedef enum Direction { TO_DEVICE, TO_HOST } Direction;

typedef struct DeviceCopy {
    Direction direction;
    uint8_t *staged;
    Binding place;
    size_t size_bytes;
    bool beside_kernels; /* other queues are running kernels, on other memory */
} DeviceCopy;

typedef struct DeviceLaunch {
    void *kernel;
    int64_t first, count;
    DeviceMemory fault;
    const Binding *bindings; /* by parameter */
    DeviceMemory frames;     /* at least what `frame_bytes` asked for */
    uint64_t frame_bytes;
} DeviceLaunch;

/* What opening a device finds out. */
typedef struct DeviceTraits {
    CodegenOptions options;    /* those that depend on the device alone */
    uint64_t allocation_bytes; /* the largest single allocation */

    bool has_watchdog;                     /* a launch of a few seconds may be killed */
    bool rewards_alignment;                /* its emitter uses options.aligned */
    bool shares_host_memory;               /* `wrap` was seen to work on the host's own bytes */
    bool rounds_float_division;            /* and square roots, correctly */
    bool flushes_subnormals;               /* of floats, to zero */
    bool lacks_wide_atomics, lacks_fences; /* see IrArithmetic */
    IrGroupThreads group_threads;          /* if it has a queue */
} DeviceTraits;

/* For devices that run apart from the host. Commands only enqueue; `finish` waits for a queue's,
 * even if it fails. Memory and kernels may be released while the first queue still uses them. */
typedef struct QueueOps {
    bool (*create_staging)(void *driver, Staging *staging, Diag *diag); /* of its size_bytes */
    void (*destroy_staging)(void *driver, Staging *staging);

    /* Makes whole pages of the host's as good as staging, and may set the handle. They are idle
     * when that ends. */
    bool (*pin)(void *driver, Staging *pages, Diag *diag);
    void (*unpin)(void *driver, Staging *pages);

    bool (*copy)(void *driver, uint32_t queue_index, const DeviceCopy *copy, Diag *diag);
    bool (*copy_within)(void *driver, uint32_t queue_index, Binding to, Binding from,
                        size_t size_bytes, Diag *diag); /* between two allocations */
    bool (*clear)(void *driver, uint32_t queue_index, DeviceMemory memory, size_t size_bytes,
                  Diag *diag);
    bool (*launch)(void *driver, uint32_t queue_index, const DeviceLaunch *launch, Diag *diag);
    bool (*finish)(void *driver, uint32_t queue_index, Diag *diag);
    void *(*stream)(void *driver); /* the driver's own queue for the kernels of queue 0 */

    /* Only where a kernel may keep its local arrays in device memory: what it wants for a launch of
     * `count` iterations. That is over `budget_bytes` only if it cannot do with less. */
    uint64_t (*frame_bytes)(const void *kernel, uint64_t count, uint64_t budget_bytes);

    /* Only where the device shares host memory. `publish` makes a kernel's writes to wrapped
     * memory visible to the host; `release` ends the wrapping. */
    bool (*wrap)(void *driver, void *host, size_t size_bytes, bool written, DeviceMemory *memory,
                 Diag *diag);
    bool (*publish)(void *driver, uint32_t queue_index, Binding place, size_t size_bytes,
                    Diag *diag);
} QueueOps;

typedef struct KernelSource {
    const IrModule *module;
    CodegenImage image;
    uint64_t private_bytes; /* for one iteration */
    CodegenOptions options;
} KernelSource;

typedef struct Backend {
    const char *name;
    CodegenEmitter *emit;
    CodegenEmitter *emit_for_dump; /* NULL if the image itself is dumped */
    const char *dump_extension;
    const char *(*target)(void); /* what the image depends on besides its options, or NULL */

    uint32_t (*count)(Diag *absence);
    bool (*describe)(uint32_t index, RuntimeDeviceInfo *info, Diag *diag);
    void *(*open)(uint32_t index, DeviceTraits *traits, Diag *diag);
    void (*close)(void *driver);

    /* These bracket all of the calls below, on one thread; NULL where nothing is needed. */
    bool (*enter)(void *driver, Diag *diag);
    void (*leave)(void *driver);

    bool (*allocate)(void *driver, size_t size_bytes, DeviceMemory *memory, Diag *diag);
    void (*release)(void *driver, DeviceMemory memory);
    void *(*load)(void *driver, const KernelSource *source, Diag *diag);
    void (*unload)(void *driver, void *kernel);

    const QueueOps *queue; /* NULL for the CPU, whose kernels are NativeKernels and run in place */
} Backend;

extern const Backend cuda_backend, opencl_backend, cpu_backend;

#endif
