/* The OpenCL loader, and the devices behind it. */
#ifndef CILGPU_RUNTIME_OPENCL_DRIVER_H
#define CILGPU_RUNTIME_OPENCL_DRIVER_H

#include "runtime/backend.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#define OPENCL_FUNCTIONS(X)      \
    X(clGetPlatformIDs)          \
    X(clGetPlatformInfo)         \
    X(clGetDeviceIDs)            \
    X(clGetDeviceInfo)           \
    X(clCreateContext)           \
    X(clReleaseContext)          \
    X(clCreateCommandQueue)      \
    X(clReleaseCommandQueue)     \
    X(clCreateBuffer)            \
    X(clReleaseMemObject)        \
    X(clCreateProgramWithSource) \
    X(clCreateProgramWithIL)     \
    X(clBuildProgram)            \
    X(clGetProgramBuildInfo)     \
    X(clReleaseProgram)          \
    X(clCreateKernel)            \
    X(clGetKernelWorkGroupInfo)  \
    X(clSetKernelArg)            \
    X(clReleaseKernel)           \
    X(clEnqueueWriteBuffer)      \
    X(clEnqueueReadBuffer)       \
    X(clEnqueueCopyBuffer)       \
    X(clEnqueueFillBuffer)       \
    X(clEnqueueMapBuffer)        \
    X(clEnqueueUnmapMemObject)   \
    X(clEnqueueNDRangeKernel)    \
    X(clFlush)                   \
    X(clFinish)                  \
    X(clWaitForEvents)           \
    X(clReleaseEvent)

#define OPENCL_AS_FIELD(name) __typeof__(name) *(name);
typedef struct OpenClDriver {
    OPENCL_FUNCTIONS(OPENCL_AS_FIELD)
} OpenClDriver;

/* Usable once a device has been counted. */
extern OpenClDriver opencl;

/* Every kernel's arguments before its buffers: first, count, the fault record and the block. */
enum { OPENCL_LEADING_ARGUMENTS = 4 };

uint32_t opencl_count_devices(Diag *absence);
cl_device_id opencl_device(uint32_t index, cl_platform_id *platform);
bool opencl_describe(uint32_t index, RuntimeDeviceInfo *info, Diag *diag);
bool opencl_read_traits(cl_device_id device, DeviceTraits *traits, Diag *diag);

/* What compiles OpenCL C for the device, in its newest language; it ends with a space. */
const char *opencl_source_flags(cl_device_id device);

/* True for CL_SUCCESS. Otherwise the message is "OpenCL could not `action`" and the code. */
bool opencl_check(cl_int result, const char *action, Diag *diag);

#endif
