#include "ir/os/mappings.h"

#include "ir/os/windows/win32.h"
#include "ir/support/sizes.h"

enum {
    PAGE_BYTES = 4096,
    WRITABLE = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY,
    READABLE = WRITABLE | PAGE_READONLY | PAGE_EXECUTE_READ
};

bool os_visit_mappings(uintptr_t begin, uintptr_t end, OsMappingVisitor *visit, void *state)
{
    /* The query fails past the process's last address. */
    MEMORY_BASIC_INFORMATION region;
    while (begin < end && VirtualQuery((const void *)begin, &region, sizeof region)) {
        uintptr_t next = (uintptr_t)region.BaseAddress + region.RegionSize;
        if (region.State == MEM_COMMIT && region.Protect & READABLE &&
            !(region.Protect & PAGE_GUARD))
            visit(state, (OsMapping){begin, size_min(next, end), region.Protect & WRITABLE});
        begin = next;
    }
    return true;
}

bool os_copy_readable(void *destination, const void *source, size_t size_bytes)
{
    if (ReadProcessMemory(GetCurrentProcess(), source, destination, size_bytes, NULL))
        return true;
    for (size_t done = 0; done < size_bytes;) {
        const uint8_t *from = (const uint8_t *)source + done;
        size_t part = size_min(size_bytes - done, PAGE_BYTES - ((uintptr_t)from % PAGE_BYTES));
        ReadProcessMemory(GetCurrentProcess(), from, (uint8_t *)destination + done, part, NULL);
        done += part;
    }
    return true;
}
