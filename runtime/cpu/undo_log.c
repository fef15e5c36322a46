/* Copy on first write. Memory is cut into aligned blocks, and a directory has a slot for each block
 * of the ranges, which points to the block's record once it has one. So the log grows with the
 * blocks that are written, however often that is, and its records can go back in any order.
 *
 * Saving takes no lock. A thread copies a block, looks at the slot again, and fills the slot before
 * it stores. If the slot was still empty after the copy, no store of the loop can have reached the
 * copy. Two threads may so record one block, but both then hold its original contents. */
#include "runtime/cpu/undo_log.h"

#include "ir/os/processors.h"
#include "ir/support/sizes.h"
#include "ir/undo/runs.h"
#include "runtime/support/held.h"
#include "runtime/support/scratch.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 64,               /* a mask has a bit for each */
    FIRST_SEGMENT_BYTES = 1 << 16, /* each next one is twice as large */
    SEGMENT_COUNT = 32,
    ADDRESS_BITS = 48, /* above them a slot has the number of its launch, so none needs clearing */
};

typedef uint8_t Chunk __attribute__((vector_size(16)));

/* The masks say which bytes of each line were written: first by the record's maker, who needs no
 * atomic operation, then by others. It ends with the block's old contents. */
typedef struct Record {
    uint8_t *block;
    atomic_bool is_whole; /* all was written, whatever the masks say */
    uint64_t masks[];
} Record;

typedef struct Layout {
    uint32_t block_bits, block_bytes, record_bytes;
} Layout;

#define LAYOUT(bits, head_bytes) \
    {bits, 1U << (bits),         \
     (head_bytes) + ((1U << (bits)) / LINE_BYTES * (LINE_BYTES + (2 * sizeof(uint64_t))))}
static const Layout sparse = LAYOUT(6, sizeof(Record));
static const Layout dense =
    LAYOUT(CODEGEN_BLOCK_BITS, LINE_BYTES); /* whose contents start on a line */

typedef struct Writer {
    alignas(IR_CACHE_LINE_BYTES) CodegenLogWriter interface;
    UndoLog *log;
    Layout layout;
    uint64_t stamp;              /* the log's */
    const Piece *range;          /* of the latest write */
    uint8_t *begin, *next, *end; /* of the records in the latest segment */
    uint32_t segment_count;
    atomic_bool is_taken;
    Scratch segments[SEGMENT_COUNT]; /* they outlive a launch */
} Writer;

struct UndoLog {
    const Piece *ranges; /* the offset of each, plus the number of a block, gives that one's slot */
    size_t range_count;
    _Atomic uint64_t *directory;
    size_t slot_count;
    uint64_t stamp; /* the upper bits of a slot in this launch; one with less is empty */
    atomic_bool is_full;
    uint32_t writer_count;
    Writer writers[];
};

static bool stop(Writer *writer)
{
    writer->log->is_full = true;
    if (!writer->interface.fault.fault)
        writer->interface.fault.fault = UNDO_LOG_FULL;
    return false;
}

/* An iteration that waits for one which has been stopped saves again and again, and so stops too.
 */
static bool is_full(const Writer *writer)
{
    return atomic_load_explicit(&writer->log->is_full, memory_order_relaxed);
}

static size_t segment_bytes(const Writer *writer, uint32_t segment)
{
    size_t size_bytes = (size_t)FIRST_SEGMENT_BYTES << segment;
    return size_bytes - (size_bytes % writer->layout.record_bytes);
}

static bool add_segment(Writer *writer)
{
    Diag ignored;
    size_t size_bytes = segment_bytes(writer, writer->segment_count);
    uint8_t *bytes =
        scratch_reserve(&writer->segments[writer->segment_count], size_bytes, 0, &ignored);
    if (!bytes)
        return stop(writer);
    writer->segment_count++;
    writer->begin = writer->next = bytes;
    writer->end = bytes + size_bytes;
    return true;
}

static bool contains(const Piece *range, uintptr_t address)
{
    return address - (uintptr_t)range->host < range->size_bytes;
}

static uintptr_t last_of(const Piece *range)
{
    return (uintptr_t)range->host + range->size_bytes - 1;
}

