/* A loop's phi is its start plus the increments so far. The primary induction variable tells how
 * many iterations there have been, which bounds the phis that nothing tests. An increment may vary,
 * as in `if (c) p++`, where the analysis sees no induction variable. */
#include "ir/guard/facts.h"

enum { INCREMENT_FUEL = 32 };

/* The operand of `next` that is twice `phi`, as in `bits << 1 | bit`; or none. */
static IrRef double_in(const IrNest *nest, IrRef phi, IrRef next)
{
    IrOp op = ir_value(nest->function, next)->op;
    for (uint32_t i = 0; i < 2 && (op == IR_ADD || op == IR_OR); i++) {
        IrRef term = ir_operand(nest->function, next, i);
        IrForm rest = ir_form_add(nest->arena, ir_form_of(nest, term), -2, ir_form_of(nest, phi));
        if (!rest.count && rest.bits >= ir_width(ir_type_of(nest->function, phi)))
            return term;
    }
    return IR_NONE;
}

/* A step must be made of blockless values, since others may not have their nodes yet. */
static bool is_blockless(const IrFunction *function, IrForm form)
{
    IR_EACH_TERM (form, term)
        IR_EACH_FACTOR (term, factor)
            if (ir_value(function, ir_symbol_value(*factor))->block)
                return false;
    return true;
}

void guard_start_recurrence(GuardFacts *facts, IrRef phi)
{
    const IrFunction *function = facts->function;
    GuardValue *known = &facts->values[phi];
    IrBlockRef header = ir_value(function, phi)->block, entry = facts->blocks[header].sole_entry;
    if (!entry)
        return;
    known->start = ir_incoming(function, phi, entry);
    IrType type = ir_type_of(function, phi);
    IrForm step = ir_induction_step(&facts->nest, phi);
    known->is_induction = step.bits >= ir_width(type) && is_blockless(function, step);
    known->increment =
        known->is_induction ? guard_form(facts, step, IR_I64) : guard_carry(facts->nodes, IR_I64);
    if (!known->is_induction || !ir_form_is_constant(step, &known->step) ||
        !guard_is_small(known->step))
        known->step = 0;
    const IrBlockList *predecessors = &ir_block(function, header)->predecessors;
    for (uint32_t i = 0; i < predecessors->count && !known->is_induction; i++)
        if (predecessors->items[i] != entry)
            known->doubled = double_in(&facts->nest, phi, ir_operand(function, phi, i));
}

/* Not empty if the variable may wrap, or its values be too far apart for 64 bits. */
static GuardRef may_mislead(GuardNodes *nodes, GuardRef primary, IrType type, int64_t step)
{
    IrInterval room = interval_full(type == IR_I64 ? 62 : guard_bits(type));
    GuardRef below = guard_range(nodes, INT64_MIN, room.low - (step < 0 ? step : 0) - 1);
    GuardRef above = guard_range(nodes, room.high - (step > 0 ? step : 0) + 1, INT64_MAX);
    below = guard_combine(nodes, GUARD_MEET, primary, below);
    return guard_combine(nodes, GUARD_JOIN, below,
                         guard_combine(nodes, GUARD_MEET, primary, above));
}

/* Doubled in each of t iterations, the start and the increments each count 2^t - 1 times more. */
static GuardRef total_increment(GuardNodes *nodes, const GuardValue *known, GuardRef count)
{
    if (!known->doubled)
        return guard_apply(nodes, IR_MUL, IR_I64, count, known->increment);
    GuardRef power = guard_apply(nodes, IR_SHL, IR_I64, GUARD_TRUE, count);
    return guard_apply(nodes, IR_MUL, IR_I64, guard_apply(nodes, IR_SUB, IR_I64, power, GUARD_TRUE),
                       guard_apply(nodes, IR_ADD, IR_I64, known->entering, known->increment));
}

/* What a phi has added since its start, when the primary induction variable is `position`. */
static GuardRef added_so_far(const GuardFacts *facts, IrRef phi, IrRef primary_ref,
                             GuardRef position)
{
    GuardNodes *nodes = facts->nodes;
    const GuardValue *primary = &facts->values[primary_ref];
    int64_t step = primary->step;
    GuardRef run = guard_apply(nodes, IR_SUB, IR_I64, position, primary->entering);
    GuardRef count = guard_apply(nodes, IR_SDIV, IR_I64, run, guard_number(nodes, step));
    count = guard_combine(nodes, GUARD_MEET, count, guard_range(nodes, 0, INT64_MAX));
    GuardRef total = total_increment(nodes, &facts->values[phi], count);
    /* The increment is empty if no iteration is ever completed. */
    total = guard_combine(nodes, GUARD_JOIN, total, guard_may_be(nodes, count, false));
    GuardRef doubt =
        may_mislead(nodes, primary->defined, ir_type_of(facts->function, primary_ref), step);
    return guard_combine(nodes, GUARD_JOIN, total,
                         guard_combine(nodes, GUARD_GATE, guard_unknown(nodes, IR_I64), doubt));
}

