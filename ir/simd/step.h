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

/* A full step uses every lane, with no mask to start with, or declines. Any other runs at least
 * one iteration. */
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

/* Adds the function that ir_simd_schedule describes. It calls the steps with these numbers; `full`
 * is 0 if there is none. */
IrFunction *simd_build_range(IrModule *module, uint32_t full, uint32_t partial,
                             const SimdTallies *tallies);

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

/* To the block of `phi`, which is its only one. */
void simd_jump_to_phi(IrBuilder *builder, IrRef phi, IrRef value);

#endif
