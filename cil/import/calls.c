/* Calls: an intrinsic, inlined now, or postponed until the resolver knows more. */
#include "cil/import/import.h"
#include "cil/import/initialisers.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"
#include "cil/recursion.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/pointers/native.h"

/* A method this large becomes a function once its copies have cost the budget, which keeps a tree
 * of calls linear. Both count values before promotion, about five times what remains after it. */
enum { OUTLINE_SIZE = 1500, INLINE_BUDGET = 15000 };

/* Importing recurses on the caller's stack, which may be small. Deeper calls are left for later. */
enum { DEPTH_AT_ONCE = 64 };

static bool holds_only_numbers(Compiler *compiler, Type *type)
{
    const Layout *layout = cil_layout(compiler, type);
    return !layout->has_objects && !layout->has_pointers;
}

bool cil_can_be_function(Compiler *compiler, const Method *method)
{
    for (uint32_t k = 0; k < method->parameter_count; k++)
        if (method->parameters[k]->pointee &&
            !holds_only_numbers(compiler, method->parameters[k]->pointee))
            return false;
    return holds_only_numbers(compiler, method->result);
}

static bool should_outline(Compiler *compiler, const Method *method)
{
    if (compiler->launch) /* any helper might wait at a barrier */
        return false;
    return method->last_inlined_cost >= OUTLINE_SIZE && method->inlined_cost >= INLINE_BUDGET &&
           !cil_starts_with(method->owner->info.name, "System.Runtime.Intrinsics.") &&
           cil_can_be_function(compiler, method);
}

Operand cil_postpone(Compiler *compiler, Invocation invocation, const Operand *arguments)
{
    const Method *method = invocation.method;
    IrRefList operands = {0};
    for (uint32_t k = 0; k < method->parameter_count; k++) {
        const IrRef *leaves = cil_flatten(compiler, arguments[k], method->parameters[k]);
        for (uint32_t n = 0; n < cil_layout(compiler, method->parameters[k])->leaves.count; n++)
            LIST_PUSH(&compiler->arena, operands, leaves[n]);
    }
    IrRef result = cil_variable(compiler, method->result);
    LIST_PUSH(&compiler->arena, operands, result);
    LIST_PUSH(&compiler->arena, compiler->invocations, invocation);
    ir_emit(&compiler->builder, IR_INVOKE, IR_VOID, compiler->invocations.count - 1, operands.count,
            operands.items);
    return cil_load(compiler, result, method->result);
}

Operand cil_call(Compiler *compiler, Method *method, const Operand *arguments)
{
    Operand result;
    if (method->owner->info.kind == CIL_ARRAY)
        return cil_call_array_accessor(compiler, method, arguments);
    if (cil_call_intrinsic(compiler, method, arguments, &result))
        return result;
    if (method->owner->info.is_delegate && !method->info.is_static)
        return cil_postpone(compiler, (Invocation){.method = method}, arguments);
    cil_initialise_for_call(compiler, method);
    if (!cil_is_recursive_call(compiler, method) && !should_outline(compiler, method)) {
        uint32_t depth = compiler->frame ? compiler->frame->depth + 1 : 0;
        if (depth >= compiler->resumed_depth + DEPTH_AT_ONCE)
            return cil_postpone(compiler, (Invocation){.method = method, .depth = depth},
                                arguments);
        IrBuilder before = compiler->builder;
        result = cil_inline(compiler, method, arguments);
        if (!method->recursion.is_direct)
            return result;

        /* It has turned out to call itself, so this first level is dropped for the function. */
        ir_remove(before.function, ir_block(before.function, before.block)->last);
        compiler->builder = before;
    }
    return cil_postpone(compiler, (Invocation){.method = method, .outlined = true}, arguments);
}

Operand cil_call_on_object(Compiler *compiler, Method *method, Operand *arguments)
{
    if (!method->info.is_static && !cil_is_reference(method->owner))
        arguments[0] = cil_operand(
            cil_address(compiler, cil_object(compiler, arguments[0]), 0, method->owner, NULL));
    return cil_call(compiler, method, arguments);
}

/* Postpones the call, since the object decides whether an adapter replaces the accessor. */
static Operand postpone_accessor(Compiler *compiler, Method *method, const Operand *arguments,
                                 bool is_exact)
{
    Invocation invocation = {
        .method = method, .is_exact = is_exact, .receiver = cil_declared_type(arguments[0])};
    return cil_postpone(compiler, invocation, arguments);
}

Operand cil_call_virtual(Compiler *compiler, Method *method, const Operand *arguments)
{
    if (method->info.is_static)
        cil_refuse(compiler, DIAG_INVALID_IL, "make a virtual call to a static method");
    if (arguments[0].kind != OPERAND_VALUE)
        return cil_call(compiler, method, arguments);
    cil_check_not_null(compiler, cil_object(compiler, arguments[0]), FAULT_NULL);
    if (cil_may_adapt(compiler, method))
        return postpone_accessor(compiler, method, arguments, false);
    if (!method->info.is_virtual || method->owner->info.is_sealed)
        return cil_call(compiler, method, arguments);

    const Type *type = arguments[0].type;
    if (type && type->id && type->info.kind == CIL_CLASS && type->info.is_sealed)
        return cil_call(compiler, cil_override(compiler, type, method), arguments);
    return cil_postpone(compiler, (Invocation){.method = method}, arguments);
}

