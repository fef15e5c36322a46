/* Turns two accesses, their conditions and their loops' bounds into linear constraints over the
 * integers.
 *
 * Every unknown that is not one number gets three variables: its value at each access, and their
 * difference, with which bounds propagation sees that equal terms cancel. Addresses are compared
 * modulo 2^bits, so wrapping needs no proof. A condition is used only if both its sides fit their
 * type; leaving one out can only add solutions, which are then not trusted. */
#include "ir/analysis/dependence/constraints.h"

#include <string.h>

enum { SPLIT_LIMIT = 4 };

/* A variable this wide stands for any number: it has every residue, and is in no form that fits. */
#define UNBOUNDED ((IrInterval){-((int64_t)1 << 60), (int64_t)1 << 60})
#define FITTING_BITS 60

typedef struct Linear {
    int64_t constant, coefficients[AXIS_LIMIT + 1];
} Linear;

static IrInterval known_range(const Test *test, uint32_t position)
{
    const IrUnknown *unknown = &test->references->unknowns.items[position];
    if (unknown->kind == IR_UNKNOWN_COUNTER)
        return (IrInterval){0, UNBOUNDED.high};
    const IrInterval *known = test->facts->ranges;
    return known && known[position].low <= known[position].high
               ? known[position]
               : interval_full(ir_width(unknown->type));
}

static uint32_t add_axis(Test *test, Axis axis, IrInterval range)
{
    if (test->axis_count == AXIS_LIMIT)
        return NO_AXIS;
    if (range.low < UNBOUNDED.low || range.high > UNBOUNDED.high) {
        range = UNBOUNDED;
        axis.is_loose[FIRST] = axis.is_loose[SECOND] = true;
    }
    uint32_t added = test->axis_count++;
    int64_t span = axis.is_invariant ? 0 : range.high - range.low;
    test->axes[added] = axis;
    *range_of(test, added, FIRST) = *range_of(test, added, SECOND) = range;
    *range_of(test, added, DIFFERENCE) = (IrInterval){-span, span};
    IrEntry link[] = {{1, variable(added, FIRST)},
                      {1, variable(added, DIFFERENCE)},
                      {-1, variable(added, SECOND)}};
    ir_constrain(&test->system, link, VIEW_COUNT, (IrConstraint){0});
    return added;
}

static uint32_t axis_of(Test *test, const uint32_t *factors, uint32_t view);
static void define_by_cases(Test *test, uint32_t axis, uint32_t view);

static uint32_t axis_of_unknown(Test *test, uint32_t position, uint32_t view)
{
    return axis_of(test, (uint32_t[IR_FACTOR_LIMIT]){position}, view);
}

/* `whole = divisor * quotient + remainder`, which all the ways to divide agree on unless the whole
 * is negative. Returns the quotient. */
static uint32_t divide(Test *test, uint32_t whole, int64_t divisor)
{
    if (divisor <= 0 || divisor >> IR_COEFFICIENT_BITS || whole == NO_AXIS ||
        range_of(test, whole, FIRST)->low < 0)
        return NO_AXIS;
    uint32_t quotient = 0;
    while (quotient < test->axis_count &&
           (test->axes[quotient].whole != whole || test->axes[quotient].divisor != divisor))
        quotient++;
    if (quotient + 2 > AXIS_LIMIT)
        return NO_AXIS;
    if (quotient == test->axis_count) {
        IrInterval range = *range_of(test, whole, FIRST);
        bool is_invariant = test->axes[whole].is_invariant;
        add_axis(test, (Axis){.is_invariant = is_invariant, .whole = whole, .divisor = divisor},
                 (IrInterval){range.low / divisor, range.high / divisor});
        add_axis(test, (Axis){.is_invariant = is_invariant}, (IrInterval){0, divisor - 1});
        for (uint32_t view = 0; view < VIEW_COUNT; view++) {
            IrEntry sum[] = {{divisor, variable(quotient, view)},
                             {1, variable(quotient + 1, view)},
                             {-1, variable(whole, view)}};
            ir_constrain(&test->system, sum, sizeof sum / sizeof *sum, (IrConstraint){0});
        }
    }
    for (uint32_t at = quotient; at < quotient + 2; at++)
        memcpy(test->axes[at].is_loose, test->axes[whole].is_loose, sizeof test->axes[at].is_loose);
    return quotient;
}

