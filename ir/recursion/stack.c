/* The call stack of a region. Each level has its own copy of the slots, and a frame with the number
 * of the call that is under way and the values that are live after it. Those values are demoted to
 * variables, which ir_sroa promotes again once returns have their edges. */
#include "ir/counted_loop.h"
#include "ir/recursion/region.h"

enum { WORD_BYTES = 8, STACK_LIMIT_BYTES = 1 << 30 };

typedef struct Use {
    IrRef user;
    uint32_t position;
} Use;

typedef struct Liveness {
    IrRefList *saved; /* by suspension */
    bool *is_saved;   /* by value */
    LIST(Use) uses;   /* of the region's values */
} Liveness;

typedef struct Stack {
    Region *region;
    IrRef level;      /* a variable: the calls that have been suspended */
    IrRef *variables; /* by value */
    IrRef frames;
    uint32_t frame_bytes;
} Stack;

IrBuilder region_builder_for_use(const Region *region, IrRef user, uint32_t position)
{
    IrFunction *function = region->function;
    const IrValue *value = ir_value(function, user);
    return value->op == IR_PHI
               ? ir_builder_at_end(function,
                                   ir_block(function, value->block)->predecessors.items[position])
               : ir_builder_before(function, user);
}

static void find_uses(const Region *region, Liveness *liveness)
{
    const IrFunction *function = region->function;
    for (IrBlockRef block = region->first_block; block < function->blocks.count; block++)
        IR_EACH_VALUE (function, block, ref)
            for (uint32_t k = 0; k < ir_value(function, ref)->operand_count; k++)
                if (region_defines(region, ir_operand(function, ref, k)))
                    LIST_PUSH(region->arena, liveness->uses, (Use){ref, k});
}

/* Walks back from each use to its definition, as if a call led straight to where it resumes. */
static Liveness find_liveness(const Region *region)
{
    const IrFunction *function = region->function;
    Arena *arena = region->arena;
    Liveness liveness = {ARENA_NEW(arena, IrRefList, region->suspensions.count),
                         ARENA_NEW(arena, bool, function->values.count)};
    uint32_t *resumed = ARENA_NEW(arena, uint32_t, function->blocks.count);
    for (uint32_t k = 0; k < region->suspensions.count; k++)
        resumed[region->suspensions.items[k].resume] = k + 1;
    find_uses(region, &liveness);

    ArenaMap live_in = {0};
    IrBlockList waiting = {0};
    for (uint32_t k = 0; k < liveness.uses.count; k++) {
        Use use = liveness.uses.items[k];
        IrRef ref = ir_operand(function, use.user, use.position);
        const IrValue *user = ir_value(function, use.user);
        LIST_PUSH(arena, waiting,
                  user->op == IR_PHI
                      ? ir_block(function, user->block)->predecessors.items[use.position]
                      : user->block);
        while (waiting.count) {
            IrBlockRef block = waiting.items[--waiting.count];
            uint32_t key[] = {ref, block};
            if (block == ir_value(function, ref)->block ||
                (*arena_map_at(arena, &live_in, key, sizeof key))++)
                continue;
            if (resumed[block]) {
                liveness.is_saved[ref] = true;
                LIST_PUSH(arena, liveness.saved[resumed[block] - 1], ref);
                LIST_PUSH(arena, waiting, region->suspensions.items[resumed[block] - 1].block);
            }
            for (uint32_t n = 0; n < ir_block(function, block)->predecessors.count; n++)
                LIST_PUSH(arena, waiting, ir_block(function, block)->predecessors.items[n]);
        }
    }
    return liveness;
}

static IrRef integer(const Stack *stack, int64_t value)
{
    return ir_constant(stack->region->function, IR_I32, value);
}

static IrRef load_level(const Stack *stack, IrBuilder *builder)
{
    return ir_load(builder, IR_I32, stack->level, sizeof(int32_t));
}

