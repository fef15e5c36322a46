/* A grouped kernel for a GPU, where each item is a thread. */
#include "ir/group/cut.h"
#include "ir/passes.h"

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

/* Returns whether the kernel now uses the flags. */
static bool keep_groups_together(IrFunction *function, IrGroupThreads threads)
{
    bool waits = group_count_waits(function) != 0;
    GroupCut cut = {0};
    IrRefList faults = {0};
    if (waits) {
        faults = group_open_checks(function);
        cut = group_find_points(function);
    }
    bool uses_flags = faults.count != 0;
    if (waits && threads != IR_THREADS_MAY_LEAVE)
        uses_flags = group_find_variance(&cut, false).points_split;
    IrBuilder entry = ir_builder_after_phis(function, IR_ENTRY_BLOCK);
    group_index_by_iteration(&entry);
    if (uses_flags && threads != IR_THREADS_MAY_LEAVE)
        group_run_in_lockstep(&cut);
    else if (uses_flags)
        stop_after_faults(&cut, faults);
    return uses_flags;
}

/* PoCL's other method, of which more below, gives each item a slot of its own only if it sees the
 * slot used on both sides of a barrier, and overlooks uses through a pointer that was made earlier.
 * This code never runs. */
static void use_slots(IrBuilder *builder, IrRef flag, IrRef index)
{
    IrRefList slots = group_values_of(builder->function, IR_SLOT);
    for (uint32_t k = 0; k < slots.count; k++) {
        IrRef place = ir_element(builder, slots.items[k], index, 1);
        ir_store(builder, flag, ir_load(builder, IR_I8, place, 1), 1);
        ir_store(builder, place, ir_resize(builder, index, IR_I8, false), 1);
    }
}

/* PoCL's usual way to compile barriers gives wrong code for some loops. It has a sound one too,
 * which it takes for a kernel that has a barrier in a loop with two exits. This is such a loop; the
 * flag is zero, so it ends at once. */
static void wait_in_a_loop(IrBuilder *builder)
{
    IrFunction *function = builder->function;
    IrBlockRef rest = ir_split_block(function, builder->before);
    IrBlockRef header = ir_add_block(function);
    IrBuilder loop = {function, builder->block};
    ir_jump(&loop, header);
    loop.block = header;
    for (int way_out = 0; way_out < 2; way_out++) {
        ir_insert(&loop, IR_BARRIER, IR_VOID, IR_BARRIER_GROUP, 0, NULL);
        IrRef last =
            ir_offset(&loop, group_memory(&loop), IR_GROUP_RESERVED_BYTES - sizeof(int32_t));
        IrRef flag = ir_load(&loop, IR_I32, last, sizeof(int32_t));
        group_leave_if(&loop, ir_binary(&loop, IR_EQ, flag, group_integer(&loop, way_out)), rest);
        use_slots(&loop, last, flag);
    }
    ir_jump(&loop, header);
    builder->block = rest;
}

static void zero_memory(IrFunction *function, uint32_t first_byte, bool for_pocl)
{
    IrGroupShape shape = ir_group_shape(function->module);
    if (first_byte == shape.zeroed_bytes)
        return;
    IrRef start = ir_block(function, IR_ENTRY_BLOCK)->first;
    IrBuilder builder = ir_builder_before(function, start);
    IrRef item = ir_binary(&builder, IR_UREM, ir_floating(function, IR_ITERATION, IR_I32, 0),
                           group_integer(&builder, shape.size));
    IrRef first =
        ir_binary(&builder, IR_ADD, item, group_integer(&builder, first_byte / sizeof(int64_t)));
    group_zero_words(&builder, group_memory(&builder), first, shape.zeroed_bytes / sizeof(int64_t),
                     shape.size);
    if (for_pocl)
        wait_in_a_loop(&builder);
    else
        ir_insert(&builder, IR_BARRIER, IR_VOID, IR_BARRIER_GROUP, 0, NULL);

    IrBuilder entry = group_builder_at_end(function, IR_ENTRY_BLOCK);
    IR_EACH_VALUE (function, builder.block, ref)
        if (ir_value(function, ref)->op == IR_SLOT || ir_value(function, ref)->op == IR_LAUNCH)
            ir_move(&entry, ref);
}

static bool lower(void *state)
{
    const Lowering *job = state;
    IrFunction *function = job->module->functions.items[0];
    bool for_pocl =
        job->threads == IR_THREADS_OF_POCL && group_values_of(function, IR_BARRIER).count;
    bool uses_flags = keep_groups_together(function, job->threads);
    ir_promote_slots(function);
    zero_memory(function, uses_flags || for_pocl ? 0 : IR_GROUP_RESERVED_BYTES, for_pocl);
    if (!ir_optimize(job->module, job->diag))
        return false;
    IrRefList memories = group_values_of(function, IR_GROUP);
    for (uint32_t k = 0; k < memories.count; k++)
        ir_value(function, memories.items[k])->type = IR_SHARED;
    if (!ir_assign_spaces(function, IR_SHARED, job->diag))
        return false;
    ir_simplify(function);
    return ir_verify(job->module, true, job->diag);
}

bool ir_group_lower(IrModule *module, IrGroupThreads threads, Diag *diag)
{
    return arena_protect(lower, &(Lowering){module, threads, diag}, diag);
}
