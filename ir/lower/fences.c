/* Fence elimination. A forward data-flow search looks for an atomic whose result is used, followed
 * by an access that could be seen to overtake it. If there is none, all fences go. */
#include "ir/lower/fences.h"

#include "ir/analysis/provenance.h"
#include "ir/build.h"

/* The top of the lattice of pointers: 0 for none, a ref for one, and this for more. */
#define SEVERAL UINT32_MAX

typedef struct Search Search;

/* A pattern of two operations, one after the other on some path. `is_second` is given the pointer
 * that the first ones on those paths used. */
typedef struct Sequence {
    bool (*is_first)(const Search *, IrRef);
    bool (*is_second)(const Search *, IrRef, IrRef earlier_pointer);
} Sequence;

struct Search {
    Arena *arena;
    IrProvenance provenance;
    bool publishes; /* whether a store may precede an atomic */

    const IrFunction *function;
    uint32_t *use_counts; /* by value */
    IrRef *entered;       /* by block: the earlier pointer at its start */
    IrBlockList waiting;
};

static IrRef joined(IrRef pointer, IrRef other)
{
    if (!pointer || !other)
        return pointer | other;
    return pointer == other ? pointer : SEVERAL;
}

static bool is_atomic(const IrFunction *function, IrRef ref)
{
    return ir_writes_device(function, ref) && ir_value(function, ref)->op != IR_STORE;
}

static bool observes(const Search *search, IrRef ref)
{
    return search->use_counts[ref] && is_atomic(search->function, ref);
}

/* After a store or an exchange, unlike a sum, the value shows which write came last. */
static bool overwrites(const Search *search, IrRef ref)
{
    const IrValue *value = ir_value(search->function, ref);
    return ir_writes_device(search->function, ref) &&
           (value->op != IR_ATOMIC || value->immediate == IR_ATOMIC_EXCHANGE);
}

/* Calls and returns are not followed. */
static bool goes_elsewhere(const IrFunction *function, IrRef ref)
{
    IrOp op = ir_value(function, ref)->op;
    return op == IR_CALL || (op == IR_RETURN && function != function->module->functions.items[0]);
}

static bool may_publish(const Search *search, IrRef ref, IrRef stored)
{
    return goes_elsewhere(search->function, ref) ||
           (is_atomic(search->function, ref) && ir_operand(search->function, ref, 0) != stored);
}

/* Whether it could overtake another iteration's load or atomic. */
static bool write_may_overtake(const Search *search, IrRef write)
{
    unsigned rivals = IR_USE_LOAD | (overwrites(search, write) ? IR_USE_ATOMIC : 0);
    return ir_uses_at(&search->provenance, search->function,
                      ir_operand(search->function, write, 0)) &
           rivals;
}

/* Whether another iteration could see this access overtake an atomic on `observed`. Data that a
 * store publishes may be reached through any parameter, as two may be one array. */
static bool may_tell_order(const Search *search, IrRef ref, IrRef observed)
{
    const IrFunction *function = search->function;
    if (ir_value(function, ref)->op == IR_LOAD) {
        IrRef pointer = ir_operand(function, ref, 0);
        return ir_type_of(function, pointer) == IR_POINTER &&
               (search->publishes || !ir_is_read_only(&search->provenance, function, pointer));
    }
    if (!ir_writes_device(function, ref))
        return goes_elsewhere(function, ref);
    return ir_operand(function, ref, 0) != observed &&
           (search->publishes || observes(search, ref) || write_may_overtake(search, ref));
}

static bool search_block(Search *search, Sequence sequence, IrBlockRef block)
{
    const IrFunction *function = search->function;
    IrRef earlier = search->entered[block];
    IR_EACH_VALUE (function, block, ref) {
        if (earlier && sequence.is_second(search, ref, earlier))
            return true;
        if (ref == earlier) /* a later iteration of a loop may compute another pointer */
            earlier = SEVERAL;
        if (sequence.is_first(search, ref))
            earlier = joined(earlier, ir_operand(function, ref, 0));
    }
    IR_EACH_SUCCESSOR (function, block, next) {
        IrRef before = search->entered[next];
        search->entered[next] = joined(before, earlier);
        if (search->entered[next] != before)
            LIST_PUSH(search->arena, search->waiting, next);
    }
    return false;
}

static bool search_function(Search search, Sequence sequence, const IrFunction *function)
{
    search.function = function;
    search.use_counts = ir_count_uses(function, search.arena);
    search.entered = ARENA_NEW(search.arena, IrRef, function->blocks.count);
    for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
        if (ir_block(function, block)->first)
            LIST_PUSH(search.arena, search.waiting, block);
    while (search.waiting.count)
        if (search_block(&search, sequence, search.waiting.items[--search.waiting.count]))
            return true;
    return false;
}

static bool may_occur(Search search, Sequence sequence, const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        if (search_function(search, sequence, function))
            return true;
    return false;
}

bool ir_has_fences(const IrModule *module)
{
    IR_EACH_FUNCTION (module, function)
        if (ir_contains(function, IR_FENCE))
            return true;
    return false;
}

static bool needs_fences(IrModule *module, bool distinct)
{
    Search search = {&module->scratch, ir_provenance(module, &module->scratch)};
    if (!distinct)
        ir_share_uses(&search.provenance);
    search.publishes = may_occur(search, (Sequence){overwrites, may_publish}, module);
    bool needs = may_occur(search, (Sequence){observes, may_tell_order}, module);
    arena_release(&module->scratch);
    return needs;
}

bool ir_remove_needless_fences(IrModule *module)
{
    if (!ir_has_fences(module) || needs_fences(module, true))
        return false;
    IR_EACH_FUNCTION (module, function)
        IR_EACH_OP (function, IR_FENCE, ref)
            ir_remove(function, ref);
    module->lacks_fences = true;
    return true;
}

/* GpuAtomic's operations get fences too, as nothing tells the two kinds apart any more. */
static void fence_atomics(IrFunction *function)
{
    for (IrRef ref = function->values.count - 1; ref; ref--) {
        if (!is_atomic(function, ref))
            continue;
        IrRef sides[] = {ref, ir_value(function, ref)->next};
        for (size_t side = 0; side < sizeof sides / sizeof *sides; side++) {
            IrBuilder builder = ir_builder_before(function, sides[side]);
            ir_insert(&builder, IR_FENCE, IR_VOID, 0, 0, NULL);
        }
    }
}

void ir_restore_fences(IrModule *module)
{
    if (!module->lacks_fences || !needs_fences(module, false))
        return;
    IR_EACH_FUNCTION (module, function)
        fence_atomics(function);
    module->lacks_fences = false;
}
