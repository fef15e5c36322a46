/* An interval of reals holds the bits of two finite doubles, renumbered to be in order. The full
 * interval says nothing, and alone may stand for an infinity or a NaN. */
#include "ir/guard/reals.h"

#include "ir/evaluate.h"

#include <math.h>

enum { DEPTH_LIMIT = 8 };

static int64_t to_rank(double value)
{
    int64_t magnitude = ir_float_to_bits(IR_F64, fabs(value));
    return value < 0 ? -magnitude : magnitude;
}

static double from_rank(int64_t rank)
{
    return rank < 0 ? -ir_float_from_bits(IR_F64, -rank) : ir_float_from_bits(IR_F64, rank);
}

static IrInterval around(double value)
{
    return isfinite(value) ? (IrInterval){to_rank(value), to_rank(value)} : interval_full(64);
}

static bool is_unknown(IrInterval reals)
{
    return reals.low == INT64_MIN;
}

/* The operation on one end of each operand. */
static IrInterval at_corner(const GuardNode *node, int64_t left, int64_t right)
{
    IrOp op = node->op;
    IrType type = node->bits == 32 ? IR_F32 : IR_F64;
    if (op == IR_BITCAST || op == IR_FCONVERT)
        return around(ir_float_from_bits(
            type, op == IR_BITCAST ? left : ir_float_to_bits(type, from_rank(left))));
    int64_t operands[3] = {op == IR_SITOF ? left : ir_float_to_bits(type, from_rank(left)),
                           op == IR_SITOF ? 0 : ir_float_to_bits(type, from_rank(right))};
    int64_t bits = 0;
    if (!ir_evaluate(op, type, node->target, op == IR_SITOF ? IR_I64 : type, operands, &bits))
        return interval_full(64);
    return around(ir_float_from_bits(type, bits));
}

static IrInterval to_integers(IrInterval reals, unsigned bits)
{
    IrInterval all = interval_full(bits);
    if (is_unknown(reals) || from_rank(reals.low) <= (double)all.low ||
        from_rank(reals.high) >= (double)all.high)
        return all;
    return (IrInterval){(int64_t)from_rank(reals.low), (int64_t)from_rank(reals.high)};
}

IrInterval guard_compute_real(const GuardNode *node, IrInterval a, IrInterval b)
{
    if (node->op == IR_FTOSI)
        return to_integers(a, node->bits);
    bool takes_reals = node->op != IR_SITOF && node->op != IR_BITCAST;
    if ((takes_reals && (is_unknown(a) || is_unknown(b))) ||
        (node->op == IR_FDIV && b.low <= 0 && b.high >= 0) ||
        (node->op == IR_BITCAST && a.low != a.high))
        return interval_full(64);
    return interval_hull(
        interval_hull(at_corner(node, a.low, b.low), at_corner(node, a.low, b.high)),
        interval_hull(at_corner(node, a.high, b.low), at_corner(node, a.high, b.high)));
}

static GuardRef apply(GuardFacts *facts, IrOp op, const IrValue *value, GuardRef a, GuardRef b)
{
    return guard_node(facts->nodes,
                      (GuardNode){GUARD_REAL, (uint8_t)op, (uint16_t)guard_bits(value->type), a, b,
                                  0, op == IR_MATH ? (uint32_t)value->immediate : 0});
}

static bool is_monotonic(const IrValue *value)
{
    if (value->op == IR_MATH)
        return value->immediate == IR_MATH_FLOOR || value->immediate == IR_MATH_CEIL ||
               value->immediate == IR_MATH_TRUNC || value->immediate == IR_MATH_RINT;
    return value->op == IR_FADD || value->op == IR_FSUB || value->op == IR_FMUL ||
           value->op == IR_FDIV || value->op == IR_FNEG || value->op == IR_FCONVERT;
}

static GuardRef bound(GuardFacts *facts, IrRef ref, unsigned depth)
{
    const IrFunction *function = facts->function;
    const IrValue *value = ir_value(function, ref);
    GuardRef source = GUARD_EMPTY;
    if (ir_is_fixed(function, ref)) {
        source = value->op == IR_CONSTANT
                     ? guard_number(facts->nodes, value->immediate)
                     : guard_input(facts->nodes, (uint32_t)value->immediate, value->type);
        return apply(facts, IR_BITCAST, value, source, source);
    }
    if (value->op == IR_SITOF && ir_is_integer(ir_operand_type(function, ref, 0))) {
        source = guard_value(facts, ir_operand(function, ref, 0));
        return apply(facts, IR_SITOF, value, source, source);
    }
    if (!depth || !is_monotonic(value))
        return guard_unknown(facts->nodes, IR_I64);
    source = bound(facts, ir_operand(function, ref, 0), depth - 1);
    return apply(facts, value->op, value, source,
                 value->operand_count > 1 ? bound(facts, ir_operand(function, ref, 1), depth - 1)
                                          : source);
}

GuardRef guard_convert_real(GuardFacts *facts, IrRef conversion)
{
    GuardRef real = bound(facts, ir_operand(facts->function, conversion, 0), DEPTH_LIMIT);
    return apply(facts, IR_FTOSI, ir_value(facts->function, conversion), real, real);
}
