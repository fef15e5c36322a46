#include "cil/import/throws/strict.h"

#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"
#include "ir/analysis/cfg.h"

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
    if (!cil_mimics_mono(compiler))
        return;
    text = arena_format(&compiler->arena, "Mono has a result of its own for %s.", text);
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
        Refusal refusal = compiler->refusals.items[value.immediate];
        uint32_t trap =
            add_trap(compiler, arena_format(&compiler->arena, "%s.", refusal.text), refusal.site);
        ir_remove(function, values.items[k]);
        ir_emit(&(IrBuilder){function, value.block, .site = refusal.site}, IR_FAULT, IR_VOID, trap,
                2, (IrRef[]){zero, zero});
    }
}
