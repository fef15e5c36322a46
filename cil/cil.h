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

    bool is_strict; /* see import/throws/strict.h */
    bool is_for_mono;
} CilRequest;

typedef enum CilStepKind {
    CIL_STEP_NULL,
    CIL_STEP_UNKNOWN, /* what cannot leave the device */
    CIL_STEP_TEXT,    /* `number` UTF-16 `items` */
    CIL_STEP_VALUE, /* of the type `id`: at `items`, or else from the fault's detail `number` on */
    CIL_STEP_ARRAY, /* of `number` nulls of the type `id` */
    CIL_STEP_STORE, /* in an array at index `number`; `items` are the array and the value */
    CIL_STEP_BUILDER, /* an interpolated string, empty so far */
    CIL_STEP_BLANK,   /* an exception of the type `id`, whose arguments are unknown */
    CIL_STEP_CALL,    /* of the method `id`, with `number` arguments in `items`, `this` first */
    CIL_STEP_OBJECT   /* a captured one, whose route is the fault's detail `number` */
} CilStepKind;

/* A route has a source plus one in its high half, and the index of an instance in its low half. */
enum { CIL_NULL_ROUTE, CIL_UNKNOWN_ROUTE };

/* It gives one object, and names those of earlier steps by their uint32_t positions. */
typedef struct CilStep {
    CilStepKind kind;
    uint32_t number;
    const void *id, *items;
} CilStep;

/* The origin of a fault raised by a `throw`: how the host makes the exception. */
typedef struct CilThrow {
    const CilStep *steps;
    uint32_t step_count, result;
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
