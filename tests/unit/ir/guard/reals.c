/* Whatever index a random chain of floating-point operations gives, the guard must allow for it. */
#include "tests/unit/ir/guard/judge.h"

#include "ir/evaluate.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { KERNELS = 1500, LAUNCHES = 12, STEPS = 4, ITERATIONS = 9, ELEMENTS = 1 << 20 };

typedef enum Operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    NEGATE,
    FLOOR,
    ROUND,
    OPERATIONS
} Operation;

/* The first values are the iteration, and one made of each of $x and $y. */
enum { LEAVES = 3, VALUES = LEAVES + STEPS };

typedef struct Step {
    Operation operation;
    int left, right;
} Step;

typedef struct Chain {
    bool is_double;
    Step steps[VALUES];
} Chain;

static Chain draw_chain(unsigned short *seed)
{
    Chain chain = {nrand48(seed) % 2};
    for (int at = LEAVES; at < VALUES; at++) {
        Step *step = &chain.steps[at];
        step->operation = (Operation)(nrand48(seed) % OPERATIONS);
        step->left = step->right = at == LEAVES ? 0 : at - 1;
        *(nrand48(seed) % 2 ? &step->left : &step->right) = (int)(nrand48(seed) % at);
    }
    return chain;
}

static IrGuard *guard_of_chain(const Chain *chain)
{
    static const char *const names[OPERATIONS] = {"fadd", "fsub",        "fmul",      "fdiv",
                                                  "fneg", "math[floor]", "math[rint]"};
    const char *type = chain->is_double ? "f64" : "f32";
    char text[1024];
    FILE *out = fmemopen(text, sizeof text, "w");
    cr_assert(out);
    (void)fprintf(out, "%%v0:%s = sitof iteration\n", type);
    for (int at = 1; at < LEAVES; at++)
        (void)fprintf(out,
                      chain->is_double ? "%%v%d:f64 = fconvert $%s\n" : "%%v%d:f32 = fneg $%s\n",
                      at, at == 1 ? "x" : "y");
    for (int at = LEAVES; at < VALUES; at++) {
        Step step = chain->steps[at];
        (void)fprintf(out, "%%v%d:%s = %s %%v%d", at, type, names[step.operation], step.left);
        if (step.operation < NEGATE)
            (void)fprintf(out, ", %%v%d", step.right);
        (void)fputc('\n', out);
    }
    (void)fprintf(out, "%%index:i32 = ftosi %%v%d\n%s", VALUES - 1, READ(x, "%index") "return");
    cr_assert_eq(fclose(out), 0);
    return guard_of(text);
}

/* A double is wide enough to round each of these once, as a float does. */
static double compute(const Chain *chain, int64_t iteration, float x, float y)
{
    double values[VALUES] = {(double)iteration, x, y};
    if (!chain->is_double) {
        values[0] = (float)iteration;
        values[1] = -x;
        values[2] = -y;
    }
    for (int at = LEAVES; at < VALUES; at++) {
        double left = values[chain->steps[at].left], right = values[chain->steps[at].right];
        double results[OPERATIONS] = {left + right, left - right, left * right, left / right,
                                      -left,        floor(left),  rint(left)};
        double result = results[chain->steps[at].operation];
        values[at] = chain->is_double ? result : (float)result;
    }
    return isnan(values[VALUES - 1]) ? 0 : trunc(values[VALUES - 1]);
}

static float draw_real(unsigned short *seed)
{
    static const float rare[] = {0.0F, -0.0F, NAN, INFINITY, -INFINITY, 3e38F, -1e-42F, 0.1F};
    return nrand48(seed) % 4 ? (float)((nrand48(seed) % 201) - 100) / 10 : rare[nrand48(seed) % 8];
}

Test(guard_soundness, random_floating_point_indices)
{
    static const int64_t firsts[] = {0, 1, -4, 90, (1 << 24) - 3};
    unsigned short seed[3] = {3, 5, 17};
    unsigned held = 0;
    for (int kernel = 0; kernel < KERNELS; kernel++) {
        Chain chain = draw_chain(seed);
        IrGuard *guard = guard_of_chain(&chain);
        for (int i = 0; i < LAUNCHES; i++) {
            float x = draw_real(seed), y = draw_real(seed);
            Launch launch = {.first = firsts[nrand48(seed) % 5],
                             .length = ELEMENTS,
                             .x = ir_float_to_bits(IR_F32, x),
                             .y = ir_float_to_bits(IR_F32, y)};
            launch.last = launch.first + (nrand48(seed) % ITERATIONS);
            IrVerdict verdict = evaluate(guard, launch);
            IrByteRange read = verdict.accesses[A].read;
            for (int64_t iteration = launch.first; iteration <= launch.last; iteration++) {
                double index = compute(&chain, iteration, x, y);
                bool is_allowed =
                    index >= 0 && index < ELEMENTS
                        ? (double)read.begin <= index * 4 && index * 4 < (double)read.end
                        : !verdict.holds;
                if (!is_allowed)
                    cr_assert_fail("kernel %d missed index %g at %ld, with %g and %g", kernel,
                                   index, iteration, x, y);
            }
            held += verdict.holds;
        }
        ir_guard_destroy(guard);
    }
    /* A guard that always doubts would pass the above. */
    cr_expect_gt(held, KERNELS * LAUNCHES / 5);
}
