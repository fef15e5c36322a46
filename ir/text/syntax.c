#include "ir/text/syntax.h"

#include "ir/os/text.h"

const char *const ir_parameter_kind_text[IR_PARAMETER_KIND_COUNT] = {
    [IR_PARAMETER_SCALAR] = "scalar",
    [IR_PARAMETER_BUFFER] = "buffer",
    [IR_PARAMETER_TABLE] = "table",
    [IR_PARAMETER_ROWS] = "rows",
    [IR_PARAMETER_ROW_OFFSETS] = "row_offsets",
};

IrImmediateKind ir_immediate_kind(IrOp op)
{
    switch (op) {
    case IR_MATH:
    case IR_LANE_MATH:
        return IR_IMMEDIATE_MATH;
    case IR_ATOMIC:
    case IR_ATOMIC_LANES:
    case IR_ACCUMULATE:
        return IR_IMMEDIATE_ATOMIC;
    case IR_CHECK:
    case IR_CHECK_LANES:
    case IR_FAULT:
    case IR_REPORT:
        return IR_IMMEDIATE_FAULT;
    case IR_CALL:
    case IR_ITERATE:
        return IR_IMMEDIATE_FUNCTION;
    case IR_ARGUMENT:
    case IR_SLOT:
    case IR_RESERVE:
    case IR_OFFSET:
    case IR_ELEMENT:
    case IR_LOAD:
    case IR_STORE:
    case IR_RESULT:
    case IR_LOAD_LANES:
    case IR_STORE_LANES:
    case IR_LOAD_TILE:
    case IR_STORE_TILE:
    case IR_SAVE:
    case IR_LAUNCH:
    case IR_GROUP:
    case IR_SHARED_ARRAY:
    case IR_BARRIER:
        return IR_IMMEDIATE_NUMBER;
    default:
        return ir_op_has(op, IR_FRONT_END) ? IR_IMMEDIATE_NUMBER : IR_IMMEDIATE_NONE;
    }
}

bool ir_protect_text(bool (*work)(void *state), void *state, Diag *diag)
{
    void *previous = os_begin_plain_locale();
    if (!previous)
        return diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "out of memory for the text of a kernel");
    bool succeeded = arena_protect(work, state, diag);
    os_end_plain_locale(previous);
    return succeeded;
}
