/* Lowers a grouped kernel for a GPU, where each item is a thread, so that no barrier can hang. */
#include "ir/group/cut.h"
#include "ir/optimize.h"

typedef struct Lowering {
    IrModule *module;
    IrGroupThreads threads;
    Diag *diag;
} Lowering;

/* One thread may raise the flag while another looks at it, so both do so atomically. */
static IrRef merge_into_flag(IrBuilder *builder, int64_t bits)
{
    return ir_insert(builder, IR_ATOMIC, IR_I32, IR_ATOMIC_OR, 2,
                     (IrRef[]){group_memory(builder), group_integer(builder, bits)});
}

/* A thread that faults ends, but the others might then wait forever for what it was to write or
 * send. So it raises a flag, which they look at after each point. */
static void stop_after_faults(const GroupCut *cut, IrRefList faults)
{
    IrFunction *function = cut->function;
    for (uint32_t k = 0; k < faults.count; k++) {
        IrBuilder builder = ir_builder_before(function, faults.items[k]);
        merge_into_flag(&builder, 1);
    }
    IrBuilder stop = {function, ir_add_block(function)};
    ir_insert(&stop, IR_RETURN, IR_VOID, 0, 0, NULL);
    for (uint32_t number = 0; number < cut->points.count; number++) {
        const IrRefList *operations = &cut->points.items[number].operations;
        IrValue last = *ir_value(function, operations->items[operations->count - 1]);
        IrBlockRef rest = ir_split_block(function, last.next);
        IrBuilder builder = {function, last.block, IR_NONE, last.site};
        if (last.op != IR_BARRIER) /* shuffles and ballots do not order memory */
            ir_insert(&builder, IR_BARRIER, IR_VOID, IR_BARRIER_WARP, 0, NULL);
        IrRef flag = merge_into_flag(&builder, 0);
        ir_branch(&builder, ir_binary(&builder, IR_EQ, flag, group_integer(&builder, 0)), rest,
                  stop.block);
    }
}

/* Turns each check into a branch to a fault, and returns all the faults. */
static IrRefList expand_checks(IrFunction *function)
{
    IrRefList checks = group_values_of(function, IR_CHECK);
    for (uint32_t k = checks.count; k-- > 0;) {
        IrRef ref = checks.items[k];
        IrValue check = *ir_value(function, ref);
        IrBlockRef rest = ir_split_block(function, ref);
        IrBuilder failure = {function, ir_add_block(function), IR_NONE, check.site};
        ir_insert(&failure, IR_FAULT, IR_VOID, check.immediate, check.operand_count - 1,
                  check.operands + 1);
        ir_branch(&(IrBuilder){function, check.block, IR_NONE, check.site},
                  ir_operand(function, ref, 0), rest, failure.block);
        ir_remove(function, ref);
    }
    return group_values_of(function, IR_FAULT);
}

static void widen_barriers(IrFunction *function)
{
    IR_EACH_OP (function, IR_BARRIER, barrier)
        ir_value(function, barrier)->immediate = IR_BARRIER_GROUP;
}

/* Serves devices on which every item must run every barrier. Returns whether the kernel still needs
 * lockstep. */
static bool provide_warps(GroupCut *cut, IrGroupThreads threads)
{
    bool is_native = threads == IR_THREADS_IN_SUB_GROUPS && group_suits_sub_groups(cut);
    bool may_part = !is_native && group_find_divergence(cut, false).points_split;
    if (!is_native && group_emulate_warps(cut->function))
        *cut = group_find_points(cut->function);
    if (!may_part)
        widen_barriers(cut->function);
    return may_part;
}

/* Returns whether the kernel now uses the flags. */
static bool keep_groups_together(IrFunction *function, IrGroupThreads threads)
{
    bool waits = group_count_waits(function) != 0;
    GroupCut cut = {0};
    IrRefList faults = {0};
    if (waits) {
        faults = expand_checks(function);
        cut = group_find_points(function);
    }
    bool uses_flags = faults.count != 0;
    if (waits && threads != IR_THREADS_MAY_LEAVE)
        uses_flags = provide_warps(&cut, threads);
    IrBuilder entry = ir_builder_after_phis(function, IR_ENTRY_BLOCK);
    group_index_by_iteration(&entry);
    if (uses_flags && threads != IR_THREADS_MAY_LEAVE)
        group_run_in_lockstep(&cut);
    else if (uses_flags)
        stop_after_faults(&cut, faults);
    return uses_flags;
}

static void zero_memory(IrFunction *function, uint32_t first_byte, bool for_pocl)
{
    IrGroupGeometry geometry = ir_group_geometry(function->module);
    if (first_byte == geometry.zeroed_bytes)
        return;
    IrRef start = ir_block(function, IR_ENTRY_BLOCK)->first;
    IrBuilder builder = ir_builder_before(function, start);
    IrRef item = ir_binary(&builder, IR_UREM, ir_blockless(function, IR_ITERATION, IR_I32, 0),
                           group_integer(&builder, geometry.size));
    IrRef first =
        ir_binary(&builder, IR_ADD, item, group_integer(&builder, first_byte / sizeof(int64_t)));
    IrRef end = group_integer(&builder, geometry.zeroed_bytes / sizeof(int64_t));
    ir_zero_words(&builder, group_memory(&builder), IR_I64, first, end, geometry.size);
    if (for_pocl)
        group_wait_in_a_loop(&builder);
    else
        ir_insert(&builder, IR_BARRIER, IR_VOID, IR_BARRIER_GROUP, 0, NULL);

    IrBuilder entry = ir_builder_at_end(function, IR_ENTRY_BLOCK);
    IR_EACH_VALUE (function, builder.block, ref)
        if (ir_value(function, ref)->op == IR_SLOT || ir_value(function, ref)->op == IR_LAUNCH)
            ir_move(&entry, ref);
}

static bool lower(void *state)
{
    const Lowering *job = state;
    IrFunction *function = job->module->functions.items[0];
    bool for_pocl = job->threads == IR_THREADS_OF_POCL && group_count_waits(function);
    bool uses_flags = keep_groups_together(function, job->threads);
    ir_sroa(function);
    zero_memory(function, uses_flags || for_pocl ? 0 : IR_GROUP_RESERVED_BYTES, for_pocl);
    if (!ir_optimize(job->module, job->diag))
        return false;
    if (for_pocl)
        group_hide_delayed_values(function);
    IR_EACH_OP (function, IR_GROUP, memory)
        ir_value(function, memory)->type = IR_SHARED;
    if (!ir_assign_spaces(function, IR_SHARED, job->diag))
        return false;
    ir_simplify(function);
    return ir_verify(job->module, true, job->diag);
}

bool ir_group_lower(IrModule *module, IrGroupThreads threads, Diag *diag)
{
    return arena_protect(lower, &(Lowering){module, threads, diag}, diag);
}
