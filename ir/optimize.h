/* Passes. Each runs under arena_protect, takes time near linear in the function, does not recurse
 * on its size, and leaves no unreachable block. Those that return bool report progress. */
#ifndef CILGPU_IR_OPTIMIZE_H
#define CILGPU_IR_OPTIMIZE_H

#include "ir/ir.h"

/* To a fixed point: folds, merges equal pure values and repeated checks, decides branches, joins
 * blocks, turns a branch around a fault into a check, and drops what is dead, slots that are only
 * written included. Leaves front-end operations in place. */
bool ir_simplify(IrFunction *function);

/* Scalarises structs and locals: a slot used only by loads, stores and clears at constant offsets
 * becomes SSA values, of any type, that start as zero. */
bool ir_sroa(IrFunction *function);

/* Types pointers to slots as PRIVATE. A pointer that may go to either memory becomes two and a
 * flag, and its accesses branch. Atomics on private memory become plain code. Helpers' pointer
 * arguments are already typed. Refuses, with DIAG_REFERENCE, a pointer kept in memory.
 * `inner` is PRIVATE; or SHARED, to do the like for what comes from pointers of that type. */
bool ir_assign_spaces(IrFunction *function, IrType inner, Diag *diag);

/* Takes a module with no front-end operation left to the form that analyses and emitters expect.
 * Beyond the passes above, it turns small diamonds into selects, and drops uncalled functions and
 * needless fences. It verifies the module before and after, and needs no arena_protect. */
bool ir_optimize(IrModule *module, Diag *diag);

/* Removes the checks of the faults not marked in `kept`, and what only they needed. NULL
 * keeps none. */
void ir_remove_checks(IrModule *module, const bool *kept);

/* Replaces an i32 index that advances through a buffer in a loop with a moving pointer. For an
 * emitter, after the guard has been made: it leaves dead values behind. */
bool ir_reduce_strength(IrFunction *function);

/* Whether every cycle has one entry. */
bool ir_is_reducible(const IrFunction *function, Arena *arena);

/* Makes it so, without copying code. Takes time in proportion to the size times the depth of the
 * cycles. */
bool ir_make_reducible(IrFunction *function);

/* Fails with DIAG_INTERNAL, naming the value. `finished`: as ir_optimize leaves it. */
bool ir_verify(const IrModule *module, bool finished, Diag *diag);

/* The same for one function, which need not be finished. */
bool ir_verify_function(const IrFunction *function, Diag *diag);

#endif
