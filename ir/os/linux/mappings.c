#include "ir/os/mappings.h"

#include "ir/support/sizes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

/* PROCMAP_QUERY of Linux 6.11, which older headers lack. It takes a microsecond, where reading the
 * whole list takes hundreds. */
typedef struct Query {
    uint64_t size_bytes, wanted, address;
    uint64_t begin, end, flags;
    uint64_t unused[7];
} Query;
#define QUERY_MAPPING _IOWR('f', 17, Query)
enum { READABLE = 0x01, WRITABLE = 0x02, COVERING_OR_NEXT = 0x10 };

typedef struct Visit {
    uintptr_t begin, end; /* what is left */
    OsMappingVisitor *visit;
    void *state;
} Visit;

static void pass(Visit *visit, OsMapping mapping)
{
    OsMapping cut = {size_max(mapping.begin, visit->begin), size_min(mapping.end, visit->end),
                     mapping.is_writable};
    if (cut.begin < cut.end)
        visit->visit(visit->state, cut);
    visit->begin = size_max(visit->begin, mapping.end);
}

static bool query_mappings(FILE *maps, Visit *visit)
{
    while (visit->begin < visit->end) {
        Query query = {sizeof query, READABLE | COVERING_OR_NEXT, visit->begin};
        if (ioctl(fileno(maps), QUERY_MAPPING, &query) != 0)
            return errno == ENOENT;
        pass(visit, (OsMapping){query.begin, query.end, query.flags & WRITABLE});
    }
    return true;
}

/* A line starts as "7f10a000-7f10c000 rw-p". */
static bool read_mappings(FILE *maps, Visit *visit)
{
    char *line = NULL;
    size_t capacity = 0;
    while (visit->begin < visit->end && getline(&line, &capacity, maps) > 0) {
        char *rest = NULL;
        uintptr_t begin = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (rest[1] == 'r')
            pass(visit, (OsMapping){begin, end, rest[2] == 'w'});
    }
    free(line);
    return visit->begin >= visit->end || feof(maps);
}

bool os_visit_mappings(uintptr_t begin, uintptr_t end, OsMappingVisitor *visit, void *state)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    Visit rest = {begin, end, visit, state};
    bool visited = query_mappings(maps, &rest) || read_mappings(maps, &rest);
    (void)fclose(maps);
    return visited;
}

bool os_copy_readable(void *destination, const void *source, size_t size_bytes)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    pid_t self = getpid();
    for (size_t done = 0; done < size_bytes;) {
        struct iovec to = {(uint8_t *)destination + done, size_bytes - done};
        struct iovec from = {(uint8_t *)source + done, size_bytes - done};
        ssize_t copied = process_vm_readv(self, &to, 1, &from, 1, 0);
        if (copied < 0 && errno != EFAULT)
            return false;
        done += copied > 0 ? (size_t)copied : page_bytes - ((uintptr_t)from.iov_base % page_bytes);
    }
    return true;
}
