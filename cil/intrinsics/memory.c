/* Spans, and the unchecked primitives that the framework builds them from. */
#include "cil/import/import.h"
#include "cil/import/loop.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/resolve/capture_plan.h"

#include <string.h>

typedef struct Span {
    IrRef pointer, length;
} Span;

/* Which leaf is the pointer. On every runtime a span is a pointer and a length, in some order. */
static uint32_t pointer_position(Compiler *compiler, Type *type)
{
    const Layout *layout = cil_layout(compiler, type);
    if (layout->leaves.count != 2 || !layout->has_pointers)
        cil_refuse(compiler, DIAG_METADATA, "use this runtime's spans");
    return layout->leaves.items[1].type->ir_type == IR_POINTER;
}

Operand cil_make_span(Compiler *compiler, Type *type, IrRef pointer, IrRef length)
{
    IrRef *leaves = ARENA_NEW(&compiler->arena, IrRef, 2);
    uint32_t position = pointer_position(compiler, type);
    leaves[position] = pointer;
    leaves[1 - position] = length;
    return cil_assemble(compiler, leaves, type);
}

static Span span_argument(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    Type *type = call->method->parameters[position];
    Operand span = call->arguments[position];
    if (type->pointee) {
        type = type->pointee;
        span = cil_load(compiler, cil_pointer(compiler, span), type);
    }
    const IrRef *leaves = cil_flatten(compiler, span, type);
    uint32_t pointer = pointer_position(compiler, type);
    return (Span){leaves[pointer], leaves[1 - pointer]};
}

static bool span_element(Compiler *compiler, IntrinsicCall *call)
{
    Span span = span_argument(compiler, call, 0);
    IrRef index =
        cil_check_index(compiler, cil_argument(compiler, call, 1), span.length, FAULT_INDEX);
    uint32_t stride = cil_stride(cil_type_argument(compiler, call->method->owner));
    return cil_return(compiler, call, ir_element(&compiler->builder, span.pointer, index, stride));
}

static bool fill_span(Compiler *compiler, IntrinsicCall *call)
{
    Type *element = cil_type_argument(compiler, call->method->owner);
    Span span = span_argument(compiler, call, 0);
    Operand value =
        call->method->parameter_count > 1 ? call->arguments[1] : cil_default(compiler, element);
    cil_fill(compiler, span.pointer, value, span.length, element);
    return true;
}

/* Without checks, which would keep the loop from being vectorised. */
static bool reverse_span(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *element = cil_method_argument(compiler, call->method, 0);
    Span span = span_argument(compiler, call, 0);
    cil_layout(compiler, element); /* it may be refused */
    IrRef last = ir_with_constant(builder, IR_ADD, span.length, -1);
    IrCountedLoop loop =
        cil_begin_loop(compiler, ir_with_constant(builder, IR_ASHR, span.length, 1));
    IrRef low = ir_element(builder, span.pointer, loop.index, cil_stride(element));
    IrRef high = ir_element(builder, span.pointer, ir_binary(builder, IR_SUB, last, loop.index),
                            cil_stride(element));
    Operand first = cil_load(compiler, low, element), second = cil_load(compiler, high, element);
    cil_store(compiler, low, second, element);
    cil_store(compiler, high, first, element);
    cil_end_loop(compiler, loop);
    return true;
}

static bool move_elements(Compiler *compiler, IntrinsicCall *call)
{
    Type *element = cil_method_argument(compiler, call->method, 0);
    IrRef count = ir_resize(&compiler->builder, cil_argument(compiler, call, 2), IR_I32, false);
    cil_move(compiler, cil_argument(compiler, call, 0), cil_argument(compiler, call, 1), count,
             element);
    return true;
}

static bool store_reference(Compiler *compiler, IntrinsicCall *call)
{
    cil_store(compiler, cil_argument(compiler, call, 0), call->arguments[1],
              call->method->parameters[1]);
    return true;
}

static bool load_result(Compiler *compiler, IntrinsicCall *call)
{
    call->result = cil_load(compiler, cil_argument(compiler, call, 0), call->method->result);
    return true;
}

