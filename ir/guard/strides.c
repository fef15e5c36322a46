/* Finds the accesses whose offset is a linear function of the iteration, and which of them an
 * iteration may skip. The offset is computed on intervals over all the iterations and is dropped
 * at any step that might wrap. Its other terms need not be proved uniform here: unless each is one
 * number at launch, the result is wider than the slope makes it. */
#include "ir/analysis/slots.h"
#include "ir/build.h"
#include "ir/guard/walk.h"

enum { LINEAR_DEPTH = 8 };

typedef struct Linear {
    GuardRef node;
    int64_t slope;
} Linear;

static Linear linear(const GuardFacts *facts, IrRef ref, unsigned depth);

/* What the value multiplies each operand by; false if it is not linear in them. */
static bool find_factors(const IrFunction *function, IrRef ref, int64_t factors[2])
{
    const IrValue *value = ir_value(function, ref);
    factors[0] = 1;
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
        factors[1] = value->op == IR_ADD ? 1 : -1;
        return true;
    case IR_ELEMENT:
        factors[1] = value->immediate;
        return true;
    case IR_MUL:
        return ir_is_constant(function, ir_operand(function, ref, 1), &factors[0]);
    case IR_SHL:
        if (!ir_is_constant(function, ir_operand(function, ref, 1), &factors[0]) ||
            (uint64_t)factors[0] > 30)
            return false;
        factors[0] = (int64_t)1 << factors[0];
        return true;
    default:
        return value->op == IR_OFFSET || value->op == IR_SEXT || value->op == IR_ZEXT ||
               value->op == IR_TRUNCATE;
    }
}

static GuardRef combine(const GuardFacts *facts, const IrValue *value, GuardRef a, GuardRef b)
{
    GuardNodes *nodes = facts->nodes;
    IrInterval full = interval_full(guard_bits(value->type));
    switch (value->op) {
    case IR_SEXT:
        return a;
    case IR_ZEXT:
        return guard_combine(nodes, GUARD_WITHIN, a, guard_range(nodes, 0, INT64_MAX));
    case IR_TRUNCATE:
        break;
    case IR_OFFSET:
        a = guard_apply(nodes, IR_ADD, IR_I64, a, guard_number(nodes, value->immediate));
        break;
    case IR_ELEMENT:
        a = guard_element(nodes, a, b, value->immediate);
        break;
    default:
        a = guard_apply(nodes, value->op, value->type, a, b);
    }
    /* A step that may wrap gives the full range. */
    return guard_combine(nodes, GUARD_WITHIN, a, guard_range(nodes, full.low + 1, full.high));
}

static Linear linear(const GuardFacts *facts, IrRef ref, unsigned depth)
{
    const IrValue *value = ir_value(facts->function, ref);
    Linear leaf = {facts->values[ref].defined, value->op == IR_ITERATION};
    int64_t factors[2] = {0, 0};
    if (depth == 0 || !find_factors(facts->function, ref, factors))
        return leaf;
    Linear terms[2] = {{GUARD_EMPTY, 0}, {GUARD_EMPTY, 0}};
    IrWide slope = 0;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        terms[i] = linear(facts, ir_operand(facts->function, ref, i), depth - 1);
        slope += (IrWide)terms[i].slope * factors[i];
    }
    if (slope == 0 || slope < -INT32_MAX || slope > INT32_MAX)
        return leaf;
    return (Linear){combine(facts, value, terms[0].node, terms[1].node), (int64_t)slope};
}

typedef struct Strides {
    GuardBuild *build;
    const GuardFacts *facts;
    int64_t slopes[GUARD_STRIDE_LIMIT];
} Strides;

/* The bit of a load's or a store's stride, or 0. Loads leave room for the stores, which matter
 * more. */
