/* A module on a device, and the variants of its kernel. */
#ifndef CILGPU_RUNTIME_KERNEL_PROGRAM_H
#define CILGPU_RUNTIME_KERNEL_PROGRAM_H

#include "ir/lower/reciprocals.h"
#include "runtime/cpu/precheck.h"
#include "runtime/cpu/schedule.h"
#include "runtime/device.h"

/* The last checked variant keeps every check, so no launch can need another. */
enum { CHECKED_VARIANT_LIMIT = 4 };

/* What a kernel may assume of a launch, and whether it adds to the undo log. */
enum {
    LAYOUT_DISTINCT = 1,
    LAYOUT_ALIGNED = 2,
    LAYOUT_UNALIGNED = 4,
    LAYOUT_FEW_ITERATIONS = 8,
    LAYOUT_LOGGED = 16,
    LAYOUT_COUNT = 32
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
    IrModule *own_module; /* the same, if the program is derived; else NULL */
    bool fast_math;
    bool has_loop;
    bool is_large;      /* so that a second form of it would cost more to make than it could save */
    bool may_be_slow;   /* in one iteration; see watchdog.h */
    bool shares_memory; /* it is strict, and other threads may update what it does; see strict.h */
    uint64_t logged;    /* the parameters that its LAYOUT_LOGGED variants see to */
    uint64_t last_logged_bytes;
    IrGuard *guard;
    struct PointerReach *reach; /* from the first launch with a pointer; see native_memory.h */
    uint32_t first_spilled;     /* see Call */
    Alignment *alignments;      /* by parameter */
    Variants variants[LAYOUT_COUNT];
    IrDivisors divisors; /* whose reciprocals a GPU is given */

    struct IndexScan *scan;           /* from the first launch whose guard fails */
    Precheck precheck;                /* on the CPU */
    struct SavedFields *saved_fields; /* once it has to undo writes to objects that may move */

    struct Tiling *tiling; /* from the first launch that might be tiled */
    struct Nests *nests;   /* from the first launch that might take another form */

    struct Paging *paging; /* from the first launch that might be paged */

    struct Fallback *fallback; /* once its GPU has refused it */

    struct Races *races; /* from the first launch */
    bool is_remedy;      /* of another program's race, so it is not checked itself */

    /* A kernel with variable slots runs as one of its sized variants. */
    uint32_t variable_slot_count;
    struct Sizes *sizes;

    /* See regular_variants.h. */
    uint64_t bounding_tables;
    struct SpecialisedList *regular_variants;

    /* A grouped kernel runs as one of its geometries, each a program with a group size. */
    bool is_grouped;
    struct Geometries *geometries;
    uint32_t group_size;

    /* By parameter, for the launch in progress: */
    IrInterval *intervals;
    uint64_t *block;
    Binding *bindings;
    bool *selected;
};

/* Whether an iteration's time has no bound that the kernel's length gives. */
static inline bool program_has_loop_or_helpers(const RuntimeProgram *program)
{
    return program->has_loop || program->module->functions.count > 1;
}

/* A program for a module that was made from the original's. It takes the module, even if it fails.
 * NULL for a module that is NULL. */
RuntimeProgram *program_derive(const RuntimeProgram *original, IrModule *module, Diag *diag);

/* Adds to program->logged, and drops the variants that this outdates. */
void program_log(RuntimeProgram *program, uint64_t parameters);

/* Gives one of the program's native kernels a candidate, if it has one; see cpu/autotuning.h. */
void program_add_candidate(RuntimeProgram *program, NativeKernel *kernel);

/* A kernel with the checks that the verdict needs, compiled if there is none. */
void *program_kernel(RuntimeProgram *program, const IrVerdict *verdict, unsigned layout,
                     Diag *diag);

#endif
