/* Dominance frontiers, found on demand: written out, they can take room quadratic in the function.
 */
#ifndef CILGPU_IR_ANALYSIS_FRONTIERS_H
#define CILGPU_IR_ANALYSIS_FRONTIERS_H

#include "ir/analysis/cfg.h"

typedef struct IrFrontiers IrFrontiers;

/* Every block must be reachable. */
IrFrontiers *ir_frontiers(const IrFunction *function, const IrCfg *cfg, Arena *arena);

/* The blocks in the frontier of `block` that `scope` strictly dominates. `scope` dominates `block`.
 * The list holds until the next call. */
IrBlockList ir_frontier_within(IrFrontiers *frontiers, IrBlockRef block, IrBlockRef scope);

#endif
