/* What intervals cannot say: how two values move together. */
#include "ir/build.h"
#include "ir/guard/facts.h"

enum { PROOF_FUEL = 40, PROOF_DEPTH = 5 };

/* The amount that `next` adds to `phi`, in bytes for a pointer; `next` itself if it is an OFFSET.
 */
static IrRef step_of(const IrFunction *function, IrRef phi, IrRef next)
{
    IrOp op = ir_value(function, next)->op;
    if (op != IR_ADD && op != IR_OFFSET)
        return IR_NONE;
    if (ir_operand(function, next, 0) == phi)
        return op == IR_ADD ? ir_operand(function, next, 1) : next;
    return op == IR_ADD && ir_operand(function, next, 1) == phi ? ir_operand(function, next, 0)
                                                                : IR_NONE;
}

void guard_find_counter(GuardFacts *facts, IrRef phi)
{
    const IrFunction *function = facts->function;
    IrBlockRef header = ir_value(function, phi)->block;
    const IrBlockList *predecessors = &ir_block(function, header)->predecessors;
    IrRef start = IR_NONE;
    IrRef step = IR_NONE;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef operand = ir_operand(function, phi, i);
        if (predecessors->items[i] == facts->blocks[header].sole_entry) {
            start = operand;
            continue;
        }
        IrRef own = step_of(function, phi, operand);
        if (!own || (step && own != step))
            return;
        step = own;
    }
    if (!start || !step)
        return;
    IrBlockRef home = ir_value(function, step)->block;
    if (ir_type_of(function, step) == IR_POINTER || !home ||
        (home != header && ir_dominates(&facts->cfg, home, header))) {
        facts->values[phi].start = start;
        facts->values[phi].step = step;
    }
}

static GuardRef at_most(GuardNodes *nodes, GuardRef a, GuardRef b)
{
    return guard_apply(nodes, IR_SLE, IR_I64, a, b);
}

/* Of conditions, GUARD_FALSE being one that nothing proves. */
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

/* True if adding `step` to `node` does not wrap, nor any difference of its values in 64 bits. */
static GuardRef has_room(GuardNodes *nodes, GuardRef node, IrType type, int64_t step)
{
    IrInterval room = interval_full(type == IR_I64 ? 62 : guard_bits(type));
    GuardRef above = at_most(nodes, guard_number(nodes, room.low - (step < 0 ? step : 0)), node);
    return both(nodes, above,
                at_most(nodes, node, guard_number(nodes, room.high - (step > 0 ? step : 0))));
}

void guard_count_by_clock(GuardFacts *facts, IrRef counter)
{
    GuardNodes *nodes = facts->nodes;
    const IrFunction *function = facts->function;
    IrType type = ir_type_of(function, counter);
    const GuardValue *own = &facts->values[counter];
    IrRef clock_ref = facts->blocks[ir_value(function, counter)->block].clock;
    const GuardValue *clock = &facts->values[clock_ref];
    int64_t tick = ir_value(function, clock->step)->immediate;

    GuardRef run = guard_apply(nodes, IR_SUB, IR_I64, clock->now.node, clock->entering);
    GuardRef turns = guard_apply(nodes, IR_SDIV, IR_I64, run, guard_number(nodes, tick));
    turns = guard_combine(nodes, GUARD_MEET, turns, guard_range(nodes, 0, INT64_MAX));
    GuardRef step = type == IR_POINTER
                        ? guard_number(nodes, ir_value(function, own->step)->immediate)
                        : facts->values[own->step].now.node;
    GuardRef moved = guard_apply(nodes, IR_MUL, IR_I64, turns, step);
    GuardRef counted = guard_apply(nodes, IR_ADD, type, own->entering, moved);
    GuardRef exact = has_room(nodes, clock->defined, ir_type_of(function, clock_ref), tick);
    GuardRef otherwise = guard_combine(nodes, GUARD_GATE, guard_unknown(nodes, type),
                                       guard_may_be(nodes, exact, false));
    counted = guard_combine(nodes, GUARD_JOIN, counted, otherwise);
    guard_narrow(facts, counter, guard_combine(nodes, GUARD_MEET, own->now.node, counted));
}

typedef struct Proof {
    GuardFacts *facts;
    IrRef goal;
    int fuel;
} Proof;

static GuardRef prove(Proof *proof, IrRef ref, int64_t margin, unsigned depth);

bool guard_is_small_constant(const IrFunction *function, IrRef ref, int64_t *constant)
{
    return ir_is_constant(function, ref, constant) && *constant > -INT16_MAX &&
           *constant < INT16_MAX;
}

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
    if (values[ref].step && guard_is_small_constant(function, values[ref].step, &constant) &&
        constant < 0)
        return if_at_least(nodes, prove(proof, values[ref].start, margin, depth),
                           values[ref].defined, lowest - constant);
    if (value->operand_count != 2 || value->op == IR_PHI)
        return GUARD_FALSE;
    IrRef left = ir_operand(function, ref, 0);
    IrRef right = ir_operand(function, ref, 1);
    if (value->op == IR_ADD && guard_is_small_constant(function, right, &constant))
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
    if (ir_op_info[ir_value(function, proof.goal)->op].flags & IR_FLOATS &&
        ir_value(function, proof.goal)->op != IR_ARGUMENT &&
        ir_value(function, proof.goal)->op != IR_ITERATION)
        return node;
    GuardRef proved = prove(&proof, left, op == IR_SLT || op == IR_ULT, PROOF_DEPTH);
    if (op == IR_ULT || op == IR_ULE)
        proved = if_at_least(facts->nodes, proved, facts->values[left].now.node, 0);
    return either(facts->nodes, node, proved);
}
