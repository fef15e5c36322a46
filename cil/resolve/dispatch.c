/* Guarded devirtualisation of postponed calls. Each exact type or delegate target that the receiver
 * may have gets an arm, in which the call is direct and is inlined. */
#include "cil/allocate/allocate.h"
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/intrinsics/intrinsics.h"
#include "cil/metadata/names.h"
#include "cil/recursion.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/resolve.h"
#include "ir/analysis/provenance.h"

#include <string.h>

typedef struct Arm {
    Method *method;
    Operand *arguments;
    IrRef result_slot;
    IrBlockRef continuation;
    bool is_direct;
    bool is_exact;  /* as in Invocation */
    Type *receiver; /* likewise */
    Origin origin;
    IrRef index;
    IrRef made; /* the receiver, if the origin is a creation; it may hold others like it */
    uint32_t case_number;
} Arm;

static Operand call_delegate(Compiler *compiler, const Arm *arm, Creation callee, IrRef target)
{
    Method *method = callee.method;
    Operand *arguments = arm->arguments;
    if (method->parameter_count != arm->method->parameter_count - !callee.has_target)
        cil_refuse(compiler, DIAG_DELEGATE,
                   "call a delegate that is bound to a null first argument");
    if (!callee.has_target) {
        bool is_open = !method->info.is_static && cil_is_reference(method->owner);
        return (is_open ? cil_call_virtual : cil_call)(compiler, method, arguments + 1);
    }
    arguments[0] = cil_operand(target);
    return callee.is_virtual ? cil_call_virtual(compiler, method, arguments)
                             : cil_call_on_object(compiler, method, arguments);
}

static Operand call_exactly(Compiler *compiler, const Arm *arm, const Type *type)
{
    /* On any other object, a method of Array or of a delegate would be postponed for ever. */
    const CilTypeInfo *owner = &arm->method->owner->info;
    if (owner->is_delegate ||
        (!strcmp(owner->name, "System.Array") && type->info.kind != CIL_ARRAY))
        cil_refuse(compiler, DIAG_INVALID_IL, "call %s on an object of another type",
                   arm->method->display_name);
    if (!arm->method->info.is_virtual || arm->is_exact)
        return cil_call(compiler, arm->method, arm->arguments);
    if (type->info.kind == CIL_ARRAY)
        return cil_call_array_interface(compiler, arm->method, arm->arguments);
    return cil_call_on_object(compiler, cil_override(compiler, type, arm->method), arm->arguments);
}

static Operand call_creation(Compiler *compiler, const Arm *arm)
{
    IrRef ref = arm->made;
    Creation creation = *cil_as_creation(compiler, arm->origin.creation);
    if (arm->method->info.is_static) {
        arm->arguments[0] = cil_operand(ref);
        arm->arguments[0].type = creation.kind == CREATION_OBJECT ? creation.type : NULL;
        return cil_call(compiler, arm->method, arm->arguments);
    }
    if (creation.kind == CREATION_ARRAY || creation.kind == CREATION_OBJECT) {
        arm->arguments[0] = cil_operand(ref);
        arm->arguments[0].type = cil_type_of_creation(compiler, &creation);
        return call_exactly(compiler, arm, arm->arguments[0].type);
    }
    if (creation.kind != CREATION_DELEGATE || strcmp(arm->method->info.name, "Invoke") != 0)
        cil_refuse(compiler, DIAG_REFERENCE, "call %s on an object of its own",
                   arm->method->display_name);
    IrRef slot = ir_operand(compiler->builder.function, ref, 0);
    return call_delegate(compiler, arm, creation, cil_load(compiler, slot, creation.type).value);
}

/* Code that knows a subclass of List only as a list sees all of the list, whatever its adapter. */
static bool is_used_as_list(const Arm *arm, const Method *target)
{
    if (strcmp(target->owner->info.name, "System.Collections.Generic.List`1") != 0)
        return false;
    if (arm->method != target)
        return cil_is_framework(arm->method->owner);
    return arm->receiver && (!arm->receiver->id || cil_is_framework(arm->receiver));
}

