/* Where the instances of a pool go. If only variables refer to them, no more are in use than there
 * are phis to carry them, so each takes a slot that none of those leads to. Otherwise they are
 * placed one after another, starting afresh in the innermost loop that keeps none between trips. */
#include "cil/allocate/allocate.h"
#include "ir/analysis/cfg.h"
#include "ir/counted_loop.h"

enum { HALF_BITS = 32 };

typedef struct Planner {
    Compiler *compiler;
    IrFunction *function;
    Arena *arena;
    IrCfg cfg;
    IrLoops loops;
    IrRef *allocations;
    /* By slot: */
    IrRefList *carriers; /* the pointer phis that may bring an instance round a loop */
    uint32_t *visits;
    uint32_t visit;
} Planner;

typedef struct Plan {
    const Pool *pool;
    IrRefList carriers;
    IrRef cursor; /* of a pool that is stored: a variable with the units in use */
} Plan;

IrRef cil_private_address(Compiler *compiler, IrRef pointer)
{
    return cil_member(compiler, (Member){.kind = MEMBER_PRIVATE}, IR_I64, pointer, IR_NONE);
}

static bool may_carry(const Planner *planner, IrBlockRef block, IrRef allocation)
{
    IrBlockRef allocating = ir_value(planner->function, allocation)->block;
    uint32_t loop = planner->loops.innermost[block];
    if (planner->loops.irreducible)
        return ir_dominates(&planner->cfg, block, allocating);
    return loop && planner->loops.loops[loop].header == block &&
           ir_loop_contains(&planner->loops, loop, allocating);
}

static void find_carriers(const Planner *planner)
{
    const IrFunction *function = planner->function;
    for (uint32_t position = 0; position < planner->cfg.count; position++) {
        IrBlockRef block = planner->cfg.order[position];
        IR_EACH_PHI (function, block, phi) {
            if (ir_type_of(function, phi) != IR_POINTER)
                continue;
            Targets targets = cil_targets(planner->compiler, phi, planner->arena);
            for (uint32_t k = 0; k < targets.count; k++) {
                IrRef slot = targets.items[k].slot;
                if (planner->allocations[slot] &&
                    may_carry(planner, block, planner->allocations[slot]))
                    LIST_PUSH(planner->arena, planner->carriers[slot], phi);
            }
        }
    }
}

/* Whether nothing leads to what is in the slot when a trip of the loop begins. */
static bool ends_with_trip(Planner *planner, IrRef slot, uint32_t loop)
{
    const IrFunction *function = planner->function;
    IrRef allocation = planner->allocations[slot];
    if (planner->visits[slot] == planner->visit)
        return true;
    planner->visits[slot] = planner->visit;
    if (!allocation ||
        !ir_loop_contains(&planner->loops, loop, ir_value(function, allocation)->block))
        return false;
    for (uint32_t k = 0; k < planner->carriers[slot].count; k++)
        if (ir_dominates(&planner->cfg, ir_value(function, planner->carriers[slot].items[k])->block,
                         planner->loops.loops[loop].header))
            return false;
    const Creation *place = cil_as_creation(planner->compiler, allocation);
    for (uint32_t k = 0; place && k < place->pool->holders.count; k++)
        if (!ends_with_trip(planner, place->pool->holders.items[k], loop))
            return false;
    return true;
}

static IrRef add_cursor(Planner *planner, const Pool *pool)
{
    Compiler *compiler = planner->compiler;
    IrFunction *function = planner->function;
    IrRef cursor = ir_slot(function, sizeof(int64_t));
    uint32_t loop = planner->loops.irreducible
                        ? 0
                        : planner->loops.innermost[ir_value(function, pool->place)->block];
    for (planner->visit++; loop && !ends_with_trip(planner, pool->slot, loop); planner->visit++)
        loop = planner->loops.loops[loop].parent;
    compiler->builder = loop ? ir_builder_after_phis(function, planner->loops.loops[loop].header)
                             : ir_builder_before(function, ir_value(function, cursor)->next);
    cil_clear(compiler, cursor);
    return cursor;
}

