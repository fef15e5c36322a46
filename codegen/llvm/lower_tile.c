/* Transposition by perfect shuffles, between a tile, which has a vector for each element, and a run
 * of elements for each lane. It works on squares of a few lanes and as many elements, side by side
 * in vectors. A line is one row of such a square. */
#include "codegen/llvm/lower.h"

#include "ir/support/sizes.h"
#include "ir/vectors.h"

#include <string.h>

/* Within this much of a vector, each shuffle used here is one instruction on every processor. */
enum { SQUARE_BYTES = 16 };

typedef struct Tile {
    LLVMValueRef memory;
    LLVMTypeRef element;
    unsigned lanes, count, size_bytes, prefetch_bytes;
    unsigned side;         /* of a square */
    LLVMValueRef *vectors; /* `count` of them */
} Tile;

/* Sets the lanes' pointers aside. Those of inactive lanes lead to the tile itself. */
static Tile open_tile(Lowering *lowering, IrRef ref)
{
    IrTile layout = ir_unpack_tile(ir_value(lowering->frame.source, ref)->immediate);
    Tile tile = {.memory = lower_operand(lowering, ref, 2),
                 .lanes = lowering->frame.source->lanes,
                 .count = layout.count,
                 .size_bytes = layout.size_bytes,
                 .prefetch_bytes = layout.prefetch_bytes};
    tile.element = LLVMIntTypeInContext(lowering->context, 8 * tile.size_bytes);
    tile.side = size_min(SQUARE_BYTES / tile.size_bytes, size_min(tile.lanes, tile.count));
    tile.vectors = ARENA_NEW(lowering->arena, LLVMValueRef, tile.count);
    LLVMValueRef pointers = lower_vector_operand(lowering, ref, 0);
    LLVMValueRef mask = lower_vector_operand(lowering, ref, 1);
    lower_set_aside(lowering, LLVMBuildSelect(lowering->builder, mask, pointers,
                                              lower_splat(lowering, tile.memory, tile.lanes), ""));
    return tile;
}

/* Interleaves the upper half of the lines with the lower half, log2(side) times. */
static void transpose_squares(Lowering *lowering, const Tile *tile)
{
    unsigned side = tile->side, orders[2][IR_SIMD_LANE_LIMIT];
    for (unsigned lane = 0; lane < tile->lanes; lane++) {
        orders[0][lane] = lane / side * side + lane % side / 2 + lane % 2 * tile->lanes;
        orders[1][lane] = orders[0][lane] + side / 2;
    }
    for (LLVMValueRef *square = tile->vectors; square < tile->vectors + tile->count; square += side)
        for (unsigned left = side; left > 1; left /= 2) {
            LLVMValueRef before[SQUARE_BYTES];
            memcpy(before, square, side * sizeof *before);
            for (unsigned line = 0; line < side; line++)
                square[line] = lower_shuffle(lowering, before[line / 2], before[(side + line) / 2],
                                             orders[line % 2], tile->lanes);
        }
}

static LLVMValueRef element_address(Lowering *lowering, const Tile *tile, LLVMValueRef pointer,
                                    unsigned index)
{
    return lower_offset(lowering, pointer, (int64_t)index * tile->size_bytes);
}

static LLVMValueRef load_elements(Lowering *lowering, const Tile *tile, LLVMValueRef pointer,
                                  unsigned index, unsigned count)
{
    return lower_unaligned(LLVMBuildLoad2(lowering->builder, LLVMVectorType(tile->element, count),
                                          element_address(lowering, tile, pointer, index), ""));
}

static void store_elements(Lowering *lowering, const Tile *tile, LLVMValueRef pointer,
                           unsigned index, LLVMValueRef vector)
{
    lower_unaligned(
        LLVMBuildStore(lowering->builder, vector, element_address(lowering, tile, pointer, index)));
}

static void prefetch(Lowering *lowering, LLVMValueRef address)
{
    LLVMValueRef for_reading = lower_integer(lowering, IR_I32, 0);
    LLVMValueRef nearest_cache = lower_integer(lowering, IR_I32, 3);
    LLVMValueRef as_data = lower_integer(lowering, IR_I32, 1);
    lower_simple_intrinsic(lowering, "llvm.prefetch",
                           (LLVMValueRef[]){address, for_reading, nearest_cache, as_data}, 4);
}

static LLVMValueRef take_pointer(Lowering *lowering, const Tile *tile, unsigned lane)
{
    LLVMValueRef pointer = lower_pointer_set_aside(lowering, lane);
    if (tile->prefetch_bytes)
        prefetch(lowering, lower_offset(lowering, pointer, tile->prefetch_bytes));
    return pointer;
}

/* Loads the same line of every square. */
static void load_lines(Lowering *lowering, const Tile *tile, unsigned line)
{
    unsigned squares = tile->lanes / tile->side;
    LLVMValueRef pointers[IR_SIMD_LANE_LIMIT], pieces[IR_SIMD_LANE_LIMIT];
    for (unsigned square = 0; square < squares; square++)
        pointers[square] = take_pointer(lowering, tile, square * tile->side + line);
    for (unsigned first = 0; first < tile->count; first += tile->side) {
        for (unsigned square = 0; square < squares; square++)
            pieces[square] = load_elements(lowering, tile, pointers[square], first, tile->side);
        tile->vectors[first + line] = lower_concatenate(lowering, pieces, squares);
    }
}

void lower_load_tile(Lowering *lowering, IrRef ref)
{
    Tile tile = open_tile(lowering, ref);
    for (unsigned line = 0; line < tile.side; line++)
        load_lines(lowering, &tile, line);
    transpose_squares(lowering, &tile);
    for (unsigned index = 0; index < tile.count; index++)
        store_elements(lowering, &tile, tile.memory, index * tile.lanes, tile.vectors[index]);
}

static void store_lines(Lowering *lowering, const Tile *tile, unsigned line)
{
    for (unsigned corner = 0; corner < tile->lanes; corner += tile->side) {
        LLVMValueRef pointer = take_pointer(lowering, tile, corner + line);
        for (unsigned first = 0; first < tile->count; first += tile->side)
            store_elements(lowering, tile, pointer, first,
                           lower_slice(lowering, tile->vectors[first + line], corner, tile->side));
    }
}

void lower_store_tile(Lowering *lowering, IrRef ref)
{
    Tile tile = open_tile(lowering, ref);
    for (unsigned index = 0; index < tile.count; index++)
        tile.vectors[index] =
            load_elements(lowering, &tile, tile.memory, index * tile.lanes, tile.lanes);
    transpose_squares(lowering, &tile);
    for (unsigned line = 0; line < tile.side; line++)
        store_lines(lowering, &tile, line);
}