IrRef guard_primary_of(const GuardFacts *facts, IrRef phi)
{
    return facts->values[phi].start ? facts->blocks[ir_value(facts->function, phi)->block].primary
                                    : IR_NONE;
}

void guard_narrow_by_count(GuardFacts *facts, IrRef phi)
{
    const GuardValue *own = &facts->values[phi];
    IrRef primary = guard_primary_of(facts, phi);
    GuardRef total = added_so_far(facts, phi, primary, facts->values[primary].now.node);
    GuardRef counted =
        guard_apply(facts->nodes, IR_ADD, ir_type_of(facts->function, phi), own->entering, total);
    guard_narrow(facts, phi, guard_combine(facts->nodes, GUARD_MEET, own->now.node, counted));
}

typedef struct Search {
    const GuardFacts *facts;
    IrRef base; /* the phi, or its double */
    bool doubles;
    int fuel;
} Search;

static bool find_increment(Search *search, IrRef ref, GuardRef *increment);

/* The increment of a phi or a select is the hull of its alternatives' increments. */
static bool find_any_increment(Search *search, IrRef ref, GuardRef *increment)
{
    const IrFunction *function = search->facts->function;
    *increment = GUARD_EMPTY;
    IR_EACH_ALTERNATIVE (function, ref, i) {
        GuardRef one = GUARD_EMPTY;
        if (!find_increment(search, ir_operand(function, ref, i), &one))
            return false;
        *increment = guard_combine(search->facts->nodes, GUARD_JOIN, *increment, one);
    }
    return true;
}

/* Finds the increment of one operand of `ref`, and what `ref` adds to that. An OR adds at most the
 * bits of its other operand. */
static bool find_addend(Search *search, IrRef ref, GuardRef *increment, GuardRef *addend)
{
    const GuardFacts *facts = search->facts;
    const IrValue *value = ir_value(facts->function, ref);
    bool commutes = value->op == IR_ADD || (value->op == IR_OR && search->doubles);
    if (!commutes && value->op != IR_SUB && value->op != IR_ELEMENT)
        return false;
    bool by_left = find_increment(search, ir_operand(facts->function, ref, 0), increment);
    if (!by_left &&
        (!commutes || !find_increment(search, ir_operand(facts->function, ref, 1), increment)))
        return false;
    *addend = facts->values[ir_operand(facts->function, ref, by_left)].defined;
    if (value->op == IR_OR)
        *addend = guard_apply(facts->nodes, IR_AND, value->type, *addend,
                              guard_unknown(facts->nodes, value->type));
    else if (value->op != IR_ADD)
        *addend = guard_element(facts->nodes, GUARD_FALSE, *addend,
                                value->op == IR_SUB ? -1 : value->immediate);
    return true;
}

/* `ref` less the base, if it is made from the base by adding. */
static bool find_increment(Search *search, IrRef ref, GuardRef *increment)
{
    const GuardFacts *facts = search->facts;
    const IrValue *value = ir_value(facts->function, ref);
    *increment = GUARD_FALSE;
    if (ref == search->base || search->fuel-- <= 0)
        return ref == search->base;
    if (value->op == IR_SELECT || (value->op == IR_PHI && !facts->values[ref].carry))
        return find_any_increment(search, ref, increment);
    GuardRef more = GUARD_EMPTY;
    IrRef primary = guard_primary_of(facts, ref);
    if (primary && find_increment(search, facts->values[ref].start, increment)) {
        more = added_so_far(facts, ref, primary, facts->values[primary].defined);
    } else if (value->op == IR_OFFSET &&
               find_increment(search, ir_operand(facts->function, ref, 0), increment)) {
        more = guard_number(facts->nodes, value->immediate);
    } else if (!find_addend(search, ref, increment, &more)) {
        return false;
    }
    *increment = guard_apply(facts->nodes, IR_ADD, IR_I64, *increment, more);
    return true;
}

bool guard_find_increment(const GuardFacts *facts, IrRef phi, IrRef next, GuardRef *increment)
{
    IrRef doubled = facts->values[phi].doubled;
    return find_increment(
        &(Search){facts, doubled ? doubled : phi, doubled != IR_NONE, INCREMENT_FUEL}, next,
        increment);
}
