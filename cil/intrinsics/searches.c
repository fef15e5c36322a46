/* Searches and comparisons of integers, as plain loops. The framework's own are unrolled or written
 * for its vectors, which hides from every back end what they do. */
#include "cil/import/import.h"
#include "cil/import/loop.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/resolve/following.h"

typedef struct Sequence {
    IrRef pointer, length;
} Sequence;

static Sequence span_at(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    const IrRef *leaves =
        cil_flatten(compiler, call->arguments[position], call->method->parameters[position]);
    bool starts_with_length = cil_ir_type(compiler, leaves[0]) == IR_I32;
    return (Sequence){leaves[starts_with_length], leaves[!starts_with_length]};
}

/* NULL unless the method has one type argument, whose values are equal when their bits are. */
static Type *integer_element(Compiler *compiler, const IntrinsicCall *call)
{
    if (call->method->info.argument_count != 1)
        return NULL;
    Type *element = cil_method_argument(compiler, call->method, 0);
    return ir_is_integer(element->ir_type) ? element : NULL;
}

static IrRef load_element(Compiler *compiler, IrRef first, IrRef index, Type *element)
{
    IrRef address = ir_element(&compiler->builder, first, index, cil_stride(element));
    return cil_flatten(compiler, cil_load(compiler, address, element), element)[0];
}

static IrRef are_equal(Compiler *compiler, Sequence left, Sequence right, Type *element)
{
    IrBuilder *builder = &compiler->builder;
    IrRef alike = ir_binary(builder, IR_EQ, left.length, right.length);
    IrRef count = ir_select(builder, alike, ir_binary(builder, IR_SMIN, left.length, right.length),
                            cil_int32(compiler, 0));
    IrCountedLoop loop = cil_begin_loop(compiler, count);
    IrRef first = load_element(compiler, left.pointer, loop.index, element);
    IrRef second = load_element(compiler, right.pointer, loop.index, element);
    cil_leave_loop_unless(compiler, loop, ir_binary(builder, IR_EQ, first, second));
    cil_end_loop(compiler, loop);
    return ir_binary(builder, IR_AND, alike, ir_binary(builder, IR_EQ, loop.index, count));
}

static bool spans_equal(Compiler *compiler, IntrinsicCall *call)
{
    Type *element = integer_element(compiler, call);
    if (!element)
        return false;
    Sequence left = span_at(compiler, call, 0);
    call->result =
        cil_boolean(compiler, are_equal(compiler, left, span_at(compiler, call, 1), element));
    return true;
}

/* A key that is looked up is often the dictionary's own object. Only a kernel that follows
 * references has the addresses at hand. */
static void skip_if_same(Compiler *compiler, const IntrinsicCall *call, Sequence *texts)
{
    IrRef addresses[2];
    for (uint32_t k = 0; k < 2; k++)
        addresses[k] = cil_query(compiler, cil_argument(compiler, call, k), CIL_QUERY_IDENTITY,
                                 CIL_IDENTITY_HINT);
    IrRef same = ir_binary(&compiler->builder, IR_EQ, addresses[0], addresses[1]);
    for (uint32_t k = 0; k < 2; k++)
        texts[k].length =
            ir_select(&compiler->builder, same, cil_int32(compiler, 0), texts[k].length);
}

static bool strings_equal(Compiler *compiler, IntrinsicCall *call)
{
    if (call->method->parameters[1] != call->method->owner)
        return false;
    Type *character = cil_type_of_kind(compiler, CIL_CHAR);
    IrRef nulls[2];
    Sequence texts[2];
    for (uint32_t k = 0; k < 2; k++) {
        IrRef text = cil_argument(compiler, call, k);
        nulls[k] = cil_is_null(compiler, text);
        texts[k].length = cil_query(compiler, text, CIL_QUERY_LENGTH, 0);
        texts[k].pointer = cil_data(compiler, text, character);
    }
    if (cil_follows(compiler))
        skip_if_same(compiler, call, texts);
    IrRef alike = ir_binary(&compiler->builder, IR_EQ, nulls[0], nulls[1]);
    IrRef matches = are_equal(compiler, texts[0], texts[1], character);
    call->result = cil_boolean(compiler, ir_binary(&compiler->builder, IR_AND, alike, matches));
    return true;
}

/* Takes a span and a value, or the first element, a value and a length. Gives its index, or
 * whether it has one. */
