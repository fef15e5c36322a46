/* Kernels written as text, validated as SPIR-V and run on the first OpenCL device. */
#ifndef CILGPU_TESTS_RUNTIME_SPIRV_HARNESS_H
#define CILGPU_TESTS_RUNTIME_SPIRV_HARNESS_H

#include "codegen/codegen.h"
#include "runtime/runtime.h"

#include <spirv/unified1/spirv.h>

enum { SPIRV_1_0 = 0x10000, SPIRV_1_3 = 0x10300 };

#define WHOLE(array)                        \
    {                                       \
        .storage = { array, sizeof(array) } \
    }
#define NUMBER(value) {.low = (value), .high = (value)}

/* The caller frees the bytes, which have passed spirv-val and have reducible flow. */
CodegenImage valid_spirv(const char *text, CodegenOptions options);
CodegenImage valid_spirv_of(const IrModule *module, CodegenOptions options);

uint32_t spirv_version(const CodegenImage *image);

/* The words of the first `op` past `after`, which may be NULL; or NULL. SpvOpMax matches any. */
const uint32_t *next_instruction(const CodegenImage *image, const uint32_t *after, SpvOp op);

/* False after a fault. Skips the test, once the module is validated, if there is no device. */
bool run_spirv(const char *text, RuntimeArgument *arguments, int64_t first, int64_t count,
               Diag *diag);

void run_spirv_without_fault(const char *text, RuntimeArgument *arguments, int64_t first,
                             int64_t count);

#endif
