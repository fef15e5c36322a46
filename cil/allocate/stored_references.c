/* References in private memory that cannot be promoted, such as the rows of a local jagged array.
 *
 * One is kept as a number: its origin's tag in the high half, and which instance in the low half. A
 * load may give any origin that a store which may alias it has. Stores can appear after the load is
 * resolved, as more calls are inlined, so each is checked against the loads at the end. */
#include "cil/allocate/allocate.h"
#include "cil/resolve/capture_plan.h"
#include "cil/resolve/following.h"
#include "cil/resolve/links.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/provenance.h"
#include "ir/support/sizes.h"

enum { HALF_BITS = 32, FIXED_DEPTH = 6, HEADER_RANK_LIMIT = 16 };

typedef struct StoredAccess {
    IrRef ref;
    Targets targets;
    Origins origins; /* of a store's value, or of what a load was taken to give */
    bool is_pending; /* a load of what a postponed call has yet to store */
} StoredAccess;

typedef LIST(StoredAccess) AccessList;

static bool may_alias(const Compiler *compiler, const Targets *left, const Targets *right)
{
    int64_t modulus = (int64_t)size_common_divisor(left->modulus, right->modulus);
    for (uint32_t k = 0; k < left->count; k++)
        for (uint32_t n = 0; n < right->count; n++) {
            int64_t distance = left->items[k].offset_bytes - right->items[n].offset_bytes;
            if (left->items[k].slot == right->items[n].slot &&
                left->items[k].slot != compiler->unused_slot &&
                (modulus ? distance % modulus : distance) == 0)
                return true;
        }
    return false;
}

static bool has_origin(const Origins *origins, int32_t tag)
{
    for (uint32_t k = 0; k < origins->list.count; k++)
        if (origins->list.items[k].tag == tag)
            return true;
    return false;
}

/* Finds the loads, or the stores, that move a reference and touch only private memory. */
static AccessList find_accesses(Resolver *resolver, IrOp op)
{
    const Compiler *compiler = resolver->compiler;
    const IrFunction *function = compiler->builder.function;
    IrRefList values = ir_values_in_order(function, resolver->arena);
    AccessList found = {0};
    for (uint32_t k = 0; k < values.count; k++) {
        StoredAccess access = {values.items[k], .origins = {.known = true}};
        if (ir_value(function, access.ref)->op != op)
            continue;
        IrRef moved = op == IR_STORE ? ir_operand(function, access.ref, 1) : access.ref;
        if (ir_type_of(function, moved) != IR_OBJECT)
            continue;
        access.targets =
            cil_targets(compiler, ir_operand(function, access.ref, 0), resolver->arena);
        if (access.targets.is_whole && access.targets.count)
            LIST_PUSH(resolver->arena, found, access);
    }
    return found;
}

/* Says whether it changed `origins`. */
static bool include(Arena *arena, Origins *origins, const Origins *more)
{
    uint32_t count = origins->list.count;
    for (uint32_t k = 0; k < more->list.count; k++)
        if (!has_origin(origins, more->list.items[k].tag))
            LIST_PUSH(arena, origins->list, more->list.items[k]);
    bool doubts = origins->known && !more->known;
    origins->known &= more->known;
    return doubts || origins->list.count != count;
}

/* Adds what a stored value may be, taking the loads to give what is known of them so far. */
static bool include_value(Resolver *resolver, StoredAccess *store, AccessList loads)
{
    const IrFunction *function = resolver->compiler->builder.function;
    Arena *arena = resolver->arena;
    IrRef stored = ir_operand(function, store->ref, 1);
    IrRefList roots = ir_derivation(function, stored, IR_ENTRY_BLOCK, arena).roots;
    bool changed = false;
    for (const IrRef *root = roots.items; root < roots.items + roots.count; root++) {
        const Origins *more = cil_origins(resolver, *root);
        for (uint32_t k = 0; ir_value(function, *root)->op == IR_LOAD && k < loads.count; k++)
            more = loads.items[k].ref == *root ? &loads.items[k].origins : more;
        changed |= include(arena, &store->origins, more);
    }
    return changed;
}

