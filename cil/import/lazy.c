#include "cil/import/lazy.h"

#include "cil/import/import.h"
#include "cil/metadata/names.h"

#include <string.h>

/* How far calls are followed from a getter, to find its store and to see that it has no effect. */
enum { CALL_DEPTH = 3 };

/* The way from a getter's test to the code that fills its cache. */
typedef struct Edge {
    uint32_t from; /* a block */
    uint32_t to_offset;
} Edge;

static const Edge no_edge = {UINT32_MAX, 0};

static bool is_call(const CilInstruction *instruction)
{
    return instruction->action == CIL_DO_CALL || instruction->action == CIL_DO_CALL_VIRTUAL;
}

static bool is_array_accessor(const Method *method, const char *name)
{
    return method->owner->info.kind == CIL_ARRAY && !strcmp(method->info.name, name);
}

static const CilInstruction *last_of(const Body *body, const BodyBlock *block)
{
    return &body->instructions.items[block->end - 1];
}

static bool method_only_reads(Compiler *compiler, Method *method, Edge closed, int depth);

static bool only_reads(Compiler *compiler, const Method *user, const CilInstruction *instruction,
                       int depth)
{
    if (is_call(instruction)) {
        Method *callee = cil_token_method(compiler, user, instruction->operand);
        const char *owner = callee->owner->info.name;
        if (is_array_accessor(callee, "Get") || is_array_accessor(callee, "Address") ||
            !strcmp(owner, "System.Math") || !strcmp(owner, "System.MathF") ||
            (cil_starts_with(owner, "System.Collections.Generic.List`1") &&
             cil_starts_with(callee->info.name, "get_")))
            return true;
        return depth > 0 && !callee->info.is_virtual && cil_body(compiler, callee) &&
               method_only_reads(compiler, callee, no_edge, depth - 1);
    }
    switch (instruction->action) {
    case CIL_DO_NEW_OBJECT: /* a method that has a lambda starts by filling in its closure */
        return cil_is_closure(cil_token_method(compiler, user, instruction->operand)->owner);
    case CIL_DO_STORE_FIELD:
        return !cil_is_closure(user->owner) &&
               cil_is_closure(cil_token_field(compiler, user, instruction->operand)->owner);
    case CIL_DO_STORE_STATIC:
    case CIL_DO_STORE_ELEMENT:
    case CIL_DO_STORE_INDIRECT:
    case CIL_DO_COPY_OBJECT:
    case CIL_DO_CLEAR_OBJECT:
    case CIL_DO_COPY_BLOCK:
    case CIL_DO_FILL_BLOCK:
    case CIL_DO_LEAVE:
    case CIL_DO_UNSUPPORTED:
        return false;
    default:
        return true;
    }
}

/* On every path that returns without taking the closed edge. */
static bool method_only_reads(Compiler *compiler, Method *method, Edge closed, int depth)
{
    const Body *body = method->body;
    bool *seen = ARENA_NEW(&compiler->arena, bool, body->blocks.count);
    LIST(Edge) pending = {0};
    LIST_PUSH(&compiler->arena, pending, (Edge){body->blocks.count, 0});
    while (pending.count) {
        Edge edge = pending.items[--pending.count];
        uint32_t number = body->block_at[edge.to_offset];
        const BodyBlock *block = &body->blocks.items[number];
        const CilInstruction *last = last_of(body, block);
        if (seen[number] || last->action == CIL_DO_THROW ||
            (edge.from == closed.from && edge.to_offset == closed.to_offset))
            continue;
        seen[number] = true;
        for (uint32_t k = block->first; k < block->end; k++)
            if (!only_reads(compiler, method, &body->instructions.items[k], depth))
                return false;
        for (uint32_t k = 0; k < cil_target_count(last); k++)
            LIST_PUSH(&compiler->arena, pending, (Edge){number, cil_target(last, k)});
        if (cil_falls_through(last))
            LIST_PUSH(&compiler->arena, pending, (Edge){number, last->next_offset});
    }
    return true;
}

static bool names_field(Compiler *compiler, const Method *method, const CilInstruction *instruction,
                        const Field *field)
{
    return cil_token_field(compiler, method, instruction->operand)->id == field->id;
}

