#include "hostglue/symbols/source_lines.h"

#include "cil/cil.h"
#include "runtime/support/settings.h"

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
    if (settings_switch("CILGPU_LINE_INFO"))
        arena_protect(look_up_module, &(Lookup){host, module}, &ignored);
}
