/* Builds `for (index = start; index test end; index += step)`, in the form that ir_loop_test reads.
 */
#ifndef CILGPU_IR_COUNTED_LOOP_H
#define CILGPU_IR_COUNTED_LOOP_H

#include "ir/build.h"

typedef struct IrCountedLoop {
    IrRef index;
    IrBlockRef header, exit;
} IrCountedLoop;

/* Ends the builder's block, and leaves the builder in the body. */
IrCountedLoop ir_begin_loop(IrBuilder *builder, IrRef start, IrOp test, IrRef end);

/* Goes on to the next iteration, and leaves the builder after the loop. */
void ir_end_loop(IrBuilder *builder, IrCountedLoop loop, IrRef step);

/* Goes to `target` if the condition holds, and else carries on in a new block. */
void ir_leave_if(IrBuilder *builder, IrRef condition, IrBlockRef target);

/* Zeroes every `step`-th word of those from `first` up to `end`. The builder must insert before a
 * value, and still does afterwards. */
void ir_zero_words(IrBuilder *builder, IrRef pointer, IrType word, IrRef first, IrRef end,
                   uint32_t step);

/* Replaces the CLEAR of a slot that moves by such a loop. Returns the block of what followed. */
IrBlockRef ir_clear_by_loop(IrFunction *function, IrRef clear);

/* Gives a phi its operand for the edge that was added last. */
void ir_feed_phi(IrFunction *function, IrRef phi, IrRef value);

#endif
