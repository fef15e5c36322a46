/* Speculation of loads and stores through selects and phis, which prepares for SROA. A pointer that
 * is one of a few places in slots, as in `ref var r = ref (c ? ref a : ref b)`, would keep those
 * slots in memory. So a number that says which place was chosen travels beside it, a load through
 * it selects among loads of all the places, and a store rewrites each of them. A null among the
 * choices is no place: nothing is accessed through it. */
#include "ir/opt/slots.h"

enum { PLACE_LIMIT = 8 };

typedef struct Place {
    uint32_t tag;
    IrSlotAddress address;
} Place;

typedef struct Choice {
    IrRef tag; /* at run time, that of the chosen place */
    uint32_t count;
    Place places[PLACE_LIMIT];
} Choice;

typedef struct Resolver {
    IrFunction *function;
    const IrSlotAddress *addresses;
    Choice **choices; /* by value; NULL for those that may point elsewhere */
    uint32_t value_count, tag_count;
} Resolver;

static const Choice *choice_of(Resolver *resolver, IrRef ref)
{
    IrFunction *function = resolver->function;
    if (ref >= resolver->value_count)
        return NULL;
    IrSlotAddress address = resolver->addresses[ref];
    if (!resolver->choices[ref] && (address.slot || ir_is_constant(function, ref, NULL))) {
        uint32_t tag = resolver->tag_count++;
        resolver->choices[ref] = ARENA_NEW(ir_scratch(function), Choice, 1);
        *resolver->choices[ref] =
            (Choice){ir_constant(function, IR_I32, tag), address.slot != IR_NONE, {{tag, address}}};
    }
    return resolver->choices[ref];
}

static bool add_place(Choice *choice, Place place)
{
    for (uint32_t index = 0; index < choice->count; index++)
        if (choice->places[index].tag == place.tag)
            return choice->places[index].address.offset_bytes == place.address.offset_bytes;
    if (choice->count == PLACE_LIMIT)
        return false;
    choice->places[choice->count++] = place;
    return true;
}

/* `ref` is a phi, a select or an offset. */
static void derive_choice(Resolver *resolver, IrRef ref)
{
    IrFunction *function = resolver->function;
    IrValue value = *ir_value(function, ref);
    IrRef *tags = ARENA_NEW(ir_scratch(function), IrRef, value.operand_count);
    Choice choice = {0};
    for (uint32_t position = value.op == IR_SELECT; position < value.operand_count; position++) {
        const Choice *part = choice_of(resolver, ir_operand(function, ref, position));
        if (!part)
            return;
        tags[position] = part->tag;
        for (uint32_t index = 0; index < part->count; index++) {
            Place place = part->places[index];
            place.address.offset_bytes += value.op == IR_OFFSET ? (uint64_t)value.immediate : 0;
            if (!add_place(&choice, place))
                return;
        }
    }
    if (value.op == IR_SELECT)
        tags[0] = ir_operand(function, ref, 0);
    IrBuilder builder = ir_builder_before(function, ref);
    choice.tag = value.op == IR_OFFSET
                     ? tags[0]
                     : ir_emit(&builder, value.op, IR_I32, 0, value.operand_count, tags);
    resolver->choices[ref] = arena_copy(ir_scratch(function), &choice, sizeof choice);
}

static bool resolve_access(const Resolver *resolver, IrRef ref, IrType type)
{
    IrFunction *function = resolver->function;
    IrRef pointer = ir_operand(function, ref, 0);
    const Choice *choice = pointer < resolver->value_count ? resolver->choices[pointer] : NULL;
    if (!choice || !choice->count || resolver->addresses[pointer].slot)
        return false;
    for (uint32_t index = 0; index < choice->count; index++)
        if (!ir_slot_holds(function, choice->places[index].address, type))
            return false;

    IrBuilder builder = ir_builder_before(function, ref);
    bool is_store = ir_value(function, ref)->op == IR_STORE;
    uint32_t alignment = (uint32_t)ir_value(function, ref)->immediate;
    IrRef result = IR_NONE;
    for (uint32_t index = 0; index < choice->count; index++) {
        Place place = choice->places[index];
        IrRef address =
            ir_offset(&builder, place.address.slot, (int64_t)place.address.offset_bytes);
        IrRef held = ir_load(&builder, type, address, alignment);
        IrRef is_chosen = ir_with_constant(&builder, IR_EQ, choice->tag, place.tag);
        if (is_store)
            ir_store(&builder, address,
                     ir_select(&builder, is_chosen, ir_operand(function, ref, 1), held), alignment);
        else
            result = result ? ir_select(&builder, is_chosen, held, result) : held;
    }
    ir_replace(function, ref, result);
    return true;
}

/* Leaves dead tags behind, even without progress. */
bool ir_resolve_slot_choices(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    Resolver resolver = {
        .function = function,
        .addresses = ir_slot_addresses(function, &cfg),
        .choices = IR_BY_VALUE(function, Choice *),
        .value_count = function->values.count,
    };
    bool changed = false;
    IR_EACH_IN_ORDER (function, cfg, ref) {
        IrOp op = ir_value(function, ref)->op;
        IrType accessed = ir_accessed_type(function, ref);
        if (accessed != IR_VOID)
            changed |= resolve_access(&resolver, ref, accessed);
        else if ((ir_op_has(op, IR_CHOICE) || op == IR_OFFSET) &&
                 ir_is_pointer(ir_type_of(function, ref)) && !resolver.addresses[ref].slot)
            derive_choice(&resolver, ref);
    }
    return changed;
}
