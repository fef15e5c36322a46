/* What follows from a condition being true or false. */
#include "ir/analysis/trip_count.h"
#include "ir/guard/facts.h"

enum { ASSUME_FUEL = 48, SOLVE_DEPTH = 3 };

typedef struct Assumption {
    GuardFacts *facts;
    const IrFunction *function;
    int fuel;
    bool is_branch;
} Assumption;

static void assume(Assumption *assumption, IrRef ref, bool nonzero);

/* A dividend is the quotient times the divisor, plus the remainder; `result` is one of the two. */
static GuardRef dividend(GuardNodes *nodes, const IrValue *division, GuardRef result, GuardRef own,
                         GuardRef divisor)
{
    IrType type = division->type;
    GuardSplit split = guard_split(nodes, division->op, type, own, divisor);
    *(ir_gives_remainder(division->op) ? &split.low : &split.high) = result;
    return guard_apply(nodes, IR_ADD, type,
                       guard_apply(nodes, IR_MUL, type, split.high, split.unit), split.low);
}

/* What an operand must be, wrapped or not, for `ref` to be `result`; else its own node. */
static GuardRef invert(const GuardFacts *facts, IrRef ref, uint32_t position, GuardRef result)
{
    GuardNodes *nodes = facts->nodes;
    const IrValue *value = ir_value(facts->function, ref);
    IrRef operand = ir_operand(facts->function, ref, position);
    IrType type = ir_type_of(facts->function, operand);
    GuardRef own = facts->values[operand].now.node;
    GuardRef other = guard_operand(facts, ref, value->operand_count - 1 - position);
    switch (value->op) {
    case IR_ADD:
        return guard_apply(nodes, IR_SUB, type, result, other);
    case IR_SUB:
        return position ? guard_apply(nodes, IR_SUB, type, other, result)
                        : guard_apply(nodes, IR_ADD, type, result, other);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return position ? own : dividend(nodes, value, result, own, other);
    case IR_SMIN:
    case IR_SMAX:
        return guard_node(nodes,
                          (GuardNode){value->op == IR_SMIN ? GUARD_RIGHT : GUARD_LEFT, IR_SLE,
                                      (uint16_t)guard_bits(type), own, result, 0, 0});
    case IR_SEXT:
        return result;
    case IR_ZEXT:
        return guard_truncate(nodes, type, result);
    default:
        return own;
    }
}

/* Narrows a value, then the operands that can be worked out from it. */
static void solve(GuardFacts *facts, IrRef ref, GuardRef node, unsigned depth)
{
    guard_narrow(facts, ref, node);
    const IrValue *value = ir_value(facts->function, ref);
    if (depth == 0 || value->op == IR_PHI || value->operand_count == 0)
        return;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        IrRef operand = ir_operand(facts->function, ref, i);
        GuardRef own = facts->values[operand].now.node;
        GuardRef solved = invert(facts, ref, i, node);
        if (solved != own)
            solve(facts, operand, guard_combine(facts->nodes, GUARD_MEET, own, solved), depth - 1);
    }
    guard_narrow(facts, ref, node); /* so that it is not computed again from its operands */
}

/* Tells widening where a loop's phi, perhaps with a constant added, is likely to stop. */
static void note_limit(GuardFacts *facts, IrRef ref, GuardRef limit)
{
    const IrFunction *function = facts->function;
    int64_t constant = 0;
    if (ir_value(function, ref)->op == IR_ADD &&
        ir_is_constant(function, ir_operand(function, ref, 1), &constant))
        ref = ir_operand(function, ref, 0);
    GuardValue *phi = &facts->values[ref];
    if (!phi->carry)
        return;
    phi->limit = phi->limit ? phi->limit : limit;
    GuardBlock *header = &facts->blocks[ir_value(function, ref)->block];
    if (!phi->step)
        return;
    header->primary = header->primary ? header->primary : ref;
    if (header->primary == ref && phi->step != 1 && phi->step != -1)
        guard_narrow_by_count(facts, ref); /* it stops on a multiple of its step */
}

static void assume_comparison(Assumption *assumption, IrComparison comparison)
{
    GuardFacts *facts = assumption->facts;
    const IrFunction *function = assumption->function;
    IrOp op = comparison.op;
    IrRef sides[] = {comparison.left, comparison.right};
    IrType type = ir_type_of(function, sides[0]);
    GuardRef before[2];
    for (unsigned i = 0; i < 2; i++)
        before[i] = guard_value(facts, sides[i]);
    for (unsigned i = 0; i < 2; i++) {
        GuardNode part = {i ? GUARD_RIGHT : GUARD_LEFT, (uint8_t)op, (uint16_t)guard_bits(type),
                          facts->values[sides[i]].now.node, before[1 - i]};
        solve(facts, sides[i], guard_node(facts->nodes, part), SOLVE_DEPTH);
        if (assumption->is_branch)
            note_limit(facts, sides[i], before[1 - i]);
    }
    if (op != IR_NE)
        guard_add_bound(
            facts, sides[0],
            (GuardBound){sides[1], op == IR_SLT || op == IR_ULT, op == IR_ULT || op == IR_ULE});
    if (op == IR_EQ)
        guard_add_bound(facts, sides[1], (GuardBound){sides[0], false, false});
    for (unsigned i = 0; i < 2 && (op == IR_EQ || op == IR_NE); i++) {
        int64_t constant = 0;
        if (ir_is_constant(function, sides[i], &constant) && (constant == 0 || op == IR_EQ))
            assume(assumption, sides[1 - i], constant != 0 || op == IR_NE);
    }
}

