/* Instructions that read or give reals: arithmetic, comparisons and conversions. */
#include "tests/ptxsim/machine/arithmetic.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#pragma STDC FENV_ACCESS ON

enum { CANONICAL_HALF_NAN = 0x7fff };

/* For .rz, .rm and .rp the host rounds as the instruction does, until end_rounding. */
static bool begin_rounding(Rounding rounding)
{
    if (rounding != ROUND_TOWARD_ZERO && rounding != ROUND_DOWN && rounding != ROUND_UP)
        return false;
    (void)fesetround(rounding == ROUND_UP     ? FE_UPWARD
                     : rounding == ROUND_DOWN ? FE_DOWNWARD
                                              : FE_TOWARDZERO);
    return true;
}

static void end_rounding(bool has_begun)
{
    if (has_begun)
        (void)fesetround(FE_TONEAREST);
}

static double read_real(const Instruction *instruction, Type type, uint64_t bits)
{
    if (type == TYPE_F16)
        return __builtin_bit_cast(_Float16, (uint16_t)bits);
    if (type == TYPE_F64)
        return as_double(bits);
    return as_float(instruction->flags & FLAG_FLUSH ? flush_subnormal(bits) : bits);
}

static uint64_t finish_single(const Instruction *instruction, float value)
{
    if (instruction->flags & FLAG_SATURATE)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    return instruction->flags & FLAG_FLUSH ? flush_subnormal(float_bits(value)) : float_bits(value);
}

/* An approximation is wrong by up to `ulps`, or by `absolute`, in a way that `seed` decides. */
static float blur(double exact, uint64_t seed, double ulps, double absolute)
{
    float rounded = (float)exact;
    if (rounded == exact || !isfinite(rounded) || rounded == 0)
        return rounded;
    double noise = (double)(int64_t)(seed * UINT64_C(0x9e3779b97f4a7c15)) * 0x1p-63;
    double ulp = fmax(ldexp(1, ilogb(exact) - (FLT_MANT_DIG - 1)), FLT_TRUE_MIN);
    return (float)(exact + (noise * fmax((ulps - 0.5) * ulp, absolute)));
}

/* The errors are about those that the ISA allows. The same operands give the same result. */
static float approximate(const Instruction *instruction, double a, double b)
{
    uint64_t seed = float_bits((float)a) | float_bits((float)b) << 32;
    double angle_error = 0x1p-21 * fmax(1, fabs(a) / 8);
    switch (instruction->opcode) {
    case OP_DIVIDE:
        if ((instruction->flags & FLAG_APPROXIMATE) && fabs(b) > 0x1p126 && isfinite(b))
            return (float)(a * copysign(0, b));
        return blur(a / b, seed, 2, 0);
    case OP_RECIPROCAL:
        return blur(1 / a, seed, 1, 0);
    case OP_ROOT:
        return blur(sqrt(a), seed, 1, 0);
    case OP_RECIPROCAL_ROOT:
        return blur(1 / sqrt(a), seed, 1, 0);
    case OP_EXP2:
        return blur(exp2(a), seed, 2, 0);
    case OP_LOG2:
        return blur(log2(a), seed, 2, 0x1p-23);
    case OP_SIN:
        return blur(sin(a), seed, 1, angle_error);
    case OP_COS:
        return blur(cos(a), seed, 1, angle_error);
    default:
        return blur(tanh(a), seed, 4096, 0);
    }
}

static double choose(const Instruction *instruction, double a, double b)
{
    if (isnan(a) || isnan(b))
        return instruction->flags & FLAG_KEEP_NAN ? NAN : isnan(a) ? b : a;
    bool a_is_less = a == b ? signbit(a) : a < b;
    return a_is_less == (instruction->opcode == OP_MINIMUM) ? a : b;
}

