/* Runs kernels.cl on Intel's CPU runtime. The buffers are the host's memory, so nothing is copied.
 */
#include "ir/os/library.h"
#include "ir/os/signals.h"
#include "tests/bench/native/baseline.h"

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <string.h>

enum { PLATFORM_LIMIT = 16 };

#define FUNCTIONS(X)                      \
    X(clGetPlatformIDs)                   \
    X(clGetPlatformInfo)                  \
    X(clGetDeviceIDs)                     \
    X(clCreateContext)                    \
    X(clCreateCommandQueueWithProperties) \
    X(clCreateProgramWithSource)          \
    X(clBuildProgram)                     \
    X(clCreateKernel)                     \
    X(clReleaseKernel)                    \
    X(clCreateBuffer)                     \
    X(clReleaseMemObject)                 \
    X(clSetKernelArg)                     \
    X(clEnqueueNDRangeKernel)             \
    X(clEnqueueReadBuffer)                \
    X(clFinish)

#define AS_FIELD(name) __typeof__(name) *(name);
#define AS_SYMBOL(name) {#name, (void *)&driver.name},

/* For the life of the process. */
static struct {
    FUNCTIONS(AS_FIELD)
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    bool is_built;
} driver;

typedef struct OpenClJob {
    cl_kernel kernel;
    cl_mem buffers[JOB_ARRAYS];
} OpenClJob;

static bool check(cl_int status, const char *action, Diag *diag)
{
    return status == CL_SUCCESS ||
           diag_fail(diag, DIAG_DEVICE, NULL, "OpenCL could not %s (%d)", action, status);
}

static bool find_device(cl_device_id *device, Diag *diag)
{
    static const LibrarySymbol symbols[] = {FUNCTIONS(AS_SYMBOL)};
    if (!library_load("libOpenCL.so.1", "the OpenCL loader", symbols,
                      sizeof symbols / sizeof *symbols, diag))
        return false;
    cl_platform_id platforms[PLATFORM_LIMIT] = {0};
    driver.clGetPlatformIDs(PLATFORM_LIMIT, platforms, NULL);
    for (int index = 0; index < PLATFORM_LIMIT && platforms[index]; index++) {
        char vendor[DIAG_NAME_BYTES] = "";
        driver.clGetPlatformInfo(platforms[index], CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL);
        if (strstr(vendor, "Intel") && driver.clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_CPU,
                                                             1, device, NULL) == CL_SUCCESS)
            return true;
    }
    return diag_fail(diag, DIAG_NO_DEVICE, NULL, "Intel's CPU runtime is not installed");
}

static bool build(const char *source, Diag *diag)
{
    cl_device_id device = NULL;
    cl_int status = CL_SUCCESS;
    if (!find_device(&device, diag))
        return false;
    driver.context = driver.clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        driver.queue =
            driver.clCreateCommandQueueWithProperties(driver.context, device, NULL, &status);
    if (status == CL_SUCCESS)
        driver.program =
            driver.clCreateProgramWithSource(driver.context, 1, &source, NULL, &status);
    if (status == CL_SUCCESS)
        status = driver.clBuildProgram(driver.program, 1, &device, "", NULL, NULL);
    driver.is_built = status == CL_SUCCESS;
    return check(status, "build kernels.cl", diag);
}

static bool bind(OpenClJob *state, const Job *job, const char *name, Diag *diag)
{
    cl_int status = CL_SUCCESS;
    state->kernel = driver.clCreateKernel(driver.program, name, &status);
    for (cl_uint index = 0; status == CL_SUCCESS && index < JOB_ARRAYS; index++) {
        if (job->arrays[index])
            state->buffers[index] =
                driver.clCreateBuffer(driver.context, CL_MEM_USE_HOST_PTR, job->sizes_bytes[index],
                                      job->arrays[index], &status);
        if (status == CL_SUCCESS)
            status = driver.clSetKernelArg(state->kernel, index, sizeof(cl_mem),
                                           (void *)&state->buffers[index]);
    }
    cl_int scalars[] = {job->count, job->side, job->limit};
    for (cl_uint index = 0; status == CL_SUCCESS && index < 3; index++)
        status = driver.clSetKernelArg(state->kernel, JOB_ARRAYS + index, sizeof(cl_int),
                                       &scalars[index]);
    return check(status, "prepare the kernel", diag);
}

static bool run(Baseline *baseline, Diag *diag)
{
    const OpenClJob *state = (OpenClJob *)baseline->state;
    size_t count = (size_t)baseline->job.count;
    return check(driver.clEnqueueNDRangeKernel(driver.queue, state->kernel, 1, NULL, &count, NULL,
                                               0, NULL, NULL),
                 "launch the kernel", diag) &&
           check(driver.clFinish(driver.queue), "finish its work", diag);
}

/* The runtime replaces the host's signal handlers up to a kernel's first launch. */
static bool open_kernel(Baseline *baseline, const char *name, const char *source, Diag *diag)
{
    SignalStack stack = signals_save();
    bool opened =
        (driver.is_built || build(source, diag)) && baseline_copy_arrays(baseline, diag) &&
        bind((OpenClJob *)baseline->state, &baseline->copy, name, diag) && run(baseline, diag);
    signals_restore(&stack);
    return opened;
}

static bool fetch(Baseline *baseline, Diag *diag)
{
    const OpenClJob *state = (OpenClJob *)baseline->state;
    return check(driver.clEnqueueReadBuffer(driver.queue, state->buffers[JOB_OUTPUT], CL_TRUE, 0,
                                            baseline->job.sizes_bytes[JOB_OUTPUT],
                                            baseline->job.arrays[JOB_OUTPUT], 0, NULL, NULL),
                 "read the result", diag);
}

static void close_kernel(Baseline *baseline)
{
    const OpenClJob *state = (OpenClJob *)baseline->state;
    if (state->kernel)
        driver.clReleaseKernel(state->kernel);
    for (int index = 0; index < JOB_ARRAYS; index++)
        if (state->buffers[index])
            driver.clReleaseMemObject(state->buffers[index]);
}

const BaselineKind opencl_baseline = {"opencl", sizeof(OpenClJob), open_kernel, run,
                                      fetch,    close_kernel};
