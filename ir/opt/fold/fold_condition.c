/* Peephole rules for integer comparisons and selects. */
#include "ir/analysis/provenance.h"
#include "ir/opt/fold/fold.h"

bool ir_invert_comparison(IrExpression *expression)
{
    if (!ir_is_integer_comparison(expression->op))
        return false;
    expression->op = ir_opposite(expression->op);
    if (!ir_op_has(expression->op, IR_COMMUTES)) {
        IrRef left = expression->operands[0];
        expression->operands[0] = expression->operands[1];
        expression->operands[1] = left;
    }
    return true;
}

bool ir_is_negative(const IrFunction *function, IrRef condition)
{
    IrOp op = ir_value(function, condition)->op;
    if (op == IR_XOR)
        return ir_is_constant(function, ir_operand(function, condition, 1), NULL);
    return op == IR_NE || op == IR_SLE || op == IR_ULE;
}

static IrRef truth(IrBuilder *builder, bool holds)
{
    return ir_constant(builder->function, IR_BOOL, holds);
}

/* Inclusive; a signed range has its sign bit flipped, so that both kinds order as unsigned. */
typedef struct Range {
    uint64_t low, high;
} Range;

static Range range_of(const IrFunction *function, IrRef ref, bool is_signed)
{
    uint64_t all = ir_mask(ir_type_of(function, ref));
    uint64_t flip = is_signed ? (all / 2) + 1 : 0;
    uint64_t possible = ir_possible_bits(function, ref);
    if (ir_is_constant(function, ref, NULL))
        return (Range){possible ^ flip, possible ^ flip};
    return possible & flip ? (Range){0, all} : (Range){flip, possible ^ flip};
}

static IrRef fold_order(IrBuilder *builder, IrOp op, IrRef left, IrRef right)
{
    bool is_signed = op == IR_SLT || op == IR_SLE;
    bool is_strict = op == IR_SLT || op == IR_ULT;
    Range lesser = range_of(builder->function, left, is_signed);
    Range greater = range_of(builder->function, right, is_signed);
    if (is_strict ? lesser.high < greater.low : lesser.high <= greater.low)
        return truth(builder, true);
    if (is_strict ? lesser.low >= greater.high : lesser.low > greater.high)
        return truth(builder, false);
    if (op == IR_ULT && lesser.high == 0)
        return ir_binary(builder, IR_NE, right, left);
    if (op == IR_ULE && greater.high == 0)
        return ir_binary(builder, IR_EQ, left, right);
    return IR_NONE;
}

static IrRef fold_equality(IrBuilder *builder, IrOp op, IrRef left, IrRef right)
{
    IrFunction *function = builder->function;
    IrRef left_bool = ir_widened_bool(function, left);
    IrRef right_bool = ir_widened_bool(function, right);
    if (left_bool && right_bool)
        return ir_binary(builder, op, left_bool, right_bool);
    int64_t constant = 0;
    if (!ir_is_constant(function, right, &constant))
        return IR_NONE;
    IrType type = ir_type_of(function, left);
    if (type == IR_BOOL)
        return (op == IR_EQ) == (constant != 0) ? left : ir_not(builder, left);
    bool differs =
        ir_is_integer(type)
            ? ((uint64_t)constant & ir_mask(type) & ~ir_possible_bits(function, left)) != 0
            : ir_value(function, ir_strip_offsets(function, left, NULL))->op == IR_SLOT;
    return differs ? truth(builder, op == IR_NE) : IR_NONE;
}