/* What an adapter puts in place of the method that the arm calls on a `type`, or NULL. */
static Method *find_accessor(Compiler *compiler, const Arm *arm, uint32_t source, const Type *type)
{
    Method *method = arm->method;
    if (type->info.kind == CIL_ARRAY || !cil_may_adapt(compiler, method))
        return NULL;
    const Method *target = method->info.is_virtual ? cil_override(compiler, type, method) : method;
    if ((arm->is_exact && target != method) || is_used_as_list(arm, target))
        return NULL;
    return cil_adapted_accessor(compiler, cil_source(compiler, source)->declared, type->id, method);
}

static Operand call_source(Compiler *compiler, const Arm *arm)
{
    CilCase exact = cil_source(compiler, arm->origin.source)->cases[arm->case_number];
    uint32_t source = cil_narrow_source(compiler, arm->origin.source, 1U << arm->case_number);
    if (exact.method && !strcmp(arm->method->info.name, "Invoke")) {
        uint32_t target =
            cil_child_source(compiler, (CilSource){.kind = CIL_SOURCE_TARGET, .parent = source});
        Creation callee = {.method = cil_method(compiler, exact.method),
                           .has_target = exact.has_target};
        return call_delegate(compiler, arm, callee, cil_instance(compiler, target, arm->index));
    }
    if (exact.method)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s", arm->method->display_name);

    Type *type = cil_type(compiler, exact.type);
    arm->arguments[0] =
        cil_assemble(compiler, (IrRef[]){cil_instance(compiler, source, arm->index)},
                     cil_is_reference(type) ? type : cil_type_of_kind(compiler, CIL_CLASS));
    Method *accessor = find_accessor(compiler, arm, source, type);
    if (accessor) {
        Member adapted = {.kind = MEMBER_ADAPTED, .type = accessor->owner};
        arm->arguments[0] =
            cil_operand(cil_member(compiler, adapted, IR_OBJECT, arm->arguments[0].value, IR_NONE));
        return cil_call(compiler, accessor, arm->arguments);
    }
    return call_exactly(compiler, arm, type);
}

static void import_arm(Compiler *compiler, void *state)
{
    const Arm *arm = state;
    Operand result;
    if (arm->is_direct && arm->method->recursion.depth) {
        cil_limit_inlined_recursion(compiler, arm->method);
        result = cil_inline_as_loop(compiler, arm->method, arm->arguments);
    } else if (arm->is_direct) {
        result = cil_inline(compiler, arm->method, arm->arguments);
    } else {
        result = arm->origin.creation ? call_creation(compiler, arm) : call_source(compiler, arm);
    }
    if (arm->method->result->info.kind != CIL_VOID)
        cil_store(compiler, arm->result_slot, result, arm->method->result);
    ir_jump(&compiler->builder, arm->continuation);
}

/* The builder is left where the condition is false, or nowhere after the last arm. */
static void add_arm(Compiler *compiler, Arm arm, IrRef condition)
{
    IrBuilder *builder = &compiler->builder;
    IrBuilder after = *builder;
    after.block = IR_NONE;
    if (condition) {
        IrBlockRef taken = ir_add_block(builder->function);
        after.block = ir_add_block(builder->function);
        ir_branch(builder, condition, taken, after.block);
        builder->block = taken;
    }
    arm.arguments = arena_copy(&compiler->arena, arm.arguments,
                               arm.method->parameter_count * sizeof *arm.arguments);
    cil_attempt(compiler, import_arm, &arm);
    *builder = after;
}

static uint32_t case_count(const Compiler *compiler, Origin origin)
{
    return origin.creation ? 1 : cil_source(compiler, origin.source)->case_count;
}

static IrRef arm_condition(Resolver *resolver, IrRef receiver, const Arm *arm)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    IrRef holds = cil_holds_origin(resolver, receiver, arm->origin);
    if (case_count(compiler, arm->origin) == 1)
        return holds;
    IrRef found =
        cil_read_input(compiler, (CilInput){.query = CIL_QUERY_CASE, .source = arm->origin.source},
                       IR_I32, arm->index, NULL);
    return ir_binary(builder, IR_AND, holds,
                     ir_binary(builder, IR_EQ, found, cil_int32(compiler, arm->case_number)));
}

/* Objects of one class that the kernel made share an arm. With an arm each, the objects that those
 * arms make would multiply at every level of a chain of iterators. */
