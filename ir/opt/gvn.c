/* Global value numbering, by the dominator-based method (Briggs, Cooper and Simpson, 1997). One
 * sweep in preorder folds values, merges equal ones and redundant loads, and decides checks and
 * branches from the conditions that dominate them. A table entry counts only if its block dominates
 * the present one; the sweep never returns to a subtree, so stale entries are overwritten. Edges
 * are cut at once, so a cascade of constant branches falls in a single sweep. */
#include "ir/opt/fold/fold.h"
#include "ir/opt/passes.h"

enum { LEARNING_DEPTH_LIMIT = 4 };

typedef struct Sweep {
    IrFunction *function;
    IrCfg cfg;
    IrBlockRef block;
    bool changed;
    ArenaMap values;  /* expression to value */
    ArenaMap phis;    /* operands to a phi that has them */
    ArenaMap facts;   /* positive condition to twice its block, plus its truth */
    uint32_t *epochs; /* by block: names the state of memory, and changes at every write */
    uint32_t epoch_count;
} Sweep;

static void replace(Sweep *sweep, IrRef ref, IrRef replacement)
{
    ir_replace(sweep->function, ref, replacement);
    sweep->changed = true;
}

static uint64_t *entry(const Sweep *sweep, ArenaMap *map, IrExpression key)
{
    if (ir_op_has(key.op, IR_COMMUTES) && key.operands[0] > key.operands[1]) {
        IrRef left = key.operands[0];
        key.operands[0] = key.operands[1];
        key.operands[1] = left;
    }
    return arena_map_at(ir_scratch(sweep->function), map, &key, sizeof key);
}

/* The entry that a condition shares with its opposite. Flips `holds` for the negative one. */
static uint64_t *fact_entry(Sweep *sweep, IrRef condition, bool *holds)
{
    const IrFunction *function = sweep->function;
    int64_t flips = 0;
    if (ir_value(function, condition)->op == IR_XOR &&
        ir_is_constant(function, ir_operand(function, condition, 1), &flips)) {
        condition = ir_operand(function, condition, 0);
        *holds ^= flips != 0;
    }
    IrExpression key = ir_expression_of(function, condition);
    if (!ir_is_comparison(key.op))
        key = (IrExpression){.operands = {condition}};
    else if (ir_is_negative(function, condition))
        *holds ^= ir_invert_comparison(&key);
    return entry(sweep, &sweep->facts, key);
}

static void learn(Sweep *sweep, IrRef condition, bool holds, uint32_t depth)
{
    IrExpression test = ir_expression_of(sweep->function, condition);
    if (test.op == (holds ? IR_AND : IR_OR) && depth < LEARNING_DEPTH_LIMIT) {
        learn(sweep, test.operands[0], holds, depth + 1);
        learn(sweep, test.operands[1], holds, depth + 1);
    }
    uint64_t *fact = fact_entry(sweep, condition, &holds);
    if (!ir_dominates(&sweep->cfg, (IrBlockRef)(*fact >> 1), sweep->block))
        *fact = (uint64_t)sweep->block << 1 | holds;
}

static void set_operand(Sweep *sweep, IrRef ref, uint32_t position, bool holds)
{
    IrRef constant = ir_constant(sweep->function, IR_BOOL, holds);
    ir_value(sweep->function, ref)->operands[position] = constant;
    sweep->changed = true;
}

static void apply_facts(Sweep *sweep, IrRef ref, uint32_t position)
{
    IrRef operand = ir_operand(sweep->function, ref, position);
    if (ir_type_of(sweep->function, operand) != IR_BOOL ||
        ir_is_constant(sweep->function, operand, NULL))
        return;
    bool is_positive = true;
    uint64_t fact = *fact_entry(sweep, operand, &is_positive);
    if (ir_dominates(&sweep->cfg, (IrBlockRef)(fact >> 1), sweep->block))
        set_operand(sweep, ref, position, (fact & 1) == is_positive);
}

/* The key of a load, or of the load that would read what a store wrote. */
static IrExpression memory_key(const Sweep *sweep, IrRef pointer, IrType type)
{
    return (IrExpression){sweep->epochs[sweep->block], IR_LOAD, type, 1, {pointer}};
}

static void merge_with_equal(Sweep *sweep, IrRef ref)
{
    const IrFunction *function = sweep->function;
    IrExpression key = ir_expression_of(function, ref);
    if (key.op == IR_LOAD)
        key = memory_key(sweep, key.operands[0], key.type);
    else if (!ir_op_has(key.op, IR_PURE) || key.operand_count > IR_EXPRESSION_OPERANDS)
        return;
    uint64_t *known = entry(sweep, &sweep->values, key);
    IrRef equal = ir_current(function, (IrRef)*known);
    if (equal && equal != ref &&
        (ir_has(function, equal, IR_BLOCKLESS) ||
         ir_dominates(&sweep->cfg, ir_value(function, equal)->block, sweep->block)))
        replace(sweep, ref, equal);
    else
        *known = ref;
}

