/* Every operation on every pair of awkward values, against the IR's own arithmetic and libm. */
#include "tests/unit/runtime/spirv/harness.h"

#include "ir/evaluate.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUES = 24, PAIRS = VALUES * VALUES, ROW_LIMIT = 64, ULP_LIMIT = 16 };

typedef struct Row {
    IrOp op;
    IrType type;
    IrMath math;
} Row;

typedef struct Sweep {
    IrType from;
    Row rows[ROW_LIMIT];
    uint32_t row_count;
    /* Each in the low bytes. The third operand is safe to divide and to shift by. */
    int64_t operands[PAIRS][3];
    int64_t results[PAIRS][ROW_LIMIT];
} Sweep;

static int operand_count(Row row)
{
    return row.op == IR_MATH ? ir_math_info[row.math].operand_count
                             : ir_op_info[row.op].operand_count;
}

static int second_operand(Row row)
{
    return ir_op_has(row.op, IR_DIVISION | IR_SHIFT) ? 2 : 1;
}

static void write_row(FILE *stream, Row row, uint32_t index)
{
    char operation[32];
    (void)snprintf(operation, sizeof operation, row.op == IR_MATH ? "math[%s]" : "%s",
                   row.op == IR_MATH ? ir_math_info[row.math].text : ir_op_info[row.op].text);
    (void)fprintf(stream, "%%r%u:%s = %s %%x0", index, ir_type_info[row.type].text, operation);
    for (int i = 1; i < operand_count(row); i++)
        (void)fprintf(stream, ", %%x%d", i == 1 ? second_operand(row) : i);
    if (row.type == IR_BOOL)
        (void)fprintf(stream, "\n%%w%1$u:i8 = zext %%r%1$u", index);
    (void)fprintf(stream, "\n%%p%1$u:ptr = offset[%2$u] %%to\nstore[8] %%p%1$u, %%%3$c%1$u\n",
                  index, index * 8, row.type == IR_BOOL ? 'w' : 'r');
}

static char *kernel_text(const Sweep *sweep)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    cr_assert(stream);
    (void)fprintf(stream,
                  "module \"sweep\" i32\nparameter $in buffer\nparameter $out buffer\n"
                  "function @kernel {\n%%from:ptr = element[24] $in, iteration\n"
                  "%%to:ptr = element[%d] $out, iteration\n",
                  ROW_LIMIT * 8);
    for (int i = 0; i < 3; i++)
        (void)fprintf(stream, "%%a%1$d:ptr = offset[%2$d] %%from\n%%x%1$d:%3$s = load[8] %%a%1$d\n",
                      i, i * 8, ir_type_info[sweep->from].text);
    for (uint32_t i = 0; i < sweep->row_count; i++)
        write_row(stream, sweep->rows[i], i);
    cr_assert(fputs("return\n}\n", stream) >= 0 && fclose(stream) == 0);
    return text;
}

static double host_math(IrMath math, double x, double y)
{
    static double (*const unary[IR_MATH_COUNT])(double) = {
        [IR_MATH_CBRT] = cbrt,   [IR_MATH_EXP] = exp,     [IR_MATH_LOG] = log,
        [IR_MATH_LOG2] = log2,   [IR_MATH_LOG10] = log10, [IR_MATH_SIN] = sin,
        [IR_MATH_COS] = cos,     [IR_MATH_TAN] = tan,     [IR_MATH_ASIN] = asin,
        [IR_MATH_ACOS] = acos,   [IR_MATH_ATAN] = atan,   [IR_MATH_SINH] = sinh,
        [IR_MATH_COSH] = cosh,   [IR_MATH_TANH] = tanh,   [IR_MATH_ASINH] = asinh,
        [IR_MATH_ACOSH] = acosh, [IR_MATH_ATANH] = atanh};
    if (unary[math])
        return unary[math](x);
    return math == IR_MATH_POW ? pow(x, y) : atan2(x, y);
}

static bool agrees(Row row, IrType from, const int64_t *given, int64_t actual)
{
    int64_t operands[] = {given[0], given[second_operand(row)], given[2]};
    int64_t expected = 0;
    bool is_exact = row.op != IR_MATH || ir_math_info[row.math].exact;
    if (!is_exact)
        expected = ir_float_to_bits(from, host_math(row.math, ir_float_from_bits(from, operands[0]),
                                                    ir_float_from_bits(from, operands[1])));
    else if (!ir_evaluate(row.op, row.type, row.math, from, operands, &expected))
        expected = ir_float_to_bits(row.type, NAN); /* whose bits may differ between devices */
    actual = ir_cut_to_type(row.type, (uint64_t)actual);
    if (!ir_is_float(row.type))
        return actual == expected;
    double value = ir_float_from_bits(row.type, expected);
    if (isnan(value))
        return isnan(ir_float_from_bits(row.type, actual));
    bool is_limit = isinf(ir_float_from_bits(from, operands[0])) && fabs(value) == 1;
    uint64_t slack = is_exact || is_limit || value == 0 || isinf(value) ? 0 : ULP_LIMIT;
    return (uint64_t)actual - (uint64_t)expected + slack <= 2 * slack;
}