static void clear_by_loop(const Stack *stack, IrRef clear, int64_t size_bytes)
{
    IrFunction *function = stack->region->function;
    IrValue value = *ir_value(function, clear);
    IrRef pointer = ir_operand(function, clear, 0);
    IrBlockRef rest = ir_split_block(function, clear);
    ir_remove(function, clear);
    IrBuilder builder = {function, value.block, IR_NONE, value.site};
    IrCountedLoop loop =
        ir_begin_loop(&builder, integer(stack, 0), IR_SLT, integer(stack, size_bytes / WORD_BYTES));
    ir_store(&builder, ir_element(&builder, pointer, loop.index, WORD_BYTES),
             ir_constant(function, IR_I64, 0), WORD_BYTES);
    ir_end_loop(&builder, loop, integer(stack, 1));
    ir_jump(&builder, rest);
    for (uint32_t k = 0; k < stack->region->suspensions.count; k++)
        if (stack->region->suspensions.items[k].block == value.block)
            stack->region->suspensions.items[k].block = rest;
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

static IrRefList find_reservations(const Region *region, IrRef slot)
{
    const IrFunction *function = region->function;
    IrRefList found = {0};
    for (IrRef ref = slot; ref < function->values.count; ref++)
        if (ir_value(function, ref)->op == IR_RESERVE && region_defines(region, ref) &&
            ir_operand(function, ref, 0) == slot)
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
        builder = ir_builder_at_end(function, region->suspensions.items[k].block);
        IrRef before = ir_load(&builder, IR_I64, top, WORD_BYTES);
        builder = ir_builder_at_end(function, region->suspensions.items[k].resume);
        ir_store(&builder, top, before, WORD_BYTES);
    }
}

static bool repeat_slot(const Stack *stack, IrRef slot, Diag *diag)
{
    const Region *region = stack->region;
    IrFunction *function = region->function;
    IrRefList reservations = find_reservations(region, slot);
    if (reservations.count) {
        share_slot(region, slot, reservations);
        return true;
    }
    int64_t size_bytes =
        (ir_value(function, slot)->immediate + IR_SLOT_ALIGNMENT - 1) & -IR_SLOT_ALIGNMENT;
    for (IrRef ref = slot; ref < function->values.count; ref++)
        if (ir_value(function, ref)->op == IR_RESERVE && region_defines(region, ref) &&
            ir_operand(function, ref, 0) == slot)
            return diag_fail(diag, DIAG_RECURSION, ir_value(function, ref)->site,
                             "A kernel cannot allocate an array whose size varies in a method "
                             "that calls itself");
    IrRef levels = allocate_levels(region, (uint64_t)size_bytes, diag);
    if (!levels)
        return false;
    IrBuilder builder = ir_builder_before(function, slot);
    IrRef own = ir_element(&builder, levels, load_level(stack, &builder), size_bytes);
    ir_replace(function, slot, own);
    for (IrRef ref = slot; ref < function->values.count; ref++)
        if (ir_value(function, ref)->op == IR_CLEAR && region_defines(region, ref) &&
            ir_operand(function, ref, 0) == own)
            clear_by_loop(stack, ref, size_bytes);
    return true;
}

static IrType stored_type(const IrFunction *function, IrRef ref)
{
    return ir_type_of(function, ref) == IR_BOOL ? IR_I32 : ir_type_of(function, ref);
}

static uint32_t stored_bytes(const IrFunction *function, IrRef ref)
{
    return ir_type_info[stored_type(function, ref)].size_bytes;
}

