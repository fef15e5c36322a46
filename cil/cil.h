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

    bool is_strict; /* see import/strict.h */
    bool is_for_mono;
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

/* Gives the site its file and line, copied into the arena. False where there are no symbols. */
bool cil_find_line(const CilHost *host, Arena *arena, Site *site);

/* Lists a method's IL. */
bool cil_disassemble(const CilHost *host, CilMethodId method, FILE *output, Diag *diag);

enum { CIL_BINDING_LIMIT = 2 };

typedef struct CilBinding {
    CilTypeId type; /* of the delegate */
    CilMethodId method;
} CilBinding;

/* A kernel, made at `il_offset` of `caller`. Where that happens in code that was not listed, the
 * place is the listed call that leads there. A loop such as For2D or Reduce has kernels of its
 * own, which call the delegates that are bound here. */
typedef struct CilKernelUse {
    CilMethodId kernel;
    CilBinding bindings[CIL_BINDING_LIMIT]; /* the rest are zero */
    CilMethodId caller;
    uint32_t il_offset;
    bool is_strict; /* AutoParallel's, so a refusal only leaves the loop to Parallel */
} CilKernelUse;

typedef struct CilSearch {
    const CilHost *host;
    const CilMethodId *methods;
    uint32_t method_count;
    bool (*is_open)(CilMethodId method);                 /* whether it lacks a generic argument */
    void (*found)(void *state, const CilKernelUse *use); /* may allocate from an arena */
    void *state;
} CilSearch;

/* Reports, once each, the kernels of the loops that these methods call. Fails, after
 * reporting the rest, if metadata that would not load may hide one. */
bool cil_find_kernels(const CilSearch *search, Diag *diag);

#endif
