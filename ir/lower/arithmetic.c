#include "ir/lower/arithmetic.h"

#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/lower/rounding.h"

#include <math.h>

/* A product of n factors is off by less than n units in the last place, and Pow may be by 16. */
enum { MOST_FACTORS = 8 };

static bool uses_double(const IrFunction *function, IrRef ref)
{
    bool uses = ir_type_of(function, ref) == IR_F64;
    IR_EACH_OPERAND (function, ref, operand)
        uses |= ir_type_of(function, operand) == IR_F64;
    return uses;
}

static bool is_float_division_or_root(const IrValue *value)
{
    return value->type == IR_F32 &&
           (value->op == IR_FDIV || (value->op == IR_MATH && value->immediate == IR_MATH_SQRT));
}

static bool computes_on_floats(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    bool computes =
        ir_op_has(value->op, IR_FLOAT_OP) || value->op == IR_FCONVERT || value->op == IR_ATOMIC;
    return computes && (value->type == IR_F32 || ir_operand_type(function, ref, 0) == IR_F32);
}

/* A double has over twice a float's digits, so rounding twice gives the correctly rounded float. */
static void compute_in_double(IrFunction *function, IrRef ref)
{
    IrValue value = *ir_value(function, ref);
    IrBuilder builder = ir_builder_before(function, ref);
    IrRef operands[2] = {IR_NONE, IR_NONE};
    for (uint32_t index = 0; index < value.operand_count; index++)
        operands[index] = ir_unary(&builder, IR_FCONVERT, IR_F64, ir_operand(function, ref, index));
    IrRef wide =
        ir_emit(&builder, value.op, IR_F64, value.immediate, value.operand_count, operands);
    ir_replace(function, ref, ir_unary(&builder, IR_FCONVERT, IR_F32, wide));
}

static void correct_rounding(IrFunction *function, IrRef ref)
{
    IrBuilder builder = ir_builder_before(function, ref);
    IrRef first = ir_operand(function, ref, 0);
    ir_replace(function, ref,
               ir_value(function, ref)->op == IR_FDIV
                   ? ir_build_exact_quotient(&builder, first, ir_operand(function, ref, 1))
                   : ir_build_exact_root(&builder, first));
}

static IrRef multiply_out(IrBuilder *builder, IrRef base, int count)
{
    if (count == 1)
        return base;
    IrRef half = multiply_out(builder, base, count / 2);
    IrRef even = ir_binary(builder, IR_FMUL, half, half);
    return count % 2 ? ir_binary(builder, IR_FMUL, even, base) : even;
}

/* None unless the exponent is a constant for which there is a quicker way. */
static IrRef expand_power(IrFunction *function, IrRef ref)
{
    IrType type = ir_type_of(function, ref);
    int64_t bits = 0;
    if (!ir_is_constant(function, ir_operand(function, ref, 1), &bits))
        return IR_NONE;
    IrBuilder builder = ir_builder_before(function, ref);
    IrRef base = ir_operand(function, ref, 0), one = ir_float_constant(function, type, 1);
    double exponent = ir_float_from_bits(type, bits);
    if (exponent >= 0 && exponent <= MOST_FACTORS && exponent == (int)exponent)
        return exponent == 0 ? one : multiply_out(&builder, base, (int)exponent);
    if (exponent == -1)
        return ir_binary(&builder, IR_FDIV, one, base);
    if (exponent != 0.5)
        return IR_NONE;
    /* Unlike its root, the power of -0 or of negative infinity is positive. */
    IrRef is_endless =
        ir_binary(&builder, IR_FEQ, base, ir_float_constant(function, type, -INFINITY));
    IrRef root = ir_emit(&builder, IR_MATH, type, IR_MATH_SQRT, 1, &base);
    return ir_select(&builder, is_endless, ir_float_constant(function, type, INFINITY),
                     ir_emit(&builder, IR_MATH, type, IR_MATH_FABS, 1, &root));
}

static bool legalise_value(IrFunction *function, IrRef ref, const IrArithmetic *arithmetic,
                           bool fast_math, Diag *diag)
{
    const IrValue *value = ir_value(function, ref);
    if (arithmetic->lacks_double && uses_double(function, ref))
        return diag_fail(diag, DIAG_DEVICE_FEATURE, value->site,
                         "%s has no double precision, which this kernel uses", arithmetic->device);
    if (!fast_math && arithmetic->flushes_subnormals && computes_on_floats(function, ref))
        return diag_fail(diag, DIAG_DEVICE_FEATURE, value->site,
                         "%s treats the smallest floats as zero, which needs GpuOptions.FastMath",
                         arithmetic->device);
    if (arithmetic->lacks_wide_atomics && ir_is_atomic(value->op) &&
        ir_access_bytes(function, ref) == sizeof(int64_t))
        return diag_fail(diag, DIAG_DEVICE_FEATURE, value->site,
                         "%s has no atomic operations on 64 bits, which this kernel uses",
                         arithmetic->device);
    if (arithmetic->lacks_fences && value->op == IR_FENCE)
        return diag_fail(
            diag, DIAG_DEVICE_FEATURE, value->site,
            "%s has no fence, which Interlocked and volatile need here; GpuAtomic needs none",
            arithmetic->device);
    if (value->op == IR_MATH && value->immediate == IR_MATH_POW && !function->module->is_strict) {
        IrRef expanded = expand_power(function, ref);
        if (expanded)
            ir_replace(function, ref, expanded);
        return true;
    }
    if (fast_math || !arithmetic->approximates_division || !is_float_division_or_root(value))
        return true;
    (arithmetic->lacks_double ? correct_rounding : compute_in_double)(function, ref);
    return true;
}

bool ir_legalise_arithmetic(IrModule *module, const IrArithmetic *arithmetic, bool fast_math,
                            Diag *diag)
{
    IR_EACH_FUNCTION (module, function)
        IR_ALL_VALUES (function, ref)
            if (!legalise_value(function, ref, arithmetic, fast_math, diag))
                return false;
    return true;
}