static bool reinterpret_reference(Compiler *compiler, IntrinsicCall *call)
{
    if (!cil_is_reference(call->method->result))
        return cil_return(compiler, call, cil_argument(compiler, call, 0));
    IrRef object = cil_argument(compiler, call, 0);
    Member cast = {.kind = MEMBER_ASSUMED, .type = call->method->result};
    IrRef result = cil_member(compiler, cast, IR_OBJECT, object, IR_NONE);
    cil_check(compiler,
              ir_binary(&compiler->builder, IR_EQ, cil_is_null(compiler, object),
                        cil_is_null(compiler, result)),
              FAULT_OTHER_CLASS);
    return cil_return(compiler, call, result);
}

static bool reinterpret_value(Compiler *compiler, IntrinsicCall *call)
{
    Type *from = call->method->parameters[0];
    if (cil_stride(from) != cil_stride(call->method->result))
        cil_raise(compiler,
                  (IrFault){DIAG_NOT_SUPPORTED, .message = "BitCast needs two types of one size."});
    call->result =
        cil_load(compiler, cil_spill(compiler, call->arguments[0], from), call->method->result);
    return true;
}

enum { BACKWARDS = 1, BY_BYTES = 2 };

static bool move_reference(Compiler *compiler, IntrinsicCall *call)
{
    IrRef distance = cil_argument(compiler, call, 1);
    if (call->detail & BACKWARDS)
        distance = cil_negate(compiler, cil_operand(distance));
    uint32_t stride =
        call->detail & BY_BYTES ? 1 : cil_stride(cil_method_argument(compiler, call->method, 0));
    return cil_return(
        compiler, call,
        ir_element(&compiler->builder, cil_argument(compiler, call, 0), distance, stride));
}

static bool compare_references(Compiler *compiler, IntrinsicCall *call)
{
    call->result = cil_boolean(
        compiler, cil_compare(compiler, call->detail, call->arguments[0], call->arguments[1]));
    return true;
}

static bool distance_between(Compiler *compiler, IntrinsicCall *call)
{
    return cil_return(compiler, call,
                      cil_arithmetic(compiler, CIL_SUB, call->arguments[1], call->arguments[0]));
}

static bool size_of(Compiler *compiler, IntrinsicCall *call)
{
    return cil_return(
        compiler, call,
        cil_int32(compiler, cil_stride(cil_method_argument(compiler, call->method, 0))));
}

static bool array_data(Compiler *compiler, IntrinsicCall *call)
{
    const Type *array = call->arguments[0].type;
    Type *element = call->method->result->pointee;
    if (array && array->info.kind == CIL_ARRAY)
        element = cil_type(compiler, array->info.element);
    return cil_return(compiler, call, cil_data(compiler, cil_argument(compiler, call, 0), element));
}

static const Field *data_field(Compiler *compiler, Operand handle)
{
    if (handle.kind != OPERAND_FIELD || !handle.field->info.data)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "use reflection");
    return handle.field;
}

/* Stores the elements as constants, so that a small table folds away. */
static bool initialise_array(Compiler *compiler, IntrinsicCall *call)
{
    const Field *field = data_field(compiler, call->arguments[1]);
    IrRef array = cil_argument(compiler, call, 0);
    const Creation *creation = cil_as_creation(compiler, array);
    if (!creation || creation->kind != CREATION_UNSIZED || creation->type->ir_type == IR_VOID)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "initialise an array that it did not just make");
    if (cil_stride(field->type) > CIL_INITIALISER_LIMIT_BYTES)
        cil_refuse(compiler, DIAG_LIMIT, "initialise an array with more than %d bytes",
                   CIL_INITIALISER_LIMIT_BYTES);

    IrBuilder *builder = &compiler->builder;
    Type *element = creation->type;
    uint32_t stride = cil_stride(element);
    IrRef data = cil_data(compiler, array, element);
    for (uint32_t offset = 0; offset + stride <= cil_stride(field->type); offset += stride) {
        int64_t bits = 0;
        memcpy(&bits, field->info.data + offset, stride);
        ir_store(builder, ir_offset(builder, data, offset),
                 ir_constant(builder->function, element->ir_type, bits), stride);
    }
    return true;
}

