/* A step is a function that runs some consecutive iterations, from ITERATION on. */
#ifndef CILGPU_IR_SIMD_STEP_H
#define CILGPU_IR_SIMD_STEP_H

#include "ir/build.h"
#include "ir/simd/facts.h"

/* Its arguments: an i32, the most iterations that it may run; an i64, the count of the launch; then
 * those of the tallies. */
enum { STEP_AVAILABLE, STEP_LAUNCH_COUNT, STEP_FIRST_TALLY };

/* Its result is how many iterations it ran, or one of these. */
enum { STEP_FAULTED = 0, STEP_DECLINED = -1 };

/* A full step uses every lane, with no mask to start with, or declines. A partial one runs at
 * least one iteration, unless the facts have a shortest row. */
IrFunction *simd_widen(const SimdFacts *facts, const IrSimdMachine *machine, uint32_t lanes,
                       bool full);

/* Private memory that stands in for the target of atomics whose result is not used, and is merged
 * into it when the range ends. */
typedef struct SimdTally {
    uint32_t parameter;
    IrAtomic kind;
    IrType type;
    bool by_lane; /* one cell for each lane, for a single place; else bins for the first bytes */
    int64_t offset_bytes; /* of the single place */
    uint64_t reach_bytes; /* no bin lies beyond this */
} SimdTally;

typedef LIST(SimdTally) SimdTallies;

/* The tallies of a kernel; which of them an atomic belongs to, or else their count; and the bits
 * that a cell starts with. */
SimdTallies simd_choose_tallies(const IrFunction *function, Arena *arena);
uint32_t simd_tally_of(const SimdTallies *tallies, const IrFunction *kernel, IrRef atomic);
int64_t simd_tally_identity(const SimdTally *tally);

/* Rewrites the kernel, which already has the first arguments of a step, and adds the rest. */
SimdTallies simd_find_tallies(IrFunction *kernel, Arena *arena);

/* Before and after the range: `arguments` are the tallies' own, which opening fills in. */
void simd_open_tallies(IrBuilder *builder, const SimdTallies *tallies, uint32_t lanes, IrRef count,
                       IrRef *arguments);
void simd_merge_tallies(IrBuilder *builder, const SimdTallies *tallies, const IrRef *arguments);

/* Elements this far apart are not fetched together by the cache. */
enum { SIMD_FAR_BYTES = 256 };

/* An access whose index has the term `iteration % width * pitch`. */
typedef struct SimdColumns {
    const IrFunction *kernel;
    IrRef width, pitch; /* constants or parameters; none if there is no such access */
    int64_t element_bytes;
    bool is_light; /* the kernel does so little else that it can spare lanes */
} SimdColumns;

SimdColumns simd_find_columns(const IrFunction *kernel);

/* The numbers of the steps' functions; 0 is none. */
typedef struct SimdSteps {
    uint32_t full, partial;
    uint32_t fallback; /* runs the rest of the range once the partial step has declined */
} SimdSteps;

/* Adds the function that ir_simd_schedule describes. */
IrFunction *simd_build_range(IrModule *module, SimdSteps steps, const SimdTallies *tallies);

/* A loop whose body the caller builds between these two calls. Its counter is an i64 that goes from
 * 0 to `end`, a multiple of the stride. */
typedef struct SimdCountedLoop {
    IrRef counter;
    IrBlockRef header, exit;
} SimdCountedLoop;

SimdCountedLoop simd_begin_loop(IrBuilder *builder, IrRef end);
void simd_end_loop(IrBuilder *builder, SimdCountedLoop loop, int64_t stride);

/* Gives a phi its operand for the edge that was added last. */
void simd_feed_phi(IrFunction *function, IrRef phi, IrRef value);

#endif
