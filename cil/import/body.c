#include "cil/import/body.h"

typedef struct Mark {
    bool starts_instruction, starts_block;
    uint32_t jump_count;
} Mark;

static _Noreturn void refuse_body(Compiler *compiler, const Method *method, uint32_t offset)
{
    cil_refuse(compiler, DIAG_INVALID_IL, "run %s, whose IL is malformed at IL_%04x",
               method->display_name, offset);
}

static void mark_entry(Mark *mark)
{
    mark->starts_block = true;
    mark->jump_count++;
}

static void decode_all(Compiler *compiler, const Method *method, Body *body, Mark *marks)
{
    CilInstruction instruction = {0};
    for (uint32_t offset = 0; offset < body->info.code_bytes; offset = instruction.next_offset) {
        if (!cil_decode(body->info.code, body->info.code_bytes, offset, &instruction))
            refuse_body(compiler, method, offset);
        LIST_PUSH(&compiler->arena, body->instructions, instruction);
        marks[offset].starts_instruction = true;
        for (uint32_t k = 0; k < cil_target_count(&instruction); k++)
            mark_entry(&marks[cil_target(&instruction, k)]);
        if (cil_target_count(&instruction) || !cil_falls_through(&instruction))
            marks[instruction.next_offset].starts_block = true;

        if (instruction.action != CIL_DO_STORE_ARGUMENT &&
            instruction.action != CIL_DO_ARGUMENT_ADDRESS)
            continue;
        if (instruction.operand >= method->parameter_count)
            refuse_body(compiler, method, offset);
        body->argument_varies[instruction.operand] = true;
    }
    if (cil_falls_through(&instruction))
        refuse_body(compiler, method, instruction.offset);
}

static void mark_handlers(Compiler *compiler, const Method *method, const Body *body, Mark *marks)
{
    for (uint32_t k = 0; k < body->info.handler_count; k++) {
        CilHandler handler = body->info.handlers[k];
        if (handler.try_offset >= body->info.code_bytes ||
            handler.handler_offset >= body->info.code_bytes)
            refuse_body(compiler, method, handler.try_offset);
        marks[handler.try_offset].starts_block = true;
        mark_entry(&marks[handler.handler_offset]);
    }
}

static void cut_blocks(Compiler *compiler, const Method *method, Body *body, const Mark *marks)
{
    for (uint32_t offset = 0; offset < body->info.code_bytes; offset++)
        if (marks[offset].starts_block && !marks[offset].starts_instruction)
            refuse_body(compiler, method, offset);

    for (uint32_t k = 0; k < body->instructions.count; k++) {
        uint32_t offset = body->instructions.items[k].offset;
        if (marks[offset].starts_block) {
            bool fallen_into = k && cil_falls_through(&body->instructions.items[k - 1]);
            body->block_at[offset] = body->blocks.count;
            LIST_PUSH(
                &compiler->arena, body->blocks,
                (BodyBlock){.first = k, .entry_count = marks[offset].jump_count + fallen_into});
        }
        body->blocks.items[body->blocks.count - 1].end = k + 1;
    }
}

/* For `p[k]--`, mcs keeps the old number in a local of the pointer's type. That gets a local of its
 * own, from there to the next load. */
static void retype_temporaries(Compiler *compiler, Body *body)
{
    uint32_t declared = body->info.local_count;
    const CilInstruction *end = body->instructions.items + body->instructions.count;
    for (CilInstruction *at = body->instructions.items; at + 2 < end; at++) {
        int64_t local = at[2].operand;
        if (at->action != CIL_DO_LOAD_INDIRECT || at->encoding == CIL_OPERAND_TOKEN ||
            at->detail == CIL_NINT || !cil_is_primitive(at->detail) ||
            at[1].action != CIL_DO_DUPLICATE || at[2].action != CIL_DO_STORE_LOCAL ||
            local >= declared || body->info.locals[local].by_ref ||
            cil_type(compiler, body->info.locals[local].type)->info.kind != CIL_POINTER)
            continue;
        CilInstruction *load = at + 2;
        while (load < end && (load->action != CIL_DO_LOAD_LOCAL || load->operand != local))
            load++;
        if (load < end) {
            at[2].operand = load->operand = body->info.local_count++;
            LIST_PUSH(&compiler->arena, body->temporaries, (CilKind)at->detail);
        }
    }
}

const Body *cil_body(Compiler *compiler, Method *method)
{
    if (method->body)
        return method->body;
    Arena *arena = &compiler->arena;
    CilBodyInfo info = {0};
    if (!compiler->host->read_body(method->id, &info, compiler->diag))
        cil_refuse_as_reported(compiler);
    if (!info.code_bytes)
        return NULL;
    if (info.code_bytes > CIL_VALUE_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT, "run %s, which has more than %d bytes of IL",
                   method->display_name, CIL_VALUE_LIMIT);
    Arena *kept = &compiler->module->arena;
    info.code = arena_copy(info.is_editable ? kept : arena, info.code, info.code_bytes);
    if (info.is_editable)
        LIST_PUSH(kept, compiler->plan->editables,
                  (CilEditable){method->id, info.code, info.code_bytes});
    info.locals = arena_copy(arena, info.locals, info.local_count * sizeof *info.locals);
    info.handlers = arena_copy(arena, info.handlers, info.handler_count * sizeof *info.handlers);

    Body *body = ARENA_NEW(arena, Body, 1);
    body->info = info;
    body->block_at = ARENA_NEW(arena, uint32_t, info.code_bytes);
    body->argument_varies = ARENA_NEW(arena, bool, method->parameter_count);
    Mark *marks = ARENA_NEW(arena, Mark, info.code_bytes + 1);
    mark_entry(&marks[0]);
    decode_all(compiler, method, body, marks);
    retype_temporaries(compiler, body);
    mark_handlers(compiler, method, body, marks);
    cut_blocks(compiler, method, body, marks);
    method->body = body;
    return body;
}
