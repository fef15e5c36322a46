/* The call stack of a region. Each level has its own copy of the slots, and a frame with the number
 * of the call that is under way and the values that are live after it. Those values are demoted to
 * variables, which ir_sroa promotes again once returns have their edges. */
#include "ir/analysis/liveness.h"
#include "ir/counted_loop.h"
#include "ir/lower/spills.h"
#include "ir/recursion/region.h"

enum { WORD_BYTES = 8, STACK_LIMIT_BYTES = 1 << 30, INVARIANT_DEPTH = 6 };

typedef struct Stack {
    Region *region;
    IrRef level;      /* a variable: the calls that have been suspended */
    IrRef *variables; /* by value */
    IrRef frames;
    uint32_t frame_bytes;
} Stack;

static IrLiveness find_liveness(const Region *region)
{
    return ir_liveness(region->function, region->first_block, region->suspensions.items,
                       region->suspensions.count, region->arena);
}

static IrRef integer(const Stack *stack, int64_t value)
{
    return ir_constant(stack->region->function, IR_I32, value);
}

static IrRef load_level(const Stack *stack, IrBuilder *builder)
{
    return ir_load(builder, IR_I32, stack->level, sizeof(int32_t));
}

static IrRef allocate_levels(const Region *region, uint64_t level_bytes, Diag *diag)
{
    uint64_t size_bytes = level_bytes * region->limit.depth;
    if (size_bytes <= STACK_LIMIT_BYTES)
        return ir_slot(region->function, (uint32_t)size_bytes);
    diag_fail(diag, DIAG_LIMIT, NULL, "A kernel cannot have a call stack of more than %d bytes",
              STACK_LIMIT_BYTES);
    return IR_NONE;
}

static IrRefList find_users(const Region *region, IrOp op, IrRef slot)
{
    IrRefList found = {0};
    IR_EACH_OP (region->function, op, ref)
        if (ir_operand(region->function, ref, 0) == slot)
            LIST_PUSH(region->arena, found, ref);
    return found;
}

/* The levels share a variable slot: each starts at the `top` of what those below have reserved. */
static void share_slot(const Region *region, IrRef slot, IrRefList reservations)
{
    IrFunction *function = region->function;
    IrRef shared = ir_slot(function, IR_SLOT_ALIGNMENT);
    IrRef top = ir_slot(function, WORD_BYTES);
    IrBuilder builder = ir_builder_at_end(function, region->entry);
    ir_store(&builder, top, ir_constant(function, IR_I64, 0), WORD_BYTES);
    builder = ir_builder_before(function, slot);
    IrRef base = ir_load(&builder, IR_I64, top, WORD_BYTES);
    ir_replace(function, slot, ir_element(&builder, shared, base, 1));
    for (uint32_t k = 0; k < reservations.count; k++) {
        IrRef ref = reservations.items[k];
        builder = ir_builder_before(function, ref);
        IrRef operands[] = {shared, ir_binary(&builder, IR_ADD, base, ir_operand(function, ref, 1)),
                            ir_binary(&builder, IR_ADD, base, ir_operand(function, ref, 2))};
        IrRef end = ir_with_constant(&builder, IR_ADD, operands[2], IR_SLOT_ALIGNMENT - 1);
        ir_store(&builder, top, ir_with_constant(&builder, IR_AND, end, -IR_SLOT_ALIGNMENT),
                 WORD_BYTES);
        ir_insert(&builder, IR_RESERVE, IR_VOID, ir_value(function, ref)->immediate, 3, operands);
        ir_remove(function, ref);
    }
    for (uint32_t k = 0; k < region->suspensions.count; k++) {
        builder = ir_builder_at_end(function, region->suspensions.items[k].from);
        IrRef before = ir_load(&builder, IR_I64, top, WORD_BYTES);
        builder = ir_builder_at_end(function, region->suspensions.items[k].to);
        ir_store(&builder, top, before, WORD_BYTES);
    }
}

static bool repeat_slot(const Stack *stack, IrRef slot, Diag *diag)
{
    const Region *region = stack->region;
    IrFunction *function = region->function;
    IrRefList reservations = find_users(region, IR_RESERVE, slot);
    if (reservations.count) {
        share_slot(region, slot, reservations);
        return true;
    }
    uint64_t size_bytes = ir_slot_bytes(ir_value(function, slot));
    IrRef levels = allocate_levels(region, size_bytes, diag);
    if (!levels)
        return false;
    IrRefList clears = find_users(region, IR_CLEAR, slot);
    for (uint32_t at = 0; at < clears.count; at++) {
        IrBlockRef block = ir_value(function, clears.items[at])->block;
        IrBlockRef rest = ir_clear_by_loop(function, clears.items[at]);
        for (uint32_t k = 0; k < region->suspensions.count; k++)
            if (region->suspensions.items[k].from == block)
                region->suspensions.items[k].from = rest;
    }
    IrBuilder builder = ir_builder_before(function, slot);
    ir_replace(function, slot,
               ir_element(&builder, levels, load_level(stack, &builder), (int64_t)size_bytes));
    return true;
}

