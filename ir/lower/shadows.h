/* A shadow follows a pointer or a reference through its phis and selects, and tells at run time
 * something of the root that they chose, such as which one it is. */
#ifndef CILGPU_IR_LOWER_SHADOWS_H
#define CILGPU_IR_LOWER_SHADOWS_H

#include "ir/build.h"

/* One thing to tell of roots. */
typedef struct IrShadowKind {
    uint32_t number;
    IrType type;
    bool adds_steps; /* an i64, to which offsets and elements add their bytes */
} IrShadowKind;

typedef struct IrShadows {
    IrFunction *function;
    Arena *arena;
    IrBlockRef first_block; /* as for ir_derivation */
    IrRef (*of_root)(void *context, IrRef root, IrShadowKind kind);
    void *context;
    ArenaMap made; /* by value and the kind's number */
} IrShadows;

/* It is there wherever `ref` is. */
IrRef ir_shadow(IrShadows *shadows, IrRef ref, IrShadowKind kind);

#endif
