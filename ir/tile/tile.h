/* Tiling, for a GPU. A group of threads takes a tile of a kernel's iterations, and runs its inner
 * loops in strips. For each strip the group moves the elements that its iterations need through
 * shared memory, with neighbouring threads at neighbouring addresses. Each iteration keeps its
 * order of operations. docs/gpu-performance.md explains when it applies.
 *
 * The iterations are rows; or, if the kernel divides the iteration by a width, a grid of rows and
 * columns. A tiled kernel has no checks, and needs distinct parameters. */
#ifndef CILGPU_IR_TILE_TILE_H
#define CILGPU_IR_TILE_TILE_H

#include "ir/evaluate.h"

typedef struct IrTiling IrTiling;

/* Leaves `tiling` NULL if no loop would gain. The module must outlive it. */
bool ir_tiling_find(const IrModule *module, IrTiling **tiling, Diag *diag);
void ir_tiling_destroy(IrTiling *tiling);

/* In a grid, a thread keeps a square of iterations in its registers. Its side is a power of two. */
enum { IR_TILE_SIDE_COUNT = 4, IR_TILE_SHARED_BYTES = 31 << 10 };

typedef struct IrTileShape {
    uint32_t threads, rows, columns;
} IrTileShape;

uint32_t ir_tiling_greatest_side(const IrTiling *tiling);
IrTileShape ir_tile_shape(const IrTiling *tiling, uint32_t side);

typedef struct IrTileLaunch {
    int64_t first, last;
    IrLeaf *leaf; /* gives its scalars */
    const void *context;
} IrTileLaunch;

/* The iterations in a row. 0 if the launch's loops are too short to gain, or their bounds wrap. */
int64_t ir_tiling_width(const IrTiling *tiling, const IrTileLaunch *launch);

/* The i32 parameters that a tiled kernel adds. */
enum {
    IR_TILE_WIDTH,
    IR_TILE_FIRST_ROW,
    IR_TILE_ROWS,
    IR_TILE_ACROSS, /* the numbers of tiles */
    IR_TILE_DOWN,
    IR_TILE_PARAMETERS
};

/* A grouped kernel that runs those whole rows, and touches only memory that they touch. */
IrModule *ir_tile(const IrTiling *tiling, uint32_t side, Diag *diag);

#endif
