/* Finds integers that satisfy a few linear constraints, by bounds propagation with a GCD test, and
 * branching. It allocates nothing, and gives up after a fixed amount of work. */
#ifndef CILGPU_IR_ANALYSIS_SOLVER_H
#define CILGPU_IR_ANALYSIS_SOLVER_H

#include <stdbool.h>
#include <stdint.h>

/* Inclusive and signed. */
typedef struct IrInterval {
    int64_t low, high;
} IrInterval;

/* All the signed numbers of that many bits. */
static inline IrInterval interval_full(unsigned bits)
{
    int64_t greatest = INT64_MAX >> (64 - bits);
    return (IrInterval){-greatest - 1, greatest};
}

/* Holds any sum or product of two bounds. */
__extension__ typedef __int128 IrWide;

enum { IR_VARIABLE_LIMIT = 56, IR_CONSTRAINT_LIMIT = 80, IR_ENTRY_LIMIT = 320 };

/* With variables within 2^62, and coefficients within 2^IR_COEFFICIENT_BITS, no sum overflows. */
enum { IR_COEFFICIENT_BITS = 48 };
#define IR_NO_BOUND ((IrWide)1 << 120)

typedef struct IrEntry {
    int64_t coefficient;
    uint32_t variable;
} IrEntry;

/* The sum of some entries lies within low..high; or if `excludes`, is not `low`. */
typedef struct IrConstraint {
    IrWide low, high;
    uint32_t first_entry, end_entry;
    bool excludes;
} IrConstraint;

typedef struct IrRanges {
    IrInterval of[IR_VARIABLE_LIMIT];
} IrRanges;

typedef struct IrSystem {
    uint32_t variable_count, constraint_count, entry_count;
    bool is_incomplete; /* a constraint did not fit, so a solution proves nothing */
    IrConstraint constraints[IR_CONSTRAINT_LIMIT];
    IrEntry entries[IR_ENTRY_LIMIT];
} IrSystem;

/* No variable may have two entries. */
void ir_constrain(IrSystem *system, const IrEntry *entries, uint32_t count, IrConstraint bounds);

typedef enum IrSolution { IR_UNSOLVABLE, IR_UNDECIDED, IR_SOLVED } IrSolution;

/* Narrows the ranges, which are not empty, and keeps all solutions. False if there are none. */
bool ir_propagate(const IrSystem *system, IrRanges *ranges);

/* If solved, each range is one number. */
IrSolution ir_solve(const IrSystem *system, IrRanges *ranges);

#endif
