#include "ir/guard/interval.h"

#include "ir/support/sizes.h"

typedef struct Unsigned {
    uint64_t low, high;
} Unsigned;

static uint64_t all_ones(unsigned bits)
{
    return UINT64_MAX >> (64 - bits);
}

static Unsigned as_unsigned(IrInterval a, unsigned bits)
{
    if (a.low < 0 && a.high >= 0)
        return (Unsigned){0, all_ones(bits)};
    return (Unsigned){(uint64_t)a.low & all_ones(bits), (uint64_t)a.high & all_ones(bits)};
}

static IrWide least(IrWide a, IrWide b)
{
    return a < b ? a : b;
}

static IrWide greatest(IrWide a, IrWide b)
{
    return a > b ? a : b;
}

/* The product shifted right by `shift`. */
static IrInterval multiply(IrInterval a, IrInterval b, unsigned shift, unsigned bits)
{
    IrWide p = (IrWide)a.low * b.low;
    IrWide q = (IrWide)a.low * b.high;
    IrWide r = (IrWide)a.high * b.low;
    IrWide s = (IrWide)a.high * b.high;
    return interval_wrap(least(least(p, q), least(r, s)) >> shift,
                         greatest(greatest(p, q), greatest(r, s)) >> shift, bits);
}

static uint64_t upper_product(uint64_t a, uint64_t b, unsigned bits)
{
    return (uint64_t)(__extension__((unsigned __int128)a * b) >> bits);
}

/* All the divisors in `b` have one sign. */
static IrInterval divide_one_way(IrInterval a, IrInterval b, unsigned bits)
{
    if (interval_is_empty(b))
        return INTERVAL_EMPTY;
    if (a.low == interval_full(bits).low && b.high == -1)
        return interval_full(bits);
    IrInterval quotients = INTERVAL_EMPTY;
    int64_t corners[] = {a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high};
    for (unsigned i = 0; i < 4; i++)
        quotients = interval_hull(quotients, (IrInterval){corners[i], corners[i]});
    return quotients;
}

static IrInterval divide(IrInterval a, IrInterval b, unsigned bits)
{
    IrInterval by_negative = divide_one_way(a, interval_meet(b, (IrInterval){INT64_MIN, -1}), bits);
    IrInterval by_positive = divide_one_way(a, interval_meet(b, (IrInterval){1, INT64_MAX}), bits);
    return interval_hull(by_negative, by_positive);
}

static IrInterval remainder_signed(IrInterval a, IrInterval b, unsigned bits)
{
    if (b.low == b.high && b.low != -1 && a.low / b.low == a.high / b.low)
        return (IrInterval){a.low % b.low, a.high % b.low};
    IrWide largest = greatest(-(IrWide)b.low, b.high) - 1;
    return interval_wrap(greatest(least(a.low, 0), -largest), least(greatest(a.high, 0), largest),
                         bits);
}

static IrInterval remainder_unsigned(Unsigned a, Unsigned b, unsigned bits)
{
    if (b.low == b.high && b.low && a.low / b.low == a.high / b.low)
        return interval_wrap(a.low % b.low, a.high % b.low, bits);
    return interval_wrap(0, least(a.high, b.high - 1), bits);
}

static IrInterval division(IrOp op, unsigned bits, IrInterval a, IrInterval b)
{
    if (b.low == 0 && b.high == 0)
        return interval_full(bits);
    if (op == IR_SDIV)
        return divide(a, b, bits);
    if (op == IR_SREM)
        return remainder_signed(a, b, bits);
    Unsigned x = as_unsigned(a, bits);
    Unsigned y = as_unsigned(b, bits);
    if (op == IR_UREM)
        return remainder_unsigned(x, y, bits);
    return interval_wrap(x.low / y.high, x.high / (y.low ? y.low : 1), bits);
}

/* One operand may give up its highest bit that the other lacks, for ones in all the bits below. */
static uint64_t greatest_and(Unsigned a, Unsigned b)
{
    uint64_t a_spares = size_smear(a.high & ~b.high & size_smear(a.low ^ a.high));
    uint64_t b_spares = size_smear(b.high & ~a.high & size_smear(b.low ^ b.high));
    return a_spares > b_spares ? (a.high | a_spares) & b.high : a.high & (b.high | b_spares);
}

/* One operand may take on the highest bit that both lack, for zeros in all the bits below. */
static uint64_t least_and(Unsigned a, Unsigned b)
{
    uint64_t varies = size_smear((a.low ^ a.high) | (b.low ^ b.high));
    return a.low & b.low & ~size_smear(~a.low & ~b.low & varies);
}

/* The bits that all values of an interval share decide the same bits of the result. */
static IrInterval bitwise(IrOp op, unsigned bits, Unsigned a, Unsigned b)
{
    if (op == IR_AND)
        return interval_wrap(least_and(a, b), greatest_and(a, b), bits);
    uint64_t a_varies = size_smear(a.low ^ a.high);
    uint64_t b_varies = size_smear(b.low ^ b.high);
    /* The smaller operand cannot change bits above its own. */
    IrWide ceiling = least(least(a.high | size_smear(b.high), b.high | size_smear(a.high)),
                           (IrWide)a.high + b.high);
    uint64_t varies = a_varies | b_varies;
    if (op == IR_OR)
        return interval_wrap(
            greatest(greatest(a.low, b.low), (a.low & ~a_varies) | (b.low & ~b_varies)),
            least(ceiling, a.low | b.low | varies), bits);
    IrWide floor = greatest(a.low & ~size_smear(b.high), b.low & ~size_smear(a.high));
    return interval_wrap(greatest(floor, (a.low ^ b.low) & ~varies),
                         least(ceiling, (a.low ^ b.low) | varies), bits);
}

