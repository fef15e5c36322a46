/* A body's prologue, which decides how many iterations it runs. It stops at the end of a row, and
 * peels iterations until a non-temporal store is aligned. One iteration is always possible, since a
 * single lane is affine whatever it holds. */
#include "ir/analysis/slice.h"
#include "ir/simd/widen/widen.h"

/* An output this large would leave the cache before anyone read it. */
enum { STREAMED_BYTES = 32 << 20 };

static IrRef find_stream(const SimdWidener *widener)
{
    for (IrRef ref = 1; ref < widener->source->values.count; ref++)
        if (widener->facts->accesses[ref].may_stream)
            return ref;
    return IR_NONE;
}

static IrRef first_pointer(const SimdWidener *widener, IrRef store)
{
    return ir_operand(widener->source, widener->facts->accesses[store].first, 0);
}

static int64_t record_bytes(const SimdWidener *widener, IrRef store)
{
    return widener->facts->shapes[first_pointer(widener, store)].stride;
}

static IrRef is_large(SimdWidener *widener, IrRef store)
{
    IrFunction *function = widener->builder.function;
    IrRef least = ir_constant(function, IR_I64, STREAMED_BYTES / record_bytes(widener, store));
    return ir_binary(&widener->builder, IR_SLE, least,
                     ir_blockless(function, IR_ARGUMENT, IR_I64, BODY_LAUNCH_COUNT));
}

static IrRef bytes_to_alignment(SimdWidener *widener, IrRef pointer)
{
    IrBuilder *builder = &widener->builder;
    IrRef address = ir_unary(builder, IR_ADDRESS, IR_I64, pointer);
    IrRef negated = ir_binary(builder, IR_SUB, ir_constant_like(builder, address, 0), address);
    return ir_with_constant(builder, IR_AND, negated, widener->machine->vector_bytes - 1);
}

IrRef simd_streams(SimdWidener *widener, IrRef store, IrRef pointer)
{
    IrBuilder *builder = &widener->builder;
    if (!widener->facts->accesses[store].may_stream || !widener->unmasked ||
        widener->mask != widener->first_mask ||
        widener->lanes * record_bytes(widener, store) < widener->machine->vector_bytes)
        return ir_constant(builder->function, IR_BOOL, false);
    return ir_binary(builder, IR_AND, is_large(widener, store),
                     ir_with_constant(builder, IR_EQ, bytes_to_alignment(widener, pointer), 0));
}

/* The last lane before the output is aligned; unsigned, and huge if there is no need or no way. */
static IrRef last_unaligned(SimdWidener *widener, IrRef store)
{
    IrBuilder *builder = &widener->builder;
    IrRef pointer = widener->on_entry[first_pointer(widener, store)];
    IrRef gap = bytes_to_alignment(widener, simd_record_pointer(widener, store, pointer));
    IrRef size = ir_constant_like(builder, gap, record_bytes(widener, store));
    IrRef aligns =
        ir_binary(builder, IR_AND, is_large(widener, store),
                  ir_with_constant(builder, IR_EQ, ir_binary(builder, IR_UREM, gap, size), 0));
    IrRef minus_one = ir_constant_like(builder, gap, -1);
    IrRef last = ir_binary(builder, IR_ADD, ir_binary(builder, IR_UDIV, gap, size), minus_one);
    return ir_select(builder, aligns, last, minus_one);
}

static bool *find_needed(const SimdWidener *widener, IrRef stream)
{
    IrSlice slice = ir_slice(widener->source, NULL, widener->facts->arena);
    if (stream)
        ir_slice_add(&slice, first_pointer(widener, stream));
    IR_ALL_VALUES (widener->source, ref)
        if (simd_cuts_rows(widener->facts, ref))
            ir_slice_add(&slice, ref);
    return slice.has;
}

/* `room` is how many lanes may run; for the unmasked body, only whether all may. */
static IrRef narrow_room(SimdWidener *widener, IrRef room, IrRef last_lane)
{
    IrBuilder *builder = &widener->builder;
    IrRef most = ir_constant_like(builder, last_lane, widener->lanes - 1);
    if (widener->unmasked)
        return ir_binary(builder, IR_AND, room, ir_binary(builder, IR_ULE, most, last_lane));
    IrRef last = ir_resize(builder, ir_binary(builder, IR_UMIN, last_lane, most), IR_I32, false);
    return ir_binary(builder, IR_UMIN, room, ir_with_constant(builder, IR_ADD, last, 1));
}

typedef struct Limits {
    IrRef room;
    IrRef accepts; /* of the masked tail: no row is too short */
} Limits;

static void compute_on_entry(SimdWidener *widener, IrRef ref, Limits *limits)
{
    const SimdFacts *facts = widener->facts;
    IrBuilder *builder = &widener->builder;
    const IrValue *value = ir_value(widener->source, ref);
    IrRef bases[3] = {0};
    for (uint32_t position = 0; position < value->operand_count; position++) {
        IrRef operand = ir_operand(widener->source, ref, position);
        bases[position] =
            widener->on_entry[operand] ? widener->on_entry[operand] : simd_base(widener, operand);
    }
    if (simd_cuts_rows(facts, ref))
        limits->room =
            narrow_room(widener, limits->room, simd_rest_of_row(builder, facts, ref, bases));
    if (facts->shortest_row && simd_cuts_unknown_rows(facts, ref))
        limits->accepts =
            ir_binary(builder, IR_AND, limits->accepts,
                      simd_rows_reach(builder, facts, ref, bases, facts->shortest_row));
    widener->on_entry[ref] = simd_compute_base(widener, ref, bases);
}

static Limits find_limits(SimdWidener *widener)
{
    const SimdGraph *graph = widener->facts->graph;
    IrBuilder *builder = &widener->builder;
    IrRef available = ir_blockless(builder->function, IR_ARGUMENT, IR_I32, BODY_AVAILABLE);
    Limits limits = {ir_binary(builder, widener->unmasked ? IR_ULE : IR_UMIN,
                               ir_constant_like(builder, available, widener->lanes), available),
                     ir_constant(builder->function, IR_BOOL, true)};

    IrRef stream = find_stream(widener);
    const bool *needed = find_needed(widener, stream);
    IR_EACH_IN_ORDER (widener->source, *graph, ref)
        if (needed[ref])
            compute_on_entry(widener, ref, &limits);
    if (stream)
        limits.room = narrow_room(widener, limits.room, last_unaligned(widener, stream));
    return limits;
}

static void bail_out_unless(IrBuilder *builder, IrRef condition)
{
    IrBlockRef run = simd_begin_rare_case(builder, condition);
    ir_emit(builder, IR_RETURN, IR_VOID, 0, 1,
            (IrRef[]){ir_constant(builder->function, IR_I32, BODY_BAILED_OUT)});
    builder->block = run;
}

IrRef simd_build_prologue(SimdWidener *widener)
{
    IrBuilder *builder = &widener->builder;
    IrFunction *function = builder->function;
    widener->on_entry = ARENA_NEW(widener->facts->arena, IrRef, widener->source->values.count);
    Limits limits = find_limits(widener);
    if (widener->unmasked) {
        bail_out_unless(builder, limits.room);
        widener->mask = widener->first_mask = ir_constant(function, IR_BOOL, true);
        return ir_constant(function, IR_I32, widener->lanes);
    }
    if (widener->facts->shortest_row)
        bail_out_unless(builder, limits.accepts);
    widener->mask = widener->first_mask =
        ir_binary(builder, IR_SLT, ir_blockless(function, IR_LANE, IR_I32, 0), limits.room);
    return limits.room;
}
