/* A program of a few static methods, so that the importer is tested without a runtime. */
#ifndef CILGPU_TESTS_UNIT_CIL_TOY_HOST_H
#define CILGPU_TESTS_UNIT_CIL_TOY_HOST_H

#include "cil/cil.h"

/* Tokens, as the bytes of an operand. */
#define TOY_INT 1, 0, 0, 0
#define TOY_OUTPUT 2, 0, 0, 0 /* static int[] Output */
#define TOY_SCALE 3, 0, 0, 0  /* static int Scale */
#define TOY_HELPER 4, 0, 0, 0 /* static int Helper(int) */
#define TOY_SECOND 5, 0, 0, 0 /* int Pair.Second, at offset 4 */
#define TOY_PAIR 6, 0, 0, 0

typedef struct ToyCode {
    const uint8_t *bytes;
    size_t size_bytes;
} ToyCode;

#define TOY_CODE(...) \
    ((ToyCode){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* Compiles `static void Program.Kernel(int)`. Both methods have the locals int, int[] and Pair. */
bool toy_compile(ToyCode kernel, ToyCode helper, CilKernel *compiled, Diag *diag);

#endif