static bool find_by(const Test *test, const IrUnknown *part, int64_t *by)
{
    IrInterval range =
        part->by ? known_range(test, part->by) : (IrInterval){part->constant_by, part->constant_by};
    *by = range.low;
    return range.low == range.high;
}

static uint32_t axis_of_part(Test *test, const IrUnknown *part, uint32_t view)
{
    int64_t by, divisor = find_by(test, part, &by) ? ir_divisor(part->op, by) : 0;
    uint32_t quotient =
        divisor ? divide(test, axis_of_unknown(test, part->whole, view), divisor) : NO_AXIS;
    return quotient == NO_AXIS ? NO_AXIS : quotient + ir_gives_remainder(part->op);
}

/* Makes the axis equal to the sum at one access, or their differences equal. */
static void equate(Test *test, uint32_t axis, Linear sum, uint32_t view)
{
    IrEntry entries[AXIS_LIMIT];
    sum.coefficients[axis] = -1;
    for (uint32_t at = 0; at < test->axis_count; at++)
        entries[at] = (IrEntry){sum.coefficients[at], variable(at, view)};
    IrWide gap = view == DIFFERENCE ? 0 : -(IrWide)sum.constant;
    ir_constrain(&test->system, entries, test->axis_count, (IrConstraint){.low = gap, .high = gap});
}

/* A mask of neighbouring bits leaves one remainder less another. */
static void define_by_mask(Test *test, uint32_t axis, const IrUnknown *masked, uint32_t view)
{
    int64_t mask;
    bool is_known = find_by(test, masked, &mask);
    int64_t low = (int64_t)(mask & -(uint64_t)mask);
    uint64_t high = (uint64_t)mask + (uint64_t)low;
    if (!is_known || !mask || high & (high - 1))
        return;
    uint32_t whole = axis_of_unknown(test, masked->whole, view);
    uint32_t lower = divide(test, whole, low),
             upper = high ? divide(test, whole, (int64_t)high) : 0;
    if (whole == NO_AXIS || lower == NO_AXIS || upper == NO_AXIS)
        return;
    Linear sum = {0};
    sum.coefficients[high ? upper + 1 : whole] = 1;
    sum.coefficients[lower + 1] = -1;
    equate(test, axis, sum, view);
    if (test->axes[axis].cases[!view])
        equate(test, axis, sum, DIFFERENCE);
    test->axes[axis].cases[view] = 1;
    test->axes[axis].is_loose[view] = test->axes[whole].is_loose[view];
}

static uint32_t find_axis(Test *test, const uint32_t *factors, uint32_t view)
{
    const IrUnknown *unknowns = test->references->unknowns.items;
    for (uint32_t at = 0; at < test->axis_count; at++)
        if (memcmp(test->axes[at].factors, factors, sizeof test->axes[at].factors) == 0)
            return at;
    uint32_t part = !factors[1] && unknowns[factors[0]].whole
                        ? axis_of_part(test, &unknowns[factors[0]], view)
                        : NO_AXIS;
    if (part != NO_AXIS)
        return part;
    bool is_loose = factors[1] || factors[0] != IR_ITERATION_UNKNOWN;
    Axis axis = {.is_invariant = true, .is_loose = {is_loose, is_loose}};
    for (uint32_t at = 0; at < IR_FACTOR_LIMIT; at++) {
        axis.factors[at] = factors[at];
        uint32_t level = unknowns[factors[at]].level;
        axis.is_invariant &= test->column
                                 ? level <= IR_PARALLEL_LOOP + 1
                                 : !ir_level_varies_in(test->references->loops, level, test->loop);
    }
    return add_axis(test, axis, factors[1] ? UNBOUNDED : known_range(test, factors[0]));
}

/* A derived unknown is defined only at an access that uses it, as the other may not compute it. */
static uint32_t axis_of(Test *test, const uint32_t *factors, uint32_t view)
{
    if (!factors[1] && factors[0] == test->column)
        return find_axis(test, (uint32_t[IR_FACTOR_LIMIT]){test->index}, view);
    uint32_t axis = find_axis(test, factors, view);
    if (axis == NO_AXIS || factors[1] || !test->axes[axis].factors[0] ||
        test->axes[axis].cases[view])
        return axis;
    const IrUnknown *unknown = &test->references->unknowns.items[factors[0]];
    if (unknown->cases.count)
        define_by_cases(test, axis, view);
    else if (unknown->op == IR_AND)
        define_by_mask(test, axis, unknown, view);
    return axis;
}

