/* The copy of a cycle of functions within one caller, shared by the files of this folder. */
#ifndef CILGPU_IR_RECURSION_REGION_H
#define CILGPU_IR_RECURSION_REGION_H

#include "ir/analysis/cfg.h"
#include "ir/build.h"
#include "ir/recursion/recursion.h"

typedef struct Region {
    IrFunction *function;
    Arena *arena;
    IrRecursion limit;
    IrBlockRef first_block; /* this and all later blocks are the region's */
    IrBlockRef entry;       /* before it: ends with the jump into it */
    IrBlockRef exit;        /* after it */
    IrBlockRef returned;    /* where every return leads; it has no terminator yet */
    IrRefList slots;
    /* The calls that return: from the block that ends with the jump to the callee, to where the
     * caller resumes. No edge leads there until the stack is built. */
    LIST(IrEdge) suspensions;
} Region;

static inline bool region_defines(const Region *region, IrRef ref)
{
    return ir_value(region->function, ref)->block >= region->first_block;
}

/* stack.c. Ends `returned`. */
bool region_build_stack(Region *region, Diag *diag);

#endif
