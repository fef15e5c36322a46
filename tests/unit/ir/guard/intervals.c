/* Interval arithmetic against the IR's own, on values drawn near the places where they wrap. */
#include "ir/evaluate.h"
#include "ir/guard/interval.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { TRIALS = 6000, SAMPLES = 8 };

static uint64_t draw_bits(unsigned short *seed)
{
    return ((uint64_t)jrand48(seed) << 32) ^ (uint32_t)jrand48(seed);
}

static IrInterval draw_interval(unsigned short *seed, IrType type, unsigned bits)
{
    uint64_t anchors[] = {0, 0, (uint64_t)1 << (bits - 1), (uint64_t)1 << (nrand48(seed) % bits),
                          draw_bits(seed)};
    uint64_t start = anchors[nrand48(seed) % 5] + (nrand48(seed) % 9) - 4;
    uint64_t widths[] = {0, 1, nrand48(seed) % 8, draw_bits(seed) >> (nrand48(seed) % 64)};
    int64_t one = ir_cut_to_type(type, start);
    int64_t other = ir_cut_to_type(type, start + widths[nrand48(seed) % 4]);
    return one < other ? (IrInterval){one, other} : (IrInterval){other, one};
}

static int64_t draw_member(unsigned short *seed, IrInterval interval)
{
    uint64_t count = (uint64_t)interval.high - (uint64_t)interval.low + 1;
    uint64_t inner = (uint64_t)interval.low + (count ? draw_bits(seed) % count : draw_bits(seed));
    int64_t members[] = {interval.low, interval.high, (int64_t)inner};
    return members[nrand48(seed) % 3];
}

static bool has(IrInterval interval, int64_t value)
{
    return interval.low <= value && value <= interval.high;
}

static void try_operation(unsigned short *seed, IrOp op, IrType type)
{
    unsigned bits = ir_type_info[type].size_bytes * 8;
    IrInterval a = draw_interval(seed, type, bits);
    IrInterval b = draw_interval(seed, type, bits);
    IrInterval all = interval_apply(op, bits, a, b);
    bool compares = ir_is_comparison(op);
    for (int i = 0; i < SAMPLES; i++) {
        int64_t operands[] = {draw_member(seed, a), draw_member(seed, b), 0};
        int64_t result = 0;
        if (!ir_evaluate(op, compares ? IR_BOOL : type, 0, type, operands, &result))
            continue;
        bool is_held = has(all, result) && interval_contains(interval_full(bits), all);
        if (compares && result)
            is_held = is_held && has(interval_satisfying(op, false, bits, a, b), operands[0]) &&
                      has(interval_satisfying(op, true, bits, b, a), operands[1]);
        if (!is_held)
            cr_assert_fail("%s i%u: %ld in %ld..%ld, %ld in %ld..%ld", ir_op_info[op].text, bits,
                           operands[0], a.low, a.high, operands[1], b.low, b.high);
    }
}

Test(guard_intervals, hold_every_result)
{
    unsigned short seed[3] = {1, 2, 3};
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        for (int trial = 0; ir_op_has(op, IR_INTEGER_OP) && trial < TRIALS; trial++)
            try_operation(seed, op, (IrType)(IR_I8 + (trial % 4)));
}
