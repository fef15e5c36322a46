/* How often loops run. */
#ifndef CILGPU_IR_ANALYSIS_TRIP_COUNT_H
#define CILGPU_IR_ANALYSIS_TRIP_COUNT_H

#include "ir/analysis/affine.h"

/* `left op right`, of integers. */
typedef struct IrComparison {
    IrOp op;
    IrRef left, right; /* none for any other condition */
} IrComparison;

/* What holds where the condition is `truth`. */
IrComparison ir_comparison(const IrFunction *function, IrRef condition, bool truth);

/* What each iteration starts by testing, where failing leaves the loop. */
IrComparison ir_loop_test(const IrNest *nest, uint32_t loop);

/* Whether only its header leaves the loop, faults aside. */
bool ir_has_one_exit(const IrNest *nest, uint32_t loop);

/* Of a loop whose test is an order that closes by 1 in each iteration. If the test holds at first,
 * it holds this many times, as an unsigned number of the type compared; but `<=` holds for ever if
 * its limit is the last number of the type. */
IrForm ir_trip_count(const IrNest *nest, uint32_t loop);

/* Builds the same as an unsigned i64, from the values that the test's sides have in an iteration in
 * which it holds, and counting from there. For ever is the greatest number. */
IrRef ir_build_trip_count(const IrNest *nest, uint32_t loop, IrBuilder *builder, IrRef left,
                          IrRef right);

/* What each iteration of the inner loop that has the access adds to its address; 0 unless that is a
 * constant. */
int64_t ir_step_bytes(const IrNest *nest, IrRef access);

/* How often the header's test holds, found by running a phi from its constant start; so it may
 * halve or double. Above `limit` if that is not known. */
uint32_t ir_constant_trip_count(const IrNest *nest, IrRef phi, uint32_t limit);

#endif
