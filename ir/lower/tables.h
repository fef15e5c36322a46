/* Tables as plain buffers, so that a guard can say which of their entries a launch looks up. */
#ifndef CILGPU_IR_LOWER_TABLES_H
#define CILGPU_IR_LOWER_TABLES_H

#include "ir/ir.h"

static inline bool ir_is_table(const IrParameter *parameter)
{
    return parameter->kind == IR_PARAMETER_TABLE || parameter->kind == IR_PARAMETER_ROW_OFFSETS;
}

/* A copy in which each table is a buffer, and each lookup a load. NULL on failure. */
IrModule *ir_tables_as_buffers(const IrModule *module, Diag *diag);

#endif
