/* Points-to analysis over SSA values. A reference that passes through phis and selects is carried,
 * at run time, as a tag that says which origin it holds and an index among that origin's instances.
 * A pointer's offset, and whether it is null, are carried likewise where they are needed. */
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/resolve.h"

typedef enum Component {
    COMPONENT_TAG,
    COMPONENT_INDEX,
    COMPONENT_ADDRESS,
    COMPONENT_PRESENCE,
    COMPONENT_OPERAND /* of a NEW: its pointer; the numbers after this stand for its extents */
} Component;

static bool is_choice(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_PHI || ir_value(function, ref)->op == IR_SELECT;
}

/* A select's first operand is its condition. */
static uint32_t first_choice(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->op == IR_SELECT;
}

static bool as_origin(const Compiler *compiler, IrRef ref, Origin *origin)
{
    const IrValue *value = ir_value(compiler->builder.function, ref);
    const Creation *creation = cil_as_creation(compiler, ref);
    if (creation) {
        *origin = (Origin){.creation = ref, .tag = -1 - (int32_t)value->immediate};
        return creation->kind != CREATION_UNSIZED;
    }
    const Member *instance = cil_as_member(compiler, ref, MEMBER_INSTANCE);
    uint32_t source = instance ? instance->number : (uint32_t)value->immediate;
    *origin = (Origin){.source = source, .tag = (int32_t)source + 1};
    return instance || value->op == IR_CAPTURE;
}

static bool first_visit(Arena *arena, ArenaMap *seen, int64_t key)
{
    return !(*arena_map_at(arena, seen, &key, sizeof key))++;
}

static void find_origins(Resolver *resolver, IrRef object, Origins *origins)
{
    const IrFunction *function = resolver->compiler->builder.function;
    Arena *arena = resolver->arena;
    ArenaMap seen_choices = {0};
    ArenaMap seen_tags = {0};
    IrRefList waiting = {0};
    LIST_PUSH(arena, waiting, object);
    while (waiting.count) {
        IrRef ref = waiting.items[--waiting.count];
        Origin origin;
        if (is_choice(function, ref)) {
            if (first_visit(arena, &seen_choices, ref))
                for (uint32_t k = first_choice(function, ref);
                     k < ir_value(function, ref)->operand_count; k++)
                    LIST_PUSH(arena, waiting, ir_operand(function, ref, k));
        } else if (ir_value(function, ref)->op == IR_CONSTANT) {
            origins->may_be_null = true;
        } else if (!as_origin(resolver->compiler, ref, &origin)) {
            return;
        } else if (ref == object || first_visit(arena, &seen_tags, origin.tag)) {
            LIST_PUSH(arena, origins->list, origin);
            origins->has_creation |= origin.creation != IR_NONE;
            origins->has_source |= origin.creation == IR_NONE;
        }
    }
    origins->known = true;
}

const Origins *cil_origins(Resolver *resolver, IrRef object)
{
    Origins **origins =
        (Origins **)arena_map_at(resolver->arena, &resolver->origins, &object, sizeof object);
    if (!*origins) {
        *origins = ARENA_NEW(resolver->arena, Origins, 1);
        find_origins(resolver, object, *origins);
    }
    return *origins;
}

static IrRef twin_of(Resolver *resolver, IrRef ref, Component component, IrRefList *unfilled);

static IrRef address_twin(Resolver *resolver, IrRef pointer, IrRefList *unfilled)
{
    IrFunction *function = resolver->compiler->builder.function;
    IrOp op = ir_value(function, pointer)->op;
    if (op == IR_SLOT)
        return ir_constant(function, IR_I64, ((int64_t)pointer << 32) + CIL_SLOT_START);
    if (op != IR_OFFSET && op != IR_ELEMENT)
        return ir_constant(function, IR_I64, 0);
    IrRef base = twin_of(resolver, ir_operand(function, pointer, 0), COMPONENT_ADDRESS, unfilled);
    IrBuilder builder = ir_builder_before(function, pointer);
    return ir_binary(&builder, IR_ADD, base, ir_displacement(&builder, pointer));
}

/* A pointer that is never used is still not null, so that no access needs a test. */
static IrRef operand_twin(const Compiler *compiler, IrRef ref, uint32_t position)
{
    IrFunction *function = compiler->builder.function;
    if (cil_as_creation(compiler, ref) && position < ir_value(function, ref)->operand_count)
        return ir_operand(function, ref, position);
    return position ? ir_constant(function, IR_I32, 0) : ir_slot(function, 1);
}