/* A call that is still postponed has yet to store its result and its `out` arguments. */
static void doubt_results(Resolver *resolver, AccessList loads)
{
    const IrFunction *function = resolver->compiler->builder.function;
    IR_EACH_OP (function, IR_INVOKE, call)
        IR_EACH_OPERAND (function, call, operand)
            for (StoredAccess *load = loads.items; load < loads.items + loads.count; load++) {
                load->is_pending |= ir_operand(function, load->ref, 0) == operand;
                load->origins.known &= !load->is_pending;
            }
}

/* Andersen's inclusion constraints, solved by iterating to a fixed point. */
static void gather_origins(Resolver *resolver, AccessList loads, AccessList stores)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (StoredAccess *store = stores.items; store < stores.items + stores.count; store++) {
            changed |= include_value(resolver, store, loads);
            for (StoredAccess *load = loads.items; load < loads.items + loads.count; load++)
                if (may_alias(resolver->compiler, &load->targets, &store->targets))
                    changed |= include(&resolver->compiler->arena, &load->origins, &store->origins);
        }
    }
}

/* Whether the value can be computed anywhere, from constants and captures. */
static bool is_fixed(const IrFunction *function, IrRef ref, uint32_t depth)
{
    if (!depth || !ir_has(function, ref, IR_PURE) || ir_has(function, ref, IR_NOT_SPECULATABLE))
        return false;
    for (uint32_t k = 0; k < ir_value(function, ref)->operand_count; k++)
        if (!is_fixed(function, ir_operand(function, ref, k), depth - 1))
            return false;
    return true;
}

static IrRef compute_again(IrBuilder *builder, IrRef ref)
{
    IrValue value = *ir_value(builder->function, ref);
    if (ir_op_has(value.op, IR_BLOCKLESS))
        return ref;
    IrRef operands[3] = {0};
    for (uint32_t k = 0; k < value.operand_count; k++)
        operands[k] = compute_again(builder, ir_operand(builder->function, ref, k));
    return ir_emit(builder, value.op, value.type, value.immediate, value.operand_count, operands);
}

/* Extents that are the same for all instances need no header, and the guard can see them. */
static void note_stored(Compiler *compiler, const Creation *creation, const Targets *holders)
{
    const IrFunction *function = compiler->builder.function;
    Pool *pool = creation->pool;
    for (uint32_t k = 0; !pool->is_stored && k < creation->rank; k++)
        if (!is_fixed(function, ir_operand(function, pool->place, 2 + k), FIXED_DEPTH))
            pool->header_units =
                (uint32_t)size_divide_up(creation->rank * sizeof(int32_t), pool->unit_bytes);
    if (pool->header_units && creation->rank > HEADER_RANK_LIMIT)
        cil_refuse(compiler, DIAG_LIMIT, "keep an array of more than %d dimensions in another",
                   HEADER_RANK_LIMIT);
    pool->is_stored = true;
    for (uint32_t k = 0; k < holders->count; k++)
        LIST_PUSH(&compiler->arena, pool->holders, holders->items[k].slot);
}

static IrRef loaded_creation(Compiler *compiler, IrRef made, IrRef instance)
{
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrValue value = *ir_value(function, made);
    const Pool *pool = cil_as_creation(compiler, made)->pool;
    IrRef *operands = ARENA_NEW(&compiler->arena, IrRef, value.operand_count);
    IrRef start = pool ? ir_element(builder, pool->slot, instance, pool->unit_bytes) : IR_NONE;
    for (uint32_t k = 0; k < value.operand_count; k++) {
        if (!pool)
            operands[k] = ir_operand(function, made, k);
        else if (k == CREATION_POINTER)
            operands[k] = ir_offset(builder, start, (int64_t)pool->header_units * pool->unit_bytes);
        else if (pool->header_units)
            operands[k] = ir_load(
                builder, IR_I32,
                ir_offset(builder, start, (int64_t)sizeof(int32_t) * (k - CREATION_EXTENTS)),
                sizeof(int32_t));
        else
            operands[k] = compute_again(builder, ir_operand(function, pool->place, 1 + k));
    }
    return ir_emit(builder, IR_NEW, IR_OBJECT, value.immediate, value.operand_count, operands);
}

