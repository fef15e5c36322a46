/* Jump threading. A junction is a block that only merges values and branches on one of them, which
 * some predecessor sets to a constant: what `a && b` is in a Debug build, or any inlined method
 * that returns a bool. Its predecessors branch for themselves instead, to two new blocks that take
 * over its phis. So every use of those must lie on one side of the branch. Loop headers are left
 * alone, which keeps loops reducible. */
#include "ir/opt/passes.h"

typedef struct Junction {
    bool is_threadable;
    bool owns_side[2]; /* the successor is entered by no other way */
} Junction;

typedef struct Use {
    IrRef user;
    uint32_t position, side;
} Use;

typedef struct Threader {
    IrFunction *function;
    IrCfg cfg;
    Junction *junctions; /* by block */
    LIST(Use) uses;
    IrRef *copies[2]; /* by side and phi */
} Threader;

static bool is_junction(const Threader *threader, IrBlockRef block)
{
    const IrFunction *function = threader->function;
    if (ir_terminator_op(function, block) != IR_BRANCH)
        return false;
    IrRef branch = ir_block(function, block)->last;
    IrRef condition = ir_operand(function, branch, 0);
    if (ir_value(function, ir_value(function, branch)->previous)->op != IR_PHI ||
        ir_value(function, condition)->block != block ||
        ir_has_back_edge(function, &threader->cfg, block))
        return false;
    IR_EACH_OPERAND (function, condition, operand)
        if (ir_is_constant(function, operand, NULL))
            return true;
    return false;
}

static bool owns_successor(const Threader *threader, IrBlockRef block, IrBlockRef successor)
{
    IR_EACH_PREDECESSOR (threader->function, successor, from)
        if (from != block && !ir_dominates(&threader->cfg, successor, from))
            return false;
    return threader->cfg.dominator[successor] == block;
}

static bool find_junctions(const Threader *threader)
{
    bool found = false;
    for (uint32_t position = 0; position < threader->cfg.count; position++) {
        IrBlockRef block = threader->cfg.order[position];
        Junction *junction = &threader->junctions[block];
        junction->is_threadable = is_junction(threader, block);
        found |= junction->is_threadable;
        for (uint32_t side = 0; junction->is_threadable && side < 2; side++)
            junction->owns_side[side] = owns_successor(
                threader, block, ir_block(threader->function, block)->successors[side]);
    }
    return found;
}

static void note_use(Threader *threader, IrRef ref, uint32_t position)
{
    const IrFunction *function = threader->function;
    const IrValue *user = ir_value(function, ref);
    IrBlockRef home = ir_value(function, ir_operand(function, ref, position))->block;
    Junction *junction = &threader->junctions[home];
    if (!junction->is_threadable || ref == ir_block(function, home)->last)
        return;
    IrBlockRef place = ir_use_block(function, ref, position);
    for (uint32_t side = 0; side < 2; side++) {
        IrBlockRef successor = ir_block(function, home)->successors[side];
        if (place == home
                ? user->block == successor
                : junction->owns_side[side] && ir_dominates(&threader->cfg, successor, place)) {
            LIST_PUSH(ir_scratch(function), threader->uses, (Use){ref, position, side});
            return;
        }
    }
    junction->is_threadable = false;
}

static void copy_phis(const Threader *threader, IrBlockRef junction)
{
    IrFunction *function = threader->function;
    for (uint32_t side = 0; side < 2; side++) {
        IrBlockRef landing = ir_split_edge(function, junction, side);
        IrBuilder builder = ir_builder_after_phis(function, landing);
        IR_EACH_PHI (function, junction, phi)
            threader->copies[side][phi] =
                ir_insert(&builder, IR_PHI, ir_type_of(function, phi), 0, 1, &phi);
    }
}

static void move_use(const Threader *threader, const Use *use)
{
    IrRef phi = ir_operand(threader->function, use->user, use->position);
    IrRef copy = threader->copies[use->side][phi];
    if (copy)
        ir_value(threader->function, use->user)->operands[use->position] = copy;
}

/* Gives the last predecessor of the junction a branch of its own. */
static void thread_last_edge(const Threader *threader, IrBlockRef junction)
{
    IrFunction *function = threader->function;
    IrBlock old = *ir_block(function, junction);
    uint32_t position = old.predecessors.count - 1;
    IrBlockRef from = old.predecessors.items[position];
    IrBuilder builder = {function, ir_add_block(function), IR_NONE,
                         ir_value(function, old.last)->site};
    ir_branch(&builder, ir_operand(function, ir_operand(function, old.last, 0), position),
              old.successors[0], old.successors[1]);
    IR_EACH_SUCCESSOR (function, builder.block, next) {
        const IrRef *copies = threader->copies[next != old.successors[0]];
        IR_EACH_PHI (function, junction, phi) {
            const IrValue *copy = ir_value(function, copies[phi]);
            copy->operands[copy->operand_count - 1] = ir_operand(function, phi, position);
        }
    }
    ir_redirect(function, from, ir_side_toward(function, from, junction), builder.block);
}

bool ir_thread_jumps(IrFunction *function)
{
    Threader threader = {
        .function = function,
        .cfg = ir_cfg(function, ir_scratch(function)),
        .junctions = IR_BY_BLOCK(function, Junction),
    };
    if (!find_junctions(&threader))
        return false;
    const IrCfg *cfg = &threader.cfg;
    IR_EACH_IN_ORDER (function, *cfg, ref)
        for (uint32_t position = 0; position < ir_value(function, ref)->operand_count; position++)
            note_use(&threader, ref, position);

    threader.copies[0] = IR_BY_VALUE(function, IrRef);
    threader.copies[1] = IR_BY_VALUE(function, IrRef);
    IrBlockList threadable = {0};
    for (uint32_t index = 0; index < cfg->count; index++) {
        if (threader.junctions[cfg->order[index]].is_threadable) {
            LIST_PUSH(ir_scratch(function), threadable, cfg->order[index]);
            copy_phis(&threader, cfg->order[index]);
        }
    }
    for (uint32_t index = 0; index < threader.uses.count; index++)
        move_use(&threader, &threader.uses.items[index]);
    for (uint32_t index = 0; index < threadable.count; index++)
        while (ir_block(function, threadable.items[index])->predecessors.count)
            thread_last_edge(&threader, threadable.items[index]);
    return threadable.count != 0;
}
