#include "tests/unit/runtime/failing_opencl.h"

#include "ir/os/library.h"
#include "runtime/opencl/opencl_driver.h"

#include <string.h>

FailingOpenCl failing_opencl;

static OpenClDriver real;

static bool fails(void)
{
    return outage_strikes(&failing_opencl.outage);
}

static cl_int count_event(cl_int result, const cl_event *event)
{
    failing_opencl.live_objects += result == CL_SUCCESS && event;
    return result;
}

static void *count_object(void *object)
{
    failing_opencl.live_objects += object != NULL;
    return object;
}

static void *refuse_object(cl_int *result)
{
    *result = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

// clang-format off
#define CREATORS(X) /* name, result, parameters, arguments */ \
    X(clCreateContext, cl_context, (const cl_context_properties *a, cl_uint b, const cl_device_id *c, \
      void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *result), (a, b, c, d, e, result)) \
    X(clCreateCommandQueue, cl_command_queue, \
      (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *result), (a, b, c, result)) \
    X(clCreateBuffer, cl_mem, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *result), (a, b, c, d, result)) \
    X(clCreateProgramWithIL, cl_program, (cl_context a, const void *b, size_t c, cl_int *result), (a, b, c, result)) \
    X(clCreateProgramWithSource, cl_program, \
      (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *result), (a, b, c, d, result)) \
    X(clCreateKernel, cl_kernel, (cl_program a, const char *b, cl_int *result), (a, b, result))

#define CHAIN cl_uint count, const cl_event *waits, cl_event *event
#define ANSWER size_t size_bytes, void *answer, size_t *needed_bytes
#define COMMANDS(X) /* name, the event that it makes, parameters, arguments */ \
    X(clGetPlatformIDs, NULL, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c)) \
    X(clGetPlatformInfo, NULL, (cl_platform_id a, cl_platform_info b, ANSWER), (a, b, size_bytes, answer, needed_bytes)) \
    X(clGetDeviceIDs, NULL, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e)) \
    X(clGetDeviceInfo, NULL, (cl_device_id a, cl_device_info b, ANSWER), (a, b, size_bytes, answer, needed_bytes)) \
    X(clGetProgramBuildInfo, NULL, (cl_program a, cl_device_id b, cl_program_build_info c, ANSWER), \
      (a, b, c, size_bytes, answer, needed_bytes)) \
    X(clGetKernelWorkGroupInfo, NULL, (cl_kernel a, cl_device_id b, cl_kernel_work_group_info c, ANSWER), \
      (a, b, c, size_bytes, answer, needed_bytes)) \
    X(clBuildProgram, NULL, (cl_program a, cl_uint b, const cl_device_id *c, const char *d, \
      void (*e)(cl_program, void *), void *f), (a, b, c, d, e, f)) \
    X(clSetKernelArg, NULL, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d)) \
    X(clFlush, NULL, (cl_command_queue a), (a)) \
    X(clWaitForEvents, NULL, (cl_uint a, const cl_event *b), (a, b)) \
    X(clEnqueueWriteBuffer, event, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, \
      const void *f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueReadBuffer, event, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, \
      void *f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueCopyBuffer, event, (cl_command_queue a, cl_mem b, cl_mem c, size_t d, size_t e, \
      size_t f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueFillBuffer, event, (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, \
      size_t f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueUnmapMemObject, event, (cl_command_queue a, cl_mem b, void *c, CHAIN), (a, b, c, count, waits, event)) \
    X(clEnqueueNDRangeKernel, event, (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, \
      const size_t *e, const size_t *f, CHAIN), (a, b, c, d, e, f, count, waits, event))

/* No caller could do anything about these, so they do their work even when they report failure. */
#define ENDINGS(X) /* name, parameter, objects that it releases */ \
    X(clReleaseContext, cl_context, 1) X(clReleaseCommandQueue, cl_command_queue, 1) \
    X(clReleaseMemObject, cl_mem, 1) X(clReleaseProgram, cl_program, 1) X(clReleaseKernel, cl_kernel, 1) \
    X(clReleaseEvent, cl_event, 1) X(clFinish, cl_command_queue, 0)

#define AS_CREATOR(name, Type, parameters, arguments) \
    static Type try_##name parameters { return fails() ? refuse_object(result) : count_object(real.name arguments); }
#define AS_COMMAND(name, event, parameters, arguments) \
    static cl_int try_##name parameters { return fails() ? CL_OUT_OF_HOST_MEMORY : count_event(real.name arguments, event); }
#define AS_ENDING(name, Type, released) \
    static cl_int try_##name(Type object) \
    { \
        failing_opencl.live_objects -= (released); \
        cl_int result = real.name(object); \
        return fails() ? CL_OUT_OF_HOST_MEMORY : result; \
    }

CREATORS(AS_CREATOR)
COMMANDS(AS_COMMAND)
ENDINGS(AS_ENDING)
// clang-format on

static void *try_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                    cl_map_flags flags, size_t offset, size_t size_bytes, CHAIN,
                                    cl_int *result)
{
    if (fails())
        return refuse_object(result);
    void *mapped = real.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size_bytes, count,
                                           waits, event, result);
    count_event(*result, event);
    return mapped;
}

/* The linker's --wrap fixes this name. */
// NOLINTNEXTLINE(misc-use-internal-linkage)
bool wrapped_library_load(const char *file, const char *description, const LibrarySymbol *symbols,
                          size_t count, Diag *diag) __asm__("__wrap_library_load");

bool wrapped_library_load(const char *file, const char *description, const LibrarySymbol *symbols,
                          size_t count, Diag *diag)
{
    if (!library_load(file, description, symbols, count, diag))
        return false;
    if (failing_opencl.interposes && strstr(file, "OpenCL")) {
        real = opencl;
        /* A function that the runtime comes to use must get a row above, or this will not compile.
         */
#define AS_REPLACEMENT(name) opencl.name = try_##name;
        OPENCL_FUNCTIONS(AS_REPLACEMENT)
    }
    return true;
}
