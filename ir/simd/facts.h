/* What the analyses know of a kernel whose consecutive iterations run in lanes. None of it depends
 * on the number of lanes. */
#ifndef CILGPU_IR_SIMD_FACTS_H
#define CILGPU_IR_SIMD_FACTS_H

#include "ir/build.h"
#include "ir/simd/graph.h"
#include "ir/simd/simd.h"
#include "ir/vectors.h"

typedef enum SimdKind {
    SIMD_UNKNOWN,     /* only while the analysis runs */
    SIMD_AFFINE,      /* each active lane holds base + lane * stride; uniform if the stride is 0 */
    SIMD_SPECULATIVE, /* affine whenever a scalar test passes: away from a clamped edge, say */
    SIMD_VARYING
} SimdKind;

typedef struct SimdShape {
    SimdKind kind;
    int64_t stride; /* of a pointer, in bytes */
} SimdShape;

/* What shape the operations of grid_rows.h get. */
typedef enum SimdRows {
    SIMD_ROWS_TESTED, /* they are SPECULATIVE */
    SIMD_ROWS_CUT,    /* a body stops at the end of a row, so they are AFFINE */
    SIMD_ROWS_SHORT   /* the same for rows of a constant length; the others are VARYING */
} SimdRows;

typedef enum SimdPattern {
    SIMD_SCATTERED, /* a gather or a scatter */
    SIMD_UNIFORM_ADDRESS,
    SIMD_INTERLEAVED, /* of an interleaved group, or contiguous: a group with one field */
    /* Scattered, but through a tile: */
    SIMD_TILED_FIELD, /* one of a group that lie close together in each lane */
    SIMD_UNIT_STRIDE  /* each iteration of its inner loop takes each lane's next element */
} SimdPattern;

/* The smallest page of any system; and the associativity of the L1 cache, which is how many lines
 * it holds that lie a page apart.
 */
enum { SIMD_PAGE_BYTES = 4096, SIMD_CACHE_WAYS = 8 };

/* The most bytes that a lane has in a tile; and the most tiles in a kernel, since each takes much
 * code. */
enum { SIMD_TILE_BYTES = 32, SIMD_TILE_LIMIT = 8 };

/* A load or a store. If its pointer is SPECULATIVE, this is how it runs when the test passes. */
typedef struct SimdAccess {
    SimdPattern pattern;
    IrInterleave group;
    IrRef first, next;   /* the group's accesses, which are in one block, in order */
    bool is_private;     /* of a cell that each lane owns, so that it needs no mask */
    bool is_consecutive; /* as for SIMD_UNIT_STRIDE, even if it cannot have a tile */
    bool may_stream;     /* may be non-temporal; set on the last store of its group */
} SimdAccess;

typedef struct SimdFacts {
    const SimdGraph *graph;
    Arena *arena;
    SimdRows rows;
    uint32_t shortest_row; /* the masked tail bails out of shorter rows of unknown length */
    uint32_t tile_count;
    IrRefList unit_strides;
    uint32_t
        interleave_bytes; /* the lanes' slots are interleaved in pieces of this size, if not 0 */
    /* By value: */
    SimdShape *shapes;
    bool *on_entry;   /* AFFINE, and computable on entry to the kernel */
    bool *addressing; /* some address is computed from it */
    SimdAccess *accesses;
    /* By block: */
    bool *joins;    /* lanes may arrive by different edges */
    bool *own_mask; /* it may have fewer lanes than its simd_mask_source */
    /* By loop: */
    bool *divergent; /* lanes may leave at different times */
} SimdFacts;

/* shapes.c */
SimdFacts simd_analyse(const SimdGraph *graph, SimdRows rows, Arena *arena);

/* An operand's shape as its user sees it: after a divergent loop, each lane has the value of its
 * own last iteration. */
SimdShape simd_operand_shape(const SimdFacts *facts, IrRef ref, uint32_t position);
bool simd_has_operands_on_entry(const SimdFacts *facts, IrRef ref);

/* The room for a slot of this size in each lane. */
static inline int64_t simd_slot_bytes(int64_t size_bytes)
{
    return (int64_t)ir_slot_bytes(&(IrValue){.immediate = size_bytes});
}

static inline bool simd_is_uniform(SimdShape shape)
{
    return shape.kind == SIMD_AFFINE && shape.stride == 0;
}

static inline IrRef simd_i64(const IrBuilder *builder, int64_t value)
{
    return ir_constant(builder->function, IR_I64, value);
}

/* divergence.c: from the shapes of the branches. True if it found a new join or divergent loop. */
bool simd_trace_divergence(SimdFacts *facts);
bool simd_branch_diverges(const SimdFacts *facts, IrBlockRef block);

/* The outermost divergent loop that holds `inside` but not `outside`, or 0. */
uint32_t simd_divergent_loop_left(const SimdFacts *facts, IrBlockRef inside, IrBlockRef outside);

/* The nearest dominator that is in no divergent loop which `block` is outside. */
IrBlockRef simd_mask_source(const SimdFacts *facts, IrBlockRef block);

/* access.c */
void simd_plan_accesses(SimdFacts *facts);

/* Chooses the non-temporal stores. The parameters must be distinct, and only an unmasked body uses
 * them. */
void simd_find_streams(SimdFacts *facts);

/* The vectors in the tile for a set of fields: a power of two. */
unsigned simd_tile_fields(unsigned fields);

/* Whether the machine can load and store such fields under a mask. */
bool simd_can_mask(const IrSimdMachine *machine, IrType type);

/* unit_stride.c: after simd_plan_accesses. */
void simd_find_unit_strides(SimdFacts *facts);

/* The most registers that the lanes of a 32-bit value fill. */
enum { SIMD_INTERLEAVE_LIMIT = 4 };

/* The time of one iteration. */
typedef struct SimdCost {
    double scalar, vector;
} SimdCost;

/* cost.c: that, and the lanes of the unmasked body. */
SimdCost simd_cost(const SimdFacts *facts, const IrSimdMachine *machine);
uint32_t simd_best_lanes(const SimdFacts *facts, const IrSimdMachine *machine);

/* Whether LLVM would vectorise this inner loop if the kernel stayed scalar. */
bool simd_vectorises_alone(const SimdFacts *facts, const IrSimdMachine *machine, uint32_t number);

/* Whether the cost depends on the data: on trip counts, or on how evenly lanes leave a loop. */
bool simd_cost_is_doubtful(const SimdFacts *facts);

/* The lanes of one register of 32-bit values. */
static inline uint32_t simd_native_lanes(const IrSimdMachine *machine)
{
    return machine->vector_bytes / sizeof(int32_t);
}

#endif