/* Whether the method may store to the field, or to an element of the array of references in it. */
static bool may_fill(Compiler *compiler, Method *method, const Field *cache, int depth)
{
    const Body *body = cil_body(compiler, method);
    bool has_rows = cache->type->info.kind == CIL_ARRAY &&
                    cil_is_reference(cil_type(compiler, cache->type->info.element));
    bool has_loaded = false; /* in this block */
    for (uint32_t k = 0; body && k < body->instructions.count; k++) {
        const CilInstruction *instruction = &body->instructions.items[k];
        CilAction action = instruction->action;
        bool fills = false;
        if (action == CIL_DO_LOAD_FIELD || action == CIL_DO_LOAD_STATIC) {
            has_loaded |= has_rows && names_field(compiler, method, instruction, cache);
        } else if (action == CIL_DO_STORE_FIELD || action == CIL_DO_STORE_STATIC ||
                   action == CIL_DO_FIELD_ADDRESS || action == CIL_DO_STATIC_ADDRESS) {
            fills = names_field(compiler, method, instruction, cache);
        } else if (action == CIL_DO_STORE_ELEMENT || action == CIL_DO_STORE_INDIRECT) {
            fills = has_loaded && instruction->detail == CIL_CLASS;
        } else if (is_call(instruction)) {
            Method *callee = cil_token_method(compiler, method, instruction->operand);
            fills = is_array_accessor(callee, "Set")
                        ? has_loaded && callee->owner->id == cache->type->id
                        : depth > 0 && callee->owner == method->owner &&
                              may_fill(compiler, callee, cache, depth - 1);
        }
        if (fills)
            return true;
        /* `rows[k] ??= x` keeps an address over its branch. */
        has_loaded &= cil_falls_through(instruction) &&
                      (!cil_target_count(instruction) || action == CIL_DO_BRANCH_IF_TRUE);
    }
    return false;
}

/* Whether the block, on its way to the frame's instruction, loads a field that the method fills. */
static bool loads_cache(Compiler *compiler, const Frame *frame, const BodyBlock *block)
{
    for (const CilInstruction *load = &frame->body->instructions.items[block->first];
         load < frame->instruction; load++) {
        if (load->action != CIL_DO_LOAD_FIELD && load->action != CIL_DO_LOAD_STATIC)
            continue;
        const Field *field = cil_token_field(compiler, frame->method, load->operand);
        if (cil_is_reference(field->type) && !cil_is_delegate_cache(field) &&
            may_fill(compiler, frame->method, field, CALL_DEPTH))
            return true;
    }
    return false;
}

/* Where a null goes from the test. Without optimisation, the result is first negated and copied. */
static bool find_null_target(const CilInstruction *test, const CilInstruction *last,
                             uint32_t *offset)
{
    bool value = false; /* on top of the stack */
    for (; test < last; test++) {
        if (test->action == CIL_DO_COMPARE)
            value = (test->detail == CIL_EQ) != value;
        else if (test->action != CIL_DO_STORE_LOCAL && test->action != CIL_DO_LOAD_LOCAL &&
                 (test->action != CIL_DO_CONSTANT || test->operand))
            return false;
    }
    bool jumps_if_false = last->action == CIL_DO_BRANCH_IF_FALSE ||
                          (last->action == CIL_DO_BRANCH_COMPARE && last->detail == CIL_EQ);
    if (cil_target_count(last) != 1 || !cil_falls_through(last))
        return false;
    *offset = jumps_if_false != value ? cil_target(last, 0) : last->next_offset;
    return true;
}

/* A getter only reads unless this test finds a null. */
static bool is_test_of_cache(Compiler *compiler, const Frame *frame)
{
    const Body *body = frame->body;
    Edge filling = {0};
    while (last_of(body, &body->blocks.items[filling.from]) < frame->instruction)
        filling.from++;
    const BodyBlock *block = &body->blocks.items[filling.from];
    return find_null_target(frame->instruction, last_of(body, block), &filling.to_offset) &&
           loads_cache(compiler, frame, block) &&
           method_only_reads(compiler, frame->method, filling, CALL_DEPTH);
}

/* A fault must be able to name the call. A method that takes an index and returns nothing is a loop
 * body, or as good as one. */
