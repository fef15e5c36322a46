/* Stands between the runtime and the real OpenCL driver, and fails calls on request. */
#ifndef CILGPU_TESTS_UNIT_RUNTIME_FAILING_OPENCL_H
#define CILGPU_TESTS_UNIT_RUNTIME_FAILING_OPENCL_H

#include "tests/unit/outage.h"

typedef struct FailingOpenCl {
    bool interposes; /* set before the first device is counted */
    Outage outage;
    int live_objects;
} FailingOpenCl;

extern FailingOpenCl failing_opencl;

#endif
