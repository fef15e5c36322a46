#include "ir/group/phases.h"

#include "ir/analysis/provenance.h"
#include "ir/group/cut.h"
#include "ir/lower/frames.h"
#include "ir/opt/passes.h"
#include "ir/optimize.h"
#include "ir/support/sizes.h"

/* One call for each shorter row would leave most lanes idle, so such a group runs in one call. */
enum { SHORTEST_ROW = 8 };

/* Code that can be reached from several points is in each of their phases. */
enum { PHASES_OPERATION_LIMIT = 250000 };

typedef struct Cutter {
    IrFunction *function;
    IrPhases *phases;
    Diag *diag;
    GroupCut cut;
    IrRef item;
    uint64_t *columns; /* by value: its offset, or 0 */
} Cutter;

static void add_parameters(IrModule *module)
{
    for (uint32_t index = 0; index < IR_PHASE_PARAMETER_COUNT; index++) {
        if (index < IR_PHASE_GROUP_X)
            ir_add_parameter(module, IR_PARAMETER_BUFFER, IR_VOID, "of the group");
        else
            ir_add_parameter(module, IR_PARAMETER_SCALAR,
                             index < IR_PHASE_UNIFORMS ? IR_I32 : IR_I64, "of the group");
    }
}

static IrRef parameter(const Cutter *cutter, uint32_t index)
{
    return ir_parameter(cutter->function, cutter->phases->first_parameter + index);
}

static void supply_indices(Cutter *cutter)
{
    IrFunction *function = cutter->function;
    IrPhases *phases = cutter->phases;
    IrBuilder builder = ir_builder_at_end(function, IR_ENTRY_BLOCK);
    IrRef iteration = ir_blockless(function, IR_ITERATION, IR_I32, 0);
    cutter->item = ir_binary(&builder, IR_SUB, iteration, parameter(cutter, IR_PHASE_GROUP_START));
    IrRef values[IR_GROUP_VALUE_COUNT] = {[IR_GROUP_ITEM] = cutter->item,
                                          [IR_GROUP_MEMORY] = parameter(cutter, IR_PHASE_SHARED)};
    for (uint32_t axis = 0; axis < IR_GROUP_AXES; axis++)
        values[IR_GROUP_GROUP_X + axis] = parameter(cutter, IR_PHASE_GROUP_X + axis);

    uint32_t width = phases->geometry.sizes[0];
    if (width >= SHORTEST_ROW && width < phases->geometry.size) {
        phases->row_length = width;
        values[IR_GROUP_ITEM_X] =
            ir_binary(&builder, IR_SUB, iteration, parameter(cutter, IR_PHASE_ROW_START));
        values[IR_GROUP_ITEM_X + 1] = parameter(cutter, IR_PHASE_ROW_Y);
        values[IR_GROUP_ITEM_X + 2] = parameter(cutter, IR_PHASE_ROW_Z);
    } else {
        group_split_index(&builder, cutter->item, IR_LAUNCH_ITEMS, values + IR_GROUP_ITEM_X);
    }
    group_replace_values(function, values);
}

/* Local arrays outlive a phase, so each item has its own in the group's memory. */
static void move_slots(const Cutter *cutter)
{
    IrFunction *function = cutter->function;
    IrRefList slots = group_values_of(function, IR_SLOT);
    ir_retype_private_pointers(function);
    IR_EACH_OP (function, IR_CLEAR, clear) {
        IrBlockRef block = ir_value(function, clear)->block,
                   rest = ir_clear_by_loop(function, clear);
        for (uint32_t number = 0; number < cutter->cut.points.count; number++)
            if (cutter->cut.points.items[number].leave == block)
                cutter->cut.points.items[number].leave = rest;
    }
    IrBuilder entry = ir_builder_at_end(function, IR_ENTRY_BLOCK);
    for (uint32_t k = 0; k < slots.count; k++) {
        uint64_t size_bytes = ir_slot_bytes(ir_value(function, slots.items[k]));
        IrRef all = ir_offset(&entry, parameter(cutter, IR_PHASE_SLOTS),
                              (int64_t)cutter->phases->slot_bytes);
        ir_replace(function, slots.items[k],
                   ir_element(&entry, all, cutter->item, (int64_t)size_bytes));
        cutter->phases->slot_bytes += size_bytes * cutter->phases->geometry.size;
    }
}

static IrRef entry_of(const Cutter *cutter, IrBuilder *builder, uint32_t buffer,
                      uint64_t offset_bytes, IrRef item, IrType type)
{
    IrRef column = ir_offset(builder, parameter(cutter, buffer), (int64_t)offset_bytes);
    return ir_element(builder, column, item, ir_type_info[ir_spilled_type(type)].size_bytes);
}