/* Modulo 2^bits. False if the form has fewer, or there is no room. */
static bool linearize(Test *test, IrForm form, uint32_t bits, uint32_t view, Linear *linear)
{
    *linear = (Linear){0};
    IR_EACH_TERM (form, term) {
        uint64_t coefficient = (uint64_t)term->coefficient;
        uint32_t factors[IR_FACTOR_LIMIT] = {0}, count = 0;
        IR_EACH_FACTOR (term, factor) {
            IrInterval range = known_range(test, *factor);
            if (range.low == range.high &&
                test->references->unknowns.items[*factor].kind == IR_UNKNOWN_DATA)
                coefficient *= (uint64_t)range.low;
            else
                factors[count++] = *factor;
        }
        int64_t *sum =
            count ? &linear->coefficients[axis_of(test, factors, view)] : &linear->constant;
        *sum = ir_signed_bits((uint64_t)*sum + coefficient, bits);
    }
    return bits && form.bits >= bits && !linear->coefficients[NO_AXIS];
}

/* One side of a condition, at one access. */
typedef struct Operand {
    Linear linear;
    IrInterval range;
    bool fits;     /* then `linear` is its value; otherwise `range` is all of its type */
    bool is_loose; /* like some axis in it */
} Operand;

static Operand operand_of(Test *test, IrForm form, IrType type, uint32_t view)
{
    uint32_t bits = ir_width(type);
    Operand operand = {.range = interval_full(bits)};
    if (!linearize(test, form, bits, view, &operand.linear))
        return operand;
    IrWide low = operand.linear.constant, high = low;
    for (uint32_t axis = 0; axis < test->axis_count; axis++) {
        int64_t coefficient = operand.linear.coefficients[axis];
        if (coefficient != ir_signed_bits((uint64_t)coefficient, IR_COEFFICIENT_BITS - 1))
            return operand;
        IrInterval range = *range_of(test, axis, view);
        low += (IrWide)coefficient * (coefficient > 0 ? range.low : range.high);
        high += (IrWide)coefficient * (coefficient > 0 ? range.high : range.low);
        operand.is_loose |= coefficient && test->axes[axis].is_loose[view];
    }
    IrInterval room = interval_full(bits < FITTING_BITS ? bits : FITTING_BITS);
    operand.fits = room.low <= low && high <= room.high;
    if (operand.fits)
        operand.range = (IrInterval){(int64_t)low, (int64_t)high};
    return operand;
}

static bool is_unsigned(IrOp op)
{
    return op == IR_ULT || op == IR_ULE;
}

static bool is_strict(IrOp op)
{
    return op == IR_SLT || op == IR_ULT;
}

/* Whether a loop's test is an order whose sides close in, and then by how much in each iteration.
 */
static bool find_steps(Test *test, const IrCondition *condition, uint32_t view, int64_t *rise,
                       int64_t *fall)
{
    Operand left = operand_of(test, condition->steps[0], condition->type, view);
    Operand right = operand_of(test, condition->steps[1], condition->type, view);
    *rise = left.range.low;
    *fall = right.range.high;
    return condition->op != IR_EQ && condition->op != IR_NE && *rise == left.range.high &&
           *fall == right.range.low && *rise >= 0 && *fall <= 0 && *rise != *fall &&
           !((*rise - *fall) >> (IR_COEFFICIENT_BITS - 1));
}

/* If its sides do so without wrapping, the test held in all iterations up to the last in which it
 * holds. Bounds the counter, and adds its steps to the sides. */
static bool count_iterations(Test *test, const IrCondition *condition, uint32_t view,
                             Operand *sides)
{
    int64_t rise, fall;
    uint32_t counter = axis_of_unknown(test, condition->counter, view);
    if (counter == NO_AXIS || !find_steps(test, condition, view, &rise, &fall))
        return false;
    IrInterval room = interval_full(ir_width(condition->type));
    IrWide lowest = (IrWide)sides[0].range.low + is_strict(condition->op);
    IrWide highest = (IrWide)sides[1].range.high - is_strict(condition->op);
    if (highest + rise > room.high || lowest + fall < (is_unsigned(condition->op) ? 0 : room.low))
        return false;
    IrWide last = highest < lowest ? 0 : (highest - sides[0].range.low) / (rise - fall);
    IrInterval *range = range_of(test, counter, view);
    if (last >= UNBOUNDED.high)
        return false;
    bool is_exact = condition->is_only_exit && sides[0].fits && sides[1].fits &&
                    !sides[0].is_loose && !sides[1].is_loose;
    /* A loop below a minimum has a test for each operand. */
    bool was_exact = range->high == UNBOUNDED.high || !test->axes[counter].is_loose[view];
    test->axes[counter].is_loose[view] = !is_exact || !was_exact;
    range->high = last < range->high ? (int64_t)last : range->high;
    sides[0].linear.coefficients[counter] += rise;
    sides[1].linear.coefficients[counter] += fall;
    return true;
}

