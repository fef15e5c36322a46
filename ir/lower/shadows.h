/* A shadow is a value that follows another through its phis and selects, and tells at run time
 * something about what they chose: which object a reference holds, say, or a pointer's offset. */
#ifndef CILGPU_IR_LOWER_SHADOWS_H
#define CILGPU_IR_LOWER_SHADOWS_H

#include "ir/build.h"

typedef struct IrShadows IrShadows;

/* Builds the shadow of a value that is no phi or select, or that lies before `first_block`. */
typedef IrRef IrShadowRule(IrShadows *shadows, IrRef ref);

/* The shadows of one kind. */
struct IrShadows {
    IrFunction *function;
    Arena *arena;
    ArenaMap *made; /* by value, rule and detail, so that several kinds may share it */
    IrShadowRule *rule;
    IrType type;
    uint32_t detail; /* for the rule, as is the context */
    void *context;
    IrBlockRef first_block; /* as for ir_derivation */
    IrRefList unfilled;     /* the choices whose shadows have no operands yet */
};

/* The shadow is available wherever `ref` is. */
IrRef ir_shadow(IrShadows shadows, IrRef ref);

/* Gives `ref` a shadow in place of what the rule would build. */
void ir_set_shadow(IrShadows shadows, IrRef ref, IrRef shadow);

/* Rules call these two. The first gives an operand's shadow, which may still lack operands of its
 * own. The second adds the bytes of an offset or an element to the i64 that shadows its base. */
IrRef ir_operand_shadow(IrShadows *shadows, IrRef ref, uint32_t position);
IrRef ir_step_shadow(IrShadows *shadows, IrRef step);

#endif
