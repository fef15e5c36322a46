/* What the files of the tiling pass share. */
#ifndef CILGPU_IR_TILE_PLAN_H
#define CILGPU_IR_TILE_PLAN_H

#include "ir/analysis/affine.h"
#include "ir/tile/tile.h"

typedef enum TileAxis { TILE_ROWS, TILE_COLUMNS, TILE_AXES } TileAxis;

/* A grid's group is a square with this many threads along each axis. */
enum { TILE_EDGE_THREADS = 16, TILE_LINE_THREADS = 64 };

/* In trips, which are the iterations of an inner loop. A shorter loop does not repay its barriers.
 */
enum { TILE_SHORTEST_STRIP = 8, TILE_FEWEST_TRIPS = 16 };

typedef struct TileAccess {
    IrRef ref;
    uint32_t field; /* a load may cover later ones too */
} TileAccess;

/* A record that each iteration of a loop accesses, at an address that follows only one axis. */
typedef struct TileStream {
    IrRef pointer; /* to its first field */
    TileAxis axis;
    uint32_t fields, field_bytes, alignment;
    bool runs_along; /* the loop's next record lies close by */
    bool is_loaded, is_stored;
    uint32_t spare_fields; /* the last ones, which repeat the field before them */
    LIST(TileAccess) accesses;
} TileStream;

typedef struct TileLoop {
    uint32_t number;
    uint32_t exit_side; /* of the header's branch */
    IrRef trips;        /* an unsigned i64, in the preheader */
    IrRef estimate;     /* the same in a form that the host may be able to compute, or none */
    bool sees_writes;   /* the kernel writes the memory of one of its streams */
    LIST(TileStream) streams;
} TileLoop;

typedef struct TileInduction {
    IrRef start, step; /* none for any other value */
} TileInduction;

typedef LIST(IrForm) TileBounds;

/* Its tables cover the values that the nest has seen. */
typedef struct TilePlan {
    IrFunction *kernel;
    Arena *arena;
    IrProvenance provenance;
    IrNest nest;
    IrPart cut; /* that makes the iterations a grid; its `whole` is none if they are rows */
    const bool *follows[TILE_AXES]; /* by value: it is computed from that coordinate */
    const bool *differs;            /* by value: it may differ between threads in any way */
    TileInduction *inductions;      /* by value */
    LIST(TileLoop) loops;
    TileBounds bounds; /* that must not wrap; each is linear in the iteration */
} TilePlan;

/* plan.c: of a kernel without checks. It adds values, and has no loops if nothing would gain. */
TilePlan tile_plan(IrFunction *kernel, Arena *arena);

/* The axis whose coordinate the value is, or TILE_AXES. */
TileAxis tile_axis_of(const TilePlan *plan, IrRef ref);

/* bounds.c: the loops must be simplified. */
TileBounds tile_rebase_loops(IrFunction *kernel, Arena *arena);
bool tile_bounds_fit(const TilePlan *plan, const IrTileLaunch *launch, int64_t iteration);

static inline void tile_set_incoming(IrFunction *kernel, IrRef phi, IrBlockRef from, IrRef value)
{
    uint32_t position = ir_predecessor_position(kernel, ir_value(kernel, phi)->block, from);
    ir_value(kernel, phi)->operands[position] = value;
}

/* streams.c: fills in the loop's streams. */
void tile_find_streams(const TilePlan *plan, TileLoop *loop);

/* slices.c: computes a value of a loop again, for other coordinates and another trip. */
typedef struct TileSlice {
    const TilePlan *plan;
    uint32_t loop;
    IrBuilder *builder;
    IrRef coordinate; /* along the one axis that the value follows */
    IrRef trip;       /* an i64 */
    IrRef *copies;    /* by value */
} TileSlice;

bool tile_can_recompute(const TilePlan *plan, uint32_t loop, IrRef ref);
IrRef tile_recompute(TileSlice slice, IrRef ref);

/* Where the group's tile lies. A place counts along an axis from the tile's corner. */
typedef struct TileFrame {
    uint32_t threads, side;
    uint32_t places[TILE_AXES];
    IrRef item;
    IrRef corner[TILE_AXES], extent[TILE_AXES], first[TILE_AXES];
    IrRef cell[TILE_AXES]; /* where the thread's iteration has its elements in shared memory */
} TileFrame;

/* frame.c: a frame with only its numbers. */
TileFrame tile_frame(const TilePlan *plan, uint32_t side);

/* Places past the edge repeat the last coordinate. */
IrRef tile_coordinate(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef place);
IrRef tile_has_place(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef place);

/* A thread's cells are neighbours, for wide loads. Its columns are not, so that neighbouring
 * threads write neighbours. */
IrRef tile_cell_of(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef place);
IrRef tile_place_of(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef cell);

/* strips.c: the shared memory for strips of that many trips. It needs only the frame's numbers. */
uint32_t tile_shared_bytes(const TileFrame *frame, const TileLoop *loop, uint32_t strip);
void tile_run_in_strips(const TilePlan *plan, const TileFrame *frame, const TileLoop *own);

#endif
