#include "ir/os/memory.h"

#include "ir/os/windows/win32.h"
#include "ir/support/sizes.h"

#include <malloc.h>

enum { PAGE_BYTES = 4096 };

void *os_allocate_aligned(size_t size_bytes, size_t alignment_bytes)
{
    return _aligned_malloc(size_bytes, alignment_bytes);
}

void os_free_aligned(void *block)
{
    _aligned_free(block);
}

/* The heap keeps its own records in the pages at either end. */
void os_rest_pages(void *block, size_t size_bytes)
{
    uintptr_t begin = size_round_up((uintptr_t)block, PAGE_BYTES);
    uintptr_t end = ((uintptr_t)block + size_bytes) / PAGE_BYTES * PAGE_BYTES;
    if (begin < end)
        VirtualAlloc((void *)begin, end - begin, MEM_RESET, PAGE_READWRITE);
}

bool os_has_room(size_t size_bytes)
{
    void *room = VirtualAlloc(NULL, size_bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return room && VirtualFree(room, 0, MEM_RELEASE);
}

uint64_t os_physical_bytes(void)
{
    MEMORYSTATUSEX status = {sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}
