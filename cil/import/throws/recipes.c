/* Code that can only end in a throw. A device makes no text, so the calls that build the message
 * and the exception become a recipe, which the host follows after the launch. The numbers that they
 * take are computed as usual, and leave the device as the details of the fault. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "ir/support/sizes.h"
#include "ir/typing.h"

#include <string.h>

#define INTERPOLATION "System.Runtime.CompilerServices.DefaultInterpolatedStringHandler"

/* Each path is imported by itself, so this bounds the blocks on all of them together. */
enum { BLOCK_LIMIT = 48, DETAIL_BYTES = sizeof(int64_t) };

/* One path to a throw. */
typedef struct Path {
    LIST(CilStep) steps;
    IrRefList details;
    LIST(uint32_t) listed; /* what was stored for the next `params` span */
    Operand *locals;       /* those that hold what only the host can have; the others are zero */
    const BodyBlock *block;
    bool is_failing; /* F#'s failwithf waits for its arguments */
} Path;

static bool has_name(const Type *type, const char *name)
{
    return !strcmp(type->info.name, name);
}

static bool is_text(const Type *type)
{
    return has_name(type, "System.String");
}

static const BodyBlock *block_at(const Body *body, uint32_t offset)
{
    return &body->blocks.items[body->block_at[offset]];
}

/* F#'s failwithf gives a function, which throws when it has had all the format's arguments. */
static bool is_failwithf(const Method *method)
{
    return cil_starts_with(method->owner->info.name, "Microsoft.FSharp.Core.") &&
           !strcmp(method->info.name, "PrintFormatToStringThenFail");
}

static bool is_curried(Compiler *compiler, const Type *type)
{
    while (type->info.base && !has_name(type, "Microsoft.FSharp.Core.FSharpFunc`2"))
        type = cil_type(compiler, type->info.base);
    return has_name(type, "Microsoft.FSharp.Core.FSharpFunc`2");
}

static bool always_throws(Compiler *compiler, const Method *method, const BodyBlock *block,
                          int *budget);

/* Whether it takes a string and always throws, like `static void Fail(string m) => throw ...`. */
static bool throws_its_text(Compiler *compiler, Method *callee, int *budget)
{
    bool takes_text = false;
    for (uint32_t k = 0; k < callee->parameter_count; k++)
        takes_text |= is_text(callee->parameters[k]);
    if (!takes_text || !callee->info.is_static || cil_is_framework(callee->owner))
        return false;
    const Body *body = cil_body(compiler, callee);
    return body && always_throws(compiler, callee, body->blocks.items, budget);
}

static bool always_throws(Compiler *compiler, const Method *method, const BodyBlock *block,
                          int *budget)
{
    if (--*budget < 0)
        return false;
    const Body *body = method->body;
    const CilInstruction *last = &body->instructions.items[block->end - 1];
    bool has_text = false;
    for (const CilInstruction *at = &body->instructions.items[block->first]; at <= last; at++) {
        has_text |= at->action == CIL_DO_STRING;
        Method *callee = has_text && at->action == CIL_DO_CALL
                             ? cil_token_method(compiler, method, at->operand)
                             : NULL;
        if (callee && (is_failwithf(callee) || throws_its_text(compiler, callee, budget)))
            return true;
    }
    if (last->action == CIL_DO_THROW)
        return true;
    if (last->action == CIL_DO_SWITCH || (last->action != CIL_DO_JUMP && !cil_falls_through(last)))
        return false;
    return (!cil_target_count(last) ||
            always_throws(compiler, method, block_at(body, cil_target(last, 0)), budget)) &&
           (!cil_falls_through(last) ||
            always_throws(compiler, method, block_at(body, last->next_offset), budget));
}

static Operand add_step(Compiler *compiler, Path *path, CilStep step)
{
    LIST_PUSH(&compiler->arena, path->steps, step);
    return (Operand){
        .kind = OPERAND_STEP, .value = path->steps.count - 1, .site = compiler->builder.site};
}

static uint32_t add_unknown(Compiler *compiler, Path *path)
{
    return add_step(compiler, path, (CilStep){CIL_STEP_UNKNOWN}).value;
}

