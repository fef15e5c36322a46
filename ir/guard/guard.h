/* The launch guard: given one launch's parameters and range, which checks might fail, and which
 * bytes of each buffer might be read and written. The kernel's index arithmetic is run once on
 * intervals instead of numbers, so the answer is never wrong, only sometimes cautious. */
#ifndef CILGPU_IR_GUARD_GUARD_H
#define CILGPU_IR_GUARD_GUARD_H

#include "ir/analysis/dependence/dependence.h"

typedef struct IrGuard IrGuard;

/* Half-open, within the buffer; empty when begin >= end. */
typedef struct IrByteRange {
    uint64_t begin, end;
} IrByteRange;

/* For a rows parameter, a range tells only whether it is empty. */
typedef struct IrAccess {
    IrByteRange read, written;
    bool overwritten; /* if no iteration faults, every byte of `written` is stored to */
    bool owned;       /* the same, for loaded or stored: so no other thread may write there */
    bool compared;    /* a pointer into it, or to its end, is compared with another */
} IrAccess;

typedef struct IrVerdict {
    bool holds;               /* no iteration can fault */
    const bool *may_fault;    /* by fault */
    const IrAccess *accesses; /* by parameter; true of the checked kernel too */
    uint64_t generation;      /* while this stays the same, so does all that the guard says */
} IrVerdict;

/* From an optimised module, to which it keeps no link. */
IrGuard *ir_guard_create(const IrModule *module, bool fast_math, Diag *diag);
void ir_guard_destroy(IrGuard *guard);

/* For the iterations first..last, inclusive. Allocates nothing, and answers at once if nothing it
 * depends on has changed. The verdict holds until the next call. One thread at a time.
 * A scalar parameter is given as its sign-extended bits twice; a table, as the least and the
 * greatest of its entries; a buffer, as zero and its size in bytes. Rows are ignored. */
IrVerdict ir_guard_evaluate(IrGuard *guard, const IrInterval *parameters, int64_t first,
                            int64_t last);

/* With the iterations, these are all that the last verdict depends on. */
const IrInterval *ir_guard_inputs(const IrGuard *guard, uint32_t *count);

/* What a variable slot may need in the launch that was last evaluated; empty if it is not used. */
IrInterval ir_guard_reserved_bytes(const IrGuard *guard, uint32_t slot);

/* The kernel's accesses, which live as long as the guard. */
const IrReferences *ir_guard_references(const IrGuard *guard);

/* The bytes at which one of them may start in the launch that was last evaluated, from the start of
 * its buffer; empty if no iteration gets there. */
IrInterval ir_guard_offsets(const IrGuard *guard, uint32_t reference);

/* Whether two of them meet in the launch that was last evaluated. If their parameters differ but
 * overlap, `displacement_bytes` is the second one's address less the first's; otherwise it is NULL.
 * Allocates nothing. */
IrMeeting ir_guard_test(const IrGuard *guard, IrQuestion question,
                        const int64_t *displacement_bytes);

/* The same for two with one base, of which either may be an alternative. */
bool ir_guard_surely_meet(const IrGuard *guard, IrQuestion question);

/* ir_trip_counts, in the launch that was last evaluated. */
IrTripCounts ir_guard_trip_counts(const IrGuard *guard, uint32_t reference, IrSymbol counter);

#endif
