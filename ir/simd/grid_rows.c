/* The shapes of quotients, remainders and masks, and the code that finds where their rows end. */
#include "ir/simd/grid_rows.h"

/* Rows of a constant length below this are too short to fill a vector. */
enum { SHORTEST_ROW = 32 };

/* What the uniform operand is. */
typedef enum Cut {
    DIVISOR,
    SHIFT_COUNT,
    LOW_MASK, /* has just the bits that count along a row */
    HIGH_MASK /* has none of them */
} Cut;

typedef struct Rows {
    Cut cut;
    uint32_t number, cutter; /* the positions of the strided operand and of the uniform one */
} Rows;

static bool has_constant(const IrFunction *function, IrRef ref, uint32_t position, int64_t wanted)
{
    int64_t constant;
    return ir_is_constant(function, ir_operand(function, ref, position), &constant) &&
           constant == wanted;
}

/* Guesses from how the mask is written, and a test confirms it at run time: `~(n - 1)`, `-n` or `1
 * << k`. */
static bool clears_low_bits(const IrFunction *function, IrRef mask)
{
    const IrValue *value = ir_value(function, mask);
    if (value->op == IR_CONSTANT)
        return value->immediate % 2 == 0;
    return value->op == IR_SHL || (value->op == IR_XOR && has_constant(function, mask, 1, -1)) ||
           (value->op == IR_SUB && has_constant(function, mask, 0, 0));
}

static Rows rows_of(const SimdFacts *facts, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    IrOp op = ir_value(function, ref)->op;
    if (!ir_op_has(op, IR_COMMUTES))
        return (Rows){ir_op_has(op, IR_DIVISION) ? DIVISOR : SHIFT_COUNT, 0, 1};
    uint32_t cutter = simd_operand_shape(facts, ref, 0).stride != 0;
    bool keeps_low_bits =
        op == IR_AND && !clears_low_bits(function, ir_operand(function, ref, cutter));
    return (Rows){keeps_low_bits ? LOW_MASK : HIGH_MASK, 1 - cutter, cutter};
}

static bool gives_long_rows(IrOp op, Cut cut, int64_t constant)
{
    return cut == HIGH_MASK ? constant % SHORTEST_ROW == 0
                            : ir_divisor(op, constant) >= SHORTEST_ROW;
}

static bool counts_up(IrOp op, Cut cut)
{
    return cut == HIGH_MASK ? op != IR_AND : ir_gives_remainder(op);
}

SimdShape simd_row_shape(const SimdFacts *facts, IrRef ref, SimdKind kind)
{
    const IrFunction *function = facts->graph->function;
    const IrValue *value = ir_value(function, ref);
    Rows rows = rows_of(facts, ref);
    int64_t constant;
    bool is_constant = ir_is_constant(function, ir_operand(function, ref, rows.cutter), &constant);
    if (simd_operand_shape(facts, ref, rows.number).stride != 1 ||
        simd_operand_shape(facts, ref, rows.cutter).stride != 0 || ir_width(value->type) < 32 ||
        (is_constant ? !gives_long_rows(value->op, rows.cut, constant)
                     : facts->rows == SIMD_ROWS_SHORT))
        return (SimdShape){SIMD_VARYING};

    /* Bit operations are cheap in lanes, so treating them as rows pays only in an address. */
    if (rows.cut != DIVISOR && !facts->addressing[ref] && (!is_constant || rows.cut == HIGH_MASK))
        return (SimdShape){SIMD_VARYING};
    bool cuts = facts->rows != SIMD_ROWS_TESTED && simd_has_operands_on_entry(facts, ref);
    return (SimdShape){cuts ? kind : SIMD_SPECULATIVE, counts_up(value->op, rows.cut)};
}

bool simd_cuts_rows(const SimdFacts *facts, IrRef ref)
{
    return facts->on_entry[ref] &&
           simd_is_row_operation(ir_value(facts->graph->function, ref)->op) &&
           simd_operand_shape(facts, ref, rows_of(facts, ref).number).stride != 0;
}

