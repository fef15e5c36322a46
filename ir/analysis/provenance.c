/* A forward data-flow analysis over sets of parameters, repeated until none grows. A helper's
 * argument has the sources of all its calls. */
#include "ir/analysis/provenance.h"

#include "ir/analysis/cfg.h"

IrRef ir_strip_offsets(const IrFunction *function, IrRef pointer, int64_t *offset_bytes)
{
    for (; ir_value(function, pointer)->op == IR_OFFSET; pointer = ir_operand(function, pointer, 0))
        if (offset_bytes)
            *offset_bytes += ir_value(function, pointer)->immediate;
    return pointer;
}

IrRef ir_base(const IrFunction *function, IrRef pointer)
{
    while (ir_has(function, pointer, IR_ADDRESS_STEP))
        pointer = ir_operand(function, pointer, 0);
    return pointer;
}

IrDerivation ir_derive(const IrFunction *function, IrRef ref, IrDerivationRule *rule,
                       const void *context, Arena *arena)
{
    IrDerivation derivation = {0};
    IrRefList waiting = {0};
    ArenaMap seen = {0};
    LIST_PUSH(arena, waiting, ref);
    while (waiting.count) {
        IrRef next = waiting.items[--waiting.count];
        if ((*arena_map_at(arena, &seen, &next, sizeof next))++)
            continue;
        IrDerived derived = rule(function, next, context);
        if (derived == IR_DERIVED_FROM_NONE) {
            LIST_PUSH(arena, derivation.roots, next);
        } else if (derived == IR_DERIVED_FROM_ANY) {
            IR_EACH_ALTERNATIVE (function, next, position)
                LIST_PUSH(arena, waiting, ir_operand(function, next, position));
        } else {
            LIST_PUSH(arena, derivation.steps, next);
            LIST_PUSH(arena, waiting, ir_operand(function, next, 0));
        }
    }
    return derivation;
}

static IrDerived address_rule(const IrFunction *function, IrRef ref, const void *first_block)
{
    if (ir_value(function, ref)->block < *(const IrBlockRef *)first_block)
        return IR_DERIVED_FROM_NONE;
    if (ir_has(function, ref, IR_CHOICE))
        return IR_DERIVED_FROM_ANY;
    return ir_has(function, ref, IR_ADDRESS_STEP) ? IR_DERIVED_FROM_FIRST : IR_DERIVED_FROM_NONE;
}

IrDerivation ir_derivation(const IrFunction *function, IrRef ref, IrBlockRef first_block,
                           Arena *arena)
{
    return ir_derive(function, ref, address_rule, &first_block, arena);
}

/* What an operation does with a pointer among its operands. */
static uint8_t use_by(IrOp op)
{
    switch (op) {
    case IR_OFFSET:
    case IR_ELEMENT:
    case IR_EQ:
    case IR_NE:
    case IR_ADDRESS:
        return 0;
    case IR_LOAD:
    case IR_LOOKUP:
    case IR_LOAD_LANES:
    case IR_LOAD_TILE:
    case IR_GATHER:
        return IR_USE_LOAD;
    case IR_STORE:
    case IR_STORE_LANES:
    case IR_STORE_TILE:
    case IR_SCATTER:
        return IR_USE_STORE;
    case IR_ATOMIC:
    case IR_COMPARE_EXCHANGE:
    case IR_ATOMIC_LANES:
    case IR_ACCUMULATE:
        return IR_USE_ATOMIC;
    default:
        return IR_USE_UNKNOWN;
    }
}

bool ir_writes_device(const IrFunction *function, IrRef ref)
{
    const IrValue *value = ir_value(function, ref);
    return value->block && (use_by(value->op) & (IR_USE_STORE | IR_USE_ATOMIC)) &&
           ir_operand_type(function, ref, 0) == IR_POINTER;
}

static bool is_table(const IrParameter *parameter)
{
    return parameter->kind == IR_PARAMETER_TABLE || parameter->kind == IR_PARAMETER_ROW_OFFSETS;
}

static uint64_t *set_at(const IrProvenance *provenance, uint64_t *sets, int64_t index)
{
    return sets + (index * provenance->words);
}

static uint64_t *set_of(const IrProvenance *provenance, uint32_t function, IrRef pointer)
{
    const IrValue *value = ir_value(provenance->module->functions.items[function], pointer);
    if (value->op == IR_ARGUMENT)
        return set_at(provenance, provenance->arguments[function], value->immediate);
    return set_at(provenance, provenance->values[function], pointer);
}

static bool include(const IrProvenance *provenance, uint64_t *set, const uint64_t *more)
{
    uint64_t added = 0;
    for (uint32_t i = 0; i < provenance->words; i++) {
        added |= more[i] & ~set[i];
        set[i] |= more[i];
    }
    return added != 0;
}

/* The first member from `from` on; else IR_NO_ROOT. */
static uint32_t next_member(const IrProvenance *provenance, const uint64_t *set, uint32_t from)
{
    for (uint32_t word = from / 64; word < provenance->words; word++) {
        uint64_t bits = word == from / 64 ? set[word] >> (from % 64) << (from % 64) : set[word];
        if (bits)
            return (word * 64) + (uint32_t)__builtin_ctzll(bits);
    }
    return IR_NO_ROOT;
}

