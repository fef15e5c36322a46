/* Loops that the importer builds itself, where the framework would call native code. */
#ifndef CILGPU_CIL_IMPORT_LOOP_H
#define CILGPU_CIL_IMPORT_LOOP_H

#include "cil/import/operand.h"
#include "ir/counted_loop.h"

/* What is built between these runs for each index below `count`. It must not refuse, which would
 * leave the way out of the loop without an end. */
IrCountedLoop cil_begin_loop(Compiler *compiler, IrRef count);
void cil_leave_loop_unless(Compiler *compiler, IrCountedLoop loop, IrRef condition);
void cil_end_loop(Compiler *compiler, IrCountedLoop loop);

void cil_fill(Compiler *compiler, IrRef destination, Operand value, IrRef count, Type *element);

/* The ranges may overlap if `backwards` holds wherever the destination starts inside the source. */
void cil_copy(Compiler *compiler, IrRef destination, IrRef source, IrRef count, Type *element,
              IrRef backwards);

/* The ranges may overlap. */
void cil_move(Compiler *compiler, IrRef destination, IrRef source, IrRef count, Type *element);

#endif
