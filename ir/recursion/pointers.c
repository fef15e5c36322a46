/* A pointer that went through memory would lose its provenance, so the stack holds only numbers.
 * An address is computed again from its indices. A choice between pointers is shadowed by numbers:
 * which root it has, and its distance from there. */
#include "ir/recursion/region.h"

typedef enum Part { PART_ROOT, PART_OFFSET } Part;

typedef struct Shadows {
    Region *region;
    ArenaMap parts;     /* by pointer and Part */
    IrRefList unfilled; /* pairs of a choice and a Part, whose shadow lacks its operands */
    bool has_failed;
} Shadows;

static bool is_choice(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_PHI || ir_value(function, ref)->op == IR_SELECT;
}

static bool is_step(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_OFFSET || ir_value(function, ref)->op == IR_ELEMENT;
}

/* A root is what does not change within the region. Its number is its IrRef. */
static IrRef part_of(Shadows *shadows, IrRef pointer, Part part)
{
    const Region *region = shadows->region;
    IrFunction *function = region->function;
    IrType type = part == PART_ROOT ? IR_I32 : IR_I64;
    if (!region_defines(region, pointer))
        return ir_constant(function, type, part == PART_ROOT ? pointer : 0);
    uint32_t key[] = {pointer, part};
    IrRef shadow = (IrRef)*arena_map_at(region->arena, &shadows->parts, key, sizeof key);
    if (shadow)
        return shadow;

    IrBuilder builder = ir_builder_before(function, pointer);
    if (is_step(function, pointer)) {
        shadow = part_of(shadows, ir_operand(function, pointer, 0), part);
        if (part == PART_OFFSET)
            shadow = ir_insert(&builder, IR_ADD, IR_I64, 0, 2,
                               (IrRef[]){shadow, ir_displacement(&builder, pointer)});
    } else if (is_choice(function, pointer)) {
        shadow = ir_value(function, pointer)->op == IR_PHI
                     ? ir_phi(function, builder.block, type)
                     : ir_insert(&builder, IR_SELECT, type, 0, 3,
                                 (IrRef[]){ir_operand(function, pointer, 0), IR_NONE, IR_NONE});
        LIST_PUSH(region->arena, shadows->unfilled, pointer);
        LIST_PUSH(region->arena, shadows->unfilled, part);
    } else {
        shadow = ir_constant(function, type, 0); /* find_roots reports it */
    }
    *arena_map_at(region->arena, &shadows->parts, key, sizeof key) = shadow;
    return shadow;
}

static void fill_shadows(Shadows *shadows)
{
    IrFunction *function = shadows->region->function;
    while (shadows->unfilled.count) {
        Part part = shadows->unfilled.items[--shadows->unfilled.count];
        IrRef choice = shadows->unfilled.items[--shadows->unfilled.count];
        IrRef shadow = part_of(shadows, choice, part);
        for (uint32_t k = ir_value(function, choice)->op == IR_SELECT;
             k < ir_value(function, choice)->operand_count; k++) {
            IrRef operand = part_of(shadows, ir_operand(function, choice, k), part);
            ir_value(function, shadow)->operands[k] = operand;
        }
    }
}

static IrRefList find_roots(Shadows *shadows, IrRef pointer)
{
    const Region *region = shadows->region;
    const IrFunction *function = region->function;
    IrRefList roots = {0};
    IrRefList waiting = {0};
    ArenaMap seen = {0};
    LIST_PUSH(region->arena, waiting, pointer);
    while (waiting.count) {
        IrRef ref = waiting.items[--waiting.count];
        const IrValue *value = ir_value(function, ref);
        if ((*arena_map_at(region->arena, &seen, &ref, sizeof ref))++)
            continue;
        if (!region_defines(region, ref))
            LIST_PUSH(region->arena, roots, ref);
        else if (is_step(function, ref))
            LIST_PUSH(region->arena, waiting, ir_operand(function, ref, 0));
        else if (!is_choice(function, ref))
            shadows->has_failed = true;
        else
            for (uint32_t k = value->op == IR_SELECT; k < value->operand_count; k++)
                LIST_PUSH(region->arena, waiting, ir_operand(function, ref, k));
    }
    return roots;
}

static IrRef rebuild_choice(Shadows *shadows, IrBuilder *builder, IrRef pointer)
{
    IrRefList roots = find_roots(shadows, pointer);
    if (shadows->has_failed)
        return pointer;
    IrRef base = roots.items[0];
    for (uint32_t k = 1; k < roots.count; k++) {
        IrRef number = part_of(shadows, pointer, PART_ROOT);
        fill_shadows(shadows);
        base = ir_select(builder, ir_with_constant(builder, IR_EQ, number, roots.items[k]),
                         roots.items[k], base);
    }
    IrRef offset = part_of(shadows, pointer, PART_OFFSET);
    fill_shadows(shadows);
    return ir_insert(builder, IR_ELEMENT, IR_POINTER, 1, 2, (IrRef[]){base, offset});
}

/* A row's offset is looked up again too, since the analyses know a row by that. */
static IrRef rebuild(Shadows *shadows, IrBuilder *builder, IrRef ref)
{
    IrFunction *function = builder->function;
    IrValue value = *ir_value(function, ref);
    if (!region_defines(shadows->region, ref) ||
        !(ir_is_pointer(value.type) || value.op == IR_LOOKUP))
        return ref;
    if (is_choice(function, ref))
        return rebuild_choice(shadows, builder, ref);
    shadows->has_failed |= !ir_op_has(value.op, IR_PURE);
    IrRef *operands = ARENA_NEW(shadows->region->arena, IrRef, value.operand_count);
    for (uint32_t k = 0; k < value.operand_count; k++)
        operands[k] = rebuild(shadows, builder, ir_operand(function, ref, k));
    return ir_insert(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

typedef struct Rebuilt {
    IrRef user, pointer;
    uint32_t position;
} Rebuilt;

bool region_rematerialise_pointers(Region *region, const bool *is_saved, Diag *diag)
{
    IrFunction *function = region->function;
    Shadows shadows = {region};
    LIST(Rebuilt) rebuilt = {0};
    for (IrRef user = 1, count = function->values.count; user < count; user++) {
        for (uint32_t k = 0;
             region_defines(region, user) && k < ir_value(function, user)->operand_count; k++) {
            IrRef operand = ir_operand(function, user, k);
            if (!is_saved[operand] || !ir_is_pointer(ir_type_of(function, operand)))
                continue;
            IrBuilder builder = region_builder_for_use(region, user, k);
            LIST_PUSH(region->arena, rebuilt,
                      (Rebuilt){user, rebuild(&shadows, &builder, operand), k});
            if (shadows.has_failed)
                return diag_fail(diag, DIAG_RECURSION, builder.site,
                                 "A kernel cannot keep a pointer that it has read from memory "
                                 "across a recursive call");
        }
    }

    /* Only now, because shadows follow the original operands. */
    for (uint32_t k = 0; k < rebuilt.count; k++)
        ir_value(function, rebuilt.items[k].user)->operands[rebuilt.items[k].position] =
            rebuilt.items[k].pointer;
    return true;
}
