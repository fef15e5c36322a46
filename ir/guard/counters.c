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

/* What a counter has gained since its start, when its loop's clock shows `time`. */
static GuardRef gained(const GuardFacts *facts, IrRef counter, IrRef clock_ref, GuardRef time)
{
    GuardNodes *nodes = facts->nodes;
    const GuardValue *clock = &facts->values[clock_ref];
    int64_t tick = ir_value(facts->function, clock->step)->immediate;
    GuardRef run = guard_apply(nodes, IR_SUB, IR_I64, time, clock->entering);
    GuardRef turns = guard_apply(nodes, IR_SDIV, IR_I64, run, guard_number(nodes, tick));
    turns = guard_combine(nodes, GUARD_MEET, turns, guard_range(nodes, 0, INT64_MAX));
    GuardRef total = guard_apply(nodes, IR_MUL, IR_I64, turns, facts->values[counter].gain);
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
    IrRef counter;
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

/* `ref` less the counter, if it is made from the counter by adding. */
static bool find_gain(Turn *turn, IrRef ref, GuardRef *gain)
{
    const GuardFacts *facts = turn->facts;
    const IrValue *value = ir_value(facts->function, ref);
    *gain = GUARD_FALSE;
    if (ref == turn->counter || turn->fuel-- <= 0)
        return ref == turn->counter;
    if (value->op == IR_SELECT || (value->op == IR_PHI && !facts->values[ref].carry))
        return find_any_gain(turn, ref, value->op == IR_SELECT, gain);
    GuardRef more = GUARD_EMPTY;
    IrRef clock = guard_clock_of(facts, ref);
    if (clock && find_gain(turn, facts->values[ref].start, gain)) {
        more = gained(facts, ref, clock, facts->values[clock].defined);
    } else if (value->op == IR_OFFSET &&
               find_gain(turn, ir_operand(facts->function, ref, 0), gain)) {
        more = guard_number(facts->nodes, value->immediate);
    } else if (value->op == IR_ADD || value->op == IR_SUB || value->op == IR_ELEMENT) {
        bool by_left = find_gain(turn, ir_operand(facts->function, ref, 0), gain);
        if (!by_left &&
            (value->op != IR_ADD || !find_gain(turn, ir_operand(facts->function, ref, 1), gain)))
            return false;
        more = facts->values[ir_operand(facts->function, ref, by_left)].defined;
        if (value->op != IR_ADD)
            more = guard_element(facts->nodes, GUARD_FALSE, more,
                                 value->op == IR_SUB ? -1 : value->immediate);
    } else {
        return false;
    }
    *gain = guard_apply(facts->nodes, IR_ADD, IR_I64, *gain, more);
    return true;
}

GuardRef guard_gain_of_turn(const GuardFacts *facts, IrRef counter, IrRef next)
{
    GuardRef gain = GUARD_EMPTY;
    return find_gain(&(Turn){facts, counter, GAIN_FUEL}, next, &gain)
               ? gain
               : guard_unknown(facts->nodes, IR_I64);
}
