/* A small program whose IL the test supplies, so that the importer runs without a runtime. */
#ifndef CILGPU_TESTS_UNIT_CIL_TOY_HOST_H
#define CILGPU_TESTS_UNIT_CIL_TOY_HOST_H

#include "cil/cil.h"

/* Tokens, as the bytes of an operand: a row of one of toy_host.c's tables, then the table. */
#define TOY_INT 1, 0, 0, 0
#define TOY_PAIR 2, 0, 0, 0
#define TOY_OUTPUT 0, 1, 0, 0 /* static int[] Output */
#define TOY_SCALE 1, 1, 0, 0  /* static int Scale */
#define TOY_SECOND 2, 1, 0, 0 /* int Pair.Second, at offset 4 */
#define TOY_HELPER 1, 2, 0, 0 /* static int Helper(int) */

enum { TOY_BODY_COUNT = 9, TOY_HANDLER_LIMIT = 4 };

typedef struct ToyCode {
    const uint8_t *bytes;
    size_t size_bytes;
    uint32_t handler_count;
    CilHandler handlers[TOY_HANDLER_LIMIT];
} ToyCode;

#define TOY_CODE(...) \
    ((ToyCode){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* Compiles `static void Program.Kernel(int)`. Every method's locals start with int, int[], Pair. */
bool toy_compile(ToyCode kernel, ToyCode helper, CilKernel *compiled, Diag *diag);

/* The same with IL for each of the first methods, and with live objects to observe. */
bool toy_compile_all(const ToyCode bodies[TOY_BODY_COUNT], CilKernel *compiled, Diag *diag);

#endif
