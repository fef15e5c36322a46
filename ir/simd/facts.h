/* What is known of a kernel when consecutive iterations run side by side. None of it depends on
 * how many do. */
#ifndef CILGPU_IR_SIMD_FACTS_H
#define CILGPU_IR_SIMD_FACTS_H

#include "ir/lanes.h"
#include "ir/simd/graph.h"
#include "ir/simd/simd.h"

typedef enum SimdKind {
    SIMD_UNKNOWN, /* only while the analysis runs */
    SIMD_EXACT,   /* each active lane holds base + lane * stride, wrapping */
    SIMD_LIKELY,  /* the same whenever a scalar test passes: away from a clamped edge, say */
    SIMD_VARYING
} SimdKind;

typedef struct SimdShape {
    SimdKind kind;
    int64_t stride; /* of a pointer, in bytes */
} SimdShape;

typedef enum SimdPattern { SIMD_SCATTERED, SIMD_ONE_PLACE, SIMD_RECORDS } SimdPattern;

/* A load or a store. If its pointer is LIKELY, this is how it runs when the test passes. */
typedef struct SimdAccess {
    SimdPattern pattern;
    IrRecords records;
    IrRef first, next; /* the accesses of one block to fields of the same records, in order */
    bool is_private;   /* of a cell that every lane has, active or not, and that no one else sees */
    bool may_stream;   /* set on the last store of its group */
} SimdAccess;

typedef struct SimdFacts {
    const SimdGraph *graph;
    Arena *arena;
    bool by_rows;     /* no step crosses a multiple of a divisor: `i / n` is uniform */
    uint32_t granule; /* private memory interleaves the lanes in pieces of this size, if not 0 */
    /* By value: */
    SimdShape *shapes;
    bool *early; /* EXACT, and computable before the iteration starts */
    SimdAccess *accesses;
    /* By block: */
    bool *joins;    /* lanes may arrive by different edges */
    bool *own_mask; /* it may have fewer lanes than its simd_mask_source */
    /* By loop: */
    bool *divergent; /* lanes may leave at different times */
} SimdFacts;

/* shapes.c */
SimdFacts simd_analyse(const SimdGraph *graph, bool by_rows, Arena *arena);

/* As `block` sees it: after a divergent loop, each lane has the value of its own last round. */
SimdShape simd_shape_at(const SimdFacts *facts, IrRef ref, IrBlockRef block);
SimdShape simd_operand_shape(const SimdFacts *facts, IrRef ref, uint32_t position);

/* A quotient or remainder, by division or by bits, that steps are cut short to keep regular. */
bool simd_cuts_rows(const SimdFacts *facts, IrRef ref);

/* The room for a slot of this size in each lane. */
int64_t simd_slot_bytes(int64_t size_bytes);

static inline bool simd_is_uniform(SimdShape shape)
{
    return shape.kind == SIMD_EXACT && shape.stride == 0;
}

static inline bool simd_is_division(IrOp op)
{
    return op == IR_SDIV || op == IR_UDIV || op == IR_SREM || op == IR_UREM;
}

static inline bool simd_is_row_operation(IrOp op)
{
    return simd_is_division(op) || op == IR_AND || op == IR_LSHR || op == IR_ASHR;
}

/* divergence.c: from the shapes of the branches. True if it found a new join or divergent loop. */
bool simd_trace_divergence(SimdFacts *facts);
bool simd_branch_diverges(const SimdFacts *facts, IrBlockRef block);

/* The outermost divergent loop that holds `inside` but not `outside`, or 0. */
uint32_t simd_loop_left(const SimdFacts *facts, IrBlockRef inside, IrBlockRef outside);

/* The nearest dominator that is in no divergent loop which `block` is outside. */
IrBlockRef simd_mask_source(const SimdFacts *facts, IrBlockRef block);

/* access.c */
void simd_plan_accesses(SimdFacts *facts, bool distinct);
IrType simd_accessed_type(const IrFunction *function, IrRef access);

/* Whether the machine can load and store such fields under a mask. */
bool simd_can_mask(const IrSimdMachine *machine, IrType type);

/* cost.c: the time in lanes as a fraction of the scalar time, and the lanes for a full step. */
double simd_relative_cost(const SimdFacts *facts, const IrSimdMachine *machine);
uint32_t simd_best_lanes(const SimdFacts *facts, const IrSimdMachine *machine);

/* Whether it depends on the data: on how long rows are, or how evenly lanes leave a loop. */
bool simd_cost_is_doubtful(const SimdFacts *facts);

/* The lanes of one register of 32-bit values. */
static inline uint32_t simd_native_lanes(const IrSimdMachine *machine)
{
    return machine->vector_bytes / sizeof(int32_t);
}

#endif
