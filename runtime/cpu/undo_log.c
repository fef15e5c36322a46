/* Copy on first write. Memory is cut into aligned blocks, and a directory has a slot for each block
 * of the ranges, which holds the number of the block's record once it has one. So the log grows
 * with the blocks that are written, however often that is, and its records can go back in any
 * order.
 *
 * Saving takes no lock. A thread copies a block, looks at the slot again, and fills the slot before
 * it stores. If the slot was still empty after the copy, no store of the loop can have reached the
 * copy. Two threads may so record one block, but both then hold its original contents.
 *
 * Each launch numbers its records on from the last one's, so no slot needs clearing. */
#include "runtime/cpu/undo_log.h"

#include "runtime/held.h"
#include "runtime/os/processors.h"
#include "runtime/os/scratch.h"
#include "runtime/os/sizes.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 64, /* a mask has a bit for each */
    RECENT_COUNT = 16,
    BATCH_RECORDS = 128, /* what a writer takes at a time */
    SEGMENT_COUNT = 24,  /* the first has one batch, and each next twice as many */
    RECORD_LIMIT = BATCH_RECORDS * ((1U << SEGMENT_COUNT) - 1),
};

typedef uint8_t Chunk __attribute__((vector_size(16)));

/* The bytes of a line that were written. The record's maker needs no atomic operation. */
typedef struct Masks {
    uint64_t own;
    _Atomic uint64_t others;
} Masks;

/* It ends with the block's old contents. */
typedef struct Record {
    uint8_t *block;
    atomic_bool is_whole; /* all was written, whatever the masks say */
    Masks masks[];
} Record;

/* The part of a range that lies in a block whose record the writer has made. */
typedef struct Recent {
    uintptr_t begin, end;
    Record *record;
} Recent;

typedef struct Layout {
    uint32_t block_bits, block_bytes, record_bytes;
} Layout;

#define LAYOUT(bits, head_bytes) \
    {bits, 1U << (bits),         \
     (head_bytes) + ((1U << (bits)) / LINE_BYTES * (LINE_BYTES + sizeof(Masks)))}
static const Layout sparse = LAYOUT(6, sizeof(Record));
static const Layout dense = LAYOUT(11, LINE_BYTES); /* whose contents start on a line */

typedef struct Writer {
    alignas(IR_CACHE_LINE_BYTES) CodegenLogWriter interface;
    UndoLog *log;
    Layout layout; /* the log's, as is the number */
    uint32_t first_number;
    const Piece *range; /* of the latest write */
    uint8_t *batch;
    uint32_t batch_number, used; /* the number of its first record, and how many are filled */
    atomic_bool is_taken;
    Recent recent[RECENT_COUNT]; /* direct-mapped */
} Writer;

struct UndoLog {
    Layout layout;
    uint32_t first_number; /* of this launch; a slot with less is empty */
    const Piece *ranges; /* the offset of each, plus the number of a block, gives that one's slot */
    size_t range_count;
    _Atomic uint32_t *directory;
    size_t slot_count;
    atomic_bool is_full;
    Writer *writers;
    uint32_t writer_count;
    Scratch segments[SEGMENT_COUNT];

    alignas(IR_CACHE_LINE_BYTES) pthread_mutex_t batch_lock;
    uint32_t record_count; /* in the batches that are handed out */
};

static uint32_t segment_of(uint32_t index)
{
    return 31U - (uint32_t)__builtin_clz((index / BATCH_RECORDS) + 1);
}

static Record *record_at(const UndoLog *log, uint32_t index)
{
    uint32_t segment = segment_of(index);
    size_t place = index + BATCH_RECORDS - ((uint32_t)BATCH_RECORDS << segment);
    return (Record *)((uint8_t *)log->segments[segment].bytes + (place * log->layout.record_bytes));
}

static bool stop(Writer *writer)
{
    writer->log->is_full = true;
    if (!writer->interface.fault.fault)
        writer->interface.fault.fault = UNDO_LOG_FULL;
    return false;
}

