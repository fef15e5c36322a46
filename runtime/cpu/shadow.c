#include "runtime/cpu/shadow.h"

#include "ir/analysis/roots.h"
#include "ir/build.h"
#include "ir/optimize.h"
#include "runtime/cpu/twins.h"

/* `builder` is where the write's storage is known to have a shadow. */
typedef void Follow(IrBuilder *builder, IrRef write, Twin twin);

typedef struct Shadowing {
    IrModule *module;
    const bool *kept;
    Follow *follow;
} Shadowing;

/* Where to put code that runs just before `ref`, if the condition holds. */
static IrBuilder before_if(IrFunction *function, IrRef ref, IrRef condition)
{
    IrBuilder builder = ir_builder_before(function, ref);
    IrBlockRef rest = ir_split_block(function, ref);
    IrBlockRef taken = ir_add_block(function);
    builder.before = IR_NONE;
    ir_branch(&builder, condition, taken, rest);
    builder.block = taken;
    ir_jump(&builder, rest);
    return ir_builder_before(function, ir_block(function, taken)->last);
}

static bool may_stop_at(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    return ir_op_has(op, IR_FAULTS | IR_ENDS_BLOCK) || op == IR_BARRIER || op == IR_SHUFFLE ||
           op == IR_BALLOT;
}

/* By block: whether some path from it returns. */
static const bool *find_returning(const IrFunction *function, Arena *arena)
{
    bool *returns = ARENA_NEW(arena, bool, function->blocks.count);
    IrBlockList waiting = {0};
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        if (ir_value(function, ir_block(function, block)->last)->op == IR_RETURN)
            LIST_PUSH(arena, waiting, block);
    while (waiting.count) {
        IrBlockRef block = waiting.items[--waiting.count];
        const IrBlockList *predecessors = &ir_block(function, block)->predecessors;
        for (uint32_t edge = 0; !returns[block] && edge < predecessors->count; edge++)
            LIST_PUSH(arena, waiting, predecessors->items[edge]);
        returns[block] = true;
    }
    return returns;
}

/* Writes are followed as late as can be, which leaves the stores to a struct's fields together.
 * But in a block that is sure to fault the shadow comes first: a branch around it would become a
 * check, at which one lane would stop the others between their writes and their marks.
 * Going backwards, each split of the block moves only what lies before the last one. */
static void follow_writes(const Shadowing *shadowing, IrFunction *function, IrBlockRef block,
                          bool may_return, const Twin *twins)
{
    Arena *arena = &shadowing->module->arena;
    ArenaMap arms = {0};
    IrRef stop = IR_NONE;
    IrRefList values = {0};
    IR_EACH_VALUE (function, block, ref)
        LIST_PUSH(arena, values, ref);
    while (values.count) {
        IrRef ref = values.items[--values.count];
        stop = !may_return || may_stop_at(function, ref) ? ref : stop;
        if (!ir_writes_device(function, ref))
            continue;
        IrRef key[] = {stop, twins[ref].mark};
        uint64_t *arm_end = arena_map_at(arena, &arms, key, sizeof key);
        IrBuilder builder = ir_builder_before(function, stop);
        if (!*arm_end) {
            IrRef none = ir_constant(function, IR_I64, 0);
            *arm_end =
                before_if(function, stop, ir_binary(&builder, IR_NE, twins[ref].mark, none)).before;
        }
        builder = ir_builder_before(function, (IrRef)*arm_end);
        shadowing->follow(&builder, ref, twins[ref]);
    }
}

static bool shadow_module(void *state)
{
    const Shadowing *shadowing = state;
    IrModule *module = shadowing->module;
    ir_remove_checks(module, shadowing->kept);
    Twin **twins = twins_add(module);
    for (uint32_t index = 0; index < module->functions.count; index++) {
        IrFunction *function = module->functions.items[index];
        const bool *returns = find_returning(function, &module->arena);
        for (IrBlockRef block = function->blocks.count; block-- > IR_ENTRY_BLOCK;)
            follow_writes(shadowing, function, block, returns[block], twins[index]);
    }
    return true;
}

static IrModule *shadow(const IrModule *module, const bool *kept, Follow *follow, Diag *diag)
{
    Shadowing shadowing = {ir_module_clone(module, diag), kept, follow};
    if (shadowing.module && arena_protect(shadow_module, &shadowing, diag) &&
        ir_optimize(shadowing.module, diag))
        return shadowing.module;
    ir_module_destroy(shadowing.module);
    return NULL;
}

static IrType bits_written(const IrFunction *function, IrRef write)
{
    return ir_bits_type(ir_type_of(function, ir_operand(function, write, 1)));
}

static void mark_write(IrBuilder *builder, IrRef write, Twin twin)
{
    IrFunction *function = builder->function;
    IrType type = bits_written(function, write);
    IrRef mark = ir_resize(builder, twin.mark, type, false);
    /* All cores update an atomic's target, and would fight over its mark too. */
    if (ir_value(function, write)->op != IR_STORE) {
        IrRef is_new = ir_binary(builder, IR_NE, ir_load(builder, type, twin.value, 1), mark);
        *builder = before_if(function, builder->before, is_new);
    }
    ir_store(builder, twin.value, mark, 1);
}

static void restore_write(IrBuilder *builder, IrRef write, Twin twin)
{
    IrFunction *function = builder->function;
    IrRef saved = ir_load(builder, bits_written(function, write), twin.value, 1);
    ir_store(builder, ir_operand(function, write, 0), saved, 1);
    if (ir_value(function, write)->op == IR_STORE)
        ir_remove(function, write);
    else
        ir_replace(function, write, ir_constant(function, ir_type_of(function, write), 0));
}

IrModule *shadow_marking(const IrModule *module, const bool *kept, Diag *diag)
{
    return shadow(module, kept, mark_write, diag);
}

IrModule *shadow_restoring(const IrModule *module, const bool *kept, Diag *diag)
{
    return shadow(module, kept, restore_write, diag);
}
