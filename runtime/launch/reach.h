/* What a kernel might touch through its RUNTIME_POINTER arguments, if each were a buffer that
 * starts OS_ADDRESS_END before its pointer and so holds all of memory. */
#ifndef CILGPU_RUNTIME_LAUNCH_REACH_H
#define CILGPU_RUNTIME_LAUNCH_REACH_H

#include "ir/support/sizes.h"
#include "runtime/launch/launch.h"

/* An int that the guard cannot bound reaches at least this far. */
#define REACH_VAST_BYTES MIB(1024)

bool reach_evaluate(RuntimeProgram *program, const RuntimeArgument *arguments,
                    IrInterval iterations, IrVerdict *verdict, Diag *diag);

/* After that: narrows its `accesses` by scanning the arrays that indices and pointers are loaded
 * from, unless the loop may write to them. NULL on failure. */
const IrAccess *reach_scan(RuntimeProgram *program, const RuntimeArgument *arguments,
                           IrInterval iterations, const IrAccess *accesses, Diag *diag);

void reach_destroy(struct PointerReach *reach);

#endif
