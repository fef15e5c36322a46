#include "runtime/launch/footprint.h"

#include "ir/support/sizes.h"
#include "runtime/launch/native_memory.h"

enum { MERGED_RUN_LIMIT = 32, DIGIT_BITS = 8, DIGIT_COUNT = 1U << DIGIT_BITS };

static uintptr_t begin_of(const Span *span)
{
    return (uintptr_t)span->host;
}

static uintptr_t end_of(const Span *span)
{
    return begin_of(span) + span->size_bytes;
}

IrByteRange range_join(IrByteRange left, IrByteRange right)
{
    if (range_is_empty(left))
        return right;
    if (range_is_empty(right))
        return left;
    return (IrByteRange){size_min(left.begin, right.begin), size_max(left.end, right.end)};
}

static Span *add_range(Span *next, const Call *call, uint32_t parameter, IrByteRange range,
                       unsigned flags)
{
    if (range_is_empty(range))
        return next;
    if (parameter >= call->first_spilled)
        flags |= SPAN_SPILLED;
    if (call->accesses[parameter].compared)
        flags |= SPAN_COMPARED;
    uint8_t *storage = call->arguments[parameter].storage.address;
    *next = (Span){storage + range.begin, range.end - range.begin, 0, (uint16_t)parameter,
                   (uint16_t)flags};
    return next + 1;
}

static unsigned written_flags(const IrAccess *access)
{
    return SPAN_WRITTEN | (access->overwritten ? 0 : SPAN_NEEDED) |
           (access->owned ? 0 : SPAN_SPARSE);
}

static Span *add_buffer(Span *next, const Call *call, uint32_t parameter)
{
    const IrAccess *access = &call->accesses[parameter];
    unsigned written = written_flags(access);
    if (range_is_empty(access->written))
        return add_range(next, call, parameter, access->read, SPAN_WHOLE | SPAN_NEEDED);
    if (range_is_empty(access->read))
        return add_range(next, call, parameter, access->written, SPAN_WHOLE | written);
    next = add_range(next, call, parameter, footprint_touched(access), SPAN_WHOLE);
    next = add_range(next, call, parameter, access->read, SPAN_NEEDED);
    return add_range(next, call, parameter, access->written, written);
}

/* The spans of native buffers, whose number only their mappings tell. */
typedef struct NativeSpans {
    Scratch *memory;
    size_t count;
    const Call *call;
    uint32_t parameter;
    Diag *diag;
    bool failed;
} NativeSpans;

static void add_native_range(NativeSpans *spans, IrByteRange range, unsigned flags)
{
    size_t used_bytes = spans->count * sizeof(Span);
    Span *items =
        scratch_reserve(spans->memory, used_bytes + sizeof(Span), used_bytes, spans->diag);
    spans->failed |= !items;
    if (items)
        spans->count =
            (size_t)(add_range(items + spans->count, spans->call, spans->parameter, range, flags) -
                     items);
}

static IrByteRange mapped_part(IrByteRange range, uintptr_t storage, OsMapping mapping)
{
    return (IrByteRange){size_max(range.begin, mapping.begin - storage),
                         size_min(range.end, mapping.end - storage)};
}

static void add_mapping(void *state, OsMapping mapping)
{
    NativeSpans *spans = state;
    const IrAccess *access = &spans->call->accesses[spans->parameter];
    uintptr_t storage = (uintptr_t)spans->call->arguments[spans->parameter].storage.address;
    add_native_range(spans, mapped_part(access->read, storage, mapping), SPAN_NEEDED);
    if (mapping.is_writable)
        add_native_range(spans, mapped_part(access->written, storage, mapping),
                         written_flags(access));
}

static bool add_native_buffer(NativeSpans *spans)
{
    const RuntimeArgument *argument = &spans->call->arguments[spans->parameter];
    IrByteRange touched = footprint_touched(&spans->call->accesses[spans->parameter]);
    if (range_is_empty(touched))
        return true;
    add_native_range(spans, touched,
                     SPAN_WHOLE | SPAN_NATIVE |
                         (argument->memory == RUNTIME_UNSURE ? SPAN_UNSURE : 0));
    RuntimeStorage hull = {(uint8_t *)argument->storage.address + touched.begin,
                           touched.end - touched.begin};
    return native_visit_mappings(hull, add_mapping, spans, spans->diag) && !spans->failed;
}

