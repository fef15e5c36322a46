/* How each value differs from lane to lane. It starts from the hope that every loop variable is
 * regular, and repeats until no shape gets worse. */
#include "ir/build.h"
#include "ir/simd/facts.h"

/* Up to this stride, all lanes together span a sliver of an i32, so they wrap at most once. */
enum { SMALL_STRIDE = 64 };

/* A constant divisor below this gives rows too short to fill a vector. */
enum { SHORTEST_ROW_BITS = 5, SHORTEST_ROW = 1 << SHORTEST_ROW_BITS };

static const SimdShape varying = {SIMD_VARYING};

int64_t simd_slot_bytes(int64_t size_bytes)
{
    return (size_bytes + 15) / 16 * 16;
}

SimdShape simd_shape_at(const SimdFacts *facts, IrRef ref, IrBlockRef block)
{
    IrBlockRef home = ir_value(facts->graph->function, ref)->block;
    return home && simd_loop_left(facts, home, block) ? varying : facts->shapes[ref];
}

SimdShape simd_operand_shape(const SimdFacts *facts, IrRef ref, uint32_t position)
{
    const IrFunction *function = facts->graph->function;
    const IrValue *value = ir_value(function, ref);
    IrBlockRef block = value->op == IR_PHI
                           ? ir_block(function, value->block)->predecessors.items[position]
                           : value->block;
    return simd_shape_at(facts, ir_operand(function, ref, position), block);
}

static bool constant_operand(const IrFunction *function, IrRef ref, uint32_t position,
                             int64_t *bits)
{
    return ir_is_constant(function, ir_operand(function, ref, position), bits);
}

static bool is_small(const IrFunction *function, IrRef ref, uint32_t position, int64_t stride)
{
    IrType type = ir_type_of(function, ir_operand(function, ref, position));
    return (type == IR_I32 || type == IR_I64) && stride >= -SMALL_STRIDE && stride <= SMALL_STRIDE;
}

static SimdShape strided(SimdKind kind, IrType type, uint64_t stride)
{
    unsigned unused_bits = 64 - 8 * ir_type_info[type].size_bytes;
    return (SimdShape){kind, (int64_t)(stride << unused_bits) >> unused_bits};
}

static bool gives_long_rows(IrOp op, int64_t constant)
{
    if (op == IR_AND)
        return constant >= SHORTEST_ROW - 1 && (constant & ((uint64_t)constant + 1)) == 0;
    return constant >= (simd_is_division(op) ? SHORTEST_ROW : SHORTEST_ROW_BITS);
}

static bool has_early_operands(const SimdFacts *facts, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    for (uint32_t position = 0; position < ir_value(function, ref)->operand_count; position++)
        if (!facts->early[ir_operand(function, ref, position)])
            return false;
    return true;
}

bool simd_cuts_rows(const SimdFacts *facts, IrRef ref)
{
    return facts->early[ref] && simd_is_row_operation(ir_value(facts->graph->function, ref)->op) &&
           simd_operand_shape(facts, ref, 0).stride != 0;
}

/* Within a row, the quotient of consecutive numbers is uniform and the remainder consecutive. */
static SimdShape row_shape(const SimdFacts *facts, IrRef ref, SimdKind kind,
                           const SimdShape *operands)
{
    const IrFunction *function = facts->graph->function;
    IrOp op = ir_value(function, ref)->op;
    int64_t constant;
    bool is_constant = constant_operand(function, ref, 1, &constant);
    if (operands[0].stride != 1 || operands[1].stride != 0 || !is_small(function, ref, 0, 1) ||
        (is_constant && !gives_long_rows(op, constant)))
        return varying;

    bool cuts =
        facts->by_rows && has_early_operands(facts, ref) && (is_constant || simd_is_division(op));
    return (SimdShape){cuts ? kind : SIMD_LIKELY, op == IR_SREM || op == IR_UREM || op == IR_AND};
}

static SimdShape product_shape(const IrFunction *function, IrRef ref, SimdKind kind,
                               const SimdShape *operands)
{
    const IrValue *value = ir_value(function, ref);
    int64_t factor;
    if (!constant_operand(function, ref, 1, &factor))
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
    uint64_t step = operands[1].stride;
    if (step && (value->type == IR_PRIVATE || !is_small(function, ref, 1, operands[1].stride)))
        return varying;
    return strided(kind, value->type, operands[0].stride + step * value->immediate);
}

static SimdShape extension_shape(const IrFunction *function, IrRef ref, SimdShape operand)
{
    bool of_iteration = ir_value(function, ir_operand(function, ref, 0))->op == IR_ITERATION;
    if (of_iteration && ir_value(function, ref)->op == IR_SEXT)
        return operand;
    return is_small(function, ref, 0, operand.stride) ? (SimdShape){SIMD_LIKELY, operand.stride}
                                                      : varying;
}

