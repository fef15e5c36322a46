#include "runtime/os/scratch.h"

#include "ir/ops.h"
#include "runtime/held.h"
#include "runtime/os/sizes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES MIB(2)
#define RESTING_BYTES MIB(128)

static void *fail_allocation(size_t size_bytes, Diag *diag)
{
    diag_fail(diag, DIAG_OUT_OF_MEMORY, NULL, "cannot allocate %zu bytes of host memory",
              size_bytes);
    return NULL;
}

void *host_allocate_zeroed(size_t count, size_t item_bytes, Diag *diag)
{
    void *bytes = calloc(count ? count : 1, item_bytes);
    return bytes ? bytes : fail_allocation(count * item_bytes, diag);
}

void *host_allocate(size_t size_bytes, Diag *diag)
{
    bool huge = size_bytes >= 2 * HUGE_PAGE_BYTES;
    void *bytes = NULL;
    if (posix_memalign(&bytes, huge ? HUGE_PAGE_BYTES : IR_CACHE_LINE_BYTES, size_bytes) != 0)
        return fail_allocation(size_bytes, diag);
    /* Faulting small pages in costs several times the copy that fills them. */
    if (huge)
        madvise(bytes, size_bytes - (size_bytes % HUGE_PAGE_BYTES), MADV_HUGEPAGE);
    return bytes;
}

void *scratch_grow(Scratch *scratch, size_t size_bytes, size_t kept_bytes, Diag *diag)
{
    size_t capacity_bytes = size_bytes + (size_bytes / 4) + KIB(1);
    if (!kept_bytes)
        scratch_release(scratch);
    void *bytes = host_allocate(capacity_bytes, diag);
    if (!bytes)
        return NULL;
    if (kept_bytes)
        memcpy(bytes, scratch->bytes, kept_bytes);
    scratch_release(scratch);
    held_add(capacity_bytes);
    *scratch = (Scratch){bytes, capacity_bytes};
    return bytes;
}

void scratch_rest(Scratch *scratch)
{
    size_t size_bytes = scratch->capacity_bytes;
    if (size_bytes >= RESTING_BYTES)
        madvise(scratch->bytes, size_bytes - (size_bytes % HUGE_PAGE_BYTES), MADV_FREE);
}

void scratch_release(Scratch *scratch)
{
    if (!scratch->bytes)
        return;
    held_remove(scratch->capacity_bytes);
    free(scratch->bytes);
    *scratch = (Scratch){0};
}