static const uint32_t *keep(Compiler *compiler, const uint32_t *numbers, uint32_t count)
{
    return arena_copy(&compiler->module->arena, numbers, count * sizeof *numbers);
}

/* The value's bytes as i64s, or NULL if it has references or a field that would be split. */
static IrRef *pack(Compiler *compiler, Type *type, const IrRef *leaves, uint32_t count)
{
    IrBuilder *builder = &compiler->builder;
    const Layout *layout = cil_layout(compiler, type);
    IrRef *words = ARENA_NEW(&compiler->arena, IrRef, count);
    for (uint32_t k = 0; k < count; k++)
        words[k] = ir_constant(builder->function, IR_I64, 0);
    for (uint32_t k = 0; k < layout->leaves.count; k++) {
        Leaf leaf = layout->leaves.items[k];
        uint32_t start = leaf.offset_bytes % DETAIL_BYTES;
        if (!ir_is_number(leaf.type->ir_type) || start + cil_stride(leaf.type) > DETAIL_BYTES)
            return NULL;
        IrRef bits = leaves[k];
        if (ir_is_float(leaf.type->ir_type))
            bits = ir_unary(builder, IR_BITCAST, ir_bits_type(leaf.type->ir_type), bits);
        bits = ir_with_constant(builder, IR_SHL, ir_resize(builder, bits, IR_I64, false),
                                (int64_t)start * 8);
        IrRef *word = &words[leaf.offset_bytes / DETAIL_BYTES];
        *word = ir_binary(builder, IR_OR, *word, bits);
    }
    return words;
}

static uint32_t add_value(Compiler *compiler, Path *path, Type *type, const IrRef *leaves)
{
    uint32_t count = (uint32_t)(size_round_up(cil_stride(type), DETAIL_BYTES) / DETAIL_BYTES);
    const IrRef *words = type->id ? pack(compiler, type, leaves, count) : NULL;
    int64_t *constants = ARENA_NEW(&compiler->module->arena, int64_t, count);
    for (uint32_t k = 0; words && constants && k < count; k++)
        if (!ir_is_constant(compiler->builder.function, words[k], &constants[k]))
            constants = NULL;
    uint32_t first = path->details.count;
    if (!words || (!constants && first + count > IR_DETAIL_LIMIT))
        return add_unknown(compiler, path);
    for (uint32_t k = 0; !constants && k < count; k++)
        LIST_PUSH(&compiler->arena, path->details, words[k]);
    return add_step(compiler, path, (CilStep){CIL_STEP_VALUE, first, type->id, constants}).value;
}

static uint32_t add_array(Compiler *compiler, Path *path, const Type *element, uint32_t length)
{
    return add_step(compiler, path, (CilStep){CIL_STEP_ARRAY, length, element->id}).value;
}

static void add_store(Compiler *compiler, Path *path, uint32_t array, uint32_t index,
                      uint32_t value)
{
    add_step(compiler, path,
             (CilStep){CIL_STEP_STORE, index, NULL, keep(compiler, (uint32_t[]){array, value}, 2)});
}

static uint32_t add_listed(Compiler *compiler, Path *path, const Type *element)
{
    uint32_t array = add_array(compiler, path, element, path->listed.count);
    for (uint32_t k = 0; k < path->listed.count; k++)
        add_store(compiler, path, array, k, path->listed.items[k]);
    path->listed.items = NULL;
    path->listed.count = path->listed.capacity = 0;
    return array;
}

