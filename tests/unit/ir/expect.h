/* Tests as text in, text out. A body is the inside of a kernel that has the buffers $in and $out,
 * the i32 scalars $a and $b, the f32 $x, and the faults !first and !second. */
#ifndef CILGPU_TESTS_IR_EXPECT_H
#define CILGPU_TESTS_IR_EXPECT_H

#include "ir/optimize.h"

#include <criterion/criterion.h>

/* NULL, with `diag` set, if it is invalid. */
IrModule *try_body(const char *body, Diag *diag);
IrModule *parse_body(const char *body);

/* Both print alike, so names and the order of blocks do not matter. Destroys the module. */
void expect_body(IrModule *module, const char *expected);

void expect_pass(bool (*pass)(IrFunction *), const char *body, const char *expected);
void expect_optimized(const char *body, const char *expected);

#endif
