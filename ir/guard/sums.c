/* Sums whose terms are not independent, so that adding their intervals gives too wide a one. The
 * sum is written in another way that is equal even if it wraps, and both intervals then hold. */
#include "ir/build.h"
#include "ir/guard/facts.h"

enum { TERM_LIMIT = 8, TERM_DEPTH = 6 };

typedef struct Term {
    IrRef ref;
    GuardRef factor;
} Term;

typedef struct Sum {
    GuardFacts *facts;
    IrType type;
    Term terms[TERM_LIMIT];
    uint32_t count;
    bool overflowed, regrouped;
    GuardRef parts; /* the total of what is no longer among the terms */
} Sum;

/* A whole that is `high * unit + low`. */
typedef struct Split {
    GuardRef high, unit, low;
} Split;

static GuardRef apply(const Sum *sum, IrOp op, GuardRef a, GuardRef b)
{
    return guard_apply(sum->facts->nodes, op, sum->type, a, b);
}

static GuardRef operand_node(const Sum *sum, IrRef ref, uint32_t position)
{
    return sum->facts->values[ir_operand(sum->facts->function, ref, position)].now.node;
}

static void add_term(Sum *sum, IrRef ref, GuardRef factor)
{
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->terms[i].ref == ref) {
            sum->terms[i].factor = apply(sum, IR_ADD, sum->terms[i].factor, factor);
            sum->regrouped |= !ir_is_constant(sum->facts->function, ref, NULL);
            return;
        }
    if (sum->count == TERM_LIMIT)
        sum->overflowed = true;
    else
        sum->terms[sum->count++] = (Term){ref, factor};
}

static void expand(Sum *sum, IrRef ref, GuardRef factor, unsigned depth)
{
    const IrFunction *function = sum->facts->function;
    IrOp op = ir_value(function, ref)->op;
    if (depth == 0 || sum->overflowed ||
        (op != IR_ADD && op != IR_SUB && op != IR_MUL && op != IR_SHL)) {
        add_term(sum, ref, factor);
        return;
    }
    IrRef left = ir_operand(function, ref, 0), right = ir_operand(function, ref, 1);
    if (op == IR_ADD || op == IR_SUB) {
        expand(sum, left, factor, depth - 1);
        expand(sum, right, op == IR_ADD ? factor : apply(sum, IR_SUB, GUARD_FALSE, factor),
               depth - 1);
    } else if (op == IR_SHL || ir_is_fixed(function, right)) {
        expand(sum, left, apply(sum, op, factor, operand_node(sum, ref, 1)), depth - 1);
    } else if (ir_is_fixed(function, left)) {
        expand(sum, right, apply(sum, op, factor, operand_node(sum, ref, 0)), depth - 1);
    } else {
        add_term(sum, ref, factor);
    }
}

static bool is_low_part(IrOp op)
{
    return op == IR_SREM || op == IR_UREM || op == IR_AND;
}

static bool is_high_part(IrOp op)
{
    return op == IR_SDIV || op == IR_UDIV || op == IR_ASHR || op == IR_LSHR;
}

/* How `op` cuts a whole in two, given its other operand. */
static Split split_by(const Sum *sum, IrOp op, GuardRef whole, GuardRef by)
{
    GuardRef minus_one = guard_number(sum->facts->nodes, -1);
    if (op == IR_AND)
        return (Split){apply(sum, IR_AND, whole, apply(sum, IR_SUB, minus_one, by)), GUARD_TRUE,
                       apply(sum, IR_AND, whole, by)};
    if (op == IR_ASHR || op == IR_LSHR) {
        GuardRef unit = apply(sum, IR_SHL, GUARD_TRUE, by);
        return (Split){apply(sum, op, whole, by), unit,
                       apply(sum, IR_AND, whole, apply(sum, IR_ADD, unit, minus_one))};
    }
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    return (Split){apply(sum, is_signed ? IR_SDIV : IR_UDIV, whole, by), by,
                   apply(sum, is_signed ? IR_SREM : IR_UREM, whole, by)};
}

static void add_product(Sum *sum, GuardRef factor, GuardRef node)
{
    sum->parts = apply(sum, IR_ADD, sum->parts, apply(sum, IR_MUL, factor, node));
}

