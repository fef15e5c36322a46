/* Math, MathF and BitOperations. What has no row, such as Round with digits or a floating Max, is
 * the framework's own IL over these, and so matches the host that runs it. */
#include "cil/import/import.h"
#include "cil/import/throws/strict.h"
#include "cil/intrinsics/intrinsics.h"

#include <math.h>

enum { MATH_OPERAND_LIMIT = 3 };

static IrType argument_type(const IntrinsicCall *call)
{
    return call->method->parameters[0]->ir_type;
}

/* Whether Mono computes it otherwise than by the C library's function of that name and type. */
static bool differs_on_mono(IrMath math, IrType type)
{
    if (type == IR_F64)
        return math == IR_MATH_SIN || math == IR_MATH_COS;
    return math == IR_MATH_ATAN || math == IR_MATH_SINH || math == IR_MATH_TANH;
}

static bool float_function(Compiler *compiler, IntrinsicCall *call)
{
    if (!ir_is_float(argument_type(call)))
        return false;
    if (cil_mimics_mono(compiler) && differs_on_mono(call->detail, argument_type(call)))
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "give the last bit of Mono's own %s",
                   call->method->display_name);
    IrRef operands[MATH_OPERAND_LIMIT];
    for (uint32_t k = 0; k < call->method->parameter_count; k++)
        operands[k] = cil_argument(compiler, call, k);
    return cil_return(compiler, call, cil_math(compiler, call->detail, operands));
}

/* Mono adds a half and rounds down, which is wrong where that sum is inexact. */
static bool round_to_even(Compiler *compiler, IntrinsicCall *call)
{
    if (!float_function(compiler, call))
        return false;
    if (!cil_mimics_mono(compiler))
        return true;
    IrBuilder *builder = &compiler->builder;
    IrType type = argument_type(call);
    IrRef value = cil_argument(compiler, call, 0);
    IrRef below_half = ir_float_constant(builder->function, type,
                                         type == IR_F32 ? nextafterf(0.5F, 0) : nextafter(0.5, 0));
    IrRef differs =
        ir_binary(builder, IR_FEQ, cil_math(compiler, IR_MATH_FABS, &value), below_half);
    cil_check_as_on_mono(compiler, ir_not(builder, differs), "rounding the number just below 0.5");
    return true;
}

static void store_through(Compiler *compiler, const IntrinsicCall *call, uint32_t position,
                          IrRef value)
{
    cil_store(compiler, cil_argument(compiler, call, position), cil_operand(value),
              call->method->parameters[0]);
}

static bool sine_and_cosine(Compiler *compiler, IntrinsicCall *call)
{
    IrRef angle = cil_argument(compiler, call, 0);
    store_through(compiler, call, 1, cil_math(compiler, IR_MATH_SIN, &angle));
    store_through(compiler, call, 2, cil_math(compiler, IR_MATH_COS, &angle));
    return true;
}

static bool whole_and_fraction(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    IrRef value = cil_argument(compiler, call, 0);
    IrRef whole = cil_math(compiler, IR_MATH_TRUNC, &value);
    store_through(compiler, call, 1, whole);

    /* Subtracting would give NaN for an infinity. */
    IrRef is_whole = ir_binary(builder, IR_FEQ, value, whole);
    IrRef fraction =
        ir_select(builder, is_whole, ir_constant(builder->function, argument_type(call), 0),
                  ir_binary(builder, IR_FSUB, value, whole));
    return cil_return(compiler, call,
                      cil_math(compiler, IR_MATH_COPYSIGN, (IrRef[]){fraction, value}));
}

static bool reciprocal(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    if (compiler->request->is_strict)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "give the processor's own estimate for %s",
                   call->method->display_name);
    IrRef value = cil_argument(compiler, call, 0);
    if (call->detail == IR_MATH_SQRT)
        value = cil_math(compiler, IR_MATH_SQRT, &value);
    IrRef one = ir_float_constant(builder->function, argument_type(call), 1);
    return cil_return(compiler, call, ir_binary(builder, IR_FDIV, one, value));
}

static bool integer_extreme(Compiler *compiler, IntrinsicCall *call)
{
    if (!ir_is_integer(argument_type(call)))
        return false;
    IrOp op = call->detail;
    if (!cil_is_signed(call->method->result->info.kind))
        op = op == IR_SMIN ? IR_UMIN : IR_UMAX;
    IrRef left = cil_argument(compiler, call, 0);
    return cil_return(compiler, call,
                      ir_binary(&compiler->builder, op, left, cil_argument(compiler, call, 1)));
}

static bool to_integer(Compiler *compiler, IntrinsicCall *call)
{
    if (!ir_is_integer(call->method->result->ir_type) || call->method->result->ir_type < IR_I32)
        return false;
    const Type *type = call->method->result;
    call->result = cil_convert(compiler, call->arguments[0], type->info.kind);
    if (!cil_is_signed(type->info.kind))
        return true;

    /* The host's instruction gives the least integer for all that does not fit, NaN too. */
    IrBuilder *builder = &compiler->builder;
    int64_t least = type->ir_type == IR_I32 ? INT32_MIN : INT64_MIN;
    IrRef bound = ir_float_constant(builder->function, argument_type(call), -(double)least);
    IrRef fits = ir_binary(builder, IR_FLT, cil_argument(compiler, call, 0), bound);
    return cil_return(compiler, call,
                      ir_select(builder, fits, call->result.value,
                                ir_constant(builder->function, type->ir_type, least)));
}