/* The address of one of this item's words in the SENT or RECEIVED buffer. */
static IrRef word_of(const Cutter *cutter, IrBuilder *builder, uint32_t buffer, uint32_t word)
{
    uint64_t offset = (uint64_t)word * ir_phase_lanes(cutter->phases) * sizeof(int32_t);
    return entry_of(cutter, builder, buffer, offset, cutter->item, IR_I32);
}

static void exchange(const Cutter *cutter, const GroupPoint *point, IrPhase *phase)
{
    IrFunction *function = cutter->function;
    IrBuilder leave = ir_builder_at_end(function, point->leave);
    phase->word_count = point->operations.count;
    if (cutter->phases->sent_words <= phase->word_count)
        cutter->phases->sent_words = phase->word_count + 1;
    if (phase->wait == IR_WAIT_FOR_SHUFFLE)
        ir_spill(&leave, word_of(cutter, &leave, IR_PHASE_SENT, phase->word_count),
                 ir_operand(function, point->operations.items[0], 1));
    for (uint32_t word = 0; word < phase->word_count; word++) {
        IrRef ref = point->operations.items[word];
        ir_spill(&leave, word_of(cutter, &leave, IR_PHASE_SENT, word),
                 ir_operand(function, ref, 0));
        IrBuilder builder = ir_builder_before(function, ref);
        IrRef received = word_of(cutter, &builder, IR_PHASE_RECEIVED, word);
        ir_replace(function, ref, ir_load(&builder, IR_I32, received, sizeof(int32_t)));
    }
}

static void replace_operations(const Cutter *cutter, const GroupPoint *point, IrPhase *phase)
{
    IrValue first = *ir_value(cutter->function, point->operations.items[0]);
    if (first.op == IR_BARRIER) {
        phase->wait = first.immediate == IR_BARRIER_GROUP ? IR_WAIT_FOR_GROUP : IR_WAIT_FOR_WARP;
        ir_remove(cutter->function, point->operations.items[0]);
        return;
    }
    phase->wait = first.op == IR_BALLOT ? IR_WAIT_FOR_BALLOT : IR_WAIT_FOR_SHUFFLE;
    exchange(cutter, point, phase);
}

static uint64_t add_column(IrPhases *phases, IrType type)
{
    uint64_t offset = phases->column_bytes;
    uint64_t entry_bytes = ir_type_info[ir_spilled_type(type)].size_bytes;
    phases->column_bytes += size_round_up(entry_bytes * phases->geometry.size, IR_CACHE_LINE_BYTES);
    return offset;
}

static void go_on_with(const Cutter *cutter, IrBuilder *builder, int64_t phase)
{
    ir_spill(builder, entry_of(cutter, builder, IR_PHASE_COLUMNS, 0, cutter->item, IR_I32),
             group_integer(builder, phase));
}

static IrRef restore(const Cutter *cutter, IrBuilder *builder, IrPhase *phase, IrRef ref,
                     bool varies)
{
    IrType type = ir_spilled_type(ir_type_of(cutter->function, ref));
    IrColumn column = {cutter->columns[ref], ir_type_info[type].size_bytes};
    if (varies || (type != IR_I32 && type != IR_I64) ||
        phase->uniform_count == IR_PHASE_UNIFORM_LIMIT)
        return ir_load(
            builder, type,
            entry_of(cutter, builder, IR_PHASE_COLUMNS, column.offset_bytes, cutter->item, type),
            column.entry_bytes);
    phase->uniforms[phase->uniform_count] = column;
    return ir_resize(builder, parameter(cutter, IR_PHASE_UNIFORMS + phase->uniform_count++), type,
                     false);
}

static void end_phase_at(const Cutter *cutter, uint32_t number, const bool *varies)
{
    IrFunction *function = cutter->function;
    GroupPoint *point = &cutter->cut.points.items[number];
    group_cut_edge(&cutter->cut, point);
    cutter->phases->items[number + 1].start = point->landing;
    IrBuilder leave = {function, point->leave};
    IrBuilder landing = {function, point->landing};
    for (uint32_t k = 0; k < point->live.count; k++) {
        IrRef ref = point->live.items[k];
        IrType type = ir_type_of(function, ref);
        if (!cutter->columns[ref])
            cutter->columns[ref] = add_column(cutter->phases, type);
        ir_spill(
            &leave,
            entry_of(cutter, &leave, IR_PHASE_COLUMNS, cutter->columns[ref], cutter->item, type),
            ref);
        IrRef stored =
            restore(cutter, &landing, &cutter->phases->items[number + 1], ref, varies[ref]);
        point->restored[k] = ir_unspill(&landing, stored, type);
    }
    go_on_with(cutter, &leave, number + 1);
    ir_insert(&leave, IR_RETURN, IR_VOID, 0, 0, NULL);
    ir_jump(&landing, point->resume);
}

