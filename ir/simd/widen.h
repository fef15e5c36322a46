/* The state of simd_widen. It copies the kernel block by block. A block that no lane needs is
 * skipped, so the copy's dominators differ from the original's: values therefore live in variables,
 * which become phis where the copy's edges meet. */
#ifndef CILGPU_IR_SIMD_WIDEN_H
#define CILGPU_IR_SIMD_WIDEN_H

#include "ir/simd/rows.h"
#include "ir/simd/step.h"

typedef struct SimdVariable {
    IrType type;
    uint32_t last_use; /* a block's position */
} SimdVariable;

/* A value's variables are consecutive. EXACT has a base, VARYING lanes, and LIKELY all three. */
enum { SIMD_LIKELY_BASE, SIMD_LIKELY_TEST, SIMD_LIKELY_LANES, SIMD_LIKELY_PARTS };

typedef struct SimdTile {
    IrRef memory; /* a slot of `count` vectors */
    int64_t count;
    IrRef taken; /* of a walk: a slot with the number of vectors that its rounds have used */
} SimdTile;

typedef struct SimdWidener {
    const SimdFacts *facts;
    const IrFunction *source;
    const IrSimdMachine *machine;
    bool full;
    uint32_t lanes;

    LIST(SimdVariable) variables;
    /* By value of the source: */
    uint32_t *variable_of;
    uint32_t *kept_variable; /* each lane's last value, for uses after a divergent loop */
    uint32_t *kept_loop;     /* the outermost such loop, or 0 */
    IrRef *early;            /* its base, where the start of the step computed it */
    SimdTile *tiles;
    /* By block of the source: the lanes that wait for it, then those that ran it. */
    uint32_t *mask_variable;

    IrBuilder builder;
    IrRef *state;     /* by variable; none reads as zero */
    IrBlockRef block; /* of the source */
    IrRef mask;       /* never all off */
    IrRef first_mask;
} SimdWidener;

/* widen_variables.c */
void simd_assign_variables(SimdWidener *widener);
IrRef simd_read(SimdWidener *widener, const IrRef *state, uint32_t variable);

/* A value of the source, as the current block sees it. Lanes are a scalar if it is uniform. */
IrRef simd_base(SimdWidener *widener, IrRef ref);
IrRef simd_test(SimdWidener *widener, IrRef ref);
IrRef simd_lanes(SimdWidener *widener, IrRef ref);
IrRef simd_operand_lanes(SimdWidener *widener, IrRef ref, uint32_t position);

/* Sets the variable in the lanes of `mask` alone. */
void simd_blend(SimdWidener *widener, uint32_t variable, IrRef mask, IrRef lanes);

/* widen_start.c: sets the first mask, and returns how many iterations the step runs. */
IrRef simd_start_step(SimdWidener *widener);

/* A bool: whether this store, to records from `pointer` on, bypasses the cache. */
IrRef simd_streams(SimdWidener *widener, IrRef store, IrRef pointer);

/* widen_value.c: anything but a terminator. */
void simd_widen_value(SimdWidener *widener, IrRef ref);

IrRef simd_private_slot(SimdWidener *widener, uint32_t size_bytes);

/* The base of a pure value from those of its operands; safe even where the value is not. */
IrRef simd_compute_base(SimdWidener *widener, IrRef ref, IrRef *bases);

/* widen_test.c: what makes a LIKELY value regular, given that its operands are. */
IrRef simd_regularity_test(SimdWidener *widener, IrRef ref, const IrRef *bases);

/* widen_tile.c: the accesses of each pattern, and what comes before each entry to a loop. */
IrRef simd_widen_field(SimdWidener *widener, IrRef ref);
IrRef simd_widen_walk(SimdWidener *widener, IrRef access);
void simd_start_walks(SimdWidener *widener, uint32_t loop);

/* widen_memory.c: the result, if any. */
IrRef simd_widen_access(SimdWidener *widener, IrRef ref);
void simd_widen_clear(SimdWidener *widener, IrRef ref);
void simd_widen_check(SimdWidener *widener, IrRef ref);

/* The address of lane 0's record, from that of the first access of the group. */
IrRef simd_record_pointer(SimdWidener *widener, IrRef access, IrRef first_pointer);

/* A whole vector in private memory, whatever the mask. */
IrRef simd_load_cells(SimdWidener *widener, IrRef pointer, IrType type);
void simd_store_cells(SimdWidener *widener, IrRef pointer, IrRef lanes);

/* Starts the block for when `test` fails, and returns the one for when it passes. */
IrBlockRef simd_begin_rare_case(IrBuilder *builder, IrRef test);

#endif
