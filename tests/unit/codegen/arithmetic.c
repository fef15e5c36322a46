/* Every exact operation, over all pairs of edge values and some random ones, against the constant
 * folder. The IR interpreters share the folder's arithmetic, so this is what checks it for them. */
#include "ir/build.h"
#include "ir/evaluate.h"
#include "tests/unit/codegen/kernel.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { EDGES = 24, EDGE_CASES = EDGES * EDGES, CASES = EDGE_CASES + 2000, OPERATION_LIMIT = 64 };

typedef struct Operation {
    IrOp op;
    IrType type;
    int64_t immediate;
    uint32_t operand_count;
} Operation;

typedef struct Suite {
    IrType type;
    IrFunction *function;
    Operation operations[OPERATION_LIMIT];
    uint32_t count;
    int64_t operands[2][CASES], results[OPERATION_LIMIT][CASES];
} Suite;

static int64_t edge_value(IrType type, uint32_t index)
{
    static const double reals[EDGES] = {0,       -0.0,         1,         -1,           0.5,
                                        -0.5,    1.5,          2.5,       -3.7,         0.1,
                                        0x1p31,  -0x1p31,      0x1p32,    0x1p63,       -0x1p63,
                                        0x1p64,  2147483520.0, FLT_MAX,   FLT_TRUE_MIN, 3 * FLT_MIN,
                                        DBL_MAX, INFINITY,     -INFINITY, NAN};
    static const int64_t small[] = {0,
                                    1,
                                    -1,
                                    2,
                                    3,
                                    -3,
                                    7,
                                    49,
                                    -49,
                                    98,
                                    255,
                                    65536,
                                    0x1000001,
                                    0x5a5a5a5a5a5a5a5a,
                                    -0x123456789abcdef,
                                    0x7fffff9f};
    if (ir_is_float(type))
        return ir_cut_to_type(type, ir_float_to_bits(type, reals[index]));
    if (index < COUNT_OF(small))
        return ir_cut_to_type(type, small[index]);
    uint64_t sign = (uint64_t)1 << (ir_width(type) - 1), nudge = index % 4;
    return ir_cut_to_type(type, (index % 8 < 4 ? sign : sign / 2) + nudge - 2);
}

/* Of every magnitude. Half of the floats are near the integers' range, where sums and conversions
 * round. */
static int64_t random_value(IrType type, uint64_t *state)
{
    uint64_t choice = next_random(state);
    int64_t bits = (int64_t)next_random(state);
    if (!ir_is_float(type))
        bits >>= choice % 64;
    else if (choice % 2)
        bits = ir_float_to_bits(type, ldexp((double)bits, 2 - (int)(choice / 2 % 70)));
    return ir_cut_to_type(type, bits);
}

static void add(Suite *suite, IrOp op, IrType type)
{
    suite->operations[suite->count++] = (Operation){op, type, 0, ir_op_info[op].operand_count};
}

static void list_integer_operations(Suite *suite)
{
    IrType type = suite->type;
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (ir_op_has(op, IR_INTEGER_OP))
            add(suite, op, ir_is_comparison(op) ? IR_BOOL : type);
    for (IrType other = IR_I8; other <= IR_I64; other++) {
        if (other != type)
            add(suite, other < type ? IR_TRUNCATE : IR_SEXT, other);
        if (other > type)
            add(suite, IR_ZEXT, other);
    }
    for (IrType real = IR_F32; type >= IR_I32 && real <= IR_F64; real++) {
        add(suite, IR_SITOF, real);
        add(suite, IR_UITOF, real);
    }
}

static void list_float_operations(Suite *suite)
{
    IrType type = suite->type;
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (ir_op_has(op, IR_FLOAT_OP) && op != IR_MATH)
            add(suite, op, ir_is_comparison(op) ? IR_BOOL : type);
    for (IrType integer = IR_I32; integer <= IR_I64; integer++) {
        add(suite, IR_FTOSI, integer);
        add(suite, IR_FTOUI, integer);
    }
    add(suite, IR_FCONVERT, type == IR_F32 ? IR_F64 : IR_F32);
    add(suite, IR_BITCAST, ir_bits_type(type));
    for (IrMath math = 0; math < IR_MATH_COUNT; math++)
        if (ir_math_info[math].exact)
            suite->operations[suite->count++] =
                (Operation){IR_MATH, type, math, ir_math_info[math].operand_count};
}

/* The second operand, changed where the operation would be undefined. */
static int64_t defined_operand(const Suite *suite, IrOp op, int64_t left, int64_t right)
{
    if (ir_op_has(op, IR_SHIFT))
        return right & (ir_width(suite->type) - 1);
    bool overflows =
        right == -1 &&
        left == ir_cut_to_type(suite->type, (uint64_t)1 << (ir_width(suite->type) - 1));
    return ir_op_has(op, IR_NOT_SPECULATABLE) && (right == 0 || overflows) ? 1 : right;
}

