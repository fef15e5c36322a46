/* Which values may differ between iterations that run side by side, through their operands or
 * through branches that those take differently. Where only pure values matter, see ir_is_uniform.
 */
#ifndef CILGPU_IR_ANALYSIS_UNIFORMITY_H
#define CILGPU_IR_ANALYSIS_UNIFORMITY_H

#include "ir/ir.h"

typedef enum IrVariation { IR_AS_OPERANDS, IR_ALWAYS_UNIFORM, IR_ALWAYS_VARYING } IrVariation;

typedef struct IrUniformity IrUniformity;

/* For each value. It may read `varies`, which only grows. */
typedef IrVariation IrVariationRule(const IrUniformity *uniformity, IrRef ref);

struct IrUniformity {
    const IrFunction *function;
    IrVariationRule *rule;
    const void *context;
    const bool *barriers; /* by block, or NULL: where all wait for each other */
    bool ignores_branches;

    bool *varies; /* by value */
    bool splits;  /* they may part ways before a barrier */
};

/* Sets `varies` and `splits`. */
void ir_find_uniformity(IrUniformity *uniformity, Arena *arena);

/* Says that the parallel iteration varies. */
IrVariationRule ir_from_iteration;

/* By value: whether it is computed from one that the rule says varies. Branches do not count. */
bool *ir_find_varying(const IrFunction *function, IrVariationRule *rule, Arena *arena);

#endif