static bool share_arm(const Compiler *compiler, const Method *method, Origin left, Origin right)
{
    if (!left.creation || !right.creation || method->info.is_static)
        return left.tag == right.tag;
    const Creation *own = cil_as_creation(compiler, left.creation);
    const Creation *other = cil_as_creation(compiler, right.creation);
    return own == other || (own->kind == CREATION_OBJECT && other->kind == CREATION_OBJECT &&
                            own->type == other->type);
}

static bool leads_arm(const Compiler *compiler, const Method *method, const Origins *origins,
                      uint32_t position)
{
    uint32_t first = 0;
    while (!share_arm(compiler, method, origins->list.items[first], origins->list.items[position]))
        first++;
    return first == position;
}

/* Gives the arm its receiver, and returns whether the reference holds that. */
static IrRef gather_creations(Resolver *resolver, IrRef receiver, Arm *arm)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    const Origins *origins = cil_origins(resolver, receiver);
    IrRef holds_any = ir_constant(builder->function, IR_BOOL, false);
    arm->made = IR_NONE;
    for (uint32_t k = 0; k < origins->list.count; k++) {
        Origin origin = origins->list.items[k];
        if (!share_arm(compiler, arm->method, arm->origin, origin))
            continue;
        IrRef holds = cil_holds_origin(resolver, receiver, origin);
        IrRef own = cil_narrow_creation(resolver, receiver, origin);
        arm->made = arm->made ? ir_select(builder, holds, own, arm->made) : own;
        holds_any = ir_binary(builder, IR_OR, holds_any, holds);
    }
    return holds_any;
}

static void add_arms(Resolver *resolver, IrRef receiver, Arm arm)
{
    Compiler *compiler = resolver->compiler;
    const Origins *origins = cil_origins(resolver, receiver);
    uint32_t remaining = 0;
    for (uint32_t k = 0; k < origins->list.count; k++)
        if (leads_arm(compiler, arm.method, origins, k))
            remaining += case_count(compiler, origins->list.items[k]);
    if (!remaining)
        cil_fault(compiler, FAULT_NULL);

    for (uint32_t k = 0; remaining; k++) {
        if (!leads_arm(compiler, arm.method, origins, k))
            continue;
        arm.origin = origins->list.items[k];
        if (arm.origin.creation) {
            IrRef holds = gather_creations(resolver, receiver, &arm);
            add_arm(compiler, arm, --remaining ? holds : IR_NONE);
            continue;
        }
        arm.index = cil_instance_index(resolver, receiver, arm.origin);
        for (arm.case_number = 0; arm.case_number < case_count(compiler, arm.origin);
             arm.case_number++)
            add_arm(compiler, arm, --remaining ? arm_condition(resolver, receiver, &arm) : IR_NONE);
    }
}

static bool can_dispatch(Resolver *resolver, IrRef receiver)
{
    const Origins *origins = cil_origins(resolver, receiver);
    for (uint32_t k = 0; origins->known && k < origins->list.count; k++)
        if (!origins->list.items[k].creation &&
            !cil_observe(resolver->compiler, origins->list.items[k].source))
            return false;
    if (origins->known)
        cil_check_case(resolver, receiver);
    return origins->known;
}

/* Takes the INVOKE out, leaving the builder at the open end of the code before it. Its first
 * `receiver_leaves` operands stand for `this`; all others are as the method declares them. */
static Arm open_call_on(Compiler *compiler, IrRef ref, Method *method, IrRef receiver,
                        uint32_t receiver_leaves)
{
    IrFunction *function = compiler->builder.function;
    uint32_t count = ir_value(function, ref)->operand_count;
    IrRef *leaves = ARENA_NEW(&compiler->arena, IrRef, count);
    for (uint32_t k = 0; k < count; k++)
        leaves[k] = ir_operand(function, ref, k);
    Arm arm = {.method = method,
               .result_slot = leaves[count - 1],
               .arguments = ARENA_NEW(&compiler->arena, Operand, method->parameter_count)};
    if (receiver)
        arm.arguments[0] = cil_operand(receiver);
    leaves += receiver_leaves;
    for (uint32_t k = receiver != IR_NONE; k < method->parameter_count; k++) {
        arm.arguments[k] = cil_assemble(compiler, leaves, method->parameters[k]);
        leaves += cil_layout(compiler, method->parameters[k])->leaves.count;
    }
    arm.continuation = ir_split_block(function, ref);
    ir_remove(function, ref);
    compiler->builder.before = IR_NONE;
    return arm;
}

