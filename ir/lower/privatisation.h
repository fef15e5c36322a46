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
    bool
        is_fixed; /* a fixed element, with a cell for each lane; else bins for the first elements */
    int64_t offset_bytes; /* of the fixed element */
    uint64_t reach_bytes; /* no bin lies beyond this */
} IrPrivateCopy;

typedef LIST(IrPrivateCopy) IrPrivateCopies;

IrPrivateCopies ir_find_private_copies(const IrFunction *function, Arena *arena);

/* The index of the copy that an atomic updates; or the number of copies, if it updates none. */
uint32_t ir_private_copy_of(const IrPrivateCopies *copies, const IrFunction *kernel, IrRef atomic);

/* The bits that each cell starts with. */
int64_t ir_private_copy_identity(const IrPrivateCopy *copy);

#endif
