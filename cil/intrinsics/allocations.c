/* Framework methods that make arrays, and those that change a list which the kernel has made. */
#include "cil/allocate/allocate.h"
#include "cil/import/import.h"
#include "cil/import/loop.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"

#include <string.h>

enum { LEAST_RENTED = 16 };

static bool postpone(Compiler *compiler, IntrinsicCall *call)
{
    call->result = cil_postpone(compiler, (Invocation){.method = call->method, .is_exact = true},
                                call->arguments);
    return true;
}

static bool clone_array(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *type = call->arguments[0].type;
    if (!type || type->info.kind != CIL_ARRAY)
        return postpone(compiler, call);
    Type *element = cil_type(compiler, type->info.element);
    IrRef array = cil_argument(compiler, call, 0);
    IrRef length = cil_query(compiler, array, CIL_QUERY_LENGTH, 0);
    IrRef *extents = ARENA_NEW(&compiler->arena, IrRef, type->info.rank);
    extents[0] = length;
    for (uint32_t k = 0; !type->info.is_vector && k < type->info.rank; k++) {
        IrRef lower_bound = cil_query(compiler, array, CIL_QUERY_LOWER_BOUND, k);
        cil_check(compiler, ir_with_constant(builder, IR_EQ, lower_bound, 0), FAULT_LOWER_BOUND);
        extents[k] = cil_query(compiler, array, CIL_QUERY_EXTENT, k);
    }
    IrRef copy = cil_allocate_array(compiler, element, extents, type->info.rank);
    cil_layout(compiler, element); /* it may be refused, which a loop must not be */
    IrCountedLoop loop = cil_begin_loop(compiler, length);
    Operand value =
        cil_load(compiler, cil_element_address(compiler, array, loop.index, element), element);
    cil_store(compiler, cil_element_address(compiler, copy, loop.index, element), value, element);
    cil_end_loop(compiler, loop);
    return cil_return(compiler, call, copy);
}

/* Only the resolver, which has no frame, knows the exact class. */
static bool clone_object(Compiler *compiler, IntrinsicCall *call)
{
    if (compiler->frame)
        return postpone(compiler, call);
    Type *type = call->arguments[0].type;
    if (!type || type->info.kind != CIL_CLASS || cil_is_library(type))
        return false;
    IrRef copy = cil_allocate(compiler, (Creation){.kind = CREATION_OBJECT, .type = type},
                              type->info.size_bytes);
    IrRef fields = ir_operand(compiler->builder.function, copy, CREATION_POINTER);
    for (; type->info.base; type = cil_type(compiler, type->info.base))
        for (uint32_t k = 0; k < type->info.field_count; k++) {
            const Field *field = cil_field(compiler, type->info.fields[k]);
            if (field->info.is_detached)
                cil_refuse(compiler, DIAG_REFERENCE, "copy a field that Hot Reload has added");
            Operand value = cil_load_field(compiler, call->arguments[0], field);
            cil_store(compiler, ir_offset(&compiler->builder, fields, field->info.offset_bytes),
                      value, field->type);
        }
    return cil_return(compiler, call, copy);
}

/* The overload without a type argument, which is all that older frameworks have. */
static bool reverse_array(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *type = call->arguments[0].type;
    IrRef array = cil_argument(compiler, call, 0);
    if (call->method->info.argument_count)
        return false;
    cil_check_argument(compiler, ir_not(builder, cil_is_null(compiler, array)), FAULT_NULL_ARGUMENT,
                       "array");
    const Creation *creation = cil_as_creation(compiler, array);
    type = creation ? cil_type_of_creation(compiler, creation) : type;
    if (!type || type->info.kind != CIL_ARRAY)
        return compiler->frame && postpone(compiler, call);
    if (!type->info.is_vector)
        return false;
    Type *element = cil_type(compiler, type->info.element);
    cil_layout(compiler, element); /* it may be refused, which a loop must not be */
    IrRef length = cil_query(compiler, array, CIL_QUERY_LENGTH, 0);
    IrCountedLoop loop = cil_begin_loop(compiler, ir_with_constant(builder, IR_LSHR, length, 1));
    IrRef mirrored =
        ir_binary(builder, IR_SUB, ir_with_constant(builder, IR_ADD, length, -1), loop.index);
    IrRef low = cil_element_address(compiler, array, loop.index, element);
    IrRef high = cil_element_address(compiler, array, mirrored, element);
    Operand held = cil_load(compiler, low, element);
    cil_store(compiler, low, cil_load(compiler, high, element), element);
    cil_store(compiler, high, held, element);
    cil_end_loop(compiler, loop);
    return true;
}

static bool allocate_uninitialised(Compiler *compiler, IntrinsicCall *call)
{
    IrRef length = cil_argument(compiler, call, 0);
    Type *element = cil_method_argument(compiler, call->method, 0);
    return cil_return(compiler, call, cil_allocate_array(compiler, element, &length, 1));
}

/* A span, or a range of an array, asks whether the array is of a derived element type. cil_data
 * refuses that anyway. */
static bool exact_type(Compiler *compiler, IntrinsicCall *call)
{
    const Method *caller = compiler->frame ? compiler->frame->method : NULL;
    const Creation *creation = call->arguments[0].kind == OPERAND_VALUE
                                   ? cil_as_creation(compiler, call->arguments[0].value)
                                   : NULL;
    Type *type = creation && creation->kind == CREATION_OBJECT ? creation->type : NULL;
    if (caller && !strcmp(caller->owner->info.name, "System.Span`1") &&
        !strcmp(caller->info.name, ".ctor"))
        type = caller->parameters[1];
    if (caller && cil_is_framework(caller->owner) && !strcmp(caller->info.name, "GetSubArray"))
        type = caller->parameters[0];
    call->result = (Operand){.kind = OPERAND_TYPE, .type = type, .site = compiler->builder.site};
    return type != NULL;
}

