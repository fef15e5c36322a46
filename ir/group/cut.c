/* Splits a kernel at its waits, as a coroutine is split, with liveness analysis and SSA repair. */
#include "ir/group/cut.h"

#include "ir/analysis/liveness.h"
#include "ir/opt/passes.h"
#include "ir/opt/ssa.h"

static bool waits(IrOp op)
{
    return op == IR_BARRIER || op == IR_SHUFFLE || op == IR_BALLOT;
}

uint32_t group_count_waits(const IrFunction *function)
{
    uint32_t count = 0;
    IR_ALL_VALUES (function, ref)
        count += waits(ir_value(function, ref)->op);
    return count;
}

/* Whether the shuffle can run together with those just before it. */
static bool joins(const IrFunction *function, const GroupPoint *point, IrRef ref)
{
    if (ir_value(function, ref)->op != IR_SHUFFLE ||
        ir_value(function, point->operations.items[0])->op != IR_SHUFFLE)
        return false;
    return ir_value(function, ir_operand(function, ref, 0))->block != point->resume &&
           ir_operand(function, ref, 1) == ir_operand(function, point->operations.items[0], 1);
}

static IrBlockRef split_before(IrFunction *function, IrRef ref)
{
    IrBuilder builder = {function, ir_value(function, ref)->block};
    IrBlockRef tail = ir_split_block(function, ref);
    ir_jump(&builder, tail);
    return tail;
}

/* Returns the value after the point's operations. */
static IrRef add_point(GroupCut *cut, IrRef ref)
{
    IrFunction *function = cut->function;
    GroupPoint point = {.leave = ir_value(function, ref)->block};
    point.resume = split_before(function, ref);
    do {
        GROUP_PUSH(function, point.operations, ref);
        ref = ir_value(function, ref)->next;
    } while (joins(function, &point, ref));
    GROUP_PUSH(function, cut->points, point);
    return ref;
}

GroupCut group_find_points(IrFunction *function)
{
    IrRef launch = ir_group_launch(function->module);
    IrRefList slots = group_values_of(function, IR_SLOT);
    GroupCut cut = {function, split_before(function, ir_block(function, IR_ENTRY_BLOCK)->first)};
    IrBuilder entry = ir_builder_at_end(function, IR_ENTRY_BLOCK);
    ir_move(&entry, launch);
    for (uint32_t k = 0; k < slots.count; k++)
        ir_move(&entry, slots.items[k]);

    IrCfg cfg = ir_cfg(function, &function->module->arena);
    for (uint32_t position = 0; position < cfg.count; position++)
        for (IrRef ref = ir_block(function, cfg.order[position])->first; ref;)
            ref = waits(ir_value(function, ref)->op) ? add_point(&cut, ref)
                                                     : ir_value(function, ref)->next;
    return cut;
}

bool group_waits_for_all(const GroupCut *cut, const GroupPoint *point)
{
    const IrValue *first = ir_value(cut->function, point->operations.items[0]);
    return first->op == IR_BARRIER && first->immediate == IR_BARRIER_GROUP;
}

void group_find_live(GroupCut *cut)
{
    IrFunction *function = cut->function;
    IrEdge *edges = GROUP_NEW(function, IrEdge, cut->points.count);
    for (uint32_t k = 0; k < cut->points.count; k++)
        edges[k] = (IrEdge){cut->points.items[k].leave, cut->points.items[k].resume};
    IrLiveness liveness = ir_liveness(function, IR_ENTRY_BLOCK + 1, edges, cut->points.count,
                                      &function->module->arena);
    for (uint32_t k = 0; k < cut->points.count; k++)
        cut->points.items[k].live = liveness.on_edges[k];
    cut->is_live = liveness.is_live;
}

void group_cut_edge(const GroupCut *cut, GroupPoint *point)
{
    IrFunction *function = cut->function;
    ir_remove(function, ir_block(function, point->leave)->last);
    point->landing = ir_add_block(function);
    point->restored = GROUP_NEW(function, IrRef, point->live.count);
}

void group_dispatch(const GroupCut *cut, IrBuilder *builder, IrRef number, IrBlockRef first)
{
    for (uint32_t k = 0; k <= cut->points.count; k++)
        ir_leave_if(builder, ir_with_constant(builder, IR_EQ, number, k),
                    k ? cut->points.items[k - 1].landing : first);
}

typedef struct Mender {
    IrFunction *function;
    uint32_t value_count;
    IrVariable *variables; /* by value; void unless it is live at some point */
} Mender;

static IrVariable *variable_of(const Mender *mender, IrRef ref)
{
    return ref < mender->value_count && mender->variables[ref].type != IR_VOID
               ? &mender->variables[ref]
               : NULL;
}

/* Gives the operand a stand-in, which is read just before `place`. */
static void note_read(const Mender *mender, IrRef user, uint32_t position, IrRef place)
{
    IrFunction *function = mender->function;
    IrVariable *variable = variable_of(mender, ir_operand(function, user, position));
    if (!variable)
        return;
    IrBuilder builder = ir_builder_before(function, place);
    IrRef read = ir_insert(&builder, IR_SELECT, variable->type, 0, 0, NULL);
    ir_value(function, user)->operands[position] = read;
    GROUP_PUSH(function, variable->events, (IrVariableEvent){builder.block, read, true});
}

static void note_events(const Mender *mender, IrBlockRef block)
{
    IrFunction *function = mender->function;
    IR_EACH_VALUE (function, block, ref) {
        IrValue value = *ir_value(function, ref);
        for (uint32_t position = 0; value.op != IR_PHI && position < value.operand_count;
             position++)
            note_read(mender, ref, position, ref);
        IrVariable *variable = variable_of(mender, ref);
        if (variable)
            GROUP_PUSH(function, variable->events, (IrVariableEvent){block, ref, false});
    }
    const IrBlock *source = ir_block(function, block);
    IR_EACH_SUCCESSOR (function, block, next)
        IR_EACH_PHI (function, next, phi)
            note_read(mender, phi, ir_predecessor_position(function, next, block), source->last);
}

void group_mend_uses(const GroupCut *cut)
{
    IrFunction *function = cut->function;
    Mender mender = {function, function->values.count,
                     GROUP_NEW(function, IrVariable, function->values.count)};
    for (const GroupPoint *point = cut->points.items; point < cut->points.items + cut->points.count;
         point++) {
        for (uint32_t k = 0; k < point->live.count; k++) {
            IrVariable *variable = &mender.variables[point->live.items[k]];
            variable->type = ir_type_of(function, point->live.items[k]);
            GROUP_PUSH(function, variable->events,
                       (IrVariableEvent){point->landing, point->restored[k], false});
        }
    }
    ir_remove_unreachable(function); /* not as a pass: the function is invalid until the end */
    IrCfg cfg = ir_cfg(function, &function->module->arena);
    for (uint32_t position = 0; position < cfg.count; position++)
        note_events(&mender, cfg.order[position]);
    IrSsa *ssa = ir_ssa_create(function, &cfg);
    for (IrRef ref = 1; ref < mender.value_count; ref++)
        if (variable_of(&mender, ref))
            ir_ssa_rewrite(ssa, &mender.variables[ref]);
    ir_end_function_pass("mend_uses", function, true);
}
