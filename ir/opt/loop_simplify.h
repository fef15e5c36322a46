/* LoopSimplify: the form in which a pass can move code into and out of loops. */
#ifndef CILGPU_IR_OPT_LOOP_SIMPLIFY_H
#define CILGPU_IR_OPT_LOOP_SIMPLIFY_H

#include "ir/ir.h"

/* Gives each natural loop's header two new predecessors that end in a jump: first the preheader,
 * then the latch. Every block must be reachable. ir_simplify undoes it. */
void ir_simplify_loops(IrFunction *function, Arena *arena);

#endif