RuntimeOutline runtime_outline(RuntimeRows rows)
{
    if (rows.outline)
        return *rows.outline;
    uintptr_t bits = 0;
    uintptr_t begin = UINTPTR_MAX;
    uintptr_t end = 0;
    for (size_t row = 0; row < rows.count; row++) {
        if (!rows.lengths[row])
            continue;
        uintptr_t address = (uintptr_t)rows.addresses[row];
        bits |= address;
        begin = size_min(begin, address);
        end = size_max(end, address + ((size_t)rows.lengths[row] * rows.element_bytes));
    }
    return (RuntimeOutline){{(void *)begin, end ? end - begin : 0}, bits};
}

/* `coarse`: one span for all rows. */
static Span *add_rows(Span *next, const Call *call, uint32_t parameter, bool coarse)
{
    RuntimeRows rows = call->arguments[parameter].rows;
    const IrAccess *access = &call->accesses[parameter];
    if (rows.hold || range_is_empty(footprint_touched(access)))
        return next;
    unsigned flags = SPAN_ROW | SPAN_WHOLE | SPAN_NEEDED | (access->compared ? SPAN_COMPARED : 0);
    if (!range_is_empty(access->written))
        flags |= SPAN_WRITTEN | SPAN_SPARSE;
    if (coarse) {
        RuntimeStorage hull = runtime_outline(rows).hull;
        *next = (Span){hull.address, hull.size_bytes, 0, (uint16_t)parameter, (uint16_t)flags};
        return next + (hull.size_bytes != 0);
    }
    for (size_t row = 0; row < rows.count; row++)
        if (rows.lengths[row])
            *next++ = (Span){rows.addresses[row], (size_t)rows.lengths[row] * rows.element_bytes,
                             (uint32_t)row, (uint16_t)parameter, (uint16_t)flags};
    return next;
}

static const Span *end_of_run(const Span *span, const Span *limit)
{
    const Span *end = span < limit ? span + 1 : limit;
    while (end < limit && begin_of(end - 1) <= begin_of(end))
        end++;
    return end;
}

/* Merges each two neighbouring ascending runs. */
static void merge_runs(const Span *from, Span *to, size_t count)
{
    const Span *limit = from + count;
    while (from < limit) {
        const Span *middle = end_of_run(from, limit);
        const Span *end = end_of_run(middle, limit);
        for (const Span *right = middle; from < middle || right < end;) {
            bool take_right = from == middle || (right < end && begin_of(right) < begin_of(from));
            *to++ = take_right ? *right++ : *from++;
        }
        from = end;
    }
}

static void sort_by_digit(const Span *from, Span *to, size_t count, unsigned shift)
{
    size_t starts[DIGIT_COUNT + 1] = {0};
    for (size_t index = 0; index < count; index++)
        starts[((begin_of(&from[index]) >> shift) % DIGIT_COUNT) + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t index = 0; index < count; index++)
        to[starts[(begin_of(&from[index]) >> shift) % DIGIT_COUNT]++] = from[index];
}

/* Rows mostly lie in the order of their allocation, so a few merges suffice; otherwise a radix
 * sort takes the address bits that differ. Returns where the result lies. */
static Span *sort_spans(Footprint *footprint, Span *spans, size_t count, Diag *diag)
{
    uint64_t differing = 0;
    size_t runs = 1;
    for (size_t index = 1; index < count; index++) {
        differing |= begin_of(&spans[index]) ^ begin_of(&spans[0]);
        runs += begin_of(&spans[index - 1]) > begin_of(&spans[index]);
    }
    if (runs == 1)
        return spans;
    Span *other = SCRATCH_ARRAY(&footprint->sorting, Span, count, diag);
    if (!other)
        return NULL;
    while (runs > 1 && differing) {
        if (runs <= MERGED_RUN_LIMIT) {
            merge_runs(spans, other, count);
            runs = (runs + 1) / 2;
        } else {
            unsigned shift = (unsigned)__builtin_ctzll(differing);
            sort_by_digit(spans, other, count, shift);
            differing &= ~((uint64_t)(DIGIT_COUNT - 1) << shift);
        }
        Span *sorted = other;
        other = spans;
        spans = sorted;
    }
    return spans;
}

