/* The folder's arithmetic against the processor's, in the type's own width. */
#include "ir/evaluate.h"
#include "tests/unit/ir/slot_kernel.h"

#include <criterion/criterion.h>
#include <math.h>

enum { TRIALS = 20000 };

static int64_t evaluate(IrOp op, IrType type, IrType from, int64_t left, int64_t right)
{
    int64_t result = 0;
    if (!ir_evaluate(op, type, 0, from, (int64_t[]){left, right, 0}, &result))
        cr_assert_fail("%s did not fold", ir_op_info[op].text);
    return result;
}

Test(evaluate, integers_match_the_processor)
{
    uint64_t state = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        int32_t left = (int32_t)random_edge_value(&state);
        int32_t right = (int32_t)random_edge_value(&state);
        uint32_t first = (uint32_t)left;
        uint32_t second = (uint32_t)right;
        int32_t count = right & 31;
        int32_t divisor = right == 0 || right == -1 ? 7 : right;
        const struct {
            IrOp op;
            int32_t right;
            int64_t expected;
        } cases[] = {
            {IR_ADD, right, first + second},
            {IR_SUB, right, first - second},
            {IR_MUL, right, first * second},
            {IR_SMULHIGH, right, ((int64_t)left * right) >> 32},
            {IR_UMULHIGH, right, (int64_t)(((uint64_t)first * second) >> 32)},
            {IR_SDIV, divisor, left / divisor},
            {IR_SREM, divisor, left % divisor},
            {IR_UDIV, divisor, first / (uint32_t)divisor},
            {IR_UREM, divisor, first % (uint32_t)divisor},
            {IR_SHL, count, first << count},
            {IR_LSHR, count, first >> count},
            {IR_ASHR, count, left >> count},
            {IR_SMIN, right, left < right ? left : right},
            {IR_UMAX, right, first > second ? first : second},
            {IR_POPCOUNT, 0, __builtin_popcount(first)},
            {IR_LEADING_ZEROS, 0, first ? __builtin_clz(first) : 32},
            {IR_SLT, right, left < right},
            {IR_ULE, right, first <= second},
        };
        for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
            IrOp op = cases[index].op;
            if (evaluate(op, ir_is_comparison(op) ? IR_BOOL : IR_I32, IR_I32, left,
                         cases[index].right) != (int32_t)cases[index].expected)
                cr_assert_fail("%s %d, %d", ir_op_info[op].text, left, cases[index].right);
        }
    }
}

Test(evaluate, singles_match_the_processor)
{
    uint64_t state = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t left = (uint32_t)random_next(&state);
        int64_t right = (uint32_t)random_edge_value(&state) + (uint32_t)(trial % 2 ? left : 0);
        float x = (float)ir_float_from_bits(IR_F32, left);
        float y = (float)ir_float_from_bits(IR_F32, right);
        const float expected[] = {x + y, x - y, x * y, x / y, -x};
        const IrOp ops[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV, IR_FNEG};
        for (size_t k = 0; k < sizeof ops / sizeof *ops; k++) {
            IrOp op = ops[k];
            int64_t actual = evaluate(op, IR_F32, IR_F32, left, right);
            float wanted = expected[k];
            if (isnan(wanted) ? !isnan(ir_float_from_bits(IR_F32, actual))
                              : actual != ir_float_to_bits(IR_F32, wanted))
                cr_assert_fail("%s %a, %a", ir_op_info[op].text, x, y);
        }
    }
}

Test(evaluate, conversions_saturate_and_round_once)
{
    static const struct {
        IrOp op;
        IrType type;
        double value;
        int64_t expected;
    } cases[] = {
        {IR_FTOSI, IR_I32, NAN, 0},
        {IR_FTOSI, IR_I32, -1.9, -1},
        {IR_FTOSI, IR_I32, 3e9, INT32_MAX},
        {IR_FTOSI, IR_I32, -INFINITY, INT32_MIN},
        {IR_FTOSI, IR_I64, 0x1p63, INT64_MAX},
        {IR_FTOSI, IR_I64, -0x1p63, INT64_MIN},
        {IR_FTOUI, IR_I32, -5, 0},
        {IR_FTOUI, IR_I32, 5e9, -1},
        {IR_FTOUI, IR_I64, 0x1p63, INT64_MIN},
        {IR_FTOUI, IR_I64, 0x1p64, -1},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        cr_expect_eq(evaluate(cases[index].op, cases[index].type, IR_F64,
                              ir_float_to_bits(IR_F64, cases[index].value), 0),
                     cases[index].expected, "case %zu", index);
    int64_t just_above_a_tie = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1;
    cr_expect_eq(evaluate(IR_SITOF, IR_F32, IR_I64, just_above_a_tie, 0),
                 ir_float_to_bits(IR_F32, 0x1p60 + 0x1p37));
    cr_expect_eq(evaluate(IR_UITOF, IR_F64, IR_I32, -1, 0), ir_float_to_bits(IR_F64, UINT32_MAX));
}

Test(evaluate, undefined_operations_do_not_fold)
{
    int64_t result = 0;
    cr_expect_not(ir_evaluate(IR_UDIV, IR_I32, 0, IR_I32, (int64_t[]){1, 0, 0}, &result));
    cr_expect_not(ir_evaluate(IR_SREM, IR_I64, 0, IR_I64, (int64_t[]){INT64_MIN, -1, 0}, &result));
    cr_expect_not(ir_evaluate(IR_SHL, IR_I32, 0, IR_I32, (int64_t[]){1, 32, 0}, &result));
}