/* If one term is a part of the other, as `i % n` is of `i`, puts the whole's two parts, which are
 * independent, in place of both. */
static void split_whole(Sum *sum, Term *whole, Term *part)
{
    const IrFunction *function = sum->facts->function;
    IrOp op = ir_value(function, part->ref)->op;
    if (!is_low_part(op) && !is_high_part(op))
        return;
    uint32_t position = op == IR_AND && ir_operand(function, part->ref, 1) == whole->ref;
    if (ir_operand(function, part->ref, position) != whole->ref)
        return;

    Split split = split_by(sum, op, operand_node(sum, part->ref, position),
                           operand_node(sum, part->ref, 1 - position));
    GuardRef *known = is_low_part(op) ? &split.low : &split.high;
    *known = guard_combine(sum->facts->nodes, GUARD_MEET, *known,
                           sum->facts->values[part->ref].now.node);
    GuardRef of_high = apply(sum, IR_MUL, whole->factor, split.unit), of_low = whole->factor;
    GuardRef *shared = is_low_part(op) ? &of_low : &of_high;
    *shared = apply(sum, IR_ADD, *shared, part->factor);
    add_product(sum, of_high, split.high);
    add_product(sum, of_low, split.low);
    whole->ref = part->ref = IR_NONE;
    sum->regrouped = true;
}

/* `2 * i - i % n` is `2 * n * (i / n) + i % n`, and `i * n - i` is `i * (n - 1)`. */
static GuardRef collect_terms(GuardFacts *facts, IrRef ref, GuardRef node)
{
    Sum sum = {.facts = facts, .type = ir_type_of(facts->function, ref), .parts = GUARD_FALSE};
    expand(&sum, ref, GUARD_TRUE, TERM_DEPTH);
    if (sum.overflowed)
        return node;
    for (uint32_t whole = 0; whole < sum.count; whole++)
        for (uint32_t part = 0; part < sum.count && sum.terms[whole].ref; part++)
            if (sum.terms[part].ref)
                split_whole(&sum, &sum.terms[whole], &sum.terms[part]);
    if (!sum.regrouped)
        return node;
    for (uint32_t i = 0; i < sum.count; i++)
        if (sum.terms[i].ref)
            add_product(&sum, sum.terms[i].factor, facts->values[sum.terms[i].ref].now.node);
    return guard_combine(facts->nodes, GUARD_MEET, node, sum.parts);
}

static uint64_t *sum_of(GuardFacts *facts, IrRef a, IrRef b)
{
    IrRef key[] = {a < b ? a : b, a < b ? b : a};
    return arena_map_at(facts->nodes->arena, &facts->sums, key, sizeof key);
}

/* `row + x + dx` is grouped from the left, but what was tested is `x + dx`. */
static GuardRef reuse_pair(GuardFacts *facts, IrRef sum, GuardRef node)
{
    const IrFunction *function = facts->function;
    const IrValue *value = ir_value(function, sum);
    for (uint32_t way = 0; way < 4; way++) {
        IrRef inner = ir_operand(function, sum, way / 2);
        if (ir_value(function, inner)->op != IR_ADD)
            continue;
        IrRef pair = (IrRef)*sum_of(facts, ir_operand(function, inner, way % 2),
                                    ir_operand(function, sum, 1 - (way / 2)));
        if (!pair || !ir_dominates(&facts->nest.cfg, ir_value(function, pair)->block, value->block))
            continue;
        GuardRef rest = facts->values[ir_operand(function, inner, 1 - (way % 2))].now.node;
        GuardRef regrouped =
            guard_apply(facts->nodes, IR_ADD, value->type, rest, guard_value(facts, pair));
        node = guard_combine(facts->nodes, GUARD_MEET, node, regrouped);
    }
    *sum_of(facts, ir_operand(function, sum, 0), ir_operand(function, sum, 1)) = sum;
    return node;
}

GuardRef guard_regroup(GuardFacts *facts, IrRef sum, GuardRef node)
{
    if (ir_value(facts->function, sum)->op == IR_ADD)
        node = reuse_pair(facts, sum, node);
    return collect_terms(facts, sum, node);
}
