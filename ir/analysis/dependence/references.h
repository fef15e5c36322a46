/* A function's memory accesses as the dependence test reads them: where each goes, and under which
 * conditions it runs. They keep no link to the function, so that a launch can test them. */
#ifndef CILGPU_IR_ANALYSIS_REFERENCES_H
#define CILGPU_IR_ANALYSIS_REFERENCES_H

#include "ir/analysis/nest.h"

/* The forms here have positions in IrReferences.unknowns for their factors, in any order. */
typedef enum IrUnknownKind {
    IR_UNKNOWN_DATA, /* uniform or not */
    IR_UNKNOWN_ITERATION,
    IR_UNKNOWN_COUNTER, /* of an inner loop */
    IR_UNKNOWN_PART,
    IR_UNKNOWN_DERIVED /* from those three and uniform values, by a division or by cases */
} IrUnknownKind;

/* `sides[0] op sides[1]`. In a loop's test they are as the first iteration has them. */
typedef struct IrCondition {
    IrOp op;
    IrType type;
    IrForm sides[2], steps[2];
    uint32_t counter; /* of the loop whose test it is, or none */
    bool is_only_exit;
} IrCondition;

/* A sum has one case, with no condition. A select, a minimum or a maximum has two. */
typedef struct IrCase {
    IrCondition condition;
    IrForm value;
} IrCase;

typedef struct IrUnknown {
    IrUnknownKind kind;
    IrSymbol symbol;
    IrType type;
    uint32_t level;
    LIST(IrCase) cases;
    /* For a quotient or a remainder: */
    IrOp op;
    uint32_t whole, by;
    int64_t constant_by; /* if `by` is 0 */
} IrUnknown;

/* Position 0 is none. */
enum { IR_ITERATION_UNKNOWN = 1 };

/* For each access. Any later ones count as unstated. */
enum { IR_CONDITION_LIMIT = 16 };

typedef struct IrReference {
    IrRef access; /* a load, a store or an atomic operation */
    bool reads, writes;
    uint32_t size_bytes;
    uint32_t loop; /* the innermost that has it */
    IrType space;  /* the type of its pointer */
    /* A parameter or a slot. Otherwise none, and the pointer is among the offset's terms. */
    IrRef base;
    IrForm offset, row;           /* the row is 0 unless the base is jagged */
    LIST(IrCondition) conditions; /* that hold wherever it runs, outermost first */
    bool has_unstated_conditions; /* else it runs wherever they hold, unless the iteration faults */
} IrReference;

/* Later accesses are left out, since they are compared in pairs. */
enum { IR_REFERENCE_LIMIT = 256 };

typedef struct IrReferences {
    LIST(IrReference) list; /* in reverse postorder */
    /* These follow in the list's items, past its count. An access to one of two buffers, as in
     * `(c ? a : b)[i]`, has no base; it is here once for each buffer, under that condition too. */
    uint32_t alternative_count;
    LIST(IrUnknown) unknowns;
    IrLoop *loops; /* only their parents */
} IrReferences;

/* All that it gives is in `arena`. */
IrReferences ir_references(const IrNest *nest, Arena *arena);

/* Whether a plain store goes to an address that data or non-affine arithmetic chooses, in memory
 * that a plain load reads too. No launch can tell whether the iterations meet there. */
bool ir_scatters_updates(const IrReferences *references);

#endif