/* The step that gives the operand, which is an argument of that type. */
static uint32_t step_of(Compiler *compiler, Path *path, Operand operand, Type *type)
{
    if (operand.kind == OPERAND_STEP)
        return operand.value;
    if (operand.kind == OPERAND_BOXED)
        return add_value(compiler, path, operand.type, operand.leaves);
    if (operand.kind != OPERAND_VALUE && operand.kind != OPERAND_STRUCT)
        return add_unknown(compiler, path);
    if (type->pointee && !cil_is_reference(type->pointee)) {
        operand = cil_load(compiler, cil_pointer(compiler, operand), type->pointee);
        type = type->pointee;
    }
    if (has_name(type, "System.ReadOnlySpan`1") && path->listed.count)
        return add_listed(compiler, path, cil_type_argument(compiler, type));
    if (!cil_is_reference(type))
        return add_value(compiler, path, type, cil_flatten(compiler, operand, type));
    const Literal *literal = cil_operand_literal(operand);
    if (literal)
        return add_step(compiler, path,
                        (CilStep){CIL_STEP_TEXT, literal->length, NULL, literal->characters})
            .value;
    if (ir_is_constant(compiler->builder.function, cil_object(compiler, operand), NULL))
        return add_step(compiler, path, (CilStep){CIL_STEP_NULL}).value;
    if (path->details.count == IR_DETAIL_LIMIT)
        return add_unknown(compiler, path);
    IrRef route = cil_member(compiler, (Member){.kind = MEMBER_ROUTE}, IR_I64,
                             cil_object(compiler, operand), IR_NONE);
    LIST_PUSH(&compiler->arena, path->details, route);
    return add_step(compiler, path, (CilStep){CIL_STEP_OBJECT, path->details.count - 1}).value;
}

static uint32_t object_step(Compiler *compiler, Path *path, Operand operand)
{
    return step_of(compiler, path, operand, cil_type_of_kind(compiler, CIL_CLASS));
}

static _Noreturn void raise_step(Compiler *compiler, Path *path, Operand thrown)
{
    Arena *arena = &compiler->module->arena;
    CilThrow *recipe = ARENA_NEW(arena, CilThrow, 1);
    *recipe = (CilThrow){arena_copy(arena, path->steps.items, path->steps.count * sizeof(CilStep)),
                         path->steps.count, thrown.value};
    IrFault fault = {arena_string(arena, thrown.type ? thrown.type->info.name : "System.Exception"),
                     .message = "An exception was thrown.", .origin = recipe};
    const CilStep *made = &recipe->steps[thrown.value];
    for (uint32_t k = 0; made->kind == CIL_STEP_CALL && k < made->number; k++) {
        const CilStep *argument = &recipe->steps[((const uint32_t *)made->items)[k]];
        if (argument->kind == CIL_STEP_TEXT)
            fault.message = cil_ascii_text(compiler, (Literal){argument->items, argument->number});
    }
    cil_raise_with(compiler, fault, path->details.count, path->details.items);
}

static bool is_for_host(Operand operand)
{
    return operand.kind == OPERAND_STEP || operand.kind == OPERAND_BOXED ||
           cil_operand_literal(operand);
}

/* Roslyn joins a character to a string by way of spans. */
static bool makes_text(const Method *method, const Type *result)
{
    return is_text(result) || has_name(result, "System.Text.StringBuilder") ||
           has_name(result, INTERPOLATION) ||
           has_name(result, "Microsoft.FSharp.Core.PrintfFormat`5") ||
           (has_name(result, "System.ReadOnlySpan`1") &&
            (is_text(method->owner) ||
             (method->info.parameter_count == 1 && method->info.parameters->by_ref &&
              result == method->owner)));
}

