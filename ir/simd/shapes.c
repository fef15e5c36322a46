/* Shape analysis: how each value differs from lane to lane. It is an optimistic data-flow analysis
 * over the lattice affine, speculatively affine, varying, and alternates with divergence.c until no
 * shape gets worse. */
#include "ir/analysis/slice.h"
#include "ir/simd/grid_rows.h"

/* Up to this stride, the lanes of an i32 wrap at most once. */
enum { SMALL_STRIDE = 64 };

static const SimdShape varying = {SIMD_VARYING};

SimdShape simd_operand_shape(const SimdFacts *facts, IrRef ref, uint32_t position)
{
    const IrFunction *function = facts->graph->function;
    IrBlockRef block = ir_use_block(function, ref, position);
    IrRef operand = ir_operand(function, ref, position);
    IrBlockRef home = ir_value(function, operand)->block;
    return home && simd_divergent_loop_left(facts, home, block) ? varying : facts->shapes[operand];
}

static bool is_small(const IrFunction *function, IrRef ref, uint32_t position, int64_t stride)
{
    IrType type = ir_operand_type(function, ref, position);
    return (type == IR_I32 || type == IR_I64) && stride >= -SMALL_STRIDE && stride <= SMALL_STRIDE;
}

static SimdShape strided(SimdKind kind, IrType type, uint64_t stride)
{
    return (SimdShape){kind, ir_signed_bits(stride, ir_width(type))};
}

bool simd_has_operands_on_entry(const SimdFacts *facts, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    IR_EACH_OPERAND (function, ref, operand)
        if (!facts->on_entry[operand])
            return false;
    return true;
}

static SimdShape product_shape(const IrFunction *function, IrRef ref, SimdKind kind,
                               const SimdShape *operands)
{
    const IrValue *value = ir_value(function, ref);
    int64_t factor;
    if (!ir_is_constant(function, ir_operand(function, ref, 1), &factor))
        return varying;
    uint64_t stride = operands[0].stride;
    return strided(kind, value->type,
                   value->op == IR_MUL ? stride * factor : stride << (factor & 63));
}

/* An i32 index that wrapped between two lanes would be near -2^31 in one of them, and no active
 * lane has such an index. So unlike SEXT, this needs no test. */
static SimdShape element_shape(const IrFunction *function, IrRef ref, SimdKind kind,
                               const SimdShape *operands)
{
    const IrValue *value = ir_value(function, ref);
    uint64_t index_stride = operands[1].stride;
    if (index_stride &&
        (value->type == IR_PRIVATE || !is_small(function, ref, 1, operands[1].stride)))
        return varying;
    return strided(kind, value->type, operands[0].stride + index_stride * value->immediate);
}

static SimdShape extension_shape(const IrFunction *function, IrRef ref, SimdShape operand)
{
    bool of_iteration = ir_value(function, ir_operand(function, ref, 0))->op == IR_ITERATION;
    if (of_iteration && ir_value(function, ref)->op == IR_SEXT)
        return operand;
    return is_small(function, ref, 0, operand.stride)
               ? (SimdShape){SIMD_SPECULATIVE, operand.stride}
               : varying;
}

/* The shape of an operation on a strided operand and a uniform one, where all lanes are usually on
 * the same side of the uniform one. */
static SimdShape threshold_shape(const IrFunction *function, IrRef ref, const SimdShape *operands)
{
    int64_t stride = operands[0].stride ? operands[0].stride : operands[1].stride;
    if ((operands[0].stride && operands[1].stride) || !is_small(function, ref, 0, stride))
        return varying;
    return (SimdShape){SIMD_SPECULATIVE, ir_type_of(function, ref) == IR_BOOL ? 0 : stride};
}

static SimdShape select_shape(SimdKind kind, const SimdShape *operands)
{
    int64_t if_true = operands[1].stride, if_false = operands[2].stride;
    if (if_true == if_false)
        return (SimdShape){kind, if_true};
    return if_true && if_false ? varying : (SimdShape){SIMD_SPECULATIVE, if_true + if_false};
}

/* No operand is varying, and some have a stride. */
static SimdShape strided_shape(const SimdFacts *facts, IrRef ref, SimdKind kind,
                               const SimdShape *operands)
{
    const IrFunction *function = facts->graph->function;
    const IrValue *value = ir_value(function, ref);
    uint64_t left = operands[0].stride, right = operands[1].stride;
    switch (value->op) {
    case IR_ADD:
    case IR_OFFSET:
    case IR_TRUNCATE:
        return strided(kind, value->type, left + right);
    case IR_SUB:
        return strided(kind, value->type, left - right);
    case IR_MUL:
    case IR_SHL:
        return product_shape(function, ref, kind, operands);
    case IR_ELEMENT:
        return element_shape(function, ref, kind, operands);
    case IR_SEXT:
    case IR_ZEXT:
        return extension_shape(function, ref, operands[0]);
    case IR_SELECT:
        return select_shape(kind, operands);
    default:
        if (ir_op_has(value->op, IR_MIN_MAX | IR_COMPARISON))
            return threshold_shape(function, ref, operands);
        return simd_is_row_operation(value->op) ? simd_row_shape(facts, ref, kind) : varying;
    }
}

