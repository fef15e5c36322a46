/* The order and dominators of a function's reachable blocks, valid until an edge changes. */
#ifndef CILGPU_IR_CFG_H
#define CILGPU_IR_CFG_H

#include "ir/ir.h"

#define IR_UNREACHED UINT32_MAX

typedef struct IrCfg {
    uint32_t count;
    IrBlockRef *order; /* reverse postorder */
    /* By block: */
    uint32_t *position;                     /* in `order`, or IR_UNREACHED */
    IrBlockRef *dominator;                  /* the immediate one; none for the entry */
    IrBlockRef *first_child, *next_sibling; /* the dominator tree, children in reverse postorder */
    uint32_t *enter, *leave;                /* its depth-first numbering */
} IrCfg;

IrCfg ir_cfg(const IrFunction *function, Arena *arena);

/* A block dominates itself. */
bool ir_dominates(const IrCfg *cfg, IrBlockRef above, IrBlockRef below);

#endif
