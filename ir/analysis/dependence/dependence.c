/* The dependence test, as an integer program. Compiling and launching run the same test, but a
 * launch knows the uniform values, so that `y * width` is linear. A select, a minimum or a maximum
 * splits the test, which runs once for each combination of their cases. */
#include "ir/analysis/dependence/constraints.h"

#include <string.h>

/* Solves for the second access running later, then earlier. A solution counts if it needs no
 * wrapping, so those are looked for first. */
static IrMeeting decide(Test *test, uint32_t axis, bool is_symmetric)
{
    IrMeeting meeting = {IR_NEVER_MEET};
    uint32_t distance = variable(axis, DIFFERENCE);
    IrInterval all = test->ranges.of[distance];
    IrInterval directions[] = {{1, all.high}, {all.low, -1}};
    uint32_t direct_count = is_symmetric;
    for (uint32_t way = 0; way < (is_symmetric ? 1 : 2); way++) {
        IrRanges any = test->ranges;
        any.of[distance] = directions[way];
        if (directions[way].low > directions[way].high || !ir_propagate(&test->system, &any))
            continue;
        IrRanges direct = any;
        bool is_possible = true, may_wrap = false;
        for (uint32_t wraps = 0; wraps < WRAP_COUNT; wraps++) {
            is_possible &= any.of[wraps].low <= 0 && any.of[wraps].high >= 0;
            may_wrap |= any.of[wraps].low || any.of[wraps].high;
            direct.of[wraps] = (IrInterval){0, 0};
        }
        is_possible = is_possible && ir_propagate(&test->system, &direct);
        IrInterval distances = direct.of[distance];
        IrSolution solution = is_possible ? ir_solve(&test->system, &direct) : IR_UNSOLVABLE;
        direct_count += solution != IR_UNSOLVABLE;
        if (solution == IR_SOLVED)
            meeting =
                (IrMeeting){test->at_best,
                            {direct.of[variable(0, FIRST)].low, direct.of[variable(0, SECOND)].low},
                            distances.low == distances.high ? distances.low : 0};
        else if (!meeting.kind && (solution || (may_wrap && ir_solve(&test->system, &any))))
            meeting.kind = IR_MAY_MEET;
    }
    meeting.distance = direct_count == 1 ? meeting.distance : 0;
    return meeting;
}

static bool is_met_elsewhere(Test *test, uint32_t axis, int64_t value)
{
    IrInterval *range = range_of(test, axis, FIRST), all = *range;
    bool is_met = false;
    if (value > all.low) {
        *range = (IrInterval){all.low, value - 1};
        is_met = decide(test, 0, false).kind != IR_NEVER_MEET;
    }
    if (!is_met && value < all.high) {
        *range = (IrInterval){value + 1, all.high};
        is_met = decide(test, 0, false).kind != IR_NEVER_MEET;
    }
    *range = all;
    return is_met;
}

/* The first axis is the parallel iteration, and `member` is one in which the first access meets. */
static IrProgression find_pivots(Test *test, int64_t member)
{
    IrInterval all = *range_of(test, 0, FIRST);
    if (!is_met_elsewhere(test, 0, member))
        return (IrProgression){member, 1, 1};
    for (uint32_t axis = 1; axis < test->axis_count; axis++) {
        int64_t width = test->axes[axis].divisor;
        if (!width || test->axes[axis].whole)
            continue;
        int64_t row = member - (member % width), first = row < all.low ? all.low : row;
        if (!is_met_elsewhere(test, axis, member / width))
            return (IrProgression){first, 1,
                                   (all.high - row < width ? all.high + 1 : row + width) - first};
        first = all.low + ((member - all.low) % width);
        if (!is_met_elsewhere(test, axis + 1, member % width))
            return (IrProgression){first, width, ((all.high - first) / width) + 1};
    }
    return (IrProgression){0};
}

