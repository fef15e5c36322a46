/* Peephole rules for integer and bool arithmetic. Multiplications stay multiplications, because the
 * guard and the stride analysis read them better than shifts. */
#include "ir/opt/fold/fold.h"
#include "ir/support/sizes.h"

enum { BITS_DEPTH_LIMIT = 4 };

static uint64_t possible_bits(const IrFunction *function, IrRef ref, uint32_t depth)
{
    IrExpression value = ir_expression_of(function, ref);
    uint64_t all = ir_mask(value.type);
    if (value.op == IR_CONSTANT)
        return (uint64_t)value.immediate & all;
    if (depth++ == BITS_DEPTH_LIMIT)
        return all;
    const IrRef *operands = value.operands;
    int64_t count = 0;
    switch (value.op) {
    case IR_ZEXT:
    case IR_TRUNCATE:
        return possible_bits(function, operands[0], depth) & all;
    case IR_AND:
        return possible_bits(function, operands[0], depth) &
               possible_bits(function, operands[1], depth);
    case IR_OR:
    case IR_XOR:
        return possible_bits(function, operands[0], depth) |
               possible_bits(function, operands[1], depth);
    case IR_SELECT:
        return possible_bits(function, operands[1], depth) |
               possible_bits(function, operands[2], depth);
    case IR_UREM:
        return size_smear(possible_bits(function, operands[1], depth));
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        if (!ir_is_constant(function, operands[1], &count) ||
            (uint64_t)count >= ir_width(value.type))
            return all;
        uint64_t bits = possible_bits(function, operands[0], depth);
        if (value.op == IR_ASHR && bits > all / 2)
            return all;
        return value.op == IR_SHL ? (bits << count) & all : bits >> count;
    default:
        return all;
    }
}

uint64_t ir_possible_bits(const IrFunction *function, IrRef ref)
{
    return possible_bits(function, ref, 0);
}

IrRef ir_widened_bool(const IrFunction *function, IrRef ref)
{
    IrExpression value = ir_expression_of(function, ref);
    bool widens = value.op == IR_ZEXT && ir_type_of(function, value.operands[0]) == IR_BOOL;
    return widens ? value.operands[0] : IR_NONE;
}

static bool is_identity(IrOp op, IrType type, int64_t constant)
{
    int64_t greatest = (int64_t)(ir_mask(type) / 2);
    switch (op) {
    case IR_MUL:
    case IR_SDIV:
    case IR_UDIV:
        return constant == 1;
    case IR_AND:
    case IR_UMIN:
        return constant == ir_cut_to_type(type, UINT64_MAX);
    case IR_SMIN:
        return constant == greatest;
    case IR_SMAX:
        return constant == ~greatest;
    case IR_SMULHIGH:
    case IR_UMULHIGH:
    case IR_SREM:
    case IR_UREM:
        return false;
    default:
        return constant == 0;
    }
}

static bool gives_zero(IrOp op, int64_t constant)
{
    if (op == IR_SREM || op == IR_UREM)
        return constant == 1;
    return constant == 0 && (op == IR_MUL || op == IR_SMULHIGH || op == IR_UMULHIGH ||
                             op == IR_AND || op == IR_UMIN);
}

/* (x op a) op b is x op (a op b). */
static IrRef gather_constants(IrBuilder *builder, const IrExpression *expression)
{
    IrOp op = expression->op;
    IrExpression inner = ir_expression_of(builder->function, expression->operands[0]);
    bool associates = op == IR_ADD || op == IR_MUL || ir_op_has(op, IR_BITWISE | IR_MIN_MAX);
    if (!associates || inner.op != op ||
        !ir_is_constant(builder->function, inner.operands[1], NULL))
        return IR_NONE;
    return ir_binary(builder, op, inner.operands[0],
                     ir_binary(builder, op, inner.operands[1], expression->operands[1]));
}

static IrRef fold_with_constant(IrBuilder *builder, const IrExpression *expression,
                                int64_t constant)
{
    IrFunction *function = builder->function;
    IrOp op = expression->op;
    IrType type = expression->type;
    IrRef left = expression->operands[0];
    if (is_identity(op, type, constant))
        return left;
    if (gives_zero(op, constant))
        return ir_constant(function, type, 0);
    if (op == IR_OR && constant == ir_cut_to_type(type, UINT64_MAX))
        return expression->operands[1];
    if (op == IR_SUB)
        return ir_with_constant(builder, IR_ADD, left, (int64_t)(0 - (uint64_t)constant));
    if (op == IR_AND) {
        uint64_t possible = ir_possible_bits(function, left);
        if (!(possible & ~(uint64_t)constant))
            return left;
        if (!(possible & (uint64_t)constant))
            return ir_constant(function, type, 0);
    }
    IrExpression inner = ir_expression_of(function, left);
    /* The dependence test knows the parity of a sum, as on a chequerboard. */
    if (op == IR_AND && constant == 1 && inner.op == IR_XOR && type != IR_BOOL)
        return ir_with_constant(
            builder, IR_AND, ir_binary(builder, IR_ADD, inner.operands[0], inner.operands[1]), 1);
    if (op == IR_XOR && ir_invert_comparison(&inner))
        return ir_binary(builder, inner.op, inner.operands[0], inner.operands[1]);
    return gather_constants(builder, expression);
}

