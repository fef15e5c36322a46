#include "ir/vectors.h"

#include "ir/analysis/uniformity.h"

static IrVariation across_lanes(const IrUniformity *uniformity, IrRef ref)
{
    const IrValue *value = ir_value(uniformity->function, ref);
    if (value->op == IR_LANE || value->op == IR_LOAD_LANES || value->op == IR_GATHER ||
        value->op == IR_ATOMIC_LANES)
        return IR_ALWAYS_VARYING;
    return value->op == IR_ANY || value->type == IR_VOID ? IR_ALWAYS_UNIFORM : IR_AS_OPERANDS;
}

bool *ir_find_vectors(const IrFunction *function, Arena *arena)
{
    return function->lanes > 1 ? ir_find_varying(function, across_lanes, arena)
                               : ARENA_NEW(arena, bool, function->values.count);
}
