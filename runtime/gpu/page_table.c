#include "runtime/gpu/page_table.h"

#include "ir/lower/pages.h"
#include "ir/support/sizes.h"
#include "runtime/support/copies.h"

#include <stdlib.h>
#include <string.h>

/* Below half full, a cuckoo table nearly always has a place, after few moves. */
enum { ENTRIES_PER_PAGE = 3, LEAST_ENTRIES = 256, MOVE_LIMIT = 200 };

static uint32_t parameter_of(uint64_t key)
{
    return (uint32_t)((key - 1) % IR_PAGE_BYTES);
}

static uint64_t offset_of(uint64_t key)
{
    return key - (key % IR_PAGE_BYTES);
}

uint64_t *page_table_reserve(PageTable *table, size_t count, Diag *diag)
{
    size_t kept_bytes = table->page_count * sizeof(uint64_t);
    uint64_t *keys =
        scratch_reserve(&table->keys, kept_bytes + (count * sizeof *keys), kept_bytes, diag);
    return keys ? keys + table->page_count : NULL;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

void page_table_add(PageTable *table, size_t count, const RuntimeArgument *arguments,
                    uint64_t paged)
{
    uint64_t *keys = table->keys.bytes;
    count += table->page_count;
    qsort(keys, count, sizeof *keys, compare_keys);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t key = keys[index];
        if ((paged >> parameter_of(key)) & 1 && (!kept || key != keys[kept - 1]) &&
            offset_of(key) < arguments[parameter_of(key)].storage.size_bytes)
            keys[kept++] = key;
    }
    table->page_count = kept;
}

/* An entry that finds no place is left out, which only makes its page miss again. */
static void insert(uint64_t *entries, uint64_t mask, uint64_t entry)
{
    uint64_t left = UINT64_MAX;
    for (int moves = 0; entry && moves < MOVE_LIMIT; moves++) {
        uint64_t key = entry >> IR_PAGE_SLOT_BITS, place = ir_page_place(key, false) & mask;
        left = place == left ? ir_page_place(key, true) & mask : place;
        uint64_t evicted = entries[left];
        entries[left] = entry;
        entry = evicted;
    }
}

bool page_table_bind(PageTable *table, const RuntimeArgument *arguments, RuntimeArgument *added,
                     Diag *diag)
{
    size_t count = table->page_count, size_bytes = count * IR_PAGE_BYTES;
    size_t entry_count = size_power_below(size_max(2 * ENTRIES_PER_PAGE * count, LEAST_ENTRIES));
    uint64_t *entries = SCRATCH_ARRAY(&table->entries, uint64_t, entry_count, diag);
    Piece *pieces = SCRATCH_ARRAY(&table->pieces, Piece, count, diag);
    uint8_t *pages = SCRATCH_ARRAY(&table->pages, uint8_t, size_bytes, diag);
    uint8_t *originals = SCRATCH_ARRAY(&table->originals, uint8_t, size_bytes, diag);
    if (!entries || !pieces || !pages || !originals)
        return false;
    memset(entries, 0, entry_count * sizeof *entries);
    for (size_t slot = 0; slot < count; slot++) {
        uint64_t key = ((const uint64_t *)table->keys.bytes)[slot];
        RuntimeStorage storage = arguments[parameter_of(key)].storage;
        pieces[slot] = (Piece){(uint8_t *)storage.address + offset_of(key),
                               size_min(storage.size_bytes - offset_of(key), IR_PAGE_BYTES),
                               slot * IR_PAGE_BYTES, originals + (slot * IR_PAGE_BYTES)};
        insert(entries, entry_count - 1, (key << IR_PAGE_SLOT_BITS) | slot);
    }
    copies_gather(originals, pieces, count);
    memcpy(pages, originals, size_bytes);
    int64_t mask = (int64_t)entry_count - 1;
    added[IR_PAGING_PAGES] = (RuntimeArgument){.storage = {pages, size_bytes}};
    added[IR_PAGING_TABLE] = (RuntimeArgument){.storage = {entries, entry_count * sizeof *entries}};
    added[IR_PAGING_TABLE_MASK] = (RuntimeArgument){mask, mask};
    return true;
}

void page_table_commit(const PageTable *table)
{
    copies_scatter(table->pages.bytes, table->pieces.bytes, table->page_count);
}

void page_table_release(PageTable *table)
{
    scratch_release(&table->keys);
    scratch_release(&table->pieces);
    scratch_release(&table->entries);
    scratch_release(&table->pages);
    scratch_release(&table->originals);
}
