/* Host memory, and working memory that is kept so that a warm launch allocates nothing. */
#ifndef CILGPU_RUNTIME_SUPPORT_SCRATCH_H
#define CILGPU_RUNTIME_SUPPORT_SCRATCH_H

#include "ir/support/diag.h"

#include <stddef.h>

/* Released with free. */
void *host_allocate_zeroed(size_t count, size_t item_bytes, Diag *diag);

/* Not cleared, and starts on a cache line. Only host_release takes it back. */
void *host_allocate(size_t size_bytes, Diag *diag);
void host_release(void *bytes);

/* Zero is empty. */
typedef struct Scratch {
    void *bytes;
    size_t capacity_bytes;
} Scratch;

void *scratch_grow(Scratch *scratch, size_t size_bytes, size_t kept_bytes, Diag *diag);

/* At least `size_bytes`, of which the first `kept_bytes` are as they were; NULL on failure. */
static inline void *scratch_reserve(Scratch *scratch, size_t size_bytes, size_t kept_bytes,
                                    Diag *diag)
{
    if (size_bytes < scratch->capacity_bytes)
        return scratch->bytes;
    return scratch_grow(scratch, size_bytes, kept_bytes, diag);
}

#define SCRATCH_ARRAY(scratch, Type, count, diag) \
    ((Type *)scratch_reserve(scratch, sizeof(Type) * (count), 0, diag))

/* Keeps the first `count` items, and has room for one more. */
#define SCRATCH_APPEND(scratch, Type, count, diag) \
    ((Type *)scratch_reserve(scratch, sizeof(Type) * ((count) + 1), sizeof(Type) * (count), diag))

/* Gives up the contents: the system may take the pages of a large scratch when it runs short. */
void scratch_rest(Scratch *scratch);
void scratch_release(Scratch *scratch);

#endif