static void assume_edge(Assumption *assumption, IrBlockRef from, IrBlockRef to)
{
    const IrBlock *block = ir_block(assumption->function, from);
    if (block->successor_count == 2)
        assume(assumption, ir_operand(assumption->function, block->last, 0),
               block->successors[0] == to);
}

/* The conditions that led from below `top`, which dominates it, to `block`. */
static void assume_path(Assumption *assumption, IrBlockRef top, IrBlockRef block)
{
    if (block == top || assumption->fuel-- <= 0)
        return;
    assume_path(assumption, top, assumption->facts->nest.cfg.dominator[block]);
    IrBlockRef entry = assumption->facts->blocks[block].sole_entry;
    if (entry)
        assume_edge(assumption, entry, block);
}

/* The position of the one operand, from `first` on, that is not a constant of the other truth. */
static bool find_sole_source(const IrFunction *function, IrRef ref, uint32_t first, bool nonzero,
                             uint32_t *source)
{
    uint32_t count = 0;
    for (uint32_t i = first; i < ir_value(function, ref)->operand_count && count < 2; i++) {
        int64_t constant = 0;
        if (!ir_is_constant(function, ir_operand(function, ref, i), &constant) ||
            (constant != 0) == nonzero) {
            *source = i;
            count++;
        }
    }
    return count == 1;
}

/* `a && b` kept in a variable is a phi of b and false: if it is true, control came through b. */
static void assume_phi(Assumption *assumption, IrRef phi, bool nonzero)
{
    const IrFunction *function = assumption->function;
    const IrCfg *cfg = &assumption->facts->nest.cfg;
    uint32_t source = 0;
    if (assumption->facts->values[phi].carry ||
        !find_sole_source(function, phi, 0, nonzero, &source))
        return;
    IrBlockRef block = ir_value(function, phi)->block;
    IrBlockRef from = ir_block(function, block)->predecessors.items[source];
    if (cfg->position[from] == IR_UNREACHED)
        return;
    assume_path(assumption, cfg->dominator[block], from);
    assume_edge(assumption, from, block);
    assume(assumption, ir_operand(function, phi, source), nonzero);
}

static void assume_parts(Assumption *assumption, IrRef ref, bool nonzero)
{
    const IrFunction *function = assumption->function;
    const IrValue *value = ir_value(function, ref);
    uint32_t source = 0;
    int64_t constant = 0;
    IrComparison comparison = ir_comparison(function, ref, nonzero);
    if (comparison.left) {
        assume_comparison(assumption, comparison);
    } else if (value->op == (nonzero ? IR_AND : IR_OR) || value->op == IR_ZEXT ||
               value->op == IR_SEXT || (value->op == IR_TRUNCATE && nonzero)) {
        IR_EACH_OPERAND (function, ref, operand)
            assume(assumption, operand, nonzero);
    } else if (value->op == IR_XOR && value->type == IR_BOOL) {
        for (uint32_t i = 0; i < 2; i++)
            if (ir_is_constant(function, ir_operand(function, ref, i), &constant))
                assume(assumption, ir_operand(function, ref, 1 - i), nonzero != (constant != 0));
    } else if (value->op == IR_SELECT && find_sole_source(function, ref, 1, nonzero, &source)) {
        assume(assumption, ir_operand(function, ref, 0), source == 1);
        assume(assumption, ir_operand(function, ref, source), nonzero);
    } else if (value->op == IR_PHI) {
        assume_phi(assumption, ref, nonzero);
    }
}

static void assume(Assumption *assumption, IrRef ref, bool nonzero)
{
    if (assumption->fuel-- <= 0)
        return;
    GuardFacts *facts = assumption->facts;
    assume_parts(assumption, ref, nonzero);
    if (ir_type_of(assumption->function, ref) == IR_BOOL)
        guard_narrow(facts, ref, nonzero ? GUARD_TRUE : GUARD_FALSE);
}

void guard_assume(GuardFacts *facts, IrRef condition, bool truth)
{
    assume(&(Assumption){facts, facts->function, ASSUME_FUEL, false}, condition, truth);
}

void guard_assume_edge(GuardFacts *facts, IrBlockRef from, IrBlockRef to)
{
    assume_edge(&(Assumption){facts, facts->function, ASSUME_FUEL, true}, from, to);
}
