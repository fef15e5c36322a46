/* A body is a function that runs some consecutive iterations, from ITERATION on. As in ispc, a
 * range runs in an unmasked body while there are iterations for all its lanes, and otherwise in a
 * masked tail. */
#ifndef CILGPU_IR_SIMD_BODY_H
#define CILGPU_IR_SIMD_BODY_H

#include "ir/counted_loop.h"
#include "ir/lower/privatisation.h"
#include "ir/simd/facts.h"

/* A body's arguments: an i32, the most iterations that it may run; an i64, the count of the launch;
 * then those of the private copies. A scalar body ends with its iteration as an i64. */
enum { BODY_AVAILABLE, BODY_LAUNCH_COUNT, BODY_FIRST_COPY };

/* A body returns how many iterations it ran, or one of these. */
enum { BODY_FAULTED = 0, BODY_BAILED_OUT = -1 };

/* The unmasked body runs all its lanes, or bails out. The masked tail runs at least one iteration,
 * but bails out of a row shorter than the facts' shortest. */
IrFunction *simd_widen(const SimdFacts *facts, const IrSimdMachine *machine, uint32_t lanes,
                       bool unmasked);

/* privatised_atomics.c. The kernel must have the first arguments of a body; this adds the rest. */
IrPrivateCopies simd_privatise_atomics(IrFunction *kernel, Arena *arena);

/* Before and after the range: `arguments` are the copies' own, which clearing fills in. */
void simd_clear_copies(IrBuilder *builder, const IrPrivateCopies *copies, uint32_t lanes,
                       IrRef count, IrRef *arguments);
void simd_merge_copies(IrBuilder *builder, const IrPrivateCopies *copies, const IrRef *arguments);

/* blocking.c. An access whose offset has the term `iteration % width * pitch`. */
typedef struct SimdColumns {
    const IrFunction *kernel; /* NULL if it has no such access */
    IrPart column;
    IrTerm pitch_bytes; /* its factors are parameters */
} SimdColumns;

SimdColumns simd_find_columns(const IrFunction *kernel, Arena *arena);

/* A band is some whole rows, which run a strip of columns at a time. These are all i64. */
typedef struct SimdBand {
    IrRef rows, width, strip_width;
} SimdBand;

/* The next band of a range that has `left` iterations to go. Where blocking would not pay, it is
 * one row and one strip with all of them. */
SimdBand simd_next_band(IrBuilder *builder, const SimdColumns *columns, IrRef left);

/* The numbers of the bodies' functions; 0 is none. */
typedef struct SimdBodies {
    uint32_t unmasked, tail;
    uint32_t fallback; /* runs the rest of the range once the masked tail has bailed out */
} SimdBodies;

/* Adds the function that ir_simd_schedule describes. */
IrFunction *simd_build_range(IrModule *module, SimdBodies bodies, const IrPrivateCopies *copies);

#endif
