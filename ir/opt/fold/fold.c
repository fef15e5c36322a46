/* Constant folding and peephole simplification, as in LLVM's InstSimplify and InstCombine. This
 * file has the rules for constants, conversions and addresses, and dispatches to the others. */
#include "ir/opt/fold/fold.h"

/* Rules build values, which fold in turn. This bounds the stack on any input. */
enum { FOLD_DEPTH_LIMIT = 16 };

IrExpression ir_expression_of(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    IrExpression expression = {value->immediate, value->op, value->type, value->operand_count, {0}};
    for (uint32_t position = 0;
         position < value->operand_count && position < IR_EXPRESSION_OPERANDS; position++)
        expression.operands[position] = ir_operand(function, ref, position);
    return expression;
}

bool ir_expression(const IrFunction *function, IrOp op, IrType type, int64_t immediate,
                   uint32_t operand_count, const IrRef *operands, IrExpression *expression)
{
    if (!ir_op_has(op, IR_PURE) || ir_op_has(op, IR_FRONT_END) || op == IR_PHI || !operands ||
        operand_count == 0 || operand_count > IR_EXPRESSION_OPERANDS)
        return false;
    *expression = (IrExpression){immediate, op, type, operand_count, {0}};
    for (uint32_t position = 0; position < operand_count; position++) {
        if (!operands[position])
            return false;
        expression->operands[position] = ir_current(function, operands[position]);
    }
    return true;
}

static IrRef fold_constants(IrFunction *function, const IrExpression *expression)
{
    int64_t bits[IR_EXPRESSION_OPERANDS] = {0};
    for (uint32_t position = 0; position < expression->operand_count; position++)
        if (!ir_is_constant(function, expression->operands[position], &bits[position]))
            return IR_NONE;
    int64_t result = 0;
    if (!ir_evaluate(expression->op, expression->type, expression->immediate,
                     ir_type_of(function, expression->operands[0]), bits, &result))
        return IR_NONE;
    return ir_constant(function, expression->type, result);
}

static IrRef fold_truncation(IrBuilder *builder, IrType type, const IrExpression *inner)
{
    if (inner->op == IR_TRUNCATE || inner->op == IR_SEXT || inner->op == IR_ZEXT)
        return ir_resize(builder, inner->operands[0], type, inner->op == IR_SEXT);
    int64_t mask = 0;
    if (inner->op == IR_AND && ir_is_constant(builder->function, inner->operands[1], &mask) &&
        ir_cut_to_type(type, (uint64_t)mask) == -1)
        return ir_unary(builder, IR_TRUNCATE, type, inner->operands[0]);
    return IR_NONE;
}

static IrRef fold_extension(IrBuilder *builder, IrOp op, IrType type, const IrExpression *inner)
{
    if (inner->op == IR_ZEXT || inner->op == op)
        return ir_unary(builder, inner->op, type, inner->operands[0]);
    if (inner->op != IR_TRUNCATE)
        return IR_NONE;
    uint64_t surviving = op == IR_SEXT ? ir_mask(inner->type) / 2 : ir_mask(inner->type);
    if (ir_possible_bits(builder->function, inner->operands[0]) & ~surviving)
        return IR_NONE;
    return ir_resize(builder, inner->operands[0], type, false);
}

/* The f32 that an f64 equals, or none. */
static IrRef exact_single(IrFunction *function, IrRef ref)
{
    IrExpression wide = ir_expression_of(function, ref);
    if (wide.op == IR_FCONVERT)
        return wide.operands[0];
    if (wide.op != IR_CONSTANT)
        return IR_NONE;
    int64_t narrow = ir_float_to_bits(IR_F32, ir_float_from_bits(IR_F64, wide.immediate));
    bool is_exact = ir_float_to_bits(IR_F64, ir_float_from_bits(IR_F32, narrow)) == wide.immediate;
    return is_exact ? ir_constant(function, IR_F32, narrow) : IR_NONE;
}

