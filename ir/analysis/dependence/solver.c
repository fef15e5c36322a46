#include "ir/analysis/dependence/solver.h"

/* A search visits at most this many nodes, each with so many sweeps of the constraints. */
enum { NODE_LIMIT = 64, SWEEP_LIMIT = 40 };

void ir_constrain(IrSystem *system, const IrEntry *entries, uint32_t count, IrConstraint bounds)
{
    if (system->constraint_count == IR_CONSTRAINT_LIMIT ||
        system->entry_count + count > IR_ENTRY_LIMIT) {
        system->is_incomplete = true;
        return;
    }
    bounds.first_entry = system->entry_count;
    for (uint32_t at = 0; at < count; at++)
        if (entries[at].coefficient)
            system->entries[system->entry_count++] = entries[at];
    bounds.end_entry = system->entry_count;
    system->constraints[system->constraint_count++] = bounds;
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b > 1) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return b ? 1 : a;
}

/* Shortens a variable's range from one end, so that it spans at most `slack` of the sum. */
static bool tighten(IrInterval *range, uint64_t size, IrWide slack, bool keeps_low)
{
    if (!size || ((IrWide)range->high - range->low) * size <= slack)
        return false;
    IrWide span = slack / size;
    if (keeps_low)
        range->high = (int64_t)(range->low + span);
    else
        range->low = (int64_t)(range->high - span);
    return true;
}

/* False if the constraint cannot hold. */
static bool apply(const IrSystem *system, const IrConstraint *constraint, IrRanges *ranges,
                  bool *changed)
{
    const IrEntry *first = system->entries + constraint->first_entry;
    const IrEntry *end = system->entries + constraint->end_entry;
    IrWide least = 0, most = 0;
    uint64_t spacing = 0; /* of the values that the sum can take */
    for (const IrEntry *entry = first; entry < end; entry++) {
        IrInterval range = ranges->of[entry->variable];
        bool rises = entry->coefficient > 0;
        least += (IrWide)entry->coefficient * (rises ? range.low : range.high);
        most += (IrWide)entry->coefficient * (rises ? range.high : range.low);
        if (range.low != range.high)
            spacing = common_divisor(magnitude(entry->coefficient), spacing);
    }
    if (constraint->excludes)
        return least != most || least != constraint->low;
    IrWide above = constraint->high - least, below = most - constraint->low;
    if (above < 0 || below < 0)
        return false;
    if (spacing > 1 && least < constraint->low && most > constraint->high &&
        above % spacing > constraint->high - constraint->low)
        return false;
    for (const IrEntry *entry = first; entry < end; entry++) {
        IrInterval before = ranges->of[entry->variable], other = before;
        IrInterval *range = &ranges->of[entry->variable];
        bool rises = entry->coefficient > 0;
        *changed |= tighten(range, magnitude(entry->coefficient), above, rises);
        *changed |= tighten(&other, magnitude(entry->coefficient), below, !rises);
        *range =
            rises ? (IrInterval){other.low, range->high} : (IrInterval){range->low, other.high};
        if (range->low > range->high)
            return false;
    }
    return true;
}

bool ir_propagate(const IrSystem *system, IrRanges *ranges)
{
    bool changed = true;
    for (uint32_t sweep = 0; changed && sweep < SWEEP_LIMIT; sweep++) {
        changed = false;
        for (uint32_t at = 0; at < system->constraint_count; at++)
            if (!apply(system, &system->constraints[at], ranges, &changed))
                return false;
    }
    return true;
}

/* The variable with the fewest values but more than one; else the count. */
static uint32_t choose_variable(const IrSystem *system, const IrRanges *ranges)
{
    uint32_t chosen = system->variable_count;
    uint64_t fewest = UINT64_MAX;
    for (uint32_t variable = 0; variable < system->variable_count; variable++) {
        uint64_t span = (uint64_t)ranges->of[variable].high - (uint64_t)ranges->of[variable].low;
        if (span && span < fewest) {
            fewest = span;
            chosen = variable;
        }
    }
    return chosen;
}

/* Tries the value nearest to zero, and then those on either side of it. */
static IrSolution search(const IrSystem *system, IrRanges *ranges, uint32_t *nodes_left)
{
    if (!*nodes_left)
        return IR_UNDECIDED;
    --*nodes_left;
    if (!ir_propagate(system, ranges))
        return IR_UNSOLVABLE;
    uint32_t variable = choose_variable(system, ranges);
    if (variable == system->variable_count) /* the last sweep may have been cut short */
        return ir_propagate(system, ranges) ? IR_SOLVED : IR_UNSOLVABLE;
    IrInterval range = ranges->of[variable];
    int64_t guess = range.low > 0 ? range.low : 0;
    guess = range.high < guess ? range.high : guess;
    IrInterval branches[] = {{guess, guess}, {guess + 1, range.high}, {range.low, guess - 1}};
    for (uint32_t at = 0; at < sizeof branches / sizeof *branches; at++) {
        if (branches[at].low > branches[at].high)
            continue;
        IrRanges narrower = *ranges;
        narrower.of[variable] = branches[at];
        IrSolution solution = search(system, &narrower, nodes_left);
        if (solution != IR_UNSOLVABLE) {
            *ranges = narrower;
            return solution;
        }
    }
    return IR_UNSOLVABLE;
}

/* The I-test of Kong, Klappholz and Psarris: the terms with coefficients of at least `least` sum to
 * a multiple of their common divisor, and the others may be too small to make up the difference. */
static bool has_residue(const IrSystem *system, const IrConstraint *constraint,
                        const IrRanges *ranges, uint64_t least)
{
    IrWide low = constraint->low, high = constraint->high;
    uint64_t spacing = 0;
    for (uint32_t at = constraint->first_entry; at < constraint->end_entry; at++) {
        IrEntry entry = system->entries[at];
        IrInterval range = ranges->of[entry.variable];
        if (range.low != range.high && magnitude(entry.coefficient) >= least) {
            spacing = common_divisor(magnitude(entry.coefficient), spacing);
            continue;
        }
        low -= (IrWide)entry.coefficient * (entry.coefficient > 0 ? range.high : range.low);
        high -= (IrWide)entry.coefficient * (entry.coefficient > 0 ? range.low : range.high);
    }
    return spacing <= 1 || ((high % spacing) + spacing) % spacing <= high - low;
}

static bool have_residues(const IrSystem *system, const IrRanges *ranges)
{
    for (uint32_t number = 0; number < system->constraint_count; number++) {
        const IrConstraint *constraint = &system->constraints[number];
        for (uint32_t at = constraint->first_entry; at < constraint->end_entry; at++) {
            uint64_t size = magnitude(system->entries[at].coefficient);
            if (size > 1 && !constraint->excludes && !has_residue(system, constraint, ranges, size))
                return false;
        }
    }
    return true;
}

IrSolution ir_solve(const IrSystem *system, IrRanges *ranges)
{
    uint32_t nodes_left = NODE_LIMIT;
    if (!have_residues(system, ranges))
        return IR_UNSOLVABLE;
    IrSolution solution = search(system, ranges, &nodes_left);
    return solution == IR_SOLVED && system->is_incomplete ? IR_UNDECIDED : solution;
}
