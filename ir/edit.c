/* The lists of values in blocks, and the edges between blocks. */
#include "ir/build.h"

static void link_value(const IrBuilder *builder, IrRef ref)
{
    const IrFunction *function = builder->function;
    IrBlock *block = ir_block(function, builder->block);
    IrValue *value = ir_value(function, ref);
    IrRef *from_next =
        builder->before ? &ir_value(function, builder->before)->previous : &block->last;
    value->block = builder->block;
    value->previous = *from_next;
    value->next = builder->before;
    *from_next = ref;
    *(value->previous ? &ir_value(function, value->previous)->next : &block->first) = ref;
}

static void unlink_value(const IrFunction *function, IrRef ref)
{
    IrValue *value = ir_value(function, ref);
    IrBlock *block = ir_block(function, value->block);
    *(value->previous ? &ir_value(function, value->previous)->next : &block->first) = value->next;
    *(value->next ? &ir_value(function, value->next)->previous : &block->last) = value->previous;
    value->block = IR_NONE;
}

/* A phi's operands have room up to the next power of two, so that adding edges is linear. */
static uint32_t phi_capacity(uint32_t operand_count)
{
    return operand_count <= 4 ? 4 : 2U << (31 - __builtin_clz(operand_count - 1));
}

IrRef ir_insert(IrBuilder *builder, IrOp op, IrType type, int64_t immediate, uint32_t operand_count,
                const IrRef *operands)
{
    IrFunction *function = builder->function;
    Arena *arena = &function->module->arena;
    IrValue value = {
        .op = op,
        .type = type,
        .operand_count = operand_count,
        .operands =
            ARENA_NEW(arena, IrRef, op == IR_PHI ? phi_capacity(operand_count) : operand_count),
        .immediate = immediate,
        .site = builder->site,
    };
    for (uint32_t position = 0; operands && position < operand_count; position++)
        value.operands[position] = operands[position];
    IrRef ref = function->values.count;
    LIST_PUSH(arena, function->values, value);
    link_value(builder, ref);
    return ref;
}

void ir_move(const IrBuilder *builder, IrRef ref)
{
    unlink_value(builder->function, ref);
    link_value(builder, ref);
}

IrBlockRef ir_add_block(IrFunction *function)
{
    LIST_PUSH(&function->module->arena, function->blocks, (IrBlock){0});
    return function->blocks.count - 1;
}

static void add_predecessor(IrFunction *function, IrBlockRef block, IrBlockRef predecessor)
{
    Arena *arena = &function->module->arena;
    LIST_PUSH(arena, ir_block(function, block)->predecessors, predecessor);
    IR_EACH_PHI (function, block, ref) {
        IrValue *phi = ir_value(function, ref);
        uint32_t capacity = phi_capacity(phi->operand_count);
        phi->operands =
            arena_make_room(arena, phi->operands, phi->operand_count, &capacity, sizeof(IrRef));
        phi->operands[phi->operand_count++] = IR_NONE;
    }
}

static void remove_predecessor(IrFunction *function, IrBlockRef block, IrBlockRef predecessor)
{
    uint32_t position = ir_predecessor_position(function, block, predecessor);
    IrBlockList *predecessors = &ir_block(function, block)->predecessors;
    predecessors->items[position] = predecessors->items[--predecessors->count];
    IR_EACH_PHI (function, block, ref) {
        IrValue *phi = ir_value(function, ref);
        phi->operands[position] = phi->operands[--phi->operand_count];
    }
}

static void rename_predecessor(IrFunction *function, IrBlockRef block, IrBlockRef old,
                               IrBlockRef new)
{
    uint32_t position = ir_predecessor_position(function, block, old);
    ir_block(function, block)->predecessors.items[position] = new;
}

static void add_edge(IrFunction *function, IrBlockRef from, IrBlockRef to)
{
    IrBlock *block = ir_block(function, from);
    block->successors[block->successor_count++] = to;
    add_predecessor(function, to, from);
}

void ir_jump(IrBuilder *builder, IrBlockRef target)
{
    ir_insert(builder, IR_JUMP, IR_VOID, 0, 0, NULL);
    add_edge(builder->function, builder->block, target);
}

void ir_branch(IrBuilder *builder, IrRef condition, IrBlockRef if_true, IrBlockRef if_false)
{
    int64_t holds = 0;
    if (if_true == if_false || ir_is_constant(builder->function, condition, &holds)) {
        ir_jump(builder, holds ? if_true : if_false);
        return;
    }
    ir_insert(builder, IR_BRANCH, IR_VOID, 0, 1, &condition);
    add_edge(builder->function, builder->block, if_true);
    add_edge(builder->function, builder->block, if_false);
}

