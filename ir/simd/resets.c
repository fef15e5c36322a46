#include "ir/simd/resets.h"

#include "ir/analysis/nest.h"
#include "ir/build.h"

/* In cycles. A shorter chain costs less than the branches that are mispredicted. */
enum { LEAST_LATENCY = 4, SLOW_LATENCY = 3, DEPTH_LIMIT = 6, UNRELATED = -100 };

/* Of the longest short chain of pure operations from the phi to the value; negative if none. */
static int latency_from(const IrFunction *function, IrRef phi, IrRef ref, int depth)
{
    if (ref == phi)
        return 0;
    const IrValue *value = ir_value(function, ref);
    if (!depth || value->op == IR_PHI || !ir_has(function, ref, IR_PURE))
        return UNRELATED;
    int longest = UNRELATED;
    IR_EACH_OPERAND (function, ref, operand) {
        int latency = latency_from(function, phi, operand, depth - 1);
        longest = latency > longest ? latency : longest;
    }
    return longest + (value->op == IR_MUL ? SLOW_LATENCY : 1);
}

static void predict(IrFunction *function, IrRef select, bool is_usually_true)
{
    IrRef condition = ir_operand(function, select, 0);
    IR_EACH_VALUE (function, ir_value(function, select)->block, ref) {
        if (ir_value(function, ref)->op != IR_SELECT || ir_operand(function, ref, 0) != condition)
            continue;
        IrBuilder builder = ir_builder_before(function, ref);
        IrRef usual = is_usually_true ? condition : ir_not(&builder, condition);
        IrRef expected = ir_unary(&builder, IR_EXPECT, IR_BOOL, usual);
        ir_replace(function, ref,
                   ir_select(&builder, expected, ir_operand(function, ref, is_usually_true ? 1 : 2),
                             ir_operand(function, ref, is_usually_true ? 2 : 1)));
    }
}

void simd_predict_resets(IrFunction *function, Arena *arena)
{
    IrCfg cfg = ir_cfg(function, arena);
    IrLoops loops = ir_loops(function, &cfg, arena);
    for (uint32_t number = 1; number < loops.count; number++) {
        const IrLoop *loop = &loops.loops[number];
        IR_EACH_PHI (function, loop->header, phi) {
            IrRef next = ir_incoming(function, phi, loop->latch);
            if (ir_value(function, next)->op != IR_SELECT ||
                !ir_is_integer(ir_type_of(function, phi)) ||
                latency_from(function, phi, ir_operand(function, next, 0), DEPTH_LIMIT) >= 0)
                continue;
            for (uint32_t side = 1; side <= 2; side++)
                if (ir_is_fixed(function, ir_operand(function, next, 3 - side)) &&
                    latency_from(function, phi, ir_operand(function, next, side), DEPTH_LIMIT) >=
                        LEAST_LATENCY) {
                    predict(function, next, side == 1);
                    break;
                }
        }
    }
}
