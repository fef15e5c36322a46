#include "cil/import/operand.h"

#include "cil/import/import.h"
#include "cil/metadata/names.h"
#include "cil/resolve/pointers/native.h"

#include <string.h>

Operand cil_operand(IrRef value)
{
    return (Operand){.kind = OPERAND_VALUE, .value = value};
}

IrRef cil_int32(Compiler *compiler, int64_t value)
{
    return ir_constant(compiler->builder.function, IR_I32, value);
}

IrType cil_ir_type(const Compiler *compiler, IrRef value)
{
    return ir_type_of(compiler->builder.function, value);
}

static _Noreturn void refuse_mismatch(Compiler *compiler)
{
    cil_refuse(compiler, DIAG_INVALID_IL, "use a value as one of another type");
}

/* A record's Equals compares the types that two virtual calls of this give. */
static bool is_record_contract(Compiler *compiler, const Site *site)
{
    return site && !strcmp(cil_method(compiler, (CilMethodId)site->origin)->info.name,
                           "get_EqualityContract");
}

IrRef cil_value(Compiler *compiler, Operand operand)
{
    if (operand.kind == OPERAND_VALUE)
        return operand.value;
    if (operand.kind == OPERAND_STRUCT)
        refuse_mismatch(compiler);
    if (operand.kind == OPERAND_METHOD)
        return cil_function_pointer(compiler, operand);
    compiler->builder.site = operand.site;
    if (operand.kind == OPERAND_TYPE && is_record_contract(compiler, operand.site)) {
        Creation type = {CREATION_STRING, operand.type,
                         .literal = ARENA_NEW(&compiler->arena, Literal, 1)};
        return cil_create(compiler, type, 0, NULL);
    }
    if (operand.kind == OPERAND_BOXED)
        cil_refuse(compiler, DIAG_BOXING, "box %s: boxing needs the heap",
                   cil_type_name(compiler, operand.type));
    if (operand.kind == OPERAND_STEP)
        cil_refuse(compiler, DIAG_ALLOCATION, "use text or an exception other than to throw it");
    if (operand.kind == OPERAND_VIRTUAL_METHOD)
        cil_refuse(compiler, DIAG_INSTRUCTION, "use a pointer to a virtual method");
    cil_refuse(compiler, DIAG_RUNTIME_CALL, "use typeof or other reflection");
}

IrRef cil_integer(Compiler *compiler, Operand operand)
{
    IrRef value = cil_value(compiler, operand);
    if (cil_ir_type(compiler, value) == IR_POINTER)
        return cil_to_number(compiler, value);
    if (!ir_is_integer(cil_ir_type(compiler, value)))
        refuse_mismatch(compiler);
    return value;
}

IrRef cil_object(Compiler *compiler, Operand operand)
{
    IrRef value = cil_value(compiler, operand);
    if (cil_ir_type(compiler, value) != IR_OBJECT)
        refuse_mismatch(compiler);
    return value;
}

IrRef cil_pointer(Compiler *compiler, Operand operand)
{
    IrRef value = cil_value(compiler, operand);
    if (cil_ir_type(compiler, value) == IR_POINTER)
        return value;
    return cil_to_pointer(
        compiler, ir_resize(&compiler->builder, cil_integer(compiler, operand), IR_I64, true));
}

static IrRef narrow(Compiler *compiler, Operand operand, const Type *type)
{
    if (type->ir_type == IR_OBJECT)
        return cil_object(compiler, operand);
    if (type->ir_type == IR_POINTER)
        return cil_pointer(compiler, operand);
    if (ir_is_integer(type->ir_type))
        return ir_resize(&compiler->builder, cil_integer(compiler, operand), type->ir_type,
                         type->info.kind != CIL_NUINT);

    IrRef value = cil_value(compiler, operand);
    if (!ir_is_float(cil_ir_type(compiler, value)))
        refuse_mismatch(compiler);
    if (cil_ir_type(compiler, value) == type->ir_type)
        return value;
    return ir_unary(&compiler->builder, IR_FCONVERT, type->ir_type, value);
}

const IrRef *cil_flatten(Compiler *compiler, Operand operand, Type *type)
{
    if (type->ir_type != IR_VOID) {
        IrRef value = narrow(compiler, operand, type);
        return arena_copy(&compiler->arena, &value, sizeof value);
    }
    if (operand.kind == OPERAND_STRUCT && operand.type == type)
        return operand.leaves;
    cil_value(compiler, operand);
    refuse_mismatch(compiler);
}

