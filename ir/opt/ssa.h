/* Turns variables into SSA values, one variable at a time, in the module's scratch arena. */
#ifndef CILGPU_IR_OPT_SSA_H
#define CILGPU_IR_OPT_SSA_H

#include "ir/analysis/cfg.h"

typedef struct IrSsa IrSsa;

typedef struct IrVariableEvent {
    IrBlockRef block;
    IrRef value; /* that is written; or that stands for what is read, and will be replaced */
    bool is_read;
} IrVariableEvent;

/* Zero until it is written. The events of any one block are in their order there. */
typedef struct IrVariable {
    IrType type;
    LIST(IrVariableEvent) events;
} IrVariable;

/* Every block must be reachable, and no edge may change afterwards. */
IrSsa *ir_ssa_create(IrFunction *function, const IrCfg *cfg);

/* Replaces each read by the value that reaches it. */
void ir_ssa_rewrite(IrSsa *ssa, const IrVariable *variable);

#endif
