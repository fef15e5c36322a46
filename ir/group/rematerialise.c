/* Rematerialisation. An index that a phase loads from a column has no known stride, and would turn
 * every access into a gather. So values that follow from the indices and from uniform values are
 * computed again where they are used. Any other live pointer becomes an offset and the number of
 * its base, since memory holds only numbers. */
#include "ir/analysis/slice.h"
#include "ir/group/cut.h"
#include "ir/opt/passes.h"

enum { RECOMPUTED_VALUE_LIMIT = 48 };

typedef struct Rewriter Rewriter;
typedef IrRef Rebuild(Rewriter *rewriter, IrBuilder *builder, IrRef ref);

struct Rewriter {
    IrFunction *function;
    IrRefList order; /* the values there were at the start, in reverse postorder */
    uint32_t value_count;
    /* By value: */
    bool *chosen;
    uint32_t *costs; /* the operations that compute it again; 0 if it is taken as it is */
    IrRef *offsets, *bases;
    IrRefList *roots;
};

static Rewriter begin(const GroupCut *cut)
{
    IrFunction *function = cut->function;
    uint32_t count = function->values.count;
    Rewriter rewriter = {
        .function = function, .value_count = count, .chosen = GROUP_NEW(function, bool, count)};
    rewriter.order = ir_values_in_order(function, &function->module->arena);
    for (uint32_t number = 0; number < cut->points.count; number++)
        for (uint32_t k = 0; k < cut->points.items[number].live.count; k++)
            rewriter.chosen[cut->points.items[number].live.items[k]] = true;
    return rewriter;
}

static void rebuild_uses(Rewriter *rewriter, Rebuild *rebuild)
{
    IrFunction *function = rewriter->function;
    for (uint32_t k = 0; k < rewriter->order.count; k++) {
        IrRef ref = rewriter->order.items[k];
        IrValue user = *ir_value(function, ref);
        for (uint32_t position = 0; position < user.operand_count; position++) {
            IrRef operand = ir_operand(function, ref, position);
            if (operand >= rewriter->value_count || !rewriter->chosen[operand] ||
                (rewriter->costs && rewriter->costs[ref] && rewriter->chosen[ref]))
                continue;
            IrBuilder builder =
                user.op == IR_PHI
                    ? ir_builder_at_end(function, ir_use_block(function, ref, position))
                    : ir_builder_before(function, ref);
            user.operands[position] = rebuild(rewriter, &builder, operand);
        }
    }
    ir_run_pass(ir_dce, function);
}