static IrInterval shift(IrOp op, unsigned bits, IrInterval a, IrInterval count)
{
    if (count.low < 0 || count.high >= bits)
        return interval_full(bits);
    if (op == IR_LSHR) {
        Unsigned x = as_unsigned(a, bits);
        return interval_wrap(x.low >> count.high, x.high >> count.low, bits);
    }
    if (op == IR_ASHR)
        return interval_hull((IrInterval){a.low >> count.low, a.high >> count.low},
                             (IrInterval){a.low >> count.high, a.high >> count.high});
    IrWide smallest = (IrWide)1 << count.low;
    IrWide largest = (IrWide)1 << count.high;
    return interval_wrap(least(a.low * smallest, a.low * largest),
                         greatest(a.high * smallest, a.high * largest), bits);
}

static IrInterval truth(bool always, bool sometimes)
{
    return (IrInterval){always, sometimes};
}

static IrInterval apply_unsigned(IrOp op, unsigned bits, Unsigned a, Unsigned b)
{
    switch (op) {
    case IR_ULE:
        return truth(a.high <= b.low, a.low <= b.high);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return bitwise(op, bits, a, b);
    case IR_UMIN:
        return interval_wrap(least(a.low, b.low), least(a.high, b.high), bits);
    case IR_UMAX:
        return interval_wrap(greatest(a.low, b.low), greatest(a.high, b.high), bits);
    case IR_UMULHIGH:
        return interval_wrap(upper_product(a.low, b.low, bits), upper_product(a.high, b.high, bits),
                             bits);
    case IR_ZEXT:
        return interval_wrap(a.low, a.high, 64);
    case IR_POPCOUNT:
        return (IrInterval){a.low != 0, __builtin_popcountll(size_smear(a.high))};
    case IR_LEADING_ZEROS:
        return (IrInterval){(int)bits - __builtin_popcountll(size_smear(a.high)),
                            (int)bits - __builtin_popcountll(size_smear(a.low))};
    default:
        return interval_full(bits);
    }
}

IrInterval interval_apply(IrOp op, unsigned bits, IrInterval a, IrInterval b)
{
    switch (op) {
    case IR_ADD:
        return interval_wrap((IrWide)a.low + b.low, (IrWide)a.high + b.high, bits);
    case IR_SUB:
        return interval_wrap((IrWide)a.low - b.high, (IrWide)a.high - b.low, bits);
    case IR_MUL:
        return multiply(a, b, 0, bits);
    case IR_SMULHIGH:
        return multiply(a, b, bits, bits);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return division(op, bits, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return shift(op, bits, a, b);
    case IR_SMIN:
        return (IrInterval){(int64_t)least(a.low, b.low), (int64_t)least(a.high, b.high)};
    case IR_SMAX:
        return (IrInterval){(int64_t)greatest(a.low, b.low), (int64_t)greatest(a.high, b.high)};
    case IR_EQ:
        return truth(a.low == b.high && a.high == b.low, a.low <= b.high && b.low <= a.high);
    case IR_NE:
        return truth(a.low > b.high || b.low > a.high, a.low != b.high || a.high != b.low);
    case IR_SLT:
        return truth(a.high < b.low, a.low < b.high);
    case IR_ULT: {
        Unsigned x = as_unsigned(a, 64);
        Unsigned y = as_unsigned(b, 64);
        return truth(x.high < y.low, x.low < y.high);
    }
    case IR_SLE:
        return truth(a.high <= b.low, a.low <= b.high);
    default:
        return apply_unsigned(op, bits, as_unsigned(a, bits), as_unsigned(b, bits));
    }
}

static IrInterval between(IrInterval a, IrWide low, IrWide high)
{
    low = greatest(low, a.low);
    high = least(high, a.high);
    return low > high ? INTERVAL_EMPTY : (IrInterval){(int64_t)low, (int64_t)high};
}

static IrInterval between_unsigned(IrInterval a, IrWide low, IrWide high, unsigned bits)
{
    IrWide period = (IrWide)1 << bits;
    return interval_hull(between(a, low, high), between(a, low - period, high - period));
}

IrInterval interval_satisfying(IrOp op, bool mirrored, unsigned bits, IrInterval a, IrInterval b)
{
    if (op == IR_NE) {
        if (b.low != b.high)
            return a;
        return between(a, (IrWide)a.low + (a.low == b.low), (IrWide)a.high - (a.high == b.low));
    }
    if (op == IR_EQ)
        return interval_meet(a, b);
    if (op == IR_ULT && !mirrored && b.low >= 0) /* a bounds check, so worth a short cut */
        return interval_meet(a, (IrInterval){0, b.high - 1});
    IrWide gap = op == IR_SLT || op == IR_ULT;
    if (op == IR_SLT || op == IR_SLE)
        return mirrored ? between(a, b.low + gap, a.high) : between(a, a.low, b.high - gap);
    Unsigned bound = as_unsigned(b, bits);
    return mirrored ? between_unsigned(a, bound.low + gap, all_ones(bits), bits)
                    : between_unsigned(a, 0, bound.high - gap, bits);
}
