/* Strip mining. A loop becomes
 *
 *     do { load the strip's records; barrier; run its trips; barrier; store them } while (more)
 *
 * A stream has a line in shared memory for each field of each trip, with a cell for each place. */
#include "ir/counted_loop.h"
#include "ir/group/group.h"
#include "ir/support/sizes.h"
#include "ir/tile/plan.h"

enum {
    LONGEST_STRIP = 32,
    BANK_BYTES = 4,
    MODEST_SHARED_BYTES = 20 << 10, /* lets several groups share a multiprocessor */
    MODEST_THREAD_BYTES = 256       /* of those, for one thread */
};

typedef struct Strips {
    const TilePlan *plan;
    const TileFrame *frame;
    const TileLoop *loop;
    uint32_t length;
    IrRef *tiles;     /* by stream */
    IrRef done, next; /* i64: the trips before this strip, and up to its end */
    IrRef trips;      /* i32: of this strip */
} Strips;

/* The padding spreads a place's cells over the banks, and keeps a thread's cells aligned. */
static uint32_t line_bytes(const TileFrame *frame, const TileStream *stream)
{
    uint64_t own_bytes = (uint64_t)frame->side * stream->field_bytes;
    return (frame->places[stream->axis] * stream->field_bytes) +
           (uint32_t)size_min(size_max(own_bytes, BANK_BYTES), IR_GROUP_ALIGNMENT);
}

static uint32_t tile_bytes(const TileFrame *frame, const TileStream *stream, uint32_t strip)
{
    return (uint32_t)size_round_up((uint64_t)strip * stream->fields * line_bytes(frame, stream),
                                   IR_GROUP_ALIGNMENT);
}

uint32_t tile_shared_bytes(const TileFrame *frame, const TileLoop *loop, uint32_t strip)
{
    uint32_t bytes = 0;
    for (uint32_t at = 0; at < loop->streams.count; at++)
        bytes += tile_bytes(frame, &loop->streams.items[at], strip);
    return bytes;
}

static uint32_t choose_length(const TileFrame *frame, const TileLoop *loop)
{
    uint64_t modest_bytes =
        size_min(MODEST_SHARED_BYTES, (uint64_t)frame->threads * MODEST_THREAD_BYTES);
    uint32_t length = LONGEST_STRIP;
    while (length > TILE_SHORTEST_STRIP && tile_shared_bytes(frame, loop, length) > modest_bytes)
        length /= 2;
    return length;
}

static IrRef integer(const Strips *strips, int64_t number)
{
    return ir_constant(strips->plan->kernel, IR_I32, number);
}

/* All loops take turns with the one array. */
static void lay_out_tiles(Strips *strips, IrBuilder *builder)
{
    const TileLoop *loop = strips->loop;
    IrRef size[] = {integer(strips, tile_shared_bytes(strips->frame, loop, strips->length)),
                    integer(strips, 1)};
    IrRef next = ir_insert(builder, IR_SHARED_ARRAY, IR_POINTER, IR_SHARED_SCRATCH, 2, size);
    strips->tiles = ARENA_NEW(strips->plan->arena, IrRef, loop->streams.count);
    for (uint32_t at = 0; at < loop->streams.count; at++) {
        strips->tiles[at] = next;
        next = ir_offset(builder, next,
                         tile_bytes(strips->frame, &loop->streams.items[at], strips->length));
    }
}

static IrRef find_cell(const Strips *strips, IrBuilder *builder, uint32_t number, IrRef line,
                       IrRef cell)
{
    const TileStream *stream = &strips->loop->streams.items[number];
    IrRef start =
        ir_element(builder, strips->tiles[number], line, line_bytes(strips->frame, stream));
    return ir_element(builder, start, cell, stream->field_bytes);
}

/* A load past the end of a short strip repeats its last trip, so that no load waits for a branch.
 */
static void move_field(const Strips *strips, IrBuilder *builder, uint32_t number, IrRef line,
                       IrRef place, bool loads)
{
    const TileStream *stream = &strips->loop->streams.items[number];
    IrRef trip =
        ir_binary(builder, IR_UMIN, ir_with_constant(builder, IR_UDIV, line, stream->fields),
                  ir_with_constant(builder, IR_ADD, strips->trips, -1));
    TileSlice slice = {
        strips->plan, strips->loop->number, builder,
        tile_coordinate(strips->frame, builder, stream->axis, place),
        ir_binary(builder, IR_ADD, strips->done, ir_resize(builder, trip, IR_I64, false))};
    IrRef field = ir_with_constant(builder, IR_UREM, line, stream->fields);
    if (stream->spare_fields)
        field =
            ir_with_constant(builder, IR_UMIN, field, stream->fields - stream->spare_fields - 1);
    IrRef element =
        ir_element(builder, tile_recompute(slice, stream->pointer), field, stream->field_bytes);
    IrRef cell = find_cell(strips, builder, number, line,
                           tile_cell_of(strips->frame, builder, stream->axis, place));
    IrType type = ir_integer_of_size(stream->field_bytes);
    if (loads)
        ir_store(builder, cell, ir_load(builder, type, element, stream->alignment),
                 stream->field_bytes);
    else
        ir_store(builder, element, ir_load(builder, type, cell, stream->field_bytes),
                 stream->alignment);
}

