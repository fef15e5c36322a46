/* The order of the passes that every kernel gets, whatever its device. */
#include "ir/optimize.h"

#include "ir/lower/fences.h"
#include "ir/opt/passes.h"

/* Runs a pass that cuts edges, and as part of it removes the blocks that it strands. */
#define RUN_AND_PRUNE(pass, function) run_and_prune(#pass, pass, function)

static bool run_and_prune(const char *name, IrPass *pass, IrFunction *function)
{
    bool changed = pass(function);
    if (changed)
        ir_remove_unreachable(function);
    ir_end_function_pass(name, function, changed);
    return changed;
}

static bool simplify_once(IrFunction *function)
{
    bool changed = ir_run_pass(ir_join_blocks, function);
    changed |= ir_run_pass(ir_remove_redundant_phis, function);
    changed |= RUN_AND_PRUNE(ir_gvn, function);
    changed |= ir_run_pass(ir_dce, function);
    changed |= RUN_AND_PRUNE(ir_thread_jumps, function);
    changed |= RUN_AND_PRUNE(ir_skip_empty_blocks, function);
    changed |= RUN_AND_PRUNE(ir_form_checks, function);
    return changed;
}

bool ir_simplify(IrFunction *function)
{
    bool changed = ir_run_pass(ir_remove_unreachable, function);
    while (simplify_once(function))
        changed = true;
    return changed;
}

static bool has_slots(const IrFunction *function)
{
    IR_EACH_VALUE (function, IR_ENTRY_BLOCK, ref)
        if (ir_value(function, ref)->op == IR_SLOT)
            return true;
    return false;
}

/* Promoting the slots that hold addresses frees the slots that those lead to. */
bool ir_sroa(IrFunction *function)
{
    bool changed = ir_run_pass(ir_remove_unreachable, function);
    for (bool progress = true; progress && has_slots(function); changed |= progress) {
        progress = ir_run_pass(ir_promote_slots_once, function) ||
                   ir_run_pass(ir_resolve_slot_choices, function);
        if (progress)
            ir_run_pass(ir_remove_redundant_phis, function);
        ir_run_pass(ir_dce, function);
    }
    return changed;
}

static void promote_and_simplify(IrFunction *function)
{
    ir_sroa(function);
    while (ir_simplify(function) && ir_sroa(function))
        ;
}

/* Selects come last, because they hide the conditions that threading and checks are made from. */
static void flatten(IrFunction *function)
{
    while (RUN_AND_PRUNE(ir_if_convert, function))
        promote_and_simplify(function);
}

static bool optimize_function(IrFunction *function, Diag *diag)
{
    promote_and_simplify(function);
    while (has_slots(function) && RUN_AND_PRUNE(ir_unroll_loops, function))
        promote_and_simplify(function);
    IrRef value_count = function->values.count;
    if (!ir_assign_spaces(function, IR_PRIVATE, diag))
        return false;
    if (function->values.count != value_count)
        promote_and_simplify(function);
    flatten(function);
    return true;
}

/* Keeps the functions that the kernel still reaches, in the order of their first calls. */
static void drop_uncalled(IrModule *module)
{
    uint32_t count = module->functions.count;
    IrFunction **old = arena_copy(&module->scratch, module->functions.items, count * sizeof *old);
    uint32_t *numbers = ARENA_NEW(&module->scratch, uint32_t, count);
    module->functions.count = 1;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *caller = module->functions.items[index];
        IR_EACH_OP (caller, IR_CALL, ref) {
            IrValue *call = ir_value(caller, ref);
            if (!numbers[call->immediate]) {
                numbers[call->immediate] = module->functions.count;
                module->functions.items[module->functions.count++] = old[call->immediate];
            }
            call->immediate = numbers[call->immediate];
        }
    }
    arena_release(&module->scratch);
}

typedef struct Optimization {
    IrModule *module;
    Diag *diag;
} Optimization;

static bool optimize_module(void *state)
{
    const Optimization *optimization = state;
    IrModule *module = optimization->module;
    drop_uncalled(module);
    IR_EACH_FUNCTION (module, function)
        if (!optimize_function(function, optimization->diag))
            return false;
    drop_uncalled(module);
    if (ir_remove_needless_fences(module)) {
        if (!ir_end_pass("remove_needless_fences", module, true, optimization->diag))
            return false;
        for (uint32_t index = 0; index < module->functions.count; index++)
            flatten(module->functions.items[index]);
    }
    return ir_end_pass("optimize", module, true, optimization->diag);
}

bool ir_optimize(IrModule *module, Diag *diag)
{
    return ir_verify(module, false, diag) &&
           arena_protect(optimize_module, &(Optimization){module, diag}, diag) &&
           ir_verify(module, true, diag);
}

/* A fault that cannot happen becomes a return. If nothing else can stop the iteration in its block,
 * no branch leads there either. */
static void remove_fault(IrFunction *function, IrBlockRef block)
{
    IrRef fault = ir_block(function, block)->last;
    IrBuilder builder = {function, block, IR_NONE, ir_value(function, fault)->site};
    ir_remove(function, fault);
    IrRef exit = ir_insert(&builder, IR_RETURN, IR_VOID, 0, function->results.count, NULL);
    IrRef *results = ir_value(function, exit)->operands;
    for (uint32_t position = 0; position < function->results.count; position++)
        results[position] = ir_constant(function, function->results.items[position], 0);

    IR_EACH_VALUE (function, block, ref)
        if (ir_has(function, ref, IR_FAULTS))
            return;
    const IrBlockList *predecessors = &ir_block(function, block)->predecessors;
    for (uint32_t edge = predecessors->count; edge > 0; edge--) {
        IrBlockRef from = predecessors->items[edge - 1];
        if (ir_terminator_op(function, from) == IR_BRANCH)
            ir_decide_branch(function, from, 1 - ir_side_toward(function, from, block));
    }
}

static bool remove_checks(IrFunction *function, const bool *kept)
{
    bool changed = false;
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
        IR_EACH_VALUE (function, block, ref) {
            const IrValue *value = ir_value(function, ref);
            if ((value->op != IR_CHECK && value->op != IR_FAULT) ||
                (kept && kept[value->immediate]))
                continue;
            if (value->op == IR_CHECK)
                ir_remove(function, ref);
            else
                remove_fault(function, block);
            changed = true;
        }
    }
    return changed;
}

void ir_remove_checks(IrModule *module, const bool *kept)
{
    IR_EACH_FUNCTION (module, function)
        if (remove_checks(function, kept)) {
            promote_and_simplify(function);
            flatten(function);
        }
    drop_uncalled(module);
}
