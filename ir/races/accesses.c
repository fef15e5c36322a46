/* Recognises reductions and flags by their use-def chains, in the kernel's own function. */
#include "ir/races/accesses.h"

#include "ir/analysis/trip_count.h"

/* The longest chain of operations from a load to the store of its update. */
enum { CHAIN_DEPTH = 6 };

typedef struct Description {
    IrRaces *races;
    const IrFunction *kernel;
    const IrReferences *references;
    IrProvenance provenance;
    IrNest nest;
    /* By value: */
    uint32_t *use_counts;
    uint32_t *numbers; /* of its reference, plus one */
} Description;

static void find_unlisted(Description *description)
{
    const IrModule *module = description->races->module;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        const IrFunction *function = module->functions.items[index];
        IR_ALL_VALUES (function, ref) {
            uint32_t number = index ? 0 : description->numbers[ref];
            if (!ir_has(function, ref, IR_ACCESS) ||
                ir_operand_type(function, ref, 0) != IR_POINTER ||
                (number && description->references->list.items[number - 1].base))
                continue;
            IR_EACH_SOURCE (&description->provenance, function, ir_operand(function, ref, 0),
                            source)
                description->races->is_unlisted[source] = true;
        }
    }
}

static bool is_load_of(const IrFunction *kernel, IrRef ref, IrRef pointer)
{
    return ir_value(kernel, ref)->op == IR_LOAD && ir_operand(kernel, ref, 0) == pointer;
}

/* The load of `pointer` that `ref` combines with other values by `op` alone; else none. */
static IrRef find_combined(const Description *description, IrRef ref, IrRef pointer, IrOp op,
                           uint32_t depth)
{
    const IrFunction *kernel = description->kernel;
    IrOp own = ir_value(kernel, ref)->op;
    bool subtracts = own == IR_SUB && op == IR_ADD;
    if (description->use_counts[ref] != 1 || !depth)
        return IR_NONE;
    if (own != op && !subtracts)
        return is_load_of(kernel, ref, pointer) ? ref : IR_NONE;
    IrRef load = find_combined(description, ir_operand(kernel, ref, 0), pointer, op, depth - 1);
    return load || subtracts
               ? load
               : find_combined(description, ir_operand(kernel, ref, 1), pointer, op, depth - 1);
}

/* Whether both blocks go on to the same code, with the same values. */
static bool rejoins(const IrFunction *kernel, IrBlockRef arm, IrBlockRef other)
{
    const IrBlock *own = ir_block(kernel, arm);
    IrOp rest = ir_value(kernel, ir_block(kernel, other)->first)->op;
    if (ir_value(kernel, own->last)->op == IR_RETURN)
        return rest == IR_RETURN;
    return own->successor_count == 1 && own->successors[0] == other && rest != IR_PHI;
}

/* The load of `pointer` that `ref` is, or extends, if it has no other use; else none. */
static IrRef find_tested(const Description *description, IrRef ref, IrRef pointer)
{
    const IrFunction *kernel = description->kernel;
    IrOp op = ir_value(kernel, ref)->op;
    if (description->use_counts[ref] != 1)
        return IR_NONE;
    if (op == IR_ZEXT || op == IR_SEXT)
        return find_tested(description, ir_operand(kernel, ref, 0), pointer);
    return is_load_of(kernel, ref, pointer) ? ref : IR_NONE;
}

/* `if (left op right) store`, where one side is a load of the same address, used for nothing else.
 */
typedef struct GuardedStore {
    IrRef load;
    IrComparison test;
} GuardedStore;

static GuardedStore find_guarded(const Description *description, IrRef store)
{
    const IrFunction *kernel = description->kernel;
    IrBlockRef arm = ir_value(kernel, store)->block;
    if (ir_block(kernel, arm)->predecessors.count != 1)
        return (GuardedStore){0};
    IR_EACH_VALUE (kernel, arm, ref)
        if (ref != store && !ir_has(kernel, ref, IR_PURE | IR_ENDS_BLOCK))
            return (GuardedStore){0};
    const IrBlock *above = ir_block(kernel, ir_block(kernel, arm)->predecessors.items[0]);
    bool truth = above->successors[0] == arm;
    if (above->successor_count != 2 || !rejoins(kernel, arm, above->successors[truth]))
        return (GuardedStore){0};
    IrRef condition = ir_operand(kernel, above->last, 0), pointer = ir_operand(kernel, store, 0);
    IrComparison test = ir_comparison(kernel, condition, truth);
    IrRef load = find_tested(description, test.left, pointer);
    load = load ? load : find_tested(description, test.right, pointer);
    if (!description->numbers[load] || description->use_counts[condition] != 1)
        return (GuardedStore){0};
    return (GuardedStore){load, test};
}

static RaceUpdate find_extreme(GuardedStore guarded, IrRef stored)
{
    IrComparison test = guarded.test;
    bool rises = guarded.load == test.left;
    if (!guarded.load || stored != (rises ? test.right : test.left) || test.op == IR_EQ ||
        test.op == IR_NE)
        return (RaceUpdate){0};
    IrAtomic as_signed = rises ? IR_ATOMIC_SMAX : IR_ATOMIC_SMIN;
    IrAtomic as_unsigned = rises ? IR_ATOMIC_UMAX : IR_ATOMIC_UMIN;
    return (RaceUpdate){.load = guarded.load,
                        .kind = test.op == IR_SLT || test.op == IR_SLE ? as_signed : as_unsigned};
}

