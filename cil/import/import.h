/* IL to IR, by abstract interpretation of the stack, inlining calls as they are met. Locals, and
 * the stack where paths join, live in slots, which ir_sroa then turns into SSA values. Only blocks
 * that a path reaches are imported, so a branch on a constant costs nothing. */
#ifndef CILGPU_CIL_IMPORT_IMPORT_H
#define CILGPU_CIL_IMPORT_IMPORT_H

#include "cil/import/body.h"
#include "cil/import/operand.h"

typedef LIST(Operand) OperandList;

typedef struct Variable {
    Type *type;
    IrRef slot;    /* none for an argument that never varies */
    Operand value; /* that argument */
} Variable;

/* One inlined call. */
typedef struct Frame {
    Method *method;
    const Body *body;
    Variable *arguments, *locals;
    Site *called_at;
    struct Frame *caller;
    uint32_t depth;
    OperandList stack;
    const CilInstruction *instruction;
    Type *constraint; /* from the prefix of the next call */
    struct Flow *flow;
    IrBlockRef restart; /* where a tail call of the method itself jumps, or none */
} Frame;

Operand cil_pop(Compiler *compiler);
void cil_push(Compiler *compiler, Operand operand);
void cil_push_value(Compiler *compiler, IrRef value);

/* flow.c. The builder is left where the method returns; if it never does, the path ends. */
Operand cil_inline(Compiler *compiler, Method *method, const Operand *arguments);
/* The same, with its tail calls of itself as jumps. The second ends the path if it is given one. */
Operand cil_inline_as_loop(Compiler *compiler, Method *method, const Operand *arguments);
void cil_jump_if_tail_call(Compiler *compiler, Method *method, const Operand *arguments);

void cil_begin_instruction(Compiler *compiler, const CilInstruction *instruction);
void cil_import_control(Compiler *compiler, const CilInstruction *instruction);

/* instructions.c */
void cil_import_instruction(Compiler *compiler, const CilInstruction *instruction);
bool cil_is_volatile(const CilInstruction *instruction);

/* arithmetic.c */
IrRef cil_arithmetic(Compiler *compiler, CilOperator operation, Operand left, Operand right);
IrRef cil_shift(Compiler *compiler, CilOperator operation, Operand value, Operand count);
IrRef cil_negate(Compiler *compiler, Operand operand);
IrRef cil_compare(Compiler *compiler, CilComparison comparison, Operand left, Operand right);
IrRef cil_is_true(Compiler *compiler, Operand operand);
Operand cil_boolean(Compiler *compiler, IrRef condition);
IrRef cil_math(Compiler *compiler, IrMath math, const IrRef *operands);

/* conversions.c */
Operand cil_convert(Compiler *compiler, Operand operand, CilKind kind);
Operand cil_convert_checked(Compiler *compiler, Operand operand, CilKind kind, bool from_unsigned);
Operand cil_convert_unsigned(Compiler *compiler, Operand operand, IrType type);

/* fields.c */
void cil_import_field(Compiler *compiler, const CilInstruction *instruction);
Operand cil_load_field(Compiler *compiler, Operand holder, const Field *field);

/* arrays.c */
void cil_import_element(Compiler *compiler, const CilInstruction *instruction);
IrRef cil_element_address(Compiler *compiler, IrRef array, IrRef index,
                          Type *element); /* unchecked */
IrRef cil_checked_element_address(Compiler *compiler, IrRef array, IrRef index, Type *element);
Operand cil_call_array_accessor(Compiler *compiler, const Method *method, const Operand *arguments);

/* objects.c */
void cil_import_object(Compiler *compiler, const CilInstruction *instruction);
Operand cil_box(Compiler *compiler, Operand operand, Type *type);
IrRef cil_function_pointer(Compiler *compiler, Operand method);
Operand cil_new_object(Compiler *compiler, Method *constructor, Operand *arguments);

/* calls.c. The arguments start with `this`. */
void cil_import_call(Compiler *compiler, const CilInstruction *instruction);
void cil_import_pointer_call(Compiler *compiler, const CilInstruction *instruction);
Operand cil_call(Compiler *compiler, Method *method, const Operand *arguments);
Operand cil_call_virtual(Compiler *compiler, Method *method, const Operand *arguments);
Operand cil_call_on_object(Compiler *compiler, Method *method, Operand *arguments); /* unboxes */
Operand cil_postpone(Compiler *compiler, Invocation invocation, const Operand *arguments);

/* References cross a real call only as arguments, where the resolver can see them. */
bool cil_can_be_function(Compiler *compiler, const Method *method);

/* throws/throws.c */
void cil_raise_if_block_throws(Compiler *compiler, const BodyBlock *block);
bool cil_is_exception(Compiler *compiler, const Type *type);
const Type *cil_exception_made_by(Compiler *compiler, Method *method); /* NULL if it varies */
char *cil_ascii_text(Compiler *compiler, Literal literal); /* other characters become '?' */
void cil_check_handlers(Compiler *compiler, uint32_t offset);

/* throws/recipes.c. Imports the rest of the path if it can only end in a throw of the user's. */
void cil_raise_if_always_throws(Compiler *compiler, const BodyBlock *block);

#endif
