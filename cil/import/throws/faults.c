#include "cil/import/throws/faults.h"

#include "cil/metadata/names.h"

#include <string.h>

#define INDEX_EXCEPTION "System.IndexOutOfRangeException"
#define RANGE_EXCEPTION "System.ArgumentOutOfRangeException"
#define NULL_EXCEPTION "System.NullReferenceException"
#define ARGUMENT_EXCEPTION "System.ArgumentException"

enum { NAME_SEARCH_DEPTH = 6 };

static const char null_object[] = "A null reference was used.";
static const char null_on_path[] = "A field of a null reference was read.";

static const IrFault faults[] = {
    [FAULT_INDEX] = {INDEX_EXCEPTION, .message = "Index was outside the bounds of the array.",
                     .collection = "the array"},
    [FAULT_LIST_INDEX] = {RANGE_EXCEPTION, .parameter = "index",
                          .message = "Index was out of range.", .collection = "the list"},
    [FAULT_DIMENSION] = {INDEX_EXCEPTION, .message = "The array does not have that dimension."},
    [FAULT_NULL] = {NULL_EXCEPTION, .message = null_object},
    [FAULT_NULL_ON_PATH] = {NULL_EXCEPTION, .message = null_on_path},
    [FAULT_DISPOSED] = {"System.ObjectDisposedException",
                        .message = "The device view has no buffer."},
    [FAULT_DIVIDE_BY_ZERO] = {"System.DivideByZeroException",
                              .message = "Attempted to divide by zero."},
    [FAULT_OVERFLOW] = {"System.OverflowException",
                        .message = "Arithmetic operation resulted in an overflow."},
    [FAULT_NOT_FINITE] = {"System.OverflowException", .message = "The number is not finite."},
    [FAULT_CAST] = {"System.InvalidCastException", .message = "The object is not of that type."},
    [FAULT_OTHER_CLASS] = {DIAG_NOT_SUPPORTED,
                           .message = "A kernel cannot use an object as one of another class; test "
                                      "its type before Unsafe.As."},
    [FAULT_UNMATCHED_SWITCH] = {"System.Runtime.CompilerServices.SwitchExpressionException",
                                .message = "No arm of the switch expression matched."},
    [FAULT_NULL_ARGUMENT] = {"System.ArgumentNullException", .message = "The array is null."},
    [FAULT_NEGATIVE_ARGUMENT] = {RANGE_EXCEPTION, .message = "An index or the length is negative."},
    [FAULT_SHORT_ARRAY] = {ARGUMENT_EXCEPTION, .message = "The array is not long enough."},
    [FAULT_CLEARED_RANGE] = {INDEX_EXCEPTION,
                             .message = "The range is outside the bounds of the array."},
    [FAULT_NO_ROW] = {"System.OutOfMemoryException", .message = "The new row could not be made."},
    [FAULT_ROW_LENGTH] = {DIAG_NOT_SUPPORTED,
                          .message = "A kernel cannot store a row whose length the launch could "
                                     "not work out; make the rows before the loop."},
    [FAULT_CHANGED_INDEX] = {DIAG_NOT_SUPPORTED,
                             .message = "A kernel that stores new rows cannot assign to its index "
                                        "in a lambda; use another variable."},
    [FAULT_LOWER_BOUND] = {DIAG_NOT_SUPPORTED,
                           .message = "A kernel cannot copy or clear a range of an array that does "
                                      "not start at zero; write a loop."},
    [FAULT_NOT_PRIMITIVE] = {ARGUMENT_EXCEPTION, .message = "The array must hold primitives."},
    [FAULT_BYTE_INDEX] = {RANGE_EXCEPTION, .message = "The index is outside the array's bytes."},
    [FAULT_SLICE] = {RANGE_EXCEPTION, .message = "The memory reaches past its storage."},
    [FAULT_NOT_RENTED] = {ARGUMENT_EXCEPTION, .message = "The array is not from this pool."},
    [FAULT_NULL_POINTER] = {"System.ArgumentNullException", .message = "The pointer is null."},
    [FAULT_ACCESS_VIOLATION] = {"System.AccessViolationException",
                                .message = "The pointer is null."},
    [FAULT_SHORT_BLOCK] = {RANGE_EXCEPTION, .message = "The destination is not long enough."},
    [FAULT_LONG_BLOCK] = {DIAG_NOT_SUPPORTED,
                          .message = "A kernel cannot copy or fill 2 GiB or more in one call."},
    [FAULT_MISALIGNED] =
        {DIAG_NOT_SUPPORTED,
         .message =
             "A kernel cannot use an atomic on an address that is not a multiple of its size."},
    [FAULT_ASSERTION] = {DIAG_INVALID_OPERATION, .message = "An assertion failed."},
    [FAULT_DEFAULT_SEGMENT] = {DIAG_INVALID_OPERATION, .message = "The segment has no array."},
    [FAULT_SEGMENT_END] = {ARGUMENT_EXCEPTION, .message = "The segment ends past its array."},
};

