/* From a managed method to a kernel. */
#ifndef CILGPU_CIL_CIL_H
#define CILGPU_CIL_CIL_H

#include "cil/captures.h"

#include <stdio.h>

typedef struct CilRequest {
    const CilHost *host;
    CilMethodId method; /* takes one int or long and returns nothing */

    /* Without one, a kernel that depends on a live object fails with DIAG_UNKNOWN_TARGET. */
    const CilObserver *observer;
} CilRequest;

enum { CIL_THROW_ARGUMENT_LIMIT = 4 };

/* The origin of a fault raised by `throw new X(...)` whose arguments are all literal strings. */
typedef struct CilThrow {
    CilMethodId constructor;
    uint32_t argument_count;
    const uint16_t *arguments[CIL_THROW_ARGUMENT_LIMIT];
    uint32_t lengths[CIL_THROW_ARGUMENT_LIMIT];
} CilThrow;

/* The plan lives in the module's arena: ir_module_destroy frees both. */
typedef struct CilKernel {
    IrModule *module; /* optimised */
    CilPlan plan;
} CilKernel;

bool cil_compile(const CilRequest *request, CilKernel *kernel, Diag *diag);

/* Lists a method's IL. */
bool cil_disassemble(const CilHost *host, CilMethodId method, FILE *output, Diag *diag);

/* Calls `found` for each method that `caller` turns into a delegate and passes to a loop of
 * ParallelGpu, directly or through locals and cached delegates. */
bool cil_find_kernels(const CilHost *host, CilMethodId caller,
                      void (*found)(void *state, CilMethodId kernel), void *state, Diag *diag);

#endif