static void resolve_load(Compiler *compiler, void *state)
{
    StoredAccess *load = state;
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    IrRef number = ir_load(builder, IR_I64, ir_operand(function, load->ref, 0), sizeof(int64_t));
    IrRef tag =
        ir_resize(builder, ir_with_constant(builder, IR_LSHR, number, HALF_BITS), IR_I32, false);
    IrRef low = ir_resize(builder, number, IR_I32, false);
    IrRef object = ir_constant(function, IR_OBJECT, 0);
    for (uint32_t k = 0; k < load->origins.list.count; k++) {
        Origin origin = load->origins.list.items[k];
        if (!origin.creation && cil_source(compiler, origin.source)->many && cil_follows(compiler))
            cil_refuse(compiler, DIAG_REFERENCE, "keep an object's address in half a number");
        const Pool *pool =
            origin.creation ? cil_as_creation(compiler, origin.creation)->pool : NULL;
        if (pool && !ir_value(function, pool->slot)->block)
            continue; /* folding has removed all that made or used an instance */
        IrRef holds = ir_with_constant(builder, IR_EQ, tag, origin.tag);
        IrRef instance = load->origins.list.count == 1
                             ? low
                             : ir_select(builder, holds, low, cil_int32(compiler, 0));
        if (pool)
            note_stored(compiler, cil_as_creation(compiler, origin.creation), &load->targets);
        IrRef own = origin.creation ? loaded_creation(compiler, origin.creation, instance)
                                    : cil_instance(compiler, origin.source, instance);
        object = ir_select(builder, holds, own, object);
    }
    ir_replace(function, load->ref, object);

    StoredAccess *kept = arena_copy(&compiler->arena, load, sizeof *load);
    kept->targets.items = arena_copy(&compiler->arena, load->targets.items,
                                     load->targets.count * sizeof *load->targets.items);
    LIST_PUSH(&compiler->arena, compiler->stored_loads, kept);
}

/* Without a pool, a creation must have one instance, of a size that is known everywhere. */
static bool ask_for_pools(Resolver *resolver, AccessList loads)
{
    Compiler *compiler = resolver->compiler;
    const IrFunction *function = compiler->builder.function;
    IrCfg cfg = ir_cfg(function, resolver->arena);
    IrLoops loops = ir_loops(function, &cfg, resolver->arena);
    IrRef *allocations = cil_find_allocations(compiler, resolver->arena);
    IrRefList asking = {0};
    for (const StoredAccess *load = loads.items; load < loads.items + loads.count; load++)
        for (uint32_t k = 0; k < load->origins.list.count; k++) {
            IrRef made = load->origins.list.items[k].creation;
            const Creation *creation = made ? cil_as_creation(compiler, made) : NULL;
            if (!creation || creation->pool || creation->literal)
                continue;
            IrRef allocation = allocations[ir_operand(function, made, CREATION_POINTER)];
            bool is_single =
                !loops.irreducible && !loops.innermost[ir_value(function, allocation)->block];
            for (uint32_t n = 0; n < creation->rank; n++)
                is_single &= ir_has(function, ir_operand(function, made, CREATION_EXTENTS + n),
                                    IR_BLOCKLESS);
            if (!is_single)
                LIST_PUSH(resolver->arena, asking, allocation);
        }
    for (uint32_t k = 0; k < asking.count; k++)
        cil_ask_for_pool(compiler, asking.items[k]);
    return asking.count > 0;
}

static IrDerived reference_rule(const IrFunction *function, IrRef ref, const void *context)
{
    (void)context;
    IrOp op = ir_value(function, ref)->op;
    if (ir_op_has(op, IR_CHOICE))
        return IR_DERIVED_FROM_ANY;
    return op == IR_LOAD || op == IR_MEMBER || ir_op_has(op, IR_ADDRESS_STEP)
               ? IR_DERIVED_FROM_FIRST
               : IR_DERIVED_FROM_NONE;
}

/* By value: whether a postponed call or a store of a reference waits for it. Either may yet add to
 * what the other loads give. */
