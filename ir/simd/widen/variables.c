/* Gives each value its variables, and finds their last uses, so that widening makes no phi for a
 * dead one. */
#include "ir/simd/widen/widen.h"

static uint32_t add_variable(SimdWidener *widener, IrType type, uint32_t position)
{
    LIST_PUSH(widener->facts->arena, widener->variables, (SimdVariable){type, position});
    return widener->variables.count - 1;
}

static void use_variable(SimdWidener *widener, uint32_t variable, IrBlockRef block)
{
    uint32_t position = widener->facts->graph->position[block];
    uint32_t *last_use = &widener->variables.items[variable].last_use;
    *last_use = position > *last_use ? position : *last_use;
}

static void define(SimdWidener *widener, IrRef ref, uint32_t position)
{
    IrType type = ir_type_of(widener->source, ref);
    if (type == IR_VOID)
        return;
    widener->variable_of[ref] = add_variable(widener, type, position);
    if (widener->facts->shapes[ref].kind == SIMD_SPECULATIVE) {
        add_variable(widener, IR_BOOL, position);
        add_variable(widener, type, position);
    }
}

static void use(SimdWidener *widener, IrRef ref, IrBlockRef block)
{
    const IrValue *value = ir_value(widener->source, ref);
    if (!value->block)
        return;
    uint32_t loop = simd_divergent_loop_left(widener->facts, value->block, block);
    if (!loop) {
        uint32_t parts = widener->facts->shapes[ref].kind == SIMD_SPECULATIVE ? SIMD_PART_COUNT : 1;
        for (uint32_t part = 0; part < parts; part++)
            use_variable(widener, widener->variable_of[ref] + part, block);
        return;
    }
    if (!widener->kept_loop[ref])
        widener->kept_variable[ref] = add_variable(widener, value->type, 0);
    if (!widener->kept_loop[ref] || loop < widener->kept_loop[ref])
        widener->kept_loop[ref] = loop;
    use_variable(widener, widener->kept_variable[ref], block);
}

static void use_operands(SimdWidener *widener, IrRef ref)
{
    for (uint32_t position = 0; position < ir_value(widener->source, ref)->operand_count;
         position++)
        use(widener, ir_operand(widener->source, ref, position),
            ir_use_block(widener->source, ref, position));
}

/* A unit-stride store asks how many iterations are left. */
static void use_loop_test(SimdWidener *widener, IrBlockRef block)
{
    const SimdGraph *graph = widener->facts->graph;
    IrComparison test = ir_loop_test(&graph->nest, simd_loop_of(graph, block));
    use(widener, test.left, block);
    use(widener, test.right, block);
}

void simd_assign_variables(SimdWidener *widener)
{
    const SimdGraph *graph = widener->facts->graph;
    const IrFunction *source = widener->source;
    Arena *arena = widener->facts->arena;
    widener->variable_of = ARENA_NEW(arena, uint32_t, source->values.count);
    widener->kept_variable = ARENA_NEW(arena, uint32_t, source->values.count);
    widener->kept_loop = ARENA_NEW(arena, uint32_t, source->values.count);
    widener->tiles = ARENA_NEW(arena, SimdTile, source->values.count);
    widener->mask_variable = ARENA_NEW(arena, uint32_t, source->blocks.count);

    for (uint32_t position = 0; position < graph->count; position++) {
        widener->mask_variable[graph->order[position]] = add_variable(widener, IR_BOOL, position);
        IR_EACH_VALUE (source, graph->order[position], ref) {
            define(widener, ref, position);
        }
    }
    for (uint32_t position = 0; position < graph->count; position++) {
        IrBlockRef block = graph->order[position];
        if (position)
            use_variable(widener, widener->mask_variable[simd_mask_source(widener->facts, block)],
                         block);
        IR_EACH_VALUE (source, block, ref) {
            use_operands(widener, ref);
            if (ir_value(source, ref)->op == IR_STORE &&
                widener->facts->accesses[ref].pattern == SIMD_UNIT_STRIDE)
                use_loop_test(widener, block);
        }
    }
    widener->state = ARENA_NEW(arena, IrRef, widener->variables.count);
}

IrRef simd_read(SimdWidener *widener, const IrRef *state, uint32_t variable)
{
    if (state[variable])
        return state[variable];
    return ir_constant(widener->builder.function, widener->variables.items[variable].type, 0);
}

void simd_blend(SimdWidener *widener, uint32_t variable, IrRef mask, IrRef lanes)
{
    IrRef before = widener->state[variable];
    widener->state[variable] = before ? ir_select(&widener->builder, mask, lanes, before) : lanes;
}

IrRef simd_base(SimdWidener *widener, IrRef ref)
{
    const IrValue *value = ir_value(widener->source, ref);
    if (value->block)
        return simd_read(widener, widener->state, widener->variable_of[ref]);
    if (value->op == IR_LANE)
        return ir_constant(widener->builder.function, IR_I32, 0);
    return ir_blockless(widener->builder.function, value->op, value->type, value->immediate);
}

IrRef simd_test(SimdWidener *widener, IrRef ref)
{
    if (widener->facts->shapes[ref].kind == SIMD_AFFINE)
        return ir_constant(widener->builder.function, IR_BOOL, true);
    return simd_read(widener, widener->state, widener->variable_of[ref] + SIMD_PART_TEST);
}

static IrRef spread(SimdWidener *widener, IrRef base, int64_t stride)
{
    IrBuilder *builder = &widener->builder;
    IrType type = ir_type_of(builder->function, base);
    IrRef lane = ir_blockless(builder->function, IR_LANE, IR_I32, 0);
    if (!stride)
        return base;
    if (ir_is_pointer(type))
        return ir_element(builder, base, lane, stride);
    IrRef distances = ir_binary(builder, IR_MUL, ir_resize(builder, lane, type, false),
                                ir_constant_like(builder, base, stride));
    return ir_binary(builder, IR_ADD, base, distances);
}

IrRef simd_lanes(SimdWidener *widener, IrRef ref)
{
    IrBlockRef home = ir_value(widener->source, ref)->block;
    if (home && simd_divergent_loop_left(widener->facts, home, widener->block))
        return simd_read(widener, widener->state, widener->kept_variable[ref]);

    SimdShape shape = widener->facts->shapes[ref];
    if (shape.kind == SIMD_AFFINE)
        return spread(widener, simd_base(widener, ref), shape.stride);
    uint32_t part = shape.kind == SIMD_SPECULATIVE ? SIMD_PART_LANES : 0;
    return simd_read(widener, widener->state, widener->variable_of[ref] + part);
}

IrRef simd_operand_lanes(SimdWidener *widener, IrRef ref, uint32_t position)
{
    return simd_lanes(widener, ir_operand(widener->source, ref, position));
}