static bool empty_array(Compiler *compiler, IntrinsicCall *call)
{
    IrRef array = cil_own_empty_array(compiler, call->method->result);
    return array && cil_return(compiler, call, array);
}

/* A captured list is left to the row that refuses. */
static bool change_list(Compiler *compiler, IntrinsicCall *call)
{
    IrRef list = cil_argument(compiler, call, 0);
    if (ir_value(compiler->builder.function, list)->op == IR_CAPTURE ||
        cil_as_member(compiler, list, MEMBER_INSTANCE))
        return false;
    if (!cil_as_creation(compiler, list))
        return postpone(compiler, call);
    call->result = cil_inline(compiler, call->method, call->arguments);
    return true;
}

/* The length of the arrays that the shared pool has for such a request. */
static IrRef rented_length(Compiler *compiler, IrRef wanted)
{
    IrBuilder *builder = &compiler->builder;
    IrRef below = ir_with_constant(builder, IR_ADD,
                                   ir_with_constant(builder, IR_SMAX, wanted, LEAST_RENTED), -1);
    IrRef bits = ir_binary(builder, IR_SUB, cil_int32(compiler, 32),
                           ir_unary(builder, IR_LEADING_ZEROS, IR_I32, below));
    IrRef rounded = ir_binary(builder, IR_SHL, cil_int32(compiler, 1), bits);
    IrRef is_pooled =
        ir_with_constant(builder, IR_ULT, ir_with_constant(builder, IR_ADD, wanted, -1),
                         compiler->host->is_mono ? 1 << 20 : 1 << 30);
    /* The bounds change nothing, but tell the guard what the shift gives. */
    rounded = ir_binary(builder, IR_SMAX, rounded, wanted);
    IrRef twice = ir_with_constant(builder, IR_MUL,
                                   ir_with_constant(builder, IR_SMIN, below, (1 << 30) - 1), 2);
    return ir_select(builder, is_pooled, ir_binary(builder, IR_SMIN, rounded, twice), wanted);
}

static bool rent(Compiler *compiler, IntrinsicCall *call)
{
    IrRef wanted = cil_argument(compiler, call, 1);
    cil_check_argument(compiler, ir_with_constant(&compiler->builder, IR_ULE, wanted, INT32_MAX),
                       FAULT_NEGATIVE_ARGUMENT, "minimumLength");
    IrRef length = rented_length(compiler, wanted);
    Creation array = {.kind = CREATION_UNSIZED,
                      .type = cil_type_argument(compiler, call->method->owner),
                      .rank = 1,
                      .is_rented = true};
    return cil_return(compiler, call, cil_create(compiler, array, 1, &length));
}

static bool give_back(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Type *element = cil_type_argument(compiler, call->method->owner);
    IrRef array = cil_argument(compiler, call, 1);
    cil_check_argument(compiler, ir_not(builder, cil_is_null(compiler, array)), FAULT_NULL_ARGUMENT,
                       "array");
    IrRef length = cil_query(compiler, array, CIL_QUERY_LENGTH, 0);
    IrRef fits = ir_binary(builder, IR_EQ, length, rented_length(compiler, length));
    IrRef is_rented = cil_member(compiler, (Member){.kind = MEMBER_RENTED}, IR_I32, array, IR_NONE);
    cil_check_argument(
        compiler, ir_binary(builder, IR_OR, ir_with_constant(builder, IR_NE, is_rented, 0), fits),
        FAULT_NOT_RENTED, "array");
    IrRef count = ir_select(builder, cil_is_true(compiler, call->arguments[2]), length,
                            cil_int32(compiler, 0));
    cil_fill(compiler, cil_data(compiler, array, element), cil_default(compiler, element), count,
             element);
    return true;
}

#define GENERIC_LIST "System.Collections.Generic.List`1"
#define SHARED_POOL "System.Buffers.SharedArrayPool`1"
#define MONO_SHARED_POOL "System.Buffers.TlsOverPerCoreLockedStacksArrayPool`1"

const Intrinsic cil_allocation_intrinsics[] = {
    {"System.Array", "Clone", 1, clone_array, 0},
    {"System.Array", "Reverse", 1, reverse_array, 0},
    {"System.GC", "AllocateUninitializedArray", 2, allocate_uninitialised, 0},
    {"System.Object", "MemberwiseClone", 1, clone_object, 0},
    {"System.Object", "GetType", 1, exact_type, 0},
    {"System.Array", "Empty", 0, empty_array, 0},
    {GENERIC_LIST, "Add*", ANY_ARITY, change_list, 0},
    {GENERIC_LIST, "Insert*", ANY_ARITY, change_list, 0},
    {GENERIC_LIST, "Remove*", ANY_ARITY, change_list, 0},
    {GENERIC_LIST, "Clear", ANY_ARITY, change_list, 0},
    {SHARED_POOL, "Rent", 2, rent, 0},
    {SHARED_POOL, "Return", 3, give_back, 0},
    {MONO_SHARED_POOL, "Rent", 2, rent, 0},
    {MONO_SHARED_POOL, "Return", 3, give_back, 0},
    {0},
};
