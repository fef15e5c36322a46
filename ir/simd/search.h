/* Search loops: counted loops that only read consecutive elements, until one passes a test. Scalar
 * code can test a vector of their elements at once; codegen/native/searches.c makes it do so. */
#ifndef CILGPU_IR_SIMD_SEARCH_H
#define CILGPU_IR_SIMD_SEARCH_H

#include "ir/analysis/nest.h"

typedef struct IrSearch {
    IrRef index; /* the loop's only phi, which moves by 1 towards a limit */
    bool descends, reaches_limit;
    /* In order: the loads of elements, what is computed from them, and the branches and checks on
     * that. Their other operands are invariant, except for a load's address, which moves as the
     * index does, and a check's details. Empty for any other loop. */
    IrRefList tests;
} IrSearch;

/* After ir_simplify_loops. */
IrSearch ir_find_search(const IrNest *nest, uint32_t loop);

#endif
