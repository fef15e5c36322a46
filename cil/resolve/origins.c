/* Points-to analysis over SSA values. A reference that passes through phis and selects is carried,
 * at run time, as a tag that says which origin it holds and an index among that origin's instances.
 * A pointer's offset, and whether it is null, are carried likewise where they are needed. */
#include "cil/allocate/allocate.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/resolve.h"
#include "ir/analysis/provenance.h"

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
    ArenaMap seen_tags = {0};
    IrRefList roots = ir_derivation(function, object, IR_ENTRY_BLOCK, arena).roots;
    for (uint32_t k = 0; k < roots.count; k++) {
        IrRef ref = roots.items[k];
        Origin origin;
        if (ir_value(function, ref)->op == IR_CONSTANT) {
            origins->may_be_null = true;
        } else if (!as_origin(resolver->compiler, ref, &origin)) {
            return;
        } else if (roots.count == 1 || first_visit(arena, &seen_tags, origin.tag)) {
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

static IrRef tag_rule(IrShadows *shadows, IrRef object)
{
    Origin origin;
    return cil_int32(shadows->context,
                     as_origin(shadows->context, object, &origin) ? origin.tag : 0);
}

static IrRef index_rule(IrShadows *shadows, IrRef object)
{
    return cil_as_member(shadows->context, object, MEMBER_INSTANCE)
               ? ir_operand(shadows->function, object, 0)
               : cil_idle_index(shadows->context);
}

/* A pointer that is never used is still not null, so that no access needs a test. */
static IrRef unused_pointer(Compiler *compiler)
{
    IrFunction *function = compiler->builder.function;
    if (!compiler->unused_slot || !ir_value(function, compiler->unused_slot)->block)
        compiler->unused_slot = ir_slot(function, 1);
    return compiler->unused_slot;
}

/* The detail is a position among a NEW's operands: its pointer, then its extents. */
static IrRef operand_rule(IrShadows *shadows, IrRef object)
{
    IrFunction *function = shadows->function;
    uint32_t position = shadows->detail;
    if (cil_as_creation(shadows->context, object) &&
        position < ir_value(function, object)->operand_count)
        return ir_operand(function, object, position);
    return position ? ir_constant(function, IR_I32, 0) : unused_pointer(shadows->context);
}

/* The detail is the number of a creation. */
static IrRef own_pointer_rule(IrShadows *shadows, IrRef object)
{
    IrFunction *function = shadows->function;
    bool is_own = cil_as_creation(shadows->context, object) &&
                  ir_value(function, object)->immediate == shadows->detail;
    return is_own ? ir_operand(function, object, CREATION_POINTER)
                  : unused_pointer(shadows->context);
}

static IrRef address_rule(IrShadows *shadows, IrRef pointer)
{
    IrFunction *function = shadows->function;
    if (ir_has(function, pointer, IR_ADDRESS_STEP))
        return ir_step_shadow(shadows, pointer);
    bool is_slot = ir_value(function, pointer)->op == IR_SLOT;
    return ir_constant(function, IR_I64, is_slot ? ((int64_t)pointer << 32) + CIL_SLOT_START : 0);
}

static IrRef presence_rule(IrShadows *shadows, IrRef pointer)
{
    return cil_int32(shadows->context, ir_value(shadows->function, pointer)->op != IR_CONSTANT);
}

IrRef cil_holds_origin(Resolver *resolver, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    const Origins *origins = cil_origins(resolver, object);
    if (origins->list.count == 1 && !origins->may_be_null)
        return ir_constant(compiler->builder.function, IR_BOOL, true);
    IrRef tag = ir_shadow(cil_shadows(resolver, tag_rule, IR_I32, 0), object);
    return ir_binary(&compiler->builder, IR_EQ, tag, cil_int32(compiler, origin.tag));
}

IrRef cil_instance_index(Resolver *resolver, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    if (origin.creation || !cil_source(compiler, origin.source)->many)
        return IR_NONE;
    IrRef idle = cil_idle_index(compiler);
    IrRef index =
        ir_shadow(cil_shadows(resolver, index_rule, cil_ir_type(compiler, idle), 0), object);
    return ir_select(&compiler->builder, cil_holds_origin(resolver, object, origin), index, idle);
}

IrRef cil_creation_operand(Resolver *resolver, IrRef object, uint32_t position)
{
    IrType type = position ? IR_I32 : IR_POINTER;
    return ir_shadow(cil_shadows(resolver, operand_rule, type, position), object);
}

IrRef cil_origin_pointer(Resolver *resolver, IrRef object, Origin origin)
{
    int64_t number = ir_value(resolver->compiler->builder.function, origin.creation)->immediate;
    return ir_shadow(cil_shadows(resolver, own_pointer_rule, IR_POINTER, (uint32_t)number), object);
}

IrRef cil_pointer_address(Resolver *resolver, IrRef pointer)
{
    return ir_shadow(cil_shadows(resolver, address_rule, IR_I64, 0), pointer);
}

IrRef cil_points_somewhere(Resolver *resolver, IrRef pointer)
{
    Compiler *compiler = resolver->compiler;
    IrRef presence = ir_shadow(cil_shadows(resolver, presence_rule, IR_I32, 0), pointer);
    return ir_binary(&compiler->builder, IR_NE, presence, cil_int32(compiler, 0));
}
