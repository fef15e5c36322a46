/* Operators and comparisons, with everything that ECMA-335 III.3 adds to the machine's own. */
#include "cil/import/import.h"
#include "cil/import/lazy.h"
#include "cil/import/throws/faults.h"
#include "cil/import/throws/strict.h"

static IrRef constant_like(Compiler *compiler, IrRef model, int64_t bits)
{
    return ir_constant(compiler->builder.function, cil_ir_type(compiler, model), bits);
}

static int64_t width_bits(const Compiler *compiler, IrRef value)
{
    return (int64_t)ir_type_info[cil_ir_type(compiler, value)].size_bytes * 8;
}

static bool has_type(Compiler *compiler, Operand operand, IrType type)
{
    return cil_ir_type(compiler, cil_value(compiler, operand)) == type;
}

static bool is_float(Compiler *compiler, Operand operand)
{
    return has_type(compiler, operand, IR_F32) || has_type(compiler, operand, IR_F64);
}

/* Widens the narrower operand: CIL lets an int mix with a native int, and a float with a double. */
static void unify(Compiler *compiler, Operand left, Operand right, bool is_signed, IrRef pair[2])
{
    if (is_float(compiler, left)) {
        bool wide = has_type(compiler, left, IR_F64) || has_type(compiler, right, IR_F64);
        Type *type = cil_type_of_kind(compiler, wide ? CIL_F64 : CIL_F32);
        pair[0] = cil_coerce(compiler, left, type).value;
        pair[1] = cil_coerce(compiler, right, type).value;
        return;
    }
    IrType type =
        has_type(compiler, left, IR_I32) && has_type(compiler, right, IR_I32) ? IR_I32 : IR_I64;
    pair[0] = ir_resize(&compiler->builder, cil_integer(compiler, left), type, is_signed);
    pair[1] = ir_resize(&compiler->builder, cil_integer(compiler, right), type, is_signed);
}

IrRef cil_math(Compiler *compiler, IrMath math, const IrRef *operands)
{
    return ir_emit(&compiler->builder, IR_MATH, cil_ir_type(compiler, operands[0]), math,
                   (uint32_t)ir_math_info[math].operand_count, operands);
}

static IrRef float_arithmetic(Compiler *compiler, CilOperator operation, const IrRef pair[2])
{
    static const IrOp ops[] = {
        [CIL_ADD] = IR_FADD, [CIL_SUB] = IR_FSUB, [CIL_MUL] = IR_FMUL, [CIL_DIV] = IR_FDIV};
    if (operation == CIL_REM)
        return cil_math(compiler, IR_MATH_FMOD, pair);
    if (operation != CIL_ADD && operation != CIL_SUB && operation != CIL_MUL &&
        operation != CIL_DIV)
        cil_refuse(compiler, DIAG_INVALID_IL, "use an integer operator on floats");
    return ir_binary(&compiler->builder, ops[operation], pair[0], pair[1]);
}

static void check_division(Compiler *compiler, IrRef dividend, IrRef divisor, bool is_signed)
{
    IrBuilder *builder = &compiler->builder;
    cil_check(compiler, ir_binary(builder, IR_NE, divisor, constant_like(compiler, divisor, 0)),
              FAULT_DIVIDE_BY_ZERO);
    if (!is_signed)
        return;
    int64_t least = width_bits(compiler, dividend) == 64 ? INT64_MIN : INT32_MIN;
    IrRef safe_dividend =
        ir_binary(builder, IR_NE, dividend, constant_like(compiler, dividend, least));
    IrRef safe_divisor = ir_binary(builder, IR_NE, divisor, constant_like(compiler, divisor, -1));
    cil_check(compiler, ir_binary(builder, IR_OR, safe_dividend, safe_divisor), FAULT_OVERFLOW);
}

/* Tests for overflow by the range of the exact result, a form that the launch guard can decide. */
static IrRef fits_32_bits(Compiler *compiler, IrOp op, const IrRef pair[2], bool is_signed)
{
    IrBuilder *builder = &compiler->builder;
    IrRef left = ir_resize(builder, pair[0], IR_I64, is_signed);
    IrRef exact = ir_binary(builder, op, left, ir_resize(builder, pair[1], IR_I64, is_signed));
    if (is_signed)
        exact = ir_binary(builder, IR_SUB, exact, constant_like(compiler, exact, INT32_MIN));
    return ir_binary(builder, IR_ULE, exact, constant_like(compiler, exact, UINT32_MAX));
}