static bool constant_span(Compiler *compiler, IntrinsicCall *call)
{
    const Field *field = data_field(compiler, call->arguments[0]);
    uint32_t size_bytes = cil_stride(field->type);
    IrRef length = cil_int32(
        compiler, size_bytes / cil_stride(cil_method_argument(compiler, call->method, 0)));
    call->result = cil_make_span(compiler, call->method->result,
                                 cil_constant_data(compiler, field->info.data, size_bytes), length);
    return true;
}

/* The host opens the object behind a Memory<T> as a storage. Both fields' top bits are flags. */
static bool memory_span(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    const Type *type = call->method->owner;
    Operand memory = call->arguments[0];
    IrRef storage =
        cil_load_field(compiler, memory, cil_field_named(compiler, type, "_object")).value;
    IrRef start = cil_load_field(compiler, memory, cil_field_named(compiler, type, "_index")).value;
    IrRef length =
        cil_load_field(compiler, memory, cil_field_named(compiler, type, "_length")).value;
    start = ir_binary(builder, IR_AND, start, cil_int32(compiler, INT32_MAX));
    length = ir_binary(builder, IR_AND, length, cil_int32(compiler, INT32_MAX));
    IrRef end = ir_binary(builder, IR_ADD, start, length);
    cil_check(compiler,
              ir_binary(builder, IR_ULE, end, cil_query(compiler, storage, CIL_QUERY_LENGTH, 0)),
              FAULT_SLICE);

    Type *element = cil_type_argument(compiler, type);
    IrRef pointer =
        ir_element(builder, cil_data(compiler, storage, element), start, cil_stride(element));
    call->result = cil_make_span(compiler, call->method->result, pointer, length);
    return true;
}

#define UNSAFE "System.Runtime.CompilerServices.Unsafe"
#define RUNTIME_HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"

const Intrinsic cil_memory_intrinsics[] = {
    {"System.Span`1", "get_Item", 2, span_element, 0},
    {"System.ReadOnlySpan`1", "get_Item", 2, span_element, 0},
    {"System.Span`1", "Fill", 2, fill_span, 0},
    {"System.Span`1", "Clear", 1, fill_span, 0},
    {"System.Buffer", "Memmove", 3, move_elements, 0},
    {"System.MemoryExtensions", "Reverse", 1, reverse_span, 0},
    {"System.Memory`1", "get_Span", 1, memory_span, 0},
    {"System.ReadOnlyMemory`1", "get_Span", 1, memory_span, 0},
    {"System.ByReference`1", ".ctor", 2, store_reference, 0},
    {"System.ByReference`1", "get_Value", 1, load_result, 0},
    {UNSAFE, "As", 1, reinterpret_reference, 0},
    {UNSAFE, "AsRef", 1, reinterpret_reference, 0},
    {UNSAFE, "AsPointer", 1, reinterpret_reference, 0},
    {UNSAFE, "BitCast", 1, reinterpret_value, 0},
    {UNSAFE, "Add", 2, move_reference, 0},
    {UNSAFE, "Subtract", 2, move_reference, BACKWARDS},
    {UNSAFE, "AddByteOffset", 2, move_reference, BY_BYTES},
    {UNSAFE, "SubtractByteOffset", 2, move_reference, BY_BYTES | BACKWARDS},
    {UNSAFE, "AreSame", 2, compare_references, CIL_EQ},
    {UNSAFE, "IsAddressLessThan", 2, compare_references, CIL_LT_UN},
    {UNSAFE, "IsAddressGreaterThan", 2, compare_references, CIL_GT_UN},
    {UNSAFE, "ByteOffset", 2, distance_between, 0},
    {UNSAFE, "SizeOf", 0, size_of, 0},
    {UNSAFE, "Read*", 1, load_result, 0},
    {UNSAFE, "Write*", 2, store_reference, 0},
    {"System.Runtime.InteropServices.MemoryMarshal", "GetArrayDataReference", 1, array_data, 0},
    {"System.Array", "GetRawSzArrayData", 1, array_data, 0},
    {RUNTIME_HELPERS, "InitializeArray", 2, initialise_array, 0},
    {RUNTIME_HELPERS, "CreateSpan", 1, constant_span, 0},
    {0},
};
