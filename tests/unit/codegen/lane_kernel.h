/* Seeded kernels, free of races, that are rich in what SIMD has to get right: strided and clamped
 * indices, rows, walks, structs, private arrays, and loops left in every way. */
#ifndef CILGPU_TESTS_CODEGEN_LANE_KERNEL_H
#define CILGPU_TESTS_CODEGEN_LANE_KERNEL_H

#include "ir/ir.h"

enum {
    LANE_INPUT,   /* a buffer of LANE_INPUT_BYTES */
    LANE_BINS,    /* a buffer of LANE_BIN_COUNT i32 */
    LANE_FIRST,   /* an i32: the first iteration */
    LANE_LENGTH,  /* an i32: how many there are */
    LANE_SCALARS, /* LANE_SCALAR_COUNT i32; only the last may be 0 or -1 */
    LANE_SCALAR_COUNT = 3,
    LANE_OUTPUTS =
        LANE_SCALARS + LANE_SCALAR_COUNT, /* buffers of LANE_RECORD_BYTES for each iteration */
    LANE_OUTPUT_COUNT = 4,                /* the last is for walks */
    LANE_PARAMETER_COUNT = LANE_OUTPUTS + LANE_OUTPUT_COUNT
};

enum { LANE_INPUT_BYTES = 4096, LANE_BIN_COUNT = 256, LANE_RECORD_BYTES = 80 };

/* Optimised. */
IrModule *lane_kernel(uint64_t seed);

#endif
