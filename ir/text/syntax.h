/* What the printer and the parser agree on. */
#ifndef CILGPU_IR_TEXT_SYNTAX_H
#define CILGPU_IR_TEXT_SYNTAX_H

#include "ir/ir.h"

enum { IR_PARAMETER_KIND_COUNT = IR_PARAMETER_ROW_OFFSETS + 1 };

extern const char *const ir_parameter_kind_text[IR_PARAMETER_KIND_COUNT];

/* What stands in the brackets after an operation. */
typedef enum IrImmediateKind {
    IR_IMMEDIATE_NONE,
    IR_IMMEDIATE_NUMBER,
    IR_IMMEDIATE_MATH,
    IR_IMMEDIATE_ATOMIC,
    IR_IMMEDIATE_FAULT,
    IR_IMMEDIATE_FUNCTION
} IrImmediateKind;

IrImmediateKind ir_immediate_kind(IrOp op);

/* arena_protect in the "C" locale, because the host's may write a half as 0,5. */
bool ir_protect_text(bool (*work)(void *state), void *state, Diag *diag);

#endif
