/* Compiling IR text and running it on this processor. Any failure fails the test. */
#ifndef CILGPU_TESTS_CODEGEN_KERNEL_H
#define CILGPU_TESTS_CODEGEN_KERNEL_H

#include "codegen/codegen.h"

#include <criterion/criterion.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Scalar code, every width of register, and several registers at once. */
extern const uint32_t test_widths[5];

IrModule *parse_kernel(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The caller frees the text. */
char *emit_text(CodegenEmitter *emitter, const IrModule *module, CodegenOptions options);

typedef struct TestKernel {
    CodegenLoaded *loaded;
    CodegenEntry *entry;
} TestKernel;

/* For parameters that do not overlap. */
TestKernel load_kernel(const IrModule *module, uint32_t lanes);
/* Scalar, assuming nothing, and so with every atomic left as it is. */
TestKernel load_plain_kernel(const IrModule *module);
IrFaultRecord run_kernel(TestKernel kernel, int64_t first, int64_t count, const uint64_t *block);

/* Loads, runs and unloads. */
IrFaultRecord run_once(const IrModule *module, uint32_t lanes, int64_t first, int64_t count,
                       const uint64_t *block);

/* Zeroed memory that ends where a forbidden page begins; so it begins after one if it is whole
 * pages. */
void *fenced_memory(size_t size_bytes);

uint64_t next_random(uint64_t *state);

typedef struct SeedRange {
    uint64_t first, count;
} SeedRange;

/* CILGPU_TEST_SEEDS, as FIRST:COUNT; else the first `usual_count`. */
SeedRange test_seeds(uint64_t usual_count);

#endif
