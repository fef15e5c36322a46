/* Whether two accesses touch the same bytes in different iterations of a loop, within one iteration
 * of the loops around it. Parameters, and the rows of a jagged array, are taken for distinct. */
#ifndef CILGPU_IR_ANALYSIS_DEPENDENCE_H
#define CILGPU_IR_ANALYSIS_DEPENDENCE_H

#include "ir/analysis/dependence/references.h"
#include "ir/analysis/dependence/solver.h"

typedef struct IrQuestion {
    uint32_t first, second; /* among the references; they may be the same */
    /* The loop: its ir_counter, or an index of the ir_grid. None for the parallel loop. */
    IrSymbol index;
    bool seeks_pivots; /* see IrMeeting */
    /* If set, the counter that the second access takes for `index`, which is then a counter too.
     * The two are in one parallel iteration, but in any of the other loops, and different rows of a
     * jagged array may be one. */
    IrSymbol column;
} IrQuestion;

typedef enum IrDependenceKind {
    IR_INDEPENDENT,      /* in every launch */
    IR_DEPENDENT,        /* their addresses meet if the loops are long enough */
    IR_DECIDED_AT_LAUNCH /* as far as it can be: see ir_guard_test */
} IrDependenceKind;

typedef struct IrDependence {
    IrDependenceKind kind;
    /* How many iterations after the first access the second meets it, if that is one number,
     * wrapping aside; else 0. */
    int64_t distance;
} IrDependence;

/* When compiling. It does not ask whether either writes. */
IrDependence ir_dependence(const IrReferences *references, IrQuestion question);

typedef enum IrMeetingKind {
    IR_NEVER_MEET,
    IR_MAY_MEET,    /* unknown: an address depends on data, or is too hard */
    IR_MEET_IF_RUN, /* the addresses meet, but a condition that is not understood may skip one */
    IR_SURELY_MEET  /* unless an iteration faults or never ends */
} IrMeetingKind;

typedef struct IrProgression {
    int64_t first, step, count;
} IrProgression;

typedef struct IrMeeting {
    IrMeetingKind kind;
    /* From IR_MEET_IF_RUN on: */
    int64_t iterations[2]; /* parallel ones in which the first and the second meet */
    int64_t distance;      /* as in IrDependence */
    /* If sought: the one parallel iteration, or the one row or column of the grid, outside which
     * the first access never meets the second. Its count is 0 if there is none. */
    IrProgression pivots;
} IrMeeting;

/* What a launch knows. */
typedef struct IrLaunchFacts {
    const IrInterval *ranges; /* by unknown; NULL when compiling */
    /* If the two bases are parts of one storage, of at most `size_bytes`: */
    bool share_storage;
    int64_t displacement_bytes; /* the second base less the first */
    uint64_t size_bytes;
} IrLaunchFacts;

/* How often a loop runs in a launch. All are 0 if that is not known. */
typedef struct IrTripCounts {
    int64_t least, typical, most;
    int64_t safe; /* its test would not wrap in so many iterations */
} IrTripCounts;

/* For the loop of that counter, which has the reference. */
IrTripCounts ir_trip_counts(const IrReferences *references, uint32_t reference, IrSymbol counter,
                            const IrInterval *ranges);

/* Allocates nothing, and takes a bounded time. */
IrMeeting ir_test_meeting(const IrReferences *references, IrQuestion question,
                          const IrLaunchFacts *facts);

#endif
