/* The system of linear constraints behind one dependence test. */
#ifndef CILGPU_IR_ANALYSIS_CONSTRAINTS_H
#define CILGPU_IR_ANALYSIS_CONSTRAINTS_H

#include "ir/analysis/dependence/dependence.h"

enum { FIRST, SECOND, DIFFERENCE, VIEW_COUNT };
enum { ROW_WRAPS, OFFSET_WRAPS, WRAP_COUNT }; /* variables: multiples of 2^bits */
enum { AXIS_LIMIT = (IR_VARIABLE_LIMIT - WRAP_COUNT) / VIEW_COUNT, NO_AXIS = AXIS_LIMIT };

/* An unknown, or a product of some. */
typedef struct Axis {
    uint32_t factors[IR_FACTOR_LIMIT];
    bool is_invariant;
    bool is_loose[2]; /* by access: its range may hold values that it never takes */
    uint32_t whole;   /* of a quotient, whose remainder is the next axis */
    int64_t divisor;  /* 0 for any other axis */
    uint8_t cases[2]; /* by access: one more than the case that defines it; 0 until one does */
} Axis;

typedef struct Test {
    const IrReferences *references;
    const IrLaunchFacts *facts;
    uint32_t loop;
    uint32_t index, column; /* as unknowns; the second is 0 unless the question has one */
    uint32_t axis_count;
    Axis axes[AXIS_LIMIT];
    uint32_t cases, split_count; /* a bit for each split, and how many have been taken */
    IrMeetingKind at_best;       /* what a solution shows */
    IrRanges ranges;
    IrSystem system;
} Test;

static inline uint32_t variable(uint32_t axis, uint32_t view)
{
    return WRAP_COUNT + (axis * VIEW_COUNT) + view;
}

static inline IrInterval *range_of(Test *test, uint32_t axis, uint32_t view)
{
    return &test->ranges.of[variable(axis, view)];
}

static inline void doubt(Test *test, IrMeetingKind at_best)
{
    test->at_best = at_best < test->at_best ? at_best : test->at_best;
}

/* Empties the system. Returns the axis in which the two iterations differ, or NO_AXIS. */
uint32_t constraints_begin(Test *test, IrQuestion question);

void constraints_add_conditions(Test *test, const IrReference *reference, uint32_t view);

/* Requires the first form less the second to lie in the window, modulo 2^bits. Returns the bits. */
uint32_t constraints_add_meeting(Test *test, IrForm first, IrForm second, IrInterval window,
                                 uint32_t wraps);

/* What one of the tests of a loop allows, once the conditions of the first access are added. */
IrTripCounts constraints_count_trips(Test *test, const IrCondition *condition);

#endif
