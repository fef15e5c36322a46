/* Values as nodes. A value computed before a fact about its operands was learnt is computed again
 * when it is next used, a few operations deep. */
#include "ir/guard/facts.h"

#include "ir/guard/reals.h"

enum { REFRESH_DEPTH = 4 };

bool guard_is_tracked(IrType type)
{
    return type == IR_BOOL || type == IR_POINTER || ir_is_integer(type);
}

void guard_define(GuardFacts *facts, IrRef ref, GuardRef node)
{
    facts->values[ref].defined = node;
    facts->values[ref].now = (GuardKnown){node, facts->time, NULL};
}

static GuardKnown *change(GuardFacts *facts, IrRef ref)
{
    LIST_PUSH(facts->nodes->arena, facts->trail, (GuardUndo){ref, facts->values[ref].now});
    return &facts->values[ref].now;
}

void guard_narrow(GuardFacts *facts, IrRef ref, GuardRef node)
{
    if (ir_value(facts->function, ref)->op == IR_CONSTANT)
        return;
    GuardKnown *known = change(facts, ref);
    known->node = node;
    known->time = ++facts->time;
}

void guard_add_bound(GuardFacts *facts, IrRef ref, GuardBound bound)
{
    if (ir_value(facts->function, ref)->op == IR_CONSTANT)
        return;
    GuardKnown *known = change(facts, ref);
    bound.next = known->bounds;
    known->bounds = arena_copy(facts->nodes->arena, &bound, sizeof bound);
}

void guard_forget(GuardFacts *facts, uint32_t trail_count)
{
    while (facts->trail.count > trail_count) {
        GuardUndo undo = facts->trail.items[--facts->trail.count];
        facts->values[undo.ref].now = undo.before;
    }
}

/* Whether the node of a value follows from those of its operands. */
static bool is_arithmetic(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (!ir_op_has(value->op, IR_PURE) || value->operand_count == 0 || value->op == IR_PHI ||
        value->op == IR_LOOKUP || !guard_is_tracked(value->type))
        return false;
    IrType first = ir_operand_type(function, ref, 0);
    if (first == IR_POINTER)
        return ir_op_has(value->op, IR_ADDRESS_STEP);
    return guard_is_tracked(first);
}

static GuardRef choose(GuardFacts *facts, IrRef select, GuardRef if_true, GuardRef if_false)
{
    GuardNodes *nodes = facts->nodes;
    GuardRef condition = guard_operand(facts, select, 0);
    if_true = guard_combine(nodes, GUARD_GATE, if_true, guard_may_be(nodes, condition, true));
    if_false = guard_combine(nodes, GUARD_GATE, if_false, guard_may_be(nodes, condition, false));
    return guard_combine(nodes, GUARD_JOIN, if_true, if_false);
}

static GuardRef from_operands(GuardFacts *facts, IrRef ref)
{
    GuardNodes *nodes = facts->nodes;
    const IrValue *value = ir_value(facts->function, ref);
    IrType type = ir_operand_type(facts->function, ref, 0);
    GuardRef a = guard_operand(facts, ref, 0);
    GuardRef b = guard_operand(facts, ref, value->operand_count > 1);
    switch (value->op) {
    case IR_SELECT:
        return choose(facts, ref, b, guard_operand(facts, ref, 2));
    case IR_SEXT:
        return type == IR_BOOL ? guard_apply(nodes, IR_SUB, value->type, GUARD_FALSE, a) : a;
    case IR_ZEXT:
        return type == IR_BOOL ? a : guard_apply(nodes, IR_ZEXT, type, a, a);
    case IR_TRUNCATE:
        return guard_truncate(nodes, value->type, a);
    case IR_BITCAST:
        return guard_unknown(nodes, value->type);
    case IR_OFFSET:
        return guard_apply(nodes, IR_ADD, IR_I64, a, guard_number(nodes, value->immediate));
    case IR_ELEMENT:
        return guard_element(nodes, a, b, value->immediate);
    case IR_SLT:
    case IR_SLE:
    case IR_ULT:
    case IR_ULE:
        return guard_relate(facts, ref, guard_apply(nodes, value->op, type, a, b));
    default:
        return guard_apply(nodes, value->op, type, a, b);
    }
}

