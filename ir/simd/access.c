/* Chooses a pattern for each load and store. Accesses to the fields of one struct form an
 * interleaved group, as in LLVM's InterleavedAccessInfo: whole structs move at once, and shuffles
 * separate the fields. */
#include "ir/analysis/affine.h"
#include "ir/simd/facts.h"

/* How far ahead the other fields of a struct are looked for. */
enum { SEARCH_LIMIT = 512 };

/* An access with a larger constant offset joins no group. */
enum { OFFSET_LIMIT = 1 << 28 };

/* The bytes that an access touches. `offset` is the constant term of its address. */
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
    int64_t offset = ir_form_constant_term(address), size = simd_access_bytes(function, access);
    bool is_small = offset >= -OFFSET_LIMIT && offset <= OFFSET_LIMIT;
    return is_small ? (Place){address, offset, size} : (Place){.size = size};
}

/* The forms agree only modulo 2^32 elements; but an i32 index that wrapped between two neighbours
 * would be near -2^31, where there is nothing to access. */
static bool differ_by_constant(Place left, Place right)
{
    return ir_forms_differ_by_constant(left.address, right.address);
}

/* Within one iteration; between two, they would be a race. */
static bool may_overlap(const SimdFacts *facts, IrRef first, IrRef second)
{
    Place left = place_of(facts, first), right = place_of(facts, second);
    if (differ_by_constant(left, right))
        return left.offset < right.offset + right.size && right.offset < left.offset + left.size;
    return simd_may_share_memory(facts->graph, first, second);
}

/* Each load of a group may read all its fields, so a fault between them ends it. Its stores all
 * happen at the last, so an access that may overlap them ends it too. */
static bool ends_group(const SimdFacts *facts, IrRef first, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    if (ir_has(function, ref, IR_FAULTS))
        return true;
    if (ir_value(function, first)->op == IR_LOAD || !ir_has(function, ref, IR_READS | IR_WRITES))
        return false;
    if (ir_accessed_type(function, ref) == IR_VOID)
        return true;
    for (IrRef member = first; member; member = facts->accesses[member].next)
        if (may_overlap(facts, member, ref))
            return true;
    return false;
}

static int64_t record_number(Place place, int64_t record_bytes)
{
    return (place.offset >= 0 ? place.offset : place.offset - record_bytes + 1) / record_bytes;
}

static bool belongs(const SimdFacts *facts, IrRef first, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    if (ir_value(function, ref)->op != ir_value(function, first)->op || facts->accesses[ref].first)
        return false;
    Place left = place_of(facts, first), right = place_of(facts, ref);
    SimdShape shape = simd_operand_shape(facts, first, 0);
    return simd_operand_shape(facts, ref, 0).kind == SIMD_AFFINE &&
           differ_by_constant(left, right) && left.size == right.size &&
           (left.offset - right.offset) % left.size == 0 &&
           record_number(left, shape.stride) == record_number(right, shape.stride);
}

static void collect_group(SimdFacts *facts, IrRef first)
{
    const IrFunction *function = facts->graph->function;
    IrRef last = first, ref = ir_value(function, first)->next;
    for (int searched = 0; ref && searched < SEARCH_LIMIT;
         searched++, ref = ir_value(function, ref)->next) {
        if (ends_group(facts, first, ref))
            return;
        if (belongs(facts, first, ref)) {
            facts->accesses[ref] = facts->accesses[first];
            facts->accesses[ref].next = IR_NONE;
            last = facts->accesses[last].next = ref;
        }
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
        accesses[member].records.field = (place.offset - lowest) / place.size;
        fields |= 1U << accesses[member].records.field;
    }
    for (IrRef member = first; member; member = accesses[member].next)
        accesses[member].records.fields = fields;
}

unsigned simd_tile_fields(unsigned fields)
{
    unsigned count = 1;
    while (fields >> count)
        count *= 2;
    return count;
}