/* A non-virtual call. A collection adapter may still replace its method. */
static Operand call_exact(Compiler *compiler, Method *method, const Operand *arguments)
{
    Type *owner = method->owner;
    if (cil_is_reference(owner))
        return cil_may_adapt(compiler, method)
                   ? postpone_accessor(compiler, method, arguments, true)
                   : cil_call(compiler, method, arguments);
    Method *accessor = cil_adapted_accessor(compiler, owner->id, owner->id, method);
    return accessor ? cil_postpone(compiler, (Invocation){.method = method, .accessor = accessor},
                                   arguments)
                    : cil_call(compiler, method, arguments);
}

/* ECMA-335 III.2.1, and its extension to static abstract methods. */
static Operand call_constrained(Compiler *compiler, Type *type, Method *method, Operand *arguments)
{
    if (!method->info.is_static && cil_is_reference(type)) {
        arguments[0] = cil_load(compiler, cil_pointer(compiler, arguments[0]), type);
        return cil_call_virtual(compiler, method, arguments);
    }
    Method *target = method->info.is_virtual ? cil_override(compiler, type, method) : method;
    if (!target->info.is_static && target->owner != type && type->info.is_enum) {
        Operand value = cil_load(compiler, cil_pointer(compiler, arguments[0]), type);
        arguments[0] = cil_box(compiler, value, type);
        return cil_call(compiler, target, arguments);
    }
    if (!target->info.is_static && target->owner != type)
        cil_refuse(compiler, DIAG_BOXING, "box %s to call %s: boxing needs the heap",
                   cil_type_name(compiler, type), target->display_name);
    return call_exact(compiler, target, arguments);
}

void cil_import_call(Compiler *compiler, const CilInstruction *instruction)
{
    Frame *frame = compiler->frame;
    Type *constraint = frame->constraint;
    frame->constraint = NULL;
    Method *method = cil_token_method(compiler, frame->method, instruction->operand);
    bool constructs = instruction->action == CIL_DO_NEW_OBJECT;
    if (constructs && method->info.is_static)
        cil_refuse(compiler, DIAG_INVALID_IL, "construct with a static method");
    Operand *arguments = ARENA_NEW(&compiler->arena, Operand, method->parameter_count);
    for (uint32_t k = method->parameter_count; k > constructs; k--)
        arguments[k - 1] = cil_pop(compiler);

    if (!constructs && !constraint)
        cil_jump_if_tail_call(compiler, method, arguments);
    Operand result;
    if (constructs)
        result = cil_new_object(compiler, method, arguments);
    else if (constraint)
        result = call_constrained(compiler, constraint, method, arguments);
    else if (instruction->action == CIL_DO_CALL_VIRTUAL)
        result = cil_call_virtual(compiler, method, arguments);
    else
        result = call_exact(compiler, method, arguments);
    if (constructs || method->result->info.kind != CIL_VOID)
        cil_push(compiler, result);
}

/* The Invoke method of a delegate with the signature of that type of function pointer. */
static Method *invoke_of(Compiler *compiler, const Type *pointer)
{
    if (!pointer || pointer->info.kind != CIL_POINTER || !pointer->info.element)
        cil_refuse(compiler, DIAG_DELEGATE, "call a function pointer whose type it cannot see");
    Type *owner = cil_type_of_kind(compiler, CIL_CLASS);
    Method *invoke = ARENA_NEW(&compiler->arena, Method, 1);
    *invoke = (Method){.info = {.name = "Invoke"},
                       .owner = owner,
                       .result = cil_type(compiler, pointer->info.element),
                       .parameter_count = 1 + pointer->info.argument_count,
                       .display_name = "a function pointer"};
    invoke->parameters = ARENA_NEW(&compiler->arena, Type *, invoke->parameter_count);
    invoke->parameters[0] = owner;
    for (uint32_t k = 1; k < invoke->parameter_count; k++)
        invoke->parameters[k] = cil_type(compiler, pointer->info.arguments[k - 1]);
    return invoke;
}

/* The signature is taken from the pointer's type, as hosts do not decode that of the instruction.
 */
void cil_import_pointer_call(Compiler *compiler, const CilInstruction *instruction)
{
    (void)instruction;
    Operand pointer = cil_pop(compiler);
    bool is_direct = pointer.kind == OPERAND_METHOD;
    Method *method = is_direct ? pointer.method : invoke_of(compiler, pointer.type);
    Operand *arguments = ARENA_NEW(&compiler->arena, Operand, method->parameter_count);
    for (uint32_t k = method->parameter_count; k > !is_direct; k--)
        arguments[k - 1] = cil_pop(compiler);
    if (!is_direct) {
        arguments[0] = cil_operand(cil_member(compiler, (Member){.kind = MEMBER_CALLEE}, IR_OBJECT,
                                              cil_pointer(compiler, pointer), IR_NONE));
        cil_check_not_null(compiler, arguments[0].value, FAULT_NULL);
    }
    Operand result = is_direct ? cil_call(compiler, method, arguments)
                               : cil_postpone(compiler, (Invocation){.method = method}, arguments);
    if (method->result->info.kind != CIL_VOID)
        cil_push(compiler, result);
}