static void add(Sweep *sweep, IrOp first, IrOp last, IrType type)
{
    for (IrOp op = first; op <= last; op++)
        sweep->rows[sweep->row_count++] = (Row){op, type};
}

static void run(Sweep *sweep, const int64_t *values)
{
    IrType from = sweep->from;
    for (int i = 0; i < PAIRS; i++) {
        sweep->operands[i][0] = ir_cut_to_type(from, (uint64_t)values[i / VALUES]);
        sweep->operands[i][1] = ir_cut_to_type(from, (uint64_t)values[i % VALUES]);
        sweep->operands[i][2] = ir_is_float(from)
                                    ? values[i * 7 / 5 % VALUES]
                                    : 1 + (i % ((ir_type_info[from].size_bytes * 8) - 1));
    }
    char *text = kernel_text(sweep);
    run_spirv_without_fault(
        text, (RuntimeArgument[]){WHOLE(sweep->operands), WHOLE(sweep->results)}, 0, PAIRS);
    free(text);
    for (uint32_t r = 0; r < sweep->row_count; r++) {
        Row row = sweep->rows[r];
        int i = 0;
        while (i < PAIRS && agrees(row, from, sweep->operands[i], sweep->results[i][r]))
            i++;
        if (i < PAIRS)
            cr_expect_fail("%s %s of %s %lx, %lx, %lx gives %lx", ir_op_info[row.op].text,
                           row.op == IR_MATH ? ir_math_info[row.math].text : "",
                           ir_type_info[from].text, sweep->operands[i][0], sweep->operands[i][1],
                           sweep->operands[i][2], sweep->results[i][r]);
    }
}

static void sweep_integers(IrType from)
{
    /* The last three lie just past halfway between two floats. */
    static const int64_t values[VALUES] = {0,
                                           1,
                                           -1,
                                           2,
                                           -2,
                                           3,
                                           -7,
                                           100,
                                           INT8_MAX,
                                           INT8_MIN,
                                           UINT8_MAX,
                                           INT16_MAX,
                                           INT16_MIN,
                                           UINT16_MAX,
                                           INT32_MAX,
                                           INT32_MIN,
                                           UINT32_MAX,
                                           INT64_MAX,
                                           INT64_MIN,
                                           0x123456789abcdef,
                                           -0x5555555555555555,
                                           0x1000003,
                                           0x4000004000000001,
                                           INT64_MIN + 0x8000000001};
    static Sweep sweep;
    sweep.from = from;
    add(&sweep, IR_ADD, IR_LEADING_ZEROS, from);
    add(&sweep, IR_EQ, IR_ULE, IR_BOOL);
    for (IrType to = IR_I8; to <= IR_I64; to++)
        if (to != from)
            add(&sweep, to < from ? IR_TRUNCATE : IR_SEXT, to < from ? IR_TRUNCATE : IR_ZEXT, to);
    if (from >= IR_I32) {
        add(&sweep, IR_SITOF, IR_UITOF, IR_F32);
        add(&sweep, IR_SITOF, IR_UITOF, IR_F64);
        add(&sweep, IR_BITCAST, IR_BITCAST, from == IR_I32 ? IR_F32 : IR_F64);
    }
    run(&sweep, values);
}

static void sweep_floats(IrType from)
{
    double tiny = from == IR_F32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    double huge = from == IR_F32 ? FLT_MAX : DBL_MAX;
    const double numbers[VALUES] = {0.0,    -0.0,    1,        -1,        0.5,     -0.5,
                                    2.5,    -3,      0.1,      1.75,      -17.3,   80,
                                    0x1p31, -0x1p31, 3e9,      0x1p32,    -0x1p63, 0x1p63,
                                    0x1p64, tiny,    INFINITY, -INFINITY, huge,    NAN};
    int64_t values[VALUES];
    for (int i = 0; i < VALUES; i++)
        values[i] = ir_float_to_bits(from, numbers[i]);
    static Sweep sweep;
    sweep.from = from;
    add(&sweep, IR_FADD, IR_FNEG, from);
    add(&sweep, IR_FEQ, IR_FLE, IR_BOOL);
    add(&sweep, IR_FTOSI, IR_FTOUI, IR_I32);
    add(&sweep, IR_FTOSI, IR_FTOUI, IR_I64);
    add(&sweep, IR_FCONVERT, IR_FCONVERT, from == IR_F32 ? IR_F64 : IR_F32);
    add(&sweep, IR_BITCAST, IR_BITCAST, ir_bits_type(from));
    for (int math = 0; math < IR_MATH_COUNT; math++)
        sweep.rows[sweep.row_count++] = (Row){IR_MATH, from, (IrMath)math};
    run(&sweep, values);
}

Test(spirv_operations, on_i8)
{
    sweep_integers(IR_I8);
}

Test(spirv_operations, on_i16)
{
    sweep_integers(IR_I16);
}

Test(spirv_operations, on_i32)
{
    sweep_integers(IR_I32);
}

Test(spirv_operations, on_i64)
{
    sweep_integers(IR_I64);
}

Test(spirv_operations, on_f32)
{
    sweep_floats(IR_F32);
}

Test(spirv_operations, on_f64)
{
    sweep_floats(IR_F64);
}
