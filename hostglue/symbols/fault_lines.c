#include "hostglue/symbols/fault_lines.h"

#include "ir/support/arena.h"

#include <stdio.h>
#include <string.h>

typedef struct Rewrite {
    const CilHost *host;
    Diag *diag;
    Arena arena;
} Rewrite;

/* Works on copies of the sites, because other threads share the module. */
static bool rewrite_message(void *state)
{
    Rewrite *rewrite = state;
    Diag fault = *rewrite->diag;
    Site *innermost = NULL;
    Site **link = &innermost;
    for (const Site *site = fault.site; site; site = site->inlined_at) {
        Site *copy = arena_copy(&rewrite->arena, site, sizeof *site);
        CilLine line;
        if (rewrite->host->find_line((CilMethodId)site->origin, site->il_offset, &line)) {
            copy->file = arena_string(&rewrite->arena, line.file);
            copy->line = line.line;
        }
        *link = copy;
        link = &copy->inlined_at;
    }
    diag_fail(rewrite->diag, fault.code, innermost, "%.*s", (int)fault.cause_bytes, fault.message);
    diag_raise_as(rewrite->diag, fault.exception, fault.parameter);
    rewrite->diag->origin = fault.origin;
    return true;
}

void fault_lines_add(const CilHost *host, Diag *diag)
{
    Rewrite rewrite = {.host = host, .diag = diag};
    Diag ignored; /* without memory, the message stays as it is */
    if (diag->site)
        arena_protect(rewrite_message, &rewrite, &ignored);
    arena_release(&rewrite.arena);
}

bool fault_lines_place(const void *host, const Site *site, char place[DIAG_NAME_BYTES])
{
    CilLine line;
    while (site &&
           !((const CilHost *)host)->find_line((CilMethodId)site->origin, site->il_offset, &line))
        site = site->inlined_at;
    if (!site)
        return false;
    const char *slash = strrchr(line.file, '/');
    return snprintf(place, DIAG_NAME_BYTES, "%.200s:%u", slash ? slash + 1 : line.file, line.line) >
           0;
}
