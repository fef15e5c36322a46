/* The members that enums inherit, and their default comparers, without the boxes of their IL. */
#include "cil/import/import.h"
#include "cil/intrinsics/intrinsics.h"

/* An enum on the stack, whether it has been boxed or not; its type is NULL for anything else. */
static Operand enum_argument(Compiler *compiler, const IntrinsicCall *call, uint32_t position)
{
    Operand operand = call->arguments[position];
    bool is_boxed = operand.kind == OPERAND_BOXED;
    Type *type = is_boxed ? operand.type : call->method->parameters[position];
    if (!type->info.is_enum)
        return (Operand){0};
    return is_boxed ? cil_assemble(compiler, operand.leaves, type)
                    : cil_coerce(compiler, operand, type);
}

static bool last_two(Compiler *compiler, const IntrinsicCall *call, Operand pair[2])
{
    for (uint32_t k = 0; k < 2; k++)
        pair[k] = enum_argument(compiler, call, call->method->parameter_count - 2 + k);
    return pair[0].type && pair[0].type == pair[1].type;
}

static bool number_of(Compiler *compiler, IntrinsicCall *call)
{
    Operand number = enum_argument(compiler, call, 0);
    if (number.type)
        call->result = cil_coerce(compiler, number, call->method->result);
    return number.type != NULL;
}

static bool equals(Compiler *compiler, IntrinsicCall *call)
{
    Operand pair[2];
    if (!last_two(compiler, call, pair))
        return false;
    call->result = cil_boolean(compiler, cil_compare(compiler, CIL_EQ, pair[0], pair[1]));
    return true;
}

/* .NET gives the difference of two small integers, as their own CompareTo does. */
static bool compare(Compiler *compiler, IntrinsicCall *call)
{
    Operand pair[2];
    if (!last_two(compiler, call, pair))
        return false;
    if (cil_stride(pair[0].type) >= sizeof(int32_t) || compiler->host->is_mono) {
        CilComparison less = cil_is_signed(pair[0].type->info.kind) ? CIL_LT : CIL_LT_UN;
        Operand is_above = cil_boolean(compiler, cil_compare(compiler, less, pair[1], pair[0]));
        pair[1] = cil_boolean(compiler, cil_compare(compiler, less, pair[0], pair[1]));
        pair[0] = is_above;
    }
    return cil_return(compiler, call, cil_arithmetic(compiler, CIL_SUB, pair[0], pair[1]));
}

/* An enum hashes as its underlying integer does. Mono spreads the bits of an sbyte or a short. */
static bool hash(Compiler *compiler, IntrinsicCall *call)
{
    Operand number = enum_argument(compiler, call, 0);
    if (!number.type)
        return false;
    IrBuilder *builder = &compiler->builder;
    CilKind kind = number.type->info.kind;
    IrRef bits = number.value;
    if (cil_stride(number.type) == sizeof(int64_t)) {
        bits = ir_binary(builder, IR_XOR, bits, ir_with_constant(builder, IR_LSHR, bits, 32));
    } else if (compiler->host->is_mono && kind == CIL_I8) {
        bits = ir_binary(builder, IR_XOR, bits, ir_with_constant(builder, IR_SHL, bits, 8));
    } else if (compiler->host->is_mono && kind == CIL_I16) {
        bits = ir_binary(builder, IR_OR, ir_with_constant(builder, IR_AND, bits, UINT16_MAX),
                         ir_with_constant(builder, IR_SHL, bits, 16));
    }
    return cil_return(compiler, call, ir_resize(builder, bits, IR_I32, false));
}

const Intrinsic cil_enum_intrinsics[] = {
    {"System.Enum", "Equals", 2, equals, 0},
    {"System.Enum", "GetHashCode", 1, hash, 0},
    {"System.Runtime.CompilerServices.JitHelpers", "UnsafeEnumCast*", 1, number_of, 0},
    {"System.Enum", "CompareTo", 2, compare, 0},
    {"System.Collections.Generic.EnumEqualityComparer`1", "Equals", 3, equals, 0},
    {"System.Collections.Generic.LongEnumEqualityComparer`1", "Equals", 3, equals, 0},
    {"System.Collections.Generic.EnumComparer`1", "Compare", 3, compare, 0},
    {"System.Collections.Generic.ObjectComparer`1", "Compare", 3, compare, 0},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "EnumEquals", 2, equals, 0},
    {"ParallelGpu.Substitutes.KnownColorTableMethods", "NumberOf", 1, number_of, 0},
    {0},
};