/* Where the pointer at `position` among a value's operands goes on to, or NULL. */
static uint64_t *destination(const IrProvenance *provenance, uint32_t index, IrRef ref,
                             uint32_t position)
{
    const IrValue *value = ir_value(provenance->module->functions.items[index], ref);
    if (value->op == IR_CALL || value->op == IR_ITERATE)
        return set_at(provenance, provenance->arguments[value->immediate],
                      position - (value->op == IR_ITERATE));
    if (value->op == IR_RETURN)
        return set_at(provenance, provenance->results[index], position);
    return value->type == IR_POINTER ? set_of(provenance, index, ref) : NULL;
}

/* True if a set grew. */
static bool propagate(const IrProvenance *provenance, uint32_t index, IrRef ref)
{
    const IrFunction *function = provenance->module->functions.items[index];
    const IrValue *value = ir_value(function, ref);
    if (value->op == IR_RESULT) {
        int64_t callee = ir_value(function, ir_operand(function, ref, 0))->immediate;
        return include(provenance, set_of(provenance, index, ref),
                       set_at(provenance, provenance->results[callee], value->immediate));
    }
    bool grew = false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        IrRef operand = ir_operand(function, ref, i);
        if (ir_type_of(function, operand) != IR_POINTER)
            continue;
        const uint64_t *set = set_of(provenance, index, operand);
        uint64_t *next = destination(provenance, index, ref, i);
        grew |= next && include(provenance, next, set);
        for (uint32_t source = next_member(provenance, set, 0); source != IR_NO_ROOT;
             source = next_member(provenance, set, source + 1))
            provenance->uses[source] |= use_by(value->op);
    }
    return grew;
}

static void start_function(IrProvenance *provenance, uint32_t index, Arena *arena)
{
    const IrFunction *function = provenance->module->functions.items[index];
    size_t words = provenance->words;
    provenance->arguments[index] = ARENA_NEW(arena, uint64_t, words * function->arguments.count);
    provenance->results[index] = ARENA_NEW(arena, uint64_t, words * function->results.count);
    provenance->values[index] = ARENA_NEW(arena, uint64_t, words * function->values.count);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        const IrValue *value = ir_value(function, ref);
        bool is_other =
            value->op == IR_SLOT || value->op == IR_GROUP || value->op == IR_SHARED_ARRAY;
        uint64_t source = is_other ? provenance->module->parameters.count : value->immediate;
        if (value->type == IR_POINTER && (is_other || value->op == IR_PARAMETER))
            set_of(provenance, index, ref)[source / 64] = (uint64_t)1 << (source % 64);
    }
}

IrProvenance ir_provenance(const IrModule *module, Arena *arena)
{
    uint32_t count = module->functions.count;
    IrProvenance provenance = {module,
                               ARENA_NEW(arena, uint8_t, module->parameters.count + 1),
                               (module->parameters.count / 64) + 1,
                               ARENA_NEW(arena, uint64_t *, count),
                               ARENA_NEW(arena, uint64_t *, count),
                               ARENA_NEW(arena, uint64_t *, count)};
    IrRefList *orders = ARENA_NEW(arena, IrRefList, count);
    for (uint32_t index = 0; index < count; index++) {
        start_function(&provenance, index, arena);
        orders[index] = ir_values_in_order(module->functions.items[index], arena);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t index = 0; index < count; index++)
            for (uint32_t at = 0; at < orders[index].count; at++)
                grew |= propagate(&provenance, index, orders[index].items[at]);
    }
    return provenance;
}

uint8_t *ir_parameter_uses(const IrModule *module, Arena *arena)
{
    return ir_provenance(module, arena).uses;
}

void ir_share_uses(IrProvenance *provenance)
{
    const IrModule *module = provenance->module;
    uint8_t all = 0;
    for (uint32_t index = 0; index < module->parameters.count; index++)
        all |= is_table(&module->parameters.items[index]) ? 0 : provenance->uses[index];
    for (uint32_t index = 0; index < module->parameters.count; index++)
        provenance->uses[index] |= is_table(&module->parameters.items[index]) ? 0 : all;
}

static const uint64_t *sources_of(const IrProvenance *provenance, const IrFunction *function,
                                  IrRef pointer)
{
    uint32_t index = 0;
    while (provenance->module->functions.items[index] != function)
        index++;
    return set_of(provenance, index, pointer);
}

uint32_t ir_next_source(const IrProvenance *provenance, const IrFunction *function, IrRef pointer,
                        uint32_t from)
{
    uint32_t source = next_member(provenance, sources_of(provenance, function, pointer), from);
    return source < provenance->module->parameters.count ? source : IR_NO_ROOT;
}

uint32_t ir_sole_source(const IrProvenance *provenance, const IrFunction *function, IrRef pointer)
{
    uint32_t source = ir_next_source(provenance, function, pointer, 0);
    bool has_more =
        source != IR_NO_ROOT && next_member(provenance, sources_of(provenance, function, pointer),
                                            source + 1) != IR_NO_ROOT;
    return has_more ? IR_NO_ROOT : source;
}

unsigned ir_uses_at(const IrProvenance *provenance, const IrFunction *function, IrRef pointer)
{
    const uint64_t *set = sources_of(provenance, function, pointer);
    unsigned uses = 0;
    for (uint32_t source = next_member(provenance, set, 0); source != IR_NO_ROOT;
         source = next_member(provenance, set, source + 1))
        uses |= provenance->uses[source];
    return uses;
}
