/* Control flow: walks the blocks of one method, and carries the stack along its edges. */
#include "cil/import/import.h"
#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"

typedef struct Entry {
    IrBlockRef block; /* none until a path reaches it */
    uint32_t depth;
    Variable *stack;
} Entry;

typedef struct Exit {
    IrBlockRef block; /* still without a terminator */
    Operand result;
} Exit;

/* One import of a method's body, or of a finally handler on the way out of its try block. */
typedef struct Flow {
    bool is_handler;
    Entry *entries; /* by the body's block */
    LIST(uint32_t) waiting;
    LIST(Exit) exits;
} Flow;

Operand cil_pop(Compiler *compiler)
{
    OperandList *stack = &compiler->frame->stack;
    if (!stack->count)
        cil_refuse(compiler, DIAG_INVALID_IL, "take a value from an empty stack");
    return stack->items[--stack->count];
}

void cil_push(Compiler *compiler, Operand operand)
{
    LIST_PUSH(&compiler->arena, compiler->frame->stack, operand);
}

void cil_push_value(Compiler *compiler, IrRef value)
{
    cil_push(compiler, cil_operand(value));
}

/* A box may wait on the stack while paths part and join, as in `x.HasFlag(c ? a : b)`. */
static void keep_box(Compiler *compiler, Operand box, Operand arriving)
{
    if (arriving.kind != OPERAND_BOXED || arriving.leaves != box.leaves)
        cil_value(compiler, box);
}

/* Hands the stack to the block at `offset`: as it is over a sole edge, else through slots. */
static IrBlockRef enter(Compiler *compiler, uint32_t offset)
{
    Frame *frame = compiler->frame;
    uint32_t index = frame->body->block_at[offset];
    Entry *entry = &frame->flow->entries[index];
    bool joins = frame->body->blocks.items[index].entry_count > 1;
    if (frame->instruction && offset <= frame->instruction->offset &&
        !cil_is_framework(frame->method->owner))
        compiler->loop_count++;
    if (!entry->block) {
        entry->depth = frame->stack.count;
        entry->stack = ARENA_NEW(&compiler->arena, Variable, entry->depth);
        for (uint32_t k = 0; k < entry->depth; k++) {
            Variable *variable = &entry->stack[k];
            variable->value = frame->stack.items[k];
            if (joins && variable->value.kind != OPERAND_BOXED) {
                variable->type = cil_stack_type(compiler, variable->value);
                variable->slot = cil_variable(compiler, variable->type);
            }
        }
    } else if (entry->depth != frame->stack.count || !joins) {
        cil_refuse(compiler, DIAG_INVALID_IL, "join paths whose stacks differ");
    }
    for (uint32_t k = 0; joins && k < entry->depth; k++) {
        Variable *variable = &entry->stack[k];
        if (!variable->slot) {
            keep_box(compiler, variable->value, frame->stack.items[k]);
            continue;
        }
        cil_store(compiler, variable->slot, frame->stack.items[k], variable->type);
        if (cil_declared_type(variable->value) != cil_declared_type(frame->stack.items[k]))
            variable->value.declared = variable->type;
    }
    if (!entry->block) {
        entry->block = ir_add_block(compiler->builder.function);
        LIST_PUSH(&compiler->arena, frame->flow->waiting, index);
    }
    return entry->block;
}

static void jump(Compiler *compiler, uint32_t offset)
{
    IrBlockRef target = enter(compiler, offset);
    ir_jump(&compiler->builder, target);
}

/* Branches to `offset` if the condition holds, and leaves the builder on the false edge. */
static void branch(Compiler *compiler, IrRef condition, uint32_t offset)
{
    IrBuilder *builder = &compiler->builder;
    int64_t taken = 0;
    if (!ir_is_constant(builder->function, condition, &taken)) {
        IrBlockRef target = enter(compiler, offset);
        IrBlockRef next = ir_add_block(builder->function);
        ir_branch(builder, condition, target, next);
        builder->block = next;
    } else if (taken) {
        jump(compiler, offset);
        cil_stop(compiler);
    }
}

static void place(Compiler *compiler, uint32_t il_offset)
{
    const Frame *frame = compiler->frame;
    Site *site = ARENA_NEW(&compiler->module->arena, Site, 1);
    *site = (Site){.method = frame->method->display_name,
                   .origin = frame->method->id,
                   .il_offset = il_offset,
                   .inlined_at = frame->called_at};
    compiler->builder.site = site;
}