static bool *find_awaited(Resolver *resolver)
{
    const IrFunction *function = resolver->compiler->builder.function;
    bool *is_awaited = ARENA_NEW(resolver->arena, bool, function->values.count);
    IrRefList values = ir_values_in_order(function, resolver->arena);
    for (const IrRef *ref = values.items; ref < values.items + values.count; ref++) {
        IrOp op = ir_value(function, *ref)->op;
        if (op != IR_INVOKE && (op != IR_STORE || ir_accessed_type(function, *ref) != IR_OBJECT))
            continue;
        Arena scratch = {0};
        IrRefList steps =
            ir_derive(function, ir_operand(function, *ref, 0), reference_rule, NULL, &scratch)
                .steps;
        for (uint32_t k = 0; k < steps.count; k++)
            is_awaited[steps.items[k]] = true;
        arena_release(&scratch);
    }
    return is_awaited;
}

/* Those that are awaited, if there are any; else all. */
static AccessList most_urgent(Resolver *resolver, AccessList loads)
{
    const bool *is_awaited = find_awaited(resolver);
    AccessList urgent = {0};
    for (const StoredAccess *load = loads.items; load < loads.items + loads.count; load++)
        if (is_awaited[load->ref])
            LIST_PUSH(resolver->arena, urgent, *load);
    return urgent.count ? urgent : loads;
}

bool cil_resolve_stored_references(Resolver *resolver)
{
    Compiler *compiler = resolver->compiler;
    AccessList loads = find_accesses(resolver, IR_LOAD);
    if (!loads.count)
        return false;
    doubt_results(resolver, loads);
    gather_origins(resolver, loads, find_accesses(resolver, IR_STORE));
    bool any_known = false, any_seeded = false;
    for (StoredAccess *load = loads.items; load < loads.items + loads.count; load++) {
        any_known |= load->origins.known && load->origins.list.count;
        any_seeded |= load->origins.list.count > 0;
    }
    if (ask_for_pools(resolver, loads))
        return true;

    /* What is stored through another load's result is not seen until that one is resolved. A
     * pending load without origins would fold to null, and the call's store would be dropped. */
    AccessList ready = {0};
    for (const StoredAccess *load = loads.items; load < loads.items + loads.count; load++)
        if ((!any_known || load->origins.known) &&
            (!(any_seeded || load->is_pending) || load->origins.list.count))
            LIST_PUSH(resolver->arena, ready, *load);
    ready = most_urgent(resolver, ready);
    for (StoredAccess *load = ready.items; load < ready.items + ready.count; load++) {
        compiler->builder = ir_builder_before(compiler->builder.function, load->ref);
        cil_attempt(compiler, resolve_load, load);
    }
    return ready.count > 0;
}

/* The reference where it holds a creation, or else a capture; null otherwise. */
static IrRef narrow(Resolver *resolver, IrRef object, bool to_creations, IrRef *holds_any)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    const Origins *origins = cil_origins(resolver, object);
    IrRef narrowed = IR_NONE;
    *holds_any = ir_constant(builder->function, IR_BOOL, false);
    for (uint32_t k = 0; k < origins->list.count; k++) {
        Origin origin = origins->list.items[k];
        if ((origin.creation != IR_NONE) != to_creations)
            continue;
        IrRef holds = cil_holds_origin(resolver, object, origin);
        IrRef own = origin.creation ? cil_narrow_creation(resolver, object, origin)
                                    : cil_instance(compiler, origin.source,
                                                   cil_instance_index(resolver, object, origin));
        narrowed = narrowed ? ir_select(builder, holds, own, narrowed) : own;
        *holds_any = ir_binary(builder, IR_OR, *holds_any, holds);
    }
    return narrowed;
}