static bool can_be_repeated(const Frame *frame)
{
    const Method *method = frame->method;
    uint32_t first = !method->info.is_static, count = method->parameter_count - first;
    if (count > CIL_GETTER_ARGUMENT_LIMIT || (count && method->result->info.kind == CIL_VOID) ||
        method->result->pointee || (first && !cil_is_reference(method->owner)))
        return false;
    for (uint32_t k = 0; k < method->parameter_count; k++)
        if (frame->arguments[k].slot || (k >= first && method->parameters[k]->info.kind != CIL_I32))
            return false;
    return true;
}

static IrRef pack_arguments(Compiler *compiler, const Frame *frame)
{
    IrBuilder *builder = &compiler->builder;
    IrRef packed = ir_constant(builder->function, IR_I64, 0);
    for (uint32_t k = frame->method->parameter_count; k > !frame->method->info.is_static; k--) {
        IrRef argument = cil_integer(compiler, frame->arguments[k - 1].value);
        packed = ir_binary(builder, IR_SHL, packed, ir_constant(builder->function, IR_I64, 32));
        packed = ir_binary(builder, IR_OR, packed, ir_resize(builder, argument, IR_I64, false));
    }
    return packed;
}

static uint32_t add_stop(Compiler *compiler, const Method *getter)
{
    IrModule *module = compiler->module;
    if (!cil_is_lazy_getter(compiler->plan, getter->id))
        LIST_PUSH(&module->arena, compiler->plan->lazy_getters, getter->id);
    const char *message =
        arena_format(&module->arena,
                     "A kernel cannot fill the cache of %s, and the host could not fill it first",
                     getter->display_name);
    LIST_PUSH(&module->arena, module->faults,
              (IrFault){DIAG_NOT_SUPPORTED, .message = message, .site = compiler->builder.site,
                        .origin = getter->id, .is_retried = true});
    return module->faults.count - 1;
}

/* Gives what is left of `is_empty`: the host cannot be asked about an object made in the kernel. */
static IrRef stop_if_empty(Compiler *compiler, const Frame *frame, IrRef is_empty)
{
    IrBuilder *builder = &compiler->builder;
    IrRef receiver = cil_int32(compiler, 0);
    IrRef is_captured = ir_constant(builder->function, IR_BOOL, true);
    if (!frame->method->info.is_static) {
        receiver = cil_query(compiler, cil_object(compiler, frame->arguments[0].value),
                             CIL_QUERY_SOURCE, 0);
        is_captured = ir_binary(builder, IR_NE, receiver, cil_int32(compiler, 0));
    }
    IrRef goes_on = ir_not(builder, ir_binary(builder, IR_AND, is_captured, is_empty));
    IrRef source = ir_resize(builder, receiver, IR_I64, false);
    IrRef arguments = pack_arguments(compiler, frame);
    ir_check(builder, goes_on, add_stop(compiler, frame->method), source, arguments);
    return ir_binary(builder, IR_AND, ir_not(builder, is_captured), is_empty);
}

IrRef cil_test_for_null(Compiler *compiler, IrRef object)
{
    IrBuilder *builder = &compiler->builder;
    IrRef is_null = cil_is_null(compiler, object);
    const Frame *frame = compiler->frame;
    int64_t known = 0;
    /* A strict kernel traps at the store, and the host then runs the iteration itself. */
    if (!frame || !frame->instruction || compiler->request->is_strict ||
        ir_is_constant(builder->function, is_null, &known) || !can_be_repeated(frame))
        return is_null;

    /* A Lazy drops its state when it has its value. */
    const Type *owner = frame->method->owner;
    if (!strcmp(owner->info.name, "System.Lazy`1") &&
        !strcmp(frame->method->info.name, "get_Value"))
        return ir_not(builder, stop_if_empty(compiler, frame, ir_not(builder, is_null)));
    bool is_view = !strcmp(owner->info.name, "System.Collections.Generic.Dictionary`2") &&
                   (!strcmp(frame->method->info.name, "get_Keys") ||
                    !strcmp(frame->method->info.name, "get_Values"));
    return (is_view || !cil_is_library(owner)) && is_test_of_cache(compiler, frame)
               ? stop_if_empty(compiler, frame, is_null)
               : is_null;
}
