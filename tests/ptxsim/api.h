/* The part of the CUDA Driver API that the simulator has, under the names that the driver exports.
 * It shares no declaration with the engine, so that a mistake there is not repeated here. */
#ifndef CILGPU_TESTS_PTXSIM_API_H
#define CILGPU_TESTS_PTXSIM_API_H

#include "tests/ptxsim/control.h"
#include "tests/ptxsim/results.h"

typedef struct Context Context;
typedef struct Stream Stream;
typedef struct Event Event;
typedef struct Module Module;
typedef struct Function Function;

enum { STREAM_NON_BLOCKING = 1 };
enum { EVENT_BLOCKING_SYNC = 1, EVENT_DISABLE_TIMING = 2 };
enum { SCHEDULE_SPIN = 1, SCHEDULE_YIELD = 2, SCHEDULE_BLOCKING_SYNC = 4, SCHEDULE_MASK = 7 };
enum { CONTEXT_KEEPS_LOCAL_MEMORY = 0x10, CONTEXT_FLAGS_MASK = 0xff };
enum { LIMIT_STACK_SIZE = 0 };
enum { OPTION_ERROR_LOG = 5, OPTION_ERROR_LOG_BYTES = 6 };
enum {
    FUNCTION_THREAD_LIMIT = 0,
    FUNCTION_SHARED_BYTES = 1,
    FUNCTION_CONSTANT_BYTES = 2,
    FUNCTION_LOCAL_BYTES = 3,
    FUNCTION_PTX_TARGET = 5,
    FUNCTION_BINARY_TARGET = 6,
    FUNCTION_DYNAMIC_SHARED_LIMIT = 8
};

#define API SIMULATOR_EXPORT Result

/* devices.c */
API cuInit(unsigned flags);
API cuDriverGetVersion(int *version);
API cuDeviceGetCount(int *count);
API cuDeviceGet(int *device, int ordinal);
API cuDeviceGetName(char *name, int size_bytes, int device);
API cuDeviceTotalMem_v2(size_t *size_bytes, int device);
API cuDeviceGetAttribute(int *value, int attribute, int device);

/* errors.c */
API cuGetErrorName(Result result, const char **name);
API cuGetErrorString(Result result, const char **text);

/* contexts.c */
API cuDevicePrimaryCtxRetain(Context **context, int device);
API cuDevicePrimaryCtxRelease_v2(int device);
API cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags);
API cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active);
API cuCtxPushCurrent_v2(Context *context);
API cuCtxPopCurrent_v2(Context **context);
API cuCtxSetCurrent(Context *context);
API cuCtxGetCurrent(Context **context);
API cuCtxGetFlags(unsigned *flags);
API cuCtxSetFlags(unsigned flags);
API cuCtxGetLimit(size_t *value, int limit);
API cuCtxSetLimit(int limit, size_t value);
API cuCtxSynchronize(void);

/* streams.c */
API cuStreamCreate(Stream **stream, unsigned flags);
API cuStreamDestroy_v2(Stream *stream);
API cuStreamSynchronize(Stream *stream);
API cuStreamQuery(Stream *stream);
API cuStreamGetCtx(Stream *stream, Context **context);

/* events.c */
API cuEventCreate(Event **event, unsigned flags);
API cuEventDestroy_v2(Event *event);
API cuEventRecord(Event *event, Stream *stream);
API cuEventSynchronize(Event *event);
API cuEventQuery(Event *event);
API cuStreamWaitEvent(Stream *stream, Event *event, unsigned flags);

/* memory.c */
API cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes);
API cuMemAlloc_v2(uint64_t *address, size_t size_bytes);
API cuMemFree_v2(uint64_t address);
API cuMemHostAlloc(void **bytes, size_t size_bytes, unsigned flags);
API cuMemFreeHost(void *bytes);
API cuMemHostRegister_v2(void *bytes, size_t size_bytes, unsigned flags);
API cuMemHostUnregister(void *bytes);
API cuMemHostGetDevicePointer_v2(uint64_t *address, void *bytes, unsigned flags);

/* copies.c */
API cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t size_bytes, Stream *stream);
API cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t size_bytes, Stream *stream);
API cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size_bytes, Stream *stream);
API cuMemsetD8Async(uint64_t to, uint8_t value, size_t size_bytes, Stream *stream);
API cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size_bytes);
API cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size_bytes);

/* modules.c */
API cuModuleLoadData(Module **module, const char *ptx);
API cuModuleLoadDataEx(Module **module, const char *ptx, unsigned option_count,
                       const unsigned *options, void **values);
API cuModuleUnload(Module *module);
API cuModuleGetFunction(Function **function, Module *module, const char *name);

/* kernels.c */
API cuFuncGetAttribute(int *value, int attribute, Function *function);
API cuFuncSetAttribute(Function *function, int attribute, int value);
API cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Function *function, int threads,
                                                size_t shared_bytes);
API cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, Function *function,
                                     size_t (*shared_bytes_for)(int), size_t shared_bytes,
                                     int thread_limit);
API cuLaunchKernel(Function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   Stream *stream, void **arguments, void **extra);

#undef API

#endif
