/* Scalar replacement of aggregates (SROA). Cuts each slot whose address does not escape into cells,
 * at every place where an access starts or ends, and makes each cell a variable. An access that
 * spans cells, as in a union, takes its bits apart or puts them together, little-endian. Pointers
 * and objects have no bits, so a slot stays in memory if one of them shares bytes with another
 * type. */
#include "ir/opt/slots.h"
#include "ir/opt/ssa.h"
#include "ir/typing.h"

enum { PROMOTABLE_BYTES = 1 << 16 };

typedef struct Cell {
    IrVariable variable;
    struct Cell *next; /* of its slot */
} Cell;

typedef struct Slot {
    bool escapes;
    Cell *cells;
    /* By offset: */
    bool *is_cut;
    Cell **cell_at;
} Slot;

typedef struct Access {
    IrRef ref;
    IrType type; /* void for a clear */
    Slot *slot;
    uint32_t begin, end;
} Access;

typedef struct Promoter {
    IrFunction *function;
    const IrSlotAddress *addresses;
    Slot **slots; /* by value */
    LIST(Slot *) all_slots;
    LIST(Access) accesses;
} Promoter;

static Slot *slot_at(Promoter *promoter, IrRef ref)
{
    Arena *scratch = ir_scratch(promoter->function);
    if (promoter->slots[ref])
        return promoter->slots[ref];
    size_t size_bytes = (size_t)ir_value(promoter->function, ref)->immediate;
    Slot *slot = promoter->slots[ref] = ARENA_NEW(scratch, Slot, 1);
    LIST_PUSH(scratch, promoter->all_slots, slot);
    slot->escapes = size_bytes > PROMOTABLE_BYTES;
    if (!slot->escapes) {
        slot->is_cut = ARENA_NEW(scratch, bool, size_bytes + 1);
        slot->cell_at = ARENA_NEW(scratch, Cell *, size_bytes);
    }
    return slot;
}

static void note_use(Promoter *promoter, IrRef ref, uint32_t position)
{
    const IrFunction *function = promoter->function;
    IrSlotAddress address = promoter->addresses[ir_operand(function, ref, position)];
    IrOp op = ir_value(function, ref)->op;
    if (!address.slot || op == IR_OFFSET)
        return;
    Slot *slot = slot_at(promoter, address.slot);
    IrType type = ir_accessed_type(function, ref);
    slot->escapes |= position != 0 || (type == IR_VOID && op != IR_CLEAR) ||
                     !ir_slot_holds(function, address, type);
    if (slot->escapes)
        return;
    uint32_t begin = (uint32_t)address.offset_bytes;
    Access access = {ref, type, slot, begin, begin + ir_type_info[type].size_bytes};
    slot->is_cut[access.begin] = slot->is_cut[access.end] = true;
    LIST_PUSH(ir_scratch(function), promoter->accesses, access);
}

static uint32_t size_of(const Cell *cell)
{
    return ir_type_info[cell->variable.type].size_bytes;
}

/* A stretch of 3, 5, 6 or 7 bytes becomes several cells. */
static Cell *make_cell(const Promoter *promoter, const Access *access, uint32_t begin)
{
    Slot *slot = access->slot;
    uint32_t end = begin + 1;
    while (!slot->is_cut[end])
        end++;
    bool is_whole = begin == access->begin && end == access->end;
    Cell *cell = ARENA_NEW(ir_scratch(promoter->function), Cell, 1);
    *cell =
        (Cell){{.type = is_whole ? access->type : ir_integer_of_size(end - begin)}, slot->cells};
    slot->cells = slot->cell_at[begin] = cell;
    return cell;
}

static void make_cells(const Promoter *promoter, const Access *access)
{
    for (uint32_t offset = access->begin; offset < access->end && !access->slot->escapes;) {
        const Cell *cell = access->slot->cell_at[offset];
        if (!cell)
            cell = make_cell(promoter, access, offset);
        IrType type = cell->variable.type;
        access->slot->escapes =
            type != access->type && !(ir_is_number(type) && ir_is_number(access->type));
        offset += size_of(cell);
    }
}

