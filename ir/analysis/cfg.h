/* The order and dominators of a function's reachable blocks, valid until an edge changes. */
#ifndef CILGPU_IR_ANALYSIS_CFG_H
#define CILGPU_IR_ANALYSIS_CFG_H

#include "ir/ir.h"

#define IR_UNREACHED UINT32_MAX

typedef struct IrCfg {
    uint32_t count;
    IrBlockRef *order; /* reverse postorder */
    /* By block: */
    uint32_t *position;                     /* in `order`, or IR_UNREACHED */
    IrBlockRef *dominator;                  /* the immediate one; none for the entry */
    IrBlockRef *first_child, *next_sibling; /* the dominator tree, children in reverse postorder */
    uint32_t *enter, *leave;                /* its depth-first numbering */
    IrBlockRef *preorder; /* the blocks by `enter`; their subtrees are enter .. leave - 1 */
} IrCfg;

IrCfg ir_cfg(const IrFunction *function, Arena *arena);

/* The values of the reachable blocks. Definitions come before their uses, except around loops. */
#define IR_EACH_IN_ORDER(function, cfg, ref)                        \
    for (uint32_t ref##_at = 0; ref##_at < (cfg).count; ref##_at++) \
        IR_EACH_VALUE (function, (cfg).order[ref##_at], ref)

/* The same, as a list. */
IrRefList ir_values_in_order(const IrFunction *function, Arena *arena);

/* By block: whether it is `start`, or a path from there leads to it. */
bool *ir_reached_from(const IrFunction *function, IrBlockRef start, Arena *arena);

/* A block dominates itself. False if either is unreachable. */
bool ir_dominates(const IrCfg *cfg, IrBlockRef above, IrBlockRef below);

typedef struct IrEdge {
    IrBlockRef from, to;
} IrEdge;

/* A natural loop: all the cycles through one header, which dominates them. */
typedef struct IrLoop {
    IrBlockRef header;
    /* The header's only predecessor outside the loop, and its only one inside; none if there are
     * several. After ir_simplify_loops every loop has both. */
    IrBlockRef preheader, latch;
    LIST(IrEdge) exits;
    uint32_t parent; /* 0 for an outermost loop */
    uint32_t depth;  /* 1 for an outermost loop */
} IrLoop;

/* Loop 0 stands for the whole function. A loop's number is above its parent's. */
typedef struct IrLoops {
    uint32_t count; /* loop 0 included */
    IrLoop *loops;
    uint32_t *innermost; /* by block */
    bool irreducible;    /* some cycle has several entries, and so is in no loop of its own */
} IrLoops;

IrLoops ir_loops(const IrFunction *function, const IrCfg *cfg, Arena *arena);

/* Counts the blocks of inner loops too. */
bool ir_loop_contains(const IrLoops *loops, uint32_t loop, IrBlockRef block);

/* Whether the loop is `outer` or lies in it. */
bool ir_loop_is_within(const IrLoop *loops, uint32_t loop, uint32_t outer);

/* What a phi takes from a predecessor of its block. */
static inline IrRef ir_incoming(const IrFunction *function, IrRef phi, IrBlockRef from)
{
    return ir_operand(function, phi,
                      ir_predecessor_position(function, ir_value(function, phi)->block, from));
}

/* Whether there is any cycle. */
bool ir_has_loop(const IrFunction *function, Arena *arena);

/* The numbers of the functions, each after all that call it. Any that recurse are left out. */
IrRefList ir_callers_first(const IrModule *module, Arena *arena);

/* Whether an edge from later in the order reaches the block: true of every loop header. */
bool ir_has_back_edge(const IrFunction *function, const IrCfg *cfg, IrBlockRef block);

#endif
