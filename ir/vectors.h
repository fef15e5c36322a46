/* Vectors. In a function with several lanes, a value is a vector if it is made by LANE or by an
 * operation on lanes, or is computed from a vector. Where a vector is expected, a scalar stands
 * for the same value in every lane. So types need not say which is which, and folding holds. */
#ifndef CILGPU_IR_VECTORS_H
#define CILGPU_IR_VECTORS_H

#include "ir/ir.h"

enum { IR_RECORD_FIELD_LIMIT = 8 };

/* The immediate of an ADDRESS of several lanes that is never compared with another, or subtracted
 * from one. */
enum { IR_ADDRESS_ALONE = 1 };

/* The operand of STORE_LANES at which its fields begin. */
enum { IR_STORE_LANES_FIELDS = 3 };

/* The layout of an interleaved group, and the immediate of LOAD_LANES and STORE_LANES. Each lane
 * has a record of equally large fields. */
typedef struct IrInterleave {
    int stride;      /* in fields from one lane to the next: -1, or 1 to IR_RECORD_FIELD_LIMIT */
    unsigned fields; /* a bit for each that may be touched; the first always is */
    unsigned field;  /* the one that a load gives */
} IrInterleave;

static inline int64_t ir_pack_interleave(IrInterleave layout)
{
    return (uint8_t)layout.stride | layout.fields << 8 | layout.field << 16;
}

static inline IrInterleave ir_unpack_interleave(int64_t immediate)
{
    int stride = (uint8_t)immediate;
    return (IrInterleave){stride == UINT8_MAX ? -1 : stride, (uint8_t)(immediate >> 8),
                          (uint8_t)(immediate >> 16)};
}

/* The immediate of LOAD_TILE and STORE_TILE. Each lane has `count` elements in a row, and the tile
 * has a vector of the first ones, then one of the second, and so on. Both are powers of two. */
typedef struct IrTile {
    uint8_t size_bytes, count;
    uint16_t prefetch_bytes; /* how far beyond them each lane will soon be, or 0 */
} IrTile;

static inline int64_t ir_pack_tile(IrTile tile)
{
    return tile.size_bytes | tile.count << 8 | (int64_t)tile.prefetch_bytes << 16;
}

static inline IrTile ir_unpack_tile(int64_t immediate)
{
    return (IrTile){(uint8_t)immediate, (uint8_t)(immediate >> 8), (uint16_t)(immediate >> 16)};
}

/* A first operand for an idle lane, which sends no library function down its slow path. */
static inline double ir_harmless_operand(IrMath math)
{
    return math == IR_MATH_ACOSH ? 2 : 0.5;
}

/* By ref. */
bool *ir_find_vectors(const IrFunction *function, Arena *arena);

#endif