/* False if the device makes the call. */
static bool record_call(Compiler *compiler, Path *path, const CilInstruction *instruction)
{
    Frame *frame = compiler->frame;
    Method *method = cil_token_method(compiler, frame->method, instruction->operand);
    uint32_t constructs = instruction->action == CIL_DO_NEW_OBJECT;
    if (method->parameter_count < constructs ||
        method->parameter_count - constructs > frame->stack.count)
        return false;
    uint32_t count = method->parameter_count - constructs;
    const Operand *arguments = frame->stack.items + (frame->stack.count - count);
    Type *result = constructs ? method->owner : method->result;
    bool throws = throws_its_text(compiler, method, &(int){BLOCK_LIMIT});
    bool makes_exception = cil_is_reference(result) && cil_is_exception(compiler, result);
    bool takes_step = false;
    for (uint32_t k = 0; k < count; k++)
        takes_step |= arguments[k].kind == OPERAND_STEP;
    if (!takes_step && !makes_exception && !makes_text(method, result))
        return false;

    uint32_t *steps = ARENA_NEW(&compiler->module->arena, uint32_t, count);
    bool lacks_object = false;
    for (uint32_t k = 0; k < count; k++) {
        Type *type = method->parameters[k + constructs];
        if (!k && frame->constraint && !method->info.is_static)
            type = cil_type_use(compiler, (CilTypeUse){frame->constraint->id, true});
        steps[k] = step_of(compiler, path, arguments[k], type);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a step operand is in the list
        CilStepKind kind = path->steps.items[steps[k]].kind;
        lacks_object |= (kind == CIL_STEP_UNKNOWN || kind == CIL_STEP_OBJECT) && !is_text(type) &&
                        !has_name(type, "System.Object");
    }
    frame->stack.count -= count;
    frame->constraint = NULL;
    CilStep step = {CIL_STEP_CALL, count, method->id, steps};
    if (lacks_object && (makes_exception || throws)) {
        const Type *type = cil_exception_made_by(compiler, method);
        if (!type)
            cil_refuse(compiler, DIAG_INSTRUCTION,
                       "tell which exception %s makes of an object that is passed to it",
                       method->display_name);
        step = (CilStep){CIL_STEP_BLANK, 0, type->id};
    }
    path->is_failing |= is_failwithf(method);
    throws |=
        path->is_failing && !is_curried(compiler, result) &&
        (is_failwithf(method) || (takes_step && cil_starts_with(method->info.name, "Invoke")));
    Operand made = add_step(compiler, path, step);
    made.type = throws ? NULL : result;
    if (throws)
        raise_step(compiler, path, made);
    if (result->info.kind != CIL_VOID)
        cil_push(compiler, made);
    return true;
}

static bool record_local(Compiler *compiler, Path *path, const CilInstruction *instruction,
                         Operand top)
{
    const Frame *frame = compiler->frame;
    if (instruction->operand >= frame->body->info.local_count)
        return false;
    Operand *local = &path->locals[instruction->operand];
    if (instruction->action == CIL_DO_STORE_LOCAL) {
        *local = is_for_host(top) ? top : (Operand){0};
        if (is_for_host(top))
            cil_pop(compiler);
        return is_for_host(top);
    }
    if (!is_for_host(*local) && has_name(frame->locals[instruction->operand].type, INTERPOLATION))
        *local = add_step(compiler, path, (CilStep){CIL_STEP_BUILDER});
    if (is_for_host(*local))
        cil_push(compiler, *local);
    return is_for_host(*local);
}

static bool record_array(Compiler *compiler, Path *path, const CilInstruction *instruction,
                         Operand length)
{
    const Type *element = cil_token_type(compiler, compiler->frame->method, instruction->operand);
    int64_t count = 0;
    if (!(is_text(element) || has_name(element, "System.Object")) ||
        !ir_is_constant(compiler->builder.function, cil_integer(compiler, length), &count) ||
        (uint64_t)count > UINT16_MAX)
        return false;
    cil_pop(compiler);
    cil_push(compiler,
             add_step(compiler, path, (CilStep){CIL_STEP_ARRAY, (uint32_t)count, element->id}));
    return true;
}

static bool record_element(Compiler *compiler, Path *path)
{
    OperandList *stack = &compiler->frame->stack;
    const Operand *operands = stack->count < 3 ? NULL : stack->items + (stack->count - 3);
    int64_t index = 0;
    if (!operands || operands[0].kind != OPERAND_STEP ||
        !ir_is_constant(compiler->builder.function, cil_integer(compiler, operands[1]), &index))
        return false;
    add_store(compiler, path, operands[0].value, (uint32_t)index,
              object_step(compiler, path, operands[2]));
    stack->count -= 3;
    return true;
}

