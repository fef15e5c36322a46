#include "ir/os/memory.h"

#include "ir/support/sizes.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES MIB(2)

static void advise(void *block, size_t size_bytes, int advice)
{
    madvise(block, size_bytes - (size_bytes % HUGE_PAGE_BYTES), advice);
}

void *os_allocate_aligned(size_t size_bytes, size_t alignment_bytes)
{
    /* Faulting small pages in costs several times the copy that fills them. */
    bool huge = size_bytes >= 2 * HUGE_PAGE_BYTES;
    void *block = NULL;
    if (posix_memalign(&block, huge ? HUGE_PAGE_BYTES : alignment_bytes, size_bytes) != 0)
        return NULL;
    if (huge)
        advise(block, size_bytes, MADV_HUGEPAGE);
    return block;
}

void os_free_aligned(void *block)
{
    free(block);
}

void os_rest_pages(void *block, size_t size_bytes)
{
    advise(block, size_bytes, MADV_FREE);
}

bool os_has_room(size_t size_bytes)
{
    void *room = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, size_bytes) == 0;
}

uint64_t os_physical_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}
