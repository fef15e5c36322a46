/* Arrays, lists, segments, strings and device memory. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"

#include <string.h>

static IrRef own_field(Compiler *compiler, const IntrinsicCall *call, const char *name)
{
    return cil_load_field(compiler, call->arguments[0],
                          cil_field_named(compiler, call->method->owner, name))
        .value;
}

/* The getter or the setter of an indexer, whichever was called. */
static bool index_through(Compiler *compiler, IntrinsicCall *call, IrRef address, Type *element)
{
    if (call->method->parameter_count == 3)
        cil_store(compiler, address, call->arguments[2], element);
    else
        call->result = cil_load(compiler, address, element);
    return true;
}

static bool is_generic_indexer(Compiler *compiler, const IntrinsicCall *call)
{
    const Method *method = call->method;
    const Type *value = method->parameter_count == 3 ? method->parameters[2] : method->result;
    return value == cil_type_argument(compiler, method->owner);
}

/* Unlike the setter's IL, leaves the list's version alone. */
static bool list_element(Compiler *compiler, IntrinsicCall *call)
{
    if (!is_generic_indexer(compiler, call))
        return false;
    Type *element = cil_type_argument(compiler, call->method->owner);
    IrRef items = own_field(compiler, call, "_items");
    IrRef size = own_field(compiler, call, "_size");

    /* Another thread may be growing the list while it is captured. */
    IrRef count = ir_binary(&compiler->builder, IR_SMIN, size,
                            cil_query(compiler, items, CIL_QUERY_LENGTH, 0));
    IrRef index =
        cil_check_index(compiler, cil_argument(compiler, call, 1), count, FAULT_LIST_INDEX);
    return index_through(compiler, call, cil_element_address(compiler, items, index, element),
                         element);
}

static bool segment_element(Compiler *compiler, IntrinsicCall *call)
{
    Type *element = cil_type_argument(compiler, call->method->owner);
    IrRef array = own_field(compiler, call, "_array");
    if (strchr(call->method->info.name, '.'))
        cil_check_not_null(compiler, array, FAULT_DEFAULT_SEGMENT);
    IrRef count = own_field(compiler, call, "_count");
    IrRef index =
        cil_check_index(compiler, cil_argument(compiler, call, 1), count, FAULT_LIST_INDEX);
    index = ir_binary(&compiler->builder, IR_ADD, index, own_field(compiler, call, "_offset"));
    return index_through(compiler, call,
                         cil_checked_element_address(compiler, array, index, element), element);
}

/* Repeats ArraySegment's checks, since its IL chooses the exception in a helper. */
static bool reject_segment(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    IrRef zero = cil_int32(compiler, 0);
    cil_check_argument(compiler,
                       ir_not(builder, cil_is_null(compiler, cil_argument(compiler, call, 0))),
                       FAULT_NULL_ARGUMENT, "array");
    cil_check_argument(compiler, ir_binary(builder, IR_SLE, zero, cil_argument(compiler, call, 1)),
                       FAULT_NEGATIVE_ARGUMENT, "offset");
    cil_check_argument(compiler, ir_binary(builder, IR_SLE, zero, cil_argument(compiler, call, 2)),
                       FAULT_NEGATIVE_ARGUMENT, "count");
    cil_fault(compiler, FAULT_SEGMENT_END);
}

Operand cil_call_array_interface(Compiler *compiler, Method *method, const Operand *arguments)
{
    IrRef array = cil_object(compiler, arguments[0]);
    IrRef length = cil_query(compiler, array, CIL_QUERY_LENGTH, 0);
    if (!strcmp(method->info.name, "get_Count"))
        return cil_operand(length);
    if (!strcmp(method->info.name, "GetEnumerator")) {
        Method *substitute = cil_find_substitute(compiler, method);
        if (!substitute)
            cil_refuse(compiler, DIAG_BOXING,
                       "enumerate an array through IEnumerable, which boxes its elements");
        return cil_call(compiler, substitute, arguments);
    }
    if (!strcmp(method->info.name, "CopyTo") &&
        cil_starts_with(method->owner->info.name, "System.Collections.Generic.")) {
        cil_copy_array_to(compiler, arguments, cil_type_argument(compiler, method->owner));
        return cil_default(compiler, method->result);
    }
    bool is_indexer =
        !strcmp(method->info.name, "get_Item") || !strcmp(method->info.name, "set_Item");
    if (!is_indexer || !cil_starts_with(method->owner->info.name, "System.Collections.Generic."))
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s on an array", method->display_name);

    IntrinsicCall call = {.method = method,
                          .arguments = arguments,
                          .result = {.kind = OPERAND_STRUCT, .type = method->result}};
    Type *element = cil_type_argument(compiler, method->owner);
    IrRef index =
        cil_check_index(compiler, cil_argument(compiler, &call, 1), length, FAULT_LIST_INDEX);
    index_through(compiler, &call, cil_element_address(compiler, array, index, element), element);
    return call.result;
}

static bool return_count(Compiler *compiler, IntrinsicCall *call, IrRef count)
{
    return cil_return(compiler, call,
                      ir_resize(&compiler->builder, count, call->method->result->ir_type, true));
}

static bool storage_length(Compiler *compiler, IntrinsicCall *call)
{
    return return_count(compiler, call,
                        cil_query(compiler, cil_argument(compiler, call, 0), CIL_QUERY_LENGTH, 0));
}

typedef enum Measure {
    MEASURE_RANK,
    MEASURE_EXTENT,
    MEASURE_LOWER_BOUND,
    MEASURE_UPPER_BOUND
} Measure;