static IrRef recompute(Rewriter *rewriter, IrBuilder *builder, IrRef ref)
{
    IrFunction *function = rewriter->function;
    if (ref < rewriter->value_count && !rewriter->costs[ref])
        return ref;
    IrValue value = *ir_value(function, ref);
    IrRef operands[3] = {0};
    for (uint32_t position = 0; position < value.operand_count; position++)
        operands[position] = recompute(rewriter, builder, ir_operand(function, ref, position));
    return ir_insert(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

static uint32_t cost_of(const Rewriter *rewriter, const bool *varies, IrRef ref)
{
    const IrFunction *function = rewriter->function;
    const IrValue *value = ir_value(function, ref);
    if (value->block == IR_ENTRY_BLOCK || value->op == IR_PHI || ir_is_float(value->type) ||
        !ir_op_has(value->op, IR_PURE))
        return 0;
    uint32_t cost = 1;
    IR_EACH_OPERAND (function, ref, operand) {
        if (!rewriter->costs[operand] && ir_value(function, operand)->block > IR_ENTRY_BLOCK &&
            (varies[operand] || ir_is_float(ir_type_of(function, operand))))
            return 0;
        cost += rewriter->costs[operand];
    }
    return cost <= RECOMPUTED_VALUE_LIMIT ? cost : 0;
}

static void recompute_cheap_values(const GroupCut *cut)
{
    const bool *varies = group_find_divergence(cut, true).varies;
    Rewriter rewriter = begin(cut);
    rewriter.costs = GROUP_NEW(cut->function, uint32_t, rewriter.value_count);
    for (uint32_t k = 0; k < rewriter.order.count; k++) {
        IrRef ref = rewriter.order.items[k];
        rewriter.costs[ref] = cost_of(&rewriter, varies, ref);
        rewriter.chosen[ref] &= rewriter.costs[ref] != 0;
    }
    rebuild_uses(&rewriter, recompute);
}

static bool is_root(const IrFunction *function, IrRef pointer)
{
    return ir_has(function, pointer, IR_BLOCKLESS);
}

static IrRef offset_of(const Rewriter *rewriter, IrRef pointer)
{
    return is_root(rewriter->function, pointer) ? ir_constant(rewriter->function, IR_I64, 0)
                                                : rewriter->offsets[pointer];
}

static IrRef base_of(const Rewriter *rewriter, IrRef pointer)
{
    return is_root(rewriter->function, pointer) ? ir_constant(rewriter->function, IR_I32, pointer)
                                                : rewriter->bases[pointer];
}

static void take_apart(const Rewriter *rewriter, IrRef ref)
{
    IrFunction *function = rewriter->function;
    IrValue value = *ir_value(function, ref);
    if (value.op == IR_PHI) {
        rewriter->offsets[ref] = ir_phi(function, value.block, IR_I64);
        rewriter->bases[ref] = ir_phi(function, value.block, IR_I32);
        return;
    }
    IrBuilder builder = ir_builder_before(function, ref);
    IrRef first = ir_operand(function, ref, 0);
    if (value.op == IR_SELECT) {
        IrRef left = ir_operand(function, ref, 1);
        IrRef right = ir_operand(function, ref, 2);
        rewriter->offsets[ref] =
            ir_select(&builder, first, offset_of(rewriter, left), offset_of(rewriter, right));
        rewriter->bases[ref] =
            ir_select(&builder, first, base_of(rewriter, left), base_of(rewriter, right));
        return;
    }
    IrRef displacement = ir_displacement(&builder, ref);
    rewriter->offsets[ref] = ir_binary(&builder, IR_ADD, offset_of(rewriter, first), displacement);
    rewriter->bases[ref] = base_of(rewriter, first);
}

static void fill_phis(const Rewriter *rewriter, IrRef phi)
{
    IrFunction *function = rewriter->function;
    for (uint32_t position = 0; position < ir_value(function, phi)->operand_count; position++) {
        IrRef offset = offset_of(rewriter, ir_operand(function, phi, position));
        IrRef base = base_of(rewriter, ir_operand(function, phi, position));
        ir_value(function, rewriter->offsets[phi])->operands[position] = offset;
        ir_value(function, rewriter->bases[phi])->operands[position] = base;
    }
}

static bool is_device_pointer(const IrFunction *function, IrRef ref)
{
    return ir_type_of(function, ref) == IR_POINTER;
}

static void find_roots(const Rewriter *rewriter, IrRef pointer, IrSlice *slice)
{
    const IrFunction *function = rewriter->function;
    ir_slice_clear(slice);
    ir_slice_add(slice, pointer);
    for (uint32_t at = slice->values.count; at-- > 0;)
        if (is_device_pointer(function, slice->values.items[at]) &&
            is_root(function, slice->values.items[at]))
            GROUP_PUSH(function, rewriter->roots[pointer], slice->values.items[at]);
}

static IrRef put_together(Rewriter *rewriter, IrBuilder *builder, IrRef ref)
{
    IrRefList roots = rewriter->roots[ref];
    IrRef root = roots.items[0];
    for (uint32_t k = 1; k < roots.count; k++) {
        IrRef is_this =
            ir_binary(builder, IR_EQ, rewriter->bases[ref], base_of(rewriter, roots.items[k]));
        root = ir_select(builder, is_this, roots.items[k], root);
    }
    return ir_element(builder, root, rewriter->offsets[ref], 1);
}

static void replace_pointers(const GroupCut *cut)
{
    IrFunction *function = cut->function;
    Rewriter rewriter = begin(cut);
    rewriter.offsets = GROUP_NEW(function, IrRef, rewriter.value_count);
    rewriter.bases = GROUP_NEW(function, IrRef, rewriter.value_count);
    rewriter.roots = GROUP_NEW(function, IrRefList, rewriter.value_count);
    IrSlice slice = ir_slice(function, is_device_pointer, &function->module->arena);
    for (uint32_t k = 0; k < rewriter.order.count; k++) {
        IrRef ref = rewriter.order.items[k];
        if (ir_type_of(function, ref) == IR_POINTER)
            take_apart(&rewriter, ref);
        else
            rewriter.chosen[ref] = false;
    }
    for (uint32_t k = 0; k < rewriter.order.count; k++) {
        IrRef ref = rewriter.order.items[k];
        if (rewriter.offsets[ref] && ir_value(function, ref)->op == IR_PHI)
            fill_phis(&rewriter, ref);
        if (rewriter.chosen[ref])
            find_roots(&rewriter, ref, &slice);
    }
    rebuild_uses(&rewriter, put_together);
}

void group_reduce_live(GroupCut *cut)
{
    group_find_live(cut);
    recompute_cheap_values(cut);
    group_find_live(cut);
    replace_pointers(cut);
    group_find_live(cut);
    recompute_cheap_values(cut);
    group_find_live(cut);
}