static bool is_in_class(const Instruction *instruction, double value)
{
    bool is_subnormal =
        value != 0 && fabs(value) < (instruction->type == TYPE_F32 ? FLT_MIN : DBL_MIN);
    switch (instruction->mode) {
    case MODE_FINITE:
        return isfinite(value);
    case MODE_INFINITE:
        return isinf(value);
    case MODE_NUMBER:
        return !isnan(value);
    case MODE_NOT_A_NUMBER:
        return isnan(value);
    case MODE_NORMAL:
        return isfinite(value) && !is_subnormal;
    default:
        return is_subnormal;
    }
}

/* abs and neg leave the sign of a NaN alone: the ISA does not say which NaN they give. */
#define DEFINE_EXACT(name, Real, fused, root)                                             \
    static Real name(const Instruction *instruction, Real a, Real b, Real c)              \
    {                                                                                     \
        switch (instruction->opcode) {                                                    \
        case OP_ADD:                                                                      \
            return a + b;                                                                 \
        case OP_SUBTRACT:                                                                 \
            return a - b;                                                                 \
        case OP_MULTIPLY:                                                                 \
            return a * b;                                                                 \
        case OP_DIVIDE:                                                                   \
            return a / b;                                                                 \
        case OP_RECIPROCAL:                                                               \
            return 1 / a;                                                                 \
        case OP_ROOT:                                                                     \
            return root(a);                                                               \
        case OP_RECIPROCAL_ROOT:                                                          \
            return 1 / root(a);                                                           \
        case OP_ABSOLUTE:                                                                 \
            return isnan(a) || !signbit(a) ? a : -a;                                      \
        case OP_NEGATE:                                                                   \
            return isnan(a) ? a : -a;                                                     \
        case OP_MINIMUM:                                                                  \
        case OP_MAXIMUM:                                                                  \
            a = (Real)choose(instruction, a, b);                                          \
            return instruction->operand_count == 4 ? (Real)choose(instruction, a, c) : a; \
        default:                                                                          \
            return fused(a, b, c);                                                        \
        }                                                                                 \
    }
DEFINE_EXACT(exact_single, float, fmaf, sqrtf)
DEFINE_EXACT(exact_double, double, fma, sqrt)

/* rcp and rsqrt of a double, with .ftz, read and write only the upper word. */
static uint64_t approximate_double(const Instruction *instruction, uint64_t bits)
{
    double source = as_double(bits >> 32 << 32);
    double value = exact_double(instruction, fabs(source) < DBL_MIN ? source * 0 : source, 0, 0);
    if (isnan(value))
        return (uint64_t)CANONICAL_NAN << 32;
    return double_bits(fabs(value) < DBL_MIN ? value * 0 : value) >> 32 << 32;
}

uint64_t compute_real(const Instruction *instruction, const Sources *sources)
{
    Type type = instruction->type;
    uint64_t magnitude = type_info[type].mask >> 1;
    if (instruction->opcode == OP_COPY_SIGN)
        return (sources->a & ~magnitude) | (sources->b & magnitude);
    if (type == TYPE_F64 && (instruction->flags & FLAG_FLUSH))
        return approximate_double(instruction, sources->a);
    double a = read_real(instruction, type, sources->a);
    double b = instruction->operand_count > 2 ? read_real(instruction, type, sources->b) : 0;
    double c = instruction->operand_count > 3 ? read_real(instruction, type, sources->c) : 0;
    if (instruction->opcode == OP_CLASSIFY)
        return is_in_class(instruction, a);
    if (type == TYPE_F32 && (instruction->flags & (FLAG_APPROXIMATE | FLAG_FULL_RANGE)))
        return finish_single(instruction, approximate(instruction, a, b));
    bool is_directed = begin_rounding(instruction->rounding);
    uint64_t result =
        type == TYPE_F64
            ? double_bits(exact_double(instruction, a, b, c))
            : finish_single(instruction, exact_single(instruction, (float)a, (float)b, (float)c));
    end_rounding(is_directed);
    return result;
}

