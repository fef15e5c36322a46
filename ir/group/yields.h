/* Lets the items of a group wait for each other, as for a lock, where a warp's lanes cannot
 * overtake one another; see ir/analysis/waits.h. */
#ifndef CILGPU_IR_GROUP_YIELDS_H
#define CILGPU_IR_GROUP_YIELDS_H

#include "ir/ir.h"

/* On a specialised module, before it is lowered for threads that must stay. */
bool ir_group_add_yields(IrModule *module, bool distinct, Diag *diag);

#endif
