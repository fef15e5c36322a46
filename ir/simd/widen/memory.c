/* Widens loads, stores and checks, which inactive lanes must not perform. */
#include "ir/simd/widen/widen.h"

static IrRef truth(SimdWidener *widener, bool holds)
{
    return ir_constant(widener->builder.function, IR_BOOL, holds);
}

IrRef simd_record_pointer(SimdWidener *widener, IrRef access, IrRef first_pointer)
{
    const SimdAccess *accesses = widener->facts->accesses;
    int64_t size_bytes = ir_access_bytes(widener->source, access);
    return ir_offset(&widener->builder, first_pointer,
                     -size_bytes * accesses[accesses[access].first].group.field);
}

static IrRef store_group(SimdWidener *widener, IrRef last, IrRef pointer, IrRef mask)
{
    const SimdAccess *accesses = widener->facts->accesses;
    IrInterleave group = {accesses[last].group.stride, accesses[last].group.fields};
    IrRef operands[IR_STORE_LANES_FIELDS + IR_RECORD_FIELD_LIMIT] = {
        pointer, mask, simd_streams(widener, last, pointer)};
    for (IrRef member = accesses[last].first; member; member = accesses[member].next) {
        unsigned before = group.fields & ((1U << accesses[member].group.field) - 1);
        operands[IR_STORE_LANES_FIELDS + __builtin_popcount(before)] =
            simd_operand_lanes(widener, member, 1);
    }
    return ir_emit(&widener->builder, IR_STORE_LANES, IR_VOID, ir_pack_interleave(group),
                   IR_STORE_LANES_FIELDS + __builtin_popcount(group.fields), operands);
}

IrRef simd_load_cells(SimdWidener *widener, IrRef pointer, IrType type)
{
    return ir_emit(&widener->builder, IR_LOAD_LANES, type, ir_pack_interleave((IrInterleave){1, 1}),
                   2, (IrRef[]){pointer, truth(widener, true)});
}

void simd_store_cells(SimdWidener *widener, IrRef pointer, IrRef lanes)
{
    ir_emit(&widener->builder, IR_STORE_LANES, IR_VOID, ir_pack_interleave((IrInterleave){1, 1}), 4,
            (IrRef[]){pointer, truth(widener, true), truth(widener, false), lanes});
}

/* Without a mask, which would keep the value out of registers and stall the next load. */
static IrRef access_private_cells(SimdWidener *widener, IrRef ref, IrRef pointer)
{
    IrRef before = simd_load_cells(widener, pointer, ir_accessed_type(widener->source, ref));
    if (ir_value(widener->source, ref)->op == IR_LOAD)
        return before;
    IrRef stored = simd_operand_lanes(widener, ref, 1);
    simd_store_cells(widener, pointer, ir_select(&widener->builder, widener->mask, stored, before));
    return IR_NONE;
}

static IrRef access_contiguously(SimdWidener *widener, IrRef ref, IrRef mask)
{
    const IrValue *value = ir_value(widener->source, ref);
    const SimdAccess *access = &widener->facts->accesses[ref];
    IrRef pointer = simd_base(widener, ir_operand(widener->source, access->first, 0));
    if (access->pattern == SIMD_UNIFORM_ADDRESS) {
        IrRef stored = value->op == IR_STORE ? simd_operand_lanes(widener, ref, 1) : IR_NONE;
        return ir_emit(&widener->builder, value->op, value->type, value->immediate,
                       value->operand_count, (IrRef[]){pointer, stored});
    }
    if (access->is_private)
        return access_private_cells(widener, ref, pointer);
    pointer = simd_record_pointer(widener, ref, pointer);
    if (value->op == IR_STORE)
        return store_group(widener, ref, pointer, mask);
    return ir_emit(&widener->builder, IR_LOAD_LANES, value->type, ir_pack_interleave(access->group),
                   2, (IrRef[]){pointer, mask});
}

static IrRef access_each(SimdWidener *widener, IrRef ref)
{
    const IrValue *value = ir_value(widener->source, ref);
    const SimdAccess *accesses = widener->facts->accesses;
    if (value->op == IR_LOAD)
        return ir_emit(&widener->builder, IR_GATHER, value->type, 0, 2,
                       (IrRef[]){simd_operand_lanes(widener, ref, 0), widener->mask});
    for (IrRef member = accesses[ref].first; member; member = accesses[member].next) {
        IrRef operands[] = {simd_operand_lanes(widener, member, 0),
                            simd_operand_lanes(widener, member, 1), widener->mask};
        ir_emit(&widener->builder, IR_SCATTER, IR_VOID, 0, 3, operands);
    }
    return IR_NONE;
}

IrBlockRef simd_begin_rare_case(IrBuilder *builder, IrRef test)
{
    IrBlockRef usual = ir_add_block(builder->function), rare = ir_add_block(builder->function);
    ir_branch(builder, ir_unary(builder, IR_EXPECT, IR_BOOL, test), usual, rare);
    builder->block = rare;
    return usual;
}

