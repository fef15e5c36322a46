/* Each call to the OpenCL driver fails in turn. */
#include "runtime/opencl_driver.h"
#include "tests/unit/runtime/kernels.h"

static OpenClDriver real;
static unsigned calls, failing_call;
static int live_objects;

static bool fails(void)
{
    return ++calls == failing_call;
}

static cl_int count_event(cl_int result, cl_event *event)
{
    live_objects += result == CL_SUCCESS && event;
    return result;
}

static void *count_object(void *object)
{
    live_objects += object != NULL;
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
    X(clCreateCommandQueueWithProperties, cl_command_queue, \
      (cl_context a, cl_device_id b, const cl_queue_properties *c, cl_int *result), (a, b, c, result)) \
    X(clCreateBuffer, cl_mem, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *result), (a, b, c, d, result)) \
    X(clCreateProgramWithIL, cl_program, (cl_context a, const void *b, size_t c, cl_int *result), (a, b, c, result)) \
    X(clCreateKernel, cl_kernel, (cl_program a, const char *b, cl_int *result), (a, b, result))

#define CHAIN cl_uint count, const cl_event *waits, cl_event *event
#define COMMANDS(X) /* name, the event that it makes, parameters, arguments */ \
    X(clBuildProgram, NULL, (cl_program a, cl_uint b, const cl_device_id *c, const char *d, \
      void (*e)(cl_program, void *), void *f), (a, b, c, d, e, f)) \
    X(clSetKernelArg, NULL, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d)) \
    X(clFlush, NULL, (cl_command_queue a), (a)) \
    X(clWaitForEvents, NULL, (cl_uint a, const cl_event *b), (a, b)) \
    X(clEnqueueWriteBuffer, event, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, \
      const void *f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueReadBuffer, event, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, \
      void *f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueFillBuffer, event, (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, \
      size_t f, CHAIN), (a, b, c, d, e, f, count, waits, event)) \
    X(clEnqueueNDRangeKernel, event, (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, \
      const size_t *e, const size_t *f, CHAIN), (a, b, c, d, e, f, count, waits, event))

#define RELEASES(X) \
    X(clReleaseContext, cl_context) X(clReleaseCommandQueue, cl_command_queue) X(clReleaseMemObject, cl_mem) \
    X(clReleaseProgram, cl_program) X(clReleaseKernel, cl_kernel) X(clReleaseEvent, cl_event)

#define AS_CREATOR(name, Type, parameters, arguments) \
    static Type try_##name parameters { return fails() ? refuse_object(result) : count_object(real.name arguments); }
#define AS_COMMAND(name, event, parameters, arguments) \
    static cl_int try_##name parameters { return fails() ? CL_OUT_OF_HOST_MEMORY : count_event(real.name arguments, event); }
#define AS_RELEASE(name, Type) \
    static cl_int try_##name(Type object) { live_objects--; return real.name(object); }
#define AS_REPLACEMENT(name, ...) opencl.name = try_##name;

CREATORS(AS_CREATOR)
COMMANDS(AS_COMMAND)
RELEASES(AS_RELEASE)
// clang-format on

static void *try_map(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                     size_t offset, size_t size_bytes, CHAIN, cl_int *result)
{
    if (fails())
        return refuse_object(result);
    return real.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size_bytes, count, waits,
                                   event, result);
}

static void run_or_repeat(void)
{
    enum { COUNT = 20000 };
    rig_load(INCREMENT);
    int32_t *y = rig_numbers(COUNT, 0);
    RuntimeArgument arguments[] = {ARRAY(rig_numbers(COUNT, 0), COUNT), ARRAY(y, COUNT)};
    if (!rig_try(arguments, 0, COUNT)) {
        expect_failure(DIAG_OUT_OF_MEMORY, "OpenCL could not");
        expect_series(y, COUNT, 0, 1);
        rig_run(arguments, 0, COUNT);
    }
    expect_series(y, COUNT, 1, 1);
}

Test(opencl, any_call_may_fail, .timeout = 300)
{
    rig_open(ON_OPENCL_COPYING);
    rig_close();
    real = opencl;
    opencl.clEnqueueMapBuffer = try_map;
    CREATORS(AS_REPLACEMENT)
    COMMANDS(AS_REPLACEMENT)
    RELEASES(AS_REPLACEMENT)
    do {
        calls = 0;
        failing_call++;
        rig.device = runtime_open(RUNTIME_OPENCL, 0, &rig.diag);
        if (rig.device)
            run_or_repeat();
        else
            expect_failure(DIAG_OUT_OF_MEMORY, "OpenCL could not");
        rig_close();
        cr_assert_eq(live_objects, 0, "after call %u failed", failing_call);
    } while (calls >= failing_call);
    cr_assert_gt(failing_call, 25);
}
