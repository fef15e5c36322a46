/* The commonest functions of floats, in about half of libclc's instructions. They use only exact
 * operations and fused multiply-add, not the card's approximations, so a processor computes the
 * same bits and tests can measure them. The polynomials are minimax fits of the relative error. */
#include "codegen/ptx/ptx.h"

#include <float.h>
#include <math.h>

enum { FRACTION_BITS = FLT_MANT_DIG - 1, ONE_BITS = 0x3f800000, ROOT_HALF_BITS = 0x3f3504f3 };

/* Adding this rounds a small number to an integer, which is then in the low bits of the sum. */
#define ROUNDER 0x1.8p23

/* Up to here, three floats hold enough digits of pi / 2. */
#define ANGLE_LIMIT 32768.0

#define TERMS(...) \
    (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)

static LLVMValueRef real(const Lowering *lowering, double value)
{
    return LLVMConstReal(lower_type(lowering, IR_F32), value);
}

static LLVMValueRef view_as(Lowering *lowering, IrType type, LLVMValueRef value)
{
    return LLVMBuildBitCast(lowering->builder, value, lower_type(lowering, type), "");
}

static LLVMValueRef choose(Lowering *lowering, LLVMValueRef condition, LLVMValueRef if_true,
                           LLVMValueRef if_false)
{
    return LLVMBuildSelect(lowering->builder, condition, if_true, if_false, "");
}

/* Horner's method. The coefficients go from the highest power down. */
static LLVMValueRef polynomial(Lowering *lowering, LLVMValueRef x, const double *terms,
                               size_t count)
{
    LLVMValueRef sum = real(lowering, terms[0]);
    for (size_t index = 1; index < count; index++)
        sum = lower_fma(lowering, sum, x, real(lowering, terms[index]));
    return sum;
}

/* x is `multiple` periods and `rest`. Only the low bits of `multiple` mean anything. */
typedef struct Reduction {
    LLVMValueRef multiple, rest;
} Reduction;

/* Cody-Waite range reduction. The period is given as a sum of floats, for precision. */
static Reduction reduce(Lowering *lowering, LLVMValueRef x, const double *parts, size_t count)
{
    LLVMValueRef shifted =
        lower_fma(lowering, x, real(lowering, 1 / parts[0]), real(lowering, ROUNDER));
    LLVMValueRef multiple = LLVMBuildFSub(lowering->builder, shifted, real(lowering, ROUNDER), "");
    for (size_t index = 0; index < count; index++)
        x = lower_fma(lowering, multiple, real(lowering, -parts[index]), x);
    return (Reduction){view_as(lowering, IR_I32, shifted), x};
}

static LLVMValueRef exponential(Lowering *lowering, LLVMValueRef x)
{
    LLVMBuilderRef builder = lowering->builder;
    /* Beyond these the result is zero or infinite. NaN stays. */
    x = lower_simple_intrinsic(lowering, "llvm.maximum", (LLVMValueRef[]){x, real(lowering, -105)},
                               2);
    x = lower_simple_intrinsic(lowering, "llvm.minimum", (LLVMValueRef[]){x, real(lowering, 89)},
                               2);
    Reduction power = reduce(lowering, x, TERMS(0x1.62e43p-1, -0x1.05c61p-29));
    LLVMValueRef base =
        polynomial(lowering, power.rest,
                   TERMS(0.00138145545, 0.00836873613, 0.041668389, 0.166665211, 0.49999994, 1, 1));

    /* The power of two may be no float, but each half of it is. */
    LLVMValueRef half = lower_with(lowering, LLVMLShr, power.multiple, 1);
    LLVMValueRef halves[] = {half, LLVMBuildSub(builder, power.multiple, half, "")};
    for (int index = 0; index < 2; index++) {
        LLVMValueRef exponent = lower_with(lowering, LLVMShl, halves[index], FRACTION_BITS);
        LLVMValueRef scale =
            view_as(lowering, IR_F32, lower_with(lowering, LLVMAdd, exponent, ONE_BITS));
        base = LLVMBuildFMul(builder, base, scale, "");
    }
    return base;
}

/* x is positive and finite. It is split into a power of two and a factor between the roots of a
 * half and of two. */
