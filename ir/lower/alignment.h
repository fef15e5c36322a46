#ifndef CILGPU_IR_LOWER_ALIGNMENT_H
#define CILGPU_IR_LOWER_ALIGNMENT_H

#include "ir/ir.h"

/* A load or a store of device memory, whose immediate is the alignment that it expects. */
bool ir_is_plain_access(const IrFunction *function, IrRef ref);

/* Makes them all expect none. */
void ir_drop_alignment(IrModule *module);

#endif