bool compute_comparison(const Instruction *instruction, const Sources *sources)
{
    enum { LESS = 1, EQUAL = 2, MORE = 4, UNORDERED = 8 };
    static const uint8_t accepted[] = {[MODE_EQ] = EQUAL,
                                       [MODE_NE] = LESS | MORE,
                                       [MODE_LT] = LESS,
                                       [MODE_LE] = LESS | EQUAL,
                                       [MODE_GT] = MORE,
                                       [MODE_GE] = MORE | EQUAL,
                                       [MODE_LO] = LESS,
                                       [MODE_LS] = LESS | EQUAL,
                                       [MODE_HI] = MORE,
                                       [MODE_HS] = MORE | EQUAL,
                                       [MODE_EQU] = EQUAL | UNORDERED,
                                       [MODE_NEU] = LESS | MORE | UNORDERED,
                                       [MODE_LTU] = LESS | UNORDERED,
                                       [MODE_LEU] = LESS | EQUAL | UNORDERED,
                                       [MODE_GTU] = MORE | UNORDERED,
                                       [MODE_GEU] = MORE | EQUAL | UNORDERED,
                                       [MODE_NUM] = LESS | EQUAL | MORE,
                                       [MODE_NAN] = UNORDERED};
    Type type = instruction->type;
    unsigned order = 0;
    if (is_real(type)) {
        double a = read_real(instruction, type, sources->a);
        double b = read_real(instruction, type, sources->b);
        order = a < b ? LESS : a == b ? EQUAL : a > b ? MORE : UNORDERED;
    } else {
        Integer a = read_integer(type, sources->a), b = read_integer(type, sources->b);
        order = a < b ? LESS : a == b ? EQUAL : MORE;
    }
    return instruction->mode < COUNT_OF(accepted) && (accepted[instruction->mode] & order);
}

static double read_rounded(const Instruction *conversion, uint64_t bits)
{
    double value = read_real(conversion, conversion->source_type, bits);
    switch (conversion->rounding) {
    case ROUND_WHOLE_NEAREST:
        return rint(value);
    case ROUND_WHOLE_TOWARD_ZERO:
        return trunc(value);
    case ROUND_WHOLE_DOWN:
        return floor(value);
    case ROUND_WHOLE_UP:
        return ceil(value);
    default:
        return value;
    }
}

/* A long double holds any source exactly, so the result is rounded once. */
static uint64_t convert_to_real(const Instruction *conversion, uint64_t bits)
{
    Integer whole = read_integer(conversion->source_type, bits);
    long double value = is_real(conversion->source_type) ? read_rounded(conversion, bits)
                        : whole < 0                      ? (long double)(int64_t)whole
                                                         : (long double)(uint64_t)whole;
    if (conversion->flags & FLAG_SATURATE)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    bool is_directed = begin_rounding(conversion->rounding);
    uint64_t result = conversion->type == TYPE_F64   ? double_bits((double)value)
                      : conversion->type == TYPE_F32 ? finish_single(conversion, (float)value)
                      : isnan(value) ? CANONICAL_HALF_NAN
                                     : __builtin_bit_cast(uint16_t, (_Float16)(double)value);
    end_rounding(is_directed);
    return result;
}

/* A NaN gives zero only where neither type has 64 bits. */
static Integer real_to_integer(const Instruction *conversion, uint64_t bits)
{
    const TypeInfo *type = &type_info[conversion->type];
    double value = read_rounded(conversion, bits);
    if (isnan(value))
        return conversion->source_type == TYPE_F64 || type->bits == 64 ? (type->mask / 2) + 1 : 0;
    return clamp_to(conversion->type, value >= 0x1p64    ? (Integer)UINT64_MAX
                                      : value <= -0x1p63 ? (Integer)INT64_MIN
                                      : value < 0        ? (Integer)(int64_t)value
                                                         : (Integer)(uint64_t)value);
}

uint64_t compute_conversion(const Instruction *instruction, const Sources *sources)
{
    if (is_real(instruction->type))
        return convert_to_real(instruction, sources->a);
    Integer value = read_integer(instruction->source_type, sources->a);
    if (is_real(instruction->source_type))
        value = real_to_integer(instruction, sources->a);
    else if (instruction->flags & FLAG_SATURATE)
        value = clamp_to(instruction->type, value);
    return (uint64_t)read_integer(instruction->type, (uint64_t)value);
}