bool simd_cuts_unknown_rows(const SimdFacts *facts, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    return simd_cuts_rows(facts, ref) &&
           !ir_is_constant(function, ir_operand(function, ref, rows_of(facts, ref).cutter), NULL);
}

static bool is_signed(IrOp division)
{
    return division == IR_SDIV || division == IR_SREM;
}

static int64_t greatest_signed(IrBuilder *builder, IrRef like)
{
    return INT64_MAX >> (64 - ir_width(ir_type_of(builder->function, like)));
}

IrRef simd_safe_divisor(IrBuilder *builder, IrOp op, const IrRef *bases)
{
    IrRef traps = ir_with_constant(builder, IR_EQ, bases[1], 0);
    if (is_signed(op)) {
        IrRef least =
            ir_with_constant(builder, IR_EQ, bases[0], -greatest_signed(builder, bases[0]) - 1);
        IrRef overflows =
            ir_binary(builder, IR_AND, least, ir_with_constant(builder, IR_EQ, bases[1], -1));
        traps = ir_binary(builder, IR_OR, traps, overflows);
    }
    return ir_select(builder, traps, ir_constant_like(builder, bases[1], 1), bases[1]);
}

static IrRef rest_of_divided_row(IrBuilder *builder, IrOp op, const IrRef *bases)
{
    IrRef number = bases[0], divisor = simd_safe_divisor(builder, op, bases);
    IrRef zero = ir_constant_like(builder, number, 0);
    IrRef remainder = ir_binary(builder, is_signed(op) ? IR_SREM : IR_UREM, number, divisor);
    IrRef greatest =
        ir_constant_like(builder, number, is_signed(op) ? greatest_signed(builder, number) : -1);
    IrRef last = ir_with_constant(builder, IR_ADD, divisor, -1);
    IrRef rest = ir_binary(builder, IR_UMIN, ir_binary(builder, IR_SUB, last, remainder),
                           ir_binary(builder, IR_SUB, greatest, number));
    if (!is_signed(op))
        return rest;

    /* Below zero, remainders count up to 0. */
    rest = ir_select(builder, ir_binary(builder, IR_SLT, number, zero),
                     ir_binary(builder, IR_SUB, zero, remainder), rest);
    return ir_select(builder, ir_binary(builder, IR_SLT, zero, bases[1]), rest, zero);
}

static IrRef below_lowest_bit(IrBuilder *builder, IrRef mask)
{
    return ir_binary(builder, IR_AND, ir_with_constant(builder, IR_XOR, mask, -1),
                     ir_with_constant(builder, IR_ADD, mask, -1));
}

/* The low bits that count along a row. */
static IrRef counting_bits(IrBuilder *builder, Cut cut, IrRef cutter)
{
    if (cut == SHIFT_COUNT)
        cutter = ir_binary(builder, IR_SHL, ir_constant_like(builder, cutter, 1), cutter);
    else if (cut == LOW_MASK)
        cutter = ir_with_constant(builder, IR_XOR, cutter, -1);
    return below_lowest_bit(builder, cutter);
}

IrRef simd_rest_of_row(IrBuilder *builder, const SimdFacts *facts, IrRef ref, const IrRef *bases)
{
    Rows rows = rows_of(facts, ref);
    if (rows.cut == DIVISOR)
        return rest_of_divided_row(builder, ir_value(facts->graph->function, ref)->op, bases);
    IrRef bits = counting_bits(builder, rows.cut, bases[rows.cutter]);
    return ir_binary(builder, IR_SUB, bits, ir_binary(builder, IR_AND, bases[rows.number], bits));
}

IrRef simd_rows_reach(IrBuilder *builder, const SimdFacts *facts, IrRef ref, const IrRef *bases,
                      uint32_t length)
{
    Rows rows = rows_of(facts, ref);
    IrRef cutter = bases[rows.cutter];
    if (rows.cut == DIVISOR)
        return ir_binary(builder, IR_SLE, ir_constant_like(builder, cutter, length), cutter);
    return ir_binary(builder, IR_ULE, ir_constant_like(builder, cutter, length - 1),
                     counting_bits(builder, rows.cut, cutter));
}
