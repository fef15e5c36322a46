/* Writing an interval program. Equal nodes are shared, and those of constants are folded. */
#ifndef CILGPU_IR_GUARD_NODES_H
#define CILGPU_IR_GUARD_NODES_H

#include "ir/guard/program.h"

typedef struct GuardNodes {
    Arena *arena;
    LIST(GuardNode) list;
    LIST(IrInterval) constants; /* by node */
    ArenaMap by_node, by_interval;
    bool fast_math; /* which may round in any way, so that reals have no bounds */
} GuardNodes;

void guard_start_nodes(GuardNodes *nodes, Arena *arena);

/* Neither shared nor folded. */
GuardRef guard_append(GuardNodes *nodes, GuardNode node);
GuardRef guard_carry(GuardNodes *nodes, IrType type);

GuardRef guard_node(GuardNodes *nodes, GuardNode node);
GuardRef guard_range(GuardNodes *nodes, int64_t low, int64_t high);
GuardRef guard_number(GuardNodes *nodes, int64_t number);
GuardRef guard_unknown(GuardNodes *nodes, IrType type);
GuardRef guard_input(GuardNodes *nodes, uint32_t parameter, IrType type);
GuardRef guard_apply(GuardNodes *nodes, IrOp op, IrType type, GuardRef a, GuardRef b);
GuardRef guard_truncate(GuardNodes *nodes, IrType type, GuardRef a);
GuardRef guard_element(GuardNodes *nodes, GuardRef base, GuardRef index, int64_t stride_bytes);

/* A whole that is `high * unit + low`. */
typedef struct GuardSplit {
    GuardRef high, unit, low;
} GuardSplit;

/* How an operation that gives a quotient or a remainder cuts a whole, given its other operand. */
GuardSplit guard_split(GuardNodes *nodes, IrOp op, IrType type, GuardRef whole, GuardRef by);

/* `kind` is MEET, JOIN, JOIN_BITS, GATE or WITHIN. */
GuardRef guard_combine(GuardNodes *nodes, GuardKind kind, GuardRef a, GuardRef b);

/* Not empty if the condition may be `truth`. */
GuardRef guard_may_be(GuardNodes *nodes, GuardRef condition, bool truth);

/* A pointer is its offset from the parameter it comes from. */
unsigned guard_bits(IrType type);

/* Gives the guard the nodes that its checks, touches and strides depend on, renumbered. */
void guard_keep_needed(IrGuard *guard, const GuardNodes *nodes);

#endif
