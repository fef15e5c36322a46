#include "runtime/support/copies.h"

#include "ir/os/mappings.h"
#include "ir/support/sizes.h"
#include "runtime/support/thread_pool.h"

#include <string.h>

#define GRAIN_BYTES KIB(128)

enum { LINE_BYTES = 32 };

typedef struct Copying {
    const Piece *pieces;
    size_t count;
    uint8_t *packed;         /* the block to fill, or NULL */
    const uint8_t *unpacked; /* else the block to empty */
    bool is_careful;         /* pages of the pieces may be missing */
    _Atomic bool failed;
} Copying;

static void run_over_bytes(WorkTask *task, void *state, size_t size_bytes)
{
    if (size_bytes < 2 * GRAIN_BYTES)
        task(state, 0, size_bytes);
    else
        thread_pool_run(
            &(Work){.task = task, .state = state, .count = size_bytes, .grain = GRAIN_BYTES});
}

static size_t end_of(const Piece *piece)
{
    return piece->offset_bytes + piece->size_bytes;
}

static size_t first_ending_after(const Copying *copying, size_t offset_bytes)
{
    size_t low = 0;
    size_t high = copying->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (end_of(&copying->pieces[middle]) <= offset_bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void store_changed_bytes(uint8_t *host, const uint8_t *result, const uint8_t *original,
                                size_t size_bytes)
{
    uint8_t unchanged = 0; /* a branch on each byte would be mispredicted */
    for (size_t at = 0; at < size_bytes; at++)
        *(result[at] == original[at] ? &unchanged : &host[at]) = result[at];
}

static void store_changes(uint8_t *host, const uint8_t *result, const uint8_t *original,
                          size_t size_bytes)
{
    size_t at = 0;
    for (; at + LINE_BYTES <= size_bytes; at += LINE_BYTES)
        if (memcmp(result + at, original + at, LINE_BYTES) != 0)
            store_changed_bytes(host + at, result + at, original + at, LINE_BYTES);
    store_changed_bytes(host + at, result + at, original + at, size_bytes - at);
}

static bool copy_window(void *state, uint64_t begin, uint64_t count)
{
    Copying *copying = state;
    begin += copying->pieces[0].offset_bytes;
    uint64_t end = begin + count;
    for (size_t index = first_ending_after(copying, begin);
         index < copying->count && copying->pieces[index].offset_bytes < end; index++) {
        const Piece *piece = &copying->pieces[index];
        size_t from = size_max(begin, piece->offset_bytes);
        size_t size_bytes = size_min(end, end_of(piece)) - from;
        uint8_t *host = piece->host + (from - piece->offset_bytes);
        if (copying->is_careful)
            copying->failed |= !os_copy_readable(copying->packed + from, host, size_bytes);
        else if (copying->packed)
            memcpy(copying->packed + from, host, size_bytes);
        else if (piece->original)
            store_changes(host, copying->unpacked + from, piece->original + (host - piece->host),
                          size_bytes);
        else
            memcpy(host, copying->unpacked + from, size_bytes);
    }
    return true;
}

static void copy(Copying *copying)
{
    if (copying->count)
        run_over_bytes(copy_window, copying,
                       end_of(&copying->pieces[copying->count - 1]) -
                           copying->pieces[0].offset_bytes);
}

void copies_gather(uint8_t *block, const Piece *pieces, size_t count)
{
    copy(&(Copying){.pieces = pieces, .count = count, .packed = block});
}

bool copies_gather_readable(uint8_t *block, const Piece *pieces, size_t count)
{
    Copying copying = {.pieces = pieces, .count = count, .packed = block, .is_careful = true};
    copy(&copying);
    return !copying.failed;
}

void copies_scatter(const uint8_t *block, const Piece *pieces, size_t count)
{
    copy(&(Copying){.pieces = pieces, .count = count, .unpacked = block});
}

static bool clear_window(void *block, uint64_t begin, uint64_t count)
{
    memset((uint8_t *)block + begin, 0, count);
    return true;
}

void copies_clear(uint8_t *block, size_t size_bytes)
{
    run_over_bytes(clear_window, block, size_bytes);
}
