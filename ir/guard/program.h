/* The interval program: nodes that each hold one interval and are run in order. An empty interval
 * means that no iteration gets there. */
#ifndef CILGPU_IR_GUARD_PROGRAM_H
#define CILGPU_IR_GUARD_PROGRAM_H

#include "ir/guard/interval.h"

typedef uint32_t GuardRef;

/* Every program starts with these constants. */
enum { GUARD_EMPTY, GUARD_FALSE, GUARD_TRUE, GUARD_FIXED_COUNT };

typedef enum GuardKind {
    GUARD_CONSTANT,
    GUARD_INPUT,     /* parameter `target`, or the iterations */
    GUARD_APPLY,     /* a op b */
    GUARD_LEFT,      /* the part of a for which a op b */
    GUARD_RIGHT,     /* the part of a for which b op a */
    GUARD_TRUNCATE,  /* a, cut to `bits` */
    GUARD_ELEMENT,   /* a + b * c, for a constant c that is not negative */
    GUARD_REAL,      /* a op b, or the math `target`, in floating point; see reals.c */
    GUARD_MEET,      /* what a and b share */
    GUARD_JOIN,      /* the hull of a and b */
    GUARD_JOIN_BITS, /* a | b, of two single numbers of which either may be absent */
    GUARD_GATE,      /* a, unless b is empty */
    GUARD_WITHIN,    /* a if b holds all of it, else empty */
    GUARD_CARRY,     /* what comes round a loop: the later node a */
    GUARD_FEED,      /* if the phi b lacks some of a, widens the carry `target` towards c */
    GUARD_REPEAT     /* goes back to node `target` if a carry was widened */
} GuardKind;

/* These nodes run a loop. Every other gives an interval from its operands alone. */
static inline bool guard_is_loop_control(GuardKind kind)
{
    return kind == GUARD_CARRY || kind == GUARD_FEED || kind == GUARD_REPEAT;
}

#define GUARD_ITERATIONS UINT32_MAX

/* Without padding, so its bytes are a key. Unused operands are GUARD_EMPTY. */
typedef struct GuardNode {
    uint8_t kind; /* a GuardKind */
    uint8_t op;   /* an IrOp */
    uint16_t bits;
    GuardRef a, b, c;
    uint32_t target;
} GuardNode;

/* The fault is possible if `condition` may be false and `reached` is not empty. */
typedef struct GuardCheck {
    GuardRef condition, reached;
    uint32_t fault;
} GuardCheck;

/* `node` holds the offsets into the parameter at which `size_bytes` are touched. */
typedef struct GuardAccess {
    GuardRef node;
    uint32_t parameter, size_bytes;
    bool reads, writes, compares, is_rows;
} GuardAccess;

/* `node` holds the bytes that a variable slot needs. */
typedef struct GuardReservation {
    GuardRef node;
    uint32_t slot;
} GuardReservation;

/* An access whose offset moves by `period_bytes` from one iteration to the next, provided that
 * `node` is exactly as wide as that makes it. */
typedef struct GuardStride {
    GuardRef node;
    uint32_t parameter, size_bytes, period_bytes;
    bool stores;
} GuardStride;

enum { GUARD_STRIDE_LIMIT = 63 }; /* each has a bit in a positive i64 */

/* What the program knows of a reference. */
typedef struct GuardReference {
    GuardRef offsets;
    GuardRef size; /* of the buffer that is its base, or empty */
} GuardReference;

struct IrGuard {
    Arena arena;
    /* Constants come first, then inputs, then the steps. */
    GuardNode *nodes;
    IrInterval *values;
    uint8_t *widenings; /* by node: how often a carry has grown in this run */
    uint32_t first_input, first_step, node_count;
    bool has_loops;

    LIST(GuardCheck) checks;
    LIST(GuardAccess) touches;
    LIST(GuardReservation) reservations;
    LIST(GuardStride) strides;
    GuardRef skipped; /* a bit for each stride that some iteration may end without */

    IrReferences references;
    GuardReference *reference_nodes;
    GuardRef *unknown_nodes;
    IrInterval *unknown_ranges;

    uint32_t parameter_count, fault_count;
    GuardRef *sizes; /* by parameter: the input of a buffer that is touched */
    bool *may_fault;
    IrAccess *accesses;
    bool holds;
    uint64_t generation; /* 0 until it is evaluated */
    IrInterval iterations;
};

/* Any kind from GUARD_APPLY to GUARD_WITHIN. */
IrInterval guard_compute(const GuardNode *node, const IrInterval *values);

/* Runs the steps on the inputs that are in place. */
void guard_run(IrGuard *guard);

#endif