/* Makes the address's range the writer's. If it is in none, that is the one before it, or the
 * first. */
static inline bool find_range(Writer *writer, uintptr_t address)
{
    const UndoLog *log = writer->log;
    const Piece *range = writer->range;
    if (contains(range, address))
        return true;
    range++;
    if (range == log->ranges + log->range_count || !contains(range, address)) {
        range = log->ranges;
        for (size_t count = log->range_count; count > 1; count -= count / 2)
            range += (uintptr_t)range[count / 2].host <= address ? count / 2 : 0;
    }
    writer->range = range;
    return contains(range, address);
}

static uint8_t *contents_of(const Record *record, Layout layout)
{
    return (uint8_t *)record + layout.record_bytes - layout.block_bytes;
}

static _Atomic uint64_t *slot_of(const Writer *writer, Layout layout, uintptr_t address)
{
    return &writer->log->directory[writer->range->offset_bytes + (address >> layout.block_bits)];
}

static bool is_empty(const Writer *writer, _Atomic uint64_t *slot)
{
    return atomic_load_explicit(slot, memory_order_acquire) < writer->stamp;
}

/* Into a segment that has room; NULL if another thread was first. A block may reach beyond its
 * array, though not beyond its page. Large copies bypass the cache, since they are seldom read. */
__attribute__((no_sanitize("address", "thread"))) static inline Record *
add_record(Writer *writer, Layout layout, _Atomic uint64_t *slot, uintptr_t address, bool is_whole)
{
    Record *record = (Record *)writer->next;
    const Chunk *block = (const Chunk *)(address & -(uintptr_t)layout.block_bytes);
    Chunk *contents = (Chunk *)contents_of(record, layout);
    for (size_t at = 0; at < layout.block_bytes / sizeof(Chunk); at++) {
        if (layout.block_bytes == LINE_BYTES)
            contents[at] = block[at];
        else
            __builtin_nontemporal_store(block[at], contents + at);
    }
    *record = (Record){(uint8_t *)block, is_whole};
    if (!is_whole)
        memset(record->masks, 0, layout.block_bytes / LINE_BYTES * 2 * sizeof *record->masks);
    atomic_thread_fence(memory_order_acquire);
    if (!is_empty(writer, slot))
        return NULL;
    writer->next += layout.record_bytes;
    atomic_store_explicit(slot, writer->stamp + (uintptr_t)record, memory_order_release);
    atomic_thread_fence(memory_order_release);
    return record;
}

typedef struct Found {
    Record *record; /* NULL if the loop must stop */
    bool is_own;
} Found;

/* The address must be in the writer's range. */
static inline Found find_record(Writer *writer, uintptr_t address, bool is_whole)
{
    _Atomic uint64_t *slot = slot_of(writer, writer->layout, address);
    if (is_empty(writer, slot)) {
        if (writer->next == writer->end && !add_segment(writer))
            return (Found){NULL};
        Record *record = add_record(writer, writer->layout, slot, address, is_whole);
        if (record)
            return (Found){record, true};
    }
    if (is_full(writer) && !stop(writer))
        return (Found){NULL};
    uintptr_t record = atomic_load_explicit(slot, memory_order_acquire) - writer->stamp;
    return (Found){(Record *)record,
                   record >= (uintptr_t)writer->begin && record < (uintptr_t)writer->end};
}

static uint64_t *mask_at(const Writer *writer, Found found, uintptr_t address)
{
    uint32_t size_bytes = writer->layout.block_bytes;
    size_t at = (address & (size_bytes - 1)) + (found.is_own ? 0 : size_bytes);
    return &found.record->masks[at / LINE_BYTES];
}

/* Lets the kernel mark its later stores to the block by itself. */
static void note_recent(Writer *writer, Found found, uintptr_t address)
{
    uintptr_t block = address >> CODEGEN_BLOCK_BITS, place = block % CODEGEN_RECENT_COUNT;
    if (!found.is_own || writer->layout.block_bits != CODEGEN_BLOCK_BITS)
        return;
    writer->interface.recent[place] = block;
    writer->interface.masks[place] =
        (uintptr_t)mask_at(writer, found, address) - (address / LINE_BYTES * sizeof(uint64_t));
}