static LLVMValueRef ordinary_logarithm(Lowering *lowering, LLVMValueRef x)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef is_tiny = lower_compare_real(lowering, LLVMRealOLT, x, FLT_MIN);
    LLVMValueRef normal =
        choose(lowering, is_tiny, LLVMBuildFMul(builder, x, real(lowering, 0x1p23), ""), x);
    LLVMValueRef bits = view_as(lowering, IR_I32, normal);
    LLVMValueRef exponent =
        lower_with(lowering, LLVMAnd, lower_with(lowering, LLVMSub, bits, ROOT_HALF_BITS),
                   -(1 << FRACTION_BITS));
    LLVMValueRef near_one = view_as(lowering, IR_F32, LLVMBuildSub(builder, bits, exponent, ""));
    LLVMValueRef excess = LLVMBuildFSub(builder, near_one, real(lowering, 1), "");

    LLVMValueRef series = polynomial(lowering, excess,
                                     TERMS(0.0873463452, -0.143074349, 0.149180084, -0.165705219,
                                           0.199620709, -0.250017554, 0.333339512, -0.499999911));
    series = lower_fma(lowering, LLVMBuildFMul(builder, series, excess, ""), excess, excess);
    LLVMValueRef power = lower_fma(
        lowering, LLVMBuildSIToFP(builder, exponent, LLVMTypeOf(x), ""), real(lowering, 0x1p-23),
        choose(lowering, is_tiny, real(lowering, -FRACTION_BITS), real(lowering, 0)));
    return lower_fma(lowering, power, real(lowering, M_LN2), series);
}

static LLVMValueRef logarithm(Lowering *lowering, LLVMValueRef x)
{
    LLVMValueRef result = choose(lowering, lower_compare_real(lowering, LLVMRealOLT, x, INFINITY),
                                 ordinary_logarithm(lowering, x), x);
    result = choose(lowering, lower_compare_real(lowering, LLVMRealOLT, x, 0), real(lowering, NAN),
                    result);
    return choose(lowering, lower_compare_real(lowering, LLVMRealOEQ, x, 0),
                  real(lowering, -INFINITY), result);
}

/* The sine of x plus so many right angles. */
static LLVMValueRef small_sine(Lowering *lowering, LLVMValueRef x, int quarters)
{
    LLVMBuilderRef builder = lowering->builder;
    Reduction angle = reduce(lowering, x, TERMS(0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50));
    LLVMValueRef square = LLVMBuildFMul(builder, angle.rest, angle.rest, "");
    LLVMValueRef cosine =
        polynomial(lowering, square, TERMS(2.43676986e-05, -0.00138865097, 0.0416666158, -0.5, 1));
    LLVMValueRef sine =
        polynomial(lowering, square, TERMS(-0.000195030661, 0.00833207089, -0.166666538));
    sine = lower_fma(lowering, LLVMBuildFMul(builder, sine, square, ""), angle.rest, angle.rest);

    LLVMValueRef quadrant = lower_with(lowering, LLVMAdd, angle.multiple, quarters);
    LLVMValueRef result =
        choose(lowering, LLVMBuildIsNull(builder, lower_with(lowering, LLVMAnd, quadrant, 1), ""),
               sine, cosine);
    LLVMValueRef sign =
        lower_with(lowering, LLVMShl, lower_with(lowering, LLVMAnd, quadrant, 2), 30);
    LLVMValueRef bits = LLVMBuildBitCast(builder, result, LLVMTypeOf(sign), "");
    result = LLVMBuildBitCast(builder, LLVMBuildXor(builder, bits, sign, ""), LLVMTypeOf(x), "");
    return quarters ? result
                    : choose(lowering, lower_compare_real(lowering, LLVMRealOEQ, x, 0), x, result);
}

static LLVMValueRef sine_or_cosine(Lowering *lowering, IrMath math, LLVMValueRef x)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef large = lower_add_block(lowering), done = lower_add_block(lowering);
    LLVMValueRef magnitude = lower_simple_intrinsic(lowering, "llvm.fabs", &x, 1);
    lower_expect(lowering, lower_compare_real(lowering, LLVMRealOLT, magnitude, ANGLE_LIMIT),
                 large);
    LLVMBasicBlockRef ends[] = {LLVMGetInsertBlock(builder), large};
    LLVMValueRef results[2] = {small_sine(lowering, x, math == IR_MATH_COS)};
    LLVMBuildBr(builder, done);

    LLVMPositionBuilderAtEnd(builder, large);
    results[1] = libclc_call(lowering, math, &x);
    LLVMBuildBr(builder, done);

    LLVMPositionBuilderAtEnd(builder, done);
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(x), "");
    LLVMAddIncoming(result, results, ends, 2);
    return result;
}

LLVMValueRef ptx_math(Lowering *lowering, IrMath math, LLVMValueRef *operands)
{
    switch (lower_is_single(operands[0]) ? math : IR_MATH_COUNT) {
    case IR_MATH_EXP:
        return exponential(lowering, operands[0]);
    case IR_MATH_LOG:
        return logarithm(lowering, operands[0]);
    case IR_MATH_SIN:
    case IR_MATH_COS:
        return sine_or_cosine(lowering, math, operands[0]);
    default:
        return libclc_call(lowering, math, operands);
    }
}

bool ptx_math_is_straight(IrMath math, IrType type)
{
    return ir_math_info[math].exact
               ? math != IR_MATH_FMOD
               : type == IR_F32 && (math == IR_MATH_EXP || math == IR_MATH_LOG);
}