static void cut_at_points(Cutter *cutter)
{
    IrFunction *function = cutter->function;
    GroupCut *cut = &cutter->cut;
    cutter->phases->items[0].start = cut->start;
    add_column(cutter->phases, IR_I32);
    IR_EACH_OP (function, IR_RETURN, ref) {
        IrBuilder builder = ir_builder_before(function, ref);
        go_on_with(cutter, &builder, IR_PHASE_DONE);
    }
    for (uint32_t number = 0; number < cut->points.count; number++)
        replace_operations(cutter, &cut->points.items[number], &cutter->phases->items[number + 1]);
    move_slots(cutter);
    group_reduce_live(cut);

    IrBuilder entry = ir_builder_at_end(function, IR_ENTRY_BLOCK);
    cutter->item = ir_binary(&entry, IR_SUB, ir_blockless(function, IR_ITERATION, IR_I32, 0),
                             parameter(cutter, IR_PHASE_GROUP_START));
    const bool *varies = group_find_divergence(cut, true).varies;
    cutter->columns = GROUP_NEW(function, uint64_t, function->values.count);
    for (uint32_t number = 0; number < cut->points.count; number++)
        end_phase_at(cutter, number, varies);
    ir_remove(function, entry.before);
    entry.before = IR_NONE;
    group_dispatch(cut, &entry, parameter(cutter, IR_PHASE_NUMBER), cut->start);
    ir_insert(&entry, IR_RETURN, IR_VOID, 0, 0, NULL);
    group_mend_uses(cut);
}

static bool check_size(const Cutter *cutter)
{
    const IrFunction *function = cutter->function;
    uint64_t count = 0;
    for (uint32_t number = 0; number < cutter->phases->count; number++) {
        const bool *reached =
            ir_reached_from(function, cutter->phases->items[number].start, ir_scratch(function));
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            if (reached[block])
                IR_EACH_VALUE (function, block, ref)
                    count++;
        arena_release(ir_scratch(function));
        if (count > PHASES_OPERATION_LIMIT)
            return diag_fail(cutter->diag, DIAG_LIMIT, NULL,
                             "A kernel on the CPU cannot have more than %d operations in all the "
                             "phases between its barriers, as %s does",
                             PHASES_OPERATION_LIMIT, function->module->name);
    }
    return true;
}

bool ir_group_cut(IrModule *module, IrPhases *phases, Diag *diag)
{
    IrFunction *function = module->functions.items[0];
    Cutter *cutter = &(Cutter){function, phases, diag, group_find_points(function)};
    uint32_t count = cutter->cut.points.count + 1;
    *phases = (IrPhases){.geometry = ir_group_geometry(module),
                         .count = count,
                         .items = GROUP_NEW(function, IrPhase, count),
                         .first_parameter = module->parameters.count};
    add_parameters(module);
    supply_indices(cutter);
    ir_remove(function, ir_group_launch(module));
    if (count == 1)
        return true;
    cut_at_points(cutter);
    return check_size(cutter);
}

typedef struct Extraction {
    uint32_t first_parameter, number;
} Extraction;

/* An item stores to a column only as its phase ends, so what it loaded is still there. */
static void remove_needless_saves(IrFunction *function, uint32_t columns)
{
    IR_EACH_OP (function, IR_STORE, store) {
        IrRef pointer = ir_operand(function, store, 0);
        IrRef value = ir_operand(function, store, 1);
        if (ir_value(function, value)->op == IR_LOAD && ir_operand(function, value, 0) == pointer &&
            ir_base(function, pointer) == ir_parameter(function, columns))
            ir_remove(function, store);
    }
    ir_run_pass(ir_dce, function);
}

static bool extract_phase(IrModule *module, void *state, Diag *diag)
{
    const Extraction *job = state;
    module->name = arena_format(&module->arena, "%s phase %u", module->name, job->number);
    if (!ir_optimize(module, diag))
        return false;
    remove_needless_saves(module->functions.items[0], job->first_parameter + IR_PHASE_COLUMNS);
    return true;
}

IrModule *ir_group_phase(const IrModule *module, const IrPhases *phases, uint32_t number,
                         Diag *diag)
{
    Extraction job = {phases->first_parameter, number};
    return ir_transform(ir_module_clone_from(module, phases->items[number].start, diag),
                        extract_phase, &job, diag);
}
