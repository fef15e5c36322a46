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

/* Gives a phi its operand for the edge that was added last. */
void ir_feed_phi(IrFunction *function, IrRef phi, IrRef value);

#endif