Operand cil_assemble(Compiler *compiler, const IrRef *leaves, Type *type)
{
    if (type->ir_type == IR_VOID)
        return (Operand){.kind = OPERAND_STRUCT, .type = type, .leaves = leaves};
    IrRef value = leaves[0];
    if (type->ir_type == IR_I8 || type->ir_type == IR_I16)
        value = ir_resize(&compiler->builder, value, IR_I32, cil_is_signed(type->info.kind));
    return (Operand){.kind = OPERAND_VALUE, .value = value, .type = type};
}

Operand cil_coerce(Compiler *compiler, Operand operand, Type *type)
{
    Operand coerced = cil_assemble(compiler, cil_flatten(compiler, operand, type), type);
    bool knows_more = cil_is_reference(type) && (operand.type || cil_operand_literal(operand));
    operand.declared = type;
    return knows_more ? operand : coerced;
}

/* Accesses are built as if aligned; cil_finish_accesses finds out how aligned they are. */
Operand cil_load(Compiler *compiler, IrRef pointer, Type *type)
{
    IrBuilder *builder = &compiler->builder;
    const Layout *layout = cil_layout(compiler, type);
    IrRef *leaves = ARENA_NEW(&compiler->arena, IrRef, layout->leaves.count);
    for (uint32_t k = 0; k < layout->leaves.count; k++) {
        Leaf leaf = layout->leaves.items[k];
        leaves[k] =
            ir_load(builder, leaf.type->ir_type, ir_offset(builder, pointer, leaf.offset_bytes),
                    ir_type_info[leaf.type->ir_type].size_bytes);
    }
    return cil_assemble(compiler, leaves, type);
}

void cil_store(Compiler *compiler, IrRef pointer, Operand operand, Type *type)
{
    IrBuilder *builder = &compiler->builder;
    const Layout *layout = cil_layout(compiler, type);
    const IrRef *leaves = cil_flatten(compiler, operand, type);
    for (uint32_t k = 0; k < layout->leaves.count; k++) {
        Leaf leaf = layout->leaves.items[k];
        ir_store(builder, ir_offset(builder, pointer, leaf.offset_bytes), leaves[k],
                 ir_type_info[leaf.type->ir_type].size_bytes);
    }
}

Operand cil_default(Compiler *compiler, Type *type)
{
    const Layout *layout = cil_layout(compiler, type);
    IrRef *leaves = ARENA_NEW(&compiler->arena, IrRef, layout->leaves.count);
    for (uint32_t k = 0; k < layout->leaves.count; k++)
        leaves[k] =
            ir_constant(compiler->builder.function, layout->leaves.items[k].type->ir_type, 0);
    return cil_assemble(compiler, leaves, type);
}

IrRef cil_variable(Compiler *compiler, const Type *type)
{
    uint32_t size_bytes = cil_stride(type);
    return ir_slot(compiler->builder.function, size_bytes ? size_bytes : 1);
}

/* Recovers the element size from `pointer + index * size`, and with it the alignment. */
IrRef cil_move_pointer(Compiler *compiler, IrRef pointer, IrRef bytes, bool backwards)
{
    IrFunction *function = compiler->builder.function;
    IrOp op = ir_value(function, bytes)->op;
    int64_t stride = 1, factor = 0;
    if ((op == IR_MUL || op == IR_SHL) &&
        ir_is_constant(function, ir_operand(function, bytes, 1), &factor) && factor > 0 &&
        factor <= (op == IR_MUL ? INT32_MAX : 30)) {
        stride = op == IR_MUL ? factor : (int64_t)1 << factor;
        bytes = ir_operand(function, bytes, 0);
    }
    if (backwards)
        bytes = cil_negate(compiler, cil_operand(bytes));
    return ir_element(&compiler->builder, pointer, bytes, stride);
}

IrRef cil_spill(Compiler *compiler, Operand operand, Type *type)
{
    IrRef slot = cil_variable(compiler, type);
    cil_store(compiler, slot, operand, type);
    return slot;
}

void cil_clear(Compiler *compiler, IrRef slot)
{
    ir_emit(&compiler->builder, IR_CLEAR, IR_VOID, 0, 1, &slot);
}

Type *cil_declared_type(Operand operand)
{
    return operand.declared ? operand.declared : operand.type;
}

Type *cil_stack_type(Compiler *compiler, Operand operand)
{
    static const CilKind kinds[IR_TYPE_COUNT] = {
        [IR_I32] = CIL_I32, [IR_I64] = CIL_I64,         [IR_F32] = CIL_F32,
        [IR_F64] = CIL_F64, [IR_POINTER] = CIL_POINTER, [IR_OBJECT] = CIL_CLASS};
    if (operand.kind == OPERAND_STRUCT)
        return operand.type;
    return cil_type_of_kind(compiler, kinds[cil_ir_type(compiler, cil_value(compiler, operand))]);
}
