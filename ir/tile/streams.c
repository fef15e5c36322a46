/* Finds the accesses of a loop that gain from going through shared memory. In a grid those are the
 * loads that a whole row or column of iterations shares. Among rows they are the accesses that run
 * along each row, for which neighbouring threads would touch different sectors. */
#include "ir/analysis/slice.h"
#include "ir/support/sizes.h"
#include "ir/tile/plan.h"
#include "ir/typing.h"

#include <stdlib.h>

enum { SECTOR_BYTES = 32, RECORD_LIMIT_BYTES = 64 };

typedef struct Candidate {
    IrRef access, pointer;
    IrForm address;
    uint32_t size_bytes;
    uint32_t step_bytes; /* from one trip to the next; 0 if that is far, or not constant */
    TileAxis axis;
    bool is_taken;
} Candidate;

typedef struct Search {
    const TilePlan *plan;
    TileLoop *loop;
    IrRefList accesses; /* all of the loop's */
    LIST(Candidate) candidates;
} Search;

static uint32_t near_step_bytes(IrForm step)
{
    int64_t bytes = 0;
    bool is_near = ir_form_is_constant(step, &bytes) && bytes >= -RECORD_LIMIT_BYTES &&
                   bytes <= RECORD_LIMIT_BYTES;
    return is_near ? (uint32_t)llabs(bytes) : 0;
}

/* A window that slides, or a row that neighbours share, is well served as it is. */
static bool neighbours_are_apart(const TilePlan *plan, IrRef pointer)
{
    const IrNest *nest = &plan->nest;
    IrSlice slice = ir_slice(plan->kernel, NULL, plan->arena);
    ir_slice_add(&slice, pointer);
    for (uint32_t at = 0; at < slice.values.count; at++)
        if (ir_gives_quotient(ir_part(nest, slice.values.items[at]).op))
            return false;
    IrAddress address = ir_address(nest, pointer);
    uint32_t step_bytes =
        near_step_bytes(ir_recurrence(nest, address.offset, IR_PARALLEL_LOOP).step);
    return address.row || !step_bytes || step_bytes >= SECTOR_BYTES;
}

static bool runs_every_trip(const TilePlan *plan, uint32_t number, IrRef access)
{
    const IrLoop *loop = &plan->nest.loops.loops[number];
    IrBlockRef block = ir_value(plan->kernel, access)->block;
    return plan->nest.loops.innermost[block] == number && block != loop->header &&
           ir_dominates(&plan->nest.cfg, block, loop->latch);
}

static void consider(Search *search, IrRef access)
{
    const TilePlan *plan = search->plan;
    const IrNest *nest = &plan->nest;
    uint32_t number = search->loop->number;
    IrRef pointer = ir_operand(plan->kernel, access, 0);
    bool by_row = plan->follows[TILE_ROWS][pointer];
    bool by_column = plan->cut.whole && plan->follows[TILE_COLUMNS][pointer];
    if (by_row == by_column || !runs_every_trip(plan, number, access) ||
        !ir_varies_in(nest, pointer, number) || !tile_can_recompute(plan, number, pointer) ||
        ir_sole_source(&plan->provenance, plan->kernel, pointer) == IR_NO_ROOT)
        return;
    IrForm address = ir_form_of(nest, pointer);
    Candidate candidate = {access,
                           pointer,
                           address,
                           (uint32_t)ir_access_bytes(plan->kernel, access),
                           near_step_bytes(ir_recurrence(nest, address, number).step),
                           by_row ? TILE_ROWS : TILE_COLUMNS};
    if (plan->cut.whole ? ir_is_read_only(&plan->provenance, plan->kernel, pointer)
                        : candidate.step_bytes && neighbours_are_apart(plan, pointer))
        LIST_PUSH(plan->arena, search->candidates, candidate);
}

/* From `first` to another that no stream has taken; INT64_MAX if that is not constant. */
static int64_t distance_bytes(const Candidate *first, const Candidate *other)
{
    if (other->is_taken || !ir_forms_differ_by_constant(first->address, other->address))
        return INT64_MAX;
    return (int64_t)((uint64_t)ir_form_constant_term(other->address) -
                     (uint64_t)ir_form_constant_term(first->address));
}

/* `fields` if the other is no field of a record that starts at `first`. */
static uint32_t field_of(const Candidate *first, const Candidate *other, uint32_t fields)
{
    if (other->size_bytes != first->size_bytes)
        return fields;
    uint64_t bytes = (uint64_t)distance_bytes(first, other);
    return bytes % first->size_bytes || bytes / first->size_bytes >= fields
               ? fields
               : (uint32_t)(bytes / first->size_bytes);
}

/* A stream that is stored stays in shared memory for a whole strip. So the loop may not reach its
 * memory in any other way, nor may two trips overlap. Nor may the loop write what another loads. */
static bool stands_alone(const Search *search, const TileStream *stream, uint32_t step_bytes)
{
    const TilePlan *plan = search->plan;
    uint32_t own = ir_sole_source(&plan->provenance, plan->kernel, stream->pointer);
    uint32_t reaching = 0;
    bool is_written = false;
    for (uint32_t at = 0; at < search->accesses.count; at++) {
        IrRef access = search->accesses.items[at];
        IR_EACH_SOURCE (&plan->provenance, plan->kernel, ir_operand(plan->kernel, access, 0), other)
            if (other == own) {
                reaching++;
                is_written |= ir_value(plan->kernel, access)->op == IR_STORE;
            }
    }
    return !is_written || (reaching == stream->accesses.count &&
                           step_bytes >= stream->fields * stream->field_bytes);
}