static IrRef fits_64_bits(Compiler *compiler, IrOp op, const IrRef pair[2], IrRef result,
                          bool is_signed)
{
    IrBuilder *builder = &compiler->builder;
    IrRef zero = constant_like(compiler, result, 0);
    if (op == IR_MUL) {
        IrRef high = ir_binary(builder, is_signed ? IR_SMULHIGH : IR_UMULHIGH, pair[0], pair[1]);
        IrRef sign = is_signed
                         ? ir_binary(builder, IR_ASHR, result, constant_like(compiler, result, 63))
                         : zero;
        return ir_binary(builder, IR_EQ, high, sign);
    }
    if (!is_signed)
        return ir_binary(builder, IR_ULE, pair[1], op == IR_ADD ? result : pair[0]);

    /* Without overflow, the sign of `right` decides which side of `left` the result is on. */
    IrRef moved_back = op == IR_ADD ? ir_binary(builder, IR_SLT, result, pair[0])
                                    : ir_binary(builder, IR_SLT, pair[0], result);
    return ir_binary(builder, IR_EQ, moved_back, ir_binary(builder, IR_SLT, pair[1], zero));
}

static IrRef relate(Compiler *compiler, IrOp op, IrRef left, IrRef right)
{
    return cil_member(compiler, (Member){.kind = MEMBER_DISTANCE, .number = op},
                      op == IR_SUB ? IR_I64 : IR_BOOL, left, right);
}

static void check_factors(Compiler *compiler, const IrRef pair[2])
{
    IrFunction *function = compiler->builder.function;
    int64_t factor = 0;
    for (int side = 0; side < 2; side++)
        if (ir_is_constant(function, pair[side], &factor) && factor == INT32_MIN)
            cil_check_as_on_mono(compiler, ir_constant(function, IR_BOOL, false),
                                 "a long times int.MinValue");
}

IrRef cil_arithmetic(Compiler *compiler, CilOperator operation, Operand left, Operand right)
{
    static const struct {
        IrOp op;
        bool is_unsigned, is_checked;
    } integer_ops[] = {
        [CIL_ADD] = {IR_ADD, false},
        [CIL_SUB] = {IR_SUB, false},
        [CIL_MUL] = {IR_MUL, false},
        [CIL_DIV] = {IR_SDIV, false},
        [CIL_DIV_UN] = {IR_UDIV, true},
        [CIL_REM] = {IR_SREM, false},
        [CIL_REM_UN] = {IR_UREM, true},
        [CIL_AND] = {IR_AND, false},
        [CIL_OR] = {IR_OR, false},
        [CIL_XOR] = {IR_XOR, false},
        [CIL_ADD_OVF] = {IR_ADD, false, true},
        [CIL_ADD_OVF_UN] = {IR_ADD, true, true},
        [CIL_SUB_OVF] = {IR_SUB, false, true},
        [CIL_SUB_OVF_UN] = {IR_SUB, true, true},
        [CIL_MUL_OVF] = {IR_MUL, false, true},
        [CIL_MUL_OVF_UN] = {IR_MUL, true, true},
    };
    bool adds = operation == CIL_ADD || operation == CIL_ADD_OVF_UN;
    bool subtracts = operation == CIL_SUB || operation == CIL_SUB_OVF_UN;
    if (has_type(compiler, left, IR_POINTER) && has_type(compiler, right, IR_POINTER) && subtracts)
        return relate(compiler, IR_SUB, left.value, right.value);
    if (has_type(compiler, left, IR_POINTER) && (adds || subtracts))
        return cil_move_pointer(compiler, left.value, cil_integer(compiler, right), subtracts);
    if (has_type(compiler, right, IR_POINTER) && adds)
        return cil_move_pointer(compiler, right.value, cil_integer(compiler, left), false);

    IrOp op = integer_ops[operation].op;
    bool is_signed = !integer_ops[operation].is_unsigned;
    IrRef pair[2];
    unify(compiler, left, right, is_signed || !integer_ops[operation].is_checked, pair);
    if (is_float(compiler, left))
        return float_arithmetic(compiler, operation, pair);
    if (ir_op_info[op].flags & IR_NOT_SPECULATABLE)
        check_division(compiler, pair[0], pair[1], is_signed);
    if (op == IR_MUL && width_bits(compiler, pair[0]) == 64)
        check_factors(compiler, pair);
    IrRef result = ir_binary(&compiler->builder, op, pair[0], pair[1]);
    if (integer_ops[operation].is_checked)
        cil_check(compiler,
                  width_bits(compiler, result) == 32
                      ? fits_32_bits(compiler, op, pair, is_signed)
                      : fits_64_bits(compiler, op, pair, result, is_signed),
                  FAULT_OVERFLOW);
    return result;
}

IrRef cil_shift(Compiler *compiler, CilOperator operation, Operand value, Operand count)
{
    static const IrOp ops[] = {[CIL_SHL] = IR_SHL, [CIL_SHR] = IR_ASHR, [CIL_SHR_UN] = IR_LSHR};
    IrBuilder *builder = &compiler->builder;
    IrRef shifted = cil_integer(compiler, value);
    IrRef bits = cil_integer(compiler, count);
    bits = ir_binary(builder, IR_AND, bits,
                     constant_like(compiler, bits, width_bits(compiler, shifted) - 1));
    return ir_binary(builder, ops[operation], shifted,
                     ir_resize(builder, bits, cil_ir_type(compiler, shifted), false));
}