static void skip_unless(IrBuilder *builder, IrRef condition, IrBlockRef target)
{
    if (!ir_is_constant(builder->function, condition, NULL))
        ir_leave_if(builder, ir_not(builder, condition), target);
}

/* The threads take the cells in turn, in the order in which their elements lie in device memory. */
static void move_stream(const Strips *strips, IrBuilder *builder, uint32_t number, bool loads)
{
    const TileFrame *frame = strips->frame;
    const TileStream *stream = &strips->loop->streams.items[number];
    uint32_t lines = strips->length * stream->fields, places = frame->places[stream->axis];
    uint32_t cells = lines * places, fastest = stream->runs_along ? lines : places;
    IrCountedLoop turns =
        ir_begin_loop(builder, integer(strips, 0), IR_ULT,
                      integer(strips, (int64_t)size_divide_up(cells, frame->threads)));
    IrRef index = ir_binary(builder, IR_ADD, frame->item,
                            ir_with_constant(builder, IR_MUL, turns.index, frame->threads));
    IrRef low = ir_with_constant(builder, IR_UREM, index, fastest);
    IrRef high = ir_with_constant(builder, IR_UDIV, index, fastest);
    if (frame->threads % fastest == 0) { /* the same, but plainly linear in the turn */
        low = ir_with_constant(builder, IR_UREM, frame->item, fastest);
        high = ir_binary(builder, IR_ADD, ir_with_constant(builder, IR_UDIV, frame->item, fastest),
                         ir_with_constant(builder, IR_MUL, turns.index, frame->threads / fastest));
    }
    IrRef line = stream->runs_along ? low : high, place = stream->runs_along ? high : low;
    IrBlockRef next = ir_add_block(builder->function);
    if (cells % frame->threads)
        skip_unless(builder, ir_with_constant(builder, IR_ULT, index, cells), next);
    if (!loads) {
        IrRef end = ir_with_constant(builder, IR_MUL, strips->trips, stream->fields);
        skip_unless(builder, ir_binary(builder, IR_ULT, line, end), next);
        skip_unless(builder, tile_has_place(frame, builder, stream->axis, place), next);
    }
    move_field(strips, builder, number, line, place, loads);
    ir_jump(builder, next);
    builder->block = next;
    ir_end_loop(builder, turns, integer(strips, 1));
}

static void wait_for_group(IrBuilder *builder)
{
    ir_insert(builder, IR_BARRIER, IR_VOID, IR_BARRIER_GROUP, 0, NULL);
}

/* Ends with a barrier, if there is anything to move. */
static void move_streams(const Strips *strips, IrBuilder *builder, bool loads)
{
    IrBlockRef done = IR_NONE;
    for (uint32_t number = 0; number < strips->loop->streams.count; number++) {
        const TileStream *stream = &strips->loop->streams.items[number];
        if (!(loads ? stream->is_loaded : stream->is_stored))
            continue;
        if (!done) {
            done = ir_add_block(builder->function);
            ir_leave_if(builder, ir_with_constant(builder, IR_EQ, strips->trips, 0), done);
        }
        move_stream(strips, builder, number, loads);
    }
    if (!done)
        return;
    ir_jump(builder, done);
    builder->block = done;
    wait_for_group(builder);
}

/* Replaces a load that covers the fields from that line on. */
static void join_fields(const Strips *strips, IrBuilder *builder, uint32_t number, IrRef line,
                        IrRef load)
{
    const TileStream *stream = &strips->loop->streams.items[number];
    IrType type = ir_type_of(builder->function, load), bits = ir_bits_type(type);
    IrType piece_type = ir_integer_of_size(stream->field_bytes);
    IrRef whole = ir_constant(builder->function, bits, 0);
    for (uint32_t at = 0; at < ir_width(bits) / ir_width(piece_type); at++) {
        IrRef cell = find_cell(strips, builder, number, ir_with_constant(builder, IR_ADD, line, at),
                               strips->frame->cell[stream->axis]);
        IrRef piece = ir_resize(builder, ir_load(builder, piece_type, cell, stream->field_bytes),
                                bits, false);
        whole =
            ir_binary(builder, IR_OR, whole,
                      ir_with_constant(builder, IR_SHL, piece, (int64_t)at * ir_width(piece_type)));
    }
    ir_replace(builder->function, load,
               type == bits ? whole : ir_unary(builder, IR_BITCAST, type, whole));
}

