#include "hostglue/symbols/source_lines.h"

#include "ir/os/files.h"
#include "ir/os/process.h"

#include <stdio.h>
#include <string.h>

typedef struct Lookup {
    const CilHost *host;
    IrModule *module;
} Lookup;

/* Outwards, until a site has a line. */
static void look_up_site(const Lookup *lookup, Site *site)
{
    while (site && !site->line && !cil_find_line(lookup->host, &lookup->module->arena, site))
        site = site->inlined_at;
}

static bool look_up_module(void *state)
{
    const Lookup *lookup = state;
    for (uint32_t index = 0; index < lookup->module->functions.count; index++) {
        const IrFunction *function = lookup->module->functions.items[index];
        for (IrBlockRef block = IR_ENTRY_BLOCK; block < function->blocks.count; block++)
            IR_EACH_VALUE (function, block, ref)
                look_up_site(lookup, ir_value(function, ref)->site);
    }
    return true;
}

void source_lines_add(const CilHost *host, IrModule *module)
{
    Diag ignored;
    if (os_is_switched_on("CILGPU_LINE_INFO"))
        arena_protect(look_up_module, &(Lookup){host, module}, &ignored);
}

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
        cil_find_line(rewrite->host, &rewrite->arena, copy);
        *link = copy;
        link = &copy->inlined_at;
    }
    diag_fail(rewrite->diag, fault.code, innermost, "%.*s", (int)fault.cause_bytes, fault.message);
    diag_raise_as(rewrite->diag, fault.exception, fault.parameter);
    rewrite->diag->origin = fault.origin;
    rewrite->diag->site = fault.site;
    memcpy(rewrite->diag->details, fault.details, sizeof fault.details);
    return true;
}

void source_lines_add_to_fault(const CilHost *host, Diag *diag)
{
    Rewrite rewrite = {.host = host, .diag = diag};
    Diag ignored; /* without memory, the message stays as it is */
    if (diag->site)
        arena_protect(rewrite_message, &rewrite, &ignored);
    arena_release(&rewrite.arena);
}

bool source_lines_place(const void *host, const Site *site, char place[DIAG_NAME_BYTES])
{
    CilLine line;
    while (site &&
           !((const CilHost *)host)->find_line((CilMethodId)site->origin, site->il_offset, &line))
        site = site->inlined_at;
    if (!site)
        return false;
    return snprintf(place, DIAG_NAME_BYTES, "%.200s:%u", files_base_name(line.file), line.line) > 0;
}
