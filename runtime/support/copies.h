/* Moving many pieces of host memory to or from one packed block, on all cores when they are
 * large. */
#ifndef CILGPU_RUNTIME_SUPPORT_COPIES_H
#define CILGPU_RUNTIME_SUPPORT_COPIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Piece {
    uint8_t *host;
    size_t size_bytes;
    size_t offset_bytes;     /* in the block; the pieces of a list ascend and do not overlap */
    const uint8_t *original; /* if set, scattering stores only the bytes that differ from these */
} Piece;

void copies_gather(uint8_t *block, const Piece *pieces, size_t count);

/* Skips the pages that cannot be read; false if the system does not allow that. */
bool copies_gather_readable(uint8_t *block, const Piece *pieces, size_t count);

void copies_scatter(const uint8_t *block, const Piece *pieces, size_t count);
void copies_clear(uint8_t *block, size_t size_bytes);

#endif
