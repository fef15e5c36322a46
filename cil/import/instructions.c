/* Sends each instruction to its importer, and imports those that only move values. */
#include "cil/import/import.h"
#include "cil/import/loop.h"
#include "cil/import/throws/faults.h"
#include "cil/import/throws/strict.h"
#include "cil/resolve/volatile.h"

#include <math.h>

typedef void Importer(Compiler *compiler, const CilInstruction *instruction);

static const Variable *variable_of(Compiler *compiler, const CilInstruction *instruction)
{
    const Frame *frame = compiler->frame;
    bool is_local = instruction->action == CIL_DO_LOAD_LOCAL ||
                    instruction->action == CIL_DO_STORE_LOCAL ||
                    instruction->action == CIL_DO_LOCAL_ADDRESS;
    if (instruction->operand >=
        (is_local ? frame->body->info.local_count : frame->method->parameter_count))
        cil_refuse(compiler, DIAG_INVALID_IL, "use a variable that the method does not have");
    return &(is_local ? frame->locals : frame->arguments)[instruction->operand];
}

/* Without its layout, which may have too many leaves. */
static bool holds_only_numbers(Compiler *compiler, const Type *type)
{
    if (type->info.kind != CIL_STRUCT)
        return cil_is_primitive(type->info.kind);
    for (uint32_t k = 0; k < type->info.field_count; k++)
        if (!holds_only_numbers(compiler, cil_field(compiler, type->info.fields[k])->type))
            return false;
    return true;
}

/* A large fixed buffer has too many leaves to move one by one. It is cleared by a loop, and read or
 * copied from one variable to another by way of its address. */
static bool is_large(Compiler *compiler, const Type *type)
{
    return cil_stride(type) >= CIL_LEAF_LIMIT && holds_only_numbers(compiler, type);
}

static Type *unit_of(Compiler *compiler, const Type *large)
{
    return cil_type_of_kind(compiler, cil_stride(large) % sizeof(int32_t) ? CIL_U8 : CIL_I32);
}

static void load_variable(Compiler *compiler, const CilInstruction *instruction)
{
    const Variable *variable = variable_of(compiler, instruction);
    bool stays_in_place = variable->slot && is_large(compiler, variable->type);
    if (stays_in_place && instruction[1].action == CIL_DO_STORE_LOCAL)
        cil_push(compiler, (Operand){OPERAND_STRUCT, variable->slot, variable->type});
    else if (stays_in_place && instruction[1].action == CIL_DO_LOAD_FIELD)
        cil_push_value(compiler, variable->slot);
    else
        cil_push(compiler, variable->slot ? cil_load(compiler, variable->slot, variable->type)
                                          : variable->value);
}

static void store_variable(Compiler *compiler, const CilInstruction *instruction)
{
    const Variable *variable = variable_of(compiler, instruction);
    Operand operand = cil_pop(compiler);
    if (operand.type != variable->type || !is_large(compiler, variable->type) || !operand.value) {
        cil_store(compiler, variable->slot, operand, variable->type);
        return;
    }
    Type *unit = unit_of(compiler, variable->type);
    cil_copy(compiler, variable->slot, operand.value,
             cil_int32(compiler, cil_stride(variable->type) / cil_stride(unit)), unit,
             ir_constant(compiler->builder.function, IR_BOOL, false));
}

static void address_variable(Compiler *compiler, const CilInstruction *instruction)
{
    cil_push_value(compiler, variable_of(compiler, instruction)->slot);
}

static Type *type_of(Compiler *compiler, const CilInstruction *instruction)
{
    if (instruction->encoding == CIL_OPERAND_TOKEN)
        return cil_token_type(compiler, compiler->frame->method, instruction->operand);
    return cil_type_of_kind(compiler, instruction->detail);
}

bool cil_is_volatile(const CilInstruction *instruction)
{
    return instruction->offset && instruction[-1].action == CIL_DO_VOLATILE;
}

static void load_indirect(Compiler *compiler, const CilInstruction *instruction)
{
    Type *type = type_of(compiler, instruction);
    IrRef pointer = cil_pointer(compiler, cil_pop(compiler));
    cil_push(compiler, (cil_is_volatile(instruction) ? cil_load_volatile
                                                     : cil_load)(compiler, pointer, type));
}

static void store_indirect(Compiler *compiler, const CilInstruction *instruction)
{
    Type *type = type_of(compiler, instruction);
    if (instruction->action == CIL_DO_CLEAR_OBJECT && is_large(compiler, type)) {
        Type *unit = unit_of(compiler, type);
        cil_fill(compiler, cil_pointer(compiler, cil_pop(compiler)), cil_default(compiler, unit),
                 cil_int32(compiler, cil_stride(type) / cil_stride(unit)), unit);
        return;
    }
    Operand value = instruction->action == CIL_DO_CLEAR_OBJECT ? cil_default(compiler, type)
                                                               : cil_pop(compiler);
    if (instruction->action == CIL_DO_COPY_OBJECT)
        value = cil_load(compiler, cil_pointer(compiler, value), type);
    IrRef pointer = cil_pointer(compiler, cil_pop(compiler));
    (cil_is_volatile(instruction) ? cil_store_volatile : cil_store)(compiler, pointer, value, type);
}