static IrRef measure_dimension(Compiler *compiler, IrRef array, const Type *type, Measure measure,
                               uint32_t dimension)
{
    IrBuilder *builder = &compiler->builder;
    bool is_vector = type->info.is_vector;
    IrRef extent =
        cil_query(compiler, array, is_vector ? CIL_QUERY_LENGTH : CIL_QUERY_EXTENT, dimension);
    IrRef lower_bound = is_vector ? cil_int32(compiler, 0)
                                  : cil_query(compiler, array, CIL_QUERY_LOWER_BOUND, dimension);
    if (measure != MEASURE_UPPER_BOUND)
        return measure == MEASURE_EXTENT ? extent : lower_bound;
    return ir_binary(builder, IR_ADD, ir_binary(builder, IR_ADD, lower_bound, extent),
                     cil_int32(compiler, -1));
}

static bool measure_array(Compiler *compiler, IntrinsicCall *call)
{
    const Type *type = call->arguments[0].type;
    if (!type || type->info.kind != CIL_ARRAY) {
        call->result =
            cil_postpone(compiler, (Invocation){.method = call->method}, call->arguments);
        return true;
    }
    IrRef rank = cil_int32(compiler, type->info.rank);
    if (call->detail == MEASURE_RANK)
        return cil_return(compiler, call, rank);

    IrBuilder *builder = &compiler->builder;
    IrRef array = cil_argument(compiler, call, 0);
    IrRef dimension = cil_argument(compiler, call, 1);
    cil_check(compiler, ir_binary(builder, IR_ULT, dimension, rank), FAULT_DIMENSION);
    IrRef result = measure_dimension(compiler, array, type, call->detail, 0);
    for (uint32_t k = 1; k < type->info.rank; k++) {
        IrRef is_this = ir_binary(builder, IR_EQ, dimension, cil_int32(compiler, k));
        result = ir_select(builder, is_this,
                           measure_dimension(compiler, array, type, call->detail, k), result);
    }
    return return_count(compiler, call, result);
}

static bool string_character(Compiler *compiler, IntrinsicCall *call)
{
    Type *character = call->method->result;
    IrRef text = cil_argument(compiler, call, 0);
    return index_through(
        compiler, call,
        cil_checked_element_address(compiler, text, cil_argument(compiler, call, 1), character),
        character);
}

static bool storage_element(Compiler *compiler, IntrinsicCall *call)
{
    IrRef storage = cil_argument(compiler, call, 0);
    cil_check_not_null(compiler, storage, FAULT_DISPOSED);
    IrRef length = cil_query(compiler, storage, CIL_QUERY_LENGTH, 0);
    IrRef index = cil_check_index(compiler, cil_argument(compiler, call, 1), length, FAULT_INDEX);
    return cil_return(compiler, call,
                      cil_element_address(compiler, storage, index,
                                          cil_method_argument(compiler, call->method, 0)));
}

static bool storage_span(Compiler *compiler, IntrinsicCall *call)
{
    IrRef storage = cil_argument(compiler, call, 0);
    IrRef data = cil_data(compiler, storage, cil_method_argument(compiler, call->method, 0));
    call->result = cil_make_span(compiler, call->method->result, data,
                                 cil_query(compiler, storage, CIL_QUERY_LENGTH, 0));
    return true;
}

static bool refuse_shape_change(Compiler *compiler, IntrinsicCall *call)
{
    cil_refuse(compiler, DIAG_SHAPE_CHANGE, "call %s, which changes the shape of a collection",
               call->method->display_name);
}

#define GENERIC_LIST "System.Collections.Generic.List`1"

const Intrinsic cil_collection_intrinsics[] = {
    {GENERIC_LIST, "get_Item", 2, list_element, 0},
    {GENERIC_LIST, "set_Item", 3, list_element, 0},
    {GENERIC_LIST, "Add*", ANY_ARITY, refuse_shape_change, 0},
    {GENERIC_LIST, "Insert*", ANY_ARITY, refuse_shape_change, 0},
    {GENERIC_LIST, "Remove*", ANY_ARITY, refuse_shape_change, 0},
    {GENERIC_LIST, "Clear", ANY_ARITY, refuse_shape_change, 0},
    {"System.ArraySegment`1", "get_Item", 2, segment_element, 0},
    {"System.ArraySegment`1", "set_Item", 3, segment_element, 0},
    {"System.ThrowHelper", "ThrowArraySegmentCtorValidationFailedExceptions", 3, reject_segment, 0},
    {"System.Array", "get_Length", 1, storage_length, 0},
    {"System.Array", "get_LongLength", 1, storage_length, 0},
    {"System.Array", "get_Rank", 1, measure_array, MEASURE_RANK},
    {"System.Array", "GetLength", 2, measure_array, MEASURE_EXTENT},
    {"System.Array", "GetLongLength", 2, measure_array, MEASURE_EXTENT},
    {"System.Array", "GetLowerBound", 2, measure_array, MEASURE_LOWER_BOUND},
    {"System.Array", "GetUpperBound", 2, measure_array, MEASURE_UPPER_BOUND},
    {"System.String", "get_Length", 1, storage_length, 0},
    {"System.String", "get_Chars", 2, string_character, 0},
    {"ParallelGpu.Intrinsics", "Element", 2, storage_element, 0},
    {"ParallelGpu.Intrinsics", "Elements", 1, storage_span, 0},
    {"ParallelGpu.Substitutes.Sorting", "SpanOf", 1, storage_span, 0},
    {"ParallelGpu.Intrinsics", "Length", 1, storage_length, 0},
    {0},
};
