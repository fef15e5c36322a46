/* Loop invariance by one sweep in reverse postorder, and delinearisation of the parallel index. */
#include "ir/analysis/nest.h"

#include "ir/build.h"

static uint32_t level_of_block(const IrNest *nest, IrBlockRef block)
{
    return nest->loops.innermost[block] + 1;
}

uint32_t ir_level(const IrNest *nest, IrSymbol symbol)
{
    IrRef ref = ir_symbol_value(symbol);
    if (ir_is_fixed(nest->function, ref))
        return 0;
    bool is_seen = ref < nest->value_count && ir_value(nest->function, ref)->block;
    return is_seen ? nest->levels[ref] : level_of_block(nest, ir_value(nest->function, ref)->block);
}

/* Of two loops that a value's operands vary in, the one with the higher number is the inner or the
 * later. */
static uint32_t find_level(const IrNest *nest, const IrProvenance *provenance, IrRef ref)
{
    const IrValue *value = ir_value(nest->function, ref);
    bool is_pure =
        provenance ? ir_acts_pure(provenance, nest->function, ref) : ir_op_has(value->op, IR_PURE);
    if (!is_pure || value->op == IR_PHI)
        return level_of_block(nest, value->block);
    uint32_t level = value->operand_count ? 0 : IR_PARALLEL_LOOP + 1;
    IR_EACH_OPERAND (nest->function, ref, operand) {
        uint32_t other = ir_level(nest, operand);
        level = other > level ? other : level;
    }
    return level;
}

IrNest ir_nest(const IrFunction *function, const IrProvenance *provenance, Arena *arena)
{
    uint32_t count = function->values.count;
    IrNest nest = {.function = function,
                   .arena = arena,
                   .cfg = ir_cfg(function, arena),
                   .value_count = count,
                   .levels = ARENA_NEW(arena, uint32_t, count),
                   .forms = ARENA_NEW(arena, IrForm, count)};
    nest.loops = ir_loops(function, &nest.cfg, arena);
    for (IrRef ref = 1; ref < count && !nest.iteration; ref++)
        if (ir_value(function, ref)->op == IR_ITERATION)
            nest.iteration = ref;
    IR_EACH_IN_ORDER (function, nest.cfg, ref)
        nest.levels[ref] = find_level(&nest, provenance, ref);
    return nest;
}

bool ir_form_is_invariant(const IrNest *nest, IrForm form, uint32_t loop)
{
    IR_EACH_TERM (form, term)
        IR_EACH_FACTOR (term, factor)
            if (ir_varies_in(nest, *factor, loop))
                return false;
    return form.bits != 0;
}

IrPart ir_part_of(const IrFunction *function, IrRef ref, IrRef whole)
{
    IrOp op = ir_value(function, ref)->op;
    if (!ir_gives_quotient(op) && !ir_gives_remainder(op))
        return (IrPart){0};
    uint32_t side = op == IR_AND && ir_operand(function, ref, 1) == whole;
    return ir_operand(function, ref, side) == whole
               ? (IrPart){whole, ir_operand(function, ref, 1 - side), op}
               : (IrPart){0};
}

IrPart ir_division(const IrNest *nest, IrRef ref)
{
    const IrFunction *function = nest->function;
    if (ir_value(function, ref)->operand_count != 2)
        return (IrPart){0};
    IrPart part =
        ir_part_of(function, ref,
                   ir_operand(function, ref, ir_is_uniform(nest, ir_operand(function, ref, 0))));
    if (ir_value(function, part.whole)->op == IR_SEXT)
        part.whole = ir_operand(function, part.whole, 0);
    return part.whole && ir_is_uniform(nest, part.by) ? part : (IrPart){0};
}

static IrPart part_within(const IrNest *nest, IrRef ref, uint32_t depth)
{
    IrPart part = depth ? ir_division(nest, ref) : (IrPart){0};
    int64_t by = 0;
    if (!part.whole || (ir_is_constant(nest->function, part.by, &by) && !ir_divisor(part.op, by)))
        return (IrPart){0};
    bool is_part = part.whole == nest->iteration || part_within(nest, part.whole, depth - 1).whole;
    return is_part ? part : (IrPart){0};
}

IrPart ir_part(const IrNest *nest, IrRef ref)
{
    return part_within(nest, ref, IR_DIMENSION_LIMIT);
}

int64_t ir_divisor(IrOp op, int64_t by)
{
    if (by < 0 || by == INT64_MAX)
        return 0;
    if (op == IR_AND)
        return by & (by + 1) ? 0 : by + 1;
    if (op == IR_ASHR || op == IR_LSHR)
        return by < 63 ? (int64_t)1 << by : 0;
    return by;
}

bool ir_divide_alike(const IrFunction *function, IrPart a, IrPart b)
{
    int64_t a_by = 0, b_by = 0;
    if (ir_is_constant(function, a.by, &a_by) && ir_is_constant(function, b.by, &b_by))
        return ir_divisor(a.op, a_by) == ir_divisor(b.op, b_by);
    return a.by == b.by && ir_divisor(a.op, 3) == 3 && ir_divisor(b.op, 3) == 3;
}

/* Cuts a dimension in two at the first part that is taken of its index. */
static bool cut_dimension(const IrNest *nest, IrGrid *grid, uint32_t at)
{
    IrPart cut = {0};
    IrRef halves[2] = {IR_NONE, IR_NONE};
    for (uint32_t position = 0; grid->indices[at] && position < nest->cfg.count; position++)
        IR_EACH_VALUE (nest->function, nest->cfg.order[position], ref) {
            IrPart part = ir_part(nest, ref);
            IrRef *half = &halves[ir_gives_remainder(part.op)];
            if (part.whole != grid->indices[at] || *half ||
                (cut.whole && !ir_divide_alike(nest->function, cut, part)))
                continue;
            cut = cut.whole ? cut : part;
            *half = ref;
        }
    if (!cut.whole)
        return false;
    for (uint32_t moved = grid->count++; moved > at + 1; moved--)
        grid->indices[moved] = grid->indices[moved - 1];
    grid->indices[at] = halves[0];
    grid->indices[at + 1] = halves[1];
    return true;
}

IrGrid ir_grid(const IrNest *nest)
{
    IrGrid grid = {1, {nest->iteration}};
    for (uint32_t at = 0; at < grid.count && grid.count < IR_DIMENSION_LIMIT;)
        at += !cut_dimension(nest, &grid, at);
    return grid;
}
