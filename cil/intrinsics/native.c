/* The framework's ways to read, write, copy and fill memory through an unmanaged pointer. */
#include "cil/import/import.h"
#include "cil/import/loop.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"

static Type *byte_type(Compiler *compiler)
{
    return cil_type_of_kind(compiler, CIL_U8);
}

static IrRef pointer_argument(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    return cil_pointer(compiler, call->arguments[position]);
}

static IrRef is_not_null(Compiler *compiler, IrRef pointer)
{
    return cil_is_true(compiler, cil_operand(pointer));
}

/* The detail is the number of arguments after the pointer and any offset. */
static bool access_marshalled(Compiler *compiler, IntrinsicCall *call)
{
    const Method *method = call->method;
    if (!method->parameter_count || method->parameters[0]->info.kind != CIL_NINT)
        return false;
    IrRef pointer = pointer_argument(compiler, call, 0);
    cil_check(compiler, is_not_null(compiler, pointer),
              compiler->host->is_mono ? FAULT_NULL : FAULT_ACCESS_VIOLATION);
    if (method->parameter_count - call->detail > 1)
        pointer = cil_move_pointer(compiler, pointer, cil_argument(compiler, call, 1), false);
    uint32_t last = method->parameter_count - 1;
    if (call->detail)
        cil_store(compiler, pointer, call->arguments[last], method->parameters[last]);
    else
        call->result = cil_load(compiler, pointer, method->result);
    return true;
}

static IrRef is_natural(Compiler *compiler, IrRef number)
{
    return ir_binary(&compiler->builder, IR_SLE, ir_constant_like(&compiler->builder, number, 0),
                     number);
}

/* Either (pointer, array, start, length) or (array, start, pointer, length). */
static bool copy_marshalled(Compiler *compiler, IntrinsicCall *call)
{
    IrBuilder *builder = &compiler->builder;
    uint32_t reads = call->method->parameters[0]->info.kind == CIL_NINT;
    Type *element = cil_type(compiler, call->method->parameters[reads]->info.element);
    IrRef pointer = pointer_argument(compiler, call, reads ? 0 : 2);
    IrRef array = cil_argument(compiler, call, reads);
    IrRef start = cil_argument(compiler, call, reads + 1), count = cil_argument(compiler, call, 3);
    cil_check_argument(compiler, ir_not(builder, cil_is_null(compiler, array)), FAULT_NULL_ARGUMENT,
                       reads ? "destination" : "source");
    cil_check_argument(compiler, is_not_null(compiler, pointer), FAULT_NULL_POINTER,
                       reads ? "source" : "destination");
    cil_check(compiler, is_natural(compiler, ir_binary(builder, IR_SMIN, start, count)),
              compiler->host->is_mono ? FAULT_SHORT_ARRAY : FAULT_NEGATIVE_ARGUMENT);
    IrRef end = ir_binary(builder, IR_ADD, start, count);
    cil_check(compiler,
              ir_binary(builder, IR_ULE, end, cil_query(compiler, array, CIL_QUERY_LENGTH, 0)),
              compiler->host->is_mono ? FAULT_SHORT_ARRAY : FAULT_SHORT_BLOCK);
    IrRef data = cil_element_address(compiler, array, start, element);
    cil_move(compiler, reads ? data : pointer, reads ? pointer : data, count, element);
    return true;
}

static IrRef byte_count(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    IrBuilder *builder = &compiler->builder;
    IrRef count = cil_argument(compiler, call, position);
    cil_check(compiler, ir_with_constant(builder, IR_ULE, count, INT32_MAX), FAULT_LONG_BLOCK);
    return ir_resize(builder, count, IR_I32, false);
}

/* The detail is the position of the destination. Of four arguments, the third is its size. */
static bool copy_block(Compiler *compiler, IntrinsicCall *call)
{
    uint32_t last = call->method->parameter_count - 1;
    if (last == 3) {
        bool is_signed = cil_is_signed(call->method->parameters[last]->info.kind);
        IrRef count = cil_argument(compiler, call, last);
        cil_check_argument(compiler,
                           ir_binary(&compiler->builder, is_signed ? IR_SLE : IR_ULE, count,
                                     cil_argument(compiler, call, 2)),
                           FAULT_SHORT_BLOCK, "sourceBytesToCopy");
        if (is_signed)
            cil_check(compiler, is_natural(compiler, count), FAULT_OVERFLOW);
    }
    IrRef count = byte_count(compiler, call, last);
    IrRef destination = pointer_argument(compiler, call, call->detail);
    cil_move(compiler, destination, pointer_argument(compiler, call, !call->detail), count,
             byte_type(compiler));
    return true;
}

/* The detail is the position of the count. The other argument, if there is one, is the value. */
static bool fill_block(Compiler *compiler, IntrinsicCall *call)
{
    IrRef count = byte_count(compiler, call, call->detail);
    Operand value = call->method->parameter_count == 3 ? call->arguments[3 - call->detail]
                                                       : cil_default(compiler, byte_type(compiler));
    cil_fill(compiler, pointer_argument(compiler, call, 0), value, count, byte_type(compiler));
    return true;
}

/* A pinned string converts to the address of its first character at once. */
static bool no_offset(Compiler *compiler, IntrinsicCall *call)
{
    return cil_return(compiler, call, cil_int32(compiler, 0));
}

#define MARSHAL "System.Runtime.InteropServices.Marshal"
#define NATIVE_MEMORY "System.Runtime.InteropServices.NativeMemory"
#define UNSAFE "System.Runtime.CompilerServices.Unsafe"

const Intrinsic cil_native_intrinsics[] = {
    {MARSHAL, "Read*", ANY_ARITY, access_marshalled, 0},
    {MARSHAL, "Write*", ANY_ARITY, access_marshalled, 1},
    {MARSHAL, "Copy", 4, copy_marshalled, 0},
    {"System.Buffer", "MemoryCopy", 4, copy_block, 1},
    {NATIVE_MEMORY, "Copy", 3, copy_block, 1},
    {UNSAFE, "CopyBlock*", 3, copy_block, 0},
    {NATIVE_MEMORY, "Clear", 2, fill_block, 1},
    {NATIVE_MEMORY, "Fill", 3, fill_block, 1},
    {UNSAFE, "InitBlock*", 3, fill_block, 2},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "get_OffsetToStringData", 0, no_offset, 0},
    {0},
};
