/* The part of the CUDA Driver API that is used, declared here so that building needs no toolkit.
 * A test holds every row against cuda.h. */
#ifndef CILGPU_RUNTIME_CUDA_DRIVER_H
#define CILGPU_RUNTIME_CUDA_DRIVER_H

#include "ir/support/diag.h"

#include <stddef.h>

typedef unsigned CudaResult;
typedef int CudaDevice;
typedef unsigned long long CudaAddress;
typedef struct CUctx_st *CudaContext;
typedef struct CUmod_st *CudaModule;
typedef struct CUfunc_st *CudaFunction;
typedef struct CUstream_st *CudaStream;
typedef struct CUevent_st *CudaEvent;

#define CUDA_CONSTANTS(X) /* name, name in cuda.h, value */                         \
    X(OK, CUDA_SUCCESS, 0)                                                          \
    X(OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                   \
    X(NOT_READY, CUDA_ERROR_NOT_READY, 600)                                         \
    X(WARP_SIZE, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                 \
    X(MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                \
    X(HAS_WATCHDOG, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17)                    \
    X(CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)           \
    X(CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)           \
    X(MOST_SHARED_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER, 5)                                        \
    X(ERROR_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                       \
    X(STACK_BYTES, CU_LIMIT_STACK_SIZE, 0)                                          \
    X(LOCAL_BYTES, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                           \
    X(DYNAMIC_SHARED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)     \
    X(PORTABLE, CU_MEMHOSTREGISTER_PORTABLE, 1)                                     \
    X(SLEEPING, CU_EVENT_BLOCKING_SYNC, 1)                                          \
    X(UNTIMED, CU_EVENT_DISABLE_TIMING, 2)                                          \
    X(NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)

/* The sticky errors: after one, every call in the context fails. */
#define CUDA_FATAL_RESULTS(X)                                     \
    X(UNCORRECTABLE, CUDA_ERROR_ECC_UNCORRECTABLE, 214)           \
    X(CONTAINED, CUDA_ERROR_CONTAINED, 226)                       \
    X(ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700)           \
    X(TIMEOUT, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                    \
    X(CONTEXT_DESTROYED, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)    \
    X(ASSERTION, CUDA_ERROR_ASSERT, 710)                          \
    X(STACK_ERROR, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)          \
    X(ILLEGAL_INSTRUCTION, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)   \
    X(MISALIGNED_ADDRESS, CUDA_ERROR_MISALIGNED_ADDRESS, 716)     \
    X(WRONG_ADDRESS_SPACE, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
    X(INVALID_PC, CUDA_ERROR_INVALID_PC, 718)                     \
    X(LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED, 719)               \
    X(TENSOR_MEMORY_LEAK, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)     \
    X(CLIENT_TERMINATED, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)   \
    X(EXTERNAL_DEVICE, CUDA_ERROR_EXTERNAL_DEVICE, 911)

#define CUDA_FUNCTIONS(X) /* field, name in cuda.h, version of its symbol, parameters */   \
    X(initialise, cuInit, "", (unsigned))                                                  \
    X(error_name, cuGetErrorName, "", (CudaResult, const char **))                         \
    X(error_text, cuGetErrorString, "", (CudaResult, const char **))                       \
    X(device_count, cuDeviceGetCount, "", (int *))                                         \
    X(device, cuDeviceGet, "", (CudaDevice *, int))                                        \
    X(device_name, cuDeviceGetName, "", (char *, int, CudaDevice))                         \
    X(device_memory, cuDeviceTotalMem, "_v2", (size_t *, CudaDevice))                      \
    X(device_attribute, cuDeviceGetAttribute, "", (int *, unsigned, CudaDevice))           \
    X(retain_context, cuDevicePrimaryCtxRetain, "", (CudaContext *, CudaDevice))           \
    X(release_context, cuDevicePrimaryCtxRelease, "_v2", (CudaDevice))                     \
    X(push_context, cuCtxPushCurrent, "_v2", (CudaContext))                                \
    X(pop_context, cuCtxPopCurrent, "_v2", (CudaContext *))                                \
    X(limit, cuCtxGetLimit, "", (size_t *, unsigned))                                      \
    X(set_limit, cuCtxSetLimit, "", (unsigned, size_t))                                    \
    X(create_stream, cuStreamCreate, "", (CudaStream *, unsigned))                         \
    X(destroy_stream, cuStreamDestroy, "_v2", (CudaStream))                                \
    X(synchronise, cuStreamSynchronize, "", (CudaStream))                                  \
    X(query, cuStreamQuery, "", (CudaStream))                                              \
    X(create_event, cuEventCreate, "", (CudaEvent *, unsigned))                            \
    X(destroy_event, cuEventDestroy, "_v2", (CudaEvent))                                   \
    X(record_event, cuEventRecord, "", (CudaEvent, CudaStream))                            \
    X(await_event, cuEventSynchronize, "", (CudaEvent))                                    \
    X(allocate, cuMemAlloc, "_v2", (CudaAddress *, size_t))                                \
    X(release, cuMemFree, "_v2", (CudaAddress))                                            \
    X(allocate_pinned, cuMemHostAlloc, "", (void **, size_t, unsigned))                    \
    X(release_pinned, cuMemFreeHost, "", (void *))                                         \
    X(pin, cuMemHostRegister, "_v2", (void *, size_t, unsigned))                           \
    X(unpin, cuMemHostUnregister, "", (void *))                                            \
    X(upload, cuMemcpyHtoDAsync, "_v2", (CudaAddress, const void *, size_t, CudaStream))   \
    X(download, cuMemcpyDtoHAsync, "_v2", (void *, CudaAddress, size_t, CudaStream))       \
    X(copy, cuMemcpyDtoDAsync, "_v2", (CudaAddress, CudaAddress, size_t, CudaStream))      \
    X(fill, cuMemsetD8Async, "", (CudaAddress, unsigned char, size_t, CudaStream))         \
    X(load_module, cuModuleLoadDataEx, "",                                                 \
      (CudaModule *, const void *, unsigned, unsigned *, void **))                         \
    X(unload_module, cuModuleUnload, "", (CudaModule))                                     \
    X(function, cuModuleGetFunction, "", (CudaFunction *, CudaModule, const char *))       \
    X(function_attribute, cuFuncGetAttribute, "", (int *, unsigned, CudaFunction))         \
    X(set_function_attribute, cuFuncSetAttribute, "", (CudaFunction, unsigned, int))       \
    X(best_block, cuOccupancyMaxPotentialBlockSize, "",                                    \
      (int *, int *, CudaFunction, size_t (*)(int), size_t, int))                          \
    X(launch, cuLaunchKernel, "",                                                          \
      (CudaFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
       CudaStream, void **, void **))

#define CUDA_AS_ENUM(name, official, value) CUDA_##name = (value),
enum { CUDA_CONSTANTS(CUDA_AS_ENUM) };

#define CUDA_AS_FIELD(field, official, version, parameters) \
    __typeof__(CudaResult parameters) *(field);
typedef struct CudaDriver {
    CUDA_FUNCTIONS(CUDA_AS_FIELD)
} CudaDriver;

/* Usable once cuda_driver_start has succeeded. */
extern CudaDriver cuda;

bool cuda_driver_start(Diag *diag);

/* True for CUDA_OK. Otherwise the message is "CUDA could not `action`" and the driver's reason. */
bool cuda_check(CudaResult result, const char *action, Diag *diag);

/* Into the current context. A failure's message has the driver's log. */
bool cuda_load_ptx(CudaModule *module, const char *ptx, Diag *diag);

#endif
