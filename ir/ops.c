#include "ir/ops.h"

#define AS_ROW(name, ...) {__VA_ARGS__},
#define AS_TEXT(name, text) text,

const IrTypeInfo ir_type_info[IR_TYPE_COUNT] = {IR_TYPES(AS_ROW)};
const IrOpInfo ir_op_info[IR_OP_COUNT] = {IR_OPS(AS_ROW)};
const IrMathInfo ir_math_info[IR_MATH_COUNT] = {IR_MATHS(AS_ROW)};
const char *const ir_atomic_text[IR_ATOMIC_COUNT] = {IR_ATOMICS(AS_TEXT)};
const IrOp ir_atomic_operation[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_FADD] = IR_FADD, [IR_ATOMIC_SMIN] = IR_SMIN,
    [IR_ATOMIC_SMAX] = IR_SMAX, [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_UMAX] = IR_UMAX,
    [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_XOR] = IR_XOR,
};