static int64_t trips_over(IrWide gap, const IrCondition *condition, int64_t closing)
{
    gap -= is_strict(condition->op);
    return gap < 0 ? 0 : (int64_t)(gap / closing) + 1;
}

/* A typical iteration has each index in the middle of its range, and the worst of any data. */
IrTripCounts constraints_count_trips(Test *test, const IrCondition *condition)
{
    Operand left = operand_of(test, condition->sides[0], condition->type, FIRST);
    Operand right = operand_of(test, condition->sides[1], condition->type, FIRST);
    IrInterval room = interval_full(ir_width(condition->type));
    room.low = is_unsigned(condition->op) ? 0 : room.low;
    int64_t rise, fall;
    if (!find_steps(test, condition, FIRST, &rise, &fall) || !left.fits || !right.fits ||
        left.range.low < room.low || right.range.low < room.low)
        return (IrTripCounts){0};
    IrWide least = (IrWide)right.linear.constant - left.linear.constant;
    IrWide typical = least, most = least;
    for (uint32_t axis = 0; axis < test->axis_count; axis++) {
        IrWide scale = right.linear.coefficients[axis] - left.linear.coefficients[axis];
        IrInterval range = *range_of(test, axis, FIRST);
        IrWide low = scale * (scale > 0 ? range.low : range.high);
        IrWide high = scale * (scale > 0 ? range.high : range.low);
        least += low;
        most += high;
        typical += test->axes[axis].is_loose[FIRST] ? low : (low + high) / 2;
    }
    IrWide safe = INT32_MAX;
    if (rise && ((IrWide)room.high - left.range.high) / rise < safe)
        safe = ((IrWide)room.high - left.range.high) / rise;
    if (fall && ((IrWide)room.low - right.range.low) / fall < safe)
        safe = ((IrWide)room.low - right.range.low) / fall;
    return (IrTripCounts){trips_over(least, condition, rise - fall),
                          trips_over(typical, condition, rise - fall),
                          trips_over(most, condition, rise - fall), (int64_t)safe};
}

/* False if it is left out, or says less than the condition does. */
static bool add_condition(Test *test, const IrCondition *condition, uint32_t view)
{
    Operand sides[] = {operand_of(test, condition->sides[0], condition->type, view),
                       operand_of(test, condition->sides[1], condition->type, view)};
    if ((is_unsigned(condition->op) && (sides[0].range.low < 0 || sides[1].range.low < 0)) ||
        (condition->counter && !count_iterations(test, condition, view, sides)) || !sides[0].fits ||
        !sides[1].fits)
        return false;
    IrEntry entries[AXIS_LIMIT];
    for (uint32_t axis = 0; axis < test->axis_count; axis++)
        entries[axis] =
            (IrEntry){sides[0].linear.coefficients[axis] - sides[1].linear.coefficients[axis],
                      variable(axis, view)};
    IrWide gap = (IrWide)sides[1].linear.constant - sides[0].linear.constant;
    bool is_order = condition->op != IR_EQ && condition->op != IR_NE;
    ir_constrain(&test->system, entries, test->axis_count,
                 (IrConstraint){.low = is_order ? -IR_NO_BOUND : gap,
                                .high = gap - is_strict(condition->op),
                                .excludes = condition->op == IR_NE});
    return !sides[0].is_loose && !sides[1].is_loose &&
           (!condition->counter || condition->is_only_exit);
}

static void define_by_cases(Test *test, uint32_t axis, uint32_t view)
{
    Axis *own = &test->axes[axis];
    const IrUnknown *unknown = &test->references->unknowns.items[own->factors[0]];
    bool splits = unknown->cases.count > 1;
    if (splits && (!test->facts->ranges || test->split_count == SPLIT_LIMIT))
        return;
    uint32_t number = splits ? test->cases >> test->split_count++ & 1 : 0;
    const IrCase *taken = &unknown->cases.items[number];
    own->cases[view] = (uint8_t)(number + 1);
    bool is_exact = !splits || add_condition(test, &taken->condition, view);
    Operand value = operand_of(test, taken->value, unknown->type, view);
    if (!value.fits)
        return;
    equate(test, axis, value.linear, view);
    own->is_loose[view] = !is_exact || value.is_loose;
    if (own->cases[FIRST] == own->cases[SECOND] && !own->is_loose[FIRST] && !own->is_loose[SECOND])
        equate(test, axis, value.linear, DIFFERENCE);
}