static inline void mark(uint64_t *mask, bool is_own, uint64_t bytes)
{
    if (is_own)
        *mask |= bytes;
    else if (bytes & ~__atomic_load_n(mask, __ATOMIC_RELAXED))
        __atomic_fetch_or(mask, bytes, __ATOMIC_RELAXED);
}

/* A mask with a bit for each byte from `first` to `last`, which are in one line. */
static uint64_t bytes_between(uintptr_t first, uintptr_t last)
{
    return (UINT64_C(2) << last % LINE_BYTES) - (UINT64_C(1) << first % LINE_BYTES);
}

static uintptr_t last_of_block(const Writer *writer, uintptr_t address)
{
    return address | (writer->layout.block_bytes - 1);
}

/* The bytes that a run with gaps has in a line that starts at its `origin`. */
typedef struct Pattern {
    uintptr_t origin;
    uint32_t step_bytes; /* 0 if it has no gaps */
    uint64_t bytes;
} Pattern;

static Pattern pattern_of(uintptr_t origin, IrRun run)
{
    uint64_t bytes = (UINT64_C(1) << run.element_bytes) - 1;
    for (uint32_t filled = run.step_bytes; filled && filled < LINE_BYTES; filled *= 2)
        bytes |= bytes << filled;
    return (Pattern){origin, run.step_bytes, bytes};
}

static uint64_t pattern_in_line(Pattern pattern, uintptr_t address)
{
    if (!pattern.step_bytes)
        return UINT64_MAX;
    uintptr_t line = address - (address % LINE_BYTES);
    uint64_t phase =
        (line + ((uint64_t)LINE_BYTES * pattern.step_bytes) - pattern.origin) % pattern.step_bytes;
    return pattern.bytes >> phase | pattern.bytes << (pattern.step_bytes - phase);
}

/* `first` and `last` are in one block of the writer's range. */
static bool save_in_block(Writer *writer, uintptr_t first, uintptr_t last, Pattern pattern)
{
    bool is_whole = !pattern.step_bytes && last - first == writer->layout.block_bytes - 1;
    Found found = find_record(writer, first, is_whole);
    if (!found.record)
        return false;
    if (is_whole) {
        atomic_store_explicit(&found.record->is_whole, true, memory_order_relaxed);
        return true;
    }
    uint64_t *masks = mask_at(writer, found, first);
    note_recent(writer, found, first);
    uint64_t bytes = UINT64_MAX << first % LINE_BYTES;
    for (; first / LINE_BYTES < last / LINE_BYTES; first += LINE_BYTES, bytes = UINT64_MAX)
        mark(masks++, found.is_own, bytes & pattern_in_line(pattern, first));
    mark(masks, found.is_own, bytes & bytes_between(0, last) & pattern_in_line(pattern, last));
    return true;
}

/* A run may have elements that are only read, and so begin and end outside the ranges. */
__attribute__((noinline)) static bool save_any_run(Writer *writer, uintptr_t first, uint64_t packed)
{
    IrRun run = ir_unpack_run(packed);
    if (!run.size_bytes)
        return true;
    uintptr_t last = first + size_min(run.size_bytes - 1, UINTPTR_MAX - first);
    Pattern pattern = pattern_of(first, run);
    find_range(writer, first);
    const Piece *end = writer->log->ranges + writer->log->range_count;
    for (const Piece *range = writer->range; range < end && (uintptr_t)range->host <= last;
         range++) {
        writer->range = range;
        uintptr_t until = size_min(last, last_of(range));
        for (uintptr_t at = size_max(first, (uintptr_t)range->host); at <= until;
             at = last_of_block(writer, at) + 1)
            if (!save_in_block(writer, at, size_min(last_of_block(writer, at), until), pattern))
                return false;
    }
    return true;
}

static bool is_in_one_line(uintptr_t first, uint64_t size_bytes)
{
    return size_bytes - 1 < LINE_BYTES - (first % LINE_BYTES);
}

