/* Kernels written as text, validated as SPIR-V and run on the first OpenCL device. */
#ifndef CILGPU_TESTS_RUNTIME_SPIRV_HARNESS_H
#define CILGPU_TESTS_RUNTIME_SPIRV_HARNESS_H

#include "codegen/codegen.h"
#include "runtime/runtime.h"

#define WHOLE(array)                        \
    {                                       \
        .storage = { array, sizeof(array) } \
    }
#define NUMBER(value) {.low = (value), .high = (value)}

/* The caller frees the bytes, which have passed spirv-val and have reducible flow. */
CodegenImage valid_spirv(const char *text, CodegenOptions options);

/* False after a fault. Skips the test, once the module is validated, if there is no device. */
bool run_spirv(const char *text, RuntimeArgument *arguments, int64_t first, int64_t count,
               Diag *diag);

void run_spirv_without_fault(const char *text, RuntimeArgument *arguments, int64_t first,
                             int64_t count);

#endif