static void add_event(const IrBuilder *builder, Cell *cell, IrRef value, bool is_read)
{
    LIST_PUSH(ir_scratch(builder->function), cell->variable.events,
              (IrVariableEvent){builder->block, value, is_read});
}

/* The low bits of a number, or all of them followed by zeros, as another type. */
static IrRef recast(IrBuilder *builder, IrRef value, IrType type)
{
    IrType from = ir_type_of(builder->function, value);
    if (from == type)
        return value;
    value = ir_unary(builder, IR_BITCAST, ir_bits_type(from), value);
    value = ir_resize(builder, value, ir_bits_type(type), false);
    return ir_unary(builder, IR_BITCAST, type, value);
}

static IrRef shift(IrBuilder *builder, IrOp op, IrRef value, const Access *access, uint32_t offset)
{
    if (offset == access->begin)
        return value;
    IrType type = ir_integer_of_size(access->end - access->begin);
    return ir_binary(builder, op, recast(builder, value, type),
                     ir_constant(builder->function, type, (offset - access->begin) * 8));
}

static void record_store(IrBuilder *builder, const Access *access)
{
    IrRef stored = ir_operand(builder->function, access->ref, 1);
    for (uint32_t offset = access->begin; offset < access->end;) {
        Cell *cell = access->slot->cell_at[offset];
        IrRef part = shift(builder, IR_LSHR, stored, access, offset);
        add_event(builder, cell, recast(builder, part, cell->variable.type), false);
        offset += size_of(cell);
    }
    ir_remove(builder->function, access->ref);
}

static void record_load(IrBuilder *builder, const Access *access)
{
    Cell *first = access->slot->cell_at[access->begin];
    if (first->variable.type == access->type) {
        add_event(builder, first, access->ref, true);
        return;
    }
    IrType integer = ir_integer_of_size(access->end - access->begin);
    IrRef whole = ir_constant(builder->function, integer, 0);
    for (uint32_t offset = access->begin; offset < access->end;) {
        Cell *cell = access->slot->cell_at[offset];
        IrRef read = ir_insert(builder, IR_LOAD, cell->variable.type, 1, 1, NULL);
        add_event(builder, cell, read, true);
        IrRef part = shift(builder, IR_SHL, recast(builder, read, integer), access, offset);
        whole = ir_binary(builder, IR_OR, whole, part);
        offset += size_of(cell);
    }
    ir_replace(builder->function, access->ref, recast(builder, whole, access->type));
}

static void record(IrFunction *function, const Access *access)
{
    IrBuilder builder = ir_builder_before(function, access->ref);
    IrOp op = ir_value(function, access->ref)->op;
    if (op == IR_LOAD) {
        record_load(&builder, access);
    } else if (op == IR_STORE) {
        record_store(&builder, access);
    } else {
        for (Cell *cell = access->slot->cells; cell; cell = cell->next)
            add_event(&builder, cell, ir_constant(function, cell->variable.type, 0), false);
        ir_remove(function, access->ref);
    }
}

bool ir_promote_slots_once(IrFunction *function)
{
    IrCfg cfg = ir_cfg(function, ir_scratch(function));
    Promoter promoter = {
        .function = function,
        .addresses = ir_slot_addresses(function, &cfg),
        .slots = IR_BY_VALUE(function, Slot *),
    };
    IR_EACH_IN_ORDER (function, cfg, ref)
        for (uint32_t position = 0; position < ir_value(function, ref)->operand_count; position++)
            note_use(&promoter, ref, position);
    for (uint32_t index = 0; index < promoter.accesses.count; index++)
        make_cells(&promoter, &promoter.accesses.items[index]);

    bool changed = false;
    for (uint32_t index = 0; index < promoter.accesses.count; index++) {
        if (!promoter.accesses.items[index].slot->escapes) {
            record(function, &promoter.accesses.items[index]);
            changed = true;
        }
    }
    if (!changed)
        return false;
    IrSsa *ssa = ir_ssa_create(function, &cfg);
    for (uint32_t index = promoter.all_slots.count; index > 0; index--) {
        const Slot *slot = promoter.all_slots.items[index - 1];
        for (const Cell *cell = slot->cells; cell && !slot->escapes; cell = cell->next)
            ir_ssa_rewrite(ssa, &cell->variable);
    }
    return true;
}
