/* Divergence analysis: the sources of variation among a group's items, or among a warp's lanes. */
#include "ir/analysis/nest.h"
#include "ir/analysis/uniformity.h"
#include "ir/group/cut.h"

typedef struct Scope {
    bool trusts_loads, is_warp;
} Scope;

/* Whether the value is an item's index, which counts up from a multiple of 32 in each warp. */
static bool counts_lanes(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (value->op != IR_GROUP || value->immediate != IR_GROUP_ITEM_X)
        return value->op == IR_GROUP && value->immediate == IR_GROUP_ITEM;
    IrGroupGeometry geometry = ir_group_geometry(function->module);
    return geometry.sizes[0] == geometry.size || geometry.sizes[0] % IR_GPU_WARP_SIZE == 0;
}

/* Whether it tells warps apart, but not their lanes: `item / 32`, say, or `item < 64`. */
static bool ignores_lane(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (value->operand_count != 2 || value->op == IR_PHI)
        return false;
    IrRef left = ir_operand(function, ref, 0);
    IrRef right = ir_operand(function, ref, 1);
    bool is_less = value->op == IR_SLT || value->op == IR_ULT;
    int64_t number = 0;
    if (counts_lanes(function, right) && ir_is_constant(function, left, &number))
        return is_less && (number + 1) % IR_GPU_WARP_SIZE == 0;
    if (!counts_lanes(function, left) || !ir_is_constant(function, right, &number))
        return false;
    if (!ir_gives_quotient(value->op))
        return (is_less || value->op == IR_AND) && number % IR_GPU_WARP_SIZE == 0;
    int64_t divisor = ir_divisor(value->op, number);
    return divisor && divisor % IR_GPU_WARP_SIZE == 0;
}

static bool is_equal_in_warp(const IrUniformity *uniformity, IrRef ref)
{
    const IrFunction *function = uniformity->function;
    const IrValue *value = ir_value(function, ref);
    switch (value->op) {
    case IR_BALLOT:
        return true;
    case IR_SHUFFLE:
        return !uniformity->varies[ir_operand(function, ref, 1)];
    case IR_GROUP:
        return value->immediate > IR_GROUP_ITEM_X && value->immediate < IR_GROUP_GROUP_X &&
               ir_group_geometry(function->module).sizes[0] % IR_GPU_WARP_SIZE == 0;
    default:
        return ignores_lane(function, ref);
    }
}

static IrVariation variation_of(const IrUniformity *uniformity, IrRef ref)
{
    const Scope *scope = uniformity->context;
    const IrValue *value = ir_value(uniformity->function, ref);
    if (scope->is_warp && is_equal_in_warp(uniformity, ref))
        return IR_ALWAYS_UNIFORM;
    bool varies =
        value->op == IR_GROUP
            ? value->immediate < IR_GROUP_GROUP_X || value->immediate == IR_GROUP_ITEM
            : ir_op_has(value->op, IR_READS) && (value->op != IR_LOAD || !scope->trusts_loads);
    return varies || value->op == IR_ITERATION ? IR_ALWAYS_VARYING : IR_AS_OPERANDS;
}

static GroupDivergence analyse(const GroupCut *cut, bool trusts_loads, bool is_warp)
{
    IrFunction *function = cut->function;
    bool *resumes = cut->points.count ? GROUP_NEW(function, bool, function->blocks.count) : NULL;
    for (uint32_t k = 0; k < cut->points.count; k++)
        resumes[cut->points.items[k].resume] = true;
    IrUniformity uniformity = {function, variation_of, &(Scope){trusts_loads, is_warp}, resumes};
    ir_find_uniformity(&uniformity, &function->module->arena);
    return (GroupDivergence){uniformity.varies, uniformity.splits};
}

GroupDivergence group_find_divergence(const GroupCut *cut, bool trusts_loads)
{
    return analyse(cut, trusts_loads, false);
}

bool group_suits_sub_groups(const GroupCut *cut)
{
    GroupCut barriers = {cut->function, cut->start};
    for (uint32_t k = 0; k < cut->points.count; k++)
        if (ir_value(cut->function, cut->points.items[k].operations.items[0])->op == IR_BARRIER)
            GROUP_PUSH(cut->function, barriers.points, cut->points.items[k]);
    return !analyse(cut, false, true).points_split &&
           !analyse(&barriers, false, false).points_split;
}
