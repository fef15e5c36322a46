/* Transposition through tiles, for accesses that are scattered across the lanes but adjacent within
 * each. A piece of memory for each lane is transposed to or from a tile on the stack. The tile has
 * a vector for each field of a struct, or for each of several iterations of an inner loop. */
#include "ir/simd/widen/widen.h"

/* With more, lanes would be near the end of a page too often. */
enum { TILE_VECTOR_LIMIT = 16 };

/* A hardware prefetcher cannot follow a short stream for each lane. The lanes' data is usually
 * consecutive, so a page further on belongs to this body or the next. The extra 64 bytes put it in
 * another set of the cache.
 */
enum { PREFETCH_BYTES = SIMD_PAGE_BYTES + 64 };

static void create_tile(SimdWidener *widener, IrRef access, int64_t count)
{
    widener->tiles[access].count = count;
    widener->tiles[access].memory = simd_private_slot(
        widener, count * widener->lanes * ir_access_bytes(widener->source, access));
}

static IrRef tile_vector(SimdWidener *widener, IrRef access, IrRef index)
{
    return ir_element(&widener->builder, widener->tiles[access].memory, index,
                      ir_access_bytes(widener->source, access) * widener->lanes);
}

static void transpose_tile(SimdWidener *widener, IrRef access, IrRef pointers)
{
    const SimdTile *tile = &widener->tiles[access];
    bool prefetches = widener->facts->accesses[access].pattern == SIMD_UNIT_STRIDE;
    IrTile layout = {ir_access_bytes(widener->source, access), tile->count,
                     prefetches ? PREFETCH_BYTES : 0};
    IrOp op = ir_value(widener->source, access)->op == IR_LOAD ? IR_LOAD_TILE : IR_STORE_TILE;
    ir_emit(&widener->builder, op, IR_VOID, ir_pack_tile(layout), 3,
            (IrRef[]){pointers, widener->mask, tile->memory});
}

static void gather_into_tile(SimdWidener *widener, IrRef load, IrRef pointers, int64_t index)
{
    IrRef gathered = ir_emit(&widener->builder, IR_GATHER, ir_type_of(widener->source, load), 0, 2,
                             (IrRef[]){pointers, widener->mask});
    simd_store_cells(widener, tile_vector(widener, load, simd_i64(&widener->builder, index)),
                     gathered);
}

/* What follows an element may belong to no array, but within its page it can be read. */
static IrRef stays_in_pages(SimdWidener *widener, IrRef load, IrRef pointers)
{
    IrBuilder *builder = &widener->builder;
    IrRef addresses =
        ir_resize(builder, ir_emit(builder, IR_ADDRESS, IR_I64, IR_ADDRESS_ALONE, 1, &pointers),
                  IR_I32, false);
    IrRef offsets = ir_with_constant(builder, IR_AND, addresses, SIMD_PAGE_BYTES - 1);
    int64_t last_offset =
        SIMD_PAGE_BYTES - widener->tiles[load].count * ir_access_bytes(widener->source, load);
    IrRef crosses =
        ir_binary(builder, IR_SLT, ir_constant_like(builder, offsets, last_offset), offsets);
    return ir_not(builder, ir_unary(builder, IR_ANY, IR_BOOL,
                                    ir_binary(builder, IR_AND, widener->mask, crosses)));
}

static void load_fields(SimdWidener *widener, IrRef first)
{
    IrBuilder *builder = &widener->builder;
    unsigned fields = widener->facts->accesses[first].group.fields;
    unsigned count = simd_tile_fields(fields);
    IrRef pointers = simd_record_pointer(widener, first, simd_operand_lanes(widener, first, 0));
    create_tile(widener, first, count);
    if (fields >> (count - 1)) {
        transpose_tile(widener, first, pointers);
        return;
    }

    IrBlockRef ready = ir_add_block(builder->function);
    IrBlockRef usual = simd_begin_rare_case(builder, stays_in_pages(widener, first, pointers));
    for (unsigned field = 0; field < count; field++)
        if (fields >> field & 1)
            gather_into_tile(
                widener, first,
                ir_offset(builder, pointers, field * ir_access_bytes(widener->source, first)),
                field);
    ir_jump(builder, ready);
    builder->block = usual;
    transpose_tile(widener, first, pointers);
    ir_jump(builder, ready);
    builder->block = ready;
}

static void store_fields(SimdWidener *widener, IrRef first)
{
    const SimdAccess *accesses = widener->facts->accesses;
    create_tile(widener, first, simd_tile_fields(accesses[first].group.fields));
    for (IrRef member = first; member; member = accesses[member].next)
        simd_store_cells(
            widener,
            tile_vector(widener, first, simd_i64(&widener->builder, accesses[member].group.field)),
            simd_operand_lanes(widener, member, 1));
    transpose_tile(widener, first,
                   simd_record_pointer(widener, first, simd_operand_lanes(widener, first, 0)));
}

IrRef simd_widen_field(SimdWidener *widener, IrRef ref)
{
    const SimdAccess *access = &widener->facts->accesses[ref];
    if (ir_value(widener->source, ref)->op == IR_STORE) {
        if (!access->next)
            store_fields(widener, access->first);
        return IR_NONE;
    }
    if (access->first == ref)
        load_fields(widener, ref);
    IrRef vector =
        tile_vector(widener, access->first, simd_i64(&widener->builder, access->group.field));
    return simd_load_cells(widener, vector, ir_type_of(widener->source, ref));
}

