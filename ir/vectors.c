#include "ir/vectors.h"

#include "ir/analysis/cfg.h"

static bool is_vector(const IrFunction *function, IrRef ref, const bool *vectors)
{
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_LOAD_LANES || value->op == IR_GATHER || value->op == IR_ATOMIC_LANES)
        return true;
    if (value->op == IR_ANY || value->type == IR_VOID)
        return false;
    for (uint32_t position = 0; position < value->operand_count; position++)
        if (vectors[ir_operand(function, ref, position)])
            return true;
    return false;
}

static bool spread(const IrFunction *function, const IrCfg *cfg, bool *vectors)
{
    bool progress = false;
    for (uint32_t position = 0; position < cfg->count; position++)
        IR_EACH_VALUE (function, cfg->order[position], ref) {
            if (!vectors[ref] && is_vector(function, ref, vectors))
                progress = vectors[ref] = true;
        }
    return progress;
}

bool *ir_find_vectors(const IrFunction *function, Arena *arena)
{
    bool *vectors = ARENA_NEW(arena, bool, function->values.count);
    if (function->lanes <= 1)
        return vectors;
    for (IrRef ref = 1; ref < function->values.count; ref++)
        vectors[ref] = ir_value(function, ref)->op == IR_LANE;
    IrCfg cfg = ir_cfg(function, arena);
    while (spread(function, &cfg, vectors)) {
    }
    return vectors;
}
