/* The copy of a cycle of functions within one caller, shared by the files of this folder. */
#ifndef CILGPU_IR_RECURSION_REGION_H
#define CILGPU_IR_RECURSION_REGION_H

#include "ir/build.h"
#include "ir/recursion/recursion.h"

/* A call that returns. No edge leads to `resume` until the stack is built. */
typedef struct Suspension {
    IrBlockRef block; /* ends with the jump to the callee */
    IrBlockRef resume;
} Suspension;

typedef struct Region {
    IrFunction *function;
    Arena *arena;
    IrRecursion limit;
    IrBlockRef first_block; /* this and all later blocks are the region's */
    IrBlockRef entry;       /* before it: ends with the jump into it */
    IrBlockRef exit;        /* after it */
    IrBlockRef returned;    /* where every return leads; it has no terminator yet */
    IrRefList slots;
    LIST(Suspension) suspensions;
} Region;

static inline bool region_defines(const Region *region, IrRef ref)
{
    return ir_value(region->function, ref)->block >= region->first_block;
}

/* Where an operand is read: for a phi, at the end of that predecessor. */
IrBuilder region_builder_for_use(const Region *region, IrRef user, uint32_t position);

/* stack.c. Ends `returned`. */
bool region_build_stack(Region *region, Diag *diag);

/* pointers.c. Computes each pointer that `is_saved`, which is by value, again where it is used. */
bool region_rematerialise_pointers(Region *region, const bool *is_saved, Diag *diag);

#endif
