#include "cil/import/throws/strict.h"

#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/nest.h"

static uint32_t add_trap(Compiler *compiler, const char *text, Site *site)
{
    IrModule *module = compiler->module;
    IrFault trap = {DIAG_NOT_SUPPORTED, .message = arena_string(&module->arena, text),
                    .site = site};
    LIST_PUSH(&module->arena, module->faults, trap);
    return module->faults.count - 1;
}

void cil_check_as_on_mono(Compiler *compiler, IrRef condition, const char *text)
{
    if (cil_mimics_mono(compiler))
        cil_check_as_on_host(compiler, condition, text);
}

void cil_check_as_on_host(Compiler *compiler, IrRef condition, const char *text)
{
    text = arena_format(&compiler->arena, "%s has a result of its own for %s.",
                        cil_mimics_mono(compiler) ? "Mono" : ".NET 8", text);
    ir_check(&compiler->builder, condition, add_trap(compiler, text, compiler->builder.site),
             IR_NONE, IR_NONE);
}

bool cil_is_strict_here(Compiler *compiler)
{
    const Site *site = compiler->builder.site;
    if (!compiler->request->is_strict || !site)
        return false;
    const Type *owner = cil_method(compiler, (CilMethodId)site->origin)->owner;
    return !cil_is_framework(owner) ||
           cil_starts_with(owner->info.name, "System.Collections.Concurrent.") ||
           cil_starts_with(owner->info.name, "System.Numerics.Tensors.");
}

void cil_refuse_signal(Compiler *compiler)
{
    if (cil_is_strict_here(compiler))
        cil_refuse(compiler, DIAG_RUNTIME_CALL,
                   "stand in for a volatile access, which another thread may take part in");
}

void cil_trap_refusals(Compiler *compiler)
{
    if (!compiler->request->is_strict)
        return;
    IrFunction *function = compiler->builder.function;
    IrRefList values = ir_values_in_order(function, &compiler->arena);
    bool returns = false;
    for (uint32_t k = 0; k < values.count; k++)
        returns |= ir_value(function, values.items[k])->op == IR_RETURN;
    IrRef zero = ir_constant(function, IR_I32, 0);
    for (uint32_t k = 0; returns && k < values.count; k++) {
        IrValue value = *ir_value(function, values.items[k]);
        if (value.op != IR_REFUSE)
            continue;
        compiler->builder = ir_builder_before(function, values.items[k]);
        Refusal refusal = cil_explain(compiler, compiler->refusals.items[value.immediate]);
        const char *text =
            refusal.remedy ? arena_format(&compiler->arena, "%s; %s.", refusal.text, refusal.remedy)
                           : arena_format(&compiler->arena, "%s.", refusal.text);
        uint32_t trap = add_trap(compiler, text, refusal.site);
        IrBlockRef block = ir_value(function, values.items[k])->block; /* explaining may split it */
        ir_remove(function, values.items[k]);
        ir_emit(&(IrBuilder){function, block, .site = refusal.site}, IR_FAULT, IR_VOID, trap, 2,
                (IrRef[]){zero, zero});
    }
}

/* A loop with a uniform exit is left for the launch to decline: it looks meant to wait. */
static bool ends_only_on_first_trip(const IrNest *nest, uint32_t number)
{
    const IrFunction *function = nest->function;
    const IrLoop *loop = &nest->loops.loops[number];
    for (uint32_t k = 0; k < loop->exits.count; k++) {
        IrEdge exit = loop->exits.items[k];
        IrRef condition = ir_operand(function, ir_block(function, exit.from)->last, 0);
        if (ir_is_uniform(nest, condition) || (ir_terminator_op(function, exit.to) != IR_FAULT &&
                                               ir_varies_in(nest, condition, number)))
            return false;
    }
    return loop->exits.count > 0;
}

static void trap_edge(Compiler *compiler, IrFunction *function, IrEdge edge)
{
    Site *site = ir_value(function, ir_block(function, edge.from)->last)->site;
    uint32_t side = ir_block(function, edge.from)->successors[0] != edge.to;
    IrBlockRef block = ir_split_edge(function, edge.from, side);
    ir_remove(function, ir_block(function, block)->last);
    IrRef zero = ir_constant(function, IR_I32, 0);
    ir_emit(&(IrBuilder){function, block, .site = site}, IR_FAULT, IR_VOID,
            add_trap(compiler, "An inner loop may wait for another thread.", site), 2,
            (IrRef[]){zero, zero});
}

bool cil_trap_endless_loops(Compiler *compiler)
{
    if (!compiler->request->is_strict)
        return false;
    Arena *arena = &compiler->arena;
    IrProvenance provenance = ir_provenance(compiler->module, arena);
    bool changed = false;
    IR_EACH_FUNCTION (compiler->module, function) {
        IrNest nest = ir_nest(function, &provenance, arena);
        LIST(IrEdge) back_edges = {0};
        for (uint32_t number = 1; number < nest.loops.count; number++) {
            if (!ends_only_on_first_trip(&nest, number))
                continue;
            IrBlockRef header = nest.loops.loops[number].header;
            const IrBlockList *before = &ir_block(function, header)->predecessors;
            for (uint32_t k = 0; k < before->count; k++)
                if (ir_loop_contains(&nest.loops, number, before->items[k]))
                    LIST_PUSH(arena, back_edges, (IrEdge){before->items[k], header});
        }
        for (uint32_t k = 0; k < back_edges.count; k++)
            trap_edge(compiler, function, back_edges.items[k]);
        changed |= back_edges.count > 0;
    }
    return changed;
}
