/* Finds the accesses whose offset moves by a constant from one parallel iteration to the next, and
 * which of them an iteration may skip. The offset's other terms need not be proved uniform here:
 * unless each is one number at launch, its interval is wider than the slope makes it. */
#include "ir/guard/walk.h"

typedef struct Linear {
    GuardRef node;
    int64_t slope;
} Linear;

/* The form is the offset if both lie within 2^bits, as the offset does if the buffer's size does.
 */
static Linear linear(const GuardFacts *facts, IrRef pointer, GuardRef size)
{
    GuardNodes *nodes = facts->nodes;
    const IrNest *nest = &facts->nest;
    IrAddress address = ir_address(nest, pointer);
    IrFormDivision parts = ir_form_divide(nest->arena, address.offset, nest->iteration);
    int64_t slope = 0;
    if (!ir_form_is_constant(parts.quotient, &slope) || !slope || slope < -INT32_MAX ||
        slope > INT32_MAX)
        return (Linear){0};
    GuardRef rest = guard_apply(nodes, IR_ADD, IR_I64, guard_form(facts, parts.rest, IR_I64),
                                guard_symbol(facts, address.base));
    GuardRef node = guard_element(nodes, rest, guard_symbol(facts, nest->iteration), slope);
    GuardRef room = guard_range(
        nodes, 0, address.offset.bits < 63 ? ((int64_t)1 << address.offset.bits) - 1 : INT64_MAX);
    node = guard_combine(nodes, GUARD_GATE, guard_combine(nodes, GUARD_WITHIN, node, room),
                         guard_combine(nodes, GUARD_WITHIN, size, room));
    return (Linear){node, slope};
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
    Linear offset = linear(strides->facts, pointer, guard->sizes[parameter]);
    if (offset.slope == 0)
        return 0;
    GuardStride stride = {offset.node, parameter, ir_access_bytes(function, access),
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
    GuardRef first = GUARD_EMPTY;
    GuardRef joined = GUARD_EMPTY;
    bool all_alike = true;
    IR_EACH_PREDECESSOR (facts->function, block, from) {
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
        if (ir_terminator_op(function, block) == IR_RETURN)
            at_end = guard_combine(
                nodes, GUARD_JOIN_BITS, at_end,
                guard_combine(nodes, GUARD_GATE, skipped[block], facts->blocks[block].reached));
    }
    build->guard->skipped = build->guard->strides.count ? at_end : GUARD_EMPTY;
}