static bool find_value(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *element = integer_element(compiler, call);
    if (!element || call->method->parameters[1] != element)
        return false;
    Sequence span =
        call->method->parameter_count == 2
            ? span_at(compiler, call, 0)
            : (Sequence){cil_argument(compiler, call, 0), cil_argument(compiler, call, 2)};
    IrRef wanted = cil_argument(compiler, call, 1);
    IrCountedLoop loop = cil_begin_loop(compiler, span.length);
    IrRef value = load_element(compiler, span.pointer, loop.index, element);
    cil_leave_loop_unless(compiler, loop, ir_binary(builder, IR_NE, value, wanted));
    cil_end_loop(compiler, loop);
    IrRef is_found = ir_binary(builder, IR_SLT, loop.index, span.length);
    call->result =
        call->method->result->ir_type == IR_I32
            ? cil_operand(ir_select(builder, is_found, loop.index, cil_int32(compiler, -1)))
            : cil_boolean(compiler, is_found);
    return true;
}

/* The first place from `start` on at which the first and the last element are the wanted ones. */
static IrRef find_candidate(Compiler *compiler, IrRef text, IrRef start, IrRef end, Sequence wanted,
                            Type *element)
{
    IrBuilder *builder = &compiler->builder;
    IrRef places[] = {cil_int32(compiler, 0), ir_with_constant(builder, IR_ADD, wanted.length, -1)};
    IrRef ends[2], differs = ir_constant(builder->function, IR_BOOL, false);
    for (uint32_t k = 0; k < 2; k++)
        ends[k] = load_element(compiler, wanted.pointer, places[k], element);
    IrCountedLoop loop = ir_begin_loop(builder, start, IR_SLT, end);
    for (uint32_t k = 0; k < 2; k++) {
        IrRef found = load_element(compiler, text,
                                   ir_binary(builder, IR_ADD, loop.index, places[k]), element);
        differs = ir_binary(builder, IR_OR, differs, ir_binary(builder, IR_NE, found, ends[k]));
    }
    cil_leave_loop_unless(compiler, loop, differs);
    cil_end_loop(compiler, loop);
    return loop.index;
}

/* Takes the first element and the length of a text, and of what is to be found in it. */
static bool find_sequence(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *element = call->method->parameters[0]->pointee;
    if (!element || !ir_is_integer(element->ir_type) ||
        call->method->parameters[2]->pointee != element)
        return false;
    IrRef text = cil_argument(compiler, call, 0);
    Sequence wanted = {cil_argument(compiler, call, 2), cil_argument(compiler, call, 3)};
    IrRef end = ir_with_constant(
        builder, IR_ADD, ir_binary(builder, IR_SUB, cil_argument(compiler, call, 1), wanted.length),
        1);
    IrRef is_empty = ir_with_constant(builder, IR_EQ, wanted.length, 0);

    /* Each iteration moves the index to the next candidate, or compares the one that it is at. */
    IrCountedLoop loop = cil_begin_loop(compiler, end);
    cil_leave_loop_unless(compiler, loop, ir_not(builder, is_empty));
    IrRef place = find_candidate(compiler, text, loop.index, end, wanted, element);
    IrRef is_here = ir_binary(builder, IR_EQ, place, loop.index);
    IrRef length = ir_select(builder, is_here, wanted.length, cil_int32(compiler, 0));
    IrRef matches = are_equal(
        compiler, (Sequence){ir_element(builder, text, loop.index, cil_stride(element)), length},
        wanted, element);
    cil_leave_loop_unless(compiler, loop, ir_not(builder, matches));
    ir_end_loop(builder, loop,
                ir_binary(builder, IR_SMAX, ir_binary(builder, IR_SUB, place, loop.index),
                          cil_int32(compiler, 1)));
    IrRef is_found =
        ir_binary(builder, IR_OR, is_empty, ir_binary(builder, IR_SLT, loop.index, end));
    call->result = cil_operand(ir_select(builder, is_found, loop.index, cil_int32(compiler, -1)));
    return true;
}

const Intrinsic cil_search_intrinsics[] = {
    {"System.MemoryExtensions", "SequenceEqual", 2, spans_equal, 0},
    {"System.MemoryExtensions", "IndexOf", 2, find_value, 0},
    {"System.MemoryExtensions", "Contains", 2, find_value, 0},
    {"System.SpanHelpers", "IndexOfValueType", 3, find_value, 0},
    {"System.SpanHelpers", "ContainsValueType", 3, find_value, 0},
    {"System.SpanHelpers", "IndexOf", 4, find_sequence, 0},
    {"System.String", "Equals", 2, strings_equal, 0},
    {0},
};
