/* A module on a device, and the variants of its kernel. */
#ifndef CILGPU_RUNTIME_PROGRAM_H
#define CILGPU_RUNTIME_PROGRAM_H

#include "runtime/device.h"

/* The last checked variant keeps every check, so no launch can need another. */
enum { CHECKED_VARIANT_LIMIT = 4 };

/* What a kernel may assume of its parameters' addresses. */
enum { LAYOUT_DISTINCT = 1, LAYOUT_ALIGNED = 2, LAYOUT_COUNT = 4 };

typedef struct Variants {
    void *unchecked;
    void *checked[CHECKED_VARIANT_LIMIT];
    bool *kept[CHECKED_VARIANT_LIMIT]; /* by fault */
    uint32_t checked_count;
} Variants;

struct RuntimeProgram {
    RuntimeDevice *device;
    const IrModule *module;
    bool fast_math;
    IrGuard *guard;
    Variants variants[LAYOUT_COUNT];

    /* By parameter, for the launch in progress: */
    IrInterval *intervals;
    uint64_t *block;
    Binding *bindings;
    bool *selected;
};

/* A kernel with the checks that the verdict needs, compiled if there is none. */
void *program_kernel(RuntimeProgram *program, const IrVerdict *verdict, unsigned layout,
                     Diag *diag);

#endif
