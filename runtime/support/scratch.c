#include "runtime/support/scratch.h"

#include "ir/ops.h"
#include "ir/os/memory.h"
#include "ir/support/sizes.h"
#include "runtime/support/held.h"

#include <stdlib.h>
#include <string.h>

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
    void *bytes = os_allocate_aligned(size_bytes, IR_CACHE_LINE_BYTES);
    return bytes ? bytes : fail_allocation(size_bytes, diag);
}

void host_release(void *bytes)
{
    os_free_aligned(bytes);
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
    if (scratch->capacity_bytes >= RESTING_BYTES)
        os_rest_pages(scratch->bytes, scratch->capacity_bytes);
}

void scratch_release(Scratch *scratch)
{
    if (!scratch->bytes)
        return;
    held_remove(scratch->capacity_bytes);
    host_release(scratch->bytes);
    *scratch = (Scratch){0};
}