/* Of a strided operand and a uniform one, which most steps are wholly to one side of. */
static SimdShape threshold_shape(const IrFunction *function, IrRef ref, const SimdShape *operands)
{
    int64_t stride = operands[0].stride ? operands[0].stride : operands[1].stride;
    if ((operands[0].stride && operands[1].stride) || !is_small(function, ref, 0, stride))
        return varying;
    return (SimdShape){SIMD_LIKELY, ir_type_of(function, ref) == IR_BOOL ? 0 : stride};
}

static SimdShape select_shape(SimdKind kind, const SimdShape *operands)
{
    int64_t if_true = operands[1].stride, if_false = operands[2].stride;
    if (if_true == if_false)
        return (SimdShape){kind, if_true};
    return if_true && if_false ? varying : (SimdShape){SIMD_LIKELY, if_true + if_false};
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
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_EQ:
    case IR_NE:
    case IR_SLT:
    case IR_SLE:
    case IR_ULT:
    case IR_ULE:
        return threshold_shape(function, ref, operands);
    default:
        return simd_is_row_operation(value->op) ? row_shape(facts, ref, kind, operands) : varying;
    }
}

static SimdShape pure_shape(const SimdFacts *facts, IrRef ref)
{
    const IrValue *value = ir_value(facts->graph->function, ref);
    SimdShape operands[3] = {0};
    SimdKind kind = SIMD_EXACT;
    bool has_stride = false;
    for (uint32_t position = 0; position < value->operand_count; position++) {
        operands[position] = simd_operand_shape(facts, ref, position);
        kind = operands[position].kind > kind ? operands[position].kind : kind;
        has_stride |= operands[position].stride != 0;
    }
    if (kind == SIMD_VARYING || (kind == SIMD_LIKELY && ir_is_float(value->type)))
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
        if (operand.kind != SIMD_EXACT ||
            (shape.kind != SIMD_UNKNOWN &&
             (shape.kind != SIMD_EXACT || shape.stride != operand.stride)))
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
        return (SimdShape){SIMD_EXACT,
                           facts->granule ? facts->granule : simd_slot_bytes(value->immediate)};
    case IR_LOAD:
        return simd_is_uniform(simd_operand_shape(facts, ref, 0)) ? (SimdShape){SIMD_EXACT}
                                                                  : varying;
    default:
        return ir_op_info[value->op].flags & IR_PURE ? pure_shape(facts, ref) : varying;
    }
}

static bool update_shapes(SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    bool progress = false;
    for (uint32_t position = 0; position < graph->count; position++)
        IR_EACH_VALUE (graph->function, graph->order[position], ref) {
            IrOp op = ir_value(graph->function, ref)->op;
            SimdShape shape = find_shape(facts, ref), *known = &facts->shapes[ref];
            progress |= shape.kind != known->kind || shape.stride != known->stride;
            *known = shape;
            facts->early[ref] = shape.kind == SIMD_EXACT && op != IR_PHI &&
                                (ir_op_info[op].flags & IR_PURE) && has_early_operands(facts, ref);
        }
    return progress;
}

/* The size of every private load and store, if they agree and all offsets are multiples of it. */
static uint32_t find_granule(const IrFunction *function)
{
    uint32_t granule = 0;
    uint64_t offsets = 0;
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        if (!value->block || !value->operand_count ||
            ir_type_of(function, ir_operand(function, ref, 0)) != IR_PRIVATE)
            continue;
        if (value->op == IR_OFFSET || value->op == IR_ELEMENT)
            offsets |= value->immediate;
        if (value->op != IR_LOAD && value->op != IR_STORE)
            continue;
        uint32_t size_bytes = ir_type_info[simd_accessed_type(function, ref)].size_bytes;
        if (granule && granule != size_bytes)
            return 0;
        granule = size_bytes;
    }
    return granule && offsets % granule == 0 ? granule : 0;
}

SimdFacts simd_analyse(const SimdGraph *graph, bool by_rows, Arena *arena)
{
    const IrFunction *function = graph->function;
    SimdFacts facts = {
        .graph = graph,
        .arena = arena,
        .by_rows = by_rows,
        .granule = find_granule(function),
        .shapes = ARENA_NEW(arena, SimdShape, function->values.count),
        .early = ARENA_NEW(arena, bool, function->values.count),
        .joins = ARENA_NEW(arena, bool, function->blocks.count),
        .own_mask = ARENA_NEW(arena, bool, function->blocks.count),
        .divergent = ARENA_NEW(arena, bool, graph->loops.count),
    };
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        IrOp op = ir_value(function, ref)->op;
        facts.early[ref] = ir_op_info[op].flags & IR_FLOATS;
        if (facts.early[ref])
            facts.shapes[ref] = (SimdShape){SIMD_EXACT, op == IR_ITERATION || op == IR_LANE};
    }
    do {
        while (update_shapes(&facts)) {
        }
    } while (simd_trace_divergence(&facts));
    return facts;
}