static Arm open_call(Compiler *compiler, IrRef ref, Method *method)
{
    return open_call_on(compiler, ref, method, IR_NONE, 0);
}

static bool is_in_variable(const IrFunction *function, IrRef pointer)
{
    return ir_value(function, ir_strip_offsets(function, pointer, NULL))->op == IR_SLOT;
}

/* Lets the variable be promoted, which shows where its value came from. */
static void pass_by_value(Compiler *compiler, IrRef ref, Invocation invocation)
{
    IrFunction *function = compiler->builder.function;
    Type *type = invocation.method->owner;
    const IrRef *leaves =
        cil_flatten(compiler, cil_load(compiler, ir_operand(function, ref, 0), type), type);
    IrRefList operands = {0};
    for (uint32_t k = 0; k < cil_layout(compiler, type)->leaves.count; k++)
        LIST_PUSH(&compiler->arena, operands, leaves[k]);
    for (uint32_t k = 1; k < ir_value(function, ref)->operand_count; k++)
        LIST_PUSH(&compiler->arena, operands, ir_operand(function, ref, k));
    invocation.by_value = true;
    LIST_PUSH(&compiler->arena, compiler->invocations, invocation);
    ir_emit(&compiler->builder, IR_INVOKE, IR_VOID, compiler->invocations.count - 1, operands.count,
            operands.items);
    ir_remove(function, ref);
}

/* The adapter runs on the host, so `this` must turn out to be a capture or a copy of one. */
static bool call_adapted_struct(Compiler *compiler, IrRef ref, Invocation invocation,
                                bool is_last_try)
{
    IrFunction *function = compiler->builder.function;
    Type *type = invocation.method->owner;
    IrRef first = ir_operand(function, ref, 0);
    if (!invocation.by_value && is_in_variable(function, first)) {
        pass_by_value(compiler, ref, invocation);
        return true;
    }
    Type *accessors = invocation.accessor->owner;
    IrRef object = invocation.by_value ? cil_adapt_copy(compiler, accessors, type,
                                                        ir_value(function, ref)->operands)
                                       : cil_adapt_place(compiler, accessors, first);
    if (!object && is_last_try)
        cil_refuse(compiler, DIAG_REFERENCE,
                   "call %s on an adapted struct that is not a captured variable or an unchanged "
                   "copy of it",
                   invocation.method->display_name);
    if (!object)
        return false;

    Arm arm = open_call_on(compiler, ref, invocation.method, object,
                           invocation.by_value ? cil_layout(compiler, type)->leaves.count : 1);
    arm.method = invocation.accessor;
    arm.is_direct = true;
    add_arm(compiler, arm, IR_NONE);
    return true;
}

bool cil_resolve_invocation(Resolver *resolver, IrRef ref, bool must_inline)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    Invocation invocation = compiler->invocations.items[ir_value(function, ref)->immediate];
    if (invocation.accessor)
        return call_adapted_struct(compiler, ref, invocation, must_inline);
    if (!invocation.outlined && !invocation.depth) {
        IrRef receiver = ir_operand(function, ref, 0);
        if (!can_dispatch(resolver, receiver))
            return false;
        Arm arm = open_call(compiler, ref, invocation.method);
        arm.is_exact = invocation.is_exact;
        arm.receiver = invocation.receiver;
        add_arms(resolver, receiver, arm);
        return true;
    }

    if (invocation.outlined) {
        Outlining outcome = cil_outline(resolver, ref, invocation.method);
        if (outcome == OUTLINE_DONE || (outcome == OUTLINE_WAIT && !must_inline))
            return outcome == OUTLINE_DONE;
    }
    Arm arm = open_call(compiler, ref, invocation.method);
    arm.is_direct = true;
    compiler->resumed_depth = invocation.depth;
    add_arm(compiler, arm, IR_NONE);
    compiler->resumed_depth = 0;
    return true;
}