static IrRef case_address(IrBuilder *builder, uint32_t parameter, size_t row)
{
    IrRef start = ir_offset(builder, ir_parameter(builder->function, parameter),
                            row * CASES * sizeof(int64_t));
    return ir_element(builder, start, ir_blockless(builder->function, IR_ITERATION, IR_I32, 0),
                      sizeof(int64_t));
}

/* Operation k takes its second operand from the cell where it leaves its result. */
static bool build(void *state)
{
    Suite *suite = state;
    IrBuilder builder =
        ir_builder_before(suite->function, ir_block(suite->function, IR_ENTRY_BLOCK)->last);
    IrRef left = ir_load(&builder, suite->type, case_address(&builder, 0, 0), 1);
    for (uint32_t index = 0; index < suite->count; index++) {
        Operation operation = suite->operations[index];
        IrRef cell = case_address(&builder, 1, index);
        IrRef operands[] = {left, ir_load(&builder, suite->type, cell, 1), left};
        IrRef result = ir_insert(&builder, operation.op, operation.type, operation.immediate,
                                 operation.operand_count, operands);
        ir_store(&builder, cell,
                 operation.type == IR_BOOL ? ir_resize(&builder, result, IR_I8, false) : result, 1);
    }
    return true;
}

static bool is_nan(IrType type, int64_t bits)
{
    return ir_is_float(type) && isnan(ir_float_from_bits(type, bits));
}

static void check_case(const Suite *suite, uint32_t index, uint32_t number, uint32_t lanes)
{
    Operation operation = suite->operations[index];
    int64_t left = suite->operands[0][number], expected;
    int64_t operands[] = {
        left, defined_operand(suite, operation.op, left, suite->operands[1][number]), left};
    if (!ir_evaluate(operation.op, operation.type, operation.immediate, suite->type, operands,
                     &expected))
        cr_assert_fail("%s of %lx and %lx has no value", ir_op_info[operation.op].text, left,
                       operands[1]);
    int64_t actual = ir_cut_to_type(operation.type, suite->results[index][number]);
    if (actual != expected && !(is_nan(operation.type, actual) && is_nan(operation.type, expected)))
        cr_assert_fail("%s[%ld] of %s %lx and %lx in %u lanes: %lx, not %lx",
                       ir_op_info[operation.op].text, operation.immediate,
                       ir_type_info[suite->type].text, left, operands[1], lanes, actual, expected);
}

static void check_type(IrType type)
{
    static Suite suite;
    IrModule *module = parse_kernel("module \"arithmetic\" i32\nparameter $left buffer\nparameter "
                                    "$cells buffer\nfunction @0 {\nreturn\n}");
    suite = (Suite){.type = type, .function = module->functions.items[0]};
    (ir_is_float(type) ? list_float_operations : list_integer_operations)(&suite);
    Diag diag;
    cr_assert(arena_protect(build, &suite, &diag));
    for (uint32_t number = 0; number < EDGE_CASES; number++) {
        suite.operands[0][number] = edge_value(type, number / EDGES);
        suite.operands[1][number] = edge_value(type, number % EDGES);
    }
    uint64_t state = test_seeds(1).first + type;
    for (uint32_t number = EDGE_CASES; number < CASES; number++) {
        suite.operands[0][number] = random_value(type, &state);
        suite.operands[1][number] = random_value(type, &state);
    }
    for (uint32_t lanes = 1; lanes <= 16; lanes *= 4) {
        for (uint32_t cell = 0; cell < suite.count * CASES; cell++)
            suite.results[cell / CASES][cell % CASES] =
                defined_operand(&suite, suite.operations[cell / CASES].op,
                                suite.operands[0][cell % CASES], suite.operands[1][cell % CASES]);
        run_once(module, lanes, 0, CASES,
                 (uint64_t[]){(uintptr_t)suite.operands, (uintptr_t)suite.results});
        for (uint32_t cell = 0; cell < suite.count * CASES; cell++)
            check_case(&suite, cell / CASES, cell % CASES, lanes);
    }
    free(emit_text(codegen_ptx, module, (CodegenOptions){.sm = 60}));
    ir_module_destroy(module);
}

Test(arithmetic, narrow_integers)
{
    check_type(IR_I8);
    check_type(IR_I16);
}

Test(arithmetic, wide_integers)
{
    check_type(IR_I32);
    check_type(IR_I64);
}

Test(arithmetic, floats)
{
    check_type(IR_F32);
    check_type(IR_F64);
}