/* With the first, one span stands for all rows. With the last, native buffers follow their
 * mappings. */
typedef enum Detail { DETAIL_HULLS, DETAIL_ROWS, DETAIL_PAGES } Detail;

static bool build(Footprint *footprint, const Call *call, const bool *selected, Detail detail,
                  Diag *diag)
{
    bool coarse = detail == DETAIL_HULLS;
    const IrParameter *parameters = call->module->parameters.items;
    uint32_t parameter_count = call->module->parameters.count;
    size_t capacity = (size_t)3 * parameter_count;
    for (uint32_t index = 0; !coarse && index < parameter_count; index++)
        if (parameters[index].kind == IR_PARAMETER_ROWS && !call->arguments[index].rows.hold)
            capacity += call->arguments[index].rows.count;
    NativeSpans native = {&footprint->memory, .call = call, .diag = diag};
    for (; detail == DETAIL_PAGES && native.parameter < parameter_count; native.parameter++)
        if (call->arguments[native.parameter].memory != RUNTIME_OBJECT &&
            (!selected || selected[native.parameter]) && !add_native_buffer(&native))
            return false;
    Span *spans = scratch_reserve(&footprint->memory, (native.count + capacity) * sizeof(Span),
                                  native.count * sizeof(Span), diag);
    if (!spans)
        return false;

    Span *next = spans + native.count;
    for (uint32_t index = 0; index < parameter_count; index++) {
        const RuntimeArgument *argument = &call->arguments[index];
        IrParameterKind kind = parameters[index].kind;
        if ((selected && !selected[index]) || footprint_mirror(call, index) ||
            (detail == DETAIL_PAGES && argument->memory != RUNTIME_OBJECT))
            continue;
        if (kind == IR_PARAMETER_BUFFER && !argument->resident)
            next = add_buffer(next, call, index);
        else if (kind == IR_PARAMETER_ROWS)
            next = add_rows(next, call, index, coarse);
        else if (kind == IR_PARAMETER_TABLE)
            next = add_range(next, call, index, (IrByteRange){0, argument->storage.size_bytes},
                             SPAN_WHOLE | SPAN_NEEDED);
    }
    size_t count = (size_t)(next - spans);
    footprint->spans = (SpanList){sort_spans(footprint, spans, count, diag), count};
    return footprint->spans.items != NULL;
}

bool footprint_build(Footprint *footprint, const Call *call, const bool *selected, Diag *diag)
{
    return build(footprint, call, selected, DETAIL_PAGES, diag);
}

void footprint_release(Footprint *footprint)
{
    scratch_release(&footprint->memory);
    scratch_release(&footprint->sorting);
}

/* How far the spans seen so far reach: the furthest, and the furthest of any other parameter. */
typedef struct Reach {
    uintptr_t end, others_end;
    uint32_t parameter;
} Reach;

static bool others_reach(const Reach *reach, const Span *span)
{
    return (reach->parameter == span->parameter ? reach->others_end : reach->end) > begin_of(span);
}

static void extend_reach(Reach *reach, const Span *span)
{
    if (reach->parameter == span->parameter)
        reach->end = size_max(reach->end, end_of(span));
    else if (end_of(span) > reach->end)
        *reach = (Reach){end_of(span), reach->end, span->parameter};
    else
        reach->others_end = size_max(reach->others_end, end_of(span));
}

static bool spans_are_distinct(SpanList spans)
{
    Reach touched = {0};
    Reach written = {0};
    for (const Span *span = spans.items; span < spans.items + spans.count; span++) {
        if (!(span->flags & (SPAN_NEEDED | SPAN_WRITTEN)))
            continue;
        if (others_reach(span->flags & SPAN_WRITTEN ? &touched : &written, span))
            return false;
        extend_reach(&touched, span);
        if (span->flags & SPAN_WRITTEN)
            extend_reach(&written, span);
    }
    return true;
}

