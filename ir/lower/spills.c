/* Rematerialisation of pointers, which would lose their provenance in memory. An address is
 * computed again from its indices. A choice between pointers has two shadows: which root it has,
 * and its distance from there. */
#include "ir/lower/spills.h"

#include "ir/analysis/provenance.h"
#include "ir/lower/shadows.h"

void ir_spill(IrBuilder *builder, IrRef pointer, IrRef value)
{
    IrType type = ir_type_of(builder->function, value);
    if (type == IR_BOOL)
        value = ir_insert(builder, IR_ZEXT, IR_I32, 0, 1, &value);
    ir_store(builder, pointer, value, ir_type_info[ir_spilled_type(type)].size_bytes);
}

IrRef ir_unspill(IrBuilder *builder, IrRef kept, IrType type)
{
    return type == IR_BOOL ? ir_with_constant(builder, IR_NE, kept, 0) : kept;
}

static bool is_step(const IrShadows *shadows, IrRef ref)
{
    return ir_value(shadows->function, ref)->block >= shadows->first_block &&
           ir_has(shadows->function, ref, IR_ADDRESS_STEP);
}

/* A root's number is its IrRef. */
static IrRef root_rule(IrShadows *shadows, IrRef ref)
{
    return is_step(shadows, ref) ? ir_operand_shadow(shadows, ref, 0)
                                 : ir_constant(shadows->function, IR_I32, ref);
}

static IrRef distance_rule(IrShadows *shadows, IrRef ref)
{
    return is_step(shadows, ref) ? ir_step_shadow(shadows, ref)
                                 : ir_constant(shadows->function, IR_I64, 0);
}

static IrRef shadow_by(IrShadows shadows, IrShadowRule *rule, IrType type, IrRef pointer)
{
    shadows.rule = rule;
    shadows.type = type;
    return ir_shadow(shadows, pointer);
}

static IrRef rebuild_choice(IrShadows *shadows, IrBuilder *builder, IrRef pointer)
{
    const IrFunction *function = shadows->function;
    IrRefList roots = ir_derivation(function, pointer, shadows->first_block, shadows->arena).roots;
    IrRef base = roots.items[0];
    for (const IrRef *root = roots.items; root < roots.items + roots.count; root++) {
        if (ir_value(function, *root)->block >= shadows->first_block)
            return IR_NONE;
        if (*root != base) {
            IrRef number = shadow_by(*shadows, root_rule, IR_I32, pointer);
            base = ir_select(builder, ir_with_constant(builder, IR_EQ, number, *root), *root, base);
        }
    }
    return ir_insert(builder, IR_ELEMENT, ir_type_of(function, base), 1, 2,
                     (IrRef[]){base, shadow_by(*shadows, distance_rule, IR_I64, pointer)});
}

/* None if it cannot be. A row's offset is looked up again too, since the analyses know a row by
 * that. */
static IrRef rebuild(IrShadows *shadows, IrBuilder *builder, IrRef ref)
{
    IrFunction *function = builder->function;
    IrValue value = *ir_value(function, ref);
    if (value.block < shadows->first_block || !(ir_is_pointer(value.type) || value.op == IR_LOOKUP))
        return ref;
    if (ir_op_has(value.op, IR_CHOICE))
        return rebuild_choice(shadows, builder, ref);
    if (!ir_op_has(value.op, IR_PURE))
        return IR_NONE;
    IrRef *operands = ARENA_NEW(shadows->arena, IrRef, value.operand_count);
    for (uint32_t k = 0; k < value.operand_count; k++) {
        operands[k] = rebuild(shadows, builder, ir_operand(function, ref, k));
        if (!operands[k])
            return IR_NONE;
    }
    return ir_insert(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

typedef struct Rebuilt {
    IrRef *operand;
    IrRef pointer;
} Rebuilt;

IrRef ir_rematerialise_pointers(IrFunction *function, const bool *is_live, IrBlockRef first_block,
                                Arena *arena)
{
    IrShadows shadows = {function, arena, &(ArenaMap){0}, .first_block = first_block};
    LIST(Rebuilt) rebuilt = {0};
    IR_ALL_VALUES (function, user) {
        IrValue value = *ir_value(function, user);
        for (uint32_t k = 0; value.block >= first_block && k < value.operand_count; k++) {
            IrRef operand = ir_operand(function, user, k);
            if (!is_live[operand] || !ir_is_pointer(ir_type_of(function, operand)))
                continue;
            IrBuilder builder = ir_builder_for_use(function, user, k);
            IrRef pointer = rebuild(&shadows, &builder, operand);
            if (!pointer)
                return user;
            LIST_PUSH(arena, rebuilt, (Rebuilt){&value.operands[k], pointer});
        }
    }
    /* Only now, because shadows follow the original operands. */
    for (uint32_t k = 0; k < rebuilt.count; k++)
        *rebuilt.items[k].operand = rebuilt.items[k].pointer;
    return IR_NONE;
}
