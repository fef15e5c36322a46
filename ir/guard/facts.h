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
    /* Of counters, the phis of a loop with one entry: */
    IrRef start;
    IrRef step;    /* if every turn adds this same floating value */
    IrRef doubled; /* twice the phi, if that is what every turn adds to */
    GuardRef gain; /* what a turn adds: the step, or else a carry */
} GuardValue;

typedef struct GuardBlock {
    bool walked;
    GuardRef reached, carry; /* not empty if an iteration may get here */
    GuardRef edges[2];       /* the same, by successor */
    GuardRef first_node;
    IrBlockRef sole_entry; /* the only predecessor that it does not dominate, or none */
    IrRef clock;           /* a counter of its loop, with a constant step, that a branch tests */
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

/* The node for a symbol, true wherever it is used. */
GuardRef guard_symbol(const GuardFacts *facts, IrSymbol symbol);

void guard_narrow(GuardFacts *facts, IrRef ref, GuardRef node);
void guard_add_bound(GuardFacts *facts, IrRef ref, GuardBound bound);

/* Forgets what was learnt since the trail had that length. */
void guard_forget(GuardFacts *facts, uint32_t trail_count);

void guard_assume(GuardFacts *facts, IrRef condition, bool truth);
void guard_assume_edge(GuardFacts *facts, IrBlockRef from, IrBlockRef to);

/* Sets `start`, `step`, `doubled` and `gain` if the phi is a counter. */
void guard_start_counter(GuardFacts *facts, IrRef phi);

/* What a turn adds to a counter, if `next` is what comes round. False if it does not just add. */
bool guard_find_gain(const GuardFacts *facts, IrRef counter, IrRef next, GuardRef *gain);

/* None if the value is no counter, or its loop has no clock. */
IrRef guard_clock_of(const GuardFacts *facts, IrRef counter);

/* Small enough that sums of a few cannot overflow. */
bool guard_is_small_constant(const IrFunction *function, IrRef ref, int64_t *constant);

/* Narrows a counter by how far its loop's clock has run. */
void guard_count_by_clock(GuardFacts *facts, IrRef counter);

/* `node`, of an ADD or a SUB, narrowed by other ways of grouping its terms. */
GuardRef guard_regroup(GuardFacts *facts, IrRef sum, GuardRef node);

/* `node`, made true where the comparison follows from how its operands are related. */
GuardRef guard_relate(GuardFacts *facts, IrRef comparison, GuardRef node);

#endif