/* False if the instruction is imported as usual. */
static bool record(Compiler *compiler, Path *path, const CilInstruction *instruction)
{
    const OperandList *stack = &compiler->frame->stack;
    Operand top = stack->count ? stack->items[stack->count - 1] : (Operand){OPERAND_STRUCT};
    switch (instruction->action) {
    case CIL_DO_CALL:
    case CIL_DO_CALL_VIRTUAL:
    case CIL_DO_NEW_OBJECT:
        return record_call(compiler, path, instruction);
    case CIL_DO_LOAD_LOCAL:
    case CIL_DO_LOCAL_ADDRESS:
    case CIL_DO_STORE_LOCAL:
        return record_local(compiler, path, instruction, top);
    case CIL_DO_NEW_ARRAY:
        return record_array(compiler, path, instruction, top);
    case CIL_DO_STORE_ELEMENT:
        return record_element(compiler, path);
    case CIL_DO_STORE_INDIRECT:
        if (instruction->encoding == CIL_OPERAND_TOKEN || instruction->detail != CIL_CLASS)
            return false;
        uint32_t stored = object_step(compiler, path, cil_pop(compiler));
        LIST_PUSH(&compiler->arena, path->listed, stored);
        cil_pop(compiler);
        return true;
    case CIL_DO_BOX:
    case CIL_DO_CAST:
    case CIL_DO_UNBOX_ANY:
        return top.kind == OPERAND_STEP;
    case CIL_DO_THROW:
        if (top.kind == OPERAND_STEP)
            raise_step(compiler, path, top);
        return false;
    default:
        return false;
    }
}

/* Whether the branch is taken. What the host makes is taken not to be null. */
static IrRef pop_condition(Compiler *compiler, const CilInstruction *branch)
{
    IrFunction *function = compiler->builder.function;
    if (!cil_target_count(branch) || branch->action == CIL_DO_JUMP)
        return ir_constant(function, IR_BOOL, branch->action == CIL_DO_JUMP);
    Operand right = cil_pop(compiler);
    if (branch->action == CIL_DO_BRANCH_COMPARE)
        return cil_compare(compiler, branch->detail, cil_pop(compiler), right);
    bool is_object = right.kind == OPERAND_STEP && (!right.type || cil_is_reference(right.type));
    IrRef is_true = is_object ? ir_constant(function, IR_BOOL, true) : cil_is_true(compiler, right);
    return branch->action == CIL_DO_BRANCH_IF_TRUE ? is_true : ir_not(&compiler->builder, is_true);
}

static void import_path(Compiler *compiler, void *state);

/* The lists only grow, so the copy may share what they hold now. */
static void fork_path(Compiler *compiler, Path path, IrRef condition, uint32_t offset)
{
    IrBuilder *builder = &compiler->builder;
    Frame *frame = compiler->frame;
    OperandList stack = frame->stack;
    IrBlockRef taken = ir_add_block(builder->function), next = ir_add_block(builder->function);
    ir_branch(builder, condition, taken, next);
    builder->block = taken;
    frame->stack.items = arena_copy(&compiler->arena, stack.items, stack.count * sizeof(Operand));
    frame->stack.capacity = stack.count;
    path.locals =
        arena_copy(&compiler->arena, path.locals, frame->body->info.local_count * sizeof(Operand));
    path.block = block_at(frame->body, offset);
    cil_attempt(compiler, import_path, &path);
    frame->stack = stack;
    builder->block = next;
}

static void import_path(Compiler *compiler, void *state)
{
    Path *path = state;
    const Body *body = compiler->frame->body;
    for (;;) {
        const CilInstruction *at = &body->instructions.items[path->block->first];
        const CilInstruction *last = &body->instructions.items[path->block->end - 1];
        cil_check_handlers(compiler, at->offset);
        for (; at <= last; at++) {
            cil_begin_instruction(compiler, at);
            if (!cil_target_count(at) && !record(compiler, path, at))
                cil_import_instruction(compiler, at);
        }
        if (path->is_failing)
            cil_refuse(compiler, DIAG_ALLOCATION,
                       "call failwithf without all its arguments at hand");
        IrRef condition = pop_condition(compiler, last);
        int64_t is_taken = 0;
        if (!ir_is_constant(compiler->builder.function, condition, &is_taken))
            fork_path(compiler, *path, condition, cil_target(last, 0));
        path->block = block_at(body, is_taken ? cil_target(last, 0) : last->next_offset);
    }
}

void cil_raise_if_always_throws(Compiler *compiler, const BodyBlock *block)
{
    const Frame *frame = compiler->frame;
    if (cil_is_framework(frame->method->owner) ||
        !always_throws(compiler, frame->method, block, &(int){BLOCK_LIMIT}))
        return;
    Operand *locals = ARENA_NEW(&compiler->arena, Operand, frame->body->info.local_count);
    import_path(compiler, &(Path){.locals = locals, .block = block});
}
