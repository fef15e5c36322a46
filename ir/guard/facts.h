/* What is known of one function's values at the point that a walk of its dominator tree has
 * reached. Facts are learnt from conditions and forgotten when the walk leaves their scope. */
#ifndef CILGPU_IR_GUARD_FACTS_H
#define CILGPU_IR_GUARD_FACTS_H

#include "ir/analysis/affine.h"
#include "ir/guard/nodes.h"

/* A value is at most `above`, or less than it if `strict`. */
typedef struct GuardBound {
    IrRef above;
    bool strict, is_unsigned;
    const struct GuardBound *next;
} GuardBound;

typedef struct GuardKnown {
    GuardRef node;
    uint32_t time; /* when it was last narrowed */
    const GuardBound *bounds;
} GuardKnown;

typedef struct GuardValue {
    GuardKnown now;
    GuardRef defined; /* true wherever the value is used */
    GuardRef touched; /* of an access: its offsets where it is reached */
    /* Of phis: */
    GuardRef entering; /* what comes by the edges walked before its block */
    GuardRef carry;    /* of a loop's phi: what comes by the others */
    GuardRef limit;    /* what a branch compares it with */
    /* Of the phis of a loop with one entry: */
    IrRef start;
    GuardRef increment; /* what an iteration adds; a carry, unless `is_induction` */
    bool is_induction;  /* every iteration adds the same, known before the loop */
    int64_t step;       /* that, if it is a small constant; else 0 */
    IrRef doubled;      /* twice the phi, if that is what every iteration adds to */
} GuardValue;

typedef struct GuardBlock {
    bool walked;
    GuardRef reached, carry; /* not empty if an iteration may get here */
    GuardRef edges[2];       /* the same, by successor */
    GuardRef first_node;
    IrBlockRef sole_entry; /* the only predecessor that it does not dominate, or none */
    IrRef primary; /* its loop's primary induction variable: one with a step, that a branch tests */
} GuardBlock;

typedef struct GuardUndo {
    IrRef ref;
    GuardKnown before;
} GuardUndo;

typedef struct GuardFacts {
    GuardNodes *nodes;
    const IrFunction *function;
    IrNest nest;
    GuardValue *values;
    GuardBlock *blocks;
    LIST(GuardUndo) trail;
    uint32_t time;
    ArenaMap sums; /* from two values to the last ADD of them that was walked */
} GuardFacts;

/* Integers, conditions and pointers to device memory. */
bool guard_is_tracked(IrType type);

void guard_define(GuardFacts *facts, IrRef ref, GuardRef node);

/* Defines a value that is no phi from its operands. */
void guard_derive(GuardFacts *facts, IrRef ref);

/* The node for a value, narrowed by all that is known here. */
GuardRef guard_value(GuardFacts *facts, IrRef ref);

/* The same for an operand, as it was last narrowed. */
static inline GuardRef guard_operand(const GuardFacts *facts, IrRef ref, uint32_t position)
{
    return facts->values[ir_operand(facts->function, ref, position)].now.node;
}

/* The node for a symbol, true wherever it is used. */
GuardRef guard_symbol(const GuardFacts *facts, IrSymbol symbol);

/* The same for a form, computed in `type`. */
GuardRef guard_form(const GuardFacts *facts, IrForm form, IrType type);

void guard_narrow(GuardFacts *facts, IrRef ref, GuardRef node);
void guard_add_bound(GuardFacts *facts, IrRef ref, GuardBound bound);

/* Forgets what was learnt since the trail had that length. */
void guard_forget(GuardFacts *facts, uint32_t trail_count);

void guard_assume(GuardFacts *facts, IrRef condition, bool truth);
void guard_assume_edge(GuardFacts *facts, IrBlockRef from, IrBlockRef to);

/* Sets the fields from `start` on, if the phi's loop has one entry. */
void guard_start_recurrence(GuardFacts *facts, IrRef phi);

/* What an iteration adds to a phi, if `next` is what comes round. False if it does not just add. */
bool guard_find_increment(const GuardFacts *facts, IrRef phi, IrRef next, GuardRef *increment);

/* The primary induction variable of the phi's loop, or none. */
IrRef guard_primary_of(const GuardFacts *facts, IrRef phi);

/* Narrows a phi by how many iterations the primary induction variable has counted. */
void guard_narrow_by_count(GuardFacts *facts, IrRef phi);

/* Small enough that sums of a few cannot overflow. */
static inline bool guard_is_small(int64_t constant)
{
    return constant > -INT16_MAX && constant < INT16_MAX;
}

/* `node`, of an ADD or a SUB, narrowed by other ways of grouping its terms. */
GuardRef guard_regroup(GuardFacts *facts, IrRef sum, GuardRef node);

/* `node`, made true where the comparison follows from how its operands are related. */
GuardRef guard_relate(GuardFacts *facts, IrRef comparison, GuardRef node);

#endif
