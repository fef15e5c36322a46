/* Inlines functions that call each other, which no GPU's compiler can. A tail call becomes a jump.
 * Any other call of the cycle first saves what its caller still needs, on a stack in private
 * memory. Runs before ir_optimize, whose functions may not recurse. */
#ifndef CILGPU_IR_RECURSION_RECURSION_H
#define CILGPU_IR_RECURSION_RECURSION_H

#include "ir/ir.h"

typedef struct IrRecursion {
    bool is_inlined; /* even if it turns out to be in no cycle */
    uint32_t depth;  /* how many calls may be under way at once; a cycle takes its greatest */
    uint32_t fault;  /* of one call more */
} IrRecursion;

/* Under arena_protect. `functions` is by function, and each cycle has one with a depth. What has
 * been inlined is left empty. Fails if the result has more than `value_limit` values. */
bool ir_remove_recursion(IrModule *module, const IrRecursion *functions, uint32_t value_limit,
                         Diag *diag);

#endif
