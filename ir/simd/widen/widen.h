/* Widening: copying the kernel, block by block, into a body for several lanes. A block that no lane
 * needs is skipped, so the copy's dominators differ from the original's. Values therefore live in
 * variables, which become phis where the copy's edges meet. */
#ifndef CILGPU_IR_SIMD_WIDEN_WIDEN_H
#define CILGPU_IR_SIMD_WIDEN_WIDEN_H

#include "ir/analysis/trip_count.h"
#include "ir/simd/body.h"
#include "ir/simd/grid_rows.h"

typedef struct SimdVariable {
    IrType type;
    uint32_t last_use; /* a block's position */
} SimdVariable;

/* A value's variables are consecutive. AFFINE has a base, VARYING lanes, and SPECULATIVE all three.
 */
enum { SIMD_PART_BASE, SIMD_PART_TEST, SIMD_PART_LANES, SIMD_PART_COUNT };

typedef struct SimdTile {
    IrRef memory; /* a slot of `count` vectors */
    int64_t count;
    IrRef taken; /* of a unit-stride access: a slot with the number of vectors used so far */
} SimdTile;

typedef struct SimdWidener {
    const SimdFacts *facts;
    const IrFunction *source;
    const IrSimdMachine *machine;
    bool unmasked;
    uint32_t lanes;

    LIST(SimdVariable) variables;
    /* By value of the source: */
    uint32_t *variable_of;
    uint32_t *kept_variable; /* each lane's last value, for uses after a divergent loop */
    uint32_t *kept_loop;     /* the outermost such loop, or 0 */
    IrRef *on_entry;         /* its base, if the prologue computed it */
    SimdTile *tiles;
    /* By block of the source: the lanes that wait for it, then those that ran it. */
    uint32_t *mask_variable;

    IrBuilder builder;
    IrRef *state;     /* by variable; none reads as zero */
    IrBlockRef block; /* of the source */
    IrRef mask;       /* has at least one active lane */
    IrRef first_mask;
} SimdWidener;

/* variables.c */
void simd_assign_variables(SimdWidener *widener);
IrRef simd_read(SimdWidener *widener, const IrRef *state, uint32_t variable);

/* A value of the source, as the current block sees it. Lanes are a scalar if it is uniform. */
IrRef simd_base(SimdWidener *widener, IrRef ref);
IrRef simd_test(SimdWidener *widener, IrRef ref);
IrRef simd_lanes(SimdWidener *widener, IrRef ref);
IrRef simd_operand_lanes(SimdWidener *widener, IrRef ref, uint32_t position);

/* Sets the variable in the lanes of `mask` alone. */
void simd_blend(SimdWidener *widener, uint32_t variable, IrRef mask, IrRef lanes);

/* prologue.c: sets the first mask, and returns how many iterations the body runs. */
IrRef simd_build_prologue(SimdWidener *widener);

/* A bool: whether this store, to records from `pointer` on, bypasses the cache. */
IrRef simd_streams(SimdWidener *widener, IrRef store, IrRef pointer);

/* values.c: anything but a terminator. */
void simd_widen_value(SimdWidener *widener, IrRef ref);

IrRef simd_private_slot(SimdWidener *widener, uint32_t size_bytes);

/* The base of a pure value from those of its operands; safe even where the value is not. */
IrRef simd_compute_base(SimdWidener *widener, IrRef ref, IrRef *bases);

/* speculation.c: a bool, whether a SPECULATIVE value is affine, given that its operands are. */
IrRef simd_speculation_test(SimdWidener *widener, IrRef ref, const IrRef *bases);

/* tiles.c: the two tiled patterns. A loop's tiles are reset each time it is entered. */
IrRef simd_widen_field(SimdWidener *widener, IrRef ref);
IrRef simd_widen_unit_stride(SimdWidener *widener, IrRef access);
void simd_reset_tiles(SimdWidener *widener, uint32_t loop);

/* memory.c: the result, if any. */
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