static void set_taken(SimdWidener *widener, IrRef access, IrRef taken)
{
    ir_store(&widener->builder, widener->tiles[access].taken, taken, sizeof(int64_t));
}

static IrRef get_taken(SimdWidener *widener, IrRef access)
{
    return ir_load(&widener->builder, IR_I64, widener->tiles[access].taken, sizeof(int64_t));
}

void simd_reset_tiles(SimdWidener *widener, uint32_t loop)
{
    const SimdFacts *facts = widener->facts;
    for (uint32_t index = 0; index < facts->unit_strides.count; index++) {
        IrRef access = facts->unit_strides.items[index];
        if (simd_loop_of(facts->graph, ir_value(widener->source, access)->block) != loop)
            continue;
        int64_t count = SIMD_TILE_BYTES / ir_access_bytes(widener->source, access);
        create_tile(widener, access, count < TILE_VECTOR_LIMIT ? count : TILE_VECTOR_LIMIT);
        widener->tiles[access].taken = simd_private_slot(widener, sizeof(int64_t));
        bool loads = ir_value(widener->source, access)->op == IR_LOAD;
        set_taken(widener, access,
                  simd_i64(&widener->builder, loads ? widener->tiles[access].count : 0));
    }
}

/* Near the end of a page this iteration's element is gathered alone, as the last of the tile. */
static void read_ahead(SimdWidener *widener, IrRef load, IrBlockRef ready)
{
    IrBuilder *builder = &widener->builder;
    int64_t last = widener->tiles[load].count - 1;
    IrRef pointers = simd_operand_lanes(widener, load, 0);
    IrBlockRef usual = simd_begin_rare_case(builder, stays_in_pages(widener, load, pointers));
    gather_into_tile(widener, load, pointers, last);
    set_taken(widener, load, simd_i64(&widener->builder, last));
    ir_jump(builder, ready);

    builder->block = usual;
    transpose_tile(widener, load, pointers);
    set_taken(widener, load, simd_i64(&widener->builder, 0));
    ir_jump(builder, ready);
}

static IrRef load_next(SimdWidener *widener, IrRef load)
{
    IrBuilder *builder = &widener->builder;
    IrRef has_more =
        ir_with_constant(builder, IR_NE, get_taken(widener, load), widener->tiles[load].count);
    IrBlockRef ready = simd_begin_rare_case(builder, has_more);
    read_ahead(widener, load, ready);

    builder->block = ready;
    IrRef taken = get_taken(widener, load);
    set_taken(widener, load, ir_with_constant(builder, IR_ADD, taken, 1));
    return simd_load_cells(widener, tile_vector(widener, load, taken),
                           ir_type_of(widener->source, load));
}

static IrRef has_iterations_left(SimdWidener *widener, IrRef store)
{
    const SimdGraph *graph = widener->facts->graph;
    uint32_t loop = simd_loop_of(graph, widener->block);
    IrComparison test = ir_loop_test(&graph->nest, loop);
    IrRef counter = simd_lanes(widener, test.left);
    IrRef left = ir_build_trip_count(&graph->nest, loop, &widener->builder, counter,
                                     simd_lanes(widener, test.right));
    return ir_binary(&widener->builder, IR_ULE,
                     simd_i64(&widener->builder, widener->tiles[store].count), left);
}

/* A tile is begun only if the loop will fill it, so none is left over at the end. */
static void store_next(SimdWidener *widener, IrRef store)
{
    IrBuilder *builder = &widener->builder;
    int64_t last = widener->tiles[store].count - 1;
    IrRef stored = simd_operand_lanes(widener, store, 1), taken = get_taken(widener, store);
    IrRef is_begun = ir_with_constant(builder, IR_NE, taken, 0);
    IrBlockRef tiled = simd_begin_rare_case(
        builder, ir_binary(builder, IR_OR, is_begun, has_iterations_left(widener, store)));
    ir_emit(builder, IR_SCATTER, IR_VOID, 0, 3,
            (IrRef[]){simd_operand_lanes(widener, store, 0), stored, widener->mask});
    IrBuilder scattered = *builder;

    builder->block = tiled;
    simd_store_cells(widener, tile_vector(widener, store, taken), stored);
    set_taken(widener, store,
              ir_with_constant(builder, IR_AND, ir_with_constant(builder, IR_ADD, taken, 1), last));
    IrBlockRef done = simd_begin_rare_case(builder, ir_with_constant(builder, IR_NE, taken, last));
    transpose_tile(widener, store,
                   ir_offset(builder, simd_operand_lanes(widener, store, 0),
                             -last * ir_access_bytes(widener->source, store)));
    ir_jump(builder, done);
    ir_jump(&scattered, done);
    builder->block = done;
}

IrRef simd_widen_unit_stride(SimdWidener *widener, IrRef access)
{
    if (ir_value(widener->source, access)->op == IR_LOAD)
        return load_next(widener, access);
    store_next(widener, access);
    return IR_NONE;
}
