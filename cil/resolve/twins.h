/* A twin shadows one aspect of a value through phis and selects: which object a reference holds,
 * say, or the address in a pointer. */
#ifndef CILGPU_CIL_RESOLVE_TWINS_H
#define CILGPU_CIL_RESOLVE_TWINS_H

#include "cil/resolve/resolve.h"

typedef struct Twins Twins;

/* Builds the twin of a value that is no phi or select. It may ask for those of its operands. */
typedef IrRef TwinRule(Twins *twins, IrRef ref);

struct Twins {
    Resolver *resolver;
    TwinRule *rule;
    IrType type;
    uint32_t detail; /* the rule's own */
    IrRefList unfilled;
};

IrRef cil_twin(Twins twins, IrRef ref);
void cil_set_twin(Twins twins, IrRef ref, IrRef twin); /* in place of the rule */

/* For a rule. A phi gets its operands only later, because of cycles. */
IrRef cil_operand_twin(Twins *twins, IrRef ref, uint32_t position);

static inline bool cil_is_choice(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_PHI || ir_value(function, ref)->op == IR_SELECT;
}

/* A select's first operand is its condition. */
static inline uint32_t cil_first_choice(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_SELECT;
}

#endif
