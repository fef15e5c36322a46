/* The atomic minimum and maximum of floats, which no device has an instruction for. They give what
 * Math.Min and Math.Max give: -0 is below 0, and a NaN wins. */
#ifndef CILGPU_IR_LOWER_EXTREMES_H
#define CILGPU_IR_LOWER_EXTREMES_H

#include "ir/build.h"

static inline bool ir_is_float_extreme(int64_t kind)
{
    return kind == IR_ATOMIC_FMIN || kind == IR_ATOMIC_FMAX;
}

/* Flipping all but the sign of a negative float's bits orders them as signed integers. Adding this
 * then wraps the NaNs of one sign round, to join the others at the end that wins. */
static inline int64_t ir_extreme_bias(IrAtomic kind, IrType type)
{
    int64_t nans = ((int64_t)1 << (type == IR_F32 ? 23 : 52)) - 1;
    return kind == IR_ATOMIC_FMIN ? nans : -nans;
}

/* Whether `given` is to replace `held`. Both are floats. */
IrRef ir_build_beats(IrBuilder *builder, IrAtomic kind, IrRef given, IrRef held);

bool ir_has_float_extremes(const IrModule *module);

/* Turns each into a compare-and-exchange loop, which writes only if it changes the target. */
void ir_expand_extremes(IrModule *module);

#endif