static uint32_t stored_bytes(const IrFunction *function, IrRef ref)
{
    return ir_type_info[ir_spilled_type(ir_type_of(function, ref))].size_bytes;
}

/* Whether it is computed from nothing but values from before the region. */
static bool is_invariant(const Region *region, IrRef ref, uint32_t depth)
{
    const IrFunction *function = region->function;
    IrOp op = ir_value(function, ref)->op;
    if (!region_defines(region, ref))
        return true;
    if (!depth || !ir_op_has(op, IR_PURE) || op == IR_PHI || op == IR_RESULT || op == IR_MATH)
        return false;
    IR_EACH_OPERAND (function, ref, operand)
        if (!is_invariant(region, operand, depth - 1))
            return false;
    return true;
}

static IrRef compute_again(const Region *region, IrBuilder *builder, IrRef ref)
{
    IrValue value = *ir_value(region->function, ref);
    if (!region_defines(region, ref))
        return ref;
    IrRef *operands = ARENA_NEW(region->arena, IrRef, value.operand_count);
    for (uint32_t k = 0; k < value.operand_count; k++)
        operands[k] = compute_again(region, builder, ir_operand(region->function, ref, k));
    return ir_insert(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

/* On the stack, the guard would lose the range of an index that is the same at every level. */
static void rematerialise_invariants(const Region *region)
{
    IrFunction *function = region->function;
    const bool *is_live = find_liveness(region).is_live;
    IrRef count = function->values.count;
    for (IrRef user = 1; user < count; user++) {
        IrValue value = *ir_value(function, user);
        for (uint32_t k = 0; region_defines(region, user) && k < value.operand_count; k++) {
            IrRef ref = ir_operand(function, user, k);
            if (!is_live[ref] || !is_invariant(region, ref, INVARIANT_DEPTH))
                continue;
            IrBuilder builder = ir_builder_for_use(function, user, k);
            value.operands[k] = compute_again(region, &builder, ref);
        }
    }
}

static void demote(Stack *stack, const bool *is_live)
{
    IrFunction *function = stack->region->function;
    IrRef count = function->values.count;
    stack->variables = ARENA_NEW(stack->region->arena, IrRef, count);
    for (IrRef ref = 1; ref < count; ref++)
        stack->variables[ref] =
            is_live[ref] ? ir_slot(function, stored_bytes(function, ref)) : IR_NONE;
    for (IrRef user = 1; user < count; user++) {
        IrValue value = *ir_value(function, user);
        for (uint32_t k = 0; region_defines(stack->region, user) && k < value.operand_count; k++) {
            IrRef ref = ir_operand(function, user, k);
            if (!is_live[ref])
                continue;
            IrType type = ir_type_of(function, ref);
            IrBuilder builder = ir_builder_for_use(function, user, k);
            IrRef kept = ir_load(&builder, ir_spilled_type(type), stack->variables[ref],
                                 stored_bytes(function, ref));
            value.operands[k] = ir_unspill(&builder, kept, type);
        }
    }
    for (IrRef ref = 1; ref < count; ref++) {
        IrValue value = *ir_value(function, ref);
        if (!is_live[ref])
            continue;
        IrBuilder builder = value.op == IR_PHI ? ir_builder_after_phis(function, value.block)
                                               : ir_builder_before(function, value.next);
        ir_spill(&builder, stack->variables[ref], ref);
    }
}

/* The place of the next value in a frame, of which `used_bytes` are taken. */
static uint32_t place(const IrFunction *function, IrRef ref, uint32_t *used_bytes)
{
    uint32_t size_bytes = stored_bytes(function, ref);
    uint32_t offset = (*used_bytes + size_bytes - 1) & -size_bytes;
    *used_bytes = offset + size_bytes;
    return offset;
}

static void move_values(const Stack *stack, IrBuilder *builder, IrRef frame, IrRefList saved,
                        bool restores)
{
    const IrFunction *function = builder->function;
    uint32_t used_bytes = sizeof(int32_t);
    for (uint32_t k = 0; k < saved.count; k++) {
        IrRef ref = saved.items[k];
        IrRef places[] = {stack->variables[ref],
                          ir_offset(builder, frame, place(function, ref, &used_bytes))};
        uint32_t alignment = stored_bytes(function, ref);
        ir_store(builder, places[!restores],
                 ir_load(builder, ir_spilled_type(ir_type_of(function, ref)), places[restores],
                         alignment),
                 alignment);
    }
}

static void push(const Stack *stack, uint32_t number, IrRefList saved)
{
    const Region *region = stack->region;
    IrBuilder builder = ir_builder_before(
        region->function, ir_block(region->function, region->suspensions.items[number].from)->last);
    IrRef level = load_level(stack, &builder);
    IrRef next = ir_with_constant(&builder, IR_ADD, level, 1);
    ir_check(&builder, ir_with_constant(&builder, IR_ULT, next, region->limit.depth),
             region->limit.fault, IR_NONE, IR_NONE);
    IrRef frame = ir_element(&builder, stack->frames, level, stack->frame_bytes);
    ir_store(&builder, frame, integer(stack, number), sizeof(int32_t));
    move_values(stack, &builder, frame, saved, false);
    ir_store(&builder, stack->level, next, sizeof(int32_t));
}

static void pop(const Stack *stack, const IrLiveness *liveness)
{
    const Region *region = stack->region;
    IrFunction *function = region->function;
    IrBuilder builder = {function, region->returned};
    IrRef level = load_level(stack, &builder);
    ir_leave_if(&builder, ir_with_constant(&builder, IR_EQ, level, 0), region->exit);
    level = ir_with_constant(&builder, IR_SUB, level, 1);
    ir_store(&builder, stack->level, level, sizeof(int32_t));
    IrRef frame = ir_element(&builder, stack->frames, level, stack->frame_bytes);
    IrRef number = ir_load(&builder, IR_I32, frame, sizeof(int32_t));
    for (uint32_t k = 0; k < region->suspensions.count; k++) {
        IrBlockRef resume = region->suspensions.items[k].to;
        IrBuilder resuming = ir_builder_at_end(function, resume);
        move_values(stack, &resuming, frame, liveness->on_edges[k], true);
        if (k + 1 == region->suspensions.count)
            ir_jump(&builder, resume);
        else
            ir_leave_if(&builder, ir_with_constant(&builder, IR_EQ, number, k), resume);
    }
}

static uint32_t frame_bytes(const Region *region, const IrLiveness *liveness)
{
    uint32_t most = 0;
    for (uint32_t k = 0; k < region->suspensions.count; k++) {
        uint32_t used_bytes = sizeof(int32_t);
        for (uint32_t n = 0; n < liveness->on_edges[k].count; n++)
            place(region->function, liveness->on_edges[k].items[n], &used_bytes);
        most = used_bytes > most ? used_bytes : most;
    }
    return (most + WORD_BYTES - 1) & -WORD_BYTES;
}

bool region_build_stack(Region *region, Diag *diag)
{
    IrFunction *function = region->function;
    if (!region->suspensions.count) {
        for (uint32_t k = 0; k < region->slots.count; k++) {
            IrRef slot = region->slots.items[k];
            ir_replace(function, slot,
                       ir_slot(function, (uint32_t)ir_value(function, slot)->immediate));
        }
        ir_jump(&(IrBuilder){function, region->returned}, region->exit);
        return true;
    }
    Stack stack = {region, ir_slot(function, sizeof(int32_t))};
    IrBuilder entry = ir_builder_at_end(function, region->entry);
    ir_store(&entry, stack.level, integer(&stack, 0), sizeof(int32_t));
    for (uint32_t k = 0; k < region->slots.count; k++)
        if (!repeat_slot(&stack, region->slots.items[k], diag))
            return false;
    IrRef stuck = ir_rematerialise_pointers(function, find_liveness(region).is_live,
                                            region->first_block, region->arena);
    if (stuck)
        return diag_fail(diag, DIAG_RECURSION, ir_value(function, stuck)->site,
                         "A kernel cannot keep a pointer that it has read from memory across a "
                         "recursive call");

    rematerialise_invariants(region);
    IrLiveness liveness = find_liveness(region);
    demote(&stack, liveness.is_live);
    stack.frame_bytes = frame_bytes(region, &liveness);
    stack.frames = allocate_levels(region, stack.frame_bytes, diag);
    if (!stack.frames)
        return false;
    for (uint32_t k = 0; k < region->suspensions.count; k++)
        push(&stack, k, liveness.on_edges[k]);
    pop(&stack, &liveness);
    return true;
}
