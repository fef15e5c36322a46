/* A tree that looks only at the order and the signs of two values does the same for all pairs that
 * are alike in those, so a few pairs show what it computes. */
#include "ir/simd/extremes.h"

#include "ir/build.h"
#include "ir/evaluate.h"

#include <math.h>

enum { DEPTH_LIMIT = 6 };

typedef struct Pair {
    const IrFunction *function;
    IrExtreme extreme;
    int64_t phi_bits, other_bits;
} Pair;

static bool read_leaf(Pair *pair, IrRef ref, int64_t *bits)
{
    IrExtreme *extreme = &pair->extreme;
    bool is_phi = ref != extreme->other && ir_value(pair->function, ref)->op == IR_PHI &&
                  (!extreme->phi || ref == extreme->phi);
    IrRef *leaf = is_phi ? &extreme->phi : &extreme->other;
    *leaf = *leaf ? *leaf : ref;
    *bits = is_phi ? pair->phi_bits : pair->other_bits;
    return *leaf == ref;
}

static bool tests_sign(const IrFunction *function, IrRef ref)
{
    int64_t limit = 0;
    return ir_value(function, ref)->op == IR_SLT &&
           ir_is_constant(function, ir_operand(function, ref, 1), &limit) && !limit &&
           ir_value(function, ir_operand(function, ref, 0))->op == IR_BITCAST;
}

static bool evaluate(Pair *pair, IrRef ref, int depth, int64_t *bits)
{
    const IrFunction *function = pair->function;
    const IrValue *value = ir_value(function, ref);
    if (ir_is_float(value->type) && value->op != IR_SELECT)
        return read_leaf(pair, ref, bits);
    int64_t operands[3] = {0};
    if (depth && tests_sign(function, ref)) {
        IrRef real = ir_operand(function, ir_operand(function, ref, 0), 0);
        IrType type = ir_type_of(function, real);
        bool is_known = ir_is_float(type) && evaluate(pair, real, depth - 1, operands);
        *bits = is_known && signbit(ir_float_from_bits(type, operands[0]));
        return is_known;
    }
    bool is_order = value->op == IR_FEQ || value->op == IR_FLT || value->op == IR_FLE;
    bool is_logic = value->type == IR_BOOL && ir_op_has(value->op, IR_BITWISE);
    if (!depth || !(is_order || is_logic || value->op == IR_SELECT))
        return ir_is_constant(function, ref, bits) && value->type == IR_BOOL;
    for (uint32_t at = 0; at < value->operand_count; at++)
        if (!evaluate(pair, ir_operand(function, ref, at), depth - 1, &operands[at]))
            return false;
    *bits = operands[operands[0] ? 1 : 2];
    return value->op == IR_SELECT || ir_evaluate(value->op, value->type, 0,
                                                 ir_operand_type(function, ref, 0), operands, bits);
}

IrExtreme ir_find_extreme(const IrFunction *function, IrRef ref)
{
    static const double samples[] = {-2, -1, 1, 2, NAN};
    enum { COUNT = sizeof samples / sizeof *samples };
    IrType type = ir_type_of(function, ref);
    bool may_be_greatest = ir_is_float(type) && ir_value(function, ref)->op == IR_SELECT;
    bool may_be_least = may_be_greatest;
    Pair pair = {function};
    for (int at = 0; at < COUNT * COUNT && (may_be_greatest || may_be_least); at++) {
        double left = samples[at / COUNT], right = samples[at % COUNT];
        pair.phi_bits = ir_float_to_bits(type, left);
        pair.other_bits = ir_float_to_bits(type, right);
        int64_t bits = 0;
        if (!evaluate(&pair, ref, DEPTH_LIMIT, &bits) || !pair.extreme.phi || !pair.extreme.other ||
            ir_type_of(function, pair.extreme.phi) != type ||
            ir_type_of(function, pair.extreme.other) != type)
            return (IrExtreme){0};
        double result = ir_float_from_bits(type, bits);
        bool has_nan = isnan(left) || isnan(right);
        may_be_greatest &= has_nan ? isnan(result) != 0 : result == fmax(left, right);
        may_be_least &= has_nan ? isnan(result) != 0 : result == fmin(left, right);
    }
    pair.extreme.is_greatest = may_be_greatest;
    return may_be_greatest || may_be_least ? pair.extreme : (IrExtreme){0};
}
