#include "cil/advice.h"
#include "cil/compiler.h"
#include "cil/metadata/names.h"

#include <stdarg.h>
#include <string.h>

bool cil_attempt(Compiler *compiler, CompilerWork *work, void *state)
{
    jmp_buf escape;
    jmp_buf *outer_escape = compiler->escape;
    struct Frame *frame = compiler->frame;
    compiler->escape = &escape;
    if (setjmp(escape)) {
        compiler->escape = outer_escape;
        compiler->frame = frame;
        compiler->type_depth = 0;
        return false;
    }
    work(compiler, state);
    compiler->escape = outer_escape;
    return true;
}

void cil_stop(Compiler *compiler)
{
    longjmp(*compiler->escape, 1);
}

void cil_end_block(Compiler *compiler, IrOp op, int64_t immediate, uint32_t operand_count,
                   const IrRef *operands)
{
    IrBuilder *builder = &compiler->builder;
    if (builder->before) {
        ir_split_block(builder->function, builder->before);
        builder->before = IR_NONE;
    }
    ir_emit(builder, op, IR_VOID, immediate, operand_count, operands);
    cil_stop(compiler);
}

static _Noreturn void end_path(Compiler *compiler, DiagCode code, const char *text)
{
    LIST_PUSH(&compiler->arena, compiler->refusals, (Refusal){code, text, compiler->builder.site});
    cil_end_block(compiler, IR_REFUSE, compiler->refusals.count - 1, 0, NULL);
}

void cil_refuse(Compiler *compiler, DiagCode code, const char *format, ...)
{
    char *text = compiler->diag->message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof compiler->diag->message, format, arguments);
    va_end(arguments);
    end_path(compiler, code, arena_format(&compiler->arena, "A kernel cannot %s", text));
}

void cil_refuse_as_reported(Compiler *compiler)
{
    /* The remedy is added again, with the call chain, when this is reported. */
    Diag *diag = compiler->diag;
    end_path(compiler, diag->code,
             arena_format(&compiler->arena, "%.*s", (int)diag->cause_bytes, diag->message));
}

/* Users cannot change the framework, so blame their own call of it. */
static void blame_caller(Compiler *compiler, void *state)
{
    Refusal *refusal = state;
    while (
        refusal->site && refusal->site->inlined_at &&
        cil_starts_with(cil_method(compiler, (CilMethodId)refusal->site->origin)->owner->info.name,
                        "ParallelGpu.Kernels."))
        refusal->site = refusal->site->inlined_at;
    const Method *called = NULL;
    while (refusal->site && refusal->site->inlined_at) {
        const Method *method = cil_method(compiler, (CilMethodId)refusal->site->origin);
        if (!cil_is_library(method->owner))
            break;
        called = method;
        refusal->site = refusal->site->inlined_at;
    }
    if (!called || refusal->remedy || refusal->code == DIAG_LIMIT ||
        !diag_is_refusal(refusal->code))
        return;

    const char *reason = "needs the managed runtime";
    if (refusal->code == DIAG_CAPTURE_WRITE &&
        cil_starts_with(called->owner->info.name, "System.Collections."))
        refusal->code = DIAG_SHAPE_CHANGE;
    if (refusal->code == DIAG_SHAPE_CHANGE)
        reason = "changes the shape of a collection";
    else if (refusal->code == DIAG_CAPTURE_WRITE)
        reason = "writes to a captured object or a static";
    else if (refusal->code == DIAG_BOXING)
        reason = "boxes a value";
    else if (refusal->code == DIAG_ALLOCATION)
        reason = "allocates on the heap";
    else
        refusal->code = DIAG_RUNTIME_CALL;
    refusal->text = arena_format(&compiler->arena, "A kernel cannot call %s, which %s",
                                 called->display_name, reason);
}

bool cil_find_line(const CilHost *host, Arena *arena, Site *site)
{
    CilLine line = {0};
    if (!host->find_line((CilMethodId)site->origin, site->il_offset, &line))
        return false;
    site->file = arena_string(arena, line.file);
    site->line = line.line;
    return true;
}

Refusal cil_explain(Compiler *compiler, Refusal refusal)
{
    cil_attempt(compiler, cil_advise_on_query, &refusal);
    cil_attempt(compiler, blame_caller, &refusal);
    cil_attempt(compiler, cil_advise, &refusal);
    return refusal;
}

bool cil_report(Compiler *compiler, Refusal refusal)
{
    refusal = cil_explain(compiler, refusal);
    for (Site *site = refusal.site; site; site = site->inlined_at)
        cil_find_line(compiler->host, &compiler->arena, site);
    return diag_refuse(compiler->diag, refusal.code, refusal.site, refusal.text, refusal.remedy);
}
