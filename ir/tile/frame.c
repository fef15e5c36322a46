/* The arithmetic between a tile's places, their coordinates and their cells. */
#include "ir/tile/plan.h"

TileFrame tile_frame(const TilePlan *plan, uint32_t side)
{
    if (!plan->cut.whole)
        return (TileFrame){TILE_LINE_THREADS, 1, {TILE_LINE_THREADS, 1}};
    uint32_t places = TILE_EDGE_THREADS * side;
    return (TileFrame){TILE_EDGE_THREADS * TILE_EDGE_THREADS, side, {places, places}};
}

IrRef tile_coordinate(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef place)
{
    IrRef last = ir_with_constant(builder, IR_ADD, frame->extent[axis], -1);
    IrRef wanted = ir_binary(builder, IR_ADD, frame->corner[axis], place);
    return ir_binary(builder, IR_ADD, frame->first[axis],
                     ir_binary(builder, IR_UMIN, wanted, last));
}

IrRef tile_has_place(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef place)
{
    return ir_binary(builder, IR_ULT, ir_binary(builder, IR_ADD, frame->corner[axis], place),
                     frame->extent[axis]);
}

/* Swaps the digits of `high * base + low`. */
static IrRef transpose(IrBuilder *builder, IrRef number, uint32_t base, uint32_t other_base)
{
    IrRef high = ir_with_constant(builder, IR_UDIV, number, base);
    IrRef low = ir_with_constant(builder, IR_UREM, number, base);
    return ir_binary(builder, IR_ADD, ir_with_constant(builder, IR_MUL, low, other_base), high);
}

IrRef tile_cell_of(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef place)
{
    return axis == TILE_ROWS ? place : transpose(builder, place, TILE_EDGE_THREADS, frame->side);
}

IrRef tile_place_of(const TileFrame *frame, IrBuilder *builder, TileAxis axis, IrRef cell)
{
    return axis == TILE_ROWS ? cell : transpose(builder, cell, frame->side, TILE_EDGE_THREADS);
}