/* As vectors, under `mask`, if the test passes; else lane by lane. */
static IrRef access_either_way(SimdWidener *widener, IrRef ref, IrRef test, IrRef mask)
{
    IrBuilder *builder = &widener->builder;
    IrType type = ir_type_of(widener->source, ref);
    IrBlockRef join = ir_add_block(builder->function);
    IrRef result = type == IR_VOID ? IR_NONE : ir_phi(builder->function, join, type);
    IrBlockRef usual = simd_begin_rare_case(builder, test);
    for (int is_contiguous = 0; is_contiguous < 2; is_contiguous++) {
        IrRef loaded =
            is_contiguous ? access_contiguously(widener, ref, mask) : access_each(widener, ref);
        ir_jump(builder, join);
        if (result)
            ir_feed_phi(builder->function, result, loaded);
        builder->block = is_contiguous ? join : usual;
    }
    return result;
}

IrRef simd_widen_access(SimdWidener *widener, IrRef ref)
{
    IrBuilder *builder = &widener->builder;
    const SimdAccess *access = &widener->facts->accesses[ref];
    if (access->pattern == SIMD_SCATTERED)
        return access_each(widener, ref);
    if (access->pattern == SIMD_TILED_FIELD)
        return simd_widen_field(widener, ref);
    if (access->pattern == SIMD_UNIT_STRIDE)
        return simd_widen_unit_stride(widener, ref);
    if (access->next && ir_value(widener->source, ref)->op == IR_STORE)
        return IR_NONE;

    IrRef test = simd_test(widener, ir_operand(widener->source, ref, 0)), mask = widener->mask;
    if (access->pattern == SIMD_INTERLEAVED && !access->is_private &&
        !simd_can_mask(widener->machine, ir_accessed_type(widener->source, ref))) {
        IrRef some_are_off = ir_unary(builder, IR_ANY, IR_BOOL, ir_not(builder, mask));
        test = ir_binary(builder, IR_AND, test, ir_not(builder, some_are_off));
        mask = truth(widener, true);
    }
    if (test == truth(widener, true))
        return access_contiguously(widener, ref, mask);
    return access_either_way(widener, ref, test, mask);
}

void simd_widen_check(SimdWidener *widener, IrRef ref)
{
    IrBuilder *builder = &widener->builder;
    IrRef condition = ir_operand(widener->source, ref, 0);
    IrBlockRef passed = IR_NONE;
    if (simd_operand_shape(widener->facts, ref, 0).kind == SIMD_SPECULATIVE)
        passed =
            simd_begin_rare_case(builder, ir_binary(builder, IR_AND, simd_test(widener, condition),
                                                    simd_base(widener, condition)));

    IrRef operands[2 + IR_DETAIL_LIMIT] = {simd_lanes(widener, condition),
                                           simd_operand_lanes(widener, ref, 1),
                                           simd_operand_lanes(widener, ref, 2), widener->mask};
    uint32_t count = ir_value(widener->source, ref)->operand_count;
    for (uint32_t k = 3; k < count; k++)
        operands[k + 1] = simd_operand_lanes(widener, ref, k);
    ir_emit(builder, IR_CHECK_LANES, IR_VOID, ir_value(widener->source, ref)->immediate, count + 1,
            operands);
    if (passed) {
        ir_jump(builder, passed);
        builder->block = passed;
    }
}

/* Clears one piece of a slot in each active lane. */
static void clear_piece(SimdWidener *widener, IrRef slot, IrRef offset, int64_t slot_bytes)
{
    static const IrType types[] = {
        [0] = IR_I64, [1] = IR_I8, [2] = IR_I16, [4] = IR_I32, [8] = IR_I64};
    IrBuilder *builder = &widener->builder;
    IrRef zero = ir_constant(builder->function, types[widener->facts->interleave_bytes], 0);
    if (widener->facts->interleave_bytes) {
        IrRef operands[] = {ir_element(builder, slot, offset, widener->lanes), widener->mask,
                            truth(widener, false), zero};
        ir_emit(builder, IR_STORE_LANES, IR_VOID, ir_pack_interleave((IrInterleave){1, 1}), 4,
                operands);
        return;
    }
    IrRef pointers = ir_element(builder, ir_element(builder, slot, offset, 1),
                                ir_blockless(builder->function, IR_LANE, IR_I32, 0), slot_bytes);
    ir_emit(builder, IR_SCATTER, IR_VOID, 0, 3, (IrRef[]){pointers, zero, widener->mask});
}

void simd_widen_clear(SimdWidener *widener, IrRef ref)
{
    IrBuilder *builder = &widener->builder;
    IrRef source_slot = ir_operand(widener->source, ref, 0);
    IrRef slot = simd_base(widener, source_slot);
    if (widener->mask == widener->first_mask) {
        ir_emit(builder, IR_CLEAR, IR_VOID, 0, 1, &slot);
        return;
    }
    int64_t slot_bytes = (int64_t)ir_slot_bytes(ir_value(widener->source, source_slot));
    int64_t piece_bytes = widener->facts->interleave_bytes;
    IrCountedLoop loop =
        ir_begin_loop(builder, simd_i64(builder, 0), IR_NE, simd_i64(builder, slot_bytes));
    clear_piece(widener, slot, loop.index, slot_bytes);
    ir_end_loop(builder, loop, simd_i64(builder, piece_bytes ? piece_bytes : sizeof(int64_t)));
}
