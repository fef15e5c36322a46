/* Proves that one varying value stays below another, which intervals cannot say. A search of
 * bounded depth goes back through operands and known upper bounds, and gives a condition that the
 * guard tests at launch. */
#include "ir/build.h"
#include "ir/guard/facts.h"

enum { PROOF_FUEL = 40, PROOF_DEPTH = 5 };

static GuardRef at_most(GuardNodes *nodes, GuardRef a, GuardRef b)
{
    return guard_apply(nodes, IR_SLE, IR_I64, a, b);
}

/* The conjunction of two conditions. GUARD_FALSE stands for one that nothing proves. */
static GuardRef both(GuardNodes *nodes, GuardRef a, GuardRef b)
{
    if (a == GUARD_FALSE || b == GUARD_TRUE)
        return a;
    return b == GUARD_FALSE || a == GUARD_TRUE ? b : guard_apply(nodes, IR_AND, IR_BOOL, a, b);
}

static GuardRef either(GuardNodes *nodes, GuardRef a, GuardRef b)
{
    if (a == GUARD_TRUE || b == GUARD_FALSE)
        return a;
    return b == GUARD_TRUE || a == GUARD_FALSE ? b : guard_apply(nodes, IR_OR, IR_BOOL, a, b);
}

typedef struct Proof {
    GuardFacts *facts;
    IrRef goal;
    int fuel;
} Proof;

static GuardRef prove(Proof *proof, IrRef ref, int64_t margin, unsigned depth);

/* `proved`, provided that `node` is at least `least`. */
static GuardRef if_at_least(GuardNodes *nodes, GuardRef proved, GuardRef node, int64_t least)
{
    if (proved == GUARD_FALSE)
        return proved;
    return both(nodes, proved, at_most(nodes, guard_number(nodes, least), node));
}

/* A sum that wraps downwards only gets smaller, so only a negative addend needs room. */
static GuardRef prove_from_operands(Proof *proof, IrRef ref, int64_t margin, unsigned depth)
{
    GuardNodes *nodes = proof->facts->nodes;
    const IrFunction *function = proof->facts->function;
    const GuardValue *values = proof->facts->values;
    const IrValue *value = ir_value(function, ref);
    int64_t lowest = interval_full(guard_bits(value->type)).low;
    int64_t constant = 0;
    if (values[ref].step < 0)
        return if_at_least(nodes, prove(proof, values[ref].start, margin, depth),
                           values[ref].defined, lowest - values[ref].step);
    if (value->operand_count != 2 || value->op == IR_PHI)
        return GUARD_FALSE;
    IrRef left = ir_operand(function, ref, 0);
    IrRef right = ir_operand(function, ref, 1);
    if (value->op == IR_ADD && ir_is_constant(function, right, &constant) &&
        guard_is_small(constant))
        return if_at_least(nodes, prove(proof, left, margin + constant, depth),
                           values[left].now.node, lowest - (constant < 0 ? constant : 0));
    if (value->op == IR_SREM || value->op == IR_UREM)
        return if_at_least(nodes, prove(proof, right, margin - 1, depth), values[right].now.node,
                           1);
    if (value->op == IR_SUB)
        return if_at_least(
            nodes, if_at_least(nodes, prove(proof, left, margin, depth), values[left].now.node, -1),
            values[right].now.node, 0);
    if (value->op != IR_SMIN)
        return GUARD_FALSE;
    GuardRef by_left = prove(proof, left, margin, depth);
    return either(nodes, by_left, prove(proof, right, margin, depth));
}

/* A condition under which `ref` + margin <= goal, as signed numbers that do not wrap. */
static GuardRef prove(Proof *proof, IrRef ref, int64_t margin, unsigned depth)
{
    if (ref == proof->goal)
        return margin <= 0 ? GUARD_TRUE : GUARD_FALSE;
    if (depth == 0 || proof->fuel-- <= 0)
        return GUARD_FALSE;
    GuardNodes *nodes = proof->facts->nodes;
    const GuardValue *values = proof->facts->values;
    GuardRef proved = prove_from_operands(proof, ref, margin, depth - 1);
    for (const GuardBound *bound = values[ref].now.bounds;
         bound && proved != GUARD_TRUE && proof->fuel-- > 0; bound = bound->next) {
        GuardRef by_bound = prove(proof, bound->above, margin - bound->strict, depth - 1);
        if (bound->is_unsigned)
            by_bound = if_at_least(nodes, by_bound, values[bound->above].now.node, 0);
        proved = either(nodes, proved, by_bound);
    }
    return proved;
}

GuardRef guard_relate(GuardFacts *facts, IrRef comparison, GuardRef node)
{
    const IrFunction *function = facts->function;
    IrOp op = ir_value(function, comparison)->op;
    IrRef left = ir_operand(function, comparison, 0);
    Proof proof = {facts, ir_operand(function, comparison, 1), PROOF_FUEL};
    /* A parameter is one number at launch, and intervals say all there is about that. */
    if (ir_is_fixed(function, proof.goal))
        return node;
    GuardRef proved = prove(&proof, left, op == IR_SLT || op == IR_ULT, PROOF_DEPTH);
    if (op == IR_ULT || op == IR_ULE)
        proved = if_at_least(facts->nodes, proved, facts->values[left].now.node, 0);
    return either(facts->nodes, node, proved);
}
