/* Arithmetic on signed intervals of `bits`-wide integers. A result holds every value that the
 * wrapping operation can give. Operands are not empty. A bool is a narrow integer within 0..1. */
#ifndef CILGPU_IR_GUARD_INTERVAL_H
#define CILGPU_IR_GUARD_INTERVAL_H

#include "ir/guard/guard.h"

/* The only empty interval, so that a hull needs no test. */
#define INTERVAL_EMPTY ((IrInterval){INT64_MAX, INT64_MIN})

static inline bool interval_is_empty(IrInterval interval)
{
    return interval.low > interval.high;
}

static inline IrInterval interval_hull(IrInterval a, IrInterval b)
{
    return (IrInterval){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static inline IrInterval interval_meet(IrInterval a, IrInterval b)
{
    IrInterval common = {a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
    return interval_is_empty(common) ? INTERVAL_EMPTY : common;
}

static inline bool interval_contains(IrInterval outer, IrInterval inner)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

/* The integers low..high cut to `bits`: all moved by the same amount, or else the full range. */
static inline IrInterval interval_wrap(IrWide low, IrWide high, unsigned bits)
{
    unsigned unused = 64 - bits;
    IrInterval cut = {(int64_t)((uint64_t)low << unused) >> unused,
                      (int64_t)((uint64_t)high << unused) >> unused};
    return low - cut.low == high - cut.high ? cut : interval_full(bits);
}

/* An integer operation of the IR. `bits` is the width of `a`; a unary one ignores `b`. */
IrInterval interval_apply(IrOp op, unsigned bits, IrInterval a, IrInterval b);

/* The part of `a` for which `a op b`, or if `mirrored` `b op a`, can be true. May be empty. */
IrInterval interval_satisfying(IrOp op, bool mirrored, unsigned bits, IrInterval a, IrInterval b);

#endif