/* CIL has no bool, so its logic arrives as arithmetic on 0 and 1. */
static IrRef fold_widened_logic(IrBuilder *builder, const IrExpression *expression)
{
    IrFunction *function = builder->function;
    IrRef left = ir_widened_bool(function, expression->operands[0]);
    IrRef right = ir_widened_bool(function, expression->operands[1]);
    int64_t constant = 0;
    if (ir_is_constant(function, expression->operands[1], &constant) && constant == 1)
        right = ir_constant(function, IR_BOOL, 1);
    if (!left || !right)
        return IR_NONE;
    return ir_unary(builder, IR_ZEXT, expression->type,
                    ir_binary(builder, expression->op, left, right));
}

/* (a + b) - b is a. */
static IrRef cancel_addend(const IrFunction *function, IrRef sum, IrRef subtrahend)
{
    IrExpression inner = ir_expression_of(function, sum);
    if (inner.op != IR_ADD)
        return IR_NONE;
    if (inner.operands[0] == subtrahend)
        return inner.operands[1];
    return inner.operands[1] == subtrahend ? inner.operands[0] : IR_NONE;
}

/* Whether `product` is a / n * n; if so, gives the a % n that goes with it. */
static bool is_rounded_down(const IrFunction *function, IrRef product, IrExpression *remainder)
{
    IrExpression factors = ir_expression_of(function, product);
    for (uint32_t side = 0; factors.op == IR_MUL && side < 2; side++) {
        *remainder = ir_expression_of(function, factors.operands[side]);
        if ((remainder->op == IR_SDIV || remainder->op == IR_UDIV) &&
            remainder->operands[1] == factors.operands[1 - side]) {
            remainder->op = remainder->op == IR_SDIV ? IR_SREM : IR_UREM;
            return true;
        }
    }
    return false;
}

/* a - a / n * n is a % n, whose range the guard knows. It is defined wherever the quotient is. */
static IrRef find_remainder(IrBuilder *builder, IrRef dividend, IrRef product)
{
    IrExpression remainder;
    if (!is_rounded_down(builder->function, product, &remainder) ||
        remainder.operands[0] != dividend)
        return IR_NONE;
    return ir_binary(builder, remainder.op, dividend, remainder.operands[1]);
}

/* a / n * n + a % n is a: a row and a column lead back to the flat index. */
static IrRef find_dividend(const IrFunction *function, IrRef product, IrRef addend)
{
    IrExpression remainder;
    IrExpression added = ir_expression_of(function, addend);
    bool completes = is_rounded_down(function, product, &remainder) && added.op == remainder.op &&
                     added.operands[0] == remainder.operands[0] &&
                     added.operands[1] == remainder.operands[1];
    return completes ? remainder.operands[0] : IR_NONE;
}

IrRef ir_fold_integer(IrBuilder *builder, const IrExpression *expression)
{
    IrFunction *function = builder->function;
    IrOp op = expression->op;
    IrRef left = expression->operands[0];
    IrRef right = expression->operands[1];
    if (left == right && (op == IR_AND || op == IR_OR || ir_op_has(op, IR_MIN_MAX)))
        return left;
    if (left == right && (op == IR_SUB || op == IR_XOR))
        return ir_constant(function, expression->type, 0);
    int64_t constant = 0;
    IrRef folded = IR_NONE;
    if (ir_is_constant(function, right, &constant))
        folded = fold_with_constant(builder, expression, constant);
    if (!folded && ir_op_has(op, IR_BITWISE))
        folded = fold_widened_logic(builder, expression);
    if (!folded && op == IR_SUB)
        folded = cancel_addend(function, left, right);
    if (!folded && op == IR_SUB)
        folded = find_remainder(builder, left, right);
    for (uint32_t side = 0; !folded && op == IR_ADD && side < 2; side++)
        folded =
            find_dividend(function, expression->operands[side], expression->operands[1 - side]);
    return folded;
}
