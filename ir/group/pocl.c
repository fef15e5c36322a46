/* Workarounds for PoCL's miscompilation of barriers. */
#include "ir/analysis/cfg.h"
#include "ir/group/cut.h"

/* The last of the flags, which is never raised. */
static IrRef zero_flag(IrBuilder *builder)
{
    return ir_offset(builder, group_memory(builder), IR_GROUP_RESERVED_BYTES - sizeof(int32_t));
}

/* The method that group_wait_in_a_loop selects gives each item its own slot only if it sees the
 * slot used on both sides of a barrier, and overlooks uses through an earlier pointer. So this adds
 * such uses, in code that never runs. */
static void use_slots(IrBuilder *builder, IrRef flag, IrRef index)
{
    IR_EACH_OP (builder->function, IR_SLOT, slot) {
        IrRef place = ir_element(builder, slot, index, 1);
        ir_store(builder, flag, ir_load(builder, IR_I8, place, 1), 1);
        ir_store(builder, place, ir_resize(builder, index, IR_I8, false), 1);
    }
}

/* PoCL's usual way to compile barriers gives wrong code for some loops. It has a sound one too,
 * which it takes for a kernel that has a barrier in a loop with two exits. This is such a loop; the
 * flag is zero, so it ends at once. */
void group_wait_in_a_loop(IrBuilder *builder)
{
    IrFunction *function = builder->function;
    IrBlockRef rest = ir_split_block(function, builder->before);
    IrBlockRef header = ir_add_block(function);
    IrBuilder loop = {function, builder->block};
    ir_jump(&loop, header);
    loop.block = header;
    for (int way_out = 0; way_out < 2; way_out++) {
        ir_insert(&loop, IR_BARRIER, IR_VOID, IR_BARRIER_GROUP, 0, NULL);
        IrRef last = zero_flag(&loop);
        IrRef flag = ir_load(&loop, IR_I32, last, sizeof(int32_t));
        ir_leave_if(&loop, ir_with_constant(&loop, IR_EQ, flag, way_out), rest);
        use_slots(&loop, last, flag);
    }
    ir_jump(&loop, header);
    builder->block = rest;
}

/* Whether it is a phi of the header, or would be one if the driver moved the header's test to the
 * end of the loop. */
static bool is_delayed(const IrFunction *function, IrRef ref, IrBlockRef header, IrBlockRef latch)
{
    const IrValue *value = ir_value(function, ref);
    return value->block == header &&
           (value->op == IR_PHI ||
            (latch != header && ir_block(function, header)->successor_count == 2));
}

static void hide_delayed_operands(IrFunction *function, IrBlockRef header)
{
    IR_EACH_PHI (function, header, phi) {
        for (uint32_t position = 0; position < ir_value(function, phi)->operand_count; position++) {
            IrBlockRef latch = ir_block(function, header)->predecessors.items[position];
            IrRef operand = ir_operand(function, phi, position);
            if (operand == phi || !is_delayed(function, operand, header, latch))
                continue;
            IrBuilder builder = ir_builder_at_end(function, latch);
            IrRef flag = ir_load(&builder, IR_I32, zero_flag(&builder), sizeof(int32_t));
            IrRef always = ir_with_constant(&builder, IR_EQ, flag, 0);
            IrRef copy = ir_select(&builder, always, operand, phi);
            ir_value(function, phi)->operands[position] = copy;
        }
    }
}

/* In a loop with a barrier, that method loses the first value of a phi that only other phis of its
 * block use, as `b` in `a = b; b = c`. A copy that the driver cannot see through is another use. */
void group_hide_delayed_values(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, &function->module->arena);
    IrLoops loops = ir_loops(function, &cfg, &function->module->arena);
    bool *is_done = GROUP_NEW(function, bool, loops.count);
    IR_EACH_OP (function, IR_BARRIER, barrier) {
        uint32_t loop = loops.innermost[ir_value(function, barrier)->block];
        for (; loop && !is_done[loop]; loop = loops.loops[loop].parent) {
            hide_delayed_operands(function, loops.loops[loop].header);
            is_done[loop] = true;
        }
    }
}
