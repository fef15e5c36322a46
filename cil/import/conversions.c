/* Numeric conversions. Floats out of range saturate, as on .NET 9 and later. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/import/throws/strict.h"

#include <math.h>

static CilConversions host_conversions(const Compiler *compiler)
{
    const CilHost *host = compiler->host;
    return host->conversions ? host->conversions()
                             : (CilConversions){.rounds_twice = host->is_mono};
}

static Operand to_float(Compiler *compiler, Operand operand, Type *type)
{
    if (ir_is_float(cil_ir_type(compiler, cil_value(compiler, operand))))
        return cil_coerce(compiler, operand, type);
    return cil_operand(
        ir_unary(&compiler->builder, IR_SITOF, type->ir_type, cil_integer(compiler, operand)));
}

static IrRef float_fits(Compiler *compiler, IrRef value, int value_bits, bool to_signed)
{
    IrBuilder *builder = &compiler->builder;
    IrType type = cil_ir_type(compiler, value);
    double bound = ldexp(1, value_bits);
    IrRef whole = cil_math(compiler, IR_MATH_TRUNC, &value);
    IrRef above = ir_binary(
        builder, IR_FLE, ir_float_constant(builder->function, type, to_signed ? -bound : 0), whole);
    IrRef below =
        ir_binary(builder, IR_FLT, whole, ir_float_constant(builder->function, type, bound));
    return ir_binary(builder, IR_AND, above, below);
}

/* How `fixed` takes a string, unless it can call GetPinnableReference. */
static IrRef pin_string(Compiler *compiler, IrRef text)
{
    IrRef data = cil_data(compiler, text, cil_type_of_kind(compiler, CIL_CHAR));
    return ir_select(&compiler->builder, cil_is_null(compiler, text),
                     ir_constant(compiler->builder.function, IR_POINTER, 0), data);
}

static Operand to_integer(Compiler *compiler, Operand operand, Type *type, bool extends_sign)
{
    IrBuilder *builder = &compiler->builder;
    IrRef value = cil_value(compiler, operand);
    if (cil_ir_type(compiler, value) == IR_POINTER && type->ir_type == IR_I64)
        return operand;
    if (cil_ir_type(compiler, value) == IR_OBJECT && type->ir_type == IR_I64)
        return cil_operand(pin_string(compiler, value));
    if (ir_is_float(cil_ir_type(compiler, value))) {
        /* The narrow types are reached through int. */
        bool is_unsigned = type->ir_type >= IR_I32 && !cil_is_signed(type->info.kind);
        IrType whole = type->ir_type == IR_I64 ? IR_I64 : IR_I32;
        if (cil_mimics_mono(compiler) ||
            (compiler->request->is_strict && host_conversions(compiler).wraps))
            cil_check_as_on_host(
                compiler,
                float_fits(compiler, value, (int)ir_width(whole) - !is_unsigned, !is_unsigned),
                "converting a number that the integer type cannot hold");
        operand = cil_operand(ir_unary(builder, is_unsigned ? IR_FTOUI : IR_FTOSI, whole, value));
    }
    value = ir_resize(builder, cil_integer(compiler, operand), type->ir_type, extends_sign);
    return cil_assemble(compiler, &value, type);
}

Operand cil_convert(Compiler *compiler, Operand operand, CilKind kind)
{
    Type *type = cil_type_of_kind(compiler, kind);
    if (ir_is_float(type->ir_type))
        return to_float(compiler, operand, type);
    return to_integer(compiler, operand, type, cil_is_signed(kind));
}

Operand cil_convert_unsigned(Compiler *compiler, Operand operand, IrType type)
{
    if (ir_is_float(cil_ir_type(compiler, cil_value(compiler, operand))))
        return operand;
    IrBuilder *builder = &compiler->builder;
    IrRef value = cil_integer(compiler, operand);
    CilConversions host = host_conversions(compiler);
    if (!host.converts_signed || cil_ir_type(compiler, value) != IR_I64)
        return cil_operand(ir_unary(builder, IR_UITOF, host.rounds_twice ? IR_F64 : type, value));
    IrRef real = ir_unary(builder, IR_SITOF, IR_F64, value);
    IrRef is_high = ir_binary(builder, IR_SLT, value, ir_constant(builder->function, IR_I64, 0));
    IrRef raised =
        ir_binary(builder, IR_FADD, real, ir_float_constant(builder->function, IR_F64, 0x1p64));
    return cil_operand(ir_select(builder, is_high, raised, real));
}

static IrRef integer_fits(Compiler *compiler, IrRef value, bool from_signed, int value_bits,
                          bool to_signed)
{
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrType type = cil_ir_type(compiler, value);
    int source_bits = ((int)ir_type_info[type].size_bytes * 8) - from_signed;
    if (value_bits >= source_bits)
        return from_signed && !to_signed
                   ? ir_binary(builder, IR_SLE, ir_constant(function, type, 0), value)
                   : ir_constant(function, IR_BOOL, true);

    uint64_t greatest = ((uint64_t)1 << value_bits) - 1;
    if (from_signed && to_signed) {
        value =
            ir_binary(builder, IR_ADD, value, ir_constant(function, type, (int64_t)greatest + 1));
        greatest = (greatest * 2) + 1;
    }
    return ir_binary(builder, IR_ULE, value, ir_constant(function, type, (int64_t)greatest));
}

Operand cil_convert_checked(Compiler *compiler, Operand operand, CilKind kind, bool from_unsigned)
{
    Type *type = cil_type_of_kind(compiler, kind);
    bool to_signed = cil_is_signed(kind);
    int value_bits = ((int)cil_stride(type) * 8) - to_signed;
    IrRef value = cil_value(compiler, operand);
    if (cil_ir_type(compiler, value) == IR_POINTER && type->ir_type == IR_I64)
        return operand;
    IrRef fits = ir_is_float(cil_ir_type(compiler, value))
                     ? float_fits(compiler, value, value_bits, to_signed)
                     : integer_fits(compiler, cil_integer(compiler, operand), !from_unsigned,
                                    value_bits, to_signed);
    cil_check(compiler, fits, FAULT_OVERFLOW);
    return to_integer(compiler, operand, type, !from_unsigned);
}