void ir_redirect(IrFunction *function, IrBlockRef block, uint32_t side, IrBlockRef target)
{
    IrBlockRef *successor = &ir_block(function, block)->successors[side];
    remove_predecessor(function, *successor, block);
    *successor = target;
    add_predecessor(function, target, block);
}

IrBlockRef ir_split_edge(IrFunction *function, IrBlockRef block, uint32_t side)
{
    IrBlockRef middle = ir_add_block(function);
    IrBlock *source = ir_block(function, block);
    IrBlockRef target = source->successors[side];
    source->successors[side] = middle;
    add_predecessor(function, middle, block);
    rename_predecessor(function, target, block, middle);
    ir_block(function, middle)->successors[0] = target;
    ir_block(function, middle)->successor_count = 1;
    IrBuilder builder = {function, middle, IR_NONE, ir_value(function, source->last)->site};
    ir_insert(&builder, IR_JUMP, IR_VOID, 0, 0, NULL);
    return middle;
}

void ir_decide_branch(IrFunction *function, IrBlockRef block, uint32_t side)
{
    IrBlock *source = ir_block(function, block);
    remove_predecessor(function, source->successors[1 - side], block);
    source->successors[0] = source->successors[side];
    source->successor_count = 1;
    IrValue *terminator = ir_value(function, source->last);
    terminator->op = IR_JUMP;
    terminator->operand_count = 0;
}

/* Appends `ref` and all after it to a block with no terminator, which takes over the edges. */
static void move_tail(IrFunction *function, IrRef ref, IrBlockRef destination)
{
    IrBlockRef origin = ir_value(function, ref)->block;
    IrBuilder builder = {.function = function, .block = destination};
    while (ref) {
        IrRef next = ir_value(function, ref)->next;
        ir_move(&builder, ref);
        ref = next;
    }
    IrBlock *from = ir_block(function, origin);
    IrBlock *to = ir_block(function, destination);
    for (uint32_t side = 0; side < from->successor_count; side++) {
        to->successors[side] = from->successors[side];
        rename_predecessor(function, from->successors[side], origin, destination);
    }
    to->successor_count = from->successor_count;
    from->successor_count = 0;
}

IrBlockRef ir_split_block(IrFunction *function, IrRef ref)
{
    IrBlockRef tail = ir_add_block(function);
    move_tail(function, ref, tail);
    return tail;
}

void ir_join_to_predecessor(IrFunction *function, IrBlockRef block)
{
    IrBlockRef predecessor = ir_block(function, block)->predecessors.items[0];
    ir_remove(function, ir_block(function, predecessor)->last);
    move_tail(function, ir_block(function, block)->first, predecessor);
}

void ir_replace(IrFunction *function, IrRef ref, IrRef replacement)
{
    replacement = ir_current(function, replacement);
    if (replacement == ref)
        return;
    ir_remove(function, ref);
    ir_value(function, ref)->replacement = replacement;
}

void ir_remove(IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    if (!value->block)
        return;
    if (ir_op_has(value->op, IR_ENDS_BLOCK)) {
        IrBlock *block = ir_block(function, value->block);
        while (block->successor_count)
            remove_predecessor(function, block->successors[--block->successor_count], value->block);
    }
    unlink_value(function, ref);
}

void ir_lookups_to_loads(IrFunction *function)
{
    for (IrRef ref = function->values.count - 1; ref; ref--) {
        if (ir_value(function, ref)->op != IR_LOOKUP || !ir_value(function, ref)->block)
            continue;
        IrBuilder builder = ir_builder_before(function, ref);
        IrType type = ir_type_of(function, ref);
        uint32_t size_bytes = ir_type_info[type].size_bytes;
        IrRef entry = ir_element(&builder, ir_operand(function, ref, 0),
                                 ir_operand(function, ref, 1), size_bytes);
        ir_replace(function, ref, ir_load(&builder, type, entry, size_bytes));
    }
}

void ir_substitute(IrFunction *function, IrRef user, IrRef old, IrRef replacement)
{
    for (uint32_t position = 0; position < ir_value(function, user)->operand_count; position++)
        if (ir_operand(function, user, position) == old)
            ir_value(function, user)->operands[position] = replacement;
}
