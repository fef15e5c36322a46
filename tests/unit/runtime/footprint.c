/* The footprint against a model that tracks every byte. */
#include "runtime/launch/footprint.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { HEAP_BYTES = 70000, PARAMETERS = 4, ROW_LIMIT = 40 };

typedef struct Model {
    IrParameter parameters[PARAMETERS];
    RuntimeArgument arguments[PARAMETERS];
    IrAccess accesses[PARAMETERS];
    void *addresses[PARAMETERS][ROW_LIMIT];
    int32_t lengths[PARAMETERS][ROW_LIMIT];
    uint8_t touchers[HEAP_BYTES], writers[HEAP_BYTES]; /* a bit for each parameter */
    uint8_t flags[HEAP_BYTES];
} Model;

static uint8_t heap[HEAP_BYTES];
static Model model;
static unsigned seed = 1;

static size_t below(size_t limit)
{
    return (size_t)rand_r(&seed) % limit;
}

static RuntimeStorage random_storage(size_t most_bytes)
{
    return (RuntimeStorage){heap + below(HEAP_BYTES - most_bytes), below(most_bytes)};
}

static IrByteRange random_range(size_t size_bytes)
{
    return (IrByteRange){below(size_bytes + 1), below(size_bytes + 1)};
}

static void mark(unsigned parameter, RuntimeStorage storage, IrByteRange range, unsigned flags)
{
    size_t base = (size_t)((uint8_t *)storage.address - heap);
    for (size_t at = base + range.begin; at < base + range.end; at++) {
        model.touchers[at] |= 1U << parameter;
        model.writers[at] |= flags & SPAN_WRITTEN ? 1U << parameter : 0;
        model.flags[at] |= flags;
    }
}

static void add_buffer(unsigned parameter)
{
    RuntimeStorage storage = random_storage(30000);
    IrAccess access = {random_range(storage.size_bytes), random_range(storage.size_bytes),
                       below(2)};
    model.parameters[parameter].kind = IR_PARAMETER_BUFFER;
    model.arguments[parameter].storage = storage;
    model.accesses[parameter] = access;
    mark(parameter, storage, access.read, SPAN_NEEDED);
    mark(parameter, storage, access.written, SPAN_WRITTEN | (access.overwritten ? 0 : SPAN_NEEDED));
}

static void add_rows(unsigned parameter)
{
    bool written = below(2);
    void **addresses = model.addresses[parameter];
    int32_t *lengths = model.lengths[parameter];
    model.parameters[parameter].kind = IR_PARAMETER_ROWS;
    model.arguments[parameter] =
        (RuntimeArgument){.rows = {addresses, lengths, below(ROW_LIMIT), 1, NULL}};
    model.accesses[parameter] = (IrAccess){.read = {0, 1}, .written = {0, written}};
    for (size_t row = 0; row < model.arguments[parameter].rows.count; row++) {
        RuntimeStorage storage = random_storage(40);
        if (row && below(4) == 0) {
            size_t shared = below(row);
            storage = (RuntimeStorage){addresses[shared], (size_t)lengths[shared]};
        }
        addresses[row] = storage.address;
        lengths[row] = (int32_t)storage.size_bytes;
        mark(parameter, storage, (IrByteRange){0, storage.size_bytes},
             SPAN_NEEDED | (written ? SPAN_WRITTEN : 0));
    }
}

static bool model_is_distinct(void)
{
    for (size_t at = 0; at < HEAP_BYTES; at++)
        if (model.writers[at] && __builtin_popcount(model.touchers[at]) > 1)
            return false;
    return true;
}

/* Clears the flag from the bytes of its extents, each of which must have had it. */
static void expect_exact_cover(SpanList spans, unsigned flag)
{
    size_t wrong = 0;
    for (Extent extent; footprint_next_extent(&spans, flag, &extent);) {
        uint8_t *flags = model.flags + (extent.host - heap);
        for (size_t at = 0; at < extent.size_bytes; at++) {
            wrong += !(flags[at] & flag);
            flags[at] &= ~flag;
        }
    }
    for (size_t at = 0; at < HEAP_BYTES; at++)
        wrong += (model.flags[at] & flag) != 0;
    cr_assert_eq(wrong, 0);
}

Test(footprint, agrees_with_a_model_of_every_byte)
{
    IrModule module = {.parameters = {model.parameters, PARAMETERS}};
    Call call = {&module, model.arguments, model.accesses, PARAMETERS / 2};
    Footprint footprint = {0};
    Diag diag;
    int distinct_count = 0;
    for (int round = 0; round < 1000; round++) {
        memset(&model, 0, sizeof model);
        for (unsigned parameter = 0; parameter < PARAMETERS; parameter++)
            (below(2) ? add_rows : add_buffer)(parameter);
        bool distinct = false;
        cr_assert(footprint_is_distinct(&footprint, &call, &distinct, &diag));
        cr_assert_eq(distinct, model_is_distinct(), "round %d", round);
        distinct_count += distinct;
        cr_assert(footprint_build(&footprint, &call, NULL, &diag));
        expect_exact_cover(footprint.spans, SPAN_NEEDED);
        expect_exact_cover(footprint.spans, SPAN_WRITTEN);
    }
    cr_assert(distinct_count > 100 && distinct_count < 900, "%d", distinct_count);
    footprint_release(&footprint);
}