__attribute__((noinline)) static bool take_batch(Writer *writer)
{
    UndoLog *log = writer->log;
    Diag ignored;
    pthread_mutex_lock(&log->batch_lock);
    uint32_t index = log->record_count;
    uint32_t segment = segment_of(index);
    size_t segment_bytes = ((size_t)BATCH_RECORDS << segment) * log->layout.record_bytes;
    bool has_room = index < RECORD_LIMIT && !log->is_full &&
                    scratch_reserve(&log->segments[segment], segment_bytes, 0, &ignored);
    if (has_room) {
        log->record_count += BATCH_RECORDS;
        writer->batch = (uint8_t *)record_at(log, index);
        writer->batch_number = log->first_number + index;
        writer->used = 0;
    }
    pthread_mutex_unlock(&log->batch_lock);
    return has_room || stop(writer);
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
    if (++range == log->ranges + log->range_count || !contains(range, address)) {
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

static _Atomic uint32_t *slot_of(const Writer *writer, Layout layout, uintptr_t address)
{
    return &writer->log->directory[writer->range->offset_bytes + (address >> layout.block_bits)];
}

static bool is_empty(const Writer *writer, _Atomic uint32_t *slot)
{
    return atomic_load_explicit(slot, memory_order_acquire) < writer->first_number;
}

/* Into a batch that has room; NULL if another thread was first. A block may reach beyond its array,
 * though not beyond its page. Large copies bypass the cache, since they are seldom read. */
__attribute__((no_sanitize("address", "thread"))) static inline Record *
add_record(Writer *writer, Layout layout, _Atomic uint32_t *slot, uintptr_t address, bool is_whole)
{
    Record *record = (Record *)(writer->batch + ((size_t)writer->used * layout.record_bytes));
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
        memset(record->masks, 0, layout.block_bytes / LINE_BYTES * sizeof(Masks));
    atomic_thread_fence(memory_order_acquire);
    if (!is_empty(writer, slot))
        return NULL;
    atomic_store_explicit(slot, writer->batch_number + writer->used++, memory_order_release);
    atomic_thread_fence(memory_order_release);
    return record;
}

typedef struct Found {
    Record *record; /* NULL if the loop must stop */
    bool is_own;
} Found;

/* For an address in the writer's range. Iterations that wait for one which has been stopped come
 * here again and again, and stop too. */
static inline Found find_record(Writer *writer, uintptr_t address, bool is_whole)
{
    _Atomic uint32_t *slot = slot_of(writer, writer->layout, address);
    if (is_empty(writer, slot)) {
        if (writer->used == BATCH_RECORDS && !take_batch(writer))
            return (Found){NULL};
        Record *record = add_record(writer, writer->layout, slot, address, is_whole);
        if (record)
            return (Found){record, true};
    }
    if (atomic_load_explicit(&writer->log->is_full, memory_order_relaxed) && !stop(writer))
        return (Found){NULL};
    uint32_t number = atomic_load_explicit(slot, memory_order_acquire);
    return (Found){record_at(writer->log, number - writer->first_number),
                   number - writer->batch_number < writer->used};
}

/* `bytes` is a mask of the line that has the address. */
static inline void mark(const Writer *writer, Found found, uintptr_t address, uint64_t bytes)
{
    Masks *masks = &found.record->masks[(address & (writer->layout.block_bytes - 1)) / LINE_BYTES];
    if (found.is_own)
        masks->own |= bytes;
    else if (bytes & ~atomic_load_explicit(&masks->others, memory_order_relaxed))
        atomic_fetch_or_explicit(&masks->others, bytes, memory_order_relaxed);
}

/* Of two addresses in one line. */
static uint64_t bytes_between(uintptr_t first, uintptr_t last)
{
    return (UINT64_C(2) << last % LINE_BYTES) - (UINT64_C(1) << first % LINE_BYTES);
}

static uintptr_t last_of_block(const Writer *writer, uintptr_t address)
{
    return address | (writer->layout.block_bytes - 1);
}

static Recent *recent_of(Writer *writer, uintptr_t address)
{
    return &writer->recent[(address >> writer->layout.block_bits) % RECENT_COUNT];
}

/* Of two addresses in one block of the writer's range. */
__attribute__((always_inline)) static inline bool save_in_block(Writer *writer, uintptr_t first,
                                                                uintptr_t last)
{
    bool is_whole = last - first == writer->layout.block_bytes - 1;
    Found found = find_record(writer, first, is_whole);
    if (!found.record)
        return false;
    if (is_whole) {
        atomic_store_explicit(&found.record->is_whole, true, memory_order_relaxed);
        return true;
    }
    if (found.is_own)
        *recent_of(writer, first) = (Recent){
            size_max((uintptr_t)found.record->block, (uintptr_t)writer->range->host),
            size_min(last_of_block(writer, first), last_of(writer->range)) + 1, found.record};
    for (uintptr_t until = 0; until != last; first = until + 1) {
        until = size_min(first | (LINE_BYTES - 1), last);
        mark(writer, found, first, bytes_between(first, until));
    }
    return true;
}

/* A run may have elements that are only read, and so begin and end outside the ranges. */
__attribute__((noinline)) static bool save_any_run(Writer *writer, uintptr_t first,
                                                   uint64_t size_bytes)
{
    if (!size_bytes)
        return true;
    uintptr_t last = first + size_min(size_bytes - 1, UINTPTR_MAX - first);
    if (find_range(writer, first) && last <= last_of(writer->range) &&
        last <= last_of_block(writer, first))
        return save_in_block(writer, first, last);
    const Piece *end = writer->log->ranges + writer->log->range_count;
    for (const Piece *range = writer->range; range < end && (uintptr_t)range->host <= last;
         range++) {
        writer->range = range;
        uintptr_t until = size_min(last, last_of(range));
        for (uintptr_t at = size_max(first, (uintptr_t)range->host); at <= until;
             at = last_of_block(writer, at) + 1)
            if (!save_in_block(writer, at, size_min(last_of_block(writer, at), until)))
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
    const Recent *recent = recent_of(writer, first);
    if (!is_in_one_line(first, size_bytes) || first < recent->begin ||
        first + size_bytes > recent->end)
        return save_any_run(writer, first, size_bytes);
    mark(writer, (Found){recent->record, true}, first,
         bytes_between(first, first + size_bytes - 1));
    return true;
}

/* Most often the line is new. The fewer instructions this takes, the more cache misses overlap. */
static bool save_sparse_run(CodegenLogWriter *interface, uintptr_t first, uint64_t size_bytes)
{
    Writer *writer = (Writer *)interface;
    uintptr_t last = first + size_bytes - 1;
    if (is_in_one_line(first, size_bytes) && first >= (uintptr_t)writer->range->host &&
        last <= last_of(writer->range) && writer->used < BATCH_RECORDS) {
        _Atomic uint32_t *slot = slot_of(writer, sparse, first);
        Record *record =
            is_empty(writer, slot) ? add_record(writer, sparse, slot, first, false) : NULL;
        if (record) {
            record->masks[0].own = bytes_between(first, last);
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
        }
        mark(writer, found, line, bytes);
    }
    return true;
}

UndoLog *undo_log_create(Diag *diag)
{
    uint32_t count = processors_count();
    UndoLog *log = host_allocate(sizeof *log + (count * sizeof(Writer)), diag);
    if (log)
        *log = (UndoLog){.first_number = 1,
                         .writers = (Writer *)(log + 1),
                         .writer_count = count,
                         .batch_lock = PTHREAD_MUTEX_INITIALIZER};
    return log;
}

static void drop_directory(UndoLog *log)
{
    held_remove(log->slot_count * sizeof *log->directory);
    free((void *)log->directory);
    log->directory = NULL;
    log->slot_count = 0;
    log->first_number = 1;
}

void undo_log_destroy(UndoLog *log)
{
    if (!log)
        return;
    drop_directory(log);
    for (uint32_t segment = 0; segment < SEGMENT_COUNT; segment++)
        scratch_release(&log->segments[segment]);
    free(log);
}

/* Only the pages of it that are used take memory. */
static bool reserve_directory(UndoLog *log, size_t slot_count, Diag *diag)
{
    if (slot_count <= log->slot_count && log->first_number <= UINT32_MAX - RECORD_LIMIT)
        return true;
    drop_directory(log);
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
    log->layout = is_dense ? dense : sparse;
    if (!reserve_directory(log, number_slots(ranges, count, log->layout.block_bits), diag))
        return false;
    log->ranges = ranges;
    log->range_count = count;
    log->record_count = 0;
    atomic_init(&log->is_full, false);
    for (uint32_t index = 0; index < log->writer_count; index++)
        log->writers[index] =
            (Writer){.interface = {.save_run = is_dense ? save_dense_run : save_sparse_run,
                                   .save_runs = save_runs,
                                   .save_masked = save_masked},
                     .log = log,
                     .range = ranges,
                     .batch_number = log->first_number - BATCH_RECORDS,
                     .used = BATCH_RECORDS,
                     .layout = log->layout,
                     .first_number = log->first_number};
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
    for (size_t line = 0; line < layout.block_bytes / LINE_BYTES; line++, old += LINE_BYTES) {
        uint8_t *target = record->block + (line * LINE_BYTES);
        uint64_t bytes =
            record->is_whole ? UINT64_MAX : record->masks[line].own | record->masks[line].others;
        if (bytes == UINT64_MAX)
            memcpy(target, old, LINE_BYTES);
        else
            for (; bytes; bytes &= bytes - 1)
                target[__builtin_ctzll(bytes)] = old[__builtin_ctzll(bytes)];
    }
}

uint64_t undo_log_end(UndoLog *log, bool restores)
{
    size_t record_bytes = log->layout.record_bytes;
    uint64_t filled = log->record_count;
    for (const Writer *writer = log->writers; writer < log->writers + log->writer_count; writer++) {
        size_t unused = BATCH_RECORDS - writer->used;
        filled -= unused;
        if (restores && unused)
            memset(writer->batch + (writer->used * record_bytes), 0, unused * record_bytes);
    }
    for (uint32_t index = 0; restores && index < log->record_count; index++)
        restore(record_at(log, index), log->layout);
    for (uint32_t segment = 0; filled && segment <= segment_of(log->record_count - 1); segment++)
        scratch_rest(&log->segments[segment]);
    log->first_number += log->record_count;
    return filled << log->layout.block_bits;
}