static int64_t stride_bit(Strides *strides, IrRef access)
{
    IrGuard *guard = strides->build->guard;
    const IrProvenance *provenance = &strides->build->provenance;
    const IrFunction *function = strides->facts->function;
    IrRef pointer = ir_operand(function, access, 0);
    bool stores = ir_value(function, access)->op == IR_STORE;
    uint32_t parameter = ir_sole_source(provenance, function, pointer);
    if (parameter == IR_NO_ROOT || !guard->sizes[parameter] ||
        ir_is_read_only(provenance, function, pointer))
        return 0;
    Linear offset = linear(strides->facts, pointer, LINEAR_DEPTH);
    if (offset.slope == 0)
        return 0;
    GuardStride stride = {offset.node, parameter,
                          ir_type_info[ir_accessed_type(function, access)].size_bytes,
                          (uint32_t)(offset.slope < 0 ? -offset.slope : offset.slope), stores};
    uint32_t i = 0;
    for (; i < guard->strides.count; i++) {
        GuardStride other = guard->strides.items[i];
        if (other.node == stride.node && other.parameter == parameter && other.stores == stores &&
            other.size_bytes == stride.size_bytes && strides->slopes[i] == offset.slope)
            return (int64_t)1 << i;
    }
    if (i >= (stores ? GUARD_STRIDE_LIMIT : GUARD_STRIDE_LIMIT / 4))
        return 0;
    strides->slopes[i] = offset.slope;
    LIST_PUSH(&guard->arena, guard->strides, stride);
    return (int64_t)1 << i;
}

/* Edges that close a loop add nothing, since a path only touches more as it goes on. */
static GuardRef skipped_on_entry(const GuardFacts *facts, const GuardRef *skipped, IrBlockRef block)
{
    const IrCfg *cfg = &facts->nest.cfg;
    const IrBlockList *predecessors = &ir_block(facts->function, block)->predecessors;
    GuardRef first = GUARD_EMPTY;
    GuardRef joined = GUARD_EMPTY;
    bool all_alike = true;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrBlockRef from = predecessors->items[i];
        if (cfg->position[from] == IR_UNREACHED || ir_dominates(cfg, block, from))
            continue;
        if (cfg->position[from] > cfg->position[block])
            return skipped[cfg->dominator[block]];
        first = first ? first : skipped[from];
        all_alike &= skipped[from] == first;
        GuardRef taken =
            facts->blocks[from].edges[ir_block(facts->function, from)->successors[0] != block];
        joined = guard_combine(facts->nodes, GUARD_JOIN_BITS, joined,
                               guard_combine(facts->nodes, GUARD_GATE, skipped[from], taken));
    }
    return all_alike ? first : joined;
}

void guard_find_strides(GuardBuild *build, const GuardFacts *facts)
{
    GuardNodes *nodes = &build->nodes;
    const IrFunction *function = facts->function;
    Strides strides = {build, facts};
    GuardRef *skipped = ARENA_NEW(nodes->arena, GuardRef, function->blocks.count);
    GuardRef at_end = GUARD_EMPTY;
    for (uint32_t i = 0; i < facts->nest.cfg.count; i++) {
        IrBlockRef block = facts->nest.cfg.order[i];
        int64_t made = 0;
        IR_EACH_VALUE (function, block, ref)
            if (ir_accessed_type(function, ref) != IR_VOID)
                made |= stride_bit(&strides, ref);
        GuardRef bits =
            i ? skipped_on_entry(facts, skipped, block) : guard_number(nodes, INT64_MAX);
        skipped[block] =
            made ? guard_apply(nodes, IR_AND, IR_I64, bits, guard_number(nodes, ~made)) : bits;
        if (ir_value(function, ir_block(function, block)->last)->op == IR_RETURN)
            at_end = guard_combine(
                nodes, GUARD_JOIN_BITS, at_end,
                guard_combine(nodes, GUARD_GATE, skipped[block], facts->blocks[block].reached));
    }
    build->guard->skipped = build->guard->strides.count ? at_end : GUARD_EMPTY;
}
