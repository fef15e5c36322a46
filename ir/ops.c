#include "ir/ops.h"

#define AS_ROW(name, ...) {__VA_ARGS__},
#define AS_TEXT(name, text) text,

const IrTypeInfo ir_type_info[IR_TYPE_COUNT] = {IR_TYPES(AS_ROW)};
const IrOpInfo ir_op_info[IR_OP_COUNT] = {IR_OPS(AS_ROW)};
const IrMathInfo ir_math_info[IR_MATH_COUNT] = {IR_MATHS(AS_ROW)};
const char *const ir_atomic_text[IR_ATOMIC_COUNT] = {IR_ATOMICS(AS_TEXT)};
