/* Cooperative scheduling of items that wait for each other: adds a yield to each polling loop.
 *
 * An item stops at a point before each attempt. Its warp's lanes then part ways before a point, so
 * the group runs in lockstep, and in each iteration the holder of a lock goes on whatever the
 * others do.
 *
 * The lanes of a warp must still reach its operations in the same iteration. So if there are any,
 * the point is a ballot, and before every other point a lane takes part in ballots until none of
 * its warp votes. In lockstep, the ballots of one iteration count as one, wherever they are.
 *
 * An item that waits on a collection may hold a ticket or a lock that other groups need, so it goes
 * on when another item faults. One that waits on shared memory stops, as at any point. */
#include "ir/group/group.h"

#include "ir/analysis/provenance.h"
#include "ir/analysis/waits.h"
#include "ir/group/cut.h"

static IrRef vote(IrBuilder *builder, bool is_waiting, int64_t kind)
{
    IrRef choice = ir_constant(builder->function, IR_BOOL, is_waiting);
    return ir_insert(builder, IR_BALLOT, IR_I32, kind, 1, &choice);
}

static void let_warp_catch_up(IrFunction *function, IrRef operation)
{
    IrBuilder builder = ir_builder_before(function, operation);
    IrBlockRef rest = ir_split_block(function, operation), again = ir_add_block(function);
    builder.before = IR_NONE;
    ir_jump(&builder, again);
    builder.block = again;
    IrRef votes = vote(&builder, false, IR_BARRIER_WARP);
    ir_branch(&builder, ir_with_constant(&builder, IR_EQ, votes, 0), rest, again);
}

void ir_group_add_yields(IrModule *module, bool distinct)
{
    IrFunction *function = module->functions.items[0];
    IrRefList polls = ir_waiting_polls(function, distinct, &function->module->arena);
    if (!polls.count)
        return;
    IrProvenance provenance = ir_provenance(function->module, &function->module->arena);
    GroupCut cut = group_find_points(function);
    bool uses_warps = false;
    for (uint32_t k = 0; k < cut.points.count; k++)
        uses_warps |= !group_waits_for_all(&cut, &cut.points.items[k]);
    for (uint32_t k = 0; uses_warps && k < cut.points.count; k++)
        let_warp_catch_up(function, cut.points.items[k].operations.items[0]);
    for (uint32_t k = 0; k < polls.count; k++) {
        IrBuilder builder = ir_builder_before(function, polls.items[k]);
        bool is_in_collection =
            ir_sole_source(&provenance, function, ir_operand(function, polls.items[k], 0)) !=
            IR_NO_ROOT;
        int64_t kind = is_in_collection ? IR_BARRIER_YIELD : IR_BARRIER_WARP;
        if (uses_warps)
            vote(&builder, true, kind);
        else
            ir_insert(&builder, IR_BARRIER, IR_VOID, kind, 0, NULL);
    }
}
