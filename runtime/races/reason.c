/* Says why a loop ran in order. Symbols are slow to read, so a program keeps its latest words. */
#include "runtime/races/remedy.h"

#include <stdio.h>
#include <string.h>

void runtime_set_line_finder(RuntimeDevice *device, RuntimeLineFinder finder)
{
    device->line_finder = finder;
}

static void find_place(RuntimeLineFinder finder, const Site *site, char place[DIAG_NAME_BYTES])
{
    if (!site)
        (void)snprintf(place, DIAG_NAME_BYTES, "an unknown place");
    else if (!finder.find || !finder.find(finder.context, site, place))
        (void)snprintf(place, DIAG_NAME_BYTES, "%.200s IL_%04x", site->method, site->il_offset);
}

typedef struct Description {
    const char *verb, *name;
    char place[DIAG_NAME_BYTES];
} Description;

static Description describe(const RuntimeProgram *program, uint32_t number)
{
    const IrReference *reference = &ir_guard_references(program->guard)->list.items[number];
    const IrFunction *kernel = program->module->functions.items[0];
    const IrValue *base = ir_value(kernel, reference->base);
    Description description = {reference->writes ? "writes" : "reads",
                               base->op == IR_PARAMETER
                                   ? program->module->parameters.items[base->immediate].name
                                   : "a collection"};
    find_place(program->device->line_finder, ir_value(kernel, reference->access)->site,
               description.place);
    return description;
}

void races_explain(const RuntimeProgram *program, const IrRace *found)
{
    Races *races = program->races;
    if (found == &races->sharing.plan.race) {
        (void)snprintf(program->device->order_reason, sizeof program->device->order_reason,
                       "the loop writes %.100s, and two iterations may reach the same object; to "
                       "run in parallel, give each its own object, or use Interlocked",
                       program->module->parameters.items[races->shared_parameter].name);
        return;
    }
    IrRace race = *found;
    if (!races->reason[0] || races->explained.store != race.store ||
        races->explained.other != race.other) {
        Description store = describe(program, race.store), other = describe(program, race.other);
        (void)snprintf(
            races->reason, sizeof races->reason,
            "one iteration writes %.100s at %s, and another %s the same element of %.100s "
            "at %s; to run in parallel, write to a separate array, or use Reduce, Scan or "
            "GpuAtomic",
            store.name, store.place, other.verb, other.name, other.place);
        races->explained = race;
    }
    memcpy(program->device->order_reason, races->reason, sizeof races->reason);
}