static void store_block(Compiler *compiler, const CilInstruction *instruction)
{
    Type *byte = cil_type_of_kind(compiler, CIL_U8);
    IrRef count =
        ir_resize(&compiler->builder, cil_integer(compiler, cil_pop(compiler)), IR_I32, false);
    Operand source = cil_pop(compiler);
    IrRef destination = cil_pointer(compiler, cil_pop(compiler));
    if (instruction->action == CIL_DO_FILL_BLOCK)
        cil_fill(compiler, destination, source, count, byte);
    else
        cil_copy(compiler, destination, cil_pointer(compiler, source), count, byte,
                 ir_constant(compiler->builder.function, IR_BOOL, false));
}

static void push_constant(Compiler *compiler, const CilInstruction *instruction)
{
    IrType type = IR_I32;
    if (instruction->action == CIL_DO_NULL)
        type = IR_OBJECT;
    else if (instruction->encoding == CIL_OPERAND_I64)
        type = IR_I64;
    else if (instruction->encoding == CIL_OPERAND_F32)
        type = IR_F32;
    else if (instruction->encoding == CIL_OPERAND_F64)
        type = IR_F64;
    cil_push_value(compiler, ir_constant(compiler->builder.function, type, instruction->operand));
}

static void push_size(Compiler *compiler, const CilInstruction *instruction)
{
    const Type *type = type_of(compiler, instruction);
    cil_push_value(compiler, cil_int32(compiler, cil_stride(type)));
}

static void shuffle_stack(Compiler *compiler, const CilInstruction *instruction)
{
    Operand operand = cil_pop(compiler);
    for (int k = 0; k < instruction->pushes; k++)
        cil_push(compiler, operand);
}

static void binary(Compiler *compiler, const CilInstruction *instruction)
{
    Operand right = cil_pop(compiler);
    Operand left = cil_pop(compiler);
    if (instruction->action == CIL_DO_COMPARE)
        cil_push(compiler,
                 cil_boolean(compiler, cil_compare(compiler, instruction->detail, left, right)));
    else if (instruction->action == CIL_DO_SHIFT)
        cil_push_value(compiler, cil_shift(compiler, instruction->detail, left, right));
    else
        cil_push_value(compiler, cil_arithmetic(compiler, instruction->detail, left, right));
}

static void unary(Compiler *compiler, const CilInstruction *instruction)
{
    Operand operand = cil_pop(compiler);
    if (instruction->action == CIL_DO_NEGATE)
        cil_push_value(compiler, cil_negate(compiler, operand));
    else
        cil_push_value(compiler, cil_arithmetic(compiler, CIL_XOR, operand,
                                                cil_operand(cil_int32(compiler, -1))));
}

static void convert(Compiler *compiler, const CilInstruction *instruction)
{
    Operand operand = cil_pop(compiler);
    if (instruction->action == CIL_DO_CONVERT)
        operand = cil_convert(compiler, operand, instruction->detail);
    else
        operand = cil_convert_checked(compiler, operand, instruction->detail,
                                      instruction->action == CIL_DO_CONVERT_CHECKED_UNSIGNED);
    cil_push(compiler, operand);
}

static void convert_unsigned(Compiler *compiler, const CilInstruction *instruction)
{
    const CilInstruction *next = instruction + 1;
    bool to_single = next->action == CIL_DO_CONVERT && next->detail == CIL_F32;
    cil_push(compiler,
             cil_convert_unsigned(compiler, cil_pop(compiler), to_single ? IR_F32 : IR_F64));
}

static void check_finite(Compiler *compiler, const CilInstruction *instruction)
{
    (void)instruction;
    Operand operand = cil_pop(compiler);
    IrRef value = cil_convert(compiler, operand, CIL_F64).value;
    IrRef infinity = ir_float_constant(compiler->builder.function, IR_F64, INFINITY);
    cil_check(
        compiler,
        ir_binary(&compiler->builder, IR_FLT, cil_math(compiler, IR_MATH_FABS, &value), infinity),
        FAULT_NOT_FINITE);
    cil_push(compiler, operand);
}

static void constrain(Compiler *compiler, const CilInstruction *instruction)
{
    compiler->frame->constraint = type_of(compiler, instruction);
}

static void refuse_throw(Compiler *compiler, const CilInstruction *instruction)
{
    (void)instruction;
    cil_refuse(compiler, DIAG_INSTRUCTION, "throw an exception that it does not make there");
}

