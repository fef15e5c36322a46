/* What the search for column loops hands to the transformation. */
#ifndef CILGPU_IR_COLLAPSE_COLUMNS_H
#define CILGPU_IR_COLLAPSE_COLUMNS_H

#include "ir/collapse/collapse.h"

typedef struct ColumnLoop {
    IrSymbol counter;
    uint32_t write; /* one of the references in it */
} ColumnLoop;

struct IrColumns {
    Arena arena;
    const IrModule *module;
    const IrGuard *guard;
    LIST(ColumnLoop) loops;
    LIST(IrQuestion) doubts; /* the pairs of accesses that only a launch can tell apart */
    bool is_rectangular;     /* all the loops have one trip count, which is uniform */
    bool are_neighbours;
};

#endif