static void add_access(const Search *search, TileStream *stream, IrRef ref, uint32_t field)
{
    const IrValue *access = ir_value(search->plan->kernel, ref);
    *(access->op == IR_STORE ? &stream->is_stored : &stream->is_loaded) = true;
    if (access->immediate < stream->alignment)
        stream->alignment = (uint32_t)access->immediate;
    LIST_PUSH(search->plan->arena, stream->accesses, ((TileAccess){ref, field}));
}

static void add_stream(Search *search, TileStream stream)
{
    const TilePlan *plan = search->plan;
    Candidate *begin = search->candidates.items, *end = begin + search->candidates.count;
    for (Candidate *candidate = begin; candidate < end; candidate++)
        for (uint32_t at = 0; at < stream.accesses.count; at++)
            candidate->is_taken |= stream.accesses.items[at].ref == candidate->access;
    search->loop->sees_writes |= !ir_is_read_only(&plan->provenance, plan->kernel, stream.pointer);
    LIST_PUSH(plan->arena, search->loop->streams, stream);
}

/* Every field must be accessed, or its memory might not be there. */
static void try_stream(Search *search, const Candidate *first, uint32_t fields)
{
    const TilePlan *plan = search->plan;
    Candidate *begin = search->candidates.items, *end = begin + search->candidates.count;
    bool runs_along = first->step_bytes && (fields > 1 || first->step_bytes < SECTOR_BYTES);
    TileStream stream = {first->pointer,    first->axis,       fields,
                         first->size_bytes, first->size_bytes, runs_along};
    uint64_t present = 0;
    for (const Candidate *other = begin; other < end; other++) {
        uint32_t field = field_of(first, other, fields);
        if (field == fields)
            continue;
        present |= (uint64_t)1 << field;
        add_access(search, &stream, other->access, field);
    }
    if ((uint32_t)__builtin_popcountll(present) == fields && (plan->cut.whole || runs_along) &&
        stands_alone(search, &stream, first->step_bytes))
        add_stream(search, stream);
}

static bool is_load_within(const Search *search, const Candidate *first, const Candidate *other)
{
    const IrFunction *kernel = search->plan->kernel;
    int64_t bytes = distance_bytes(first, other);
    return ir_value(kernel, other->access)->op == IR_LOAD &&
           ir_is_number(ir_type_of(kernel, other->access)) && bytes >= 0 &&
           bytes <= (int64_t)first->step_bytes - other->size_bytes;
}

/* A record of mixed sizes, or with padding, is loaded in pieces that divide all its fields. It ends
 * with the last field that is loaded, since memory past that might not be there. */
static void try_mixed_stream(Search *search, const Candidate *first)
{
    const Candidate *begin = search->candidates.items, *end = begin + search->candidates.count;
    uint64_t boundaries = 0, present = 0; /* the latter by byte */
    for (const Candidate *other = begin; other < end; other++) {
        int64_t bytes = distance_bytes(first, other);
        if (bytes < 0 && bytes > -(int64_t)first->step_bytes)
            return; /* the record starts earlier */
        if (bytes >= RECORD_LIMIT_BYTES || !is_load_within(search, first, other))
            continue;
        boundaries |= (uint64_t)bytes | other->size_bytes;
        present |= (((uint64_t)1 << other->size_bytes) - 1) << bytes;
    }
    uint32_t size_bytes = present ? RECORD_LIMIT_BYTES - (uint32_t)__builtin_clzll(present) : 0;
    if (!(present & 1) || size_bytes <= first->size_bytes ||
        2 * (uint32_t)__builtin_popcountll(present) < size_bytes)
        return;
    uint32_t piece_bytes = 1U << __builtin_ctzll(boundaries), pieces = size_bytes / piece_bytes;
    /* With a power of two, a thread finds its pieces without dividing. */
    uint32_t fields = (uint32_t)size_power_below((2 * pieces) - 1);
    TileStream stream = {first->pointer,
                         first->axis,
                         fields,
                         piece_bytes,
                         piece_bytes,
                         true,
                         .spare_fields = fields - pieces};
    for (const Candidate *other = begin; other < end; other++)
        if (is_load_within(search, first, other))
            add_access(search, &stream, other->access,
                       (uint32_t)distance_bytes(first, other) / piece_bytes);
    if (stands_alone(search, &stream, first->step_bytes))
        add_stream(search, stream);
}

void tile_find_streams(const TilePlan *plan, TileLoop *loop)
{
    Search search = {plan, loop};
    IR_EACH_IN_ORDER (plan->kernel, plan->nest.cfg, ref)
        if (ref < plan->nest.value_count && ir_accessed_type(plan->kernel, ref) &&
            ir_loop_contains(&plan->nest.loops, loop->number, ir_value(plan->kernel, ref)->block)) {
            LIST_PUSH(plan->arena, search.accesses, ref);
            consider(&search, ref);
        }
    const Candidate *candidates = search.candidates.items;
    for (uint32_t at = 0; at < search.candidates.count; at++) {
        uint32_t fields = candidates[at].step_bytes / candidates[at].size_bytes;
        if (!candidates[at].is_taken && fields > 1)
            try_stream(&search, &candidates[at], fields);
    }
    for (uint32_t at = 0; !plan->cut.whole && at < search.candidates.count; at++)
        if (!candidates[at].is_taken)
            try_mixed_stream(&search, &candidates[at]);
    for (uint32_t at = 0; at < search.candidates.count; at++)
        if (!candidates[at].is_taken)
            try_stream(&search, &candidates[at], 1);
}