RuntimeBuffer *footprint_resident(const Call *call, uint32_t parameter)
{
    bool is_buffer = call->module->parameters.items[parameter].kind == IR_PARAMETER_BUFFER;
    return is_buffer ? call->arguments[parameter].resident : NULL;
}

RuntimeHold *footprint_hold(const Call *call)
{
    for (uint32_t index = 0; index < call->module->parameters.count; index++)
        if (call->arguments[index].rows.hold)
            return call->arguments[index].rows.hold;
    return NULL;
}

static bool residents_are_distinct(const Call *call)
{
    uint32_t count = call->module->parameters.count;
    for (uint32_t writer = 0; writer < count; writer++) {
        const RuntimeBuffer *buffer = footprint_resident(call, writer);
        IrByteRange written = call->accesses[writer].written;
        if (!buffer || range_is_empty(written))
            continue;
        for (uint32_t other = 0; other < count; other++) {
            if (other == writer || footprint_resident(call, other) != buffer)
                continue;
            IrByteRange touched = footprint_touched(&call->accesses[other]);
            if (size_max(touched.begin, written.begin) < size_min(touched.end, written.end))
                return false;
        }
    }
    return true;
}

static bool rows_overlap(RuntimeRows rows, const Span *span)
{
    for (size_t row = 0; row < rows.count; row++) {
        uintptr_t begin = (uintptr_t)rows.addresses[row];
        if (begin < end_of(span) &&
            begin + ((size_t)rows.lengths[row] * rows.element_bytes) > begin_of(span))
            return true;
    }
    return false;
}

/* Takes coarse spans. True if every span that meets a written one is the hull of rows that are only
 * read, and no row itself meets it. */
static bool rows_avoid_writes(SpanList spans, const Call *call)
{
    const Span *limit = spans.items + spans.count;
    for (const Span *written = spans.items; written < limit; written++) {
        if (!(written->flags & SPAN_WRITTEN))
            continue;
        if (written->flags & SPAN_ROW)
            return false;
        for (const Span *other = spans.items; other < limit; other++) {
            if (other->parameter == written->parameter || begin_of(other) >= end_of(written) ||
                end_of(other) <= begin_of(written))
                continue;
            if (!(other->flags & SPAN_ROW) ||
                rows_overlap(call->arguments[other->parameter].rows, written))
                return false;
        }
    }
    return true;
}

bool footprint_is_distinct(Footprint *footprint, const Call *call, bool *distinct, Diag *diag)
{
    const RuntimeHold *hold = footprint_hold(call);
    *distinct = !(hold && hold->may_overlap) && residents_are_distinct(call);
    if (!*distinct)
        return true;
    /* Rows are seldom written or mingled with what is, and then need no sorting. */
    if (!build(footprint, call, NULL, DETAIL_HULLS, diag))
        return false;
    if (spans_are_distinct(footprint->spans) || rows_avoid_writes(footprint->spans, call))
        return true;
    if (!build(footprint, call, NULL, DETAIL_ROWS, diag))
        return false;
    *distinct = spans_are_distinct(footprint->spans);
    return true;
}

bool footprint_next_extent(SpanList *rest, unsigned flags, Extent *extent)
{
    const Span *limit = rest->items + rest->count;
    const Span *first = rest->items;
    while (first < limit && !(first->flags & flags))
        first++;
    if (first == limit)
        return false;
    uintptr_t end = end_of(first);
    unsigned seen = 0;
    const Span *span = first;
    for (; span < limit && begin_of(span) < end; span++) {
        if (span->flags & flags) {
            end = size_max(end, end_of(span));
            seen |= span->flags;
        }
    }
    *extent = (Extent){first->host, end - begin_of(first), seen, {first, (size_t)(span - first)}};
    *rest = (SpanList){span, (size_t)(limit - span)};
    return true;
}
