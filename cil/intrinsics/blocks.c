/* Copying and clearing ranges of arrays, as elements (Array) and as bytes (Buffer). Where
 * several arguments are bad, Mono reports a negative one first, and .NET goes by their order. */
#include "cil/import/import.h"
#include "cil/import/loop.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"

/* An array as far as the importer can see. */
typedef struct Block {
    IrRef array;
    Type *element; /* NULL unless it is known */
    uint32_t rank;
    IrRef start; /* i32: of the range */
} Block;

static Block block_argument(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    const Type *type = call->arguments[position].type;
    Block block = {cil_argument(compiler, call, position), NULL, 1, cil_int32(compiler, 0)};
    const Creation *creation = cil_as_creation(compiler, block.array);
    if (type && type->info.kind == CIL_ARRAY) {
        block.element = cil_type(compiler, type->info.element);
        block.rank = type->info.rank;
    } else if (!type && creation && creation->kind == CREATION_UNSIZED) {
        block.element = creation->type;
        block.rank = creation->rank;
    }
    return block;
}

static IrRef length_of(Compiler *compiler, Block block)
{
    return cil_query(compiler, block.array, CIL_QUERY_LENGTH, 0);
}

static void check_exists(Compiler *compiler, Block block, const char *parameter)
{
    cil_check_argument(compiler, ir_not(&compiler->builder, cil_is_null(compiler, block.array)),
                       FAULT_NULL_ARGUMENT, parameter);
}

static void check_sign(Compiler *compiler, IrRef number, FaultKind kind, const char *parameter)
{
    cil_check_argument(compiler,
                       ir_binary(&compiler->builder, IR_SLE, cil_int32(compiler, 0), number), kind,
                       parameter);
}

/* Mono and .NET disagree on what an index means in an array whose lower bound is not zero. */
static void check_starts_at_zero(Compiler *compiler, Block block)
{
    if (block.rank == 1)
        return;
    IrRef lower_bound = cil_query(compiler, block.array, CIL_QUERY_LOWER_BOUND, 0);
    cil_check(compiler, ir_binary(&compiler->builder, IR_EQ, lower_bound, cil_int32(compiler, 0)),
              FAULT_LOWER_BOUND);
}

/* Checks the range's end and gives its address. The caller has ruled out negative arguments. */
static IrRef checked_range(Compiler *compiler, Block block, IrRef count, FaultKind kind)
{
    IrBuilder *builder = &compiler->builder;
    IrRef end = ir_binary(builder, IR_ADD, block.start, count);
    cil_check(compiler, ir_binary(builder, IR_ULE, end, length_of(compiler, block)), kind);
    return ir_element(builder, cil_data(compiler, block.array, block.element), block.start,
                      cil_stride(block.element));
}

/* The direction for an overlapping copy within one array. Between two arrays either will do. */
static IrRef goes_backwards(Compiler *compiler, Block from, Block to)
{
    IrBuilder *builder = &compiler->builder;
    return ir_binary(builder, IR_SLT, from.start, to.start);
}

static bool clear_array(Compiler *compiler, IntrinsicCall *call)
{
    Block block = block_argument(compiler, call, 0);
    if (!block.element || !call->method->info.is_static)
        return false;
    check_exists(compiler, block, "array");
    IrRef count = length_of(compiler, block);
    if (call->method->parameter_count > 1) {
        check_starts_at_zero(compiler, block);
        block.start = cil_argument(compiler, call, 1);
        count = cil_argument(compiler, call, 2);
        check_sign(compiler, ir_binary(&compiler->builder, IR_SMIN, block.start, count),
                   FAULT_CLEARED_RANGE, NULL);
    }
    cil_fill(compiler, checked_range(compiler, block, count, FAULT_CLEARED_RANGE),
             cil_default(compiler, block.element), count, block.element);
    return true;
}

/* A captured array of references has no memory on a device, but each element can be asked for. */
static void copy_elements(Compiler *compiler, Block from, Block to, IrRef count, IrRef backwards)
{
    IrBuilder *builder = &compiler->builder;
    cil_layout(compiler, to.element); /* it may be refused, which a loop must not be */
    IrRef last = ir_with_constant(builder, IR_ADD, count, -1);
    IrCountedLoop loop = cil_begin_loop(compiler, count);
    IrRef step =
        ir_select(builder, backwards, ir_binary(builder, IR_SUB, last, loop.index), loop.index);
    IrRef source = cil_element_address(compiler, from.array,
                                       ir_binary(builder, IR_ADD, from.start, step), to.element);
    IrRef destination = cil_element_address(compiler, to.array,
                                            ir_binary(builder, IR_ADD, to.start, step), to.element);
    cil_store(compiler, destination, cil_load(compiler, source, to.element), to.element);
    cil_end_loop(compiler, loop);
}

