/* A module on a device, and the variants of its kernel. */
#ifndef CILGPU_RUNTIME_KERNEL_PROGRAM_H
#define CILGPU_RUNTIME_KERNEL_PROGRAM_H

#include "runtime/device.h"
#include "runtime/gpu/reciprocals.h"

/* The last checked variant keeps every check, so no launch can need another. */
enum { CHECKED_VARIANT_LIMIT = 4 };

/* What a kernel may assume of a launch, and whether its storages have shadows. */
enum {
    LAYOUT_DISTINCT = 1,
    LAYOUT_ALIGNED = 2,
    LAYOUT_UNALIGNED = 4,
    LAYOUT_FEW_ITERATIONS = 8,
    LAYOUT_MARKING = 16,
    LAYOUT_RESTORING = 32,
    LAYOUT_COUNT = LAYOUT_RESTORING + LAYOUT_MARKING /* no kernel does both */
};

/* The bits of a storage's address that the kernel expects to be clear; see alignment.h. */
typedef struct Alignment {
    uint8_t access_bits, atomic_bits;
} Alignment;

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
    bool has_loop;
    bool has_watchdog;       /* see pace.h */
    bool replays_faithfully; /* on the CPU; see replay.h */
    IrGuard *guard;
    uint32_t first_spilled; /* see Call */
    Alignment *alignments;  /* by parameter */
    Variants variants[LAYOUT_COUNT];
    Reciprocals reciprocals; /* from the first launch on a queue */

    /* A grouped kernel runs as one of its shapes, each a program with a group size. */
    bool is_grouped;
    struct Shapes *shapes;
    uint32_t group_size;

    /* On the CPU; see rehearsal.h. */
    void *rehearsal;
    bool rehearsal_is_settled; /* it is compiled, or there can be none */
    double avoidable_ns;       /* spent on being able to undo, when a rehearsal looked cheaper */

    /* By parameter, for the launch in progress: */
    IrInterval *intervals;
    uint64_t *block; /* with all the banks of shadow.h */
    Binding *bindings;
    bool *selected;
};

/* With the checks of the faults marked in `kept`, or all if that is NULL. */
void *program_compile(RuntimeProgram *program, const IrModule *module, const bool *kept,
                      unsigned layout, Diag *diag);

/* For one of the program's native kernels; see contest.h. NULL if it has none. */
void *program_compile_rival(RuntimeProgram *program, const void *kernel);

/* A kernel with the checks that the verdict needs, compiled if there is none. */
void *program_kernel(RuntimeProgram *program, const IrVerdict *verdict, unsigned layout,
                     Diag *diag);

#endif