IrRef cil_negate(Compiler *compiler, Operand operand)
{
    if (is_float(compiler, operand))
        return ir_unary(&compiler->builder, IR_FNEG, cil_ir_type(compiler, operand.value),
                        operand.value);
    IrRef value = cil_integer(compiler, operand);
    return ir_binary(&compiler->builder, IR_SUB, constant_like(compiler, value, 0), value);
}

static bool is_null_literal(Compiler *compiler, Operand operand)
{
    return operand.kind == OPERAND_VALUE && has_type(compiler, operand, IR_OBJECT) &&
           ir_value(compiler->builder.function, operand.value)->op == IR_CONSTANT;
}

/* `cgt.un` against null is how C# writes `!=`. */
static IrRef compare_objects(Compiler *compiler, CilComparison comparison, Operand left,
                             Operand right)
{
    IrRef same = IR_NONE;
    if (is_null_literal(compiler, right)) {
        same = ir_not(&compiler->builder, cil_is_true(compiler, left));
    } else if (left.kind == OPERAND_TYPE && right.kind == OPERAND_TYPE) {
        same = ir_constant(compiler->builder.function, IR_BOOL, left.type == right.type);
    } else {
        IrRef left_object = cil_object(compiler, left);
        same = cil_same_object(compiler, left_object, cil_object(compiler, right));
    }
    return comparison == CIL_EQ ? same : ir_not(&compiler->builder, same);
}

/* Offsets may be negative, and no address has its top bit set. */
static IrRef compare_pointers(Compiler *compiler, IrOp op, Operand left, Operand right)
{
    IrRef first = cil_pointer(compiler, left), second = cil_pointer(compiler, right);
    if (op == IR_EQ || op == IR_NE)
        return ir_binary(&compiler->builder, op, first, second);
    return relate(compiler, op == IR_SLT || op == IR_ULT ? IR_SLT : IR_SLE, first, second);
}

IrRef cil_compare(Compiler *compiler, CilComparison comparison, Operand left, Operand right)
{
    /* An unordered comparison of floats is the negation of the opposite ordered one. */
    static const struct {
        IrOp integer_op;
        bool swaps_integers;
        IrOp float_op;
        bool swaps_floats, negates_floats;
    } forms[] = {
        [CIL_EQ] = {IR_EQ, false, IR_FEQ, false},
        [CIL_NE_UN] = {IR_NE, false, IR_FEQ, false, true},
        [CIL_LT] = {IR_SLT, false, IR_FLT, false},
        [CIL_GE_UN] = {IR_ULE, true, IR_FLT, false, true},
        [CIL_LE] = {IR_SLE, false, IR_FLE, false},
        [CIL_GT_UN] = {IR_ULT, true, IR_FLE, false, true},
        [CIL_GT] = {IR_SLT, true, IR_FLT, true},
        [CIL_LE_UN] = {IR_ULE, false, IR_FLT, true, true},
        [CIL_GE] = {IR_SLE, true, IR_FLE, true},
        [CIL_LT_UN] = {IR_ULT, false, IR_FLE, true, true},
    };
    if (left.kind == OPERAND_METHOD)
        left = cil_operand(cil_value(compiler, left));
    if (left.kind != OPERAND_VALUE || has_type(compiler, left, IR_OBJECT))
        return compare_objects(compiler, comparison, left, right);
    bool swaps = forms[comparison].swaps_integers;
    if (has_type(compiler, left, IR_POINTER) || has_type(compiler, right, IR_POINTER))
        return compare_pointers(compiler, forms[comparison].integer_op, swaps ? right : left,
                                swaps ? left : right);

    IrBuilder *builder = &compiler->builder;
    IrRef pair[2];
    unify(compiler, left, right, true, pair);
    if (!is_float(compiler, left))
        return ir_binary(builder, forms[comparison].integer_op, pair[swaps], pair[!swaps]);
    swaps = forms[comparison].swaps_floats;
    IrRef ordered = ir_binary(builder, forms[comparison].float_op, pair[swaps], pair[!swaps]);
    return forms[comparison].negates_floats ? ir_not(builder, ordered) : ordered;
}

IrRef cil_is_true(Compiler *compiler, Operand operand)
{
    if (operand.kind == OPERAND_BOXED)
        return operand.value;
    if (has_type(compiler, operand, IR_OBJECT))
        return ir_not(&compiler->builder, cil_test_for_null(compiler, operand.value));
    IrRef value =
        (has_type(compiler, operand, IR_POINTER) ? cil_pointer : cil_integer)(compiler, operand);
    return ir_binary(&compiler->builder, IR_NE, value, constant_like(compiler, value, 0));
}

Operand cil_boolean(Compiler *compiler, IrRef condition)
{
    return cil_operand(ir_unary(&compiler->builder, IR_ZEXT, IR_I32, condition));
}