/* The detail is the position of the destination; an index follows each array unless it is 1. */
static bool copy_array(Compiler *compiler, IntrinsicCall *call)
{
    uint32_t last = call->method->parameter_count - 1;
    Block from = block_argument(compiler, call, 0);
    Block to = block_argument(compiler, call, call->detail);
    if (!from.element || from.element != to.element || from.rank != to.rank ||
        call->method->parameters[last]->ir_type != IR_I32)
        return false;
    if (call->detail != 1) {
        from.start = cil_argument(compiler, call, 1);
        to.start = cil_argument(compiler, call, 3);
    }
    IrRef count = cil_argument(compiler, call, last);
    check_exists(compiler, from, "sourceArray");
    check_exists(compiler, to, "destinationArray");
    check_starts_at_zero(compiler, from);
    check_starts_at_zero(compiler, to);
    check_sign(compiler, count, FAULT_NEGATIVE_ARGUMENT, "length");
    check_sign(compiler, from.start, FAULT_NEGATIVE_ARGUMENT, "sourceIndex");
    if (compiler->host->is_mono)
        check_sign(compiler, to.start, FAULT_NEGATIVE_ARGUMENT, "destinationIndex");
    IrRef source = checked_range(compiler, from, count, FAULT_SHORT_ARRAY);
    if (!compiler->host->is_mono)
        check_sign(compiler, to.start, FAULT_NEGATIVE_ARGUMENT, "destinationIndex");
    IrRef destination = checked_range(compiler, to, count, FAULT_SHORT_ARRAY);
    IrRef backwards = goes_backwards(compiler, from, to);
    if (cil_layout(compiler, to.element)->has_objects)
        copy_elements(compiler, from, to, count, backwards);
    else
        cil_copy(compiler, destination, source, count, from.element, backwards);
    return true;
}

void cil_copy_array_to(Compiler *compiler, const Operand *arguments, Type *element)
{
    IrBuilder *builder = &compiler->builder;
    IrRef from = cil_object(compiler, arguments[0]);
    Block to = {cil_object(compiler, arguments[1]), element, 1,
                cil_integer(compiler, arguments[2])};
    IrRef count = cil_query(compiler, from, CIL_QUERY_LENGTH, 0);
    check_exists(compiler, to, "destinationArray");
    check_sign(compiler, to.start, FAULT_NEGATIVE_ARGUMENT, "destinationIndex");
    checked_range(compiler, to, count, FAULT_SHORT_ARRAY);

    /* An array fits in itself only at its start, so the direction does not matter. */
    copy_elements(compiler, (Block){from, element, 1, cil_int32(compiler, 0)}, to, count,
                  ir_constant(builder->function, IR_BOOL, false));
}

static bool copy_all(Compiler *compiler, IntrinsicCall *call)
{
    Block from = block_argument(compiler, call, 0);
    Block to = block_argument(compiler, call, 1);
    if (!from.element || from.element != to.element || from.rank != 1 || to.rank != 1 ||
        call->method->parameters[2]->ir_type != IR_I32)
        return false;
    cil_copy_array_to(compiler, call->arguments, from.element);
    return true;
}

/* An i64, since an array may have more bytes than an int can count. */
static IrRef checked_byte_length(Compiler *compiler, Block block, const char *parameter)
{
    IrBuilder *builder = &compiler->builder;
    IrRef stride =
        cil_member(compiler, (Member){.kind = MEMBER_PRIMITIVE}, IR_I32, block.array, IR_NONE);
    cil_check_argument(compiler, ir_binary(builder, IR_NE, stride, cil_int32(compiler, 0)),
                       FAULT_NOT_PRIMITIVE, parameter);
    return ir_binary(builder, IR_MUL, ir_resize(builder, length_of(compiler, block), IR_I64, true),
                     ir_resize(builder, stride, IR_I64, true));
}

static IrRef short_byte_length(Compiler *compiler, Block block)
{
    check_exists(compiler, block, "array");
    IrRef length = checked_byte_length(compiler, block, "array");
    return cil_convert_checked(compiler, cil_operand(length), CIL_I32, false).value;
}

static bool byte_length(Compiler *compiler, IntrinsicCall *call)
{
    return cil_return(compiler, call,
                      short_byte_length(compiler, block_argument(compiler, call, 0)));
}

/* The array's data in `unit`s, whatever its own elements are. */
static IrRef unit_address(Compiler *compiler, Block block, IrRef index, const Type *unit)
{
    IrRef data = cil_data(compiler, block.array, cil_type_of_kind(compiler, CIL_U8));
    return ir_element(&compiler->builder, data, index, cil_stride(unit));
}

