#include "ir/fences.h"

#include "ir/build.h"
#include "ir/roots.h"

/* What an iteration may have learnt from atomics on its way: nothing, the value at one pointer (its
 * ref), or those at several. */
#define SEVERAL UINT32_MAX

typedef struct Search {
    const IrFunction *function;
    const IrWrites *writes;
    bool *is_used;  /* by value */
    IrRef *entered; /* by block: what may have been learnt before it */
    IrBlockList waiting;
} Search;

static IrRef joined(IrRef learnt, IrRef more)
{
    if (!learnt || !more)
        return learnt | more;
    return learnt == more ? learnt : SEVERAL;
}

static bool observes(const Search *search, IrRef ref)
{
    return search->is_used[ref] && ir_writes_device(search->function, ref);
}

/* Calls and returns are not followed. */
static bool may_tell_order(const Search *search, IrRef ref, IrRef learnt)
{
    const IrFunction *function = search->function;
    IrOp op = ir_value(function, ref)->op;
    if (op == IR_LOAD)
        return ir_may_be_written(search->writes, function, ir_operand(function, ref, 0));
    if (op == IR_RETURN)
        return function != function->module->functions.items[0];
    return op == IR_CALL || (observes(search, ref) && ir_operand(function, ref, 0) != learnt);
}

static bool search_block(Search *search, IrBlockRef block, Arena *arena)
{
    const IrFunction *function = search->function;
    IrRef learnt = search->entered[block];
    IR_EACH_VALUE (function, block, ref) {
        if (learnt && may_tell_order(search, ref, learnt))
            return true;
        if (observes(search, ref))
            learnt = joined(learnt, ir_operand(function, ref, 0));
    }
    for (uint32_t side = 0; side < ir_block(function, block)->successor_count; side++) {
        IrBlockRef next = ir_block(function, block)->successors[side];
        IrRef before = search->entered[next];
        search->entered[next] = joined(before, learnt);
        if (search->entered[next] != before)
            LIST_PUSH(arena, search->waiting, next);
    }
    return false;
}

static bool tells_order(const IrFunction *function, const IrWrites *writes, Arena *arena)
{
    Search search = {function, writes, ARENA_NEW(arena, bool, function->values.count),
                     ARENA_NEW(arena, IrRef, function->blocks.count)};
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++) {
        IR_EACH_VALUE (function, block, ref)
            for (uint32_t position = 0; position < ir_value(function, ref)->operand_count;
                 position++)
                search.is_used[ir_operand(function, ref, position)] = true;
        if (ir_block(function, block)->first)
            LIST_PUSH(arena, search.waiting, block);
    }
    while (search.waiting.count)
        if (search_block(&search, search.waiting.items[--search.waiting.count], arena))
            return true;
    return false;
}

static bool is_fence(const IrFunction *function, IrRef ref)
{
    return ir_value(function, ref)->block && ir_value(function, ref)->op == IR_FENCE;
}

bool ir_has_fences(const IrModule *module)
{
    for (uint32_t index = 0; index < module->functions.count; index++)
        for (IrRef ref = 1; ref < module->functions.items[index]->values.count; ref++)
            if (is_fence(module->functions.items[index], ref))
                return true;
    return false;
}

static bool needs_fences(IrModule *module)
{
    IrWrites writes = ir_find_writes(module, &module->scratch);
    bool needs = false;
    for (uint32_t index = 0; !needs && index < module->functions.count; index++)
        needs = tells_order(module->functions.items[index], &writes, &module->scratch);
    arena_release(&module->scratch);
    return needs;
}

bool ir_remove_needless_fences(IrModule *module)
{
    if (!ir_has_fences(module) || needs_fences(module))
        return false;
    for (uint32_t index = 0; index < module->functions.count; index++)
        for (IrRef ref = 1; ref < module->functions.items[index]->values.count; ref++)
            if (is_fence(module->functions.items[index], ref))
                ir_remove(module->functions.items[index], ref);
    return true;
}