void constraints_add_conditions(Test *test, const IrReference *reference, uint32_t view)
{
    bool is_exact = !reference->has_unstated_conditions;
    for (uint32_t at = 0; at < reference->conditions.count; at++)
        is_exact &= add_condition(test, &reference->conditions.items[at], view);
    if (!is_exact)
        doubt(test, IR_MEET_IF_RUN);
}

uint32_t constraints_add_meeting(Test *test, IrForm first, IrForm second, IrInterval window,
                                 uint32_t wraps)
{
    uint32_t bits = first.bits < second.bits ? first.bits : second.bits;
    bits = bits < IR_COEFFICIENT_BITS ? bits : IR_COEFFICIENT_BITS;
    Linear left, right;
    if (!linearize(test, first, bits, FIRST, &left) ||
        !linearize(test, second, bits, SECOND, &right)) {
        doubt(test, IR_MAY_MEET);
        return bits;
    }
    IrEntry entries[(2 * AXIS_LIMIT) + 1] = {{(int64_t)1 << bits, wraps}};
    uint32_t count = 1;
    for (uint32_t at = 0; at < test->axis_count; at++) {
        const Axis *axis = &test->axes[at];
        int64_t a = left.coefficients[at], b = right.coefficients[at];
        if (a == b && (!a || axis->is_invariant))
            continue;
        bool may_run_on =
            !test->facts->ranges && !axis->factors[1] &&
            test->references->unknowns.items[axis->factors[0]].kind == IR_UNKNOWN_COUNTER;
        if (!may_run_on && ((a && axis->is_loose[FIRST]) || (b && axis->is_loose[SECOND])))
            doubt(test, IR_MAY_MEET);
        entries[count++] =
            a == b ? (IrEntry){-a, variable(at, DIFFERENCE)} : (IrEntry){a, variable(at, FIRST)};
        entries[count++] = (IrEntry){a == b ? 0 : -b, variable(at, SECOND)};
    }
    int64_t low = ir_signed_bits(
        (uint64_t)window.low + (uint64_t)right.constant - (uint64_t)left.constant, bits);
    ir_constrain(&test->system, entries, count,
                 (IrConstraint){.low = low, .high = low + (window.high - window.low)});
    return bits;
}

/* 0 if no access depends on it. */
static uint32_t position_of(const IrReferences *references, IrSymbol symbol)
{
    for (uint32_t position = IR_ITERATION_UNKNOWN; position < references->unknowns.count;
         position++)
        if (references->unknowns.items[position].symbol == symbol)
            return position;
    return 0;
}

/* Within a row of the grid, the quotient does not differ. */
uint32_t constraints_begin(Test *test, IrQuestion question)
{
    const IrUnknown *unknowns = test->references->unknowns.items;
    uint32_t position =
        question.index ? position_of(test->references, question.index) : IR_ITERATION_UNKNOWN;
    test->index = position;
    test->column = question.column ? position_of(test->references, question.column) : 0;
    test->axis_count = test->split_count = 0;
    test->system.constraint_count = test->system.entry_count = 0;
    test->system.is_incomplete = false;
    test->at_best = IR_SURELY_MEET;
    test->ranges =
        (IrRanges){{{-(INT64_MAX / 2), INT64_MAX / 2}, {-(INT64_MAX / 2), INT64_MAX / 2}}};
    if (!position || (question.column && !test->column))
        return NO_AXIS;
    test->loop = unknowns[position].level - 1;
    axis_of_unknown(test, IR_ITERATION_UNKNOWN, FIRST);
    for (const IrUnknown *part = &unknowns[position]; part->whole; part = &unknowns[part->whole]) {
        uint32_t axis = axis_of_part(test, part, FIRST);
        if (axis == NO_AXIS)
            return NO_AXIS;
        if (ir_gives_remainder(part->op))
            *range_of(test, axis - 1, DIFFERENCE) = (IrInterval){0, 0};
    }
    return axis_of_unknown(test, position, FIRST);
}