/* Most often the writer has just been in the block. */
static bool save_dense_run(CodegenLogWriter *interface, uintptr_t first, uint64_t size_bytes)
{
    Writer *writer = (Writer *)interface;
    uintptr_t block = first >> CODEGEN_BLOCK_BITS, place = block % CODEGEN_RECENT_COUNT;
    if (!is_in_one_line(first, size_bytes) || interface->recent[place] != block || is_full(writer))
        return save_any_run(writer, first, size_bytes);
    *(uint64_t *)(interface->masks[place] + (first / LINE_BYTES * sizeof(uint64_t))) |=
        bytes_between(first, first + size_bytes - 1);
    return true;
}

/* Most often the line is new. The fewer instructions this takes, the more cache misses overlap. */
static bool save_sparse_run(CodegenLogWriter *interface, uintptr_t first, uint64_t size_bytes)
{
    Writer *writer = (Writer *)interface;
    uintptr_t last = first + size_bytes - 1;
    if (is_in_one_line(first, size_bytes) && first >= (uintptr_t)writer->range->host &&
        last <= last_of(writer->range) && writer->next != writer->end) {
        _Atomic uint64_t *slot = slot_of(writer, sparse, first);
        Record *record =
            is_empty(writer, slot) ? add_record(writer, sparse, slot, first, false) : NULL;
        if (record) {
            record->masks[0] = bytes_between(first, last);
            return true;
        }
    }
    return save_any_run(writer, first, size_bytes);
}

static bool save_runs(CodegenLogWriter *interface, const uint64_t *firsts, const uint64_t *sizes,
                      uint64_t lanes)
{
    Writer *writer = (Writer *)interface;
    for (uint64_t left = lanes; left; left &= left - 1)
        if (contains(writer->range, firsts[__builtin_ctzll(left)]))
            __builtin_prefetch(slot_of(writer, writer->layout, firsts[__builtin_ctzll(left)]), 1);
    for (; lanes; lanes &= lanes - 1)
        if (!interface->save_run(interface, firsts[__builtin_ctzll(lanes)],
                                 sizes[__builtin_ctzll(lanes)]))
            return false;
    return true;
}

static bool save_masked(CodegenLogWriter *interface, uintptr_t address, const uint64_t *masks,
                        uint64_t count)
{
    Writer *writer = (Writer *)interface;
    uintptr_t skew = address % LINE_BYTES;
    uintptr_t found_until = 0;
    Found found = {0};
    uint64_t carried = 0;
    for (uint64_t index = 0; index <= count; index++) {
        uintptr_t line = address - skew + (index * LINE_BYTES);
        uint64_t mask = index < count ? masks[index] : 0;
        uint64_t bytes = (mask << skew) | carried;
        carried = mask >> 1U >> (LINE_BYTES - 1 - skew);
        if (line >= found_until) {
            if (!bytes || !find_range(writer, line + (unsigned)__builtin_ctzll(bytes)))
                continue;
            found = find_record(writer, line, false);
            if (!found.record)
                return false;
            found_until = last_of_block(writer, line);
            note_recent(writer, found, line);
        }
        mark(mask_at(writer, found, line), found.is_own, bytes);
    }
    return true;
}

UndoLog *undo_log_create(Diag *diag)
{
    size_t size_bytes = sizeof(UndoLog) + (processors_count() * sizeof(Writer));
    UndoLog *log = host_allocate(size_bytes, diag);
    if (log) {
        memset(log, 0, size_bytes);
        log->writer_count = processors_count();
    }
    return log;
}

static void drop_directory(UndoLog *log)
{
    held_remove(log->slot_count * sizeof *log->directory);
    free((void *)log->directory);
    log->slot_count = 0;
}

void undo_log_destroy(UndoLog *log)
{
    if (!log)
        return;
    drop_directory(log);
    for (uint32_t index = 0; index < log->writer_count; index++)
        for (uint32_t segment = 0; segment < SEGMENT_COUNT; segment++)
            scratch_release(&log->writers[index].segments[segment]);
    host_release(log);
}

