/* Chooses a pattern for each load and store. Accesses to the fields of one struct form an
 * interleaved group, as in LLVM's InterleavedAccessInfo: whole structs move at once, and shuffles
 * separate the fields. */
#include "ir/analysis/affine.h"
#include "ir/simd/facts.h"

/* How far ahead the other fields of a struct are looked for. */
enum { SEARCH_LIMIT = 512 };

/* An access with a larger constant offset joins no group. */
enum { OFFSET_LIMIT = 1 << 28 };

/* The bytes that an access touches. `offset` is the constant term of its address. Addresses agree
 * only modulo 2^32 elements; but an i32 index that wrapped between two neighbours would be near
 * -2^31, where there is nothing to access. */
typedef struct Place {
    IrForm address;
    int64_t offset, size;
} Place;

bool simd_can_mask(const IrSimdMachine *machine, IrType type)
{
    return machine->has_masks ||
           (machine->has_gather && ir_type_info[type].size_bytes >= sizeof(int32_t));
}

static Place place_of(const SimdFacts *facts, IrRef access)
{
    const IrFunction *function = facts->graph->function;
    IrForm address = ir_form_of(&facts->graph->nest, ir_operand(function, access, 0));
    int64_t offset = ir_form_constant_term(address), size = ir_access_bytes(function, access);
    bool is_small = offset >= -OFFSET_LIMIT && offset <= OFFSET_LIMIT;
    return is_small ? (Place){address, offset, size} : (Place){.size = size};
}

/* Within one iteration; between two, they would be a race. */
static bool may_overlap(const SimdFacts *facts, IrRef first, IrRef second)
{
    Place left = place_of(facts, first), right = place_of(facts, second);
    if (ir_forms_differ_by_constant(left.address, right.address))
        return left.offset < right.offset + right.size && right.offset < left.offset + left.size;
    return simd_may_share_memory(facts->graph, first, second);
}

/* A load may read all the fields of its group, so a fault ends the group. The loads of a tile all
 * run at the first, and the stores of any group at the last, so they must not pass a conflicting
 * access. */
static bool ends_group(const SimdFacts *facts, IrRef first, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    if (ir_has(function, ref, IR_FAULTS))
        return true;
    if (ir_value(function, first)->op == IR_LOAD)
        return facts->accesses[first].pattern == SIMD_TILED_FIELD &&
               ir_has(function, ref, IR_WRITES) && simd_may_share_memory(facts->graph, first, ref);
    if (ir_accessed_type(function, ref) == IR_VOID)
        return ir_has(function, ref, IR_READS | IR_WRITES);
    for (IrRef member = first; member; member = facts->accesses[member].next)
        if (may_overlap(facts, member, ref))
            return true;
    return false;
}

static int64_t record_number(int64_t offset, int64_t record_bytes)
{
    return (offset >= 0 ? offset : offset - record_bytes + 1) / record_bytes;
}

/* Whether the group may cover the offsets from `low` to `high`: those of one record, or one tile.
 */
static bool may_span(const SimdFacts *facts, IrRef first, int64_t low, int64_t high)
{
    if (facts->accesses[first].pattern == SIMD_TILED_FIELD)
        return high - low < SIMD_TILE_BYTES &&
               high - low < IR_RECORD_FIELD_LIMIT * ir_access_bytes(facts->graph->function, first);
    int64_t record_bytes = simd_operand_shape(facts, first, 0).stride;
    return record_number(low, record_bytes) == record_number(high, record_bytes);
}

/* Adds the later accesses of the block that are to other fields of the same struct. */
static void collect_group(SimdFacts *facts, IrRef first)
{
    const IrFunction *function = facts->graph->function;
    SimdAccess *accesses = facts->accesses;
    bool is_tiled = accesses[first].pattern == SIMD_TILED_FIELD;
    Place own = place_of(facts, first);
    int64_t lowest = own.offset, highest = own.offset;
    IrRef last = first, ref = ir_value(function, first)->next;
    for (int searched = 0; ref && searched < SEARCH_LIMIT && !ends_group(facts, first, ref);
         searched++, ref = ir_value(function, ref)->next) {
        if (ir_value(function, ref)->op != ir_value(function, first)->op || accesses[ref].first)
            continue;
        Place other = place_of(facts, ref);
        int64_t low = other.offset < lowest ? other.offset : lowest;
        int64_t high = other.offset > highest ? other.offset : highest;
        bool suits = is_tiled ? other.offset != own.offset
                              : simd_operand_shape(facts, ref, 0).kind == SIMD_AFFINE;
        if (!suits || other.size != own.size || (other.offset - own.offset) % own.size ||
            !may_span(facts, first, low, high) ||
            !ir_forms_differ_by_constant(own.address, other.address))
            continue;
        lowest = low;
        highest = high;
        accesses[ref] = accesses[first];
        accesses[ref].next = IR_NONE;
        last = accesses[last].next = ref;
    }
}

