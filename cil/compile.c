/* The front end: imports a method, resolves its references, optimises, and checks the limits. */
#include "cil/allocate/allocate.h"
#include "cil/import/import.h"
#include "cil/import/initialisers.h"
#include "cil/import/throws/strict.h"
#include "cil/recursion.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/links.h"
#include "cil/resolve/resolve.h"
#include "cil/resolve/writes.h"
#include "ir/analysis/provenance.h"
#include "ir/group/group.h"
#include "ir/optimize.h"
#include "ir/support/sizes.h"

static void import_kernel(Compiler *compiler, void *state)
{
    (void)state;
    IrModule *module = compiler->module;
    IrFunction *function = compiler->builder.function;
    Method *method = cil_method(compiler, compiler->request->method);
    module->name = function->name = method->display_name;
    const Type *index =
        method->info.parameter_count == 1 ? method->parameters[method->parameter_count - 1] : NULL;
    if (!index || (index->info.kind != CIL_I32 && index->info.kind != CIL_I64) ||
        method->result->info.kind != CIL_VOID)
        cil_refuse(compiler, DIAG_DELEGATE,
                   "be %s: a loop body takes one int or long and returns nothing",
                   method->display_name);
    module->index_type = index->ir_type;

    Operand arguments[2];
    arguments[0] = cil_operand(cil_instance(compiler, cil_root_source(compiler), IR_NONE));
    arguments[method->parameter_count - 1] =
        cil_operand(ir_blockless(function, IR_ITERATION, index->ir_type, 0));
    cil_call_on_object(compiler, method, arguments);
    ir_emit(&compiler->builder, IR_RETURN, IR_VOID, 0, 0, NULL);
}

static bool build_function(Compiler *compiler, IrFunction *function, Site *called_at,
                           CompilerWork *import, void *state)
{
    compiler->builder =
        (IrBuilder){.function = function, .block = IR_ENTRY_BLOCK, .site = called_at};
    compiler->unused_slot = IR_NONE;
    cil_attempt(compiler, import, state);
    bool accepted = cil_resolve(compiler);
    compiler->finished_values += function->values.count;
    return accepted;
}

/* Phis can make a kernel far larger than its IL: one for each variable at each join. */
static bool check_size(const Compiler *compiler)
{
    return ir_operation_count(compiler->module) <= CIL_OPTIMISED_LIMIT ||
           diag_fail(compiler->diag, DIAG_LIMIT, NULL,
                     "A kernel cannot have more than %d operations after folding, as %s does",
                     CIL_OPTIMISED_LIMIT, compiler->module->name);
}

/* Refuses a shared array whose length is not known before the launch. */
static bool check_shared_lengths(Compiler *compiler)
{
    Diag *diag = compiler->diag;
    bool *sizing = ARENA_NEW(&compiler->arena, bool, compiler->module->parameters.count);
    if (ir_group_find_sizing(compiler->module, sizing, diag))
        return true;
    const char *text =
        arena_format(&compiler->arena, "%.*s", (int)diag->cause_bytes, diag->message);
    return cil_report(compiler, (Refusal){diag->code, text, (Site *)diag->site});
}

static bool has_new_writes(const Writes *writes)
{
    return writes->places.count > writes->settled_count;
}

static bool compile(void *state)
{
    Compiler *compiler = state;
    IrModule *module = compiler->module;
    if (!build_function(compiler, ir_add_function(module, module->name), NULL, import_kernel, NULL))
        return false;
    for (uint32_t k = 0; k < compiler->outlines.count; k++) {
        Outline *outline = compiler->outlines.items[k];
        compiler->outline = outline;
        if (!build_function(compiler, outline->function, outline->called_at, cil_import_outline,
                            outline))
            return false;
    }
    if (has_new_writes(compiler->writes) || !cil_confirm_cases(compiler))
        return false;
    if (!cil_remove_recursion(compiler))
        return false;
    if (ir_private_bytes(module) > CIL_ARRAY_LIMIT_BYTES + MIB(1))
        return diag_fail(
            compiler->diag, DIAG_LIMIT, NULL,
            "A kernel cannot have more than %d MiB of constant size in one iteration, as %s does",
            CIL_ARRAY_LIMIT_BYTES >> 20, module->name);
    if (!cil_finish_plan(compiler))
        return diag_fail(compiler->diag, DIAG_LIMIT, NULL,
                         "A kernel cannot capture more than %d values, as %s does",
                         IR_PARAMETER_LIMIT, module->name);
    cil_type_outline_arguments(compiler);
    if (!check_size(compiler) || !ir_optimize(module, compiler->diag))
        return false;
    if (cil_trap_endless_loops(compiler) && !ir_optimize(module, compiler->diag))
        return false;
    if (cil_follows(compiler) && !cil_finish_following(compiler))
        return false;
    cil_list_initialisers(compiler);
    for (uint32_t k = 0; k < compiler->plan->new_rows.count; k++)
        compiler->plan->new_rows.items[k].uses = ir_parameter_uses(module, &module->arena);
    return !compiler->launch || check_shared_lengths(compiler);
}

static bool try_compile(const CilRequest *request, Writes *writes, PooledSites *pooled,
                        Links *links, CilKernel *kernel, Diag *diag)
{
    *kernel = (CilKernel){.module = ir_module_create("kernel", IR_I32, diag)};
    if (!kernel->module)
        return false;
    Compiler compiler = {.request = request,
                         .host = request->host,
                         .module = kernel->module,
                         .plan = &kernel->plan,
                         .writes = writes,
                         .pooled = pooled,
                         .links = links,
                         .diag = diag};
    bool compiled = arena_protect(compile, &compiler, diag);
    arena_release(&compiler.arena);
    arena_release(&compiler.resolver_arena);
    if (!compiled) {
        ir_module_destroy(kernel->module);
        *kernel = (CilKernel){0};
    }
    return compiled;
}

bool cil_compile(const CilRequest *request, CilKernel *kernel, Diag *diag)
{
    Writes writes = {0};
    PooledSites pooled = {0};
    Links links = {0};
    bool compiled = false;
    for (bool repeats = true; repeats && !compiled;) {
        writes.settled_count = writes.places.count;
        writes.settled_row_count = writes.rows.count;
        pooled.settled_count = pooled.count;
        diag->code = DIAG_NONE;
        compiled = try_compile(request, &writes, &pooled, &links, kernel, diag);

        /* A store of a row may yet fold away, so it counts only if nothing else is to be tried. */
        bool has_learnt = has_new_writes(&writes) || cil_has_new_pools(&pooled) || links.has_learnt;
        links.has_learnt = false;
        if (has_learnt)
            writes.rows.count = writes.settled_row_count;
        repeats = (has_learnt || writes.rows.count > writes.settled_row_count ||
                   cil_give_up_links(&links)) &&
                  diag->code != DIAG_OUT_OF_MEMORY;
    }
    arena_release(&writes.arena);
    arena_release(&pooled.arena);
    arena_release(&links.arena);
    return compiled;
}
