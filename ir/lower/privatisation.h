/* Privatisation of reductions, for counters and histograms. If a buffer is touched only by atomics
 * whose results are unused, nothing can observe it before the launch ends. Those atomics may then
 * update a private copy, which is merged into the buffer afterwards. This finds the copies; the CPU
 * and PTX each decide where they live. It assumes distinct parameters and no helpers. */
#ifndef CILGPU_IR_LOWER_PRIVATISATION_H
#define CILGPU_IR_LOWER_PRIVATISATION_H

#include "ir/ir.h"

typedef struct IrPrivateCopy {
    uint32_t parameter;
    IrAtomic kind;
    IrType type;
    int64_t size_bytes; /* of the type */
    bool
        is_fixed; /* a fixed element, with a cell for each lane; else bins for the first elements */
    int64_t offset_bytes; /* of the fixed element */
    uint64_t reach_bytes; /* no bin lies beyond this */
} IrPrivateCopy;

typedef struct IrPrivateCopies {
    IrPrivateCopy *items;
    uint32_t count;
    uint32_t *number_of; /* by value: one more than the index of the copy that it updates, or 0 */
} IrPrivateCopies;

IrPrivateCopies ir_find_private_copies(const IrFunction *kernel, Arena *arena);

/* The bits that each cell starts with. */
int64_t ir_private_copy_identity(const IrPrivateCopy *copy);

#endif