/* Of the first access's group, which so far covers the offsets from `*lowest` to `*highest`. */
static bool joins_tile(const SimdFacts *facts, IrRef first, IrRef ref, int64_t *lowest,
                       int64_t *highest)
{
    const IrFunction *function = facts->graph->function;
    if (ir_value(function, ref)->op != ir_value(function, first)->op || facts->accesses[ref].first)
        return false;
    Place left = place_of(facts, first), right = place_of(facts, ref);
    int64_t low = right.offset < *lowest ? right.offset : *lowest;
    int64_t high = right.offset > *highest ? right.offset : *highest;
    if (!differ_by_constant(left, right) || left.size != right.size ||
        left.offset == right.offset || (left.offset - right.offset) % left.size ||
        high - low >= SIMD_TILE_BYTES || high - low >= IR_RECORD_FIELD_LIMIT * left.size)
        return false;
    *lowest = low;
    *highest = high;
    return true;
}

/* A tile's loads all run where the first is. */
static bool ends_tile(const SimdFacts *facts, IrRef first, IrRef ref)
{
    const IrFunction *function = facts->graph->function;
    return ends_group(facts, first, ref) ||
           (ir_value(function, first)->op == IR_LOAD && ir_has(function, ref, IR_WRITES) &&
            simd_may_share_memory(facts->graph, first, ref));
}

/* Stores must leave no gap in their tile. */
static bool suits_tile(const SimdFacts *facts, IrRef first)
{
    unsigned fields = facts->accesses[first].records.fields;
    return fields != 1 && (ir_value(facts->graph->function, first)->op == IR_LOAD ||
                           fields + 1 == 1U << simd_tile_fields(fields));
}

static void collect_tile(SimdFacts *facts, IrRef first)
{
    const IrFunction *function = facts->graph->function;
    SimdAccess *accesses = facts->accesses;
    int64_t lowest = place_of(facts, first).offset, highest = lowest;
    IrRef last = first, ref = ir_value(function, first)->next;
    for (int searched = 0; ref && searched < SEARCH_LIMIT && !ends_tile(facts, first, ref);
         searched++, ref = ir_value(function, ref)->next)
        if (joins_tile(facts, first, ref, &lowest, &highest)) {
            accesses[ref] = (SimdAccess){SIMD_TILED_FIELD, .first = first};
            last = accesses[last].next = ref;
        }
    number_fields(facts, first);
    if (suits_tile(facts, first)) {
        accesses[first].pattern = SIMD_TILED_FIELD;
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
    int64_t size_bytes = simd_access_bytes(function, ref);
    int64_t stride = shape.stride / size_bytes;
    access->first = ref;
    if (shape.kind == SIMD_VARYING || shape.stride % size_bytes || stride < -1 ||
        stride > IR_RECORD_FIELD_LIMIT) {
        if (facts->tile_count < SIMD_TILE_LIMIT &&
            ir_type_of(function, ir_operand(function, ref, 0)) == IR_POINTER)
            collect_tile(facts, ref);
        return;
    }

    if (stride == 0) {
        if (ir_value(function, ref)->op == IR_LOAD ||
            simd_is_uniform(simd_operand_shape(facts, ref, 1)))
            access->pattern = SIMD_UNIFORM_ADDRESS;
        return;
    }
    access->pattern = SIMD_INTERLEAVED;
    access->records.stride = (int)stride;
    access->is_private = is_private_cell(facts, ir_operand(function, ref, 0));
    if (stride > 1 && shape.kind == SIMD_AFFINE &&
        ir_type_of(function, ir_operand(function, ref, 0)) == IR_POINTER)
        collect_group(facts, ref);
    number_fields(facts, ref);
}

/* Only whole records, of a size that fills cache lines evenly, outside loops. */
static bool fills_lines(const SimdFacts *facts, IrRef store)
{
    const IrFunction *function = facts->graph->function;
    const SimdAccess *access = &facts->accesses[store];
    int stride = access->records.stride;
    return access->pattern == SIMD_INTERLEAVED && stride > 0 && (stride & (stride - 1)) == 0 &&
           access->records.fields == (1U << stride) - 1 &&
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
    for (uint32_t position = 0; position < graph->count; position++)
        IR_EACH_VALUE (graph->function, graph->order[position], ref) {
            if (ir_accessed_type(graph->function, ref) != IR_VOID && !facts->accesses[ref].first)
                plan_access(facts, ref);
        }
}
