/* If-conversion. Replaces a branch by straight code where what it skips is cheap and safe to run: a
 * branch around a fault becomes a check, and a small diamond becomes selects. */
#include "ir/opt/passes.h"

enum { FAULT_BLOCK_LIMIT = 32, ARM_COST_LIMIT = 8, SLOW_OPERATION_COST = 6, SELECT_LIMIT = 8 };

static bool is_speculable(const IrFunction *function, IrRef ref)
{
    return ir_has(function, ref, IR_PURE) && !ir_has(function, ref, IR_NOT_SPECULATABLE);
}

/* A fault with further details keeps its block, where they are computed only if it happens. */
static bool only_faults(const IrFunction *function, IrBlockRef block)
{
    if (ir_terminator_op(function, block) != IR_FAULT ||
        ir_value(function, ir_block(function, block)->last)->operand_count > 2)
        return false;
    uint32_t count = 0;
    IR_EACH_VALUE (function, block, ref) {
        IrOp op = ir_value(function, ref)->op;
        if (++count > FAULT_BLOCK_LIMIT ||
            (op != IR_PHI && op != IR_FAULT && !is_speculable(function, ref)))
            return false;
    }
    return true;
}

/* Copies rather than moves, because other branches may lead to the same block. `copies` is by
 * value. */
static void form_check(IrFunction *function, IrBlockRef block, uint32_t side, IrRef *copies)
{
    IrBlockRef failure = ir_block(function, block)->successors[side];
    IrRef branch = ir_block(function, block)->last;
    IrBuilder builder = ir_builder_before(function, branch);
    IrRef condition = ir_operand(function, branch, 0);
    IrRef holds = side == 0 ? ir_not(&builder, condition) : condition;
    IR_EACH_VALUE (function, failure, ref) {
        IrValue value = *ir_value(function, ref);
        if (value.op == IR_PHI) {
            copies[ref] =
                ir_operand(function, ref, ir_predecessor_position(function, failure, block));
            continue;
        }
        IrRef *operands = ARENA_NEW(ir_scratch(function), IrRef, value.operand_count);
        for (uint32_t position = 0; position < value.operand_count; position++) {
            IrRef operand = ir_operand(function, ref, position);
            operands[position] =
                ir_value(function, operand)->block == failure ? copies[operand] : operand;
        }
        builder.site = value.site;
        if (value.op == IR_FAULT)
            ir_check(&builder, holds, (uint32_t)value.immediate, operands[0], operands[1]);
        else
            copies[ref] = ir_emit(&builder, value.op, value.type, value.immediate,
                                  value.operand_count, operands);
    }
    ir_decide_branch(function, block, 1 - side);
}

bool ir_form_checks(IrFunction *function)
{
    IrRef *copies = IR_BY_VALUE(function, IrRef);
    bool changed = false;
    for (IrBlockRef ref = function->blocks.count - 1; ref; ref--) {
        const IrBlock *block = ir_block(function, ref);
        for (uint32_t side = 0; block->successor_count == 2 && side < 2; side++) {
            if (only_faults(function, block->successors[side])) {
                form_check(function, ref, side, copies);
                changed = true;
            }
        }
    }
    return changed;
}

static uint32_t cost_of(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    bool is_math = value->op == IR_MATH;
    if (!is_speculable(function, ref) || ir_calls_library(value))
        return ARM_COST_LIMIT + 1;
    bool is_slow = value->op == IR_FDIV || (is_math && value->immediate == IR_MATH_SQRT);
    return is_slow ? SLOW_OPERATION_COST : 1;
}

/* Whether a block is one side of a diamond, and cheap enough to run always. */
static bool is_arm(const IrFunction *function, IrBlockRef ref)
{
    const IrBlock *block = ir_block(function, ref);
    if (block->predecessors.count != 1 || block->successor_count != 1)
        return false;
    uint32_t cost = 0;
    for (IrRef value = block->first; value != block->last && cost <= ARM_COST_LIMIT;
         value = ir_value(function, value)->next)
        cost += cost_of(function, value);
    return cost <= ARM_COST_LIMIT;
}

typedef struct Diamond {
    IrBlockRef head, join;
    IrBlockRef ends[2];    /* by side, the predecessor of the join: an arm, or the head itself */
    uint32_t positions[2]; /* of the ends among those predecessors */
} Diamond;

static bool find_diamond(const IrFunction *function, IrBlockRef head, Diamond *diamond)
{
    const IrBlock *block = ir_block(function, head);
    if (block->successor_count != 2)
        return false;
    IrBlockRef joins[2];
    for (uint32_t side = 0; side < 2; side++) {
        IrBlockRef next = block->successors[side];
        bool has_arm = is_arm(function, next);
        diamond->ends[side] = has_arm ? next : head;
        joins[side] = has_arm ? ir_block(function, next)->successors[0] : next;
    }
    if (joins[0] != joins[1])
        return false;
    diamond->head = head;
    diamond->join = joins[0];
    for (uint32_t side = 0; side < 2; side++)
        diamond->positions[side] = ir_predecessor_position(function, joins[0], diamond->ends[side]);
    uint32_t select_count = 0;
    IR_EACH_PHI (function, diamond->join, phi)
        select_count += ir_operand(function, phi, diamond->positions[0]) !=
                        ir_operand(function, phi, diamond->positions[1]);
    return select_count <= SELECT_LIMIT;
}

static void flatten(IrFunction *function, const Diamond *diamond)
{
    IrRef branch = ir_block(function, diamond->head)->last;
    IrBuilder builder = ir_builder_before(function, branch);
    for (uint32_t side = 0; side < 2; side++) {
        const IrBlock *arm = ir_block(function, diamond->ends[side]);
        while (diamond->ends[side] != diamond->head && arm->first != arm->last)
            ir_move(&builder, arm->first);
    }
    uint32_t kept = diamond->ends[1] == diamond->head;
    IR_EACH_PHI (function, diamond->join, phi) {
        IrRef chosen = ir_select(&builder, ir_operand(function, branch, 0),
                                 ir_operand(function, phi, diamond->positions[0]),
                                 ir_operand(function, phi, diamond->positions[1]));
        ir_value(function, phi)->operands[diamond->positions[kept]] = chosen;
    }
    ir_decide_branch(function, diamond->head, kept);
    ir_remove(function, ir_block(function, diamond->ends[1 - kept])->last);
    if (diamond->ends[kept] != diamond->head)
        ir_join_to_predecessor(function, diamond->ends[kept]);
}

/* In postorder, so that a flattened diamond can be an arm of the one around it. */
bool ir_if_convert(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    bool changed = false;
    for (uint32_t position = cfg.count; position > 0; position--) {
        Diamond diamond;
        if (find_diamond(function, cfg.order[position - 1], &diamond)) {
            flatten(function, &diamond);
            changed = true;
        }
    }
    return changed;
}