/* Whether the iteration itself leaves the cell alone between the two, and stores at most once. */
static bool is_undisturbed(const Description *description, uint32_t load, uint32_t store)
{
    const IrFunction *kernel = description->kernel;
    const IrReference *list = description->references->list.items;
    bool share_block =
        ir_value(kernel, list[load].access)->block == ir_value(kernel, list[store].access)->block;
    if (list[load].loop != list[store].loop ||
        (!share_block && description->nest.loops.irreducible))
        return false;
    for (uint32_t at = 0; at < description->references->list.count; at++) {
        /* An inner loop's body may come after the code that follows the loop. */
        bool is_inner =
            !share_block && list[at].loop != list[store].loop &&
            ir_loop_is_within(description->references->loops, list[at].loop, list[store].loop);
        if (list[at].writes && list[at].base == list[store].base &&
            (is_inner || (load < at && at < store)))
            return false;
    }
    return true;
}

static void find_update(Description *description, uint16_t number, GuardedStore guarded)
{
    const IrFunction *kernel = description->kernel;
    RaceAccess *accesses = description->races->accesses;
    IrRef store = accesses[number].reference->access;
    IrRef pointer = ir_operand(kernel, store, 0), stored = ir_operand(kernel, store, 1);
    IrType type = ir_type_of(kernel, stored);
    if ((type != IR_I32 && type != IR_I64) || accesses[number].has_unlisted ||
        ir_value(kernel, store)->immediate < ir_type_info[type].size_bytes)
        return;
    RaceUpdate update = find_extreme(guarded, stored);
    for (IrAtomic kind = 0; !update.load && kind < IR_ATOMIC_EXCHANGE; kind++)
        update = (RaceUpdate){.load = find_combined(description, stored, pointer,
                                                    ir_atomic_operation[kind], CHAIN_DEPTH),
                              .kind = kind};
    uint32_t load = description->numbers[update.load];
    update.store = number;
    if (load && is_undisturbed(description, load - 1, number))
        accesses[number].update = accesses[load - 1].update = update;
}

static void describe_store(Description *description, uint16_t number)
{
    const IrFunction *kernel = description->kernel;
    RaceAccess *accesses = description->races->accesses;
    IrRef store = accesses[number].reference->access;
    IrRef pointer = ir_operand(kernel, store, 0), stored = ir_operand(kernel, store, 1);
    GuardedStore guarded = find_guarded(description, store);
    accesses[number].is_beside_store = true;
    accesses[number].has_unlisted = accesses[number].parameter == IR_NO_ROOT ||
                                    description->races->is_unlisted[accesses[number].parameter];
    IR_EACH_VALUE (kernel, ir_value(kernel, store)->block, ref)
        if (description->numbers[ref] && is_load_of(kernel, ref, pointer))
            accesses[description->numbers[ref] - 1].is_beside_store = true;
    if (ir_is_uniform(&description->nest, stored)) {
        accesses[number].flag = stored;
        if (guarded.load)
            accesses[description->numbers[guarded.load] - 1].flag = stored;
    }
    find_update(description, number, guarded);
}

static void describe_address(const Description *description, IrForm form, RaceAccess *access)
{
    access->is_fixed &= form.bits != 0;
    IR_EACH_TERM (form, term)
        IR_EACH_FACTOR (term, factor) {
            const IrUnknown *unknown = &description->references->unknowns.items[*factor];
            access->is_uniform &= !unknown->level;
            access->is_fixed &= !unknown->level || unknown->kind == IR_UNKNOWN_COUNTER;
        }
    access->is_uniform &= access->is_fixed;
}

static RaceAccess describe(const Description *description, const IrReference *reference)
{
    const IrValue *base = ir_value(description->kernel, reference->base);
    RaceAccess access = {.reference = reference,
                         .op = ir_value(description->kernel, reference->access)->op,
                         .parameter =
                             base->op == IR_PARAMETER ? (uint32_t)base->immediate : IR_NO_ROOT,
                         .is_uniform = true,
                         .is_fixed = true};
    describe_address(description, reference->offset, &access);
    describe_address(description, reference->row, &access);
    return access;
}

void races_describe_accesses(IrRaces *races, Arena *scratch)
{
    const IrFunction *kernel = races->module->functions.items[0];
    const IrReferences *references = ir_guard_references(races->guard);
    Description description = {.races = races,
                               .kernel = kernel,
                               .references = references,
                               .provenance = ir_provenance(races->module, scratch),
                               .use_counts = ir_count_uses(kernel, scratch),
                               .numbers = ARENA_NEW(scratch, uint32_t, kernel->values.count)};
    races->is_unlisted = ARENA_NEW(&races->arena, bool, races->module->parameters.count + 1);
    description.nest = ir_nest(kernel, &description.provenance, scratch);

    races->uses =
        arena_copy(&races->arena, description.provenance.uses, races->module->parameters.count + 1);
    races->is_irreducible = description.nest.loops.irreducible;
    races->is_light = description.nest.loops.count == 1 && !ir_contains(kernel, IR_CALL) &&
                      !ir_approximates(races->module);
    races->access_count = (uint16_t)references->list.count;
    races->accesses = ARENA_NEW(&races->arena, RaceAccess, races->access_count);
    for (uint32_t at = 0; at < races->access_count; at++) {
        description.numbers[references->list.items[at].access] = at + 1;
        races->accesses[at] = describe(&description, &references->list.items[at]);
    }
    find_unlisted(&description);
    for (uint16_t at = 0; at < races->access_count; at++)
        if (races->accesses[at].op == IR_STORE &&
            races->accesses[at].reference->space == IR_POINTER)
            describe_store(&description, at);
}
