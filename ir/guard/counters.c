/* A loop's phi is what it started as plus what each turn has added. Where a counter with a constant
 * step, the clock, tells how many turns there have been, that bounds phis that nothing tests. */
#include "ir/build.h"
#include "ir/guard/facts.h"

enum { GAIN_FUEL = 32 };

/* What `next` adds to `phi`, or none. */
static IrRef step_of(const IrFunction *function, IrRef phi, IrRef next)
{
    for (uint32_t i = 0; i < 2 && ir_value(function, next)->op == IR_ADD; i++)
        if (ir_operand(function, next, i) == phi)
            return ir_operand(function, next, 1 - i);
    return IR_NONE;
}

/* The operand of `next` that is twice `phi`, as in `bits << 1 | bit`; or none. */
static IrRef double_in(const IrFunction *function, IrRef phi, IrRef next)
{
    IrOp op = ir_value(function, next)->op;
    for (uint32_t i = 0; i < 2 && (op == IR_ADD || op == IR_OR); i++) {
        IrRef term = ir_operand(function, next, i);
        IrOp scaling = ir_value(function, term)->op;
        int64_t constant = 0;
        if ((scaling == IR_SHL || scaling == IR_MUL) && ir_operand(function, term, 0) == phi &&
            ir_is_constant(function, ir_operand(function, term, 1), &constant) &&
            constant == (scaling == IR_SHL ? 1 : 2))
            return term;
    }
    return IR_NONE;
}

void guard_start_counter(GuardFacts *facts, IrRef phi)
{
    const IrFunction *function = facts->function;
    GuardValue *counter = &facts->values[phi];
    IrBlockRef header = ir_value(function, phi)->block;
    const IrBlockList *predecessors = &ir_block(function, header)->predecessors;
    IrRef step = IR_NONE;
    bool is_steady = true;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef operand = ir_operand(function, phi, i);
        if (predecessors->items[i] == facts->blocks[header].sole_entry) {
            counter->start = operand;
            continue;
        }
        IrRef own = step_of(function, phi, operand);
        is_steady &= own && (!step || own == step);
        step = own;
        counter->doubled = double_in(function, phi, operand);
    }
    if (!counter->start)
        return;
    if (is_steady && !ir_value(function, step)->block) {
        counter->step = step;
        counter->gain = facts->values[step].now.node;
    } else {
        counter->gain = guard_carry(facts->nodes, IR_I64);
    }
}

/* Not empty if the clock may wrap, or its values be too far apart for 64 bits. */
static GuardRef may_mislead(GuardNodes *nodes, GuardRef clock, IrType type, int64_t tick)
{
    IrInterval room = interval_full(type == IR_I64 ? 62 : guard_bits(type));
    GuardRef below = guard_range(nodes, INT64_MIN, room.low - (tick < 0 ? tick : 0) - 1);
    GuardRef above = guard_range(nodes, room.high - (tick > 0 ? tick : 0) + 1, INT64_MAX);
    below = guard_combine(nodes, GUARD_MEET, clock, below);
    return guard_combine(nodes, GUARD_JOIN, below, guard_combine(nodes, GUARD_MEET, clock, above));
}

/* Doubled in each of t turns, the start and the gains each count 2^t - 1 times more. */
static GuardRef total_gain(GuardNodes *nodes, const GuardValue *counter, GuardRef turns)
{
    if (!counter->doubled)
        return guard_apply(nodes, IR_MUL, IR_I64, turns, counter->gain);
    GuardRef power = guard_apply(nodes, IR_SHL, IR_I64, GUARD_TRUE, turns);
    return guard_apply(nodes, IR_MUL, IR_I64, guard_apply(nodes, IR_SUB, IR_I64, power, GUARD_TRUE),
                       guard_apply(nodes, IR_ADD, IR_I64, counter->entering, counter->gain));
}

