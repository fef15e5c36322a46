/* Lets the launch guard bound indices that a kernel loads from arrays. */
#ifndef CILGPU_IR_UNDO_CLAMP_INDICES_H
#define CILGPU_IR_UNDO_CLAMP_INDICES_H

#include "ir/ir.h"

enum { IR_INDEX_ARRAY_LIMIT = 8 };

/* A buffer that the kernel only reads, and the integers in it that checks depend on. Each of those
 * lies at a multiple of its size. */
typedef struct IrIndexArray {
    uint32_t parameter;
    IrType type;
} IrIndexArray;

typedef struct IrIndexArrays {
    IrIndexArray items[IR_INDEX_ARRAY_LIMIT];
    uint32_t count;
} IrIndexArrays;

/* Finds the index arrays of the faults marked in `doubted`, and sets `clamped` to a copy, or to
 * NULL if there are none. The copy has two more scalar parameters for each, and clamps what is
 * loaded between them. That changes nothing if they are the least and the greatest of its integers.
 */
bool ir_clamp_indices(const IrModule *module, const bool *doubted, IrIndexArrays *arrays,
                      IrModule **clamped, Diag *diag);

/* The same for the addresses of accesses through the parameters marked in `pointers`. */
bool ir_clamp_addresses(const IrModule *module, const bool *pointers, IrIndexArrays *arrays,
                        IrModule **clamped, Diag *diag);

#endif