static bool access_byte(Compiler *compiler, IntrinsicCall *call)
{
    Type *byte = cil_type_of_kind(compiler, CIL_U8);
    Block block = block_argument(compiler, call, 0);
    IrRef index = cil_argument(compiler, call, 1);
    if (compiler->host->is_mono)
        check_sign(compiler, index, FAULT_BYTE_INDEX, "index");
    IrRef length = short_byte_length(compiler, block);
    cil_check_argument(compiler, ir_binary(&compiler->builder, IR_ULT, index, length),
                       FAULT_BYTE_INDEX, "index");
    IrRef address = unit_address(compiler, block, index, byte);
    if (call->method->parameter_count == 3)
        cil_store(compiler, address, call->arguments[2], byte);
    else
        call->result = cil_load(compiler, address, byte);
    return true;
}

/* The widest integer to which the elements of both are known to be aligned. */
static Type *common_unit(Compiler *compiler, Block from, Block to)
{
    uint32_t strides =
        (from.element ? cil_stride(from.element) : 1) | (to.element ? cil_stride(to.element) : 1);
    static const CilKind kinds[] = {CIL_U8, CIL_U16, CIL_U32, CIL_U64};
    return cil_type_of_kind(compiler, kinds[__builtin_ctz(strides | sizeof(uint64_t))]);
}

/* Copies nothing unless `is_chosen` holds. The starts and the count are in bytes. */
static void copy_units(Compiler *compiler, Block from, Block to, IrRef count, Type *unit,
                       IrRef is_chosen)
{
    IrBuilder *builder = &compiler->builder;
    IrRef shift = cil_int32(compiler, __builtin_ctz(cil_stride(unit)));
    IrRef source =
        unit_address(compiler, from, ir_binary(builder, IR_LSHR, from.start, shift), unit);
    IrRef destination =
        unit_address(compiler, to, ir_binary(builder, IR_LSHR, to.start, shift), unit);
    count = ir_select(builder, is_chosen, ir_binary(builder, IR_LSHR, count, shift),
                      cil_int32(compiler, 0));
    cil_copy(compiler, destination, source, count, unit, goes_backwards(compiler, from, to));
}

static void check_bytes_fit(Compiler *compiler, Block block, IrRef count, IrRef length)
{
    IrBuilder *builder = &compiler->builder;
    IrRef end = ir_binary(builder, IR_ADD, ir_resize(builder, block.start, IR_I64, true),
                          ir_resize(builder, count, IR_I64, true));
    cil_check(compiler, ir_binary(builder, IR_SLE, end, length), FAULT_SHORT_ARRAY);
}

static void check_signs(Compiler *compiler, Block from, Block to, IrRef count)
{
    check_sign(compiler, from.start, FAULT_NEGATIVE_ARGUMENT, "srcOffset");
    check_sign(compiler, to.start, FAULT_NEGATIVE_ARGUMENT, "dstOffset");
    check_sign(compiler, count, FAULT_NEGATIVE_ARGUMENT, "count");
}

static bool copy_bytes(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    Block from = block_argument(compiler, call, 0);
    Block to = block_argument(compiler, call, 2);
    from.start = cil_argument(compiler, call, 1);
    to.start = cil_argument(compiler, call, 3);
    IrRef count = cil_argument(compiler, call, 4);
    check_exists(compiler, from, "src");
    check_exists(compiler, to, "dst");
    if (compiler->host->is_mono)
        check_signs(compiler, from, to, count);
    IrRef source_length = checked_byte_length(compiler, from, "src");
    IrRef destination_length = checked_byte_length(compiler, to, "dst");
    if (!compiler->host->is_mono)
        check_signs(compiler, from, to, count);
    check_bytes_fit(compiler, from, count, source_length);
    check_bytes_fit(compiler, to, count, destination_length);

    Type *unit = common_unit(compiler, from, to);
    IrRef numbers =
        ir_binary(builder, IR_OR, ir_binary(builder, IR_OR, from.start, to.start), count);
    IrRef remainder =
        ir_binary(builder, IR_AND, numbers, cil_int32(compiler, cil_stride(unit) - 1));
    IrRef is_whole = ir_binary(builder, IR_EQ, remainder, cil_int32(compiler, 0));
    copy_units(compiler, from, to, count, unit, is_whole);
    if (cil_stride(unit) > 1)
        copy_units(compiler, from, to, count, cil_type_of_kind(compiler, CIL_U8),
                   ir_not(builder, is_whole));
    return true;
}

const Intrinsic cil_block_intrinsics[] = {
    {"System.Array", "Clear", ANY_ARITY, clear_array, 0},
    {"System.Array", "Copy", 3, copy_array, 1},
    {"System.Array", "Copy", 5, copy_array, 2},
    {"System.Array", "ConstrainedCopy", 5, copy_array, 2},
    {"System.Array", "CopyTo", 3, copy_all, 0},
    {"System.Buffer", "BlockCopy", 5, copy_bytes, 0},
    {"System.Buffer", "ByteLength", 1, byte_length, 0},
    {"System.Buffer", "GetByte", 2, access_byte, 0},
    {"System.Buffer", "SetByte", 3, access_byte, 0},
    {0},
};