typedef enum BitCount { SET_BITS, LEADING_ZEROS, TRAILING_ZEROS, HIGHEST_BIT } BitCount;

static bool count_bits(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    IrType type = argument_type(call);
    IrRef value = cil_argument(compiler, call, 0);
    IrRef one = ir_constant(builder->function, type, 1);
    if (call->detail == TRAILING_ZEROS) {
        IrRef below = ir_binary(builder, IR_SUB, value, one);
        value = ir_binary(builder, IR_XOR, ir_binary(builder, IR_OR, value, below), value);
    } else if (call->detail == HIGHEST_BIT) {
        value = ir_binary(builder, IR_OR, value, one);
    }
    bool from_top = call->detail == LEADING_ZEROS || call->detail == HIGHEST_BIT;
    IrRef count = ir_resize(
        builder, ir_unary(builder, from_top ? IR_LEADING_ZEROS : IR_POPCOUNT, type, value), IR_I32,
        false);
    if (call->detail == HIGHEST_BIT)
        count =
            ir_binary(builder, IR_SUB,
                      cil_int32(compiler, ((int64_t)ir_type_info[type].size_bytes * 8) - 1), count);
    return cil_return(compiler, call, count);
}

#define MATH "System.Math*"
#define BITS "System.Numerics.BitOperations"

const Intrinsic cil_math_intrinsics[] = {
    {MATH, "Abs", 1, float_function, IR_MATH_FABS},
    {MATH, "Sqrt", 1, float_function, IR_MATH_SQRT},
    {MATH, "Floor", 1, float_function, IR_MATH_FLOOR},
    {MATH, "Ceiling", 1, float_function, IR_MATH_CEIL},
    {MATH, "Truncate", 1, float_function, IR_MATH_TRUNC},
    {MATH, "Round", 1, round_to_even, IR_MATH_RINT},
    {MATH, "CopySign", 2, float_function, IR_MATH_COPYSIGN},
    {MATH, "FusedMultiplyAdd", 3, float_function, IR_MATH_FMA},
    {MATH, "Cbrt", 1, float_function, IR_MATH_CBRT},
    {MATH, "Exp", 1, float_function, IR_MATH_EXP},
    {MATH, "Log", 1, float_function, IR_MATH_LOG},
    {MATH, "Log2", 1, float_function, IR_MATH_LOG2},
    {MATH, "Log10", 1, float_function, IR_MATH_LOG10},
    {MATH, "Sin", 1, float_function, IR_MATH_SIN},
    {MATH, "Cos", 1, float_function, IR_MATH_COS},
    {MATH, "Tan", 1, float_function, IR_MATH_TAN},
    {MATH, "Asin", 1, float_function, IR_MATH_ASIN},
    {MATH, "Acos", 1, float_function, IR_MATH_ACOS},
    {MATH, "Atan", 1, float_function, IR_MATH_ATAN},
    {MATH, "Sinh", 1, float_function, IR_MATH_SINH},
    {MATH, "Cosh", 1, float_function, IR_MATH_COSH},
    {MATH, "Tanh", 1, float_function, IR_MATH_TANH},
    {MATH, "Asinh", 1, float_function, IR_MATH_ASINH},
    {MATH, "Acosh", 1, float_function, IR_MATH_ACOSH},
    {MATH, "Atanh", 1, float_function, IR_MATH_ATANH},
    {MATH, "Pow", 2, float_function, IR_MATH_POW},
    {MATH, "Atan2", 2, float_function, IR_MATH_ATAN2},
    {MATH, "SinCos", 3, sine_and_cosine, 0},
    {MATH, "ModF", 2, whole_and_fraction, 0},
    {MATH, "ReciprocalEstimate", 1, reciprocal, 0},
    {MATH, "ReciprocalSqrtEstimate", 1, reciprocal, IR_MATH_SQRT},
    {MATH, "Min", 2, integer_extreme, IR_SMIN},
    {MATH, "Max", 2, integer_extreme, IR_SMAX},
    {"System.Single", "MultiplyAddEstimate", 3, float_function, IR_MATH_FMA},
    {"System.Double", "MultiplyAddEstimate", 3, float_function, IR_MATH_FMA},
    {"System.Single", "ConvertToIntegerNative", 1, to_integer, 0},
    {"System.Double", "ConvertToIntegerNative", 1, to_integer, 0},
    {BITS, "PopCount", 1, count_bits, SET_BITS},
    {BITS, "LeadingZeroCount", 1, count_bits, LEADING_ZEROS},
    {BITS, "TrailingZeroCount", 1, count_bits, TRAILING_ZEROS},
    {BITS, "Log2", 1, count_bits, HIGHEST_BIT},
    {0},
};