/* Only the pages of it that are used take memory. */
static bool empty_directory(UndoLog *log, size_t slot_count, Diag *diag)
{
    log->stamp += UINT64_C(1) << ADDRESS_BITS;
    if (slot_count <= log->slot_count && log->stamp)
        return true;
    drop_directory(log);
    log->stamp = UINT64_C(1) << ADDRESS_BITS;
    slot_count += slot_count / 4;
    log->directory = host_allocate_zeroed(slot_count, sizeof *log->directory, diag);
    log->slot_count = log->directory ? slot_count : 0;
    held_add(log->slot_count * sizeof *log->directory);
    return log->directory != NULL;
}

/* Ranges that share a block share its slot. Returns how many there are. */
static size_t number_slots(Piece *ranges, size_t count, uint32_t block_bits)
{
    size_t slot_count = 0;
    uintptr_t last_block = UINTPTR_MAX;
    for (Piece *range = ranges; range < ranges + count; range++) {
        uintptr_t first_block = (uintptr_t)range->host >> block_bits;
        range->offset_bytes = slot_count - (first_block == last_block) - first_block;
        last_block = last_of(range) >> block_bits;
        slot_count = range->offset_bytes + last_block + 1;
    }
    return slot_count;
}

bool undo_log_begin(UndoLog *log, Piece *ranges, size_t count, bool is_dense, Diag *diag)
{
    Layout layout = is_dense ? dense : sparse;
    if (!empty_directory(log, number_slots(ranges, count, layout.block_bits), diag))
        return false;
    log->ranges = ranges;
    log->range_count = count;
    atomic_init(&log->is_full, false);
    for (Writer *writer = log->writers; writer < log->writers + log->writer_count; writer++) {
        if (writer->layout.block_bits == CODEGEN_BLOCK_BITS)
            memset(writer->interface.recent, 0, sizeof writer->interface.recent);
        writer->interface.save_run = is_dense ? save_dense_run : save_sparse_run;
        writer->interface.save_runs = save_runs;
        writer->interface.save_masked = save_masked;
        writer->begin = writer->next = writer->end = NULL;
        writer->segment_count = 0;
        writer->log = log;
        writer->layout = layout;
        writer->stamp = log->stamp;
        writer->range = ranges;
    }
    return true;
}

/* A thread mostly gets the same one, which is then in its cache. */
CodegenLogWriter *undo_log_take_writer(UndoLog *log)
{
    static _Thread_local uint32_t latest;
    while (atomic_exchange(&log->writers[latest].is_taken, true))
        latest = (latest + 1) % log->writer_count;
    log->writers[latest].interface.fault = (IrFaultRecord){0};
    return &log->writers[latest].interface;
}

/* The exchange also orders the stores that bypassed the cache. */
void undo_log_give_back(CodegenLogWriter *writer)
{
    atomic_exchange(&((Writer *)writer)->is_taken, false);
}

static void restore(const Record *record, Layout layout)
{
    const uint8_t *old = contents_of(record, layout);
    size_t line_count = layout.block_bytes / LINE_BYTES;
    for (size_t line = 0; line < line_count; line++, old += LINE_BYTES) {
        uint8_t *target = record->block + (line * LINE_BYTES);
        uint64_t bytes =
            record->is_whole ? UINT64_MAX : record->masks[line] | record->masks[line_count + line];
        if (bytes == UINT64_MAX)
            memcpy(target, old, LINE_BYTES);
        else
            for (; bytes; bytes &= bytes - 1)
                target[__builtin_ctzll(bytes)] = old[__builtin_ctzll(bytes)];
    }
}

uint64_t undo_log_end(UndoLog *log, bool restores)
{
    uint64_t saved_bytes = 0;
    for (Writer *writer = log->writers; writer < log->writers + log->writer_count; writer++) {
        Layout layout = writer->layout;
        for (uint32_t segment = 0; segment < writer->segment_count; segment++) {
            const uint8_t *records = writer->segments[segment].bytes;
            size_t size_bytes = records == writer->begin ? (size_t)(writer->next - records)
                                                         : segment_bytes(writer, segment);
            for (size_t at = 0; restores && at < size_bytes; at += layout.record_bytes)
                restore((const Record *)(records + at), layout);
            saved_bytes += size_bytes / layout.record_bytes * layout.block_bytes;
            scratch_rest(&writer->segments[segment]);
        }
    }
    return saved_bytes;
}
