#include "codegen/llvm/opt_level.h"

#include "ir/analysis/cfg.h"

/* What each thing costs LLVM, beside one plain operation. A check is a branch and two blocks. */
enum {
    BLOCK_WEIGHT = 3,
    CHECK_WEIGHT = 12,
    LIBRARY_MATH_WEIGHT = 12,
    LOOP_WEIGHT = 150,
    PHI_OPERANDS_PER_UNIT = 2
};

/* The heaviest function for each optimisation level, which takes about ten seconds in the worst
 * shapes known.
 */
#define FULL_WEIGHT 30000.0
#define LIGHT_WEIGHT 80000.0

/* A function lighter than this takes time in proportion to its weight. */
#define LINEAR_WEIGHT 8000.0

/* The memory that LLVM needs for each unit of a function's weight. */
enum { SCALAR_MEMORY_BYTES = 3 << 10, VECTOR_MEMORY_BYTES = 16 << 10 };

static double weight_of_value(const IrValue *value)
{
    if (ir_is_approximate(value))
        return LIBRARY_MATH_WEIGHT;
    if (value->op == IR_PHI)
        return (double)value->operand_count / PHI_OPERANDS_PER_UNIT;
    return ir_op_has(value->op, IR_FAULTS) ? CHECK_WEIGHT : 1;
}

static double weight_of(const IrFunction *function, Arena *arena)
{
    IrCfg cfg = ir_cfg(function, arena);
    double weight = ((double)BLOCK_WEIGHT * cfg.count) +
                    ((double)LOOP_WEIGHT * (ir_loops(function, &cfg, arena).count - 1));
    IR_EACH_IN_ORDER (function, cfg, ref)
        weight += weight_of_value(ir_value(function, ref));
    return weight;
}

static CodegenOptLevel opt_level_for(double squares)
{
    if (squares <= FULL_WEIGHT * FULL_WEIGHT)
        return OPT_LEVEL_FULL;
    return squares <= LIGHT_WEIGHT * LIGHT_WEIGHT ? OPT_LEVEL_LIGHT : OPT_LEVEL_NONE;
}

/* Functions are compiled one by one, so their squares add up. SIMD code does not lower the
 * optimisation level: its size is bounded where it is made. */
CodegenBudget codegen_budget(const IrModule *module, Arena *arena)
{
    double squares = 0, memory_bytes = 0;
    IR_EACH_FUNCTION (module, function) {
        double weight = weight_of(function, arena);
        bool is_scalar = function->lanes <= 1;
        squares += is_scalar ? weight * (weight > LINEAR_WEIGHT ? weight : LINEAR_WEIGHT) : 0;
        memory_bytes += weight * (is_scalar ? SCALAR_MEMORY_BYTES : VECTOR_MEMORY_BYTES);
    }
    return (CodegenBudget){opt_level_for(squares), (size_t)memory_bytes};
}