static void demote(Stack *stack, const Liveness *liveness)
{
    IrFunction *function = stack->region->function;
    IrRef count = function->values.count;
    stack->variables = ARENA_NEW(stack->region->arena, IrRef, count);
    for (IrRef ref = 1; ref < count; ref++) {
        if (!liveness->is_saved[ref])
            continue;
        stack->variables[ref] = ir_slot(function, stored_bytes(function, ref));
        IrValue value = *ir_value(function, ref);
        IrBuilder builder = value.op == IR_PHI ? ir_builder_after_phis(function, value.block)
                                               : ir_builder_before(function, value.next);
        IrRef stored =
            value.type == IR_BOOL ? ir_insert(&builder, IR_ZEXT, IR_I32, 0, 1, &ref) : ref;
        ir_store(&builder, stack->variables[ref], stored, stored_bytes(function, ref));
    }
    for (uint32_t k = 0; k < liveness->uses.count; k++) {
        Use use = liveness->uses.items[k];
        IrRef ref = ir_operand(function, use.user, use.position);
        if (!liveness->is_saved[ref])
            continue;
        IrBuilder builder = region_builder_for_use(stack->region, use.user, use.position);
        IrRef loaded = ir_load(&builder, stored_type(function, ref), stack->variables[ref],
                               stored_bytes(function, ref));
        if (ir_type_of(function, ref) == IR_BOOL)
            loaded = ir_with_constant(&builder, IR_NE, loaded, 0);
        ir_value(function, use.user)->operands[use.position] = loaded;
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
                 ir_load(builder, stored_type(function, ref), places[restores], alignment),
                 alignment);
    }
}

static void push(const Stack *stack, uint32_t number, IrRefList saved)
{
    const Region *region = stack->region;
    IrBuilder builder = ir_builder_before(
        region->function,
        ir_block(region->function, region->suspensions.items[number].block)->last);
    IrRef level = load_level(stack, &builder);
    IrRef next = ir_with_constant(&builder, IR_ADD, level, 1);
    ir_check(&builder, ir_with_constant(&builder, IR_ULT, next, region->limit.depth),
             region->limit.fault, IR_NONE, IR_NONE);
    IrRef frame = ir_element(&builder, stack->frames, level, stack->frame_bytes);
    ir_store(&builder, frame, integer(stack, number), sizeof(int32_t));
    move_values(stack, &builder, frame, saved, false);
    ir_store(&builder, stack->level, next, sizeof(int32_t));
}

static void pop(const Stack *stack, const Liveness *liveness)
{
    const Region *region = stack->region;
    IrFunction *function = region->function;
    IrBuilder builder = {function, region->returned};
    IrRef level = load_level(stack, &builder);
    IrBlockRef next = ir_add_block(function);
    ir_branch(&builder, ir_with_constant(&builder, IR_EQ, level, 0), region->exit, next);
    builder.block = next;
    level = ir_with_constant(&builder, IR_SUB, level, 1);
    ir_store(&builder, stack->level, level, sizeof(int32_t));
    IrRef frame = ir_element(&builder, stack->frames, level, stack->frame_bytes);
    IrRef number = ir_load(&builder, IR_I32, frame, sizeof(int32_t));
    for (uint32_t k = 0; k < region->suspensions.count; k++) {
        IrBlockRef resume = region->suspensions.items[k].resume;
        IrBuilder resuming = ir_builder_at_end(function, resume);
        move_values(stack, &resuming, frame, liveness->saved[k], true);
        if (k + 1 == region->suspensions.count) {
            ir_jump(&builder, resume);
            break;
        }
        next = ir_add_block(function);
        ir_branch(&builder, ir_with_constant(&builder, IR_EQ, number, k), resume, next);
        builder.block = next;
    }
}

static uint32_t frame_bytes(const Region *region, const Liveness *liveness)
{
    uint32_t most = 0;
    for (uint32_t k = 0; k < region->suspensions.count; k++) {
        uint32_t used_bytes = sizeof(int32_t);
        for (uint32_t n = 0; n < liveness->saved[k].count; n++)
            place(region->function, liveness->saved[k].items[n], &used_bytes);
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
    if (!region_rematerialise_pointers(region, find_liveness(region).is_saved, diag))
        return false;

    Liveness liveness = find_liveness(region);
    demote(&stack, &liveness);
    stack.frame_bytes = frame_bytes(region, &liveness);
    stack.frames = allocate_levels(region, stack.frame_bytes, diag);
    if (!stack.frames)
        return false;
    for (uint32_t k = 0; k < region->suspensions.count; k++)
        push(&stack, k, liveness.saved[k]);
    pop(&stack, &liveness);
    return true;
}