static void visit_expression(Sweep *sweep, IrRef ref)
{
    IrFunction *function = sweep->function;
    const IrValue *value = ir_value(function, ref);
    IrExpression expression;
    if (ir_expression(function, value->op, value->type, value->immediate, value->operand_count,
                      value->operands, &expression)) {
        IrBuilder builder = ir_builder_before(function, ref);
        IrRef first_built = function->values.count;
        IrRef folded = ir_fold(&builder, &expression);
        for (IrRef built = first_built; built < function->values.count; built++)
            if (ir_value(function, built)->block)
                merge_with_equal(sweep, built);
        if (folded) {
            replace(sweep, ref, folded);
            return;
        }
        for (uint32_t position = 0; position < expression.operand_count; position++)
            ir_value(function, ref)->operands[position] = expression.operands[position];
    }
    merge_with_equal(sweep, ref);
}

/* The bool that an integer 0 or 1 stands for, or none. */
static IrRef as_bool(IrFunction *function, IrRef ref)
{
    int64_t bits = 0;
    if (!ir_is_constant(function, ref, &bits))
        return ir_widened_bool(function, ref);
    return (uint64_t)bits <= 1 ? ir_constant(function, IR_BOOL, bits) : IR_NONE;
}

/* A phi of widened bools is a widened phi of bools, which a branch can be threaded through. */
static IrRef narrow_phi(IrFunction *function, IrRef ref)
{
    IrValue phi = *ir_value(function, ref);
    if (!ir_is_integer(phi.type))
        return IR_NONE;
    for (uint32_t position = 0; position < phi.operand_count; position++)
        if (!as_bool(function, ir_operand(function, ref, position)))
            return IR_NONE;
    IrRef narrow = ir_phi(function, phi.block, IR_BOOL);
    IrRef *operands = ir_value(function, narrow)->operands;
    for (uint32_t position = 0; position < phi.operand_count; position++)
        operands[position] = as_bool(function, ir_operand(function, ref, position));
    IrBuilder builder = ir_builder_after_phis(function, phi.block);
    return ir_unary(&builder, IR_ZEXT, phi.type, narrow);
}

/* The one value among the operands, apart from the phi itself, or none. */
static IrRef sole_operand(const IrFunction *function, IrRef ref)
{
    const IrValue *phi = ir_value(function, ref);
    IrRef sole = IR_NONE;
    for (uint32_t position = 0; position < phi->operand_count; position++) {
        IrRef operand = ir_operand(function, ref, position);
        if (operand != ref && sole && operand != sole)
            return IR_NONE;
        if (operand != ref)
            sole = operand;
    }
    return sole;
}

static IrRef twin_phi(Sweep *sweep, IrRef ref)
{
    const IrFunction *function = sweep->function;
    const IrValue *phi = ir_value(function, ref);
    for (uint32_t position = 0; position < phi->operand_count; position++)
        phi->operands[position] = ir_operand(function, ref, position);
    uint64_t *known = arena_map_at(ir_scratch(function), &sweep->phis, phi->operands,
                                   phi->operand_count * sizeof(IrRef));
    if (ir_value(function, (IrRef)*known)->block == phi->block)
        return (IrRef)*known;
    *known = ref;
    return IR_NONE;
}

static void visit_phi(Sweep *sweep, IrRef ref)
{
    IrRef simpler = sole_operand(sweep->function, ref);
    if (!simpler)
        simpler = narrow_phi(sweep->function, ref);
    if (!simpler)
        simpler = twin_phi(sweep, ref);
    if (simpler)
        replace(sweep, ref, simpler);
}

/* False if the check always fails, and so now ends its block. */
static bool visit_check(Sweep *sweep, IrRef ref)
{
    IrFunction *function = sweep->function;
    IrExpression check = ir_expression_of(function, ref);
    int64_t holds = 0;
    if (!ir_is_constant(function, check.operands[0], &holds)) {
        learn(sweep, check.operands[0], true, 0);
        return true;
    }
    IrBuilder builder = {function, sweep->block, IR_NONE, ir_value(function, ref)->site};
    sweep->changed = true;
    while (!holds && ir_value(function, ref)->next)
        ir_remove(function, ir_value(function, ref)->next);
    ir_remove(function, ref);
    if (!holds)
        ir_insert(&builder, IR_FAULT, IR_VOID, check.immediate, check.operand_count - 1,
                  ir_value(function, ref)->operands + 1);
    return holds;
}