/* (float)Math.Sqrt(x) and its kind: one operation on f32 values rounds alike in either width. */
static IrRef fold_narrowing(IrBuilder *builder, const IrExpression *inner)
{
    if (inner->op == IR_FCONVERT)
        return inner->operands[0];
    bool rounds_alike = inner->op == IR_MATH ? ir_math_info[inner->immediate].exact &&
                                                   inner->immediate != IR_MATH_FMA
                                             : ir_op_has(inner->op, IR_FLOAT_OP);
    if (!rounds_alike)
        return IR_NONE;
    IrRef operands[IR_EXPRESSION_OPERANDS] = {0};
    for (uint32_t position = 0; position < IR_EXPRESSION_OPERANDS && inner->operands[position];
         position++) {
        operands[position] = exact_single(builder->function, inner->operands[position]);
        if (!operands[position])
            return IR_NONE;
    }
    return ir_emit(builder, inner->op, IR_F32, inner->immediate, inner->operand_count, operands);
}

static IrRef fold_conversion(IrBuilder *builder, const IrExpression *expression)
{
    IrExpression inner = ir_expression_of(builder->function, expression->operands[0]);
    if (inner.type == expression->type)
        return expression->operands[0];
    switch (expression->op) {
    case IR_TRUNCATE:
        return fold_truncation(builder, expression->type, &inner);
    case IR_FCONVERT:
        return expression->type == IR_F32 ? fold_narrowing(builder, &inner) : IR_NONE;
    case IR_BITCAST:
        return inner.op == IR_BITCAST ? inner.operands[0] : IR_NONE;
    default:
        return fold_extension(builder, expression->op, expression->type, &inner);
    }
}

static IrRef fold_offset(IrBuilder *builder, const IrExpression *expression)
{
    if (expression->immediate == 0)
        return expression->operands[0];
    IrExpression inner = ir_expression_of(builder->function, expression->operands[0]);
    if (inner.op != IR_OFFSET)
        return IR_NONE;
    return ir_offset(builder, inner.operands[0],
                     (int64_t)((uint64_t)inner.immediate + (uint64_t)expression->immediate));
}

static IrRef fold_element(IrBuilder *builder, const IrExpression *expression)
{
    IrRef pointer = expression->operands[0];
    IrExpression index = ir_expression_of(builder->function, expression->operands[1]);
    if (index.op == IR_CONSTANT || expression->immediate == 0)
        return ir_offset(builder, pointer,
                         (int64_t)((uint64_t)index.immediate * (uint64_t)expression->immediate));
    if (index.op == IR_SEXT && ir_type_of(builder->function, index.operands[0]) == IR_I32)
        return ir_element(builder, pointer, index.operands[0], expression->immediate);
    return IR_NONE;
}

static IrRef apply_rules(IrBuilder *builder, const IrExpression *expression)
{
    switch (expression->op) {
    case IR_SELECT:
        return ir_fold_select(builder, expression);
    case IR_TRUNCATE:
    case IR_SEXT:
    case IR_ZEXT:
    case IR_FCONVERT:
    case IR_BITCAST:
        return fold_conversion(builder, expression);
    case IR_FNEG: {
        IrExpression inner = ir_expression_of(builder->function, expression->operands[0]);
        return inner.op == IR_FNEG ? inner.operands[0] : IR_NONE;
    }
    case IR_ANY:
    case IR_EXPECT:
        return ir_is_constant(builder->function, expression->operands[0], NULL)
                   ? expression->operands[0]
                   : IR_NONE;
    case IR_OFFSET:
        return fold_offset(builder, expression);
    case IR_ELEMENT:
        return fold_element(builder, expression);
    default:
        break;
    }
    if (ir_is_integer_comparison(expression->op))
        return ir_fold_comparison(builder, expression);
    if (ir_op_has(expression->op, IR_INTEGER_OP) && expression->operand_count == 2)
        return ir_fold_integer(builder, expression);
    return IR_NONE;
}

IrRef ir_fold(IrBuilder *builder, IrExpression *expression)
{
    IrFunction *function = builder->function;
    IrRef folded = fold_constants(function, expression);
    if (folded)
        return folded;
    IrRef left = expression->operands[0];
    if (ir_op_has(expression->op, IR_COMMUTES) && ir_is_constant(function, left, NULL)) {
        expression->operands[0] = expression->operands[1];
        expression->operands[1] = left;
    }
    if (function->fold_depth == FOLD_DEPTH_LIMIT)
        return IR_NONE;
    function->fold_depth++;
    folded = apply_rules(builder, expression);
    function->fold_depth--;
    return folded;
}