void cil_begin_instruction(Compiler *compiler, const CilInstruction *instruction)
{
    compiler->frame->instruction = instruction;
    place(compiler, instruction->offset);
    if (compiler->finished_values + compiler->builder.function->values.count > CIL_VALUE_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT, "have more than %d operations", CIL_VALUE_LIMIT);
}

static void import_block(Compiler *compiler, void *state)
{
    Frame *frame = compiler->frame;
    uint32_t index = *(uint32_t *)state;
    const BodyBlock *block = &frame->body->blocks.items[index];
    const Entry *entry = &frame->flow->entries[index];
    const CilInstruction *instructions = frame->body->instructions.items;

    compiler->builder.block = entry->block;
    place(compiler, instructions[block->first].offset);
    frame->stack.count = 0;
    frame->constraint = NULL;
    for (uint32_t k = 0; k < entry->depth; k++) {
        const Variable *variable = &entry->stack[k];
        Operand operand =
            variable->slot ? cil_load(compiler, variable->slot, variable->type) : variable->value;
        operand.declared = cil_declared_type(variable->value);
        cil_push(compiler, operand);
    }
    cil_check_handlers(compiler, instructions[block->first].offset);
    cil_raise_if_block_throws(compiler, block);
    cil_raise_if_always_throws(compiler, block);

    for (uint32_t k = block->first; k < block->end; k++) {
        cil_begin_instruction(compiler, &instructions[k]);
        cil_import_instruction(compiler, &instructions[k]);
    }
    jump(compiler, instructions[block->end - 1].next_offset);
}

/* Leaves the builder after all the exits, with the value they carry. */
static Operand join_exits(Compiler *compiler, const Flow *flow, Type *type)
{
    IrBuilder *builder = &compiler->builder;
    if (!flow->exits.count)
        cil_stop(compiler);
    builder->block = flow->exits.items[0].block;
    if (flow->exits.count == 1)
        return flow->exits.items[0].result;

    IrRef slot = cil_variable(compiler, type);
    IrBlockRef joined = ir_add_block(builder->function);
    for (uint32_t k = 0; k < flow->exits.count; k++) {
        builder->block = flow->exits.items[k].block;
        cil_store(compiler, slot, flow->exits.items[k].result, type);
        ir_jump(builder, joined);
    }
    builder->block = joined;
    return cil_load(compiler, slot, type);
}

static Operand import_from(Compiler *compiler, Frame *frame, uint32_t offset, bool is_handler)
{
    if (frame->depth > CIL_CALL_DEPTH_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT, "nest calls more than %d deep", CIL_CALL_DEPTH_LIMIT);
    Frame *outer = compiler->frame;
    Site *site = compiler->builder.site;
    Flow flow = {.is_handler = is_handler,
                 .entries = ARENA_NEW(&compiler->arena, Entry, frame->body->blocks.count)};
    frame->flow = &flow;
    compiler->frame = frame;
    jump(compiler, offset);
    for (uint32_t k = 0; k < flow.waiting.count; k++) {
        uint32_t index = flow.waiting.items[k];
        cil_attempt(compiler, import_block, &index);
    }
    frame->flow = NULL;
    compiler->frame = outer;
    compiler->builder.site = site;
    return join_exits(compiler, &flow,
                      is_handler ? cil_type_of_kind(compiler, CIL_VOID) : frame->method->result);
}

/* Refuses a mix of `ret` and `endfinally` now, because join_exits cannot give up half way. */
static _Noreturn void leave_flow(Compiler *compiler, Operand result, bool ends_handler)
{
    if (ends_handler != compiler->frame->flow->is_handler)
        cil_refuse(compiler, DIAG_INVALID_IL, "%s a finally handler",
                   ends_handler ? "use endfinally outside" : "return from");
    LIST_PUSH(&compiler->arena, compiler->frame->flow->exits,
              (Exit){compiler->builder.block, result});
    cil_stop(compiler);
}

static bool protects(CilHandler handler, uint32_t offset)
{
    return offset - handler.try_offset < handler.try_length;
}

