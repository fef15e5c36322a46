/* Division and roots come out correctly rounded, though the device's own are off. */
#include "ir/evaluate.h"
#include "ir/lower/arithmetic.h"
#include "ir/text/text.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUE_LIMIT = 512, MOST_ERROR = 3, TRIALS = 100000 };

static IrModule *legalised(const char *operation)
{
    Diag diag = {0};
    char text[256];
    (void)snprintf(
        text, sizeof text,
        "module \"m\" i32\nparameter $0 scalar f32 \"a\"\nparameter $1 scalar f32 \"b\"\n"
        "parameter $2 buffer \"c\"\nfunction @0 \"f\" {\nb1:\n%%c:f32 = %s\n"
        "store[4] $2, %%c\nreturn\n}\n",
        operation);
    IrModule *module = ir_parse(text, &diag);
    IrArithmetic weak = {"weak", .lacks_double = true, .approximates_division = true};
    cr_assert(module && ir_legalise_arithmetic(module, &weak, false, &diag), "%s", diag.message);
    cr_assert_lt(module->functions.items[0]->values.count, VALUE_LIMIT);
    return module;
}

/* Each division or root that is finite and not zero is off by `error` units in the last place. */
static uint32_t run(const IrFunction *function, const uint32_t *parameters, int error)
{
    int64_t values[VALUE_LIMIT];
    IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref) {
        const IrValue *value = ir_value(function, ref);
        int64_t operands[3] = {0};
        for (uint32_t at = value->op == IR_STORE; at < value->operand_count; at++) {
            IrRef operand = ir_operand(function, ref, at);
            const IrValue *source = ir_value(function, operand);
            operands[at] = source->op == IR_PARAMETER  ? parameters[source->immediate]
                           : source->op == IR_CONSTANT ? source->immediate
                                                       : values[operand];
        }
        if (value->op == IR_STORE)
            return (uint32_t)operands[1];
        values[ref] = operands[operands[0] ? 1 : 2];
        if (value->op != IR_SELECT)
            (void)ir_evaluate(value->op, value->type, value->immediate,
                              ir_operand_type(function, ref, 0), operands, &values[ref]);
        bool is_rough =
            value->op == IR_FDIV || (value->op == IR_MATH && value->immediate == IR_MATH_SQRT);
        if (is_rough && isnormal((float)ir_float_from_bits(IR_F32, values[ref])))
            values[ref] += error;
    }
    return 0;
}

/* Often with few digits, where quotients are exact or tie, and often subnormal or huge. */
static uint32_t draw(unsigned *seed)
{
    static const uint32_t masks[] = {0xffffffff, 0xff800000, 0xffe00001, 0x80ffffff,
                                     0x8000000f, 0x41ffffff, 0xffffffff, 0x7fffffff};
    uint32_t bits = ((uint32_t)rand_r(seed) << 16) ^ (uint32_t)rand_r(seed);
    return (bits & masks[rand_r(seed) % 8]) | (rand_r(seed) % 16 ? 0 : 0x007ffffe);
}

Test(rounding, quotients_and_roots_have_the_bits_of_the_host)
{
    IrModule *modules[] = {legalised("fdiv $0, $1"), legalised("math[sqrt] $0")};
    unsigned seed = 18;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t bits[] = {draw(&seed), draw(&seed)};
        float first = (float)ir_float_from_bits(IR_F32, bits[0]);
        float expected[] = {first / (float)ir_float_from_bits(IR_F32, bits[1]), sqrtf(first)};
        int error = (trial % ((2 * MOST_ERROR) + 1)) - MOST_ERROR;
        for (int kind = 0; kind < 2; kind++) {
            uint32_t actual = run(modules[kind]->functions.items[0], bits, error);
            if (isnan(expected[kind]) ? !isnan(ir_float_from_bits(IR_F32, actual))
                                      : actual != ir_float_to_bits(IR_F32, expected[kind]))
                cr_assert_fail("%d of %x and %x gives %x", kind, bits[0], bits[1], actual);
        }
    }
    ir_module_destroy(modules[0]);
    ir_module_destroy(modules[1]);
}
