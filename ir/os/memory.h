/* Memory by the page. */
#ifndef CILGPU_IR_OS_MEMORY_H
#define CILGPU_IR_OS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Not cleared; NULL if there is none. On Windows, free cannot release it. */
void *os_allocate_aligned(size_t size_bytes, size_t alignment_bytes);
void os_free_aligned(void *block);

/* Gives up the contents of such a block, so that the system may take its pages when it runs short.
 */
void os_rest_pages(void *block, size_t size_bytes);

/* Whether the process could take that much more just now. */
bool os_has_room(size_t size_bytes);

uint64_t os_physical_bytes(void);

#endif