static void refresh_phi(GuardFacts *facts, IrRef phi)
{
    IrRef primary = guard_primary_of(facts, phi);
    if (primary && primary != phi && facts->values[primary].now.time > facts->values[phi].now.time)
        guard_narrow_by_count(facts, phi);
}

static void refresh(GuardFacts *facts, IrRef ref, unsigned depth)
{
    refresh_phi(facts, ref);
    if (depth == 0 || !is_arithmetic(facts->function, ref))
        return;
    const GuardKnown *known = &facts->values[ref].now;
    bool stale = false;
    IR_EACH_OPERAND (facts->function, ref, operand) {
        refresh(facts, operand, depth - 1);
        stale |= facts->values[operand].now.time > known->time;
    }
    if (stale)
        guard_narrow(
            facts, ref,
            guard_combine(facts->nodes, GUARD_MEET, known->node, from_operands(facts, ref)));
}

GuardRef guard_value(GuardFacts *facts, IrRef ref)
{
    refresh(facts, ref, REFRESH_DEPTH);
    return facts->values[ref].now.node;
}

GuardRef guard_symbol(const GuardFacts *facts, IrSymbol symbol)
{
    IrRef ref = ir_symbol_value(symbol);
    GuardRef node = facts->values[ref].defined;
    return symbol & IR_POWER_OF_TWO
               ? guard_apply(facts->nodes, IR_SHL, ir_type_of(facts->function, ref), GUARD_TRUE,
                             node)
               : node;
}

GuardRef guard_form(const GuardFacts *facts, IrForm form, IrType type)
{
    GuardNodes *nodes = facts->nodes;
    GuardRef sum = GUARD_FALSE;
    IR_EACH_TERM (form, term) {
        GuardRef product = guard_number(nodes, term->coefficient);
        IR_EACH_FACTOR (term, factor)
            product = guard_apply(nodes, IR_MUL, type, guard_symbol(facts, *factor), product);
        sum = guard_apply(nodes, IR_ADD, type, product, sum);
    }
    return sum;
}

static GuardRef select_arm(GuardFacts *facts, IrRef select, bool truth)
{
    uint32_t trail_count = facts->trail.count;
    guard_assume(facts, ir_operand(facts->function, select, 0), truth);
    GuardRef arm = guard_value(facts, ir_operand(facts->function, select, truth ? 1 : 2));
    guard_forget(facts, trail_count);
    return arm;
}

static GuardRef look_up(GuardFacts *facts, IrRef lookup)
{
    const IrFunction *function = facts->function;
    const IrValue *table = ir_value(function, ir_operand(function, lookup, 0));
    IrType type = ir_type_of(function, lookup);
    if (table->op != IR_PARAMETER || !ir_is_integer(type) ||
        function->module->parameters.items[table->immediate].kind != IR_PARAMETER_TABLE)
        return guard_unknown(facts->nodes, type);
    return guard_input(facts->nodes, (uint32_t)table->immediate, type);
}

static GuardRef derive(GuardFacts *facts, IrRef ref)
{
    const IrValue *value = ir_value(facts->function, ref);
    if (value->op == IR_LOOKUP)
        return look_up(facts, ref);
    if (value->op == IR_FTOSI && !facts->nodes->fast_math)
        return guard_convert_real(facts, ref);
    if (!is_arithmetic(facts->function, ref))
        return guard_unknown(facts->nodes, value->type);
    IR_EACH_OPERAND (facts->function, ref, operand)
        guard_value(facts, operand);
    if (value->op == IR_ADD || value->op == IR_SUB)
        return guard_regroup(facts, ref, from_operands(facts, ref));
    if (value->op != IR_SELECT)
        return from_operands(facts, ref);
    GuardRef if_true = select_arm(facts, ref, true);
    return choose(facts, ref, if_true, select_arm(facts, ref, false));
}

void guard_derive(GuardFacts *facts, IrRef ref)
{
    guard_define(facts, ref, derive(facts, ref));
}
