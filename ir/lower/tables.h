/* Other forms of a kernel's tables. */
#ifndef CILGPU_IR_LOWER_TABLES_H
#define CILGPU_IR_LOWER_TABLES_H

#include "ir/ir.h"

static inline bool ir_is_table(const IrParameter *parameter)
{
    return parameter->kind == IR_PARAMETER_TABLE || parameter->kind == IR_PARAMETER_ROW_OFFSETS;
}

/* A copy in which each table is a buffer, and each lookup a load, so that a guard can say which
 * entries a launch looks up. NULL on failure. */
IrModule *ir_tables_as_buffers(const IrModule *module, Diag *diag);

/* A bit for each of the first 64 parameters that is a table from which a loop takes its limit. */
uint64_t ir_bounding_tables(const IrFunction *kernel, Arena *arena);

/* A copy in which those tables are scalars, for launches in which the entries of each are equal. */
IrModule *ir_tables_as_scalars(const IrModule *module, uint64_t tables, Diag *diag);

#endif
