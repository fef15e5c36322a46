#include "ir/analysis/cfg.h"
#include "ir/build.h"

#define COPY_LIST(arena, copy, original)                        \
    for (uint32_t index = 0; index < (original).count; index++) \
    LIST_PUSH(arena, copy, (original).items[index])

typedef struct Cloning {
    const IrModule *original;
    IrModule *copy;
    IrBlockRef start; /* none for all of the kernel */
} Cloning;

typedef struct FunctionCloning {
    const IrFunction *original;
    IrFunction *copy;
    IrRef *values;      /* by value of the original */
    IrBlockRef *blocks; /* by block of the original; none for one that is left out */
} FunctionCloning;

static void copy_values(const FunctionCloning *cloning, IrBlockRef block)
{
    IrBuilder builder = {.function = cloning->copy, .block = cloning->blocks[block]};
    IR_EACH_VALUE (cloning->original, block, ref) {
        const IrValue *value = ir_value(cloning->original, ref);
        builder.site = value->site;
        cloning->values[ref] = ir_insert(&builder, value->op, value->type, value->immediate,
                                         value->operand_count, NULL);
    }
}

static void copy_operands(const FunctionCloning *cloning, IrRef ref)
{
    const IrValue *user = ir_value(cloning->original, ref);
    const IrBlockRef *predecessors = ir_block(cloning->original, user->block)->predecessors.items;
    IrRef *operands = ir_value(cloning->copy, cloning->values[ref])->operands;
    uint32_t count = 0;
    for (uint32_t position = 0; position < user->operand_count; position++) {
        if (user->op == IR_PHI && !cloning->blocks[predecessors[position]])
            continue;
        IrRef operand = ir_operand(cloning->original, ref, position);
        const IrValue *value = ir_value(cloning->original, operand);
        if (operand && !cloning->values[operand] && ir_op_has(value->op, IR_BLOCKLESS))
            cloning->values[operand] =
                ir_blockless(cloning->copy, value->op, value->type, value->immediate);
        operands[count++] = cloning->values[operand];
    }
    ir_value(cloning->copy, cloning->values[ref])->operand_count = count;
}

static void copy_edges(const FunctionCloning *cloning, IrBlockRef block)
{
    const IrBlock *original = ir_block(cloning->original, block);
    IrBlock *copy = ir_block(cloning->copy, cloning->blocks[block]);
    copy->successor_count = original->successor_count;
    for (uint32_t side = 0; side < original->successor_count; side++)
        copy->successors[side] = cloning->blocks[original->successors[side]];
    for (uint32_t position = 0; position < original->predecessors.count; position++) {
        IrBlockRef from = cloning->blocks[original->predecessors.items[position]];
        if (from)
            LIST_PUSH(&cloning->copy->module->arena, copy->predecessors, from);
    }
}

/* In place of the entry block's own terminator, whose targets may have been left out. */
static void jump_to_start(IrFunction *function, IrBlockRef start)
{
    IrBlock *entry = ir_block(function, IR_ENTRY_BLOCK);
    for (uint32_t side = entry->successor_count; side-- > 0;)
        if (!entry->successors[side])
            entry->successors[side] = entry->successors[--entry->successor_count];
    ir_remove(function, entry->last);
    ir_jump(&(IrBuilder){function, IR_ENTRY_BLOCK}, start);
}

/* `wanted` is by block, or NULL for all. */
static void copy_blocks(const FunctionCloning *cloning, IrBlockRef entry, const bool *wanted)
{
    const IrFunction *original = cloning->original;
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < original->blocks.count; block++) {
        if (!ir_block(original, block)->first ||
            (wanted && block != IR_ENTRY_BLOCK && !wanted[block]))
            continue;
        cloning->blocks[block] = block == IR_ENTRY_BLOCK ? entry : ir_add_block(cloning->copy);
        copy_values(cloning, block);
    }
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < original->blocks.count; block++) {
        if (!cloning->blocks[block])
            continue;
        copy_edges(cloning, block);
        IR_EACH_VALUE (original, block, ref)
            copy_operands(cloning, ref);
    }
}

static FunctionCloning begin_copy(IrFunction *copy, const IrFunction *original)
{
    Arena *scratch = &copy->module->scratch;
    return (FunctionCloning){original, copy, ARENA_NEW(scratch, IrRef, original->values.count),
                             ARENA_NEW(scratch, IrBlockRef, original->blocks.count)};
}

IrRef *ir_append_copy(IrFunction *function, const IrFunction *original, IrRef iteration,
                      IrRefList arguments)
{
    FunctionCloning cloning = begin_copy(function, original);
    for (IrRef ref = 1; ref < original->values.count; ref++) {
        const IrValue *value = ir_value(original, ref);
        if (value->op == IR_ITERATION)
            cloning.values[ref] = iteration;
        else if (value->op == IR_ARGUMENT)
            cloning.values[ref] = arguments.items[value->immediate];
    }
    copy_blocks(&cloning, ir_add_block(function), NULL);
    return cloning.values;
}

static void copy_function(IrModule *module, const IrFunction *original, IrBlockRef start)
{
    const bool *wanted = start ? ir_reached_from(original, start, &module->scratch) : NULL;
    FunctionCloning cloning = begin_copy(ir_add_function(module, original->name), original);
    cloning.copy->lanes = original->lanes;
    COPY_LIST(&module->arena, cloning.copy->arguments, original->arguments);
    COPY_LIST(&module->arena, cloning.copy->results, original->results);
    copy_blocks(&cloning, IR_ENTRY_BLOCK, wanted);
    if (start)
        jump_to_start(cloning.copy, cloning.blocks[start]);
    arena_release(&module->scratch);
}

static bool copy_module(void *state)
{
    const Cloning *cloning = state;
    const IrModule *original = cloning->original;
    IrModule *copy = cloning->copy;
    copy->lacks_fences = original->lacks_fences;
    copy->is_strict = original->is_strict;
    copy->is_jammed = original->is_jammed;
    COPY_LIST(&copy->arena, copy->parameters, original->parameters);
    COPY_LIST(&copy->arena, copy->faults, original->faults);
    for (uint32_t index = 0; index < original->functions.count; index++)
        copy_function(copy, original->functions.items[index], index ? IR_NONE : cloning->start);
    return true;
}

IrModule *ir_module_clone(const IrModule *module, Diag *diag)
{
    return ir_module_clone_from(module, IR_NONE, diag);
}

IrModule *ir_module_clone_from(const IrModule *module, IrBlockRef start, Diag *diag)
{
    Cloning cloning = {module, ir_module_create(module->name, module->index_type, diag), start};
    if (cloning.copy && arena_protect(copy_module, &cloning, diag))
        return cloning.copy;
    ir_module_destroy(cloning.copy);
    return NULL;
}

/* A clone keeps the order of the blocks and of their values. */
IrRef *ir_find_copies(const IrFunction *original, const IrFunction *clone, Arena *arena)
{
    IrRef *copies = ARENA_NEW(arena, IrRef, original->values.count);
    IrBlockRef copied = IR_ENTRY_BLOCK;
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < original->blocks.count; block++) {
        if (!ir_block(original, block)->first)
            continue;
        IrRef copy = ir_block(clone, copied++)->first;
        IR_EACH_VALUE (original, block, ref) {
            copies[ref] = copy;
            copy = ir_value(clone, copy)->next;
        }
    }
    return copies;
}
