/* Tightens the interval of a sum by collecting like terms. Where terms are not independent, adding
 * their intervals gives too wide a one. So the sum is written in another way that is equal even if
 * it wraps, and both intervals then hold. */
#include "ir/guard/facts.h"

/* Longer sums are seldom indices, and would swell the program. */
enum { VALUE_LIMIT = 8 };

/* A value, times the total of its coefficients. */
typedef struct Term {
    IrRef ref;
    GuardRef factor;
} Term;

typedef struct Sum {
    GuardFacts *facts;
    IrType type;
    Term terms[IR_TERM_LIMIT];
    uint32_t count;
    GuardRef parts; /* the total of what is not among the terms */
} Sum;

static GuardRef apply(const Sum *sum, IrOp op, GuardRef a, GuardRef b)
{
    return guard_apply(sum->facts->nodes, op, sum->type, a, b);
}

/* Zero for a constant or a parameter, which is one number at launch. */
static uint32_t spread_of(const IrNest *nest, IrRef ref)
{
    return ir_level(nest, ref) + !ir_is_fixed(nest->function, ref);
}

/* The value among the factors that varies most, or none. */
static IrRef varying_factor(const IrNest *nest, const IrTerm *term)
{
    IrRef found = IR_NONE;
    IR_EACH_FACTOR (term, factor)
        if (!(*factor & IR_POWER_OF_TWO) &&
            (!found || spread_of(nest, *factor) > spread_of(nest, found)))
            found = *factor;
    return found;
}

/* Lists the varying values of a form, each once, and as yet without factors. */
static Sum gather(GuardFacts *facts, IrRef ref)
{
    Sum sum = {.facts = facts, .type = ir_type_of(facts->function, ref), .parts = GUARD_FALSE};
    IrForm form = ir_form_of(&facts->nest, ref);
    IR_EACH_TERM (form, term) {
        sum.terms[sum.count] = (Term){varying_factor(&facts->nest, term), GUARD_FALSE};
        uint32_t first = 0;
        while (sum.terms[first].ref != sum.terms[sum.count].ref)
            first++;
        sum.count += first == sum.count && sum.terms[first].ref;
    }
    return sum;
}

static void add_factors(Sum *sum, IrForm form)
{
    const GuardFacts *facts = sum->facts;
    IR_EACH_TERM (form, term) {
        IrRef varying = varying_factor(&facts->nest, term);
        GuardRef product = guard_number(facts->nodes, term->coefficient), *total = &sum->parts;
        bool is_divided = false;
        IR_EACH_FACTOR (term, factor) {
            GuardRef node = *factor & IR_POWER_OF_TWO ? guard_symbol(facts, *factor)
                                                      : facts->values[*factor].now.node;
            if (*factor != varying || is_divided)
                product = apply(sum, IR_MUL, product, node);
            is_divided |= *factor == varying;
        }
        for (uint32_t i = 0; i < sum->count; i++)
            total = sum->terms[i].ref == varying ? &sum->terms[i].factor : total;
        *total = apply(sum, IR_ADD, *total, product);
    }
}

static void add_product(Sum *sum, GuardRef factor, GuardRef node)
{
    sum->parts = apply(sum, IR_ADD, sum->parts, apply(sum, IR_MUL, factor, node));
}

/* If one term is a part of the other, puts the whole's two parts, which are independent, in place
 * of both. */
static void split_whole(Sum *sum, Term *whole, Term *part)
{
    const IrFunction *function = sum->facts->function;
    IrPart cut = ir_part_of(function, part->ref, whole->ref);
    if (!cut.whole)
        return;
    const GuardValue *values = sum->facts->values;
    GuardSplit split = guard_split(sum->facts->nodes, cut.op, ir_type_of(function, part->ref),
                                   values[cut.whole].now.node, values[cut.by].now.node);
    GuardRef *known = ir_gives_remainder(cut.op) ? &split.low : &split.high;
    *known = guard_combine(sum->facts->nodes, GUARD_MEET, *known, values[part->ref].now.node);
    GuardRef of_high = apply(sum, IR_MUL, whole->factor, split.unit), of_low = whole->factor;
    GuardRef *shared = ir_gives_remainder(cut.op) ? &of_low : &of_high;
    *shared = apply(sum, IR_ADD, *shared, part->factor);
    add_product(sum, of_high, split.high);
    add_product(sum, of_low, split.low);
    whole->ref = part->ref = IR_NONE;
}

/* `2 * i - i % n` is `2 * n * (i / n) + i % n`, and `i * n - i` is `i * (n - 1)`. */
static GuardRef collect_terms(GuardFacts *facts, IrRef ref, GuardRef node)
{
    const IrFunction *function = facts->function;
    Sum sum = gather(facts, ref);
    bool is_related = sum.count < gather(facts, ir_operand(function, ref, 0)).count +
                                      gather(facts, ir_operand(function, ref, 1)).count &&
                      sum.terms[0].ref != ref;
    for (uint32_t pair = 0; pair < sum.count * sum.count && !is_related; pair++)
        is_related =
            ir_part_of(function, sum.terms[pair % sum.count].ref, sum.terms[pair / sum.count].ref)
                .whole;
    if (!is_related || sum.count > VALUE_LIMIT)
        return node;
    add_factors(&sum, ir_form_of(&facts->nest, ref));
    for (uint32_t whole = 0; whole < sum.count; whole++)
        for (uint32_t part = 0; part < sum.count && sum.terms[whole].ref; part++)
            if (sum.terms[part].ref)
                split_whole(&sum, &sum.terms[whole], &sum.terms[part]);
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
        GuardRef rest = guard_operand(facts, inner, 1 - (way % 2));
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