/* The record is taken to start at the lowest field that is touched. */
static void number_fields(SimdFacts *facts, IrRef first)
{
    SimdAccess *accesses = facts->accesses;
    int64_t lowest = INT64_MAX;
    for (IrRef member = first; member; member = accesses[member].next) {
        int64_t offset = place_of(facts, member).offset;
        lowest = offset < lowest ? offset : lowest;
    }
    unsigned fields = 0;
    for (IrRef member = first; member; member = accesses[member].next) {
        Place place = place_of(facts, member);
        accesses[member].group.field = (place.offset - lowest) / place.size;
        fields |= 1U << accesses[member].group.field;
    }
    for (IrRef member = first; member; member = accesses[member].next)
        accesses[member].group.fields = fields;
}

unsigned simd_tile_fields(unsigned fields)
{
    unsigned count = 1;
    while (fields >> count)
        count *= 2;
    return count;
}

/* Stores must leave no gap in their tile. */
static bool suits_tile(const SimdFacts *facts, IrRef first)
{
    unsigned fields = facts->accesses[first].group.fields;
    return fields != 1 && (ir_value(facts->graph->function, first)->op == IR_LOAD ||
                           fields + 1 == 1U << simd_tile_fields(fields));
}

static void plan_tile(SimdFacts *facts, IrRef first)
{
    SimdAccess *accesses = facts->accesses;
    accesses[first].pattern = SIMD_TILED_FIELD;
    collect_group(facts, first);
    number_fields(facts, first);
    if (suits_tile(facts, first)) {
        facts->tile_count++;
        return;
    }
    for (IrRef member = first, next; member; member = next) {
        next = accesses[member].next;
        accesses[member] = (SimdAccess){.first = member};
    }
}

/* In interleaved slots, or in a private copy. */
static bool is_private_cell(const SimdFacts *facts, IrRef pointer)
{
    const IrFunction *function = facts->graph->function;
    if (ir_type_of(function, pointer) == IR_PRIVATE)
        return facts->interleave_bytes != 0;
    return ir_value(function, pointer)->op == IR_ELEMENT &&
           ir_value(function, ir_operand(function, pointer, 1))->op == IR_LANE;
}

static void plan_access(SimdFacts *facts, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    SimdAccess *access = &facts->accesses[ref];
    SimdShape shape = simd_operand_shape(facts, ref, 0);
    int64_t size_bytes = ir_access_bytes(function, ref);
    int64_t stride = shape.stride / size_bytes;
    access->first = ref;
    if (shape.kind == SIMD_VARYING || shape.stride % size_bytes || stride < -1 ||
        stride > IR_RECORD_FIELD_LIMIT) {
        if (facts->tile_count < SIMD_TILE_LIMIT && ir_operand_type(function, ref, 0) == IR_POINTER)
            plan_tile(facts, ref);
        return;
    }

    if (stride == 0) {
        if (ir_value(function, ref)->op == IR_LOAD ||
            simd_is_uniform(simd_operand_shape(facts, ref, 1)))
            access->pattern = SIMD_UNIFORM_ADDRESS;
        return;
    }
    access->pattern = SIMD_INTERLEAVED;
    access->group.stride = (int)stride;
    access->is_private = is_private_cell(facts, ir_operand(function, ref, 0));
    if (stride > 1 && shape.kind == SIMD_AFFINE && ir_operand_type(function, ref, 0) == IR_POINTER)
        collect_group(facts, ref);
    number_fields(facts, ref);
}

/* Only whole records, of a size that fills cache lines evenly, outside loops. */
static bool fills_lines(const SimdFacts *facts, IrRef store)
{
    const IrFunction *function = facts->graph->function;
    const SimdAccess *access = &facts->accesses[store];
    int stride = access->group.stride;
    return access->pattern == SIMD_INTERLEAVED && stride > 0 && (stride & (stride - 1)) == 0 &&
           access->group.fields == (1U << stride) - 1 &&
           facts->on_entry[ir_operand(function, access->first, 0)] &&
           !simd_loop_of(facts->graph, ir_value(function, store)->block);
}

/* An output may bypass the cache if one group of stores is all that touches it. */
void simd_find_streams(SimdFacts *facts)
{
    const IrFunction *function = facts->graph->function;
    const IrProvenance *provenance = &facts->graph->provenance;
    uint32_t *groups = ARENA_NEW(facts->arena, uint32_t, function->module->parameters.count);
    IrRef *stores = ARENA_NEW(facts->arena, IrRef, function->module->parameters.count);
    for (IrRef ref = 1; ref < function->values.count; ref++) {
        if (!facts->accesses[ref].first || facts->accesses[ref].next)
            continue;
        IR_EACH_SOURCE (provenance, function, ir_operand(function, ref, 0), source) {
            groups[source]++;
            stores[source] = ref;
        }
    }
    for (uint32_t source = 0; source < function->module->parameters.count; source++)
        if (provenance->uses[source] == IR_USE_STORE && groups[source] == 1)
            facts->accesses[stores[source]].may_stream = fills_lines(facts, stores[source]);
}

void simd_plan_accesses(SimdFacts *facts)
{
    const SimdGraph *graph = facts->graph;
    facts->accesses = ARENA_NEW(facts->arena, SimdAccess, graph->function->values.count);
    IR_EACH_IN_ORDER (graph->function, *graph, ref)
        if (ir_accessed_type(graph->function, ref) != IR_VOID && !facts->accesses[ref].first)
            plan_access(facts, ref);
}
