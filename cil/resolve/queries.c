#include "cil/compiler.h"

IrRef cil_member(Compiler *compiler, Member member, IrType type, IrRef object, IrRef index)
{
    uint64_t *number =
        CIL_INTERNED(compiler, INTERNED_MEMBER, member.kind, member.query,
                     ((uint64_t)member.offset_bytes << 32) | member.number, (uintptr_t)member.field,
                     (uintptr_t)member.type, (uintptr_t)member.name);
    if (!*number) {
        LIST_PUSH(&compiler->arena, compiler->members, member);
        *number = compiler->members.count;
    }
    return ir_emit(&compiler->builder, IR_MEMBER, type, (int64_t)*number - 1, index ? 2 : 1,
                   (IrRef[]){object, index});
}

IrRef cil_query(Compiler *compiler, IrRef object, CilQuery query, uint32_t dimension)
{
    return cil_member(compiler, (Member){.kind = MEMBER_QUERY, .query = query, .number = dimension},
                      query == CIL_QUERY_IDENTITY ? IR_I64 : IR_I32, object, IR_NONE);
}

IrRef cil_type_number(Compiler *compiler, const Type *type)
{
    uint64_t count = ++*CIL_INTERNED(compiler, INTERNED_TYPE_NUMBER, 0);
    uint64_t *number = CIL_INTERNED(compiler, INTERNED_TYPE_NUMBER, (uintptr_t)type);
    if (!*number)
        *number = count;
    return ir_constant(compiler->builder.function, IR_I32, (int64_t)*number);
}

static bool is_null_constant(const Compiler *compiler, IrRef object)
{
    return ir_value(compiler->builder.function, object)->op == IR_CONSTANT;
}

IrRef cil_is_null(Compiler *compiler, IrRef object)
{
    IrFunction *function = compiler->builder.function;
    if (is_null_constant(compiler, object) || cil_as_creation(compiler, object))
        return ir_constant(function, IR_BOOL, is_null_constant(compiler, object));
    IrRef flag = cil_query(compiler, object, CIL_QUERY_IS_NULL, 0);
    return ir_binary(&compiler->builder, IR_NE, flag, ir_constant(function, IR_I32, 0));
}

IrRef cil_same_object(Compiler *compiler, IrRef left, IrRef right)
{
    if (is_null_constant(compiler, right))
        return cil_is_null(compiler, left);
    if (is_null_constant(compiler, left))
        return cil_is_null(compiler, right);
    IrRef left_identity = cil_query(compiler, left, CIL_QUERY_IDENTITY, 0);
    IrRef right_identity = cil_query(compiler, right, CIL_QUERY_IDENTITY, 0);
    return ir_binary(&compiler->builder, IR_EQ, left_identity, right_identity);
}

IrRef cil_data(Compiler *compiler, IrRef storage, Type *element)
{
    Member data = {.kind = MEMBER_QUERY, .query = CIL_QUERY_DATA, .type = element};
    return cil_member(compiler, data, IR_POINTER, storage, IR_NONE);
}

IrRef cil_address(Compiler *compiler, IrRef object, uint32_t offset_bytes, Type *type,
                  const char *name)
{
    Member address = {
        .kind = MEMBER_ADDRESS, .offset_bytes = offset_bytes, .type = type, .name = name};
    return cil_member(compiler, address, IR_POINTER, object, IR_NONE);
}

IrRef cil_create(Compiler *compiler, Creation creation, uint32_t operand_count,
                 const IrRef *operands)
{
    LIST_PUSH(&compiler->arena, compiler->creations, creation);
    return ir_emit(&compiler->builder, IR_NEW, IR_OBJECT, compiler->creations.count - 1,
                   operand_count, operands);
}

const Member *cil_as_member(const Compiler *compiler, IrRef ref, MemberKind kind)
{
    const IrValue *value = ir_value(compiler->builder.function, ref);
    if (value->op != IR_MEMBER || compiler->members.items[value->immediate].kind != kind)
        return NULL;
    return &compiler->members.items[value->immediate];
}

const Creation *cil_as_creation(const Compiler *compiler, IrRef ref)
{
    const IrValue *value = ir_value(compiler->builder.function, ref);
    return value->op == IR_NEW ? &compiler->creations.items[value->immediate] : NULL;
}
