/* Which of the process's addresses have memory behind them. */
#ifndef CILGPU_IR_OS_MAPPINGS_H
#define CILGPU_IR_OS_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Nothing is mapped below the first, so hosts take such an address for null. */
#define OS_LOWEST_ADDRESS ((uintptr_t)1 << 16)
#define OS_ADDRESS_END ((uintptr_t)1 << 56)

/* Addresses that can be read. */
typedef struct OsMapping {
    uintptr_t begin, end;
    bool is_writable;
} OsMapping;

typedef void OsMappingVisitor(void *state, OsMapping mapping);

/* Visits in order what can be read from `begin` up to `end`, cut to that range. It touches none of
 * it. False if the system does not say. */
bool os_visit_mappings(uintptr_t begin, uintptr_t end, OsMappingVisitor *visit, void *state);

/* Like memcpy, but it skips the pages of `source` that cannot be read, even if another thread takes
 * them away meanwhile. False if the system forbids such a copy. */
bool os_copy_readable(void *destination, const void *source, size_t size_bytes);

#endif
