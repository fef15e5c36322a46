/* Values on the evaluation stack (ECMA-335 III.1.1), and how they are loaded and stored. */
#ifndef CILGPU_CIL_IMPORT_OPERAND_H
#define CILGPU_CIL_IMPORT_OPERAND_H

#include "cil/compiler.h"

/* The kinds after STRUCT never reach a device: they serve only the instructions that fold them. */
typedef enum OperandKind {
    OPERAND_VALUE,  /* i32, i64, f32, f64, a pointer or an object */
    OPERAND_STRUCT, /* void too */
    OPERAND_BOXED,
    OPERAND_TYPE,
    OPERAND_METHOD,
    OPERAND_VIRTUAL_METHOD,
    OPERAND_FIELD,
    OPERAND_STEP /* `value` is its position in the recipe for an exception */
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    IrRef value;
    Type *type;     /* the static type where it is known; of a box, what it holds */
    Type *declared; /* of a reference, where its variable's type says less than `type`; or NULL */
    union {
        const IrRef *leaves;    /* of a struct or a box */
        const Literal *literal; /* of a string, or NULL */
        Method *method;
        Field *field;
    };
    Site *site; /* where a kind that cannot reach a device was made */
} Operand;

Operand cil_operand(IrRef value);

/* NULL unless the operand is a literal string. */
static inline const Literal *cil_operand_literal(Operand operand)
{
    return operand.kind == OPERAND_VALUE ? operand.literal : NULL;
}

/* Each refuses an operand of another kind, blaming the instruction that made it. */
IrRef cil_value(Compiler *compiler, Operand operand);
IrRef cil_integer(Compiler *compiler, Operand operand);
IrRef cil_object(Compiler *compiler, Operand operand);
IrRef cil_pointer(Compiler *compiler, Operand operand);

/* `bytes` is an i32 or an i64. */
IrRef cil_move_pointer(Compiler *compiler, IrRef pointer, IrRef bytes, bool backwards);

IrRef cil_int32(Compiler *compiler, int64_t value);
IrType cil_ir_type(const Compiler *compiler, IrRef value);

/* Between an operand and the leaves of `type`, narrowing and widening as stores and loads do. */
const IrRef *cil_flatten(Compiler *compiler, Operand operand, Type *type);
Operand cil_assemble(Compiler *compiler, const IrRef *leaves, Type *type);

/* As if stored to a variable of `type` and loaded again. */
Operand cil_coerce(Compiler *compiler, Operand operand, Type *type);

Operand cil_load(Compiler *compiler, IrRef pointer, Type *type);
void cil_store(Compiler *compiler, IrRef pointer, Operand operand, Type *type);
Operand cil_default(Compiler *compiler, Type *type);

/* A slot for one `type`; the second form also fills it. */
IrRef cil_variable(Compiler *compiler, const Type *type);
IrRef cil_spill(Compiler *compiler, Operand operand, Type *type);
void cil_clear(Compiler *compiler, IrRef slot);

/* The type that the code at hand knows a reference by, or NULL. Inlining does not refine it. */
Type *cil_declared_type(Operand operand);

/* A type that can hold the operand. */
Type *cil_stack_type(Compiler *compiler, Operand operand);

#endif
