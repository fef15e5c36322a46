/* Liveness where a function is suspended, as at a barrier or a recursive call. */
#ifndef CILGPU_IR_ANALYSIS_LIVENESS_H
#define CILGPU_IR_ANALYSIS_LIVENESS_H

#include "ir/analysis/cfg.h"

typedef struct IrLiveness {
    IrRefList *on_edges; /* by edge, in ascending order */
    bool *is_live;       /* by value: on any of them */
} IrLiveness;

/* Of the values and users in the blocks from `first_block` on. Each edge is the only way to its
 * target, which has no phi; the function need not have it yet. */
IrLiveness ir_liveness(const IrFunction *function, IrBlockRef first_block, const IrEdge *edges,
                       uint32_t edge_count, Arena *arena);

#endif