/* The host's sort catches what a comparison throws, and throws its own exception instead. */
static IrFault as_sort_reports(IrFault fault, const Site *site)
{
    while (site && !cil_starts_with(site->method, "Introsort"))
        site = site->inlined_at;
    if (!site || fault.is_retried || !strcmp(fault.exception, DIAG_NOT_SUPPORTED))
        return fault;
    if (!strcmp(fault.exception, INDEX_EXCEPTION))
        return (IrFault){ARGUMENT_EXCEPTION, .message = "The comparison is not consistent."};
    return (IrFault){DIAG_INVALID_OPERATION, .message = "Comparing two elements failed."};
}

static uint32_t add_fault(Compiler *compiler, IrFault fault)
{
    fault = as_sort_reports(fault, compiler->builder.site);
    fault.site = compiler->builder.site;
    LIST_PUSH(&compiler->module->arena, compiler->module->faults, fault);
    return compiler->module->faults.count - 1;
}

static void check(Compiler *compiler, IrRef condition, IrFault fault, IrRef index, IrRef length)
{
    int64_t holds = 0;
    if (!ir_is_constant(compiler->builder.function, condition, &holds) || !holds)
        ir_check(&compiler->builder, condition, add_fault(compiler, fault), index, length);
}

void cil_check(Compiler *compiler, IrRef condition, FaultKind kind)
{
    check(compiler, condition, faults[kind], IR_NONE, IR_NONE);
}

void cil_check_argument(Compiler *compiler, IrRef condition, FaultKind kind, const char *parameter)
{
    IrFault fault = faults[kind];
    fault.parameter = parameter;
    check(compiler, condition, fault, IR_NONE, IR_NONE);
}

void cil_check_not_null(Compiler *compiler, IrRef object, FaultKind kind)
{
    cil_check(compiler, ir_not(&compiler->builder, cil_is_null(compiler, object)), kind);
}

IrRef cil_check_index(Compiler *compiler, IrRef index, IrRef length, FaultKind kind)
{
    IrBuilder *builder = &compiler->builder;
    IrRef bound = ir_resize(builder, length, ir_type_of(builder->function, index), false);
    check(compiler, ir_binary(builder, IR_ULT, index, bound), faults[kind], index, length);
    return ir_resize(builder, index, IR_I32, true);
}

void cil_raise_with(Compiler *compiler, IrFault fault, uint32_t count, const IrRef *details)
{
    IrRef zero = ir_constant(compiler->builder.function, IR_I32, 0);
    IrRef least[] = {count ? details[0] : zero, zero};
    cil_end_block(compiler, IR_FAULT, add_fault(compiler, fault), count < 2 ? 2 : count,
                  count < 2 ? least : details);
}

void cil_raise(Compiler *compiler, IrFault fault)
{
    cil_raise_with(compiler, fault, 0, NULL);
}

void cil_fault(Compiler *compiler, FaultKind kind)
{
    cil_raise(compiler, faults[kind]);
}

/* The first input that `ref` is computed from. A choice between collections has no one name. */
static const Input *find_input(const Compiler *compiler, const IrFunction *function, IrRef ref,
                               int depth)
{
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_CAPTURE)
        return &compiler->inputs.items[value->immediate];
    bool keeps_subject = value->op == IR_LOOKUP || value->op == IR_EQ || value->op == IR_NE ||
                         value->op == IR_AND || value->op == IR_XOR || value->op == IR_SMIN;
    if (!keeps_subject || depth == NAME_SEARCH_DEPTH)
        return NULL;
    return find_input(compiler, function, ir_operand(function, ref, 0), depth + 1);
}

static void name_fault(Compiler *compiler, const IrFunction *function, IrRef check_ref)
{
    Arena *arena = &compiler->module->arena;
    const IrValue *value = ir_value(function, check_ref);
    IrFault *fault = &compiler->module->faults.items[value->immediate];
    bool about_null = fault->message == null_object || fault->message == null_on_path;
    if (!fault->collection && !(about_null && value->op == IR_CHECK))
        return;

    IrRef subject = ir_operand(function, check_ref, about_null ? 0 : value->operand_count - 1);
    const Input *input = find_input(compiler, function, subject, 0);
    if (!input || !*input->subject)
        return;
    if (!about_null) {
        fault->collection = arena_string(arena, input->subject);
        return;
    }
    if (fault->message == null_on_path && input->parameter.kind == IR_PARAMETER_SCALAR) {
        /* As in ParallelGpu, a broken path to a capture is the caller's mistake. */
        fault->exception = ARGUMENT_EXCEPTION;
        fault->parameter = "body";
    }
    fault->message = arena_format(arena, "%s is null.", input->subject);
}

void cil_name_faults(Compiler *compiler, IrFunction *function)
{
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        IR_EACH_VALUE (function, block, ref) {
            IrOp op = ir_value(function, ref)->op;
            if (op == IR_CHECK || op == IR_FAULT)
                name_fault(compiler, function, ref);
        }
}
