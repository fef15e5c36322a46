#include "ir/build.h"

#define COPY_LIST(arena, copy, original)                        \
    for (uint32_t index = 0; index < (original).count; index++) \
    LIST_PUSH(arena, copy, (original).items[index])

typedef struct Cloning {
    const IrModule *original;
    IrModule *copy;
} Cloning;

typedef struct FunctionCloning {
    const IrFunction *original;
    IrFunction *copy;
    IrRef *values;      /* by value of the original */
    IrBlockRef *blocks; /* by block of the original */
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
    IrRef *operands = ir_value(cloning->copy, cloning->values[ref])->operands;
    for (uint32_t position = 0; position < ir_value(cloning->original, ref)->operand_count;
         position++) {
        IrRef operand = ir_operand(cloning->original, ref, position);
        const IrValue *value = ir_value(cloning->original, operand);
        if (operand && !cloning->values[operand] && ir_op_has(value->op, IR_FLOATS))
            cloning->values[operand] =
                ir_floating(cloning->copy, value->op, value->type, value->immediate);
        operands[position] = cloning->values[operand];
    }
}

static void copy_edges(const FunctionCloning *cloning, IrBlockRef block)
{
    const IrBlock *original = ir_block(cloning->original, block);
    IrBlock *copy = ir_block(cloning->copy, cloning->blocks[block]);
    copy->successor_count = original->successor_count;
    for (uint32_t side = 0; side < original->successor_count; side++)
        copy->successors[side] = cloning->blocks[original->successors[side]];
    for (uint32_t position = 0; position < original->predecessors.count; position++)
        LIST_PUSH(&cloning->copy->module->arena, copy->predecessors,
                  cloning->blocks[original->predecessors.items[position]]);
}

static void copy_function(IrModule *module, const IrFunction *original)
{
    FunctionCloning cloning = {
        .original = original,
        .copy = ir_add_function(module, original->name),
        .values = ARENA_NEW(&module->scratch, IrRef, original->values.count),
        .blocks = ARENA_NEW(&module->scratch, IrBlockRef, original->blocks.count),
    };
    cloning.copy->lanes = original->lanes;
    COPY_LIST(&module->arena, cloning.copy->arguments, original->arguments);
    COPY_LIST(&module->arena, cloning.copy->results, original->results);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < original->blocks.count; block++) {
        if (!ir_block(original, block)->first)
            continue;
        cloning.blocks[block] = block == IR_ENTRY_BLOCK ? block : ir_add_block(cloning.copy);
        copy_values(&cloning, block);
    }
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < original->blocks.count; block++) {
        if (!cloning.blocks[block])
            continue;
        copy_edges(&cloning, block);
        IR_EACH_VALUE (original, block, ref)
            copy_operands(&cloning, ref);
    }
    arena_release(&module->scratch);
}

static bool copy_module(void *state)
{
    const Cloning *cloning = state;
    const IrModule *original = cloning->original;
    IrModule *copy = cloning->copy;
    COPY_LIST(&copy->arena, copy->parameters, original->parameters);
    COPY_LIST(&copy->arena, copy->faults, original->faults);
    for (uint32_t index = 0; index < original->functions.count; index++)
        copy_function(copy, original->functions.items[index]);
    return true;
}

IrModule *ir_module_clone(const IrModule *module, Diag *diag)
{
    Cloning cloning = {module, ir_module_create(module->name, module->index_type, diag)};
    if (cloning.copy && arena_protect(copy_module, &cloning, diag))
        return cloning.copy;
    ir_module_destroy(cloning.copy);
    return NULL;
}
