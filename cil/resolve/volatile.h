/* A volatile access to memory that iterations share becomes an atomic operation between fences, so
 * it stays in its loop, and a spin on it counts as a wait. Any other is an ordinary access. */
#ifndef CILGPU_CIL_RESOLVE_VOLATILE_H
#define CILGPU_CIL_RESOLVE_VOLATILE_H

#include "cil/import/operand.h"

/* As cil_load and cil_store. They only mark the access, as its memory is not known yet. */
Operand cil_load_volatile(Compiler *compiler, IrRef pointer, Type *type);
void cil_store_volatile(Compiler *compiler, IrRef pointer, Operand operand, Type *type);

/* Once pointers are resolved, and before cil_finish_accesses. */
void cil_finish_volatile_accesses(Compiler *compiler);

#endif