static void visit_branch(Sweep *sweep, IrRef ref)
{
    IrFunction *function = sweep->function;
    IrRef condition = ir_operand(function, ref, 0);
    int64_t holds = 0;
    if (ir_is_constant(function, condition, &holds)) {
        ir_decide_branch(function, sweep->block, holds ? 0 : 1);
        sweep->changed = true;
    } else if (ir_is_negative(function, condition)) {
        IrBuilder builder = ir_builder_before(function, ref);
        IrRef positive = ir_not(&builder, condition);
        ir_value(function, ref)->operands[0] = positive;
        IrBlockRef *successors = ir_block(function, sweep->block)->successors;
        IrBlockRef if_true = successors[0];
        successors[0] = successors[1];
        successors[1] = if_true;
        sweep->changed = true;
    }
}

static void visit_write(Sweep *sweep, IrRef ref)
{
    IrExpression write = ir_expression_of(sweep->function, ref);
    sweep->epochs[sweep->block] = ++sweep->epoch_count;
    if (write.op != IR_STORE)
        return;
    IrType type = ir_type_of(sweep->function, write.operands[1]);
    *entry(sweep, &sweep->values, memory_key(sweep, write.operands[0], type)) = write.operands[1];
}

static void visit_values(Sweep *sweep)
{
    IrFunction *function = sweep->function;
    IR_EACH_VALUE (function, sweep->block, ref) {
        IrOp op = ir_value(function, ref)->op;
        if (op == IR_PHI) {
            visit_phi(sweep, ref);
            continue;
        }
        for (uint32_t position = 0; position < ir_value(function, ref)->operand_count; position++)
            apply_facts(sweep, ref, position);
        if (op == IR_CHECK && !visit_check(sweep, ref))
            return;
        if (op == IR_BRANCH)
            visit_branch(sweep, ref);
        else if (ir_op_has(op, IR_WRITES))
            visit_write(sweep, ref);
        else
            visit_expression(sweep, ref);
    }
}

/* What is known here also holds for the bools that this block hands to phis. */
static void visit_edge(Sweep *sweep, uint32_t side)
{
    const IrFunction *function = sweep->function;
    const IrBlock *block = ir_block(function, sweep->block);
    IrBlockRef target = block->successors[side];
    IrRef condition = block->successor_count == 2 ? ir_operand(function, block->last, 0) : IR_NONE;
    IR_EACH_PHI (function, target, phi) {
        if (ir_type_of(function, phi) != IR_BOOL)
            continue;
        uint32_t position = ir_predecessor_position(function, target, sweep->block);
        if (ir_operand(function, phi, position) == condition)
            set_operand(sweep, phi, position, side == 0);
        else
            apply_facts(sweep, phi, position);
    }
}

static bool is_still_entered(const Sweep *sweep)
{
    const IrBlockList *predecessors = &ir_block(sweep->function, sweep->block)->predecessors;
    for (uint32_t position = 0; position < predecessors->count; position++)
        if (!ir_dominates(&sweep->cfg, sweep->block, predecessors->items[position]))
            return true;
    return sweep->block == IR_ENTRY_BLOCK;
}

static void visit_block(Sweep *sweep)
{
    IrFunction *function = sweep->function;
    const IrBlock *block = ir_block(function, sweep->block);
    if (!is_still_entered(sweep)) {
        ir_remove(function, block->last);
        return;
    }
    IrBlockRef from = block->predecessors.count == 1 ? block->predecessors.items[0] : IR_NONE;
    sweep->epochs[sweep->block] = sweep->epochs[from] ? sweep->epochs[from] : ++sweep->epoch_count;
    if (from && ir_terminator_op(function, from) == IR_BRANCH)
        learn(sweep, ir_operand(function, ir_block(function, from)->last, 0),
              ir_side_toward(function, from, sweep->block) == 0, 0);
    visit_values(sweep);
    for (uint32_t side = 0; side < block->successor_count; side++)
        visit_edge(sweep, side);
}

bool ir_gvn(IrFunction *function)
{
    Sweep sweep = {
        .function = function,
        .cfg = ir_cfg(function, ir_scratch(function)),
        .epochs = IR_BY_BLOCK(function, uint32_t),
    };
    for (uint32_t position = 0; position < sweep.cfg.count; position++) {
        sweep.block = sweep.cfg.preorder[position];
        visit_block(&sweep);
    }
    return sweep.changed;
}