/* For one combination of cases. */
static IrMeeting test_cases(Test *test, IrQuestion question)
{
    const IrLaunchFacts *facts = test->facts;
    const IrReference *first = &test->references->list.items[question.first];
    const IrReference *second = &test->references->list.items[question.second];
    uint32_t axis = constraints_begin(test, question);
    if (axis == NO_AXIS || !first->base != !second->base)
        return (IrMeeting){IR_MAY_MEET};
    constraints_add_conditions(test, first, FIRST);
    constraints_add_conditions(test, second, SECOND);
    if (!question.column)
        constraints_add_meeting(test, first->row, second->row, (IrInterval){0, 0}, ROW_WRAPS);
    IrInterval window = {facts->displacement_bytes - first->size_bytes + 1,
                         facts->displacement_bytes + second->size_bytes - 1};
    uint32_t bits =
        constraints_add_meeting(test, first->offset, second->offset, window, OFFSET_WRAPS);
    if (facts->size_bytes > (uint64_t)1 << bits)
        doubt(test, IR_MAY_MEET);
    if (test->axes[axis].is_loose[FIRST] || test->axes[axis].is_loose[SECOND])
        doubt(test, IR_MEET_IF_RUN);
    test->system.variable_count = variable(test->axis_count, 0);
    IrMeeting meeting = decide(test, axis, question.first == question.second && !test->split_count);
    if (question.seeks_pivots && meeting.kind > IR_MAY_MEET)
        meeting.pivots = find_pivots(test, meeting.iterations[0]);
    return meeting;
}

/* The surer of the two, with only the distance and the pivots that they agree on. */
static IrMeeting join(IrMeeting one, IrMeeting other)
{
    IrMeeting joined = other.kind > one.kind ? other : one;
    if (one.kind == IR_NEVER_MEET || other.kind == IR_NEVER_MEET)
        return joined;
    if (one.distance != other.distance)
        joined.distance = 0;
    if (memcmp(&one.pivots, &other.pivots, sizeof one.pivots) != 0)
        joined.pivots = (IrProgression){0};
    return joined;
}

IrMeeting ir_test_meeting(const IrReferences *references, IrQuestion question,
                          const IrLaunchFacts *facts)
{
    const IrReference *first = &references->list.items[question.first];
    const IrReference *second = &references->list.items[question.second];
    IrMeeting meeting = {IR_NEVER_MEET};
    if (first->space != second->space || (first->space == IR_PRIVATE && !question.index) ||
        (first->base && second->base && first->base != second->base && !facts->share_storage))
        return meeting;
    Test test; /* too large to clear on each launch */
    test.references = references;
    test.facts = facts;
    uint32_t most_splits = 0;
    for (test.cases = 0; !(test.cases >> most_splits); test.cases++) {
        meeting = join(meeting, test_cases(&test, question));
        most_splits = test.split_count > most_splits ? test.split_count : most_splits;
    }
    return meeting;
}

IrDependence ir_dependence(const IrReferences *references, IrQuestion question)
{
    IrMeeting meeting = ir_test_meeting(references, question, &(IrLaunchFacts){0});
    if (meeting.kind == IR_MAY_MEET)
        return (IrDependence){IR_DECIDED_AT_LAUNCH};
    return (IrDependence){meeting.kind == IR_NEVER_MEET ? IR_INDEPENDENT : IR_DEPENDENT,
                          meeting.distance};
}

static int64_t lesser(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

/* A loop below a minimum has a test for each operand, and ends at the first that fails. */
IrTripCounts ir_trip_counts(const IrReferences *references, uint32_t reference, IrSymbol counter,
                            const IrInterval *ranges)
{
    const IrReference *inside = &references->list.items[reference];
    Test test;
    test.references = references;
    test.facts = &(IrLaunchFacts){ranges};
    test.cases = 0;
    if (inside->conditions.count == IR_CONDITION_LIMIT ||
        constraints_begin(&test, (IrQuestion){.index = counter}) == NO_AXIS)
        return (IrTripCounts){0};
    constraints_add_conditions(&test, inside, FIRST);
    IrTripCounts all = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    for (uint32_t at = 0; at < inside->conditions.count; at++) {
        if (inside->conditions.items[at].counter != test.index)
            continue;
        IrTripCounts own = constraints_count_trips(&test, &inside->conditions.items[at]);
        all = (IrTripCounts){lesser(all.least, own.least), lesser(all.typical, own.typical),
                             lesser(all.most, own.most), lesser(all.safe, own.safe)};
    }
    return all.most == INT64_MAX ? (IrTripCounts){0} : all;
}