static IrRef place_after_others(Compiler *compiler, const Plan *plan)
{
    IrBuilder *builder = &compiler->builder;
    const Pool *pool = plan->pool;
    IrRef size =
        ir_with_constant(builder, IR_SMAX, ir_operand(builder->function, pool->place, 1), 1);
    IrRef units = ir_with_constant(builder, IR_UDIV,
                                   ir_with_constant(builder, IR_ADD, size, pool->unit_bytes - 1),
                                   pool->unit_bytes);
    IrRef first = ir_load(builder, IR_I64, plan->cursor, sizeof(int64_t));
    IrRef end = ir_binary(builder, IR_ADD, first,
                          ir_with_constant(builder, IR_ADD, units, pool->header_units));
    ir_store(builder, plan->cursor, end, sizeof(int64_t));
    IrRef operands[] = {pool->slot, ir_with_constant(builder, IR_MUL, first, pool->unit_bytes),
                        ir_with_constant(builder, IR_MUL, end, pool->unit_bytes)};
    ir_emit(builder, IR_RESERVE, IR_VOID, compiler->variable_slot_count++, 3, operands);

    IrRef start = ir_element(builder, pool->slot, first, pool->unit_bytes);
    for (uint32_t k = 0; pool->header_units && k < cil_as_creation(compiler, pool->place)->rank;
         k++)
        ir_store(builder, ir_offset(builder, start, (int64_t)sizeof(int32_t) * k),
                 ir_operand(builder->function, pool->place, 2 + k), sizeof(int32_t));
    return ir_offset(builder, start, (int64_t)pool->header_units * pool->unit_bytes);
}

static IrRef is_unused(Compiler *compiler, const Plan *plan, IrRef slot)
{
    IrBuilder *builder = &compiler->builder;
    IrRef unused = ir_constant(builder->function, IR_BOOL, true);
    for (uint32_t k = 0; k < plan->carriers.count; k++) {
        IrRef address = cil_private_address(compiler, plan->carriers.items[k]);
        IrRef held = ir_with_constant(builder, IR_LSHR, address, HALF_BITS);
        unused = ir_binary(builder, IR_AND, unused, ir_with_constant(builder, IR_NE, held, slot));
    }
    return unused;
}

static IrRef place_in_unused_slot(Compiler *compiler, const Plan *plan)
{
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrRef size = ir_operand(function, plan->pool->place, 1);
    uint32_t count = plan->carriers.count + 1, number = compiler->variable_slot_count++;
    IrRef *slots = ARENA_NEW(&compiler->arena, IrRef, count);
    IrBlockRef rest = ir_split_block(function, plan->pool->place);
    builder->before = IR_NONE;
    for (uint32_t k = 0; k < count; k++) {
        slots[k] = ir_slot(function, IR_SLOT_ALIGNMENT);
        IrBlockRef other = IR_NONE;
        if (k + 1 < count) {
            IrBlockRef taken = ir_add_block(function);
            other = ir_add_block(function);
            ir_branch(builder, is_unused(compiler, plan, slots[k]), taken, other);
            builder->block = taken;
        }
        cil_provide(compiler, slots[k], size, number);
        ir_jump(builder, rest);
        builder->block = other;
    }
    *builder = ir_builder_before(function, plan->pool->place);
    return ir_insert(builder, IR_PHI, IR_POINTER, 0, count, slots);
}

static void place_instances(Compiler *compiler)
{
    IrFunction *function = compiler->builder.function;
    Arena *arena = &compiler->resolver_arena;
    Planner planner = {compiler, function, arena, ir_cfg(function, arena)};
    planner.loops = ir_loops(function, &planner.cfg, arena);
    planner.allocations = cil_find_allocations(compiler, arena);
    planner.carriers = ARENA_NEW(arena, IrRefList, function->values.count);
    planner.visits = ARENA_NEW(arena, uint32_t, function->values.count);
    find_carriers(&planner);

    LIST(Plan) plans = {0};
    IrRefList values = ir_values_in_order(function, arena);
    for (uint32_t k = 0; k < values.count; k++) {
        const Creation *place = cil_as_creation(compiler, values.items[k]);
        if (!place || place->kind != CREATION_PLACE)
            continue;
        const Pool *pool = place->pool;
        LIST_PUSH(arena, plans,
                  (Plan){pool, planner.carriers[pool->slot],
                         pool->is_stored ? add_cursor(&planner, pool) : IR_NONE});
    }
    for (const Plan *plan = plans.items; plan < plans.items + plans.count; plan++) {
        compiler->builder = ir_builder_before(function, plan->pool->place);
        ir_replace(function, plan->pool->place,
                   (plan->cursor ? place_after_others : place_in_unused_slot)(compiler, plan));
    }
}

void cil_finish_pools(Compiler *compiler)
{
    IrFunction *function = compiler->builder.function;
    if (!compiler->pooled->count)
        return;
    place_instances(compiler);
    Resolver resolver = {.compiler = compiler, .arena = &compiler->resolver_arena};
    IrRefList values = ir_values_in_order(function, resolver.arena);
    for (uint32_t k = 0; k < values.count; k++)
        if (cil_as_member(compiler, values.items[k], MEMBER_PRIVATE))
            ir_replace(function, values.items[k],
                       cil_pointer_address(&resolver, ir_operand(function, values.items[k], 0)));
    arena_release(resolver.arena);
}
