/* Rematerialisation of an address, so that one thread can access an element for another. All that
 * it is computed from dominates it, and so is safe wherever that other thread would get to it. */
#include "ir/tile/plan.h"

static bool is_inside(const TilePlan *plan, uint32_t loop, IrRef ref)
{
    IrBlockRef block = ir_value(plan->kernel, ref)->block;
    return block && ir_loop_contains(&plan->nest.loops, loop, block);
}

static bool is_common(const TilePlan *plan, uint32_t loop, IrRef ref)
{
    return !plan->differs[ref] && !is_inside(plan, loop, ref);
}

static bool is_coordinate(const TilePlan *plan, IrRef ref)
{
    return tile_axis_of(plan, ref) != TILE_AXES;
}

static bool is_induction(const TilePlan *plan, uint32_t loop, IrRef ref)
{
    return plan->inductions[ref].step &&
           ir_value(plan->kernel, ref)->block == plan->nest.loops.loops[loop].header;
}

static bool check(const TilePlan *plan, uint32_t loop, IrRef ref, bool *is_seen)
{
    if (is_seen[ref] || is_common(plan, loop, ref) || is_coordinate(plan, ref))
        return true;
    is_seen[ref] = true;
    if (is_induction(plan, loop, ref))
        return check(plan, loop, plan->inductions[ref].start, is_seen);
    IrOp op = ir_value(plan->kernel, ref)->op;
    if (op == IR_PHI || op == IR_ITERATION || !ir_acts_pure(&plan->provenance, plan->kernel, ref))
        return false;
    IR_EACH_OPERAND (plan->kernel, ref, operand)
        if (!check(plan, loop, operand, is_seen))
            return false;
    return true;
}

bool tile_can_recompute(const TilePlan *plan, uint32_t loop, IrRef ref)
{
    return check(plan, loop, ref, ARENA_NEW(plan->arena, bool, plan->nest.value_count));
}

static IrRef copy(const TileSlice *slice, IrRef ref);

static IrRef copy_induction(const TileSlice *slice, TileInduction induction)
{
    IrBuilder *builder = slice->builder;
    IrRef start = copy(slice, induction.start);
    IrRef trip =
        ir_resize(builder, slice->trip, ir_type_of(builder->function, induction.step), false);
    IrRef advance = ir_binary(builder, IR_MUL, trip, induction.step);
    return ir_is_pointer(ir_type_of(builder->function, start))
               ? ir_element(builder, start, advance, 1)
               : ir_binary(builder, IR_ADD, start, advance);
}

static IrRef copy(const TileSlice *slice, IrRef ref)
{
    const TilePlan *plan = slice->plan;
    if (is_common(plan, slice->loop, ref))
        return ref;
    if (is_coordinate(plan, ref))
        return slice->coordinate;
    if (slice->copies[ref])
        return slice->copies[ref];
    if (is_induction(plan, slice->loop, ref))
        return slice->copies[ref] = copy_induction(slice, plan->inductions[ref]);
    IrValue value = *ir_value(plan->kernel, ref);
    IrRef *operands = ARENA_NEW(plan->arena, IrRef, value.operand_count);
    for (uint32_t at = 0; at < value.operand_count; at++)
        operands[at] = copy(slice, ir_operand(plan->kernel, ref, at));
    return slice->copies[ref] = ir_emit(slice->builder, value.op, value.type, value.immediate,
                                        value.operand_count, operands);
}

IrRef tile_recompute(TileSlice slice, IrRef ref)
{
    slice.copies = ARENA_NEW(slice.plan->arena, IrRef, slice.plan->nest.value_count);
    return copy(&slice, ref);
}