static void refuse_instruction(Compiler *compiler, const CilInstruction *instruction)
{
    cil_refuse(compiler, DIAG_INSTRUCTION, "use the instruction %s", instruction->text);
}

/* An instruction without an entry is skipped: a hint, or a prefix that the next one reads. */
static Importer *const importers[CIL_ACTION_COUNT] = {
    [CIL_DO_UNSUPPORTED] = refuse_instruction,
    [CIL_DO_THROW] = refuse_throw,
    [CIL_DO_CONSTRAIN] = constrain,
    [CIL_DO_DUPLICATE] = shuffle_stack,
    [CIL_DO_POP] = shuffle_stack,
    [CIL_DO_NULL] = push_constant,
    [CIL_DO_CONSTANT] = push_constant,
    [CIL_DO_SIZE_OF] = push_size,
    [CIL_DO_LOAD_ARGUMENT] = load_variable,
    [CIL_DO_LOAD_LOCAL] = load_variable,
    [CIL_DO_STORE_ARGUMENT] = store_variable,
    [CIL_DO_STORE_LOCAL] = store_variable,
    [CIL_DO_ARGUMENT_ADDRESS] = address_variable,
    [CIL_DO_LOCAL_ADDRESS] = address_variable,
    [CIL_DO_LOAD_INDIRECT] = load_indirect,
    [CIL_DO_STORE_INDIRECT] = store_indirect,
    [CIL_DO_COPY_OBJECT] = store_indirect,
    [CIL_DO_CLEAR_OBJECT] = store_indirect,
    [CIL_DO_COPY_BLOCK] = store_block,
    [CIL_DO_FILL_BLOCK] = store_block,
    [CIL_DO_ARITHMETIC] = binary,
    [CIL_DO_SHIFT] = binary,
    [CIL_DO_COMPARE] = binary,
    [CIL_DO_NEGATE] = unary,
    [CIL_DO_COMPLEMENT] = unary,
    [CIL_DO_CONVERT] = convert,
    [CIL_DO_CONVERT_CHECKED] = convert,
    [CIL_DO_CONVERT_CHECKED_UNSIGNED] = convert,
    [CIL_DO_CONVERT_UNSIGNED] = convert_unsigned,
    [CIL_DO_CHECK_FINITE] = check_finite,
    [CIL_DO_LOAD_FIELD] = cil_import_field,
    [CIL_DO_FIELD_ADDRESS] = cil_import_field,
    [CIL_DO_STORE_FIELD] = cil_import_field,
    [CIL_DO_LOAD_STATIC] = cil_import_field,
    [CIL_DO_STATIC_ADDRESS] = cil_import_field,
    [CIL_DO_STORE_STATIC] = cil_import_field,
    [CIL_DO_LOAD_ELEMENT] = cil_import_element,
    [CIL_DO_ELEMENT_ADDRESS] = cil_import_element,
    [CIL_DO_STORE_ELEMENT] = cil_import_element,
    [CIL_DO_LENGTH] = cil_import_element,
    [CIL_DO_STRING] = cil_import_object,
    [CIL_DO_TOKEN] = cil_import_object,
    [CIL_DO_NEW_ARRAY] = cil_import_object,
    [CIL_DO_STACK_ALLOCATE] = cil_import_object,
    [CIL_DO_METHOD_POINTER] = cil_import_object,
    [CIL_DO_VIRTUAL_POINTER] = cil_import_object,
    [CIL_DO_BOX] = cil_import_object,
    [CIL_DO_UNBOX] = cil_import_object,
    [CIL_DO_UNBOX_ANY] = cil_import_object,
    [CIL_DO_CAST] = cil_import_object,
    [CIL_DO_TEST_TYPE] = cil_import_object,
    [CIL_DO_CALL] = cil_import_call,
    [CIL_DO_CALL_VIRTUAL] = cil_import_call,
    [CIL_DO_NEW_OBJECT] = cil_import_call,
    [CIL_DO_CALL_POINTER] = cil_import_pointer_call,
    [CIL_DO_RETURN] = cil_import_control,
    [CIL_DO_JUMP] = cil_import_control,
    [CIL_DO_BRANCH_IF_TRUE] = cil_import_control,
    [CIL_DO_BRANCH_IF_FALSE] = cil_import_control,
    [CIL_DO_BRANCH_COMPARE] = cil_import_control,
    [CIL_DO_SWITCH] = cil_import_control,
    [CIL_DO_LEAVE] = cil_import_control,
    [CIL_DO_END_FINALLY] = cil_import_control,
};

void cil_import_instruction(Compiler *compiler, const CilInstruction *instruction)
{
    if (instruction->action == CIL_DO_VOLATILE)
        cil_refuse_signal(compiler);
    if (importers[instruction->action])
        importers[instruction->action](compiler, instruction);
}
