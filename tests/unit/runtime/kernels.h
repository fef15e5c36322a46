/* Kernels over arrays of i32, each passed as a buffer and its length. */
#ifndef CILGPU_TESTS_UNIT_RUNTIME_KERNELS_H
#define CILGPU_TESTS_UNIT_RUNTIME_KERNELS_H

#include "tests/unit/runtime/rig.h"

#define ARRAY(values, count) array(values, count), scalar((int64_t)(count))

#define DECLARE_ARRAY(name)        \
    "parameter $" name " buffer\n" \
    "parameter $" name "_length scalar i32\n"

#define DECLARE_FAULT(name)                                                                    \
    "fault !" name " \"System.IndexOutOfRangeException\" \"Out of range.\" collection \"" name \
    "\"\n"

/* Defines %NAME, a checked pointer to the element. */
#define AT(name, index)                                                \
    "%" name "_inside:bool = ult " index ", $" name "_length\n"        \
    "check[!" name "] %" name "_inside, " index ", $" name "_length\n" \
    "%" name ":ptr = element[4] $" name ", " index "\n"

/* clang-format off */
#define KERNEL_OVER_X_Y(name, scalars, body) \
    "module \"" name "\" i32\n" \
    DECLARE_ARRAY("x") DECLARE_ARRAY("y") scalars DECLARE_FAULT("x") DECLARE_FAULT("y") \
    "function @kernel {\n" body "return\n}\n"

/* y[i] += a * x[i] */
#define AXPY KERNEL_OVER_X_Y("axpy", "parameter $a scalar i32\n", \
    AT("x", "iteration") AT("y", "iteration") \
    "%left:i32 = load[4] %x\n" \
    "%right:i32 = load[4] %y\n" \
    "%scaled:i32 = mul %left, $a\n" \
    "%sum:i32 = add %scaled, %right\n" \
    "store[4] %y, %sum\n")

/* y[i] = x[i] + 1 */
#define INCREMENT KERNEL_OVER_X_Y("Program.<Main>b__0 \\22caf\\c3\\a9\\22 ../..", "", \
    AT("x", "iteration") AT("y", "iteration") \
    "%value:i32 = load[4] %x\n" \
    "%next:i32 = add %value, 1:i32\n" \
    "store[4] %y, %next\n")

/* if (x[i] is odd) y[i] = x[i] */
#define KEEP_ODD KERNEL_OVER_X_Y("keep odd", "", \
    AT("x", "iteration") \
    "%value:i32 = load[4] %x\n" \
    "%bit:i32 = and %value, 1:i32\n" \
    "%odd:bool = ne %bit, 0:i32\n" \
    "branch %odd, keep, done\n" \
    "keep:\n" \
    AT("y", "iteration") \
    "store[4] %y, %value\n" \
    "jump done\n" \
    "done:\n")

/* y[x[i]] = i */
#define SCATTER KERNEL_OVER_X_Y("scatter", "", \
    AT("x", "iteration") \
    "%index:i32 = load[4] %x\n" \
    AT("y", "%index") \
    "store[4] %y, iteration\n")

/* if (y[x[i]] < 0) throw; y[x[i]] = i. It decides on what it writes. */
#define CAUTIOUS_SCATTER KERNEL_OVER_X_Y("cautious scatter", "", \
    AT("x", "iteration") \
    "%index:i32 = load[4] %x\n" \
    AT("y", "%index") \
    "%old:i32 = load[4] %y\n" \
    "%is_free:bool = sle 0:i32, %old\n" \
    "check[!y] %is_free, %index, $y_length\n" \
    "store[4] %y, iteration\n")

/* Interlocked.Increment(ref y[x[i] & mask]) */
#define HISTOGRAM KERNEL_OVER_X_Y("histogram", "parameter $mask scalar i32\n", \
    AT("x", "iteration") \
    "%value:i32 = load[4] %x\n" \
    "%bin:i32 = and %value, $mask\n" \
    AT("y", "%bin") \
    "%old:i32 = atomic[add] %y, 1:i32\n")

/* y[i * y_step + y_start] = x[i * x_step + x_start] + 1 */
#define STRIDED KERNEL_OVER_X_Y("strided", \
    "parameter $x_step scalar i32\n" "parameter $x_start scalar i32\n" \
    "parameter $y_step scalar i32\n" "parameter $y_start scalar i32\n", \
    "%x_stride:i32 = mul iteration, $x_step\n" \
    "%from:i32 = add %x_stride, $x_start\n" \
    "%y_stride:i32 = mul iteration, $y_step\n" \
    "%to:i32 = add %y_stride, $y_start\n" \
    AT("x", "%from") AT("y", "%to") \
    "%value:i32 = load[4] %x\n" \
    "%next:i32 = add %value, 1:i32\n" \
    "store[4] %y, %next\n")

/* x[i] = 5; y[i] *= 3; x[i] += 1. Gives 16 if x is y. */
#define ALIASED KERNEL_OVER_X_Y("aliased", "", \
    AT("x", "iteration") AT("y", "iteration") \
    "store[4] %x, 5:i32\n" \
    "%value:i32 = load[4] %y\n" \
    "%tripled:i32 = mul %value, 3:i32\n" \
    "store[4] %y, %tripled\n" \
    "%again:i32 = load[4] %x\n" \
    "%next:i32 = add %again, 1:i32\n" \
    "store[4] %x, %next\n")

/* rows[i][column] += x[i], atomically, so that rows may be shared; then y[i] = x[i]. Takes x, y,
 * the rows, their offsets, a table of their lengths, and the column. */
#define ADD_TO_ROWS \
    "module \"rows\" i32\n" DECLARE_ARRAY("x") DECLARE_ARRAY("y") \
    "parameter $rows rows\n" \
    "parameter $offsets row_offsets i64\n" \
    "parameter $lengths table i32\n" \
    "parameter $column scalar i32\n" \
    DECLARE_FAULT("x") DECLARE_FAULT("y") DECLARE_FAULT("row") \
    "function @kernel {\n" \
    AT("x", "iteration") AT("y", "iteration") \
    "%length:i32 = lookup $lengths, iteration\n" \
    "%inside:bool = ult $column, %length\n" \
    "check[!row] %inside, $column, %length\n" \
    "%offset:i64 = lookup $offsets, iteration\n" \
    "%row:ptr = element[1] $rows, %offset\n" \
    "%cell:ptr = element[4] %row, $column\n" \
    "%before:i32 = load[4] %x\n" \
    "%old:i32 = atomic[add] %cell, %before\n" \
    "%after:i32 = load[4] %x\n" \
    "store[4] %y, %after\n" \
    "return\n}\n"

/* Each group of `size` items reverses its iterations into data, through shared memory. */
#define REVERSAL \
    "module \"reversal\" i32\n" \
    "parameter $data buffer\n" \
    "parameter $size scalar i32\n" \
    "function @kernel {\n" \
    "launch[0] 1000:i32, 1:i32, 1:i32, $size, 1:i32, 1:i32\n" \
    "%cells:ptr = shared_array[1] $size, 4:i32\n" \
    "%x:i32 = group[0]\n" \
    "%own:ptr = element[4] %cells, %x\n" \
    "store[4] %own, iteration\n" \
    "barrier[0]\n" \
    "%last:i32 = add $size, -1:i32\n" \
    "%mirror:i32 = sub %last, %x\n" \
    "%other:ptr = element[4] %cells, %mirror\n" \
    "%value:i32 = load[4] %other\n" \
    "%to:ptr = element[4] $data, iteration\n" \
    "store[4] %to, %value\n" \
    "return\n}\n"
/* clang-format on */

#endif
