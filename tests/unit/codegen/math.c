/* The math of the processor and of PTX, against C's in long double, within the bounds of OpenCL's
 * full profile. */
#include "tests/unit/codegen/simulated.h"

#include <float.h>
#include <math.h>

enum { SAMPLES = 8192, AS_PTX = 0 };

static const struct {
    double bound_ulp;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
} references[IR_MATH_COUNT] = {
    [IR_MATH_CBRT] = {2, cbrtl},         [IR_MATH_EXP] = {3, expl},
    [IR_MATH_LOG] = {3, logl},           [IR_MATH_LOG2] = {3, log2l},
    [IR_MATH_LOG10] = {3, log10l},       [IR_MATH_POW] = {16, NULL, powl},
    [IR_MATH_SIN] = {4, sinl},           [IR_MATH_COS] = {4, cosl},
    [IR_MATH_TAN] = {5, tanl},           [IR_MATH_ASIN] = {4, asinl},
    [IR_MATH_ACOS] = {4, acosl},         [IR_MATH_ATAN] = {5, atanl},
    [IR_MATH_ATAN2] = {6, NULL, atan2l}, [IR_MATH_SINH] = {4, sinhl},
    [IR_MATH_COSH] = {4, coshl},         [IR_MATH_TANH] = {5, tanhl},
    [IR_MATH_ASINH] = {4, asinhl},       [IR_MATH_ACOSH] = {4, acoshl},
    [IR_MATH_ATANH] = {5, atanhl},
};

static double sample(uint64_t *state)
{
    static const double special[] = {0,
                                     -0.0,
                                     1,
                                     -1,
                                     2,
                                     -3,
                                     0.5,
                                     INFINITY,
                                     -INFINITY,
                                     NAN,
                                     DBL_MAX,
                                     DBL_TRUE_MIN,
                                     FLT_TRUE_MIN,
                                     709.782712893384,
                                     709.7827128933841,
                                     -745,
                                     -100,
                                     0.88274407386779785,
                                     0.99999999999999978};
    double unit = (double)(next_random(state) >> 11) * 0x1p-53;
    switch (next_random(state) % 6) {
    case 0:
        return special[next_random(state) % COUNT_OF(special)];
    case 1:
        return ldexp(2 * unit - 1, (int)(next_random(state) % 300) - 150);
    case 2:
        return 1500 * unit - 750;
    case 3:
        return 20 * unit - 10;
    default:
        return 0.5 + unit;
    }
}

static double error_ulp(long double exact, double actual, bool is_single)
{
    double rounded = is_single ? (float)exact : (double)exact;
    if (isnan(rounded) || isnan(actual))
        return isnan(rounded) && isnan(actual) ? 0 : INFINITY;
    if (isinf(rounded) || exact == 0)
        return rounded == actual && !signbit(rounded) == !signbit(actual) ? 0 : INFINITY;
    int least = (is_single ? FLT_MIN_EXP : DBL_MIN_EXP) - 1, exponent = ilogbl(exact);
    int digits = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    return (double)fabsl(
        ldexpl(actual - exact, digits - 1 - (exponent > least ? exponent : least)));
}

/* It reads and writes doubles either way. */
static IrModule *math_kernel(IrMath math, bool is_single)
{
    return parse_kernel(
        "module \"math\" i32\nparameter $cells buffer\nfunction @0 {\n"
        "%%first:ptr = element[16] $cells, iteration\n%%second:ptr = offset[8] %%first\n"
        "%%x64:f64 = load[8] %%first\n%%y64:f64 = load[8] %%second\n"
        "%%x32:f32 = fconvert %%x64\n%%y32:f32 = fconvert %%y64\n"
        "%%r%1$d:f%1$d = math[%2$s] %%x%1$d%3$s\n%4$s"
        "store[8] %%first, %%r64\nreturn\n}",
        is_single ? 32 : 64, ir_math_info[math].text,
        references[math].unary ? ""
        : is_single            ? ", %y32"
                               : ", %y64",
        is_single ? "%r64:f64 = fconvert %r32\n" : "");
}

static void run_math(const IrModule *module, uint32_t lanes, Reachable cells)
{
    uint64_t block[] = {(uintptr_t)cells.bytes};
    if (lanes != AS_PTX) {
        run_once(module, lanes, 0, SAMPLES, block);
        return;
    }
    Simulated kernel = simulated_load(module, 90, false);
    simulated_run(&kernel, 0, SAMPLES, block, (Reachable[]){cells, {0}});
    simulated_unload(&kernel);
}

static void check_function(IrMath math, bool is_single, uint32_t lanes)
{
    static double operands[SAMPLES][2], cells[SAMPLES][2];
    uint64_t state = math;
    for (size_t index = 0; index < 2 * (size_t)SAMPLES; index++) {
        double value = sample(&state);
        cells[index / 2][index % 2] = operands[index / 2][index % 2] =
            is_single ? (float)value : value;
    }
    IrModule *module = math_kernel(math, is_single);
    run_math(module, lanes, (Reachable){cells, sizeof cells});
    ir_module_destroy(module);

    for (size_t index = 0; index < SAMPLES; index++) {
        double x = operands[index][0], y = operands[index][1];
        long double exact =
            references[math].unary ? references[math].unary(x) : references[math].binary(x, y);
        double error = error_ulp(exact, cells[index][0], is_single);
        if (error > references[math].bound_ulp)
            cr_expect_fail("%s(%a, %a) in %u lanes of f%d is %a: %g ulp", ir_math_info[math].text,
                           x, y, lanes, is_single ? 32 : 64, cells[index][0], error);
    }
}

static void check_all(bool is_single)
{
    for (IrMath math = 0; math < IR_MATH_COUNT; math++)
        for (size_t width = 0; !ir_math_info[math].exact && test_widths[width] <= 16; width++)
            check_function(math, is_single, test_widths[width]);
}

Test(math, floats_are_within_bounds_at_every_width)
{
    check_all(true);
}

Test(math, doubles_are_within_bounds_at_every_width)
{
    check_all(false);
}

Test(math, the_code_for_cuda_is_within_bounds)
{
    for (IrMath math = 0; math < IR_MATH_COUNT; math++)
        for (int is_single = 0; !ir_math_info[math].exact && is_single < 2; is_single++)
            check_function(math, is_single, AS_PTX);
}