/* A fault undoes the whole loop, so a finally handler matters only on the normal ways out. */
static void run_finally_handlers(Compiler *compiler, uint32_t from, uint32_t to)
{
    const Body *body = compiler->frame->body;
    for (uint32_t k = 0; k < body->info.handler_count; k++) {
        CilHandler handler = body->info.handlers[k];
        if (handler.kind != CIL_HANDLER_FINALLY || !protects(handler, from) ||
            protects(handler, to))
            continue;
        Frame frame = *compiler->frame;
        frame.stack = (OperandList){0};
        frame.depth++;
        import_from(compiler, &frame, handler.handler_offset, true);
    }
}

static void import_switch(Compiler *compiler, const CilInstruction *instruction)
{
    IrRef value = cil_integer(compiler, cil_pop(compiler));
    for (uint32_t k = 0; k < cil_target_count(instruction); k++) {
        IrRef label = ir_constant(compiler->builder.function, cil_ir_type(compiler, value), k);
        if (cil_target(instruction, k) != instruction->next_offset)
            branch(compiler, ir_binary(&compiler->builder, IR_EQ, value, label),
                   cil_target(instruction, k));
    }
}

static _Noreturn void import_return(Compiler *compiler)
{
    Type *type = compiler->frame->method->result;
    if (type->info.kind == CIL_VOID)
        leave_flow(compiler, cil_default(compiler, type), false);
    leave_flow(compiler, cil_coerce(compiler, cil_pop(compiler), type), false);
}

void cil_import_control(Compiler *compiler, const CilInstruction *instruction)
{
    switch (instruction->action) {
    case CIL_DO_BRANCH_IF_TRUE:
        branch(compiler, cil_is_true(compiler, cil_pop(compiler)), cil_target(instruction, 0));
        return;
    case CIL_DO_BRANCH_IF_FALSE:
        branch(compiler, ir_not(&compiler->builder, cil_is_true(compiler, cil_pop(compiler))),
               cil_target(instruction, 0));
        return;
    case CIL_DO_BRANCH_COMPARE: {
        Operand right = cil_pop(compiler);
        Operand left = cil_pop(compiler);
        branch(compiler, cil_compare(compiler, instruction->detail, left, right),
               cil_target(instruction, 0));
        return;
    }
    case CIL_DO_SWITCH:
        import_switch(compiler, instruction);
        return;
    case CIL_DO_LEAVE:
        compiler->frame->stack.count = 0;
        run_finally_handlers(compiler, instruction->offset, cil_target(instruction, 0));
        break;
    case CIL_DO_RETURN:
        import_return(compiler);
    case CIL_DO_END_FINALLY:
        leave_flow(compiler, cil_default(compiler, cil_type_of_kind(compiler, CIL_VOID)), true);
    default:
        break;
    }
    jump(compiler, cil_target(instruction, 0));
    cil_stop(compiler);
}

static Variable *bind_arguments(Compiler *compiler, const Method *method, const Operand *arguments,
                                bool all_vary)
{
    Variable *variables = ARENA_NEW(&compiler->arena, Variable, method->parameter_count);
    for (uint32_t k = 0; k < method->parameter_count; k++) {
        variables[k].type = method->parameters[k];
        if (all_vary || method->body->argument_varies[k])
            variables[k].slot = cil_spill(compiler, arguments[k], variables[k].type);
        else
            variables[k].value = cil_coerce(compiler, arguments[k], variables[k].type);
    }
    return variables;
}

static Variable *make_locals(Compiler *compiler, const Body *body)
{
    Variable *variables = ARENA_NEW(&compiler->arena, Variable, body->info.local_count);
    uint32_t declared = body->info.local_count - body->temporaries.count;
    for (uint32_t k = 0; k < body->info.local_count; k++) {
        variables[k].type = k < declared
                                ? cil_type_use(compiler, body->info.locals[k])
                                : cil_type_of_kind(compiler, body->temporaries.items[k - declared]);
        variables[k].slot = cil_variable(compiler, variables[k].type);
        cil_clear(compiler, variables[k].slot);
    }
    return variables;
}

/* Drivers' compilers take far longer than linear time in the loops of one function. */
static uint32_t inlining_cost(const Compiler *compiler)
{
    enum { LOOP_COST = 600 };
    return compiler->builder.function->values.count + (LOOP_COST * compiler->loop_count);
}

