/* In a kernel that follows the host's references, an address comes from a chain: a lookup in a
 * captured array of references, and then a load for each further reference. */
#ifndef CILGPU_IR_ANALYSIS_CHAINS_H
#define CILGPU_IR_ANALYSIS_CHAINS_H

#include "ir/analysis/nest.h"

typedef struct IrChain {
    IrRef position; /* in the captured array; none if the pointer comes from no one chain */
    bool is_own;    /* each iteration has another position */
    bool is_field;  /* the pointer is `offset_bytes` from the address of the last object */
    int64_t offset_bytes;
} IrChain;

IrChain ir_chain(const IrNest *nest, IrRef pointer);

#endif