/* What a counter has gained since its start, when its loop's clock shows `time`. */
static GuardRef gained(const GuardFacts *facts, IrRef counter, IrRef clock_ref, GuardRef time)
{
    GuardNodes *nodes = facts->nodes;
    const GuardValue *clock = &facts->values[clock_ref];
    int64_t tick = ir_value(facts->function, clock->step)->immediate;
    GuardRef run = guard_apply(nodes, IR_SUB, IR_I64, time, clock->entering);
    GuardRef turns = guard_apply(nodes, IR_SDIV, IR_I64, run, guard_number(nodes, tick));
    turns = guard_combine(nodes, GUARD_MEET, turns, guard_range(nodes, 0, INT64_MAX));
    GuardRef total = total_gain(nodes, &facts->values[counter], turns);
    /* The gain is empty if no turn is ever completed. */
    total = guard_combine(nodes, GUARD_JOIN, total, guard_may_be(nodes, turns, false));
    GuardRef doubt =
        may_mislead(nodes, clock->defined, ir_type_of(facts->function, clock_ref), tick);
    return guard_combine(nodes, GUARD_JOIN, total,
                         guard_combine(nodes, GUARD_GATE, guard_unknown(nodes, IR_I64), doubt));
}

IrRef guard_clock_of(const GuardFacts *facts, IrRef counter)
{
    return facts->values[counter].start
               ? facts->blocks[ir_value(facts->function, counter)->block].clock
               : IR_NONE;
}

void guard_count_by_clock(GuardFacts *facts, IrRef counter)
{
    const GuardValue *own = &facts->values[counter];
    IrRef clock = guard_clock_of(facts, counter);
    GuardRef total = gained(facts, counter, clock, facts->values[clock].now.node);
    GuardRef counted = guard_apply(facts->nodes, IR_ADD, ir_type_of(facts->function, counter),
                                   own->entering, total);
    guard_narrow(facts, counter, guard_combine(facts->nodes, GUARD_MEET, own->now.node, counted));
}

typedef struct Turn {
    const GuardFacts *facts;
    IrRef base; /* the counter, or its double */
    bool doubles;
    int fuel;
} Turn;

static bool find_gain(Turn *turn, IrRef ref, GuardRef *gain);

/* Of whichever operand, from `first` on, is chosen. */
static bool find_any_gain(Turn *turn, IrRef ref, uint32_t first, GuardRef *gain)
{
    const IrFunction *function = turn->facts->function;
    *gain = GUARD_EMPTY;
    for (uint32_t i = first; i < ir_value(function, ref)->operand_count; i++) {
        GuardRef one = GUARD_EMPTY;
        if (!find_gain(turn, ir_operand(function, ref, i), &one))
            return false;
        *gain = guard_combine(turn->facts->nodes, GUARD_JOIN, *gain, one);
    }
    return true;
}

/* What `ref` adds to the operand whose gain is found. Setting bits adds some of them. */
static bool find_addend(Turn *turn, IrRef ref, GuardRef *gain, GuardRef *addend)
{
    const GuardFacts *facts = turn->facts;
    const IrValue *value = ir_value(facts->function, ref);
    bool commutes = value->op == IR_ADD || (value->op == IR_OR && turn->doubles);
    if (!commutes && value->op != IR_SUB && value->op != IR_ELEMENT)
        return false;
    bool by_left = find_gain(turn, ir_operand(facts->function, ref, 0), gain);
    if (!by_left && (!commutes || !find_gain(turn, ir_operand(facts->function, ref, 1), gain)))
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
static bool find_gain(Turn *turn, IrRef ref, GuardRef *gain)
{
    const GuardFacts *facts = turn->facts;
    const IrValue *value = ir_value(facts->function, ref);
    *gain = GUARD_FALSE;
    if (ref == turn->base || turn->fuel-- <= 0)
        return ref == turn->base;
    if (value->op == IR_SELECT || (value->op == IR_PHI && !facts->values[ref].carry))
        return find_any_gain(turn, ref, value->op == IR_SELECT, gain);
    GuardRef more = GUARD_EMPTY;
    IrRef clock = guard_clock_of(facts, ref);
    if (clock && find_gain(turn, facts->values[ref].start, gain)) {
        more = gained(facts, ref, clock, facts->values[clock].defined);
    } else if (value->op == IR_OFFSET &&
               find_gain(turn, ir_operand(facts->function, ref, 0), gain)) {
        more = guard_number(facts->nodes, value->immediate);
    } else if (!find_addend(turn, ref, gain, &more)) {
        return false;
    }
    *gain = guard_apply(facts->nodes, IR_ADD, IR_I64, *gain, more);
    return true;
}

bool guard_find_gain(const GuardFacts *facts, IrRef counter, IrRef next, GuardRef *gain)
{
    IrRef doubled = facts->values[counter].doubled;
    return find_gain(&(Turn){facts, doubled ? doubled : counter, doubled != IR_NONE, GAIN_FUEL},
                     next, gain);
}