static Operand import_body(Compiler *compiler, Method *method, const Operand *arguments,
                           bool as_loop)
{
    const Body *body = cil_body(compiler, method);
    if (!body)
        cil_refuse(compiler, DIAG_RUNTIME_CALL, "call %s, which has no IL", method->display_name);
    Variable *variables = bind_arguments(compiler, method, arguments, as_loop);
    IrBlockRef restart = as_loop ? ir_add_block(compiler->builder.function) : IR_NONE;
    if (restart) {
        ir_jump(&compiler->builder, restart);
        compiler->builder.block = restart;
    }
    Frame frame = {
        .method = method,
        .body = body,
        .arguments = variables,
        .restart = restart,
        .locals = make_locals(compiler, body),
        .called_at = compiler->builder.site,
        .caller = compiler->frame,
        .depth = compiler->frame ? compiler->frame->depth + 1 : compiler->resumed_depth,
    };
    uint32_t cost_before = inlining_cost(compiler);
    Operand result = import_from(compiler, &frame, 0, false);
    method->last_inlined_cost = inlining_cost(compiler) - cost_before;
    method->inlined_cost += method->last_inlined_cost;
    return result;
}

Operand cil_inline(Compiler *compiler, Method *method, const Operand *arguments)
{
    return import_body(compiler, method, arguments, false);
}

/* A Debug build gets there by a jump, and by way of a local. */
static bool only_returns_after(const Body *body, const CilInstruction *call)
{
    enum { STEP_LIMIT = 8 };
    const CilInstruction *next = call + 1, *store = NULL;
    for (int step = 0;
         step < STEP_LIMIT && next < body->instructions.items + body->instructions.count; step++) {
        if (next->action == CIL_DO_RETURN)
            return !store;
        if (next->action == CIL_DO_JUMP) {
            next = &body->instructions
                        .items[body->blocks.items[body->block_at[cil_target(next, 0)]].first];
            continue;
        }
        if (next->action == CIL_DO_STORE_LOCAL && !store)
            store = next;
        else if (next->action == CIL_DO_LOAD_LOCAL && store && store->operand == next->operand)
            store = NULL;
        else if (next->action != CIL_DO_NOTHING)
            return false;
        next++;
    }
    return false;
}

static bool has_tail_call(Compiler *compiler, Method *method)
{
    const Body *body = cil_body(compiler, method);
    for (uint32_t k = 0; body && k < body->instructions.count; k++) {
        const CilInstruction *call = &body->instructions.items[k];
        if ((call->action == CIL_DO_CALL || call->action == CIL_DO_CALL_VIRTUAL) &&
            only_returns_after(body, call) &&
            cil_token_method(compiler, method, call->operand) == method)
            return true;
    }
    return false;
}

/* A pointer may be to a local of the level that the jump would end. */
Operand cil_inline_as_loop(Compiler *compiler, Method *method, const Operand *arguments)
{
    bool takes_pointers = false;
    for (uint32_t k = 0; k < method->parameter_count; k++)
        takes_pointers |= cil_layout(compiler, method->parameters[k])->has_pointers;
    return import_body(compiler, method, arguments,
                       !takes_pointers && has_tail_call(compiler, method));
}

/* Copies that are left for other calls would each be a loop, which takes long to resolve. */
static bool are_all_tail_calls(const Body *body, const CilInstruction *call)
{
    const CilInstruction *end = body->instructions.items + body->instructions.count;
    for (const CilInstruction *other = body->instructions.items; other < end; other++)
        if (other->encoding == CIL_OPERAND_TOKEN && other->operand == call->operand &&
            !only_returns_after(body, other))
            return false;
    return true;
}

void cil_jump_if_tail_call(Compiler *compiler, Method *method, const Operand *arguments)
{
    const Frame *frame = compiler->frame;
    if (!frame->restart || frame->method != method || method->info.is_virtual ||
        frame->stack.count || !are_all_tail_calls(frame->body, frame->instruction))
        return;
    if (frame->instruction->action == CIL_DO_CALL_VIRTUAL && !method->info.is_static)
        cil_check_not_null(compiler, cil_object(compiler, arguments[0]), FAULT_NULL);
    for (uint32_t k = 0; k < method->parameter_count; k++)
        cil_store(compiler, frame->arguments[k].slot, arguments[k], method->parameters[k]);
    ir_jump(&compiler->builder, frame->restart);
    cil_stop(compiler);
}