bool cil_split_mixed_load(Resolver *resolver, IrRef load)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    IrFunction *function = builder->function;
    int64_t offset_bytes = 0;
    IrRef address = ir_strip_offsets(function, ir_operand(function, load, 0), &offset_bytes);
    if (ir_type_of(function, load) != IR_OBJECT ||
        !cil_as_member(compiler, address, MEMBER_ADDRESS))
        return false;
    IrRef object = ir_operand(function, address, 0);
    if (!cil_origins(resolver, object)->known || !cil_is_mixed(cil_origins(resolver, object)))
        return false;

    IrRef is_creation = IR_NONE;
    IrRef holders[] = {narrow(resolver, object, false, &is_creation),
                       narrow(resolver, object, true, &is_creation)};
    IrBlockRef rest = ir_split_block(function, load);
    IrBlockRef arms[] = {ir_add_block(function), ir_add_block(function)};
    builder->before = IR_NONE;
    ir_branch(builder, is_creation, arms[1], arms[0]);
    IrRef results[2];
    for (uint32_t k = 0; k < 2; k++) {
        builder->block = arms[k];
        IrRef own = ir_emit(builder, IR_MEMBER, IR_POINTER, ir_value(function, address)->immediate,
                            1, &holders[k]);
        results[k] =
            ir_load(builder, IR_OBJECT, ir_offset(builder, own, offset_bytes), sizeof(int64_t));
        ir_jump(builder, rest);
    }
    *builder = ir_builder_before(function, load);
    ir_replace(function, load, ir_insert(builder, IR_PHI, IR_OBJECT, 0, 2, results));
    return true;
}

static IrRef instance_number(Resolver *resolver, IrRef object, Origin origin)
{
    Compiler *compiler = resolver->compiler;
    IrBuilder *builder = &compiler->builder;
    if (!origin.creation)
        return cil_instance_index(resolver, object, origin);
    const Pool *pool = cil_as_creation(compiler, origin.creation)->pool;
    if (!pool || !pool->is_stored)
        return IR_NONE;
    IrRef address =
        cil_private_address(compiler, cil_creation_operand(resolver, object, CREATION_POINTER));
    IrRef offset = ir_with_constant(builder, IR_SUB, ir_resize(builder, address, IR_I32, false),
                                    CIL_SLOT_START);
    return ir_with_constant(builder, IR_SUB,
                            ir_with_constant(builder, IR_UDIV, offset, pool->unit_bytes),
                            pool->header_units);
}

typedef struct Store {
    Resolver *resolver;
    const StoredAccess *access;
} Store;

static void finish_store(Compiler *compiler, void *state)
{
    const Store *store = state;
    const StoredAccess *access = store->access;
    IrBuilder *builder = &compiler->builder;
    IrRef object = ir_operand(builder->function, access->ref, 1);
    IrRef number = ir_constant(builder->function, IR_I64, 0);
    for (uint32_t k = 0; k < access->origins.list.count; k++) {
        Origin origin = access->origins.list.items[k];
        for (uint32_t n = 0; n < compiler->stored_loads.count; n++) {
            const StoredAccess *load = compiler->stored_loads.items[n];
            if (has_origin(&load->origins, origin.tag) ||
                !may_alias(compiler, &load->targets, &access->targets))
                continue;
            if (!origin.creation)
                cil_learn_link_from_route(compiler, origin.source);
            cil_refuse(compiler, DIAG_REFERENCE,
                       "link the objects that it makes to one another in this way");
        }
        IrRef own = ir_constant(builder->function, IR_I64,
                                (int64_t)((uint64_t)(uint32_t)origin.tag << HALF_BITS));
        IrRef instance = instance_number(store->resolver, object, origin);
        if (instance)
            own = ir_binary(builder, IR_OR, own, ir_resize(builder, instance, IR_I64, false));
        number = ir_select(builder, cil_holds_origin(store->resolver, object, origin), own, number);
    }
    ir_value(builder->function, access->ref)->operands[1] = number;
}

bool cil_finish_stored_references(Compiler *compiler)
{
    Resolver resolver = {.compiler = compiler, .arena = &compiler->resolver_arena};
    AccessList stores = find_accesses(&resolver, IR_STORE);
    for (StoredAccess *store = stores.items; store < stores.items + stores.count; store++) {
        compiler->builder = ir_builder_before(compiler->builder.function, store->ref);
        store->origins =
            *cil_origins(&resolver, ir_operand(compiler->builder.function, store->ref, 1));
        if (store->origins.known)
            cil_attempt(compiler, finish_store, &(Store){&resolver, store});
    }
    arena_release(resolver.arena);
    return stores.count > 0;
}