static SimdShape pure_shape(const SimdFacts *facts, IrRef ref)
{
    const IrValue *value = ir_value(facts->graph->function, ref);
    SimdShape operands[3] = {0};
    SimdKind kind = SIMD_AFFINE;
    bool has_stride = false;
    for (uint32_t position = 0; position < value->operand_count; position++) {
        operands[position] = simd_operand_shape(facts, ref, position);
        kind = operands[position].kind > kind ? operands[position].kind : kind;
        has_stride |= operands[position].stride != 0;
    }
    if (kind == SIMD_VARYING || (kind == SIMD_SPECULATIVE && ir_is_float(value->type)))
        return varying;
    return has_stride ? strided_shape(facts, ref, kind, operands) : (SimdShape){kind};
}

static SimdShape phi_shape(const SimdFacts *facts, IrRef ref)
{
    const IrValue *value = ir_value(facts->graph->function, ref);
    if (facts->joins[value->block])
        return varying;
    SimdShape shape = facts->shapes[ref];
    for (uint32_t position = 0; position < value->operand_count; position++) {
        SimdShape operand = simd_operand_shape(facts, ref, position);
        if (operand.kind == SIMD_UNKNOWN)
            continue;
        if (operand.kind != SIMD_AFFINE ||
            (shape.kind != SIMD_UNKNOWN &&
             (shape.kind != SIMD_AFFINE || shape.stride != operand.stride)))
            return varying;
        shape = operand;
    }
    return shape;
}

static SimdShape find_shape(const SimdFacts *facts, IrRef ref)
{
    const IrValue *value = ir_value(facts->graph->function, ref);
    switch (value->op) {
    case IR_PHI:
        return phi_shape(facts, ref);
    case IR_SLOT:
        return (SimdShape){SIMD_AFFINE, facts->interleave_bytes ? facts->interleave_bytes
                                                                : (int64_t)ir_slot_bytes(value)};
    case IR_LOAD:
        return simd_is_uniform(simd_operand_shape(facts, ref, 0)) ? (SimdShape){SIMD_AFFINE}
                                                                  : varying;
    default:
        return ir_op_has(value->op, IR_PURE) ? pure_shape(facts, ref) : varying;
    }
}

static bool update_shapes(SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    bool progress = false;
    IR_EACH_IN_ORDER (graph->function, *graph, ref) {
        IrOp op = ir_value(graph->function, ref)->op;
        SimdShape shape = find_shape(facts, ref), *known = &facts->shapes[ref];
        progress |= shape.kind != known->kind || shape.stride != known->stride;
        *known = shape;
        facts->on_entry[ref] = shape.kind == SIMD_AFFINE && op != IR_PHI &&
                               ir_op_has(op, IR_PURE) && simd_has_operands_on_entry(facts, ref);
    }
    return progress;
}

/* The size of every private load and store, if they agree and all offsets are multiples of it. */
static uint32_t find_interleave_bytes(const IrFunction *function)
{
    uint32_t interleave_bytes = 0;
    uint64_t offsets = 0;
    IR_ALL_VALUES (function, ref) {
        const IrValue *value = ir_value(function, ref);
        if (!value->operand_count || ir_operand_type(function, ref, 0) != IR_PRIVATE)
            continue;
        if (ir_op_has(value->op, IR_ADDRESS_STEP))
            offsets |= value->immediate;
        if (value->op != IR_LOAD && value->op != IR_STORE)
            continue;
        uint32_t size_bytes = ir_access_bytes(function, ref);
        if (interleave_bytes && interleave_bytes != size_bytes)
            return 0;
        interleave_bytes = size_bytes;
    }
    return interleave_bytes && offsets % interleave_bytes == 0 ? interleave_bytes : 0;
}

static bool is_pure(const IrFunction *function, IrRef ref)
{
    return ir_has(function, ref, IR_PURE);
}

static bool *find_addressing(const IrFunction *function, Arena *arena)
{
    IrSlice slice = ir_slice(function, is_pure, arena);
    IR_ALL_VALUES (function, ref)
        if (ir_is_pointer(ir_type_of(function, ref)))
            ir_slice_add(&slice, ref);
    return slice.has;
}

SimdFacts simd_analyse(const SimdGraph *graph, SimdRows rows, Arena *arena)
{
    const IrFunction *function = graph->function;
    SimdFacts facts = {
        .graph = graph,
        .arena = arena,
        .rows = rows,
        .addressing = find_addressing(function, arena),
        .interleave_bytes = find_interleave_bytes(function),
        .shapes = ARENA_NEW(arena, SimdShape, function->values.count),
        .on_entry = ARENA_NEW(arena, bool, function->values.count),
        .joins = ARENA_NEW(arena, bool, function->blocks.count),
        .own_mask = ARENA_NEW(arena, bool, function->blocks.count),
        .divergent = ARENA_NEW(arena, bool, graph->nest.loops.count),
    };
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        IrOp op = ir_value(function, ref)->op;
        facts.on_entry[ref] = ir_op_has(op, IR_BLOCKLESS);
        if (facts.on_entry[ref])
            facts.shapes[ref] = (SimdShape){SIMD_AFFINE, op == IR_ITERATION || op == IR_LANE};
    }
    do {
        while (update_shapes(&facts)) {
        }
    } while (simd_trace_divergence(&facts));
    return facts;
}