static IrType twin_type(Component component)
{
    if (component == COMPONENT_ADDRESS)
        return IR_I64;
    return component == COMPONENT_OPERAND ? IR_POINTER : IR_I32;
}

/* Builds the number that shadows one component of `ref`. Phis get their operands later, for
 * cycles. */
static IrRef twin_of(Resolver *resolver, IrRef ref, Component component, IrRefList *unfilled)
{
    Compiler *compiler = resolver->compiler;
    IrFunction *function = compiler->builder.function;
    if (!is_choice(function, ref)) {
        Origin origin;
        if (component == COMPONENT_ADDRESS)
            return address_twin(resolver, ref, unfilled);
        if (component >= COMPONENT_OPERAND)
            return operand_twin(compiler, ref, component - COMPONENT_OPERAND);
        if (component == COMPONENT_PRESENCE)
            return cil_int32(compiler, ir_value(function, ref)->op != IR_CONSTANT);
        if (component == COMPONENT_TAG)
            return cil_int32(compiler, as_origin(compiler, ref, &origin) ? origin.tag : 0);
        return cil_as_member(compiler, ref, MEMBER_INSTANCE) ? ir_operand(function, ref, 0)
                                                             : cil_idle_index(compiler);
    }
    uint32_t key[] = {ref, component};
    uint64_t *twin = arena_map_at(resolver->arena, &resolver->components, key, sizeof key);
    if (*twin)
        return (IrRef)*twin;
    IrType type = component == COMPONENT_INDEX ? cil_ir_type(compiler, cil_idle_index(compiler))
                                               : twin_type(component);
    if (ir_value(function, ref)->op == IR_PHI) {
        *twin = ir_phi(function, ir_value(function, ref)->block, type);
    } else {
        IrBuilder builder = ir_builder_before(function, ref);
        *twin = ir_insert(&builder, IR_SELECT, type, 0, 3,
                          (IrRef[]){ir_operand(function, ref, 0), IR_NONE, IR_NONE});
    }
    LIST_PUSH(resolver->arena, *unfilled, ref);
    return (IrRef)*twin;
}

static IrRef component_of(Resolver *resolver, IrRef object, Component component)
{
    IrFunction *function = resolver->compiler->builder.function;
    IrRefList unfilled = {0};
    IrRef result = twin_of(resolver, object, component, &unfilled);
    while (unfilled.count) {
        IrRef choice = unfilled.items[--unfilled.count];
        IrRef twin = twin_of(resolver, choice, component, &unfilled);
        for (uint32_t k = first_choice(function, choice);
             k < ir_value(function, choice)->operand_count; k++) {
            IrRef operand =
                twin_of(resolver, ir_operand(function, choice, k), component, &unfilled);
            ir_value(function, twin)->operands[k] = operand;
        }
    }
    return result;
}

IrRef cil_holds_origin(Resolver *resolver, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    const Origins *origins = cil_origins(resolver, object);
    if (origins->list.count == 1 && !origins->may_be_null)
        return ir_constant(compiler->builder.function, IR_BOOL, true);
    IrRef tag = component_of(resolver, object, COMPONENT_TAG);
    return ir_binary(&compiler->builder, IR_EQ, tag, cil_int32(compiler, origin.tag));
}

IrRef cil_instance_index(Resolver *resolver, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    if (origin.creation || !cil_source(compiler, origin.source)->many)
        return IR_NONE;
    IrRef index = component_of(resolver, object, COMPONENT_INDEX);
    return ir_select(&compiler->builder, cil_holds_origin(resolver, object, origin), index,
                     cil_idle_index(compiler));
}

IrRef cil_creation_operand(Resolver *resolver, IrRef object, uint32_t position)
{
    return component_of(resolver, object, COMPONENT_OPERAND + position);
}

IrRef cil_pointer_address(Resolver *resolver, IrRef pointer)
{
    return component_of(resolver, pointer, COMPONENT_ADDRESS);
}

IrRef cil_points_somewhere(Resolver *resolver, IrRef pointer)
{
    Compiler *compiler = resolver->compiler;
    IrRef presence = component_of(resolver, pointer, COMPONENT_PRESENCE);
    return ir_binary(&compiler->builder, IR_NE, presence, cil_int32(compiler, 0));
}