static void redirect_accesses(const Strips *strips, IrRef trip)
{
    IrFunction *kernel = strips->plan->kernel;
    for (uint32_t number = 0; number < strips->loop->streams.count; number++) {
        const TileStream *stream = &strips->loop->streams.items[number];
        for (uint32_t at = 0; at < stream->accesses.count; at++) {
            TileAccess access = stream->accesses.items[at];
            IrBuilder builder = ir_builder_before(kernel, access.ref);
            IrRef line = ir_with_constant(&builder, IR_ADD,
                                          ir_with_constant(&builder, IR_MUL, trip, stream->fields),
                                          access.field);
            if (ir_access_bytes(kernel, access.ref) > stream->field_bytes) {
                join_fields(strips, &builder, number, line, access.ref);
                continue;
            }
            IrRef cell =
                find_cell(strips, &builder, number, line, strips->frame->cell[stream->axis]);
            ir_value(kernel, access.ref)->operands[0] = cell;
            ir_value(kernel, access.ref)->immediate = stream->field_bytes;
        }
    }
}

/* Opens an edge: gives a builder in a block that it leads to, and the block that goes on. */
static IrBuilder open_edge(IrFunction *kernel, IrBlockRef from, uint32_t side, IrBlockRef *rest)
{
    *rest = ir_split_edge(kernel, from, side);
    IrBlockRef start = ir_split_edge(kernel, from, side);
    ir_remove(kernel, ir_block(kernel, start)->last);
    return (IrBuilder){kernel, start};
}

/* The loop now ends with the strip. Returns the number of the trip within it. */
static IrRef count_within_strip(const Strips *strips, const IrLoop *loop, IrBlockRef entry)
{
    IrFunction *kernel = strips->plan->kernel;
    IrRef trip = ir_phi(kernel, loop->header, IR_I32);
    IrBuilder builder = ir_builder_at_end(kernel, loop->latch);
    tile_set_incoming(kernel, trip, entry, integer(strips, 0));
    tile_set_incoming(kernel, trip, loop->latch, ir_with_constant(&builder, IR_ADD, trip, 1));
    builder = ir_builder_at_end(kernel, loop->header);
    IrRef stays = ir_binary(&builder, IR_ULT, trip, strips->trips);
    IrRef condition = strips->loop->exit_side ? stays : ir_not(&builder, stays);
    ir_value(kernel, ir_block(kernel, loop->header)->last)->operands[0] = condition;
    return trip;
}

static void begin_strip(Strips *strips, IrBuilder *builder)
{
    IrFunction *kernel = builder->function;
    strips->done = ir_phi(kernel, builder->block, IR_I64);
    ir_feed_phi(kernel, strips->done, ir_constant(kernel, IR_I64, 0));
    IrRef left = ir_binary(builder, IR_SUB, strips->loop->trips, strips->done);
    IrRef trips = ir_with_constant(builder, IR_UMIN, left, strips->length);
    strips->trips = ir_resize(builder, trips, IR_I32, false);
    strips->next = ir_binary(builder, IR_ADD, strips->done, trips);
    move_streams(strips, builder, true);
}

void tile_run_in_strips(const TilePlan *plan, const TileFrame *frame, const TileLoop *own)
{
    IrFunction *kernel = plan->kernel;
    const IrLoop *loop = &plan->nest.loops.loops[own->number];
    Strips strips = {plan, frame, own, choose_length(frame, own)};
    IrBuilder builder = ir_builder_at_end(kernel, loop->preheader);
    lay_out_tiles(&strips, &builder);
    if (own->sees_writes)
        wait_for_group(&builder);

    IrBlockRef entry = IR_NONE, exit = IR_NONE;
    builder = open_edge(kernel, loop->preheader, 0, &entry);
    IrBlockRef strip_header = builder.block;
    IrRef *carried = ARENA_NEW(plan->arena, IrRef, kernel->values.count); /* by phi */
    IR_EACH_PHI (kernel, loop->header, phi) {
        carried[phi] = ir_phi(kernel, strip_header, ir_type_of(kernel, phi));
        ir_feed_phi(kernel, carried[phi], ir_incoming(kernel, phi, entry));
        tile_set_incoming(kernel, phi, entry, carried[phi]);
    }
    begin_strip(&strips, &builder);
    ir_jump(&builder, entry);

    builder = open_edge(kernel, loop->header, own->exit_side, &exit);
    wait_for_group(&builder);
    move_streams(&strips, &builder, false);
    ir_branch(&builder, ir_binary(&builder, IR_ULT, strips.next, own->trips), strip_header, exit);
    if (ir_block(kernel, strip_header)->predecessors.count > 1) {
        ir_feed_phi(kernel, strips.done, strips.next);
        IR_EACH_PHI (kernel, loop->header, phi)
            ir_feed_phi(kernel, carried[phi], phi);
    }
    redirect_accesses(&strips, count_within_strip(&strips, loop, entry));
}
