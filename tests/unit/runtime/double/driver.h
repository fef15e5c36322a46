/* A stand-in for libcuda.so.1. It checks the order of calls, fails them on request, and delays all
 * queued work until its stream is synchronised. It never runs PTX, so it says nothing of kernels.
 * Threads take turns at having its context current. */
#ifndef CILGPU_TESTS_UNIT_RUNTIME_DOUBLE_DRIVER_H
#define CILGPU_TESTS_UNIT_RUNTIME_DOUBLE_DRIVER_H

#include "runtime/cuda/cuda_driver.h"
#include "tests/unit/outage.h"

#define DOUBLE_SYMBOL "cuda_double"
#define DOUBLE_LOG "ptxas application ptx input, line 1; fatal"

typedef struct CudaDouble {
    /* Set by the test: */
    int capability; /* 90 for 9.0 */
    bool has_watchdog;
    size_t memory_bytes;
    size_t free_bytes; /* what other programs leave of it */
    Outage outage;     /* a call that frees or pops does its work even when it reports failure */
    CudaResult failure;
    CudaResult load_result;
    unsigned argument_count;
    void (*kernel)(const uint64_t *arguments); /* NULL: a launch does nothing */

    /* Seen by the double: */
    const char *violation; /* the first broken rule, or NULL */
    bool ending_failed;    /* a call that frees or pops, which a caller may ignore */
    unsigned allocations, copies, synchronisations;
    atomic_int live_objects;
    int pushed_contexts, queued_commands;
    int most_busy_streams;
    size_t used_bytes;
    char target[16]; /* of the latest module */
} CudaDouble;

/* What the library exports: the above, and its functions under the driver's names. */
#define DOUBLE_EXPORT __attribute__((visibility("default")))
#define DOUBLE_AS_PROTOTYPE(field, official, version, parameters) \
    DOUBLE_EXPORT CudaResult double_##field parameters __asm__(#official version);
DOUBLE_EXPORT extern CudaDouble cuda_double;
CUDA_FUNCTIONS(DOUBLE_AS_PROTOTYPE)

/* Only the benchmark calls this one. */
DOUBLE_AS_PROTOTYPE(copy_within, cuMemcpyDtoDAsync, "_v2",
                    (CudaAddress, CudaAddress, size_t, CudaStream))

#endif