/* Compares a constant with a choice of two constants by comparing it with each. */
static IrRef compare_alternatives(IrBuilder *builder, const IrExpression *expression, uint32_t side)
{
    IrFunction *function = builder->function;
    IrRef other = expression->operands[1 - side];
    if (!ir_is_constant(function, other, NULL))
        return IR_NONE;
    IrExpression choice = ir_expression_of(function, expression->operands[side]);
    if (ir_widened_bool(function, expression->operands[side])) {
        choice.operands[1] = ir_constant(function, choice.type, 1);
        choice.operands[2] = ir_constant(function, choice.type, 0);
    } else if (choice.op != IR_SELECT || !ir_is_constant(function, choice.operands[1], NULL) ||
               !ir_is_constant(function, choice.operands[2], NULL)) {
        return IR_NONE;
    }
    IrRef results[2];
    for (uint32_t arm = 0; arm < 2; arm++) {
        IrRef alternative = choice.operands[1 + arm];
        results[arm] = side == 0 ? ir_binary(builder, expression->op, alternative, other)
                                 : ir_binary(builder, expression->op, other, alternative);
    }
    return ir_select(builder, choice.operands[0], results[0], results[1]);
}

IrRef ir_fold_comparison(IrBuilder *builder, const IrExpression *expression)
{
    IrOp op = expression->op;
    IrRef left = expression->operands[0];
    IrRef right = expression->operands[1];
    if (left == right)
        return truth(builder, op == IR_EQ || op == IR_SLE || op == IR_ULE);
    for (uint32_t side = 0; side < 2; side++) {
        IrRef folded = compare_alternatives(builder, expression, side);
        if (folded)
            return folded;
    }
    if (op == IR_EQ || op == IR_NE)
        return fold_equality(builder, op, left, right);
    return fold_order(builder, op, left, right);
}

static IrRef fold_bool_select(IrBuilder *builder, IrRef condition, IrRef if_true, IrRef if_false)
{
    int64_t holds = 0;
    if (ir_is_constant(builder->function, if_true, &holds))
        return holds ? ir_binary(builder, IR_OR, condition, if_false)
                     : ir_binary(builder, IR_AND, ir_not(builder, condition), if_false);
    if (ir_is_constant(builder->function, if_false, &holds))
        return holds ? ir_binary(builder, IR_OR, ir_not(builder, condition), if_true)
                     : ir_binary(builder, IR_AND, condition, if_true);
    return IR_NONE;
}

static IrRef fold_integer_select(IrBuilder *builder, const IrExpression *expression)
{
    IrRef condition = expression->operands[0];
    IrRef if_true = expression->operands[1];
    IrRef if_false = expression->operands[2];
    int64_t first = 0;
    int64_t second = 0;
    if (ir_is_constant(builder->function, if_true, &first) &&
        ir_is_constant(builder->function, if_false, &second) && (first | second) == 1)
        return ir_unary(builder, IR_ZEXT, expression->type,
                        first ? condition : ir_not(builder, condition));

    IrExpression test = ir_expression_of(builder->function, condition);
    bool in_order = test.operands[0] == if_true && test.operands[1] == if_false;
    bool crossed = test.operands[0] == if_false && test.operands[1] == if_true;
    if (!in_order && !crossed)
        return IR_NONE;
    if (test.op == IR_SLT)
        return ir_binary(builder, in_order ? IR_SMIN : IR_SMAX, if_true, if_false);
    if (test.op == IR_ULT)
        return ir_binary(builder, in_order ? IR_UMIN : IR_UMAX, if_true, if_false);
    return test.op == IR_EQ ? if_false : IR_NONE;
}

IrRef ir_fold_select(IrBuilder *builder, const IrExpression *expression)
{
    IrFunction *function = builder->function;
    IrRef condition = expression->operands[0];
    IrRef first = expression->operands[1];
    IrRef second = expression->operands[2];
    int64_t holds = 0;
    if (first == second || ir_is_constant(function, condition, &holds))
        return holds ? first : second;
    if (ir_is_negative(function, condition))
        return ir_select(builder, ir_not(builder, condition), second, first);
    if (expression->type == IR_BOOL)
        return fold_bool_select(builder, condition, first, second);
    return ir_is_integer(expression->type) ? fold_integer_select(builder, expression) : IR_NONE;
}
